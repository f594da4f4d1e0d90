"""The marks of work that was done on paper, from a spreadsheet or an LMS's gradebook export."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from exercises.errors import InputError, quote_value
from exercises.notation import format_exact
from exercises.text import Plural, Text
from grader.spreadsheets.headings import HeadingType, normalize_label, strip_qualifier
from grader.spreadsheets.person_columns import PersonColumns, reject_unpadded_id
from grader.spreadsheets.roster_parser import Entry
from grader.spreadsheets.table import (
    Column,
    ColumnRole,
    Row,
    RowRole,
    Selection,
    SelectionRequiredError,
    Table,
    build_unheaded_cell_error,
    format_columns,
    locate_errors,
)
from grader.spreadsheets.table_reader import read_person_table, validate_column_count

_NUMBER = re.compile(r"[+-]?(\d{1,20}([.,]\d{0,20})?|[.,]\d{1,20})([eE][+-]?\d{1,2})?")
_THOUSANDS = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_NO_MARK = re.compile(r"[-–—]+|EX|N/?A|abs(ent)?|excused|缺考|ขาดสอบ", re.IGNORECASE)
_OTHER_DISPLAY = re.compile(r"\((percentage|letter|feedback)\)|%", re.IGNORECASE)
_CLAUSES = {
    ColumnRole.MARK: Text("marks from {columns}"),
    ColumnRole.ID: Text("ids from {columns}"),
    ColumnRole.NAME: Text("names from {columns}"),
    ColumnRole.FIRST_NAME: Text("first names from {columns}"),
    ColumnRole.LAST_NAME: Text("last names from {columns}"),
}


class MarksFile(NamedTuple):
    """The marks in one column of a file."""

    column: str  # the heading of the column that was read
    marks: dict[str, float | None]  # by student id; None for no mark


def read_marks_table(content: bytes, encoding: str | None = None, selection: Selection | None = None) -> Table:
    """Read `content` as a table with a row for each student, without assigning column roles."""
    table = read_person_table(content, encoding, selection or Selection())
    validate_column_count(table.rows)
    return table


def parse_marks(table: Table, students: Sequence[Entry], out_of: float, titles: Sequence[str] = ()) -> MarksFile:
    """Assign the roles of `table`, and return its marks. `titles` are the assignment's id and title."""
    students_by_id = {student.code: student for student in students}
    people = PersonColumns(table, students_by_id)
    if not people.id_column:
        reason = Text("no column is headed student_id; begin with a row such as student_id,mark")
        raise SelectionRequiredError(reason, ["id_column"])
    if people.id_column is people.email_column:
        students_by_id = {student.email: student for student in students if student.email} | students_by_id
    column = _assign_mark_column(table, titles)
    _validate_points_possible(table, column, out_of)
    names = {_tokenize_name(student.name): student for student in students}
    unheaded_columns = [c for c in table.list_unassigned_columns() if table.header and not c.heading and not c.is_empty]
    marks: dict[str, float | None] = {}
    lines: dict[str, int] = {}
    for row in table.list_data_rows():
        student_id, text = people.get_id(row), row.get_cell(column)
        if not student_id and not text:
            row.role = RowRole.INCOMPLETE
            continue
        with locate_errors(row):
            for other in unheaded_columns:
                if other.index > column.index and row.get_cell(other):
                    raise build_unheaded_cell_error(other.index)
            student = _get_student(student_id, students_by_id)
            if (line := lines.setdefault(student.code, row.line)) != row.line:
                raise InputError(Text("student {id} is on line {line} too", id=quote_value(student.code), line=line))
            _validate_name(people.get_name(row), student, names)
            marks[student.code] = _parse_mark(row, text, out_of)
    if all(mark is None for mark in marks.values()):
        raise InputError(Text("there are no marks under {heading}", heading=quote_value(column.label)))
    return MarksFile(column.label, marks)


def describe_marks(table: Table) -> str:
    """Return a summary of the rows and columns that `parse_marks` used."""
    return table.describe_columns(Plural("{n} student", "{n} students", len(table.list_data_rows())), _CLAUSES)


def _assign_mark_column(table: Table, titles: Sequence[str]) -> Column:
    """Give the MARK role to the column that matches `titles` or looks like marks, and return it. Raise if unclear."""
    if column := table.find_column(ColumnRole.MARK):
        return column
    columns = [column for column in table.list_unassigned_columns() if column.heading]
    if not columns:
        message = Text("there is no column of marks; begin with a row such as student_id,mark")
        raise InputError(message, table.header_location)
    keys = set(map(normalize_label, titles)) - {""}
    columns = [column for column in columns if not _OTHER_DISPLAY.search(column.heading)] or columns
    numeric = [c for c in columns if any(_NUMBER.fullmatch(_fold_width(cell)) for cell in table.sample_values(c))]
    titled = [column for column in columns if keys & _parse_titles(column.heading)]
    headed = [column for column in columns if column.heading_type in (HeadingType.MARK, HeadingType.TOTAL)]
    candidates = (
        titled
        or [column for column in headed if column in numeric]
        or headed
        or [column for column in numeric if column.heading_type is HeadingType.OTHER]
    )
    if len(candidates) != 1:
        columns_text = format_columns(candidates or columns)
        reason = Text("it is not clear which column has the marks: {columns}", columns=columns_text)
        raise table.create_ambiguity_error(candidates, reason, "column")
    table.assign_role(ColumnRole.MARK, candidates)
    return candidates[0]


def _parse_titles(heading: str) -> set[str]:
    """Return the normalized assignment titles that `heading` may denote, with and without its prefix or qualifier."""
    # Moodle writes the activity's type before its name, as in "Quiz: Midterm (Real)".
    texts = (heading, strip_qualifier(heading))
    return {normalize_label(title) for text in texts for title in (text, text.partition(":")[2])}


def _validate_points_possible(table: Table, column: Column, out_of: float) -> None:
    """Reject a Canvas export whose maximum is not `out_of`, since marks are not scaled."""
    for row in table.rows[:5]:
        text = row.get_cell(column)
        is_maximum = "Points Possible" in row.cells and _NUMBER.fullmatch(text)
        if is_maximum and float(text.replace(",", ".")) not in (0, out_of):
            values = {"heading": quote_value(column.label), "maximum": text, "out_of": format_exact(out_of)}
            message = Text("{heading} is out of {maximum} in the file, but the import is out of {out_of}", **values)
            raise row.create_error(message)


def _get_student(student_id: str, students: Mapping[str, Entry]) -> Entry:
    if not student_id:
        raise InputError(Text("there is a mark with no student id"))
    if student_id in students:
        return students[student_id]
    reject_unpadded_id(student_id, students)
    raise InputError(Text("there is no student {id} in this course", id=quote_value(student_id)))


def _tokenize_name(name: str) -> frozenset[str]:
    """Return the words of `name`, without case, Latin accents or order."""
    decomposed = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", name))
    return frozenset(map(normalize_label, re.split(r"[\s,.-]+", decomposed))) - {""}


def _validate_name(name: str, student: Entry, students_by_name: Mapping[frozenset[str], Entry]) -> None:
    """Reject a `name` that is another student's, or that has nothing in common with that of `student`."""
    tokens, expected = _tokenize_name(name), _tokenize_name(student.name)
    if not tokens or tokens == expected:
        return
    if tokens not in students_by_name:
        is_comparable = student.name != student.code and "".join(tokens).isascii() == "".join(expected).isascii()
        has_overlap = any(a == b or (min(len(a), len(b)) > 1 and (a in b or b in a)) for a in tokens for b in expected)
        if has_overlap or not is_comparable:
            return
    reason = Text(
        "the name {name} does not match the id {id}, which belongs to {expected}",
        name=quote_value(name),
        id=quote_value(student.code),
        expected=quote_value(student.name),
    )
    raise SelectionRequiredError(reason, ["ignore_column"])


def _fold_width(text: str) -> str:
    """Replace each full-width full stop in `text` with an ASCII decimal point."""
    return text.replace("\N{FULLWIDTH FULL STOP}", ".")  # `float` reads digits of any script


def _parse_mark(row: Row, cell: str, out_of: float) -> float | None:
    """Return the mark in `cell`, or None if it is empty or denotes absence. Raise InputError if it is invalid."""
    if not cell:
        return None
    text, quoted = _fold_width(cell), quote_value(cell)
    if _NO_MARK.fullmatch(cell):
        row.remark = Text("{text} is read as no mark", text=quoted)
        return None
    if not _NUMBER.fullmatch(text):
        raise InputError(Text("{text} is not a mark; write a number, or leave the cell empty", text=quoted))
    mark = float(text.replace(",", "."))
    if _THOUSANDS.fullmatch(text) and ("," in text or round(mark * 1000) <= out_of):
        values = {"text": quoted, "whole": round(mark * 1000), "decimal": f"{mark:.4f}"}
        raise InputError(Text("{text} could be read in two ways; write {whole} or {decimal}", **values))
    if not 0 <= mark <= out_of:
        limit = format_exact(out_of)
        raise InputError(Text("a mark must be between 0 and {limit}, got {text}", limit=limit, text=quoted))
    return mark
