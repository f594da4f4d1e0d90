"""The columns that identify a person, in rosters, marks files and answer tables."""

import re
import unicodedata
from collections.abc import Collection, Iterable

from exercises.errors import InputError, quote_value
from exercises.text import Text
from grader.common.validators import validate_line
from grader.spreadsheets.header_detection import ID_HEADINGS, is_unit_row
from grader.spreadsheets.headings import HeadingType, is_footer_label, is_statistic_label, normalize_label
from grader.spreadsheets.table import Column, ColumnRole, Row, RowRole, Table, format_columns

MAX_STUDENTS = 20_000
MAX_ID_LENGTH = 100
NAME_ROLES = (ColumnRole.NAME, ColumnRole.FIRST_NAME, ColumnRole.LAST_NAME)
CANVAS_TEST_STUDENTS = ("Student, Test", "Test Student")

_NO_VALUE = re.compile(r"[\W_]+|#(N/A|[A-Z/0]+[!?])|NaN|NULL|N/A|n/a")  # a dash, or a formula's error
_INVISIBLE = re.compile("[\u200b\u200e\u200f\u202a-\u202e\u2060\ufeff]")
_HAN = re.compile("[\u3400-\u9fff\U00020000-\U0003ffff]+")
_EMAIL = re.compile(r"[^@\s]+@[^@\s]+")
_DATE = re.compile(r"\d\d?[/.]\d\d?[/.]\d{2,4}|20\d\d[-/]\d\d?[-/]\d\d?")
_CANVAS_HEADER = re.compile(r"(student|lastname,firstname),id,(sis|integrationid|section)")
_THIRD_PARTY = re.compile("advis|parent|guardian|instructor|teacher|tutor|emergency|อาจารย์|ผู้ปกครอง|導師|家長")
_STAFF_LABEL = re.compile(
    "instructors?|professor|lecturer|teacher|tutor|tas?|อาจารย์.*|ผู้สอน|(授課)?教師|助教", re.IGNORECASE
)
_SECONDARY = re.compile("personal|home|alt|other|second|private|ส่วนตัว|私人|備用")


def clean_text(text: str) -> str:
    """Remove the invisible characters that pasted text carries."""
    return unicodedata.normalize("NFC", _INVISIBLE.sub("", text)).strip()


def validate_student_id(text: str) -> str:
    """Return `text` as a normalized student id. Raise InputError if it is invalid or was converted to a number."""
    student_id = validate_line(unicodedata.normalize("NFKC", clean_text(text)), str(Text("id")), MAX_ID_LENGTH)
    if re.fullmatch(r"\d([.,]\d+)?E\+\d+|\d{1,3}(,\d{3})+|\d+\.0", student_id, re.IGNORECASE):
        quoted = quote_value(student_id)
        message = Text("a spreadsheet has turned the id into the number {id}; format that column as text", id=quoted)
        raise InputError(message)
    return student_id


def validate_student_count(count: int, margin: int = 0) -> None:
    """Raise InputError if `count` exceeds MAX_STUDENTS by more than `margin`."""
    if count > MAX_STUDENTS + margin:
        raise InputError(Text("a file may list at most {limit} students, got {count}", limit=MAX_STUDENTS, count=count))


def reject_unpadded_id(student_id: str, known_ids: Iterable[str]) -> None:
    """Raise InputError if `student_id` is one of `known_ids` without its leading zeros."""
    if match := next((known for known in known_ids if known.lstrip("0") == student_id), None):
        quoted_ids = {"id": quote_value(student_id), "meant": quote_value(match)}
        raise InputError(Text("{id} may be {meant} without its leading zeros", **quoted_ids))


class PersonColumns:
    """Assigns the roles that identify a person, marks the rows that are not people, and reads each row's fields.

    Where several columns could hold the ids, `known_ids` selects the one with the most matches.
    """

    def __init__(self, table: Table, known_ids: Collection[str] = ()) -> None:
        self._table = table
        headings = [normalize_label(column.heading) for column in table.columns[:100]]
        # Brightspace prefixes ids with "#", so that spreadsheets keep them as text.
        self._id_prefix = "#" if {"orgdefinedid", "endoflineindicator", "username"} & set(headings) else ""
        is_canvas = _CANVAS_HEADER.match(",".join(headings)) or {"id", "sisuserid", "student"} <= set(headings)
        self._canvas_id_column = table.columns[headings.index("id")] if is_canvas else None
        self._assign_names()
        sections = table.list_unassigned_columns(HeadingType.SECTION) or [
            column for column in table.list_unassigned_columns() if normalize_label(column.heading) in ("class", "กลุ่ม")
        ]
        table.assign_role(ColumnRole.SECTION, sections[:1])
        email_column = self._infer_email_column()
        self._assign_id(email_column, known_ids)
        if email_column and email_column.role is ColumnRole.IGNORED:
            table.assign_role(ColumnRole.EMAIL, [email_column])
        if self._canvas_id_column and self._canvas_id_column in table.list_unassigned_columns():
            table.assign_role(ColumnRole.LMS_ID, [self._canvas_id_column])
        self.id_column = table.find_column(ColumnRole.ID)
        email_id_column = email_column if email_column is self.id_column else None
        self.email_column = table.find_column(ColumnRole.EMAIL) or email_id_column
        self.section_column = table.find_column(ColumnRole.SECTION)
        self.name_columns = [column for role in NAME_ROLES for column in table.list_columns(role)]
        self._mark_other_rows()

    def get_id(self, row: Row) -> str:
        """Return the normalized student id of `row`, without Brightspace's prefix."""
        return unicodedata.normalize("NFKC", self.get_value(row, self.id_column)).removeprefix(self._id_prefix)

    def get_lms_id(self, row: Row) -> str:
        """Return the Canvas user id of `row`, or "" if the file is not a Canvas export."""
        return self.get_value(row, self._canvas_id_column)

    def get_name(self, row: Row) -> str:
        """Return the full name of `row`, joined from its name columns."""
        parts = [part for column in self.name_columns if (part := self.get_value(row, column))]
        if len(parts) == 2 and _HAN.fullmatch("".join(parts)):  # the family name comes first, with no space
            return parts[1] + parts[0] if self.name_columns[1].heading else parts[0] + parts[1]
        return " ".join(" ".join(parts).split())

    @staticmethod
    def get_value(row: Row, column: Column | None) -> str:
        """Return the cleaned cell of `row` under `column`, or "" for a placeholder such as a dash or #N/A."""
        cell = row.get_cell(column)
        return "" if _NO_VALUE.fullmatch(cell) else clean_text(cell)

    def _list_values(self, column: Column) -> list[str]:
        """Return the sampled cells of `column`, without placeholders such as a dash or #N/A."""
        return [cell for cell in self._table.sample_values(column) if not _NO_VALUE.fullmatch(cell)]

    def _assign_id(self, email_column: Column | None, known_ids: Collection[str]) -> None:
        """Give the ID role to the column with the most `known_ids`, or else to the first by ID_HEADINGS with values."""
        table = self._table
        if table.has_exclusive_columns(ColumnRole.ID):
            return
        email_columns = [email_column] if email_column else []
        groups = [
            email_columns if heading_type is HeadingType.EMAIL else table.list_unassigned_columns(heading_type)
            for heading_type in ID_HEADINGS
        ]
        candidates = [column for group in groups for column in group]
        match_counts = {
            column: sum(cell.removeprefix(self._id_prefix) in known_ids for cell in self._list_values(column))
            for column in (candidates if known_ids else ())
            if column is not self._canvas_id_column and column is not email_column
        }
        if any(match_counts.values()):
            table.assign_role(ColumnRole.ID, [max(match_counts, key=match_counts.__getitem__)])
            return
        for group in groups:
            # A title or a total in an otherwise empty column does not make it the id column.
            values = {tuple(v for v in self._list_values(c) if not is_footer_label(v)): c for c in reversed(group)}
            columns = [column for cells, column in reversed(values.items()) if cells]
            if len(columns) > 1:
                reason = Text("the ids could be in any of {columns}", columns=format_columns(columns))
                raise table.create_ambiguity_error(columns, reason, "id_column")
            if columns:
                table.assign_role(ColumnRole.ID, columns)
                return
        table.assign_role(ColumnRole.ID, candidates[:1])

    def _assign_names(self) -> None:
        """Give the name roles to the full-name column, or to the first-name and last-name columns."""
        table = self._table
        if table.has_exclusive_columns(ColumnRole.NAME):
            return
        heading_types = (HeadingType.FULL_NAME, HeadingType.FIRST_NAME, HeadingType.LAST_NAME, HeadingType.NAME)
        full, first, last, name = map(table.list_unassigned_columns, heading_types)
        has_selected_parts = any(map(table.has_exclusive_columns, NAME_ROLES))
        if has_selected_parts or (last and (first or name) and not full):
            table.assign_role(ColumnRole.FIRST_NAME, self._select_first(first or name))
            table.assign_role(ColumnRole.LAST_NAME, last[:1])
        elif columns := self._select_first(full or name or first or last):
            # A heading that is merged over several columns leaves the later ones unheaded.
            for column in table.columns[columns[0].index + 1 : columns[0].index + 3]:
                if column.heading or column.is_selected or not self._is_name_part(column, columns[0]):
                    break
                columns.append(column)
            table.assign_role(ColumnRole.NAME, columns)

    def _select_first(self, columns: list[Column]) -> list[Column]:
        """Return `columns[:1]`, or raise SelectionRequiredError if another of them has the same heading."""
        duplicates = [c for c in columns if normalize_label(c.heading) == normalize_label(columns[0].heading)]
        if len(duplicates) > 1:
            reason = Text("several columns are headed {heading}", heading=quote_value(columns[0].heading))
            raise self._table.create_ambiguity_error(duplicates, reason, "name_column")
        return columns[:1]

    def _is_name_part(self, column: Column, first_part: Column) -> bool:
        """Return whether the unheaded `column` continues the names in `first_part`, as under a merged heading."""
        header = self._table.header
        if not header or (column.index >= len(header.cells) and not self._table.is_workbook):
            return False
        parts = [cell for cell in self._list_values(column) if not re.search(r"[\d@]", cell) and not cell.islower()]
        return len(parts) > len(self._list_values(first_part)) / 2

    def _infer_email_column(self) -> Column | None:
        """Return the e-mail column, preferring an explicit heading and an institutional address."""
        ranks = {}
        for column in self._table.list_unassigned_columns(HeadingType.EMAIL, HeadingType.OTHER)[:100]:
            heading, values = normalize_label(column.heading), self._list_values(column)
            address_count = sum(bool(_EMAIL.fullmatch(cell[:300])) for cell in values)
            is_headed = column.heading_type is HeadingType.EMAIL
            if address_count > (0 if is_headed else len(values) / 2) and not _THIRD_PARTY.search(heading):
                ranks[column] = (is_headed, not _SECONDARY.search(heading))
        return max(ranks, key=ranks.__getitem__, default=None)

    def _mark_other_rows(self) -> None:
        """Give the STAFF role to Canvas's test student, and the NOTE role to titles, totals and notes."""
        rows = self._table.list_data_rows()
        ids = [self.get_id(row) for row in rows]
        regular_count = sum(bool(re.fullmatch(r"\S*\d\S*", student_id[:MAX_ID_LENGTH])) for student_id in ids)
        has_numeric_ids = regular_count >= len(rows) / 2
        for row, student_id in zip(rows, ids, strict=True):
            if self._canvas_id_column and self.get_name(row) in CANVAS_TEST_STUDENTS:
                row.role = RowRole.STAFF
            elif self._is_note(row, student_id, has_numeric_ids):
                row.role = RowRole.NOTE

    def _is_note(self, row: Row, student_id: str, has_numeric_ids: bool) -> bool:
        """Return whether `row` is a title, total or note.

        A row with a name and no id is not, so that the parser can reject it.
        """
        if self._canvas_id_column:
            return not self.get_lms_id(row) and not student_id
        if self.id_column and self.id_column is self.email_column:
            return "@" not in student_id
        name = self.get_name(row)
        cells = [cell for cell in row.cells[:100] if cell and not _NO_VALUE.fullmatch(cell)]
        if not cells or row.cells[0].startswith("```") or is_footer_label(student_id) or is_footer_label(name):
            return True
        has_name = any(map(str.isalpha, name)) and not name[0].isdecimal()
        if not has_name and is_footer_label(cells[0]):
            return True
        if not student_id:
            if any(row.get_cell(column) for column in self._table.list_columns(ColumnRole.VARIANT_CODE)):
                return False
            has_note_label = any(is_footer_label(cell) or is_statistic_label(cell) for cell in cells[:2])
            return has_note_label or is_unit_row(row) or bool(re.search("[:：]", name))
        if re.search(r"[:：]\s" if has_name else "[:：]", student_id):
            return True
        if len(cells) == 1 and (" " in student_id or _DATE.fullmatch(student_id)):
            return True
        if has_numeric_ids and not re.search(r"\d", student_id):
            return not has_name or " " in student_id or bool(_STAFF_LABEL.fullmatch(student_id))
        return not has_name and is_statistic_label(student_id)
