"""Creating or editing an assignment on the web, from a form or from an uploaded set file."""

import secrets
from collections.abc import Callable
from typing import Any, NamedTuple

from flask import Blueprint, g, render_template, request
from flask.typing import ResponseReturnValue

from exercises.catalogue import all_kinds, build_layout, get_kind_by_name
from exercises.errors import InputError, prefix_errors
from exercises.kind import Kind
from exercises.presentation.sheet_layout import build_grids
from exercises.presentation.statement import build_statement
from exercises.text import Label, Text
from grader.assignments import publication
from grader.assignments.deletion import list_started_numbers
from grader.assignments.publication import PublicationResult, build_problem_set, publish_set, read_course_set
from grader.assignments.revisions import compute_revision
from grader.assignments.status import describe_publication
from grader.assignments.timezone_check import choose_timezone, needs_timezone
from grader.common.errors import RequestError
from grader.courses.lifecycle import list_timezones
from grader.courses.queries import find_assignment
from grader.problem_sets.set_file import build_upload_reader, parse_set
from grader.progress.consequences import ConfirmationRequiredError
from grader.spreadsheets.table_io import convert_to_text
from grader.storage.models.core import Assignment
from grader.web.context import get_site
from grader.web.staff.builder_data import DataTable, list_data_fields
from grader.web.staff.builder_fields import RULE_FIELDS, FormField, build_setting_fields, list_field_modes
from grader.web.staff.builder_form import ExerciseForm, SetForm, format_form_error
from grader.web.staff.confirmation import get_confirmation, redirect_to_assignment
from grader.web.staff.files import read_limited_upload, read_upload, validate_upload_size
from grader.web.staff.lookups import get_assignment
from grader.web.staff.table_preview import TablePreview

blueprint = Blueprint("builder", __name__)


class ExerciseCard(NamedTuple):
    """One exercise's fields and preview on the builder page."""

    form: ExerciseForm
    kind: Kind[Any, Any]
    settings: list[FormField]
    preview: dict[str, Any]
    data_preview: TablePreview | None
    centroid_choices: dict[int, str]  # point names by line


@blueprint.get("/builder")
def show_new_form() -> str:
    """Show an empty builder."""
    g.staff.require_write_access()
    return _render_builder(SetForm())


@blueprint.get("/assignments/<assignment>/edit")
def edit_assignment(assignment: str) -> str:
    """Show the builder, filled from the stored assignment."""
    g.staff.require_write_access()
    problem_set = build_problem_set(get_assignment(assignment))
    form = SetForm.from_problem_set(problem_set, g.staff.course.timezone, compute_revision(problem_set))
    form.record_source_numbers()
    return _render_builder(form)


@blueprint.post("/builder")
def post_form() -> ResponseReturnValue:
    """Apply the posted action, and go to the assignment's page once it is saved."""
    return handle_builder_form(
        lambda result: redirect_to_assignment(result.assignment.code, *describe_publication(result))
    )


def handle_builder_form(on_saved: Callable[[PublicationResult], ResponseReturnValue]) -> ResponseReturnValue:
    """Apply the action of the posted builder form, and return `on_saved(result)` if it was saved."""
    g.staff.require_instructor()  # saving rejects an archived course, and returns the filled form
    form, action = SetForm.parse_form(request.form), request.form.get("action")
    if get_confirmation():
        action = request.form.get("pending_action")
    try:
        if _load_data_uploads(form) and action in ("save", "save_draft"):
            return _render_builder(form, error_message=Text("Check how the uploaded data is read, then save again."))
        if action in ("save", "save_draft"):
            return on_saved(_publish_form(form, is_draft=action == "save_draft" and "picking" not in g))
        if action == "add":
            form.add_exercise(request.form.get("kind", ""))
        elif action == "sample":
            form.preview_seed = secrets.token_hex(4)
        elif number := request.form.get("remove", type=int):
            form.remove_exercise(number)
        elif number := request.form.get("move_up", type=int):
            form.move_exercise_up(number)
    except InputError as error:
        return _render_builder(form, error_message=format_form_error(error), invalid_field=error.field_path), 422
    except ConfirmationRequiredError as error:
        return _render_builder(form, pending=error, pending_action=action), error.status
    except RequestError as error:
        return _render_builder(form, error_message=error.reason), error.status
    return _render_builder(form)


def _load_data_uploads(form: SetForm) -> bool:
    """Replace the data of each exercise for which a file was uploaded, and return whether there was one."""
    has_upload = False
    for number, exercise in enumerate(form.exercises, 1):
        if request.files.get(field := f"exercise[{number}].data.file"):
            with prefix_errors(f"exercise[{number}].data"):
                exercise.data = DataTable(convert_to_text(read_limited_upload(field)[1]))
                validate_upload_size(exercise.data.text.encode())
            has_upload = True
    return has_upload


def _publish_form(form: SetForm, *, is_draft: bool) -> PublicationResult:
    """Store any posted time zone, then validate `form` and save it, as a draft if `is_draft`."""
    if timezone := request.form.get("timezone"):
        g.staff = choose_timezone(get_site(), g.staff, timezone)
    problem_set = read_course_set(get_site(), g.staff.course, form.to_set_data(), build_upload_reader({}))
    edit_base, confirm = form.get_edit_base(), get_confirmation()
    return publish_set(get_site(), g.staff, problem_set, is_draft=is_draft, edit_base=edit_base, confirmation=confirm)


@blueprint.route("/builder/upload", methods=["GET", "POST"])
def upload_set_file() -> ResponseReturnValue:
    """Open an uploaded set file in the builder, for review before it is saved."""
    g.staff.require_write_access()
    if request.method != "POST":
        return render_template("staff/builder_upload.html")
    name = ""
    try:
        name, source = read_upload("set_file")
        set_data = parse_set(source, name)
        files = {file.filename: file.read() for file in request.files.getlist("problem_files") if file.filename}
        problem_set = read_course_set(get_site(), g.staff.course, set_data, build_upload_reader(files))
        existing = _find_existing(problem_set.id)
        revision = compute_revision(build_problem_set(existing)) if existing else ""
    except InputError as error:
        return render_template("staff/builder_upload.html", error_message=InputError(str(error), name)), 422
    form = SetForm.from_problem_set(problem_set, g.staff.course.timezone, revision)
    return _render_builder(form, uploaded_from=name, data_report=problem_set.data_report)


def _find_existing(code: str) -> Assignment | None:
    """Return the course's assignment or draft with the id `code`, or None."""
    return find_assignment(get_site(), g.staff.course, code, include_drafts=True)


def _render_builder(form: SetForm, error_message: Label = "", invalid_field: str = "", **context: Any) -> str:
    existing = _find_existing(form.rules["id"]) if form.revision else None
    conventions = publication.get_conventions(g.staff.course, existing)
    # Source numbers refer to the revision that the form was opened at.
    is_editable = existing and not existing.rules.mode.is_imported
    is_current = existing and is_editable and form.revision == compute_revision(build_problem_set(existing))
    stored_exercises = existing.exercises if existing and is_current else []
    cards = [_build_card(item, number, conventions, form.preview_seed) for number, item in enumerate(form.exercises, 1)]
    return render_template(
        "staff/builder.html",
        set_form=form,
        cards=cards,
        existing=existing,
        started_numbers=list_started_numbers(get_site(), existing) if existing and is_current else set(),
        void_numbers={exercise.number for exercise in stored_exercises if exercise.voided},
        kinds=all_kinds(),
        timezone_choices=sorted(list_timezones()) if needs_timezone(get_site(), g.staff.course) else [],
        rule_fields=RULE_FIELDS,
        list_field_modes=list_field_modes,
        list_data_fields=list_data_fields,
        error_message=error_message,
        invalid=invalid_field,
        **context,
    )


def _build_card(form: ExerciseForm, number: int, conventions: dict[str, Any], seed: str) -> ExerciseCard:
    kind = get_kind_by_name(form.kind)
    try:
        problem = form.generate_preview(conventions, f"preview/{seed}")
        statement, sections = build_statement(problem), build_grids(build_layout(problem))
        preview: dict[str, Any] = {"statement": statement, "sections": sections}
    except InputError as error:
        preview = {"error_message": format_form_error(error)}
    # The data table replaces the JSON fields for data, which remain only where they hold a value.
    unused_fields = {name for name in list_data_fields(kind) if not form.settings.get(name)}
    all_fields = build_setting_fields(kind, form.preset, conventions)
    fields = [field for field in all_fields if field.name not in unused_fields]
    data_preview = form.data.build_preview(kind, f"exercise[{number}].data.")
    return ExerciseCard(form, kind, fields, preview, data_preview, form.data.map_lines_to_points(kind))
