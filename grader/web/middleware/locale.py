"""Selecting the language of a response, and storing a person's choice."""

from contextlib import ExitStack
from functools import lru_cache
from urllib.parse import quote, urlencode

from flask import Blueprint, Flask, Response, current_app, g, request, request_started, url_for
from flask.blueprints import BlueprintSetupState
from werkzeug.datastructures import LanguageAccept
from werkzeug.http import parse_accept_header

from exercises.languages import ENGLISH, LANGUAGES, get_current_language, get_native_name, match_language, use_locale
from grader.courses.queries import set_language
from grader.storage.models.core import Person
from grader.web.context import get_site

blueprint = Blueprint("language", __name__)
blueprint.add_app_template_global(get_current_language, "page_language")

COOKIE = "lang"
COOKIE_SECONDS = 365 * 24 * 3600
MAX_HEADER_LENGTH = 300  # of Accept-Language


@blueprint.record_once
def connect_request_signal(state: BlueprintSetupState) -> None:
    """Activate a language before any request hook runs, since an authentication error needs one."""
    request_started.connect(_activate_default_language, state.app)


def _activate_default_language(_app: Flask) -> None:
    g.locale_stack = ExitStack()
    g.locale_stack.enter_context(use_locale(_select_language(None)))


@blueprint.before_app_request
def activate_person_language() -> None:
    """Activate the signed-in person's language, and store a new choice from the query string."""
    if person := g.get("person"):
        if (requested := _get_requested_language()) and requested != person.language:
            set_language(get_site(), person, requested)
        g.locale_stack.enter_context(use_locale(_select_language(person)))


@blueprint.after_app_request
def add_language_headers(response: Response) -> Response:
    """Add the language headers to `response`, and a cookie for a new choice."""
    if request.endpoint != "static":
        response.headers.add("Content-Language", get_current_language())
        response.vary.add("Accept-Language")
        if (requested := _get_requested_language()) and not _is_api():
            path, secure = current_app.config["SESSION_COOKIE_PATH"], current_app.config["SESSION_COOKIE_SECURE"]
            response.set_cookie(
                COOKIE, requested, COOKIE_SECONDS, path=path, secure=secure, httponly=True, samesite="Lax"
            )
    return response


@blueprint.teardown_app_request
def restore_language(_error: BaseException | None) -> None:
    """Restore the language that was active before the request."""
    if "locale_stack" in g:
        g.locale_stack.close()


def _is_api() -> bool:
    return request.path.startswith("/api/")


def _get_requested_language() -> str | None:
    return match_language(request.args.get("lang", "")) if request.query_string else None


def _select_language(person: Person | None) -> str:
    """Return the first supported language from the query string, `person` or the cookie, the header and the course."""
    accepted = _parse_accept_language(request.environ.get("HTTP_ACCEPT_LANGUAGE", "")[:MAX_HEADER_LENGTH])
    if person:
        tags = [person.language, person.lms_language, accepted, person.course.language]
    else:
        tags = [accepted] if _is_api() else [request.cookies.get(COOKIE, ""), accepted]
    return _get_requested_language() or next(filter(None, map(match_language, filter(None, tags))), ENGLISH)


@lru_cache(maxsize=256)  # a class's browsers send the same few
def _parse_accept_language(header: str) -> str:
    """Return the most preferred supported language in `header`, or an empty string."""
    tags = (tag for tag, quality in parse_accept_header(header, LanguageAccept) if quality)
    return next(filter(None, map(match_language, tags)), "")


@blueprint.app_template_global("language_links")
def list_language_links() -> list[tuple[str, str, str]]:
    """Return each language's code, its native name, and this page's URL in that language."""
    is_page = request.method == "GET" or request.endpoint == "courses.sheets.post_sheet"
    if is_page or current_app.url_map.bind("").test(request.path, "GET"):
        # A URL that starts with two slashes would name another host.
        path = quote(f"{request.script_root}/{request.path.lstrip('/')}")
    else:
        path = url_for("courses.show_course" if g.get("person") else "signin.show_home").partition("?")[0]
    parameters = [(name, value) for name, value in request.args.items(multi=True) if name != "lang"]
    return [(code, get_native_name(code), f"{path}?{urlencode([*parameters, ('lang', code)])}") for code in LANGUAGES]
