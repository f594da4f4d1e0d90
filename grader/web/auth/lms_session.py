"""Sessions of pages that an LMS opens: the usual pages under /lms/ROLE, with a session token.

The token is never in a URL. It is a partitioned cookie, which a frame keeps when third-party cookies are blocked. If
that is blocked too, static/lti.js stores the token in the tab and sends it in a header or form field of each request.
"""

import re
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, NamedTuple
from urllib.parse import unquote, urlsplit

from flask import Blueprint, Flask, Response, abort, flash, g, get_flashed_messages, render_template, request
from flask.blueprints import BlueprintSetupState
from flask.sessions import SecureCookieSessionInterface
from itsdangerous import BadData, URLSafeTimedSerializer

from exercises.text import Text
from grader.common.errors import NotSignedInError
from grader.storage.models.core import Person
from grader.web.context import get_site

if TYPE_CHECKING:
    from _typeshed.wsgi import StartResponse, WSGIEnvironment

blueprint = Blueprint("framed", __name__)

TOKEN_LIFETIME_SECONDS = 24 * 3600
TOKEN_COOKIE_PREFIX, TOKEN_FIELD, TOKEN_HEADER, MESSAGES_HEADER = "pass-", "lms_pass", "Grader-Pass", "Grader-Notes"
OPEN_FROM_LMS = Text("You are not signed in here. Open the activity from your LMS.")
ROLE_PREFIX = re.compile(r"^/lms/(student|assistant|instructor)(?=/)")


class SessionToken(NamedTuple):
    """The contents of the signed token that identifies a person in one course."""

    person_id: int
    signature: str
    device: str
    framed_by: list[str]
    platform_id: int
    user_hash: str  # only the last user who launched in a browser stays signed in, since computers are shared
    assignment_id: int = 0  # of the launched activity; 0 if it names no assignment


class MissingTokenError(NotSignedInError):
    """The request has no session token, but the tab's storage may have one."""


@blueprint.record_once
def _install_prefix_middleware(state: BlueprintSetupState) -> None:
    """Install WSGI middleware that moves /lms/ROLE into the script root, and the LMS session interface."""
    app: Any = state.app
    wsgi_app = app.wsgi_app

    def strip_role_prefix(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        # As part of the script root, the prefix is included in every generated URL.
        if match := ROLE_PREFIX.match(environ["PATH_INFO"]):
            environ["grader.role"], environ["grader.root"] = match[1], environ.get("SCRIPT_NAME", "").rstrip("/")
            environ["SCRIPT_NAME"] = environ["grader.root"] + match[0]
            environ["PATH_INFO"] = environ["PATH_INFO"][match.end() :]
        return wsgi_app(environ, start_response)  # type: ignore[no-any-return]

    app.wsgi_app, app.session_interface = strip_role_prefix, _LmsSessionInterface(app)


@blueprint.app_template_global("lms_role")
def get_role() -> str | None:
    """Return the role in the URL prefix, or None outside an LMS."""
    return request.environ.get("grader.role")


@blueprint.app_template_global("lms_root")
def get_script_root() -> str:
    """Return the script root without the /lms/ROLE prefix."""
    return str(request.environ.get("grader.root", request.script_root))


def get_public_url() -> str:
    """Return the site's base URL, from GRADER_BASE_URL or else the request."""
    return get_site().config.base_url or request.host_url.rstrip("/") + get_script_root()


def build_lms_path(person: Person, path: str) -> str:
    """Return `path` under the LMS prefix for the role of `person`."""
    return f"{get_script_root()}/lms/{person.role}{path.removeprefix(request.script_root)}"


@blueprint.app_template_global()
def get_course_url() -> str:
    """Return the path of the current course, which is the key of its token in the tab's storage."""
    return request.script_root + "/".join(request.path.split("/")[:3])


def is_same_origin() -> bool:
    """Return whether the request's Origin header is absent or names this site."""
    origin = request.origin
    return origin is None or urlsplit(origin).netloc in (request.host, urlsplit(get_public_url()).netloc)


def sign_value(purpose: str, value: Any) -> str:
    """Return `value` as signed, timestamped text. It is not encrypted."""
    return URLSafeTimedSerializer(get_site().secret, purpose).dumps(value)


def load_signed_value(purpose: str, signed_value: str, max_age_seconds: int) -> Any:
    """Return the value that `sign_value` signed, or None if it is forged or has expired."""
    try:
        return URLSafeTimedSerializer(get_site().secret, purpose).loads(signed_value, max_age_seconds)
    except BadData:
        return None


def get_header_token() -> str:
    """Return the signed token from the request's header or form field, or "" if it has none or is cross-origin."""
    token = request.headers.get(TOKEN_HEADER) or request.form.get(TOKEN_FIELD, "")
    return token if token and is_same_origin() else ""


def find_token(course_id: str) -> SessionToken | None:
    """Return the request's valid session token for `course_id`, or None."""
    header_token = get_header_token()
    signed_token = header_token or request.cookies.get(TOKEN_COOKIE_PREFIX + course_id, "")
    if not (fields := load_signed_value("pass", signed_token, TOKEN_LIFETIME_SECONDS)):
        return None
    token = SessionToken(*fields)
    return token if header_token or request.cookies.get(f"user-{token.platform_id}") == token.user_hash else None


def list_cookie_course_ids() -> list[str]:
    """Return the ids of the courses for which the request has a token cookie."""
    return [name.removeprefix(TOKEN_COOKIE_PREFIX) for name in request.cookies if name.startswith(TOKEN_COOKIE_PREFIX)]


def set_token(person: Person, token: SessionToken | None, *, is_header_token: bool) -> None:
    """Send `token` with this request's response, which must be a redirect. None deletes the token."""
    g.new_token, g.is_header_token = (person, token), is_header_token


def set_cookie(response: Response, name: str, value: str, path: str, max_age_seconds: int | None = None) -> None:
    """Set a cookie that a cross-site frame can keep, or delete it if `value` is empty."""
    secure = _accepts_secure_cookies()
    options: dict[str, Any] = {"secure": secure, "partitioned": secure, "samesite": "None" if secure else None}
    response.set_cookie(
        name, value, max_age_seconds if value else 0, path=get_script_root() + path, httponly=True, **options
    )


def _accepts_secure_cookies() -> bool:
    """Return whether the request is over HTTPS or loopback, where browsers send Sec-Fetch-Site."""
    return get_site().config.base_url.startswith("https:") or "Sec-Fetch-Site" in request.headers


@blueprint.before_app_request
def _restrict_to_course_pages() -> None:
    """Under /lms/ROLE, respond 404 outside the home, static and course routes, and flash MESSAGES_HEADER's messages."""
    if get_role():
        if request.endpoint not in ("static", "signin.show_home") and "courses" not in request.blueprints:
            abort(404)
        for message in request.headers.get(MESSAGES_HEADER, "").split():
            flash(unquote(message))


@blueprint.after_app_request
def _attach_token(response: Response) -> Response:
    """Send a new token and flashed messages, in cookies or in a page that stores them in the tab."""
    if not response.location or not (get_role() or "new_token" in g):
        return response
    person, token = g.get("new_token", (None, None))
    signed_token = person and (sign_value("pass", token) if token else "")
    if g.get("is_header_token", bool(get_role() and get_header_token())):
        if (messages := get_flashed_messages()) or person:
            owner = person or g.person
            course_path = build_lms_path(owner, f"{request.script_root}/courses/{owner.course_id}")
            values = {"course": course_path, "signed_token": signed_token, "session_token": token}
            response.set_data(render_template("lti/enter.html", next=response.location, notes=messages, **values))
            response.status_code = 200
            del response.headers["Location"]
    elif person:
        set_cookie(response, TOKEN_COOKIE_PREFIX + person.course_id, signed_token, f"/lms/{person.role}/")
        if token:
            set_cookie(response, f"user-{token.platform_id}", token.user_hash, "/lms/")
    return response


@blueprint.app_errorhandler(MissingTokenError)
def _render_resume_page(error: MissingTokenError) -> tuple[str, int]:
    """Render the page whose script retries the request with a session token from the tab's storage."""
    return render_template("lti/resume.html", reason=error.reason), error.status


def _is_lms_request() -> bool:
    return bool(get_role() or request.path == "/lti/launch")


class _LmsSessionInterface(SecureCookieSessionInterface):
    """In an LMS the session holds only flashed messages, in a cookie of its own."""

    def __init__(self, app: Flask) -> None:
        self._serializer = super().get_signing_serializer(app)

    def get_signing_serializer(self, app: Flask) -> URLSafeTimedSerializer | None:
        return self._serializer

    def get_cookie_name(self, app: Flask) -> str:
        return "grader-lms" if _is_lms_request() else super().get_cookie_name(app)

    def get_cookie_path(self, app: Flask) -> str:
        return f"{get_script_root()}/lms/" if _is_lms_request() else super().get_cookie_path(app)

    def get_cookie_secure(self, app: Flask) -> bool:
        return self.get_cookie_partitioned(app) or super().get_cookie_secure(app)

    def get_cookie_partitioned(self, app: Flask) -> bool:
        return _is_lms_request() and _accepts_secure_cookies()

    def get_cookie_samesite(self, app: Flask) -> str | None:
        return "None" if self.get_cookie_partitioned(app) else super().get_cookie_samesite(app)
