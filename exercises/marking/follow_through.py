"""Decide which follow-through cells are paid, from a running balance of work against errors.

The marker compares every cell with the student's own earlier values. A guessed or copied cell can match them too,
so this pass withdraws the matches that the surrounding cells do not support. docs/marking.md has worked examples.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from exercises.formats import Number, PointSet
from exercises.marking.propagation import has_diverged
from exercises.marking.step_outputs import StepEvaluation
from exercises.problem import Problem
from exercises.steps import Mistake, Step, StepType

# Points are integers so that the comparisons with 0 are exact. An incorrect cell costs CELL_POINTS.
CELL_POINTS = 3  # for a number or a set, which a guess rarely matches
GUESSABLE_POINTS = 1  # for a choice, or a follow-through value that is already on the sheet
MAX_BALANCE = 3 * CELL_POINTS
MAX_OUTSTANDING_ERRORS = 3  # beyond this, only RESTART_POINTS of verified work restore the balance
RESTART_POINTS = 2 * CELL_POINTS


class StepPoints(NamedTuple):
    total: int  # of the cells that earn credit or show a diagnosed mistake
    correct: int  # the part of `total` from numbers and sets that match the key
    verified: int  # the part of `total` that does not rest only on the student's own earlier values
    error_count: int
    unchanged_cells: set[int]  # indices of the cells that equal those of the previous step of the same name


def list_unpaid_cells(
    evaluations: Sequence[StepEvaluation], mistakes: Mapping[str, Mistake]
) -> list[tuple[StepEvaluation, int]]:
    """Return the step and index of each follow-through or excused blank cell that earns no credit.

    `mistakes` maps the id of each incorrect cell to its diagnosed mistake, if it has one.
    """
    evaluations = [evaluation for evaluation in evaluations if evaluation.matcher.step.is_required]
    step_points = list(_score_steps(evaluations, mistakes))
    if _has_few_slips(evaluations, sum(points.correct for points in step_points)):
        return []
    balance = 0
    error_count = 0  # incorrect cells since they were last cancelled
    verified_points = 0  # since `error_count` passed MAX_OUTSTANDING_ERRORS
    unpaid: list[tuple[StepEvaluation, int]] = []
    pending: list[tuple[StepEvaluation, int]] = []
    for evaluation, points in zip(evaluations, step_points, strict=True):
        step, readings, _ = evaluation.matcher
        step_errors = points.error_count
        # The key stands in for a blank, so one invented value among blanks would decide a later choice.
        if (step_errors or balance < 0) and not step.is_optional:
            step_errors += len(step.cells) - len(readings)
        if error_count <= MAX_OUTSTANDING_ERRORS:
            balance = min(balance + points.total - CELL_POINTS * step_errors, MAX_BALANCE)
        else:
            verified_points = max(verified_points + points.verified - CELL_POINTS * points.error_count, 0)
            if verified_points >= RESTART_POINTS:
                balance, verified_points = min(verified_points, MAX_BALANCE), 0
        if balance >= 0:
            # Another problem's numbers agree with each other too, so they restore the balance but cancel no errors.
            if points.verified or points.correct or not evaluation.followed or _is_guessable(step):
                error_count = 0
            pending.clear()
            continue
        error_count += step_errors
        unpaid += ((evaluation, index) for index in _list_excused_blanks(evaluation))
        for index in evaluation.followed:
            (unpaid if index in points.unchanged_cells else pending).append((evaluation, index))
        if error_count > MAX_OUTSTANDING_ERRORS:
            unpaid += pending
            pending.clear()
    return unpaid + pending


def _has_few_slips(evaluations: Sequence[StepEvaluation], correct_points: int) -> bool:
    """Return whether no cell is missing, and the errors are one, or a few that `correct_points` offsets."""
    max_errors = max(min(correct_points // CELL_POINTS, MAX_OUTSTANDING_ERRORS), 1)
    return sum(len(evaluation.incorrect) for evaluation in evaluations) <= max_errors and all(
        step.is_optional or len(readings) == len(step.cells)
        for step, readings, _ in (evaluation.matcher for evaluation in evaluations)
    )


def _is_guessable(step: Step) -> bool:
    """Return whether a cell of `step` selects one of a few candidates, as a cluster number, a merge or an edge does."""
    return step.is_guessable or step.type is StepType.CHOICE or not _has_open_format(step)


def _has_open_format(step: Step) -> bool:
    """Return whether the cells of `step` take a number or a set of points, and not one of a list of options."""
    return isinstance(step.cells[0].format, Number | PointSet)


def _list_excused_blanks(evaluation: StepEvaluation) -> list[int]:
    """Return the indices of the step's unparsed cells if it is optional, or else an empty list."""
    step, readings, _ = evaluation.matcher
    return [index for index in range(len(step.cells)) if index not in readings] if step.is_optional else []


def _score_steps(evaluations: Sequence[StepEvaluation], mistakes: Mapping[str, Mistake]) -> Iterator[StepPoints]:
    """Yield the points and the error count that each of `evaluations` contributes to the follow-through balance."""
    previous_readings: dict[str, Mapping[int, Any]] = {}
    # A constant can be correct in its first cell by chance, so the values of later errors count as repeated too.
    unguessable = (evaluation for evaluation in evaluations if not _is_guessable(evaluation.matcher.step))
    written_values = {item.matcher.readings[index] for item in unguessable for index in item.incorrect}
    for evaluation in evaluations:
        step, readings, _ = evaluation.matcher
        previous, uses_data = previous_readings.get(step.name, {}), _uses_problem_data(step)
        unchanged_cells = {index for index, reading in readings.items() if previous.get(index) == reading}
        is_guessable = _is_guessable(step)
        total = correct = verified = error_count = 0
        for index, reading in readings.items():
            is_correct, is_unchanged = index in evaluation.correct, index in unchanged_cells
            mistake = mistakes.get(step.cells[index].id)
            is_explained = mistake is not None and not (mistake.repeats_values and is_unchanged)
            if not (is_correct or is_explained or index in evaluation.followed):
                error_count += 1
            elif is_unchanged or step.type is StepType.PARTITION:  # a partition only restates earlier cells
                continue
            elif is_guessable or (not is_correct and reading in written_values):
                total += GUESSABLE_POINTS
                correct += GUESSABLE_POINTS * (is_correct and _has_open_format(step))
            else:
                total += CELL_POINTS
                correct += CELL_POINTS * is_correct
                verified += CELL_POINTS * (uses_data or (is_correct and evaluation.student is evaluation.key))
            if not is_guessable:
                written_values.add(reading)
        previous_readings[step.name] = readings
        yield StepPoints(total, correct, verified, error_count, unchanged_cells)


def _uses_problem_data(step: Step) -> bool:
    """Return whether `step` combines own values with the problem's data, as another problem's answers cannot."""
    return has_diverged(step.method) and any(
        isinstance(value, Problem) or (isinstance(value, np.ndarray) and value.dtype.kind == "f")
        for value in step.method.inputs
    )
