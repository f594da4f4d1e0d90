"""The roles of a data file's columns: names, values and classes."""

import re
from collections.abc import Sequence
from random import Random

from exercises.errors import InputError, quote_value
from exercises.fields import validate_point_names
from exercises.limits import MAX_POINTS
from exercises.text import Text
from grader.spreadsheets import cell_values
from grader.spreadsheets.cell_values import is_matrix_gap, is_missing, is_number, is_sequence, parse_integers
from grader.spreadsheets.header_detection import NAME_HEADINGS
from grader.spreadsheets.headings import HeadingType, normalize_label
from grader.spreadsheets.table import Column, ColumnRole, Row, Table, build_unheaded_cell_error, locate_errors

KEY_HEADINGS = (HeadingType.ID, HeadingType.KEY, HeadingType.STUDENT_ID, HeadingType.USERNAME)
GROUP_HEADINGS = (HeadingType.CLASS, HeadingType.CLUSTER)
AXIS_HEADING = re.compile(r"[xyz]|x\d\d?")


def is_numeric_column(table: Table, column: Column) -> bool:
    """Return whether at least half of the values are numbers. The parser rejects the others by line."""
    values = [cell for cell in table.sample_values(column) if not is_matrix_gap(cell)]
    return not column.is_nominal and bool(values) and sum(map(cell_values.is_quantity, values)) >= len(values) / 2


def is_key_column(table: Table, column: Column) -> bool:
    """Return whether the heading or the form of `column` shows that it identifies or numbers the rows."""
    values = table.sample_values(column)
    if column.heading_type in (HeadingType.INDEX, HeadingType.LABEL):  # a price index is not a key
        return not is_numeric_column(table, column) or any(map(str.isdecimal, values[:1]))
    if column.heading_type in (*KEY_HEADINGS, *NAME_HEADINGS):
        return True
    if all(map(str.isdecimal, values)) and any(len(value) > 2 and value.startswith("0") for value in values):
        return True
    headings = [other.heading for other in table.columns if not other.is_empty]
    if not table.header or column.is_empty or not any(headings):
        return False
    if not column.heading:
        return not any(other.heading or not other.is_empty for other in table.columns[: column.index])
    if headings[0] == column.heading and not is_number(column.heading) and len(parse_integers(headings[1:])) > 1:
        # The corner cell of a table whose labels are numbers.
        return is_sequence(values) or set(values) == set(headings[1:]) or not is_numeric_column(table, column)
    # R's read.csv gives the heading X to row names.
    integers = parse_integers(values)
    is_beside_axes = "Y" in headings or ("y" in headings and "x" not in headings)
    is_index = bool(integers) and integers == sorted(set(integers))
    return column.heading in ("X", "X.1") and len(headings) > 2 and not is_beside_axes and is_index


def list_value_candidates(table: Table) -> list[Column]:
    """Return the unassigned numeric columns, except ids, classes and totals."""
    return [
        column
        for column in table.list_unassigned_columns()
        if column.heading_type not in (*GROUP_HEADINGS, HeadingType.TOTAL, HeadingType.NOTE)
        and is_numeric_column(table, column)
        and not is_key_column(table, column)
    ]


def assign_name_column(table: Table) -> Column | None:
    """Give the NAME role to the column that best names the rows, and return it, or None if no column qualifies."""
    if column := table.find_column(ColumnRole.NAME):
        return column
    ranks = {}
    for column in table.list_unassigned_columns():
        is_key, is_text = is_key_column(table, column), not is_numeric_column(table, column)
        is_label = is_text and column.heading_type not in (*GROUP_HEADINGS, HeadingType.NOTE, HeadingType.TOTAL)
        is_label |= normalize_label(column.heading) == "label" and (is_text or column.index == 0)
        values = table.sample_values(column)
        if (is_key or is_label) and not all(map(is_missing, values)):
            ranks[column] = (is_key and is_text, is_key, -column.index)
    rows = table.list_data_rows()
    columns = sorted(ranks, key=ranks.__getitem__, reverse=True)
    valid = next((column for column in columns if _are_valid_names([row.get_cell(column) for row in rows])), None)
    if valid is None and len(rows) <= MAX_POINTS:
        # A missing or repeated value under a heading such as `name` is an error, which `parse_names` reports.
        required = (column for column in columns if column.heading_type in (HeadingType.NAME, HeadingType.ID))
        valid = next((c for c in required if _are_valid_names(sorted(set(table.sample_values(c))))), None)
    table.assign_role(ColumnRole.NAME, [valid] if valid else [])
    return valid


def _are_valid_names(names: Sequence[str]) -> bool:
    try:
        validate_point_names(names)
    except InputError:
        return False
    return len(set(names)) == len(names)


def parse_names(rows: Sequence[Row], column: Column) -> list[str]:
    """Return the cells of `column` in `rows`, or raise InputError for a missing or duplicate name."""
    names: dict[str, None] = {}
    for row in rows:
        name = row.get_cell(column)
        if not name:
            raise row.create_error(Text("a name is missing under {column}", column=quote_value(column.label)))
        if name in names:
            raise row.create_error(Text("{name} is given twice", name=quote_value(name)))
        names[name] = None
    return list(names)


def list_default_names(count: int) -> list[str]:
    """Return the point names A1, A2, ... up to `count`."""
    return [f"A{number}" for number in range(1, count + 1)]


def reject_unheaded_values(table: Table, columns: Sequence[Column]) -> None:
    """Reject values beyond the last heading, which an unquoted decimal comma produces."""
    last_index = max((column.index for column in table.columns if column.heading), default=len(table.columns))
    for column in columns:
        if column.index > last_index and not column.is_selected:
            with locate_errors(next(row for row in table.list_data_rows() if row.get_cell(column))):
                raise build_unheaded_cell_error(column.index)


def reject_row_numbers(table: Table, columns: Sequence[Column]) -> None:
    """Reject a value column that counts up by one, since it may number the rows."""
    for column in columns:
        values = table.sample_values(column)
        is_first = all(other.is_empty for other in table.columns[: column.index])
        min_row_count = 3 if is_first and len(columns) > 2 else 6
        is_exempt = column.is_selected or len(columns) == 1 or AXIS_HEADING.fullmatch(column.heading.casefold())
        integers = parse_integers(values)
        is_consecutive = bool(integers) and integers == list(range(integers[0], integers[0] + len(integers)))
        if not is_exempt and is_consecutive and len(values) >= min_row_count + (not is_sequence(values)):
            reason = Text("{column} could be names or coordinates", column=quote_value(column.label))
            raise table.create_ambiguity_error([column], reason, "columns", "name_column")


def parse_values(
    rows: Sequence[Row], columns: Sequence[Column], *, allow_gaps: bool = False, default_separator: str = ""
) -> list[list[float | None]]:
    """Return the numbers of `rows` under `columns`. A missing value, and with `allow_gaps` a cross, is None."""
    cells = (row.get_cell(column) for row in rows for column in columns)
    separator = cell_values.detect_decimal_separator(cells) or default_separator
    is_gap = is_matrix_gap if allow_gaps else is_missing
    values = []
    for row in rows:
        cells = (row.get_cell(column) for column in columns)
        with locate_errors(row):
            values.append([None if is_gap(cell) else cell_values.parse_cell_number(cell, separator) for cell in cells])
    return values


def sample_pool(count: int, allow_sampling: bool) -> list[int]:
    """Return the indices of at most MAX_POINTS of `count` points. The same `count` gives the same indices."""
    if count <= MAX_POINTS:
        return list(range(count))
    if not allow_sampling:
        message = Text(
            "a problem may have at most {limit} points, got {count}; add the setting n to sample from them",
            count=count,
            limit=MAX_POINTS,
        )
        raise InputError(message)
    generator = Random(0)  # `random` is its only method whose sequence is stable across Python versions
    return sorted(sorted(range(count), key=lambda _: generator.random())[:MAX_POINTS])
