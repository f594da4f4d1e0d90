"""A matrix of distances or similarities: square, or either triangle."""

import re
from collections.abc import Sequence

from exercises.errors import InputError, quote_value
from exercises.text import Text
from grader.spreadsheets import dataset_columns
from grader.spreadsheets.cell_values import is_matrix_gap, is_text
from grader.spreadsheets.dataset_columns import AXIS_HEADING, is_key_column, is_numeric_column, parse_values
from grader.spreadsheets.headings import HeadingType
from grader.spreadsheets.table import Column, ColumnRole, RowRole, Table
from grader.spreadsheets.table_reader import MAX_COLUMNS

RELATIVE_TOLERANCE = 1e-7  # of the largest entry; a square root turns a rounding error of 1e-16 into 1e-8

_SIMILARITY = re.compile(r"(?<!dis)similar|\bsim\b|correlation|ความ(คล้าย|เหมือน)|相似", re.IGNORECASE)
_DISTANCE = re.compile(r"dissimilar|distance|\bdist\b|ระยะ|距離", re.IGNORECASE)

Entries = list[list[float | None]]


def list_matrix_columns(table: Table, name_column: Column | None) -> list[Column]:
    """Return the columns that hold the entries if `table` is a matrix. A triangle's last column may be empty."""
    names = {row.get_cell(name_column).casefold() for row in table.list_data_rows()} - {""}

    def has_entries(column: Column) -> bool:
        if column.is_selected or column.role is not ColumnRole.IGNORED:
            return column.role is ColumnRole.VALUE
        if column.heading.casefold() in names:
            return True
        if column.heading_type in (HeadingType.TOTAL, HeadingType.NOTE) or is_key_column(table, column):
            return False
        has_only_gaps = all(map(is_matrix_gap, table.sample_values(column)))
        is_expected = not column.is_empty or (not names and bool(column.heading))
        return is_numeric_column(table, column) or (has_only_gaps and is_expected)

    return list(filter(has_entries, table.columns))


def is_matrix(table: Table, name_column: Column | None) -> bool:
    """Return whether the columns have the rows' names, or the table is square with a matrix's diagonal or symmetry."""
    rows = table.list_data_rows()
    if table.has_exclusive_columns(ColumnRole.VALUE) or len(rows) > MAX_COLUMNS:
        return False
    columns = list_matrix_columns(table, name_column)
    gaps = [[is_matrix_gap(row.get_cell(column)) for column in columns] for row in rows]
    headings = {column.heading.casefold() for column in columns} - {""}
    shared_count = len(headings & {row.get_cell(name_column).casefold() for row in rows})
    has_text_headings = any(map(is_text, headings))
    # A triangle may omit one row and one column. Shared numbers alone may be pandas's default labels.
    is_triangle = any(map(any, gaps)) or (has_text_headings and shared_count > 2)
    if 0 < shared_count == len(rows) - 1 and is_triangle:
        return True
    if shared_count == len(rows) == len(columns) and (has_text_headings or len(rows) == 2):
        return True
    if len(rows) < 3 or len(columns) not in (len(rows), len(rows) - 1) or {"x", "y"} <= headings:
        return False
    if len(columns) < len(rows):
        return all(gaps[index][index] for index in range(len(columns)))
    entries = parse_values(rows, columns, allow_gaps=True)
    is_symmetric = entries == [list(column) for column in zip(*entries, strict=True)]
    diagonal = {_round_entry(row[index], _compute_tolerance(entries)) for index, row in enumerate(entries)} - {None}
    return diagonal in (set(), {0}, {1}) or (is_symmetric and not all(map(AXIS_HEADING.fullmatch, headings or [""])))


def parse_matrix(table: Table, name_column: Column | None) -> tuple[str, dict[str, list[float | None]]]:
    """Return "distances" or "similarities", and the lower triangle by name. Only the diagonal may hold None."""
    rows, columns = table.list_data_rows(), list_matrix_columns(table, name_column)
    table.assign_role(ColumnRole.VALUE, columns)
    row_names, column_names = _parse_labels(table, name_column, columns)
    entries = parse_values(rows, columns, allow_gaps=True)
    tolerance = _compute_tolerance(entries)
    is_first_row_omitted = column_names[0] not in row_names and row_names[0] in (*column_names, row_names[-1])
    names = list(dict.fromkeys([*column_names[:is_first_row_omitted], *row_names, *column_names]))
    indices = {name: index for index, name in enumerate(names)}
    cells = {
        (indices[row_name], indices[column_name]): (_round_entry(value, tolerance), row)
        for row_name, row, values in zip(row_names, rows, entries, strict=True)
        for column_name, value in zip(column_names, values, strict=True)
        if value is not None
    }
    upper, lower = ([key for key in cells if (key[0] - key[1]) * sign > 0] for sign in (-1, 1))
    for triangle, other in ((upper, lower), (lower, upper)):
        if len(other) > 1 and not any(cells[key][0] for key in triangle) and any(cells[key][0] for key in other):
            for key in triangle:  # zeros fill the unused triangle
                cells.pop(key)[1].remark = Text("its zeros beside the diagonal are read as empty cells")
            break
    matrix: dict[str, list[float | None]] = {name: [None] * (index + 1) for name, index in indices.items()}
    for (row_index, column_index), (value, row) in cells.items():
        lower_row, index = matrix[names[max(row_index, column_index)]], min(row_index, column_index)
        mirrored = lower_row[index]
        if value is not None and mirrored is not None and abs(value - mirrored) > tolerance:
            message = Text(
                "the matrix is not symmetric: this row has {one} for {other}, whose row has {back}",
                one=value,
                other=names[column_index],
                back=mirrored,
            )
            raise row.create_error(message)
        lower_row[index] = value
    for name, values in matrix.items():
        if None in values[:-1]:
            first, second = quote_value(names[values.index(None)]), quote_value(name)
            raise InputError(Text("there is no number for {one} and {other}", one=first, other=second))
    field = _infer_field(table, name_column, {values[-1] for values in matrix.values()})
    return field, matrix


def _parse_labels(table: Table, name_column: Column | None, columns: Sequence[Column]) -> tuple[list[str], list[str]]:
    """Return the point names of the rows and of `columns`, or raise InputError if they do not correspond."""
    rows, headings = table.list_data_rows(), [column.heading for column in columns]
    if name_column:
        row_names = dataset_columns.parse_names(rows, name_column)
    else:
        row_names = headings if all(headings) else dataset_columns.list_default_names(len(rows))
    spellings = {name.casefold(): name for name in row_names} | {name: name for name in row_names}
    column_names = [spellings.get(heading) or spellings.get(heading.casefold(), heading) for heading in headings]
    # Labels that differ throughout, or that are shifted like 0 to 2 and 1 to 3, are matched by position.
    has_full_rows = all(rows[0].get_cell(column) and rows[-1].get_cell(column) for column in columns)
    is_numbered_square = len(columns) == len(rows) and has_full_rows and all(map(str.isdecimal, headings))
    if set(column_names).isdisjoint(row_names) or (is_numbered_square and set(column_names) != set(row_names)):
        column_names = row_names[: len(columns)]
    if not columns or len(row_names) != len(rows) or len(set(column_names)) != len(columns):
        counts = {"rows": len(rows), "columns": len(set(column_names))}
        message = Text("a matrix needs one row and one column for each point, got {rows} by {columns}", **counts)
        raise InputError(message)
    unmatched = [(row, name) for row, name in zip(rows, row_names, strict=True) if name not in column_names]
    for row, name in unmatched:
        # Only a triangle without its diagonal lacks a column: that of the last row, or of the first if it is upper.
        is_triangle = any(is_matrix_gap(other.get_cell(column)) for other in rows for column in columns)
        if row not in (rows[0], rows[-1]) or not (is_triangle or len(rows) == 1):
            raise row.create_error(Text("the row {name} has no column of that name", name=quote_value(name)))
    return row_names, column_names


def _compute_tolerance(entries: Entries) -> float:
    return RELATIVE_TOLERANCE * max((abs(value) for row in entries for value in row if value), default=0)


def _round_entry(value: float | None, tolerance: float) -> float | None:
    """Return 0 or 1 if `value` differs from it only by floating-point error, and otherwise `value`."""
    return next((exact for exact in (0, 1) if value is not None and abs(value - exact) <= min(tolerance, 1e-5)), value)


def _infer_field(table: Table, name_column: Column | None, diagonal: set[float | None]) -> str:
    """Return "similarities" or "distances", inferred from the corner cell, then `diagonal`, and then the title."""
    corner = name_column.heading if name_column else ""
    title = " ".join(cell for row in table.rows if row.role is RowRole.TITLE for cell in row.cells)
    if _SIMILARITY.search(corner) or diagonal - {None} == {1}:
        return "similarities"
    has_title = _SIMILARITY.search(title) and not _DISTANCE.search(f"{corner} {title}")
    return "similarities" if has_title and 0 not in diagonal else "distances"
