"""Feedback on a marked sheet, from the name of the first wrong step to its correct working."""

from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

from exercises.catalogue import get_kind
from exercises.figures.canvas import Figure
from exercises.kind import Statement
from exercises.marking.grading import MarkedSheet
from exercises.marking.result import CellMark, Result, Verdict
from exercises.presentation.hints import find_hint
from exercises.presentation.statement import list_step_rules
from exercises.presentation.worked_solution import compute_row_labels
from exercises.sheet import Sheet
from exercises.steps import Mistake, Step
from exercises.tables import Section, Table
from exercises.text import Label, Plural, Text

VERDICTS = {
    Verdict.CORRECT: ("✓", Text("correct")),
    Verdict.FOLLOW_THROUGH: ("↳", Text("followed through")),
    Verdict.WRONG: ("✗", Text("wrong")),
    Verdict.UNREADABLE: ("?", Text("unreadable")),
    Verdict.BLANK: ("–", Text("blank")),
}


class WrongCell(NamedTuple):
    """The first wrong cell. It contains the correct answer, so show it only where the solution may be shown."""

    cell_id: str
    name: str
    student_answer: str
    mark: CellMark
    working: Label
    correct_answer: Label
    later_cells_summary: Label


def count_verdicts(result: Result) -> dict[Verdict, int]:
    """Return the number of cells with each verdict that occurs, in the order of VERDICTS."""
    counts = Counter(mark.verdict for mark in result.cells.values())
    return {verdict: counts[verdict] for verdict in VERDICTS if counts[verdict]}


def find_first_wrong_cell(
    marked: MarkedSheet, answers: Mapping[str, str], *, is_follow_through_full: bool = True
) -> WrongCell | None:
    """Return the first wrong cell of `marked` with its correct working, or None."""
    result, solution = marked.result, marked.solution
    if (cell_id := result.first_wrong) is None:
        return None
    step, cell = solution.sheet.required_cells[cell_id]
    index = step.cells.index(cell)
    credited_count, later_count = result.count_credited_after(cell_id, is_follow_through_full=is_follow_through_full)
    if credited_count == later_count:
        summary: Label = Text("All your later work earned its marks.") if later_count else ""
    else:
        summary = Plural(
            "{credited} of the {n} later cell earned its marks.",
            "{credited} of the {n} later cells earned their marks.",
            n=later_count,
            credited=credited_count,
        )
    assert step.table
    row_label = compute_row_labels(solution).get(step.table, {}).get(cell.row.id)
    name = f"{step.table.title} · {row_label}" if row_label else step.table.format_cell_name(cell)
    working = solution.format_working(step, index)
    correct_answer = cell.format.format_value(solution.get_values(step)[index], solution.sheet.problem.decimals)
    return WrongCell(cell_id, name, answers.get(cell_id, ""), result.cells[cell_id], working, correct_answer, summary)


def withhold_answer(marked: MarkedSheet, first: WrongCell) -> WrongCell:
    """Remove the key's value from `first`, and keep its working only if that is a free hint."""
    sheet = marked.solution.sheet
    hint = find_hint(marked, _get_section(sheet, first.cell_id), protect_blank_cells=True)
    working = hint.working if hint and hint.cell_id == first.cell_id and not hint.gives_answer else ""
    step, cell = sheet.required_cells[first.cell_id]
    assert step.table
    return first._replace(name=step.table.format_cell_name(cell), correct_answer="", working=working)


def _get_section(sheet: Sheet, cell_id: str) -> Section:
    step, _ = sheet.required_cells[cell_id]
    return next(section for section in sheet.sections if step.table in section.tables)


class WrongStep(NamedTuple):
    """The first wrong step of a sheet, without identifying the cell."""

    name: str
    mistake: Mistake | None


def find_first_wrong_step(sheet: Sheet, result: Result) -> WrongStep | None:
    """Return the step that contains the first wrong cell of `result`, or None."""
    if result.first_wrong is None:
        return None
    step, _ = sheet.required_cells[result.first_wrong]
    section = _get_section(sheet, result.first_wrong)
    titles = dict.fromkeys(map(str, (section.title, get_kind(sheet.problem).steps[step.name].title)))
    return WrongStep(" · ".join(titles), next(filter(None, (result.cells[c.id].mistake for c in step.cells)), None))


class StepGuidance(NamedTuple):
    """Help with the first wrong step. It identifies no cell and contains no value of the key."""

    table: Table | None
    rules: list[Label]
    lost_cell_count: int  # on the whole sheet
    are_later_steps_credited: bool  # there are later steps, and they lost no marks


def build_step_guidance(
    sheet: Sheet, result: Result, source: Statement, *, is_follow_through_full: bool
) -> StepGuidance | None:
    """Return the guidance for the first wrong step of `result`, or None.

    `is_follow_through_full` is whether a followed-through cell of `result` earned all its marks.
    """
    if result.first_wrong is None:
        return None
    step, _ = sheet.required_cells[result.first_wrong]
    lost_ids = {cell_id for cell_id, mark in result.cells.items() if not mark.has_full_credit(is_follow_through_full)}
    later_steps = sheet.steps[sheet.steps.index(step) + 1 :]
    later_ids = [cell.id for later in later_steps if later.is_required for cell in later.cells]
    rules = list_step_rules(source, step.name)
    return StepGuidance(step.table, rules, len(lost_ids), bool(later_ids) and lost_ids.isdisjoint(later_ids))


def count_mistakes_by_first_cell(sheet: Sheet, marks: Mapping[str, CellMark]) -> dict[str, int]:
    """Map the first cell of each named mistake in each step to the number of that step's cells with that mistake."""
    cell_ids: dict[tuple[Step, Mistake], list[str]] = {}
    for cell_id, mark in marks.items():
        if mark.mistake:
            cell_ids.setdefault((sheet.required_cells[cell_id][0], mark.mistake), []).append(cell_id)
    return {ids[0]: len(ids) for ids in cell_ids.values()}


def describe_progress(result: Result) -> list[Text]:
    """Return how many of the filled-in cells are wrong, and the advice for each diagnosed mistake."""
    filled = [mark for mark in result.cells.values() if mark.verdict is not Verdict.BLANK]
    wrong_count = sum(not mark.credited for mark in filled)
    if not wrong_count:
        return [Text("All that you have filled in is right.") if filled else Text("Nothing is filled in yet.")]
    summary = Plural("{n} cell is wrong so far.", "{n} cells are wrong so far.", n=wrong_count)
    return [summary, *(mistake.advice for mistake in result.mistakes)]


def render_comparisons(marked: MarkedSheet) -> list[tuple[Figure, Figure]]:
    """Return each comparable figure rendered twice: from the student's values and from the answer key's."""
    figures = [figure for figure in marked.solution.sheet.figures if figure.compare]
    pairs = (
        (marked.student_solution.render_figure(figure), marked.solution.render_figure(figure)) for figure in figures
    )
    return [(student_figure, key_figure) for student_figure, key_figure in pairs if student_figure and key_figure]
