"""The blocks of a printed document, as plain text in the current language. PDF and HTML render these."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from exercises.figures.canvas import Figure
from exercises.presentation.sheet_layout import Grid
from exercises.tables import Cell
from exercises.text import Text

WORK_AREA_LABEL = Text("Room for working and drawing")


class Blank(NamedTuple):
    """An empty cell to write in. `width` is in points."""

    width: float
    lines: int = 1


class Answer(NamedTuple):
    """A cell that shows a value of the answer key."""

    text: str


class Options(NamedTuple):
    """A cell of options to tick."""

    labels: tuple[str, ...]
    allows_multiple: bool  # checkboxes instead of radio buttons
    stacked: bool


class Html(NamedTuple):
    """Markup that the caller has escaped, such as an LMS's answer field. It cannot be printed."""

    markup: str


# A string is fixed text. An empty string is an unused cell, such as in half of a matrix.
Content = str | Blank | Answer | Options | Html


class ColumnHeading(NamedTuple):
    label: str
    note: str = ""


class TableBlock(NamedTuple):
    """A table, whose first column holds the row headings."""

    title: str
    headings: Sequence[ColumnHeading]
    rows: Sequence[Sequence[Content]]
    widths: Sequence[float] = ()  # in points, once it is fitted to a page
    one_line_rows: bool = False


class Heading(NamedTuple):
    level: int  # 1 for the paper, 2 for an exercise, 3 for a part of its sheet
    text: str
    aside: str = ""


class Paragraph(NamedTuple):
    text: str


class Bullets(NamedTuple):
    items: Sequence[str]
    marker: str = "•"  # with none, the items are lettered, and belong with the table below


class SideBySide(NamedTuple):
    """Tables and figures on one horizontal row."""

    items: Sequence[TableBlock | Figure]
    keep_with_next: bool = False  # no page break follows it


class Working(NamedTuple):
    """The calculations of one step of a worked solution."""

    title: str
    lines: Sequence[tuple[str, str]]  # the cell's position, and its calculation or reason
    columns: int = 1


class WorkArea(NamedTuple):
    """A grid for working, from here to the bottom of the page. The next block starts a new page."""

    min_height: float  # points


Block = Heading | Paragraph | Bullets | SideBySide | Working | WorkArea


class Document(NamedTuple):
    """One student's paper, key or solution, with the fields of its page header."""

    title: str
    variant: str
    person: Sequence[tuple[str, str]]  # labels with their values; an empty value is a line to write on
    blocks: Sequence[Block]


def get_content_text(content: Content) -> str:
    """Return the text of an Answer or a string, or "" for other `content`."""
    if isinstance(content, Answer):
        return content.text
    return content if isinstance(content, str) else ""


def build_table_block(grid: Grid, build_content: Callable[[Cell], Content], section_title: object = "") -> TableBlock:
    """Convert `grid` to a block, calling `build_content` for each input cell.

    The title is omitted if it equals `section_title`.
    """
    title = str(grid.table.title)
    headings = [ColumnHeading(str(column.label), str(column.note)) for column in grid.columns]
    headings.insert(0, ColumnHeading(str(grid.table.row_heading)))
    rows = [
        [str(row.label), *[build_content(cell) if cell else str(text) for cell, text in entries]]
        for row, entries in grid.rows
    ]
    return TableBlock("" if title == str(section_title) else title, headings, rows)
