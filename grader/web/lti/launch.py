"""The login and launch endpoints, which sign a user in from an LMS."""

import re
import secrets
from urllib.parse import urlencode

from flask import Blueprint, Response, flash, g, make_response, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from exercises.text import Text
from grader.auth.permissions import Staff
from grader.common import clock
from grader.common.errors import ForbiddenError, NotSignedInError, RequestError
from grader.common.validators import sanitize_line
from grader.courses.queries import get_assignment_by_id
from grader.lti import course_join, launches, provisioning
from grader.lti.claims import Claims
from grader.lti.deep_linking import DeepLinkRequest
from grader.lti.http_client import parse_origin
from grader.storage.models.core import Assignment, Person
from grader.storage.models.lti import LaunchState, Platform
from grader.submissions import problem_instances
from grader.web.auth import lms_session
from grader.web.auth.lms_session import SessionToken
from grader.web.auth.session import compute_session_signature, get_home_url
from grader.web.context import get_site
from grader.web.lti import picker

blueprint = Blueprint("launching", __name__)
LAUNCH_PATH = "/lti/launch"


@blueprint.route("/login", methods=["GET", "POST"])
def initiate_login() -> Response:
    """Begin an OIDC login, and send the browser to the platform's authorization endpoint."""
    parameters = request.values
    if not all(parameters.get(name) for name in ("iss", "login_hint", "target_link_uri")):
        raise RequestError(lms_session.OPEN_FROM_LMS)
    client_id, storage_target = parameters.get("client_id", ""), parameters.get("lti_storage_target", "")
    login_state = launches.begin_login(get_site(), parameters["iss"], client_id, storage_target)
    g.framed_by, signature = login_state.platform.framed_by, launches.compute_state_signature(get_site(), login_state)
    hints = {name: parameters[name] for name in ("login_hint", "lti_message_hint") if name in parameters}
    authorization_url = launches.build_authorization_url(login_state, lms_session.get_public_url() + LAUNCH_PATH, hints)
    if request.headers.get("Sec-Fetch-Dest") in ("iframe", "frame"):
        # The LMS's hints are single-use, so first test whether this frame can store anything.
        retry_url = f"{url_for('.initiate_login')}?{urlencode(parameters)}"
        urls = {"authorization_url": authorization_url, "retry_url": retry_url}
        response = make_response(_render_login_step("lti/login.html", login_state, signature=signature, **urls))
    else:
        response = make_response(redirect(authorization_url))
    cookie_name = f"state-{login_state.state}"
    lms_session.set_cookie(response, cookie_name, signature, LAUNCH_PATH, launches.LOGIN_LIFETIME.seconds)
    return response


def _render_login_step(template: str, login_state: LaunchState, **context: str) -> str:
    lms_origin = parse_origin(login_state.platform.auth_url)
    return render_template(template, login=login_state, lms_origin=lms_origin, **context)


@blueprint.route("/launch", methods=["GET", "POST"])
def handle_launch() -> ResponseReturnValue:
    """Verify a launch and the browser that posted it, and sign its user in."""
    form = request.form
    if "error" in form:
        reason = sanitize_line(form.get("error_description") or form["error"])
        raise NotSignedInError(Text("Your LMS did not sign you in ({reason}). Open the activity again.", reason=reason))
    if "id_token" not in form:
        raise RequestError(lms_session.OPEN_FROM_LMS)
    login_state = launches.get_login_by_state(get_site(), form.get("state", ""))
    g.framed_by, cookie_name = login_state.platform.framed_by, f"state-{login_state.state}"
    has_cookie = launches.is_state_signature_valid(get_site(), login_state, request.cookies.get(cookie_name, ""))
    # Another site could post its own signature, and so sign this browser in as someone else.
    posted_signature = form.get("proof", "") if lms_session.is_same_origin() else ""
    if not has_cookie and not launches.is_state_signature_valid(get_site(), login_state, posted_signature):
        return _render_login_step("lti/prove.html", login_state), 401
    claims = launches.accept_launch(get_site(), login_state, form["id_token"])
    response = make_response(_start_session(login_state.platform, claims, has_cookie))
    lms_session.set_cookie(response, cookie_name, "", LAUNCH_PATH)
    return response


def _start_session(platform: Platform, claims: Claims, has_cookie: bool) -> ResponseReturnValue:
    """Provision the launching user, and respond with their first page and a session token."""
    member = provisioning.provision_user(get_site(), platform, claims)
    person = member.person
    picker.set_current_person(person)
    if claims.is_deep_linking:
        return picker.open_picker(DeepLinkRequest.from_claims(platform, claims))
    if course_join.is_awaiting_reconnection(get_site(), person.course):
        if person.role != "instructor":
            raise ForbiddenError(Text("This is not ready yet: your instructor must open it first."))
        return render_template("lti/join.html")
    resolved = provisioning.resolve_resource_link(get_site(), platform, member, claims)
    if resolved and resolved.notes and person.role == "instructor":
        flash(" ".join(map(str, resolved.notes)))
    path = _get_landing_path(person, resolved.assignment) if resolved else get_home_url(person)
    response = make_response(redirect(lms_session.build_lms_path(person, path), 303))
    posted_device = request.cookies.get("device") or request.form.get("device", "")
    device = posted_device if re.fullmatch("[0-9a-f]{16}", posted_device) else secrets.token_hex(8)
    lms_session.set_cookie(response, "device", device, LAUNCH_PATH)
    user_hash = get_site().compute_hmac("lti user", platform.id, member.subject)
    assignment_id = resolved.assignment.id if resolved else 0
    signature = compute_session_signature(person)
    token = SessionToken(person.id, signature, device, platform.framed_by, platform.id, user_hash, assignment_id)
    lms_session.set_token(person, token, is_header_token=not has_cookie)
    return response


def _get_landing_path(person: Person, assignment: Assignment) -> str:
    """Return the path of the first page for a launch of `assignment`. A draft is forbidden to a student."""
    if person.role != "student":
        if Staff.from_person(person).can_view_assignment(assignment):
            return url_for("courses.staff.assignments.show_assignment", assignment=assignment.code)
        return get_home_url(person)
    if assignment.is_draft:
        raise ForbiddenError(Text("This is not ready yet: your instructor has not published it."))
    first_exercise, *other_exercises = get_assignment_by_id(get_site(), person.course, assignment.code).exercises
    if first_exercise.kind and not other_exercises:
        progress = problem_instances.load_current_progress(get_site(), person, first_exercise)
        if not progress.find_access_error(clock.now()):
            return url_for("courses.open_exercise", assignment=assignment.code, number=first_exercise.number)
    return url_for("courses.show_course", _anchor=assignment.code)
