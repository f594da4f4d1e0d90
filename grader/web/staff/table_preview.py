"""The preview of an uploaded table: its rows, and a selectable role above each column."""

import hashlib
import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from exercises.errors import InputError
from exercises.limits import MAX_POINTS
from exercises.text import Label, Text
from grader.spreadsheets.table import Column, ColumnRole, Row, RowRole, Selection, SelectionRequiredError, Table

MAX_PREVIEW_COLUMNS = 40
MAX_PREVIEW_ROWS = MAX_POINTS  # so that any point can be selected as a centroid
MAX_PREVIEW_EXCEPTIONS = 1000  # rows that are left out or changed

ROLE_LABELS = {
    ColumnRole.AMBIGUOUS: Text("Choose…"),
    ColumnRole.IGNORED: Text("Leave out"),
    ColumnRole.ID: Text("Student id"),
    ColumnRole.NAME: Text("Name"),
    ColumnRole.FIRST_NAME: Text("First name"),
    ColumnRole.LAST_NAME: Text("Last name"),
    ColumnRole.EMAIL: Text("Email"),
    ColumnRole.SECTION: Text("Class section"),
    ColumnRole.ENROLLMENT: Text("Role or status"),
    ColumnRole.LMS_ID: Text("Canvas id"),
    ColumnRole.MARK: Text("Marks"),
    ColumnRole.VALUE: Text("Value"),
    ColumnRole.CLASS: Text("Class"),
    ColumnRole.CLUSTER: Text("Cluster"),
}
_PERSON_ROLES = (ColumnRole.ID, ColumnRole.NAME, ColumnRole.FIRST_NAME, ColumnRole.LAST_NAME)
ROSTER_ROLES = (*_PERSON_ROLES, ColumnRole.EMAIL, ColumnRole.SECTION, ColumnRole.ENROLLMENT)
MARKS_ROLES = (ColumnRole.MARK, *_PERSON_ROLES)
POINT_ROLES = (ColumnRole.VALUE, ColumnRole.NAME)
COUNT_ROLES = (*POINT_ROLES, ColumnRole.CLASS, ColumnRole.CLUSTER)


class TablePreview(NamedTuple):
    """A parsed table, with the roles that can be selected for its columns."""

    table: Table
    roles: Sequence[ColumnRole]  # that a column can be given
    selection: Selection
    field_prefix: str = ""

    def list_columns(self) -> list[Column]:
        """Return the columns that have content. Of a wide table, return the first ones and any that has a role."""
        columns = [column for column in self.table.columns if column.heading or not column.is_empty]
        extra_columns = [column for column in columns[MAX_PREVIEW_COLUMNS:] if column.role is not ColumnRole.IGNORED]
        return columns[:MAX_PREVIEW_COLUMNS] + extra_columns[:MAX_PREVIEW_COLUMNS]

    def list_options(self, column: Column) -> list[tuple[str, Label, bool]]:
        """Return each option's value, label and selectedness. An inferred role posts "", and so stays inferred."""
        roles = dict.fromkeys((*self.roles, ColumnRole.IGNORED, column.role))
        labels = ROLE_LABELS | ({ColumnRole.NAME: Text("Row name")} if ColumnRole.VALUE in self.roles else {})
        inferred_role = None if column.index in self.selection.roles else column.role
        return [("" if role is inferred_role else role.value, labels[role], role is column.role) for role in roles]

    def list_rows(self) -> list[Row]:
        """Return the first data rows, and the rows that are left out or changed, in the order of the file."""
        rows = [row for row in self.table.rows if row is not self.table.header]
        regular = [row for row in rows if row.role is RowRole.DATA and not row.remark]
        exceptions = [row for row in rows if row.role is not RowRole.DATA or row.remark]
        return sorted(regular[:MAX_PREVIEW_ROWS] + exceptions[:MAX_PREVIEW_EXCEPTIONS], key=lambda row: row.line)

    def count_hidden_rows(self) -> int:
        """Return the number of rows that `list_rows` omits."""
        return len(self.table.rows) - bool(self.table.header) - len(self.list_rows())


def parse_selection(form: Mapping[str, str], roles: Sequence[ColumnRole], field_prefix: str = "") -> Selection:
    """Return the selection that a preview posted."""
    values = {role.value: role for role in (*roles, ColumnRole.IGNORED)}
    selected = {}
    for name, value in form.items():
        if (match := re.fullmatch(re.escape(field_prefix) + r"role-(\d{1,5})", name)) and value in values:
            selected[int(match[1])] = values[value]
    return Selection(roles=selected, has_header={"yes": True, "no": False}.get(form.get(f"{field_prefix}header", "")))


def compute_text_digest(text: str) -> str:
    """Return a short hash of `text`, to detect a change between a preview and its confirmation."""
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]


def format_table_error(error: InputError) -> str:
    """Return the error's text for a page, on which selectors take the place of command-line options."""
    if isinstance(error, SelectionRequiredError):
        error = InputError(Text("{reason}; choose in the table", reason=error.reason), error.field_path)
    return str(error)
