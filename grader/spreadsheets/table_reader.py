"""The reader of every table: it finds the header, and gives titles, notes and totals their roles.

A parser for each use then assigns the roles of the columns.
"""

import re
from collections import Counter
from itertools import takewhile, zip_longest

from exercises.notation import list_axis_names
from exercises.text import Text
from grader.spreadsheets import header_detection
from grader.spreadsheets.cell_values import is_missing, is_number, is_text
from grader.spreadsheets.header_detection import MAX_TITLE_ROWS, is_comment, is_unit_row, rank_person_header
from grader.spreadsheets.headings import HeadingType, classify_heading, is_footer_label, is_statistic_label
from grader.spreadsheets.table import Column, Row, RowRole, Selection, Table
from grader.spreadsheets.table_io import Spreadsheet, get_only_sheet, read_sheets

MAX_COLUMNS = 1000
MAX_POSITION_LENGTH = 300


def read_person_table(
    content: bytes, encoding: str | None, selection: Selection, *, max_columns: int | None = None
) -> Table:
    """Read a table with a row for each person. Columns after `max_columns` are dropped."""
    sheets = read_sheets(content, encoding)
    if len(sheets) > 1:  # skip a workbook's cover sheet and notes
        sheets = [sheet for sheet in sheets if _has_id_heading(sheet, selection)] or sheets
    sheet = get_only_sheet(sheets)
    rows = [Row(line, cells[:max_columns] if max_columns else cells) for line, cells in sheet.rows]
    header_index = header_detection.find_person_header(rows, selection)
    headings = rows[header_index].cells if header_index is not None else []
    start = 0 if header_index is None else header_index + 1
    if headings and start < len(rows) and _is_subheader(rows[start], headings):
        headings = [lower or upper for upper, lower in zip_longest(headings, rows[start].cells, fillvalue="")]
        rows[start].role = RowRole.HEADER
    return _build_table(sheet, rows, header_index, start, headings, selection)


def read_numeric_table(content: bytes, encoding: str | None, selection: Selection) -> Table:
    """Read a table of points, a matrix or counts."""
    sheets = read_sheets(content, encoding, allow_spaces=True)
    if len(sheets) > 1:
        sheets = [sheet for sheet in sheets if _has_numbers(sheet)] or sheets
    sheet = get_only_sheet(sheets)
    rows = _split_positions([Row(line, cells) for line, cells in sheet.rows])
    validate_column_count(rows)
    header_index, start = (
        (0, 1) if sheet.has_header else header_detection.find_numeric_header(rows, selection.has_header)
    )
    headings = _align_headings(rows[header_index].cells, rows[start:]) if header_index is not None else []
    if header_index is not None:
        rows[header_index].cells = headings
    table = _build_table(sheet, rows, header_index, start, headings, selection)
    _mark_numeric_notes(table)
    return table


def validate_column_count(rows: list[Row]) -> None:
    """Raise InputError if a row has more than MAX_COLUMNS cells."""
    for row in rows:
        if (count := len(row.cells)) > MAX_COLUMNS:
            message = Text("a table may have at most {limit} columns, got {count}", limit=MAX_COLUMNS, count=count)
            raise row.create_error(message)


def _build_table(
    sheet: Spreadsheet, rows: list[Row], header_index: int | None, start: int, headings: list[str], selection: Selection
) -> Table:
    """Return the Table of `rows` with `selection` applied. Rows before index `start` are titles or the header."""
    header = None if header_index is None else rows[header_index]
    for row in rows[:start]:
        row.role = RowRole.HEADER if row is header else RowRole.TITLE
    used_indices: set[int] = set()
    for row in rows[start:]:
        if header and row.cells == header.cells and any(map(is_text, row.cells)):
            row.role = RowRole.HEADER
        elif row.role is RowRole.DATA:
            used_indices.update(index for index, cell in enumerate(row.cells) if cell)
    columns = [
        Column(index, "".join(headings[index : index + 1]), index not in used_indices, index in sheet.nominal_indices)
        for index in range(max(len(headings), max(used_indices, default=0) + 1))
    ]
    table = Table(columns, rows, header, sheet.encoding, is_workbook=bool(sheet.title))
    table.apply_selection(selection)
    return table


def _has_id_heading(sheet: Spreadsheet, selection: Selection) -> bool:
    """Return whether a top row of `sheet` has an id or variant code heading, or a heading named in `selection`."""
    return any(any(rank_person_header(cells[:100], selection)[:2]) for _, cells in sheet.rows[:MAX_TITLE_ROWS])


def _has_numbers(sheet: Spreadsheet) -> bool:
    return any(is_number(cell) for _, cells in sheet.rows[:MAX_TITLE_ROWS] for cell in cells)


def _is_subheader(row: Row, headings: list[str]) -> bool:
    """Return whether `row` divides merged headings, as `First` and `Last` do below `Name`."""
    types = {classify_heading(cell) for cell in row.cells[:100] if cell}
    has_unheaded_cell = len(row.cells) > len(headings) or "" in headings[: len(row.cells)]
    has_name_parts = HeadingType.LAST_NAME in types and bool(types & {HeadingType.FIRST_NAME, HeadingType.NAME})
    return has_unheaded_cell and has_name_parts


def _split_positions(rows: list[Row]) -> list[Row]:
    """Split cells such as `(2, 10)` into a column for each coordinate, headed x, y and so on."""
    dimensions: dict[int, int] = {}
    for row in reversed(rows):
        cells = []
        for index, cell in enumerate(row.cells):
            if cell.startswith("(") and len(cell) <= MAX_POSITION_LENGTH and re.fullmatch(r"\(.+[,;].*\d\)", cell):
                coordinates = re.split(r"\s*;\s*" if ";" in cell else r"\s*,\s*", cell[1:-1])
                dimensions[index] = len(coordinates)
                cells += coordinates
            elif index in dimensions and is_text(cell) and (index or len(row.cells) == 1 or len(dimensions) == 1):
                cells += list_axis_names(dimensions[index])
            else:
                cells.append(cell)
        row.cells = cells
    return rows


def _align_headings(headings: list[str], body: list[Row]) -> list[str]:
    """Remove NumPy's comment sign, and add the heading that R omits above row names."""
    body = [row for row in body[:MAX_TITLE_ROWS] if any(map(is_number, row.cells))]
    width = max((len(row.cells) for row in body), default=0)
    if headings[0] == "#" and len(headings) == width + 1:
        return headings[1:]
    headings = [re.sub(r"^#\s*(?=\w)", "", headings[0]), *headings[1:]]
    labels = [row.cells[0] for row in body]
    has_row_names = len(set(labels)) == len(labels) and (
        all(map(is_text, labels)) or (all(map(str.isdecimal, labels)) and all(len(r.cells) == width for r in body))
    )
    is_first_heading_for_names = classify_heading(headings[0]) in (HeadingType.NAME, HeadingType.LABEL, HeadingType.ID)
    if len(headings) == width - 1 and headings[0] and has_row_names and not is_first_heading_for_names:
        return ["", *headings]
    return headings


def _mark_numeric_notes(table: Table) -> None:
    """Give the NOTE role to comments, units, totals and footers."""
    rows = table.list_data_rows()
    headings = {column.heading for column in table.columns}
    labels = [next(filter(is_text, row.cells), "") for row in rows]
    label_counts = Counter(labels)
    has_numbers = any(any(map(is_number, row.cells)) for row in rows[:MAX_TITLE_ROWS])
    for row, label in zip(rows, labels, strict=True):
        if (is_comment(row) and not is_missing(row.cells[0])) or (label_counts[label] == 1 and is_footer_label(label)):
            row.role = RowRole.NOTE
    for row in rows:  # between the header and the first number
        if not has_numbers or any(map(is_number, row.cells)):
            break
        is_label_missing = not row.cells[0] and not table.columns[0].is_empty
        # pandas writes the name of a crosstab's index in a row of its own.
        is_index_name = not any(row.cells[1:]) and re.fullmatch(r"row_\d+|cluster", row.cells[0], re.IGNORECASE)
        if is_unit_row(row) or is_label_missing or is_index_name:
            row.role = RowRole.NOTE
    # Max and Min are also personal names, so they are statistics only if both are among the trailing statistics.
    extremes = {"max", "min"}
    trailing_labels = takewhile(is_statistic_label, reversed(labels))
    personal_names = set() if extremes <= set(map(str.casefold, trailing_labels)) else extremes
    for row, label in zip(reversed(rows), reversed(labels), strict=True):
        is_sentence = label not in headings and re.search(r"[\s:：]", label) and not any(map(is_number, row.cells))
        is_statistic = label_counts[label] == 1 and is_statistic_label(label) and label.casefold() not in personal_names
        if (has_numbers and is_sentence) or is_statistic:
            row.role = RowRole.NOTE
        elif row.role is RowRole.DATA:
            break
