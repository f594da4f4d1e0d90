"""The blocks of a student's paper. They are built from the sheet's layout alone, which has no answers."""

import math
from collections.abc import Sequence

from exercises.catalogue import build_layout
from exercises.figures.canvas import estimate_text_width
from exercises.formats import Count, Format, Number, Option, PointSet
from exercises.presentation.sheet_layout import Grid, build_grids
from exercises.presentation.statement import build_statement
from exercises.problem import Problem
from exercises.tables import Section
from grader.handouts.documents import blocks
from grader.handouts.documents.solution_blocks import build_section_blocks, build_statement_blocks

NUMBER_WIDTH, WORD_WIDTH, SET_WIDTH = 46, 32, 170  # points
HANDWRITING_FONT_SIZE = 12  # print of this size is about as wide as handwriting
MAX_INLINE_OPTION_EMS = 7  # longer options are stacked
DRAWING_AREA_HEIGHT = 190
SPACE = "\N{NO-BREAK SPACE}" * 6


def build_paper_blocks(problem: Problem) -> list[blocks.Block]:
    """Return the statement, the empty tables and the work area for `problem`."""
    statement, sheet = build_statement(problem), build_layout(problem)
    paper_blocks = build_statement_blocks(statement)
    sections = build_grids(sheet)
    for section, section_grids in sections:
        paper_blocks += build_section_blocks(section)
        for shared_options in filter(None, map(_get_shared_options, section_grids)):
            paper_blocks.append(blocks.Bullets(list(map(_format_option, shared_options)), ""))
        paper_blocks.append(blocks.SideBySide([_build_empty_table(grid, section) for grid in section_grids]))
    # Students draw a series of figures on the paper's plot. A single one, such as a dendrogram, needs space.
    has_plot = statement.figure or any(section.figure for section, _ in sections)
    figure_count = sum(not step_figure.interim for step_figure in sheet.figures)
    needs_drawing_area = figure_count == 1 or (figure_count and not has_plot)
    return [*paper_blocks, blocks.WorkArea(DRAWING_AREA_HEIGHT if needs_drawing_area else 0)]


def _build_empty_table(grid: Grid, section: Section) -> blocks.TableBlock:
    with_labels = not _get_shared_options(grid)
    blanks = {column.id: _build_blank_content(column.format, with_labels) for column in grid.columns if column.format}
    table = blocks.build_table_block(grid, lambda cell: blanks[cell.column.id], section.title)
    # A web page echoes previous answers here. On paper the student writes them in.
    headings = [
        blocks.ColumnHeading(heading.label, f"({','.join(SPACE for _ in column.echoes)})") if column.echoes else heading
        for heading, column in zip(table.headings[1:], grid.columns, strict=True)
    ]
    rows = [[f"{label}: {{{SPACE * 3}}}", *rest] for label, *rest in table.rows] if grid.table.remaining else table.rows
    return table._replace(headings=[table.headings[0], *headings], rows=rows)


def _get_shared_options(grid: Grid) -> Sequence[Option]:
    """Return the options that all rows of `grid` share, which are listed once above the table."""
    options = [column.format.listed_options for column in grid.columns if column.format]
    shared = options[0] if len(options) == 1 and len(grid.rows) > 1 else ()
    return shared if any(option.label != option.value for option in shared) else ()


def _format_option(option: Option) -> str:
    return option.value if option.label == option.value else f"{option.value}. {option.label}"


def _build_blank_content(cell_format: Format, with_labels: bool) -> blocks.Content:
    """Return the options to tick for `cell_format`, or else a blank that is sized for a handwritten answer."""
    if cell_format.listed_options:
        labels = tuple(_format_option(option) if with_labels else option.value for option in cell_format.listed_options)
        is_stacked = any(estimate_text_width(label, 1) > MAX_INLINE_OPTION_EMS for label in labels)
        return blocks.Options(labels, cell_format.allows_multiple, is_stacked)
    if isinstance(cell_format, PointSet):
        full_set_width = estimate_text_width(",".join(cell_format.names), HANDWRITING_FONT_SIZE)
        return blocks.Blank(min(full_set_width + 10, SET_WIDTH), min(math.ceil(full_set_width / SET_WIDTH / 2.5), 2))
    if isinstance(cell_format, Number) and not isinstance(cell_format, Count):
        return blocks.Blank(NUMBER_WIDTH)
    choices = cell_format.list_choices() or [""]
    choice_widths = (estimate_text_width(str(choice), HANDWRITING_FONT_SIZE) for choice in choices)
    return blocks.Blank(max(WORD_WIDTH, *choice_widths))
