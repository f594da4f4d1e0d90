"""The gradebook, one assignment's marks, one student's record, and changes to them."""

from typing import Any

from flask import Blueprint, flash, g, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from exercises.errors import InputError
from exercises.fields import FiniteFloat, Integer
from exercises.text import Plural, Text
from exercises.validation import Model, validate_model
from grader.assignments.extensions import set_extension
from grader.common import clock
from grader.common.errors import NotFoundError
from grader.grades.audit_log import load_audit_log
from grader.grades.gradebook import load_gradebook
from grader.grades.overrides import set_override
from grader.grades.regrade import compute_changes_digest, regrade_assignment
from grader.storage.models.core import Person
from grader.submissions.queries import map_latest_sheet_ids
from grader.web.context import ID, get_site
from grader.web.staff.confirmation import get_confirmation, redirect_with_notice
from grader.web.staff.lookups import get_assignment, get_person, get_posted_exercise

blueprint = Blueprint("grades", __name__)
STUDENT = f"/students/<{ID}:person_id>"


class OverrideForm(Model):
    marks: FiniteFloat | None = None
    reason: str = ""


class ExtensionForm(Model):
    due: str = ""
    extra_minutes: FiniteFloat = 0
    extra_attempts: Integer = 0


@blueprint.get("/")
def show_gradebook() -> str:
    """Show each student's marks for each assignment."""
    return render_template("staff/gradebook.html", book=load_gradebook(get_site(), g.staff))


@blueprint.get("/assignments/<assignment>/marks")
def show_marks(assignment: str) -> str:
    """Show each student's score on each exercise of `assignment`."""
    stored_assignment = get_assignment(assignment)
    book = load_gradebook(get_site(), g.staff, assignment=stored_assignment)
    sheet_ids = map_latest_sheet_ids(get_site(), stored_assignment)
    return render_template("staff/marks.html", book=book, assignment=stored_assignment, latest_sheet_ids=sheet_ids)


@blueprint.get(STUDENT)
def show_student(person_id: int, **errors: InputError) -> str:
    """Show one student's attempts, history, overrides and extensions."""
    person = _get_student(person_id)
    return render_template(
        "staff/student.html",
        student=person,
        book=load_gradebook(get_site(), g.staff, student=person),
        latest_sheet_ids=map_latest_sheet_ids(get_site(), person),
        now=clock.now(),
        history=load_audit_log(get_site(), person),
        **errors,
    )


@blueprint.post(f"{STUDENT}/assignments/<assignment>/exercises/<{ID}:number>/override")
def save_override(person_id: int, assignment: str, number: int) -> ResponseReturnValue:
    """Set or remove a student's override for exercise `number`."""
    person, exercise = _get_student(person_id), get_posted_exercise(assignment, number)
    try:
        form = _parse_form(OverrideForm)
        set_override(get_site(), g.staff, person, exercise, form.marks, form.reason)
    except InputError as error:
        return show_student(person_id, error=error), 422
    message = Text("The override is taken back.") if form.marks is None else Text("The score is set.")
    return redirect_with_notice(".show_student", message, person_id=person_id)


@blueprint.post(f"{STUDENT}/assignments/<assignment>/allowance")
def save_extension(person_id: int, assignment: str) -> ResponseReturnValue:
    """Replace a student's extension with the posted one."""
    person, stored_assignment = _get_student(person_id), get_assignment(assignment)
    try:
        form = _parse_form(ExtensionForm)
        due = clock.parse_local_time(form.due, g.staff.course.timezone) if form.due else None
        options: dict[str, Any] = form.model_dump() | {"due": due, "confirmation": get_confirmation()}
        notes = set_extension(get_site(), g.staff, person, stored_assignment, **options)
    except InputError as error:
        return show_student(person_id, error=error), 422
    for note in (Text("Their terms for {assignment} are saved.", assignment=stored_assignment.title), *notes[:5]):
        flash(str(note))
    return redirect(url_for(".show_student", person_id=person_id), 303)


@blueprint.route("/assignments/<assignment>/regrade", methods=["GET", "POST"])
def confirm_regrade(assignment: str) -> ResponseReturnValue:
    """Preview a regrade, and apply it once the same changes have been confirmed."""
    stored_assignment, is_post = get_assignment(assignment), request.method == "POST"
    changes = regrade_assignment(get_site(), g.staff, stored_assignment, dry_run=True)
    digest = compute_changes_digest(changes)
    if not is_post or (changes and get_confirmation() != digest):
        page = render_template("staff/regrade.html", assignment=stored_assignment, changes=changes, digest=digest)
        return page, 409 if is_post else 200
    changes = regrade_assignment(get_site(), g.staff, stored_assignment, request.form.get("reason", ""), dry_run=False)
    message = Plural("{n} submission has been regraded.", "{n} submissions have been regraded.", n=len(changes))
    return redirect_with_notice(".show_marks", message, assignment=assignment)


def _parse_form[Form: Model](model: type[Form]) -> Form:
    """Validate the posted form as `model`. An empty field takes its default."""
    fields = {name: text for name in model.model_fields if (text := request.form.get(name, "").strip())}
    return validate_model(model, fields)


def _get_student(person_id: int) -> Person:
    person = get_person(person_id)
    if person.role != "student":
        raise NotFoundError(Text("There is no such student in this course."))
    return person
