"""A table whose columns and rows have roles, and the user's selection of those roles."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from enum import Enum, StrEnum, auto

from exercises.errors import InputError, quote_value
from exercises.text import Label, Plural, Text, format_list
from grader.spreadsheets.headings import HeadingType, classify_heading, normalize_label
from grader.spreadsheets.table_io import format_line_number

SAMPLE_ROW_COUNT = 1000  # rows from which a column's role is inferred
MAX_REPORTED_ROWS = 50
MAX_LISTED_COLUMNS = 12


class ColumnRole(StrEnum):
    IGNORED = auto()
    AMBIGUOUS = auto()  # the user must select a role
    ID = auto()
    NAME = auto()
    FIRST_NAME = auto()
    LAST_NAME = auto()
    EMAIL = auto()
    SECTION = auto()
    ENROLLMENT = auto()
    LMS_ID = auto()
    MARK = auto()
    VARIANT_CODE = auto()
    ANSWER = auto()
    VALUE = auto()  # a coordinate, a matrix entry or a count
    CLASS = auto()
    CLUSTER = auto()


class RowRole(Enum):
    """Each value describes the role to the user."""

    DATA = Text("data")
    HEADER = Text("headings")
    TITLE = Text("title")
    NOTE = Text("total or note")
    STAFF = Text("not a student")
    DROPPED = Text("not enrolled")
    INCOMPLETE = Text("missing value")


@dataclass(frozen=True)
class Selection:
    """Roles that the user chose. They take precedence over inferred roles."""

    # Headings or 1-based numbers, from options. No other column then has the role.
    references: Mapping[ColumnRole, Sequence[str]] = field(default_factory=dict)
    roles: Mapping[int, ColumnRole] = field(default_factory=dict)  # by column index, from a preview page
    has_header: bool | None = None


class SelectionRequiredError(InputError):
    """The table has several plausible readings, or none. Each of `options` is a set-file key that resolves it."""

    def __init__(self, reason: Label, options: Sequence[str], field_path: str = "") -> None:
        self.reason, self.options = reason, options
        flags = ["--" + option.replace("_", "-") for option in options]
        super().__init__(self.format_message(flags), field_path)

    def format_message(self, option_names: Sequence[str]) -> Text:
        """Return the message, with the options spelled as `option_names`."""
        return Text("{reason}; choose with {options}", reason=self.reason, options=" / ".join(option_names))


@dataclass(eq=False)
class Column:
    index: int
    heading: str
    is_empty: bool  # no row below the header has a value in it
    is_nominal: bool = False  # the file declares that its values are not numbers
    role: ColumnRole = ColumnRole.IGNORED
    is_selected: bool = False

    @property
    def heading_type(self) -> HeadingType:
        return classify_heading(self.heading)

    @property
    def label(self) -> str:
        """The name of the column in messages: its truncated heading, or else "column N"."""
        return self.heading[:60] or str(Text("column {number}", number=self.index + 1))


@dataclass(eq=False, slots=True)
class Row:
    line: int
    cells: list[str]  # may be shorter or longer than the header
    role: RowRole = RowRole.DATA
    remark: Label = ""  # how a data row was changed or interpreted

    def get_cell(self, column: Column | None) -> str:
        """Return the text under `column`, or "" if `column` is None or beyond the end of the row."""
        return self.cells[column.index] if column and column.index < len(self.cells) else ""

    def format_cells(self) -> str:
        """Return the non-empty cells as one quoted, truncated string, for a message."""
        return quote_value(format_list(filter(None, self.cells[:100])))

    def create_error(self, message: Text) -> InputError:
        """Return an InputError with `message`, whose field path is the line of this row."""
        return InputError(message, format_line_number(self.line))


@dataclass
class Table:
    """The columns and rows of a file, each with a role that is inferred or selected."""

    columns: list[Column]
    rows: list[Row]  # every non-empty row of the file
    header: Row | None
    encoding: str | None  # only where the file is not Unicode
    is_workbook: bool
    is_header_selected: bool = False  # the user said whether there is a header
    _exclusive_columns: dict[ColumnRole, list[Column]] = field(default_factory=dict)

    @property
    def header_location(self) -> str:
        """The "line N" of the header, or of the first row if there is none, as the field path of an error."""
        return format_line_number((self.header or self.rows[0]).line)

    def list_data_rows(self) -> list[Row]:
        """Return the rows whose role is DATA."""
        return [row for row in self.rows if row.role is RowRole.DATA]

    def sample_values(self, column: Column) -> list[str]:
        """Return the non-empty cells of `column` in the first data rows."""
        rows = (row for row in self.rows[:SAMPLE_ROW_COUNT] if row.role is RowRole.DATA)
        return [cell for row in rows if (cell := row.get_cell(column))]

    def list_columns(self, role: ColumnRole) -> list[Column]:
        """Return the columns with `role`, in the order of the option that named them, or else of the file."""
        return [column for column in self._exclusive_columns.get(role, self.columns) if column.role is role]

    def find_column(self, role: ColumnRole) -> Column | None:
        """Return the only column with `role`, or None. Raise InputError if several have it."""
        columns = self.list_columns(role)
        if len(columns) > 1:
            raise InputError(Text("only one of {columns} can have this role", columns=format_columns(columns)))
        return columns[0] if columns else None

    def list_unassigned_columns(self, *heading_types: HeadingType) -> list[Column]:
        """Return the columns whose role may still be inferred, restricted to `heading_types` if any are given."""
        return [
            column
            for column in self.columns
            if column.role is ColumnRole.IGNORED
            and not column.is_selected
            and (not heading_types or column.heading_type in heading_types)
        ]

    def has_exclusive_columns(self, role: ColumnRole) -> bool:
        """Return whether the columns with `role` are fixed, so that no other column may be given it."""
        return role in self._exclusive_columns

    def assign_role(self, role: ColumnRole, columns: Sequence[Column]) -> None:
        """Give `columns` an inferred role, unless the user has selected the columns with that role."""
        if role not in self._exclusive_columns:
            for column in columns:
                column.role = role

    def set_column_order(self, role: ColumnRole, columns: list[Column]) -> None:
        """Make `columns`, which have `role`, its exclusive columns, which `list_columns` returns in this order."""
        self._exclusive_columns[role] = columns

    def apply_selection(self, selection: Selection) -> None:
        """Assign the roles that the user selected, or raise InputError for an unknown or repeated column."""
        self.is_header_selected = selection.has_header is not None
        for role, references in selection.references.items():
            for column in [self._get_column_by_reference(reference) for reference in references if reference]:
                if column.is_selected:
                    raise InputError(Text("{name} is given twice", name=quote_value(column.label)))
                column.role, column.is_selected = role, True
                self._exclusive_columns.setdefault(role, []).append(column)
        for column in self.columns:
            if column.index in selection.roles:
                column.role, column.is_selected = selection.roles[column.index], True
                if column.role is not ColumnRole.VALUE:
                    self._exclusive_columns.setdefault(column.role, []).append(column)

    def _get_column_by_reference(self, reference: str) -> Column:
        """Return the one column whose heading or 1-based number is `reference`, or raise InputError."""
        key = normalize_label(reference)
        matches = (
            [column for column in self.columns if column.heading == reference]
            or [column for column in self.columns if key and normalize_label(column.heading) == key]
            or [column for column in self.columns if str(column.index + 1) == reference]
        )
        if len(matches) == 1:
            return matches[0]
        name = quote_value(reference)
        if matches:
            message = Text("several columns are headed {heading}; give a number instead", heading=name)
        else:
            message = Text("no column {name} among {found}", name=name, found=format_columns(self.columns))
        raise InputError(message, self.header_location)

    def create_ambiguity_error(self, columns: Sequence[Column], reason: Text, *options: str) -> SelectionRequiredError:
        """Mark `columns` as needing a role, and return the error to raise."""
        self.assign_role(ColumnRole.AMBIGUOUS, columns)
        return SelectionRequiredError(reason, options, self.header_location)

    def describe_columns(self, summary: Label, templates: Mapping[ColumnRole, Text]) -> str:
        """Return `summary` and a clause for each role in use. Each template has the placeholder `columns`."""
        clauses = [summary]
        for role, template in {**templates, ColumnRole.IGNORED: Text("left out {columns}")}.items():
            columns = self.list_columns(role)
            if role is ColumnRole.IGNORED:
                columns = [c for c in self.columns if c.role is role and (c.heading or not c.is_empty)]
            if columns:
                clauses.append(Text(template.template, columns=format_columns(columns, is_quoted=False)))
        return "; ".join(map(str, clauses))

    def describe_rows(self, *, include_titles: bool = True) -> list[Text]:
        """Return a line for each row that was left out or changed."""
        rows = [row for row in self.rows if row is not self.header and (row.role is not RowRole.DATA or row.remark)]
        rows = [row for row in rows if include_titles or row.role not in (RowRole.TITLE, RowRole.HEADER)]
        lines = list(map(_describe_row, rows[:MAX_REPORTED_ROWS]))
        if (count := len(rows) - len(lines)) > 0:
            rest = Plural("{n} more line is left out or changed.", "{n} more lines are left out or changed.", count)
            lines.append(rest)
        return lines


def _describe_row(row: Row) -> Text:
    if row.role is RowRole.DATA:
        return Text("Line {number}: {remark}", number=row.line, remark=row.remark)
    text = row.format_cells()
    return Text("Line {number} is left out ({reason}): {text}", number=row.line, reason=row.role.value, text=text)


def format_columns(columns: Sequence[Column], *, is_quoted: bool = True) -> str:
    """Return the labels of the first MAX_LISTED_COLUMNS non-empty `columns`, for a message."""
    labels = [column.label for column in columns if column.heading or not column.is_empty]
    listed_labels = labels[:MAX_LISTED_COLUMNS]
    text = format_list(quote_value(label) if is_quoted else " ".join(label.split()) for label in listed_labels)
    return text + ("…" if len(labels) > MAX_LISTED_COLUMNS else "")


def build_unheaded_cell_error(column_index: int) -> InputError:
    """Return the error for a value in a column without a heading, which an unquoted comma usually causes."""
    number = column_index + 1
    return InputError(Text("a cell in column {number} has no heading; quote any value that has a comma", number=number))


@contextmanager
def locate_errors(row: Row) -> Iterator[None]:
    """Prefix an InputError raised within with the line of `row`."""
    try:
        yield
    except SelectionRequiredError as error:
        raise SelectionRequiredError(error.reason, error.options, format_line_number(row.line)) from None
    except InputError as error:
        raise InputError(str(error), format_line_number(row.line)) from None
