"""Rendering a sheet's pages: editable, marked, with a hint, or solved."""

from collections.abc import Callable
from typing import Any

from flask import abort, render_template

from exercises.catalogue import get_kind
from exercises.kind import Statement
from exercises.marking.answer_parser import describe_readings
from exercises.marking.grading import MarkedSheet
from exercises.marking.result import CellMark, Result, Verdict
from exercises.presentation import feedback
from exercises.presentation.hints import find_hint
from exercises.presentation.sheet_layout import build_grids
from exercises.presentation.statement import build_statement
from exercises.presentation.worked_solution import build_worked_solution
from exercises.sheet import Sheet
from exercises.solution import Solution
from exercises.tables import Section, Table
from exercises.text import Text
from grader.progress.feedback_policy import FeedbackLevel
from grader.submissions.hints import HintResponse
from grader.web.sheets.table_renderer import InputRenderer


def render_sheet(
    template: str,
    sheet: Sheet,
    answers: dict[str, str],
    unreadable: dict[str, Text] | None = None,
    *,
    marks: dict[str, CellMark] | None = None,
    read_only: bool = False,
    highlighted_table: Table | None = None,
    statement: Statement | None = None,
    **context: Any,
) -> str:
    """Render `sheet` with `answers`. The template receives no part of the answer key unless `context` has it."""
    kind, statement = get_kind(sheet.problem), build_statement(sheet.problem, statement)
    context |= {"kind": kind, "sheet": sheet, "statement": statement, "sections": build_grids(sheet)}
    marks = marks or {}
    mistake_counts = feedback.count_mistakes_by_first_cell(sheet, marks)
    readings = describe_readings(sheet, answers)
    cells = InputRenderer(answers, readings, unreadable or {}, marks, read_only, mistake_counts, highlighted_table)
    return render_template(template, cells=cells, read_only=read_only, **context)


def render_result(
    template: str,
    sheet: Sheet,
    result: Result,
    answers: dict[str, str],
    feedback_level: FeedbackLevel,
    *,
    is_follow_through_full: bool = True,
    **context: Any,
) -> str:
    """Render `sheet` with only those parts of `result` that `feedback_level` allows."""
    if feedback_level >= FeedbackLevel.SUMMARY:
        context |= {"score": result.score, "hinted_cell_ids": result.hinted_cell_ids}
    if FeedbackLevel.SUMMARY <= feedback_level < FeedbackLevel.SOLUTION and not context.get("first_wrong"):
        context["statement"] = source = get_kind(sheet.problem).statement(sheet.problem)
        guidance = feedback.build_step_guidance(sheet, result, source, is_follow_through_full=is_follow_through_full)
        context["wrong_step"] = feedback.find_first_wrong_step(sheet, result)
        context |= {"guidance": guidance, "highlighted_table": guidance and guidance.table}
    if feedback_level >= FeedbackLevel.VERDICTS:
        counts = feedback.count_verdicts(result)
        context |= {"marks": result.cells, "counts": counts, "verdicts": feedback.VERDICTS, "mistakes": result.mistakes}
    return render_sheet(template, sheet, answers, **context)


def render_marked_sheet(
    template: str,
    marked: MarkedSheet,
    answers: dict[str, str],
    feedback_level: FeedbackLevel = FeedbackLevel.SOLUTION,
    **context: Any,
) -> str:
    """Render `marked` with an explanation of its first wrong cell, which omits the key's value below SOLUTION."""
    is_follow_through_full = context.get("is_follow_through_full", True)
    first = feedback.find_first_wrong_cell(marked, answers, is_follow_through_full=is_follow_through_full)
    if feedback_level is FeedbackLevel.SOLUTION:
        context |= {"first_wrong": first, "comparisons": feedback.render_comparisons(marked)}
    else:
        context["first_wrong"] = first and feedback.withhold_answer(marked, first)
    return render_result(template, marked.solution.sheet, marked.result, answers, feedback_level, **context)


def render_aided_sheet(
    template: str,
    marked: MarkedSheet,
    answers: dict[str, str],
    action: str,
    get_hint: Callable[[Section, str], HintResponse] | None = None,
    **context: Any,
) -> str:
    """Render verdicts on the filled cells, and under the section that `action` names, the progress or a hint.

    `action` is `check-N`, `hint-N` or `hint-N-CELL`, which confirms a hint's cost. `get_hint` takes the section and
    that cell id; without it, every hint is free.
    """
    sheet, result = marked.solution.sheet, marked.result
    aid, _, arguments = action.partition("-")
    number, _, confirmed_cell_id = arguments.partition("-")
    sections = {str(index): section for index, (section, _) in enumerate(build_grids(sheet), 1)}
    section = sections.get(number) or abort(400)
    if aid == "hint":
        if get_hint:
            hint, needs_confirmation = get_hint(section, confirmed_cell_id)
        else:
            hint, needs_confirmation = find_hint(marked, section, protect_blank_cells=False), False
        if hint and needs_confirmation:
            context["hint_confirmation_action"] = f"hint-{number}-{hint.cell_id}"
            notes = [
                Text(
                    "This hint gives the answer to {cell}. If you take it, that cell earns no marks in this problem.",
                    cell=hint.cell_name,
                )
            ]
        else:
            notes = [hint.text if hint else Text("There is nothing to mend here.")]
    else:
        notes = feedback.describe_progress(result)
    marks = {cell_id: mark for cell_id, mark in result.cells.items() if mark.verdict is not Verdict.BLANK}
    return render_sheet(template, sheet, answers, marks=marks, aid={int(number): notes}, **context)


def render_solution(solution: Solution, **context: Any) -> str:
    """Render the worked solution."""
    problem = solution.sheet.problem
    context |= {"kind": get_kind(problem), "statement": build_statement(problem)}
    return render_template("solution.html", walkthrough=build_worked_solution(solution), **context)
