"""Mark a complete sheet."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from exercises.catalogue import get_kind
from exercises.marking.answer_parser import as_raw_answers
from exercises.marking.diagnosis import diagnose_mistakes
from exercises.marking.follow_through import list_unpaid_cells
from exercises.marking.marker import MarkingSheet
from exercises.marking.propagation import PropagatedValue
from exercises.marking.result import BLANK, WRONG, Result, Verdict, compute_score
from exercises.marking.rounding_consistency import find_inconsistent_cells
from exercises.marking.tie_search import mark_best_branch
from exercises.problem import Problem
from exercises.solution import Solution

MAX_REPEATED_COST = 160  # see metering; a costlier sheet is not walked twice, and keeps its roundings
MAX_UNEXPLAINED_FRACTION = 1 / 3  # of the filled cells; above it, mistakes must explain most of the errors


@dataclass(frozen=True)
class MarkedSheet:
    """The result of marking, with the key's and the student's values for every step."""

    result: Result
    solution: Solution  # the key, taking the student's side of every tie
    student_solution: Solution  # the student's values, with what should have been there for the gaps


def grade(problem: Problem, answers: object, follow_through: float = 1.0) -> Result:
    """Mark answers: an object of cell id to typed text or JSON value."""
    return mark_sheet(problem, as_raw_answers(answers), follow_through).result


def mark_sheet(problem: Problem, raw_answers: Mapping[str, str], follow_through: float = 1.0) -> MarkedSheet:
    """Mark `raw_answers`, paying the fraction `follow_through` for each follow-through cell."""
    # A student's own values may divide by zero. The result then matches nothing.
    with np.errstate(all="ignore"):
        sheet = mark_best_branch(problem, raw_answers, follow_through)
        if sheet.cost < MAX_REPEATED_COST and (cell_ids := find_inconsistent_cells(sheet.evaluations)):
            sheet = MarkingSheet(problem, raw_answers, sheet.sides, sheet.parsed_steps)
            sheet.rejected_cell_ids = cell_ids
            get_kind(problem).walk(problem, sheet)
        if sheet.errors:
            _review_errors(sheet)
    total = compute_score(sheet.steps, sheet.marks, get_kind(problem).get_step_weights(problem), follow_through)
    key, student = (Solution(sheet, sheet.step_outputs, unwrap) for unwrap in (_get_key_value, _get_student_value))
    return MarkedSheet(Result(total, sheet.marks), key, student)


def _review_errors(sheet: MarkingSheet) -> None:
    """Withdraw unearned follow-through from `sheet.marks`, and attach the diagnosed mistakes."""
    marks, evaluations = sheet.marks, sheet.evaluations
    mistakes = diagnose_mistakes(evaluations, sheet.point_count)
    for evaluation, index in list_unpaid_cells(evaluations, mistakes):
        step, readings, _ = evaluation.matcher
        cell_id = step.cells[index].id
        if marks[cell_id].credited:
            marks[cell_id] = WRONG if index in readings else BLANK
    # Among guesses or another problem's answers, some cells match a known mistake by chance.
    filled_count = sum(len(evaluation.matcher.readings) for evaluation in evaluations)
    unexplained_count = sum(mark.verdict is Verdict.WRONG for mark in marks.values()) - len(mistakes)
    unexplained_count -= sum(len(evaluation.incorrect) for evaluation in evaluations if evaluation.has_impossible_input)
    if unexplained_count <= MAX_UNEXPLAINED_FRACTION * filled_count or unexplained_count < len(mistakes):
        for cell_id, mistake in mistakes.items():
            marks[cell_id] = marks[cell_id]._replace(mistake=mistake)


def _get_key_value(value: Any) -> Any:
    return value.key.exact if isinstance(value, PropagatedValue) else value


def _get_student_value(value: Any) -> Any:
    return value.student.exact if isinstance(value, PropagatedValue) else value
