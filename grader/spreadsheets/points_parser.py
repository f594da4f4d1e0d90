"""Points from a table with a row for each point."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from exercises.errors import InputError, quote_value
from exercises.limits import MAX_ATTRIBUTE_NAME_LENGTH, MAX_DIMENSIONS
from exercises.notation import list_axis_names
from exercises.text import Text
from grader.spreadsheets import dataset_columns
from grader.spreadsheets.cell_values import is_missing, is_sequence, parse_integers
from grader.spreadsheets.dataset_columns import list_default_names, list_value_candidates, parse_names, parse_values
from grader.spreadsheets.table import Column, ColumnRole, Row, RowRole, Table, format_columns

MAX_CLASS_CODE = 9
NO_NUMBERS = Text("it has no numbers; give a row for each point, such as A,2,10")


def assign_coordinate_columns(table: Table) -> list[Column]:
    """Assign the VALUE role, and return those columns in the order of their axes."""
    if table.has_exclusive_columns(ColumnRole.VALUE):
        return table.list_columns(ColumnRole.VALUE)
    table.assign_role(ColumnRole.VALUE, list_value_candidates(table))
    columns = table.list_columns(ColumnRole.VALUE)
    if not columns:
        raise InputError(NO_NUMBERS)
    dataset_columns.reject_unheaded_values(table, columns)
    headings = [column.heading.casefold() for column in columns]
    duplicates = [c for c in columns if c.heading and headings.count(c.heading.casefold()) > 1 and not c.is_selected]
    if duplicates:
        reason = Text("several columns are headed {heading}", heading=quote_value(duplicates[0].heading))
        raise table.create_ambiguity_error(duplicates, reason, "columns")
    if all(map(dataset_columns.AXIS_HEADING.fullmatch, headings)):
        columns.sort(key=lambda column: (len(column.heading), column.heading.casefold()))
        table.set_column_order(ColumnRole.VALUE, columns)
        return columns
    dataset_columns.reject_row_numbers(table, columns)
    _reject_class_codes(table, columns)
    others = [column for column in columns if len(column.heading) > 1 and not column.is_selected]
    if {"x", "y"} <= set(headings) and others:
        reason = Text("{columns} may not be coordinates like x and y", columns=format_columns(others))
        raise table.create_ambiguity_error(others, reason, "columns")
    return columns


def parse_coordinates(table: Table, columns: Sequence[Column]) -> dict[Row, list[float]]:
    """Return the coordinates of each complete row, and give the other rows the INCOMPLETE role."""
    rows = table.list_data_rows()
    min_length = 0 if table.is_workbook else max(column.index for column in columns) + 1
    coordinates = {}
    for row, values in zip(rows, parse_values(rows, columns), strict=True):
        if len(row.cells) < min_length:  # a lost separator may have shifted the other cells
            message = Text("expected at least {expected} cells, got {count}", expected=min_length, count=len(row.cells))
            raise row.create_error(message)
        if None in values:
            row.role = RowRole.INCOMPLETE
        else:
            coordinates[row] = [value for value in values if value is not None]
    if len(coordinates) < len(rows) / 2 or not coordinates:
        column = max(columns, key=lambda column: sum(is_missing(row.get_cell(column)) for row in rows))
        reason = Text("most rows have a missing value, as under {column}", column=quote_value(column.label))
        raise table.create_ambiguity_error([], reason, "columns")
    return coordinates


def parse_points(table: Table, name_column: Column | None) -> tuple[dict[str, list[float]], list[str] | None]:
    """Return the points by name, and the attribute names unless the headings are absent or generic."""
    rows = table.list_data_rows()
    labels = [row.get_cell(name_column).casefold() for row in rows[:4]]
    if labels in (["x", "y"], ["x", "y", "z"]) and len(columns := list_value_candidates(table)) > len(rows):
        table.assign_role(ColumnRole.VALUE, columns)
        return _parse_transposed_points(table, table.list_columns(ColumnRole.VALUE)), None
    _mark_unlabelled_total(table, name_column)
    columns = assign_coordinate_columns(table)
    _reject_pair_list(table, columns)
    if len(columns) > MAX_DIMENSIONS:
        counts = {"count": len(columns), "limit": MAX_DIMENSIONS}
        reason = Text("it has {count} numeric columns, and the limit is {limit} coordinates", **counts)
        raise table.create_ambiguity_error([], reason, "columns")
    rows = table.list_data_rows()
    coordinates = parse_coordinates(table, columns)
    if name_column:
        points = dict(zip(parse_names(list(coordinates), name_column), coordinates.values(), strict=True))
    else:
        names = zip(list_default_names(len(rows)), rows, strict=True)
        points = {name: coordinates[row] for name, row in names if row in coordinates}
    return points, _get_attribute_names(columns)


def _get_attribute_names(columns: Sequence[Column]) -> list[str] | None:
    """Return the headings of `columns` as attribute names, or None if they are missing, repeated or generic."""
    names = [" ".join(column.heading.split())[:MAX_ATTRIBUTE_NAME_LENGTH].strip() for column in columns]
    is_generic = is_sequence(names) or [name.casefold() for name in names] == list_axis_names(len(names))
    is_valid = all(name and name.isprintable() for name in names) and len(set(names)) == len(names)
    return names if is_valid and not is_generic else None


def _parse_transposed_points(table: Table, columns: Sequence[Column]) -> dict[str, list[float]]:
    """Return the points by name, from a table with a row for each axis and one of `columns` for each point."""
    rows = table.list_data_rows()
    names = [column.heading for column in columns] if table.header else list_default_names(len(columns))
    [(name, count)] = Counter(names).most_common(1)
    if count > 1:
        raise InputError(Text("{name} is given twice", name=quote_value(name)))
    coordinates = parse_coordinates(table, columns)
    if incomplete := [row for row in rows if row not in coordinates]:
        column = next(column for column in columns if is_missing(incomplete[0].get_cell(column)))
        raise incomplete[0].create_error(Text("a number is missing under {column}", column=quote_value(column.label)))
    return dict(zip(names, map(list, zip(*coordinates.values(), strict=True)), strict=True))


def _mark_unlabelled_total(table: Table, name_column: Column | None) -> None:
    """Leave out a last row that has no name and holds the sum of each of several columns."""
    rows, columns = table.list_data_rows(), list_value_candidates(table)
    if len(rows) < 4 or len(columns) < 2 or rows[-1].get_cell(name_column) or (not name_column and len(rows) < 6):
        return
    *body, last = parse_values(rows, columns)
    sums = (sum(value or 0 for value in values) for values in zip(*body, strict=True))
    if all(value and abs(value - total) <= 1e-9 * abs(value) for value, total in zip(last, sums, strict=True)):
        rows[-1].role = RowRole.NOTE


def _reject_pair_list(table: Table, columns: Sequence[Column]) -> None:
    """Reject rows such as `A,B,3`, whose value belongs to a pair of points and is not a coordinate."""
    if len(columns) != 1 or columns[0].is_selected:
        return
    others = [column for column in table.columns if column not in columns and not column.is_empty]
    for first, second in pairwise(others):
        sources, targets = table.sample_values(first), table.sample_values(second)
        is_unique = len(set(zip(sources, targets, strict=False))) == len(sources)
        if is_unique and len(set(sources)) < len(sources) and set(sources) & set(targets):
            columns_text = format_columns([first, second])
            reason = Text("{columns} list pairs of points; write distances as a matrix", columns=columns_text)
            raise table.create_ambiguity_error(columns, reason, "columns")


def _reject_class_codes(table: Table, columns: Sequence[Column]) -> None:
    """Reject an outer column of a few repeated small integers beside measurements, since it may hold classes."""
    coded = [column for column in columns if _has_class_codes(table.sample_values(column))]
    outer = [column for column in coded if column in (columns[0], columns[-1]) and not column.is_selected]
    if len(columns) - len(coded) < 2 or not outer:
        return
    values = table.sample_values(outer[0])
    has_measurements = not any(parse_integers(table.sample_values(c)) for c in columns if c not in coded)
    if has_measurements or len(values) >= 3 * len(set(values)):
        reason = Text("{column} could be classes or coordinates", column=quote_value(outer[0].label))
        raise table.create_ambiguity_error(outer, reason, "columns")


def _has_class_codes(cells: Sequence[str]) -> bool:
    """Return whether `cells` hold a few repeated, consecutive integers that start at -1, 0 or 1."""
    codes = sorted(set(parse_integers(cells)))
    is_contiguous = bool(codes) and codes[0] in (-1, 0, 1) and codes[-1] - codes[0] < len(codes) + (codes[0] < 0)
    return is_contiguous and 1 < len(codes) < len(cells) and codes[-1] <= MAX_CLASS_CODE
