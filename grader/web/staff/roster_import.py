"""Importing a roster: choose the file, see what it would change, and confirm."""

from base64 import b64encode

from flask import Blueprint, g, render_template, request
from flask.typing import ResponseReturnValue

from exercises.errors import InputError
from exercises.text import Text
from grader.courses import roster_import
from grader.spreadsheets.roster_parser import describe_roster, parse_roster, read_roster_table
from grader.web.context import get_site
from grader.web.staff import table_preview
from grader.web.staff.confirmation import redirect_with_notice
from grader.web.staff.files import read_previewed_upload
from grader.web.staff.table_preview import ROSTER_ROLES, TablePreview, format_table_error

ENCODINGS = {
    "": Text("Find it out"),
    "utf-8": "UTF-8",
    "utf-16": "UTF-16",
    "cp874": Text("Thai (cp874)"),
    "cp950": Text("Traditional Chinese (Big5, cp950)"),
    "gb18030": Text("Simplified Chinese (gb18030)"),
    "cp1252": Text("Western European (cp1252)"),
    "cp1250": Text("Central European (cp1250)"),
}

blueprint = Blueprint("roster", __name__)


@blueprint.post("/people/import")
def upload_roster() -> ResponseReturnValue:
    """Preview an uploaded roster, and import it once that preview is confirmed."""
    g.staff.require_write_access()
    form = request.form
    context: dict[str, object] = {"encodings": ENCODINGS}
    try:
        name, content = read_previewed_upload("roster")
        context |= {"name": name, "encoded_content": b64encode(content).decode()}
        selection = table_preview.parse_selection(form, ROSTER_ROLES)
        table = read_roster_table(content, form.get("encoding"), selection)
        context["preview"] = TablePreview(table, ROSTER_ROLES, selection)
        entries = parse_roster(table)
        # If other roles or another encoding give other students, they are previewed before they are imported.
        context["digest"] = digest = table_preview.compute_text_digest(repr(entries))
        if form.get("action") == "import" and form.get("previewed") == digest:
            summary = roster_import.import_roster(get_site(), g.staff, entries).summary
            return redirect_with_notice("courses.staff.people.list_people", summary)
        changes = roster_import.preview_roster(get_site(), g.staff, entries)
    except InputError as error:
        return render_template("staff/roster_import.html", error_message=format_table_error(error), **context), 422
    notes, warnings = describe_roster(table, entries), roster_import.list_warnings(changes)
    return render_template("staff/roster_import.html", changes=changes, notes=notes, warnings=warnings, **context)
