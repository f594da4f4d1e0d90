"""A worked solution arranged for reading: section by section, and within each, step by step."""

from typing import NamedTuple

from exercises.catalogue import get_kind
from exercises.figures.canvas import Figure
from exercises.notation import format_set
from exercises.presentation.sheet_layout import Grid, build_grids
from exercises.solution import Solution
from exercises.steps import Step
from exercises.tables import Section, Table
from exercises.text import Label


class WorkingLine(NamedTuple):
    """The working of one cell, with its position in the table."""

    position: str
    working: Label


class Stage(NamedTuple):
    """One step of a worked solution, which a page can reveal on its own."""

    number: int  # counted over the whole solution
    title: Label
    lines: list[WorkingLine]
    figures: list[tuple[Figure, bool]]  # each with whether it is interim


class SolutionSection(NamedTuple):
    """One section of a worked solution, with its tables and stages."""

    section: Section
    grids: list[Grid]
    stages: list[Stage]


class WorkedSolution(NamedTuple):
    """A solution's sections, with each cell's formatted value and stage number."""

    sections: list[SolutionSection]
    values: dict[str, Label]  # by cell id
    stage_by_cell: dict[str, int]


def build_worked_solution(solution: Solution, *, with_figures: bool = True) -> WorkedSolution:
    """Arrange `solution` for reading. It includes the steps that `ask` omits from the sheet."""
    sheet = solution.sheet
    titles = get_kind(sheet.problem).steps
    figures: dict[Step, list[tuple[Figure, bool]]] = {}
    for step_figure in sheet.figures if with_figures else ():
        if figure := solution.render_figure(step_figure):
            figures.setdefault(step_figure.after, []).append((figure, step_figure.interim))

    stages: dict[Section, list[Stage]] = {}
    worked = WorkedSolution([], {}, {})
    section_by_table = {table: section for section in sheet.sections for table in section.tables}
    for number, step in enumerate((step for step in sheet.steps if step.cells), 1):
        assert step.table
        lines = []
        with_column = len({cell.column.id for cell in step.cells}) > 1
        for index, (cell, value) in enumerate(zip(step.cells, solution.get_values(step), strict=True)):
            worked.values[cell.id] = cell.format.format_value(value, sheet.problem.decimals)
            worked.stage_by_cell[cell.id] = number
            if working := solution.format_working(step, index):
                # In a table of remaining clusters, the working names the row.
                has_label = len(step.cells) > 1 and not step.table.remaining
                position = step.table.format_cell_position(cell, with_column=with_column) if has_label else ""
                lines.append(WorkingLine(position, working))
        stage = Stage(number, titles[step.name].title, lines, figures.get(step, []))
        stages.setdefault(section_by_table[step.table], []).append(stage)
    row_labels = compute_row_labels(solution)
    for section, grids in build_grids(sheet, include_hidden=True):
        relabelled = [_relabel_rows(grid, row_labels) for grid in grids]
        worked.sections.append(SolutionSection(section, relabelled, stages[section]))
    return worked


def compute_row_labels(solution: Solution) -> dict[Table, dict[str, str]]:
    """Return the members of the cluster that each row stands for, by table and row id, where `remaining` is set."""
    tables = [(t, t.remaining) for section in solution.sheet.sections for t in section.tables if t.remaining]
    if not tables:
        return {}
    steps = [step for step in solution.sheet.steps if step.cells]
    values = {
        cell.id: value for step in steps for cell, value in zip(step.cells, solution.get_values(step), strict=True)
    }
    row_labels = {}
    for table, (names, cell_ids) in tables:
        group_by_member = {member: values[cell_id] for cell_id in cell_ids for member in values[cell_id]}
        groups = {group_by_member.get(index, (index,)) for index in range(len(names))} - {values[cell_ids[-1]]}
        row_labels[table] = {
            row.id: format_set(group, names) for row, group in zip(table.rows, sorted(groups), strict=True)
        }
    return row_labels


def _relabel_rows(grid: Grid, row_labels: dict[Table, dict[str, str]]) -> Grid:
    labels = row_labels.get(grid.table, {})
    return grid._replace(rows=[(row._replace(label=labels.get(row.id, row.label)), cells) for row, cells in grid.rows])
