"""The students of a roster, as registrars and learning management systems write it."""

import re
from typing import NamedTuple

from exercises.errors import InputError, quote_value
from exercises.text import Label, Plural, Text
from grader.common.validators import validate_line
from grader.spreadsheets.headings import HeadingType, normalize_label
from grader.spreadsheets.person_columns import PersonColumns, clean_text, validate_student_count, validate_student_id
from grader.spreadsheets.table import (
    Column,
    ColumnRole,
    Row,
    RowRole,
    Selection,
    Table,
    build_unheaded_cell_error,
    format_columns,
    locate_errors,
)
from grader.spreadsheets.table_reader import read_person_table

MAX_ROSTER_COLUMNS = 100  # those further right hold an LMS's marks
PREVIEW_NAME_COUNT = 3

_STUDENT = re.compile(r"student|learner|enrolled|registered|active|นักศึกษา|นิสิต|นักเรียน|學生|学生")
_STAFF = re.compile(
    r"^(g?ta|gsi)(enrollment)?$|teach|instructor|assistant|professor|lecturer|tutor|grader|marker|reader|faculty|staff"
    r"|designer|builder|observer|manager|admin|guest|อาจารย์|ผู้สอน|ผู้ช่วย|助教|教師|老師|教授"
)
_DROPPED = re.compile(
    r"^(w|wd|d)$|drop|withdr|inactive|cancel|deleted|removed|suspended|waitlist|unenrol|notenrol|deregist"
    r"|ถอน|พ้นสภาพ|ลาออก|ลาพัก|退選|停修|[休退]學"
)
# A column of notes holds free text, so the whole cell must match.
_DROPPED_NOTE = re.compile("wd?|dropped|withdr[ae]wn?|ถอน(ราย)?(วิชา)?(แล้ว)?|พ้นสภาพ|ลาออก|已?(退選|停修|[休退]學)")
_DROPPED_FLAGS = {("suspended", "yes"), ("suspended", "1"), ("availability", "no"), ("enrolled", "no")}
_CLAUSES = {
    ColumnRole.ID: Text("ids from {columns}"),
    ColumnRole.NAME: Text("names from {columns}"),
    ColumnRole.FIRST_NAME: Text("first names from {columns}"),
    ColumnRole.LAST_NAME: Text("last names from {columns}"),
    ColumnRole.EMAIL: Text("email addresses from {columns}"),
    ColumnRole.SECTION: Text("sections from {columns}"),
    ColumnRole.ENROLLMENT: Text("role or status from {columns}"),
}


class Entry(NamedTuple):
    """One student. An empty field leaves the stored value unchanged."""

    code: str
    name: str = ""
    email: str = ""
    lms_id: str = ""
    section: str = ""


def validate_entry(student_id: str, name: str, email: str = "", lms_id: str = "", section: str = "") -> Entry:
    """Return the cleaned fields as an Entry, or raise InputError."""
    fields = ((name, Text("name")), (email, Text("email")), (lms_id, Text("id")), (section, Text("section")))
    values = (clean_text(text) and validate_line(clean_text(text), str(label)) for text, label in fields)
    return Entry(validate_student_id(student_id), *values)


def read_roster_table(content: bytes, encoding: str | None = None, selection: Selection | None = None) -> Table:
    """Read `content` as a table with a row for each person, without assigning column roles."""
    return read_person_table(content, encoding, selection or Selection(), max_columns=MAX_ROSTER_COLUMNS)


def parse_roster(table: Table) -> list[Entry]:
    """Assign the roles of `table`, and return its students."""
    validate_student_count(len(table.rows), margin=500)  # titles, notes and staff are not excluded yet
    people = PersonColumns(table)
    enrollment_columns = [column for column in table.list_unassigned_columns() if _is_enrollment_column(table, column)]
    table.assign_role(ColumnRole.ENROLLMENT, enrollment_columns)
    id_column = _validate_columns(table, people)
    for column in table.list_columns(ColumnRole.ENROLLMENT):
        _mark_non_students(table, column)
    for column in table.list_unassigned_columns(HeadingType.NOTE):
        for row in table.list_data_rows():
            if _DROPPED_NOTE.fullmatch(normalize_label(row.get_cell(column))):
                row.role = RowRole.DROPPED
    students: list[Entry] = []
    previous_rows: dict[str, tuple[int, str]] = {}
    for row in table.list_data_rows():
        if not people.get_id(row) and not people.get_name(row):
            row.role = RowRole.NOTE
            continue
        with locate_errors(row):
            entry = _parse_entry(table, people, id_column, row)
        line, other_id = previous_rows.setdefault(entry.code.casefold(), (row.line, entry.code))
        if other_id != entry.code:
            values = {"id": quote_value(entry.code), "other": quote_value(other_id), "first": line}
            raise row.create_error(Text("the id {id} differs only in case from {other} on line {first}", **values))
        if line != row.line:
            raise row.create_error(Text("the id {id} is also on line {first}", id=quote_value(entry.code), first=line))
        if entry.code != row.get_cell(id_column):
            row.remark = Text("the id is read as {id}", id=quote_value(entry.code))
        students.append(entry)
    if not students:
        raise InputError(Text("it lists no students"))
    validate_student_count(len(students))
    return students


def describe_roster(table: Table, students: list[Entry]) -> list[Label]:
    """Return report lines with the columns used, the first `students` and any warnings, to reveal a misread file."""
    first = "; ".join(f"{entry.code} {entry.name}".strip() for entry in students[:PREVIEW_NAME_COUNT])
    lines: list[Label] = [
        table.describe_columns(Plural("{n} student", "{n} students", len(students)), _CLAUSES),
        Text("The list begins: {first}", first=first),
    ]
    if table.encoding:
        warning = Text(
            "The file is not Unicode, and was read as {encoding}. "
            "If those names look wrong, import it with another encoding.",
            encoding=table.encoding,
        )
        lines.append(warning)
    if count := sum(not entry.name for entry in students):
        lines.append(Plural("{n} student has no name in the file.", "{n} students have no name in the file.", count))
    return lines


def _validate_columns(table: Table, people: PersonColumns) -> Column:
    """Return the id column. Raise InputError if there is none, or if names are missing but a column may hold them."""
    columns = format_columns(table.columns)
    if not people.id_column:
        reason = Text("no column of student ids was found among {columns}", columns=columns)
        raise table.create_ambiguity_error([], reason, "id_column")
    if not people.name_columns and any(column.heading for column in table.list_unassigned_columns()):
        reason = Text("no column of names was found among {columns}", columns=columns)
        raise table.create_ambiguity_error([], reason, "name_column")
    return people.id_column


def _is_enrollment_column(table: Table, column: Column) -> bool:
    """Return whether `column` has an enrollment heading, or a value such as "student" or "enrolled"."""
    if column.heading_type is HeadingType.ENROLLMENT:
        return True
    is_unknown = column.heading_type in (HeadingType.OTHER, HeadingType.CLASS)
    return is_unknown and any(_STUDENT.fullmatch(value.casefold()) for value in table.sample_values(column))


def _mark_non_students(table: Table, column: Column) -> None:
    """Give the DROPPED or STAFF role to each row whose value in the enrollment `column` indicates it."""
    rows = table.list_data_rows()
    values = [normalize_label(row.get_cell(column)) for row in rows]
    heading, has_students = normalize_label(column.heading), any(map(_STUDENT.search, values))
    for row, value in zip(rows, values, strict=True):
        if _DROPPED.search(value) or (heading, value) in _DROPPED_FLAGS:
            row.role = RowRole.DROPPED
        elif _STAFF.search(value):
            row.role = RowRole.STAFF
        elif value and has_students and not _STUDENT.search(value):
            row.remark = Text("{text} is read as an enrolled student", text=quote_value(row.get_cell(column)))


def _parse_entry(table: Table, people: PersonColumns, id_column: Column, row: Row) -> Entry:
    if table.header and not table.is_workbook and any(row.cells[len(table.header.cells) :]):
        raise build_unheaded_cell_error(len(table.header.cells))
    name = people.get_name(row)
    if not people.get_id(row):
        values = {"name": quote_value(name), "heading": quote_value(id_column.label)}
        raise InputError(Text("{name} has nothing under {heading}; fill it in, or choose another id column", **values))
    email, section = (people.get_value(row, column) for column in (people.email_column, people.section_column))
    return validate_entry(people.get_id(row), name, email, people.get_lms_id(row), section)
