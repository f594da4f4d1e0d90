"""Authenticating requests, by a session cookie or an LMS session token.

One browser can be signed in to several courses.
"""

import hmac
import secrets

from flask import Blueprint, g, redirect, render_template, request, session, url_for
from flask.typing import ResponseReturnValue

from exercises.text import Text
from grader.auth import sign_in_links
from grader.common.errors import NotSignedInError, RequestError
from grader.courses.queries import find_person
from grader.storage.models.core import Person
from grader.web.auth import lms_session
from grader.web.context import get_site

blueprint = Blueprint("signin", __name__)
blueprint.register_blueprint(lms_session.blueprint)


@blueprint.get("/")
def show_home() -> str:
    """List the courses that this browser is signed in to."""
    if lms_session.get_role():
        people = filter(None, map(_find_signed_in_person, lms_session.list_cookie_course_ids()))
        return render_template("lti/home.html", people=people)
    return render_template("home.html", people=list_signed_in_people(), open_practice=get_site().config.open_practice)


def list_signed_in_people() -> list[Person]:
    """Return the people with a valid session cookie in this browser, one for each course."""
    return list(filter(None, map(_find_signed_in_person, session.get("people", {}))))


@blueprint.get("/go/<code>")
@blueprint.get("/enter/<code>", endpoint="by_temporary_link", defaults={"is_temporary": True})
def sign_in_by_link(code: str, is_temporary: bool = False) -> ResponseReturnValue:
    """Sign in by a personal link, or by a temporary one that the API issued."""
    authenticate = sign_in_links.authenticate_temporary_token if is_temporary else sign_in_links.authenticate_link_token
    person = authenticate(get_site(), code)
    sign_in(person)
    return redirect(get_home_url(person))


def sign_in(person: Person) -> None:
    """Start or renew the session of `person` in this browser."""
    if lms_session.get_role():
        token = g.lms_pass._replace(person_id=person.id, signature=compute_session_signature(person))
        lms_session.set_token(person, token, is_header_token=bool(lms_session.get_header_token()))
        return
    session["people"] = session.get("people", {}) | {person.course_id: [person.id, compute_session_signature(person)]}
    session.setdefault("device", secrets.token_hex(8))


def sign_out(person: Person) -> None:
    """End the LMS session of `person`, or outside an LMS all of this browser's sessions."""
    if lms_session.get_role():
        lms_session.set_token(person, None, is_header_token=bool(lms_session.get_header_token()))
    else:
        session.pop("people")


def get_home_url(person: Person) -> str:
    """Return the URL of the first page that `person` sees."""
    endpoint = "courses.show_course" if person.role == "student" else "courses.staff.grades.show_gradebook"
    return url_for(endpoint, course_id=person.course_id)


def require_signed_in_person(course_id: str) -> Person:
    """Return the person who is signed in to `course_id`, or raise NotSignedInError."""
    if person := _find_signed_in_person(course_id):
        return person
    if lms_session.get_role():
        is_link = request.method == "GET" and not lms_session.get_header_token()
        raise (lms_session.MissingTokenError if is_link else NotSignedInError)(lms_session.OPEN_FROM_LMS)
    raise NotSignedInError(Text("You are not signed in to this course. Open your personal link."))


def _find_signed_in_person(course_id: str) -> Person | None:
    if not lms_session.get_role():
        credentials = session.get("people", {}).get(course_id)
        return authenticate_session(*credentials) if credentials else None
    if not (token := lms_session.find_token(course_id)):
        return None
    g.lms_pass, g.framed_by = token, token.framed_by
    person = authenticate_session(token.person_id, token.signature)
    return person if person and (person.course_id, person.role) == (course_id, lms_session.get_role()) else None


def authenticate_session(person_id: int, signature: str) -> Person | None:
    """Return the person `person_id` if they may sign in and `signature` is valid for them."""
    person = find_person(get_site(), person_id)
    is_valid = person and sign_in_links.can_sign_in(person) and signature == compute_session_signature(person)
    return person if is_valid else None


def compute_session_signature(person: Person) -> str:
    """Return the signature that a session of `person` must hold."""
    return _compute_signature("session", person)


def _compute_signature(purpose: str, person: Person) -> str:
    """Return a signature that is valid as long as the person's link, and does not reveal the link."""
    return get_site().compute_cached_hash(purpose, sign_in_links.compute_link_token(get_site(), person))


def get_device_id() -> str:
    """Return the random id that identifies this browser during an exam."""
    return str(g.lms_pass.device if "lms_pass" in g else session.get("device", ""))


def get_csrf_token() -> str:
    """Return the signed-in person's CSRF token.

    It lasts as long as their link, so an open page still works after they sign in again.
    """
    return _compute_signature("form", g.person)


def validate_csrf_token() -> None:
    """Reject the request unless its form has the signed-in person's CSRF token."""
    if not hmac.compare_digest(request.form.get("csrf_token", "").encode(), get_csrf_token().encode()):
        raise RequestError(Text("That page was out of date, so nothing was changed."))
