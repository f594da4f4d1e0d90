"""Joining an LMS's course to an existing course. The form identifies its instructor, so it needs no cookies."""

from flask import Blueprint, g, render_template, request
from flask.typing import ResponseReturnValue

from exercises.text import Text
from grader.auth.permissions import Staff
from grader.common.errors import NotSignedInError, RequestError
from grader.lti import course_join
from grader.lti.outbox_report import get_context
from grader.progress.consequences import ConfirmationRequiredError
from grader.storage.models.core import Person
from grader.web.auth import lms_session
from grader.web.auth.session import authenticate_session, compute_session_signature
from grader.web.context import get_site
from grader.web.lti import picker
from grader.web.staff.confirmation import get_confirmation

blueprint = Blueprint("course_join", __name__)


@blueprint.app_template_global()
def build_join_form() -> dict[str, object]:
    """Return the token that identifies `g.person`, and their course under an earlier registration, if any."""
    instructor = course_join.find_previous_instructor(get_site(), g.person)
    context = get_context(get_site(), g.person.course)
    course_key = [context.course_id, context.platform_id, context.lms_id]
    token = lms_session.sign_value("joining", [g.person.id, compute_session_signature(g.person), *course_key])
    return {"token": token, "previous_course": instructor and instructor.course}


@blueprint.post("/join")
def join_course() -> ResponseReturnValue:
    """Preview or perform the join that the form requests."""
    fields = lms_session.load_signed_value("joining", request.form.get("joining", ""), picker.FORM_TTL_SECONDS)
    try:
        return _preview_or_join(fields and authenticate_session(*fields[:2]))
    except RequestError as error:
        # After a double click or in a second tab, an earlier request has already deleted the source course.
        if fields and (result := course_join.find_completed_join(get_site(), *fields[2:])):
            return render_template("lti/join.html", result=result)
        if "framed_by" not in g:
            raise
        return render_template("lti/join.html", error=error.reason), error.status


def _preview_or_join(person: Person | None) -> ResponseReturnValue:
    if not person:
        raise NotSignedInError(Text("This page is out of date. Close it, and open the activity again from your LMS."))
    picker.set_current_person(person)
    source = Staff.from_person(person)
    source.require_write_access()
    g.framed_by = get_context(get_site(), person.course).platform.framed_by
    try:
        target = course_join.authenticate_target(get_site(), person, request.form.get("link", ""))
        result = course_join.join_courses(get_site(), source, target, get_confirmation())
    except ConfirmationRequiredError as error:
        return render_template("lti/join.html", pending=error), error.status
    return render_template("lti/join.html", result=result)
