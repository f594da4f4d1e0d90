"""Finding a table's header row: by known headings in a list of people, and by position in a table of numbers."""

import re
from collections.abc import Sequence

from exercises.text import Text
from grader.spreadsheets.cell_values import is_matrix_gap, is_missing, is_number, is_sequence, is_text, parse_integers
from grader.spreadsheets.headings import HeadingType, classify_heading, is_footer_label, normalize_label
from grader.spreadsheets.table import SAMPLE_ROW_COUNT, ColumnRole, Row, Selection, SelectionRequiredError
from grader.spreadsheets.table_io import format_line_number

MAX_TITLE_ROWS = 50
# In order of preference. An LMS that was never given student ids still has a login or an address for each student.
ID_HEADINGS = (
    HeadingType.STUDENT_ID,
    HeadingType.SIS_LOGIN,
    HeadingType.ID,
    HeadingType.USERNAME,
    HeadingType.EMAIL,
    HeadingType.KEY,
)
NAME_HEADINGS = (HeadingType.FULL_NAME, HeadingType.FIRST_NAME, HeadingType.LAST_NAME, HeadingType.NAME)
_CORNER_HEADINGS = (
    *NAME_HEADINGS,
    HeadingType.ID,
    HeadingType.KEY,
    HeadingType.INDEX,
    HeadingType.LABEL,
    HeadingType.CLASS,
    HeadingType.CLUSTER,
    HeadingType.TOTAL,
)
_COMMENT = re.compile(r"[#%](?!\d)|```|sep=")
_UNIT = re.compile(
    r"[(\[].*[)\]]|[%$€£-]|°.?|[kcm]?[mg]|m?s|min|h|units?|years?|usd|eur|pcs|text|number", re.IGNORECASE
)
_YEARS = range(1800, 2101)


def rank_person_header(cells: Sequence[str], selection: Selection) -> tuple[bool, bool, bool, int]:
    """Return a key that is greatest for the header of a list of people."""
    references = {normalize_label(text) for texts in selection.references.values() for text in texts}
    references = {text for text in references if text and not text.isdecimal()}
    types = [classify_heading(cell) for cell in cells if cell and "@" not in cell]
    return (
        any(normalize_label(cell) in references for cell in cells) if references else False,
        any(type_ in (*ID_HEADINGS[:-1], HeadingType.VARIANT_CODE) for type_ in types),
        any(type_ in NAME_HEADINGS for type_ in types),
        min(len(types), 2) + any(type_ is HeadingType.MARK for type_ in types),
    )


def find_person_header(rows: Sequence[Row], selection: Selection) -> int | None:
    """Return the index of the header row, or None if the first row of the table is a person."""
    ranks = [rank_person_header(row.cells[:100], selection) for row in rows[:MAX_TITLE_ROWS]]
    if selection.has_header is False:
        return None
    index = ranks.index(max(ranks))
    references = selection.references.get(ColumnRole.ID, ())
    id_indices = [int(text) - 1 for text in references if re.fullmatch(r"\d{1,4}", text)]
    id_indices += [column_index for column_index, role in selection.roles.items() if role is ColumnRole.ID]
    has_id_value = any(re.search(r"[\d@]", cell) for i, cell in enumerate(rows[index].cells) if i in id_indices)
    return None if has_id_value and not selection.has_header else index


def is_comment(row: Row) -> bool:
    """Return whether `row` starts with a comment marker, a code fence or Excel's `sep=` directive."""
    return bool(_COMMENT.match(row.cells[0]))


def is_unit_row(row: Row) -> bool:
    """Return whether `row` holds only units, such as `(kg)`, apart from a label in its first cell."""
    cells = [cell for cell in row.cells[1:] if cell]
    first_unit = row.cells[0] if _UNIT.fullmatch(row.cells[0][:40]) else ""
    has_values = not all(map(is_missing, [first_unit, *cells]))
    return has_values and all(len(cell) < 40 and _UNIT.fullmatch(cell) for cell in cells)


def find_numeric_header(rows: Sequence[Row], has_header: bool | None) -> tuple[int | None, int]:
    """Return the index of the header row, or None, and the index of the first row after any titles and header."""
    top_rows = rows[:MAX_TITLE_ROWS]
    filled = [[cell for cell in row.cells if cell] for row in top_rows]
    width = max(map(len, filled))
    start = _find_first_numeric_row(top_rows, filled)
    if start is None:  # a list of classes and clusters has no numbers
        start = next(index for index, cells in enumerate(filled) if len(cells) == width)
        return (None, start) if has_header is False else (start, start + 1)
    has_gap_markers = any(is_text(cell) and is_matrix_gap(cell) for cell in filled[start])
    is_gap = is_matrix_gap if has_gap_markers else is_missing
    is_triangle = len(filled[start]) < width
    candidates = [
        index
        for index, cells in enumerate(filled[:start])
        if (width == 1 or not all(map(is_gap, cells[1:])) or _is_lone_heading(top_rows[index], top_rows[start]))
        and not any(map(is_number, cells))
        and not (is_comment(top_rows[index]) and abs(len(cells) - len(filled[start])) > 1)
        and not top_rows[index].cells[0].startswith(("```", "sep="))
    ]
    index = max(candidates, key=lambda i: (not is_unit_row(top_rows[i]), len(filled[i]), i), default=None)
    if has_header is False:
        return None, start if index is None else index
    is_complete = index is not None and len(filled[index]) >= len(filled[start]) - 1
    sample_rows = rows[start : start + SAMPLE_ROW_COUNT]
    if not is_complete and (has_header or _has_numeric_headings(sample_rows)):
        return start, start + 1
    if index is not None:
        # Below a title such as "Count of id, Column Labels", the headings may still be numbers.
        has_corner = not top_rows[start].cells[0] or classify_heading(filled[start][0]) is HeadingType.INDEX
        if has_corner and len(filled[index]) < len(filled[start]) and _has_numeric_headings(sample_rows):
            return start, start + 1
        return index, index + 1
    # The first row of a triangle or a row of missing values has no number.
    while start and (len(filled[start - 1]) > 1 or is_triangle) and _is_data_label(top_rows[start - 1]):
        start -= 1
    return None, start


def _is_lone_heading(row: Row, first_data_row: Row) -> bool:
    """Return whether `row` heads a single column of values beside an unheaded column of names."""
    return len(row.cells) == len(first_data_row.cells) == 2 and not row.cells[0]


def _is_data_label(row: Row) -> bool:
    """Return whether `row` is a data row with only a label and gaps, as opposed to a title or a comment."""
    filled_cells = [cell for cell in row.cells if cell]
    is_title = len(filled_cells) == 1 and (re.search(r"[\s:：]", filled_cells[0]) or is_number(filled_cells[0]))
    return not is_title and not is_comment(row) and all(map(is_matrix_gap, filled_cells[1:]))


def _find_first_numeric_row(rows: Sequence[Row], filled: list[list[str]]) -> int | None:
    """Return the index of the first row with a number, or None, skipping comments and metadata like `Rows,150`."""
    indices = [i for i, cells in enumerate(filled) if any(map(is_number, cells)) and not is_comment(rows[i])]
    for index in indices:
        cells = filled[index]
        if index != indices[-1] and cells == [str(len(rows) - index - 1)] and is_text(filled[index + 1][0]):
            continue  # the number of rows, as in PHYLIP's matrices
        is_metadata = len(cells) == 2 and is_text(cells[0])
        if not is_metadata or not any(
            len(filled[later]) > 1
            and all(map(is_text, filled[later]))
            and (len(filled[later]) > 2 or is_footer_label(cells[0]) or rows[later].line > rows[later - 1].line + 1)
            for later in range(index + 1, indices[-1])
        ):
            return index
    return None


def _has_numeric_headings(rows: Sequence[Row]) -> bool:
    """Return whether the first of `rows` is a header although it has numbers: years, class codes or indices.

    Raise SelectionRequiredError if it could be either a header or data.
    """
    first, *body = rows
    if not body:
        return False
    text_cells = [(index, cell) for index, cell in enumerate(first.cells) if is_text(cell)]
    numbers = [cell for cell in first.cells if is_number(cell)]
    body_numbers = [cell for row in body for cell in row.cells if is_number(cell)]
    labels = [row.cells[0] for row in body]
    if any(
        classify_heading(cell) in _CORNER_HEADINGS
        and (cell == "col_0" or not re.search(r"\d", cell))  # pandas's name for a crosstab's unnamed columns
        and not any(row.cells[index : index + 1] == [cell] for row in body)
        for index, cell in text_cells
    ):
        return bool(parse_integers(numbers)) or first.cells[1:] == labels
    if len(numbers) > 1 and not first.cells[0] and all(labels):
        return bool(parse_integers(numbers))
    if len(numbers) > 1 and text_cells and numbers == labels and not is_matrix_gap(text_cells[0][1]):
        return True
    integers = parse_integers(numbers)
    if integers and len(set(integers)) == len(integers) > 1 and all(value in _YEARS for value in integers):
        year_count = sum(bool(re.fullmatch(r"(1[89]|20)\d\d(\.\d+)?", cell)) for cell in body_numbers)
        if year_count < len(body_numbers) / 2:
            return True
    if len(numbers) < 2 or not is_sequence(numbers) or "." in numbers[0]:
        return False
    if text_cells:
        index, corner = text_cells[0]
        shapes = {_get_label_shape(row.cells[index]) for row in body if index < len(row.cells)}
        if len(shapes) == 1 and len(body) > 1:
            return _get_label_shape(corner) not in shapes
        if len(numbers) == 2:
            return False
    elif integers[0] == 1:
        return _has_empty_diagonal(body, len(numbers))
    elif _has_empty_diagonal(rows, len(numbers)):
        return False
    elif _has_empty_diagonal(body, len(numbers)) or _has_decimal_column(body):
        return True
    raise create_header_error(first)


def create_header_error(row: Row) -> SelectionRequiredError:
    """Return the error that asks the user whether `row` is a header."""
    reason = Text("the row {text} could be headings or data", text=row.format_cells())
    return SelectionRequiredError(reason, ["header"], format_line_number(row.line))


def _has_decimal_column(rows: Sequence[Row]) -> bool:
    """Return whether some column has a decimal point in every one of `rows`."""
    return any(all("." in cell for cell in column) for column in zip(*(row.cells for row in rows), strict=False))


def _get_label_shape(label: str) -> str:
    """Return the same text for all of A, B, C, and for all of c1, c2, c3."""
    return "A" if len(label) == 1 and label.isalpha() else re.sub(r"\d+", "0", label)


def _has_empty_diagonal(rows: Sequence[Row], size: int) -> bool:
    """Return whether `rows` form a `size` by `size` matrix whose diagonal holds only 0, 1 or gaps."""
    diagonal = ["".join(row.cells[index : index + 1]) for index, row in enumerate(rows)]
    return len(rows) == size > 2 and all(
        is_matrix_gap(cell) or re.fullmatch(r"[01]([.,]0*)?(e\+00)?|.*e-\d\d", cell) for cell in diagonal
    )
