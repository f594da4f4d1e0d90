"""The blueprint of /courses/ID, which requires sign-in, and a person's list of assignments."""

from typing import Any

from flask import Blueprint, g, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from grader.assignments.publication import reset_trial
from grader.auth.permissions import Staff
from grader.common import clock
from grader.courses.queries import get_assignment_by_id, get_exercise_by_number, get_staff_assignment
from grader.grades.gradebook import are_marks_visible, load_personal_gradebook
from grader.progress.effective_policy import is_extension
from grader.storage.models.core import Assignment
from grader.submissions import exam_sessions, problem_instances
from grader.submissions.drafts import describe_late_cells
from grader.submissions.queries import list_draft_notices, list_opened_exercises
from grader.web import staff
from grader.web.auth import lms_session, session
from grader.web.auth.session import get_device_id, require_signed_in_person, validate_csrf_token
from grader.web.context import ID, get_site
from grader.web.middleware.rate_limits import PERSON_RATE, enforce_rate_limit
from grader.web.student import sheets

blueprint = Blueprint("courses", __name__, url_prefix="/courses/<course_id>")
blueprint.register_blueprint(sheets.blueprint)
blueprint.register_blueprint(staff.blueprint)
blueprint.add_app_template_test(is_extension, "extension")
blueprint.add_app_template_global(describe_late_cells)
blueprint.add_app_template_global(
    lambda book: list_draft_notices(get_site(), book.people, book.assignments), "list_draft_notices"
)


@blueprint.app_template_global()
def get_outbox_owner() -> str:
    """Return the id under which a browser stores this person's unsent edits. It outlasts a reissued link."""
    return get_site().compute_cached_hash("outbox", g.person.id)[:12]


@blueprint.url_value_preprocessor
def authenticate_request(_endpoint: str | None, values: dict[str, Any] | None) -> None:
    """Set `g.person` from the course in the URL, and apply their rate limit."""
    g.person = require_signed_in_person((values or {}).pop("course_id"))
    enforce_rate_limit(PERSON_RATE, "person", g.person.id)


@blueprint.url_defaults
def add_course_id(_endpoint: str, values: dict[str, Any]) -> None:
    """Make the signed-in person's course the default `course_id` of `url_for`."""
    if "person" in g:
        values.setdefault("course_id", g.person.course_id)


@blueprint.before_request
def check_csrf() -> None:
    """Validate the CSRF token of each POST."""
    # Returning to a sheet only shows its values again. The form's token may be that of an earlier link.
    is_return = request.endpoint == "courses.sheets.post_sheet" and request.form.get("action") == "return"
    if request.method == "POST" and not (is_return and lms_session.is_same_origin()):
        validate_csrf_token()


@blueprint.get("/")
def show_course() -> str:
    """List the signed-in person's assignments, with the marks that they may see."""
    book = load_personal_gradebook(get_site(), g.person)
    released_ids = {assignment.id for assignment in book.assignments if are_marks_visible(book, g.person, assignment)}
    opened_ids = {exercise.id for exercise in list_opened_exercises(get_site(), g.person)}
    return render_template(
        "course.html",
        exam_closure=exam_sessions.find_exam_closure(get_site(), g.person),
        launch_required_ids=exam_sessions.list_exams_requiring_launch(
            get_site(), g.person, book.assignments, _get_launched_assignment_id()
        ),
        book=book,
        released_ids=released_ids,
        opened_ids=opened_ids,
        now=clock.now(),
    )


@blueprint.post("/sign-out")
def sign_out() -> ResponseReturnValue:
    """Sign out, and go to the home page."""
    session.sign_out(g.person)
    return redirect(url_for("signin.show_home"), 303)


@blueprint.post("/new-window")
def open_new_window() -> ResponseReturnValue:
    """Move an LMS session token into a cookie, for a page that a frame has opened in a new window."""
    if lms_session.get_role():
        lms_session.set_token(g.person, g.lms_pass, is_header_token=False)
    return redirect(session.get_home_url(g.person), 303)


@blueprint.get(f"/assignments/<assignment>/exercises/<{ID}:number>")
def open_exercise(assignment: str, number: int) -> ResponseReturnValue:
    """Redirect to the person's sheet for exercise `number`, issuing its problem on first use."""
    exercise = get_exercise_by_number(_get_visible_assignment(assignment), number)
    issued = problem_instances.issue_problem(get_site(), g.person, exercise)
    return redirect(url_for(".sheets.show_sheet", issued_id=issued.id))


@blueprint.post("/assignments/<assignment>/start")
def start_exam(assignment: str) -> ResponseReturnValue:
    """Start the person's exam session, and redirect to the first exercise."""
    exam = _get_visible_assignment(assignment)
    exam_sessions.validate_launch(get_site(), g.person, exam, _get_launched_assignment_id())
    exam_sessions.start_exam(get_site(), g.person, exam, request.form.get("room_code", ""), get_device_id())
    if lms_session.get_role():
        session.sign_in(g.person)  # renew the session token, so that it does not expire during the exam
    first_number = next((exercise.number for exercise in exam.exercises if not exercise.voided), 1)
    return redirect(url_for(".open_exercise", assignment=assignment, number=first_number), 303)


@blueprint.post("/assignments/<assignment>/forget-trial")
def restart_trial(assignment: str) -> ResponseReturnValue:
    """Delete a staff member's trial work on `assignment`."""
    reset_trial(get_site(), g.person, _get_visible_assignment(assignment))
    return redirect(url_for(".show_course"), 303)


def _get_launched_assignment_id() -> int | None:
    """Return the id of the assignment that the LMS launched, 0 if it named none, or None outside an LMS."""
    return g.lms_pass.assignment_id if lms_session.get_role() else None


def _get_visible_assignment(code: str) -> Assignment:
    """Return the assignment `code` if the signed-in person may access it. Only staff can access a draft."""
    if g.person.role == "student":
        return get_assignment_by_id(get_site(), g.person.course, code)
    return get_staff_assignment(get_site(), Staff.from_person(g.person), code)
