"""Downloading the gradebook, and uploading marks from paper."""

from base64 import b64encode

from flask import Blueprint, Response, g, render_template, request
from flask.typing import ResponseReturnValue

from exercises.errors import InputError
from grader.common.errors import ConflictError
from grader.grades.export import export_grades, load_graded_assignment_ids
from grader.grades.marks_import import import_marks, parse_paper_assignment, undo_import
from grader.spreadsheets.marks_parser import describe_marks, read_marks_table
from grader.web.context import get_site
from grader.web.staff.confirmation import get_confirmation, redirect_to_assignment
from grader.web.staff.files import read_previewed_upload, send_download
from grader.web.staff.lookups import get_assignment, list_visible_assignments
from grader.web.staff.table_preview import MARKS_ROLES, TablePreview, format_table_error, parse_selection

blueprint = Blueprint("exports", __name__)


@blueprint.get("/exports")
def show_exports(**errors: str) -> str:
    """Show the forms that download grades and upload marks."""
    assignments, graded_ids = list_visible_assignments(), load_graded_assignment_ids(get_site(), g.staff)
    return render_template("staff/exports.html", assignments=assignments, graded_ids=graded_ids, **errors)


@blueprint.get("/exports/grades")
def download_grades() -> Response | tuple[str, int]:
    """Download the gradebook in the requested format, as a zip archive if it has several files."""
    export_format, code = request.args.get("format", "csv"), request.args.get("assignment")
    missing, include_sections = request.args.get("missing"), request.args.get("sections") == "yes"
    options = {"missing_as_zero": missing == "zero", "missing_as_empty": missing == "erase"}
    try:
        exported = export_grades(get_site(), g.staff, export_format, code, include_sections=include_sections, **options)
    except ConflictError as error:
        return show_exports(export_error=str(error)), error.status
    (name, content), *other_files = exported.files.items()
    if other_files:
        name, content = exported.archive_name, exported.build_archive()
    return send_download(content, name)


@blueprint.post("/exports/paper-marks")
def upload_marks() -> ResponseReturnValue:
    """Show what the file would change, and import it once that result is confirmed."""
    g.staff.require_write_access()
    form, name = request.form, ""
    selection, digest = parse_selection(form, MARKS_ROLES), form.get("confirm", "")
    fields = {field: form.get(field, "") for field in ("assignment", "title", "out_of")}
    try:
        paper = parse_paper_assignment(fields["assignment"].strip(), fields["out_of"], fields["title"])
        name, content = read_previewed_upload("file")
        table = read_marks_table(content, None, selection)
    except InputError as error:
        return show_exports(import_error=str(InputError(str(error), name))), 422
    fields |= {"name": name, "encoded_content": b64encode(content).decode()}
    context = {"paper": paper, "fields": fields, "preview": TablePreview(table, MARKS_ROLES, selection)}
    try:
        imported, is_stored = import_marks(get_site(), g.staff, paper, table, confirmation=digest)
    except InputError as error:
        message = f"{name}: {format_table_error(error)}"
        return render_template("staff/marks_import.html", error_message=message, **context), 422
    except ConflictError as error:
        return show_exports(import_error=str(error)), error.status
    if not is_stored:
        page = render_template("staff/marks_import.html", imported=imported, report=describe_marks(table), **context)
        return page, 409 if digest else 200
    return redirect_to_assignment(paper.code, *imported.format_summary())


@blueprint.post("/assignments/<assignment>/undo-import")
def undo_last_import(assignment: str) -> ResponseReturnValue:
    """Restore the marks that the last import into `assignment` replaced."""
    message = undo_import(get_site(), g.staff, get_assignment(assignment), get_confirmation())
    return redirect_to_assignment(assignment, message)
