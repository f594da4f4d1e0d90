"""The instructors' pages that change, archive, copy and create courses."""

from zoneinfo import available_timezones

from flask import Blueprint, flash, g, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from exercises.errors import InputError, quote_value
from exercises.text import Text
from grader.auth.sign_in_links import build_link_url
from grader.common.errors import ConflictError
from grader.courses import lifecycle
from grader.problem_sets.convention_choices import apply_convention_choices, describe_convention
from grader.problem_sets.conventions import CONVENTIONS
from grader.storage.models.core import Person
from grader.web.auth.lms_session import get_public_url
from grader.web.auth.session import sign_in
from grader.web.context import get_site
from grader.web.staff.confirmation import redirect_with_notice

blueprint = Blueprint("course", __name__)


@blueprint.before_request
def require_instructor() -> None:
    """Raise ForbiddenError for an assistant."""
    g.staff.require_instructor()


@blueprint.errorhandler(InputError)
@blueprint.errorhandler(ConflictError)
def render_settings_error(error: InputError | ConflictError) -> tuple[str, int]:
    """Show the settings page again, with the message of `error`."""
    return show_settings(error_message=str(error)), error.status if isinstance(error, ConflictError) else 422


@blueprint.get("/course")
def show_settings(error_message: str = "") -> str:
    """Show the course's settings, and the forms that copy and archive it."""
    conventions = {name: describe_convention(name) for name in CONVENTIONS}
    context = {"zones": sorted(available_timezones()), "conventions": conventions, "max_days": lifecycle.MAX_SHIFT_DAYS}
    return render_template("staff/course.html", error_message=error_message, **context)


@blueprint.post("/course")
def save_settings() -> ResponseReturnValue:
    """Store the posted title, time zone and conventions."""
    form = request.form
    conventions = apply_convention_choices({}, {name: form.get(name, "") for name in CONVENTIONS})
    notes = lifecycle.update_course(get_site(), g.staff, form.get("title", ""), form.get("timezone", ""), conventions)
    return redirect_with_notice(".show_settings", Text("The settings are saved."), *notes)


@blueprint.post("/course/archive", defaults={"archived": True}, endpoint="archive")
@blueprint.post("/course/reopen", defaults={"archived": False}, endpoint="reopen")
def set_archive_state(archived: bool) -> ResponseReturnValue:
    """Archive or reopen the course."""
    lifecycle.set_archived(get_site(), g.staff, archived)
    message = Text("The course is archived.") if archived else Text("The course is open again.")
    return redirect_with_notice(".show_settings", message)


@blueprint.post("/course/copy")
def duplicate_course() -> ResponseReturnValue:
    """Copy the course, and sign the instructor in to the copy."""
    form = request.form
    if (days := form.get("days", type=int)) is None:
        raise InputError(Text("must be an integer, got {value}", value=quote_value(form.get("days", ""))), "days")
    course_id, title = form.get("copy_id", "").strip(), form.get("copy_title", "").strip()
    copied = lifecycle.copy_course(get_site(), g.staff, course_id, days, title)
    flash(" ".join(map(str, [Text("The course is copied."), *copied.notes])))
    instructor = next(person for person in copied.staff if (person.role, person.code) == (g.person.role, g.person.code))
    return _enter_new_course(instructor)


@blueprint.post("/course/new")
def add_course() -> ResponseReturnValue:
    """Create an empty course, and sign the instructor in to it."""
    course_id, title = request.form.get("new_id", "").strip(), request.form.get("new_title", "").strip()
    course = lifecycle.build_course(course_id, title, request.form.get("new_timezone", ""))
    return _enter_new_course(lifecycle.create_course(get_site(), course, g.person.name))


@blueprint.get("/course/link")
def show_sign_in_link() -> str:
    """Show the signed-in instructor's personal link."""
    return render_template("staff/course_link.html", link=build_link_url(get_site(), g.person, get_public_url()))


def _enter_new_course(instructor: Person) -> ResponseReturnValue:
    """Sign `instructor` in, and redirect to the page that shows their sign-in link."""
    sign_in(instructor)
    return redirect(url_for(".show_sign_in_link", course_id=instructor.course_id), 303)
