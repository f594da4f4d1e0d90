"""A problem's statement and its worked solution, as blocks."""

from exercises.kind import Statement
from exercises.presentation.sheet_layout import build_grid
from exercises.presentation.worked_solution import build_worked_solution
from exercises.solution import Solution
from exercises.tables import Cell, Section
from grader.handouts.documents.blocks import (
    Answer,
    Block,
    Bullets,
    Heading,
    Paragraph,
    SideBySide,
    Working,
    build_table_block,
)


def build_statement_blocks(statement: Statement) -> list[Block]:
    """Return the task, the rules, the figure and the given tables of `statement`."""
    tables = [build_table_block(build_grid(table), lambda _: "") for table in statement.tables]
    return [
        Paragraph(str(statement.task)),
        Bullets([str(rule) for rule in statement.rules]),
        SideBySide([statement.figure, *tables] if statement.figure else tables),
    ]


def build_section_blocks(section: Section, *, with_figure: bool = True) -> list[Block]:
    """Return the heading, the text and the figure that precede the tables of `section`."""
    blocks: list[Block] = [Heading(3, str(section.title))]
    if section.text:
        blocks.append(Paragraph(str(section.text)))
    if with_figure and section.figure and (figure := section.figure()):
        blocks.append(SideBySide([figure], keep_with_next=True))
    return blocks


def build_solution_blocks(solution: Solution, *, with_figures: bool = True) -> list[Block]:
    """Return every section of `solution` with its answers and working, without the statement."""
    worked = build_worked_solution(solution, with_figures=with_figures)

    def build_answer(cell: Cell) -> Answer:
        return Answer(str(worked.values[cell.id]))

    blocks: list[Block] = []
    for section, grids, stages in worked.sections:
        blocks += build_section_blocks(section, with_figure=with_figures)
        blocks.append(SideBySide([build_table_block(grid, build_answer, section.title) for grid in grids]))
        for stage in stages:
            if lines := [(position, str(working)) for position, working in stage.lines]:
                blocks.append(Working(str(stage.title), lines))
        blocks.append(SideBySide([figure for stage in stages for figure, interim in stage.figures if not interim]))
    return blocks
