"""The Deep Linking picker. Each form holds a signed token that identifies its user, so it needs no cookies."""

from flask import Blueprint, g, render_template, request
from flask.typing import ResponseReturnValue

from exercises.text import Text
from grader.auth.permissions import Staff
from grader.common.errors import NotSignedInError
from grader.courses.queries import get_assignment_by_id
from grader.lti import deep_linking
from grader.lti.deep_linking import DeepLinkRequest
from grader.lti.http_client import parse_origin
from grader.storage.models.core import Assignment, Person
from grader.web.auth import lms_session
from grader.web.auth.session import authenticate_session, compute_session_signature
from grader.web.context import get_site
from grader.web.middleware import locale
from grader.web.staff import builder
from grader.web.staff.lookups import get_assignment, list_visible_assignments

blueprint = Blueprint("picker", __name__, url_prefix="/pick")

FORM_TTL_SECONDS = 4 * 3600


def set_current_person(person: Person) -> None:
    """Make `person` the user of this request, and select their language."""
    g.person = person
    locale.activate_person_language()


def open_picker(deep_link_request: DeepLinkRequest) -> str:
    """Create the form token for `deep_link_request`, and render the list of assignments."""
    deep_link_request = deep_linking.exclude_existing_columns(get_site(), deep_link_request, g.person.course_id)
    g.staff = Staff.from_person(g.person)
    signed_fields = [g.person.id, compute_session_signature(g.person), *deep_link_request]
    g.picking = lms_session.sign_value("picking", signed_fields)
    return _render_choices()


@blueprint.before_request
def authenticate_form() -> None:
    """Restore the user and the Deep Linking request from the form's token."""
    g.picking = request.form.get("picking", "")
    fields = lms_session.load_signed_value("picking", g.picking, FORM_TTL_SECONDS)
    if not (person := fields and authenticate_session(*fields[:2])):
        raise NotSignedInError(Text("This page is too old. Close it, and choose again from your LMS."))
    set_current_person(person)
    g.staff, g.deep_link_request = Staff.from_person(person), DeepLinkRequest(*fields[2:])
    g.platform = deep_linking.get_requesting_platform(get_site(), g.deep_link_request)
    g.framed_by = g.platform.framed_by


@blueprint.post("")
def choose_assignment() -> str:
    """Return the selected assignment to the LMS, open the builder, or cancel."""
    if assignment_id := request.form.get("assignment"):
        # This raises for a draft, whose link students could not open.
        get_assignment_by_id(get_site(), g.staff.course, assignment_id)
        return _render_response(get_assignment(assignment_id))
    if request.form.get("action") == "new":
        return builder.show_new_form()
    return _render_response(None) if request.form.get("action") == "cancel" else _render_choices()


@blueprint.post("/builder")
def post_builder() -> ResponseReturnValue:
    """Process the builder's form, and return a saved assignment to the LMS."""
    return builder.handle_builder_form(lambda published: _render_response(published.assignment))


def _render_choices() -> str:
    return render_template("lti/pick.html", assignments=list_visible_assignments())


def _render_response(assignment: Assignment | None) -> str:
    """Render the form that posts the signed Deep Linking response to the LMS."""
    launch_url = f"{lms_session.get_public_url()}/lti/launch"
    token = deep_linking.create_response_token(get_site(), g.platform, g.deep_link_request, assignment, launch_url)
    g.posts_to = parse_origin(g.deep_link_request.return_url)
    return render_template("lti/answer.html", return_url=g.deep_link_request.return_url, token=token)
