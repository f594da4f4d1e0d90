"""Answers in a form that is comparable across problems, and an inverted index from answers to sheets."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from exercises.formats import Number
from exercises.marking.answer_parser import parse_step
from exercises.notation import get_last_digit_unit, terminates_within
from exercises.sheet import Sheet
from exercises.solution import Solution
from exercises.steps import Step, StepType
from reference.arrays import Floats, Ints

Position = tuple[int, int]  # of a step on its sheet, and of a cell in that step
CellKey = str | Position


class Answer(NamedTuple):
    """One cell's value. It has a position as well as an id, because ids can contain a problem's point names."""

    cell_id: str
    position: Position
    value: float | str
    tolerance: float = 0  # the maximum rounding error of a number

    def matches_answer(self, other: Answer) -> bool:
        """Return whether `other` has the same value, within this answer's tolerance."""
        if isinstance(self.value, str) or isinstance(other.value, str):
            return self.value == other.value
        return abs(self.value - other.value) <= self.tolerance


class AnswerSet:
    """The answers of one answer key or one submission, by cell id and by position."""

    def __init__(self, answers: Sequence[Answer]) -> None:
        self._by_id = {answer.cell_id: answer for answer in answers}
        self._by_position = {answer.position: answer for answer in answers}

    def find_counterpart(self, answer: Answer) -> Answer | None:
        """Return the answer with the id or the position of `answer`, preferring one that matches it."""
        candidates = list(filter(None, (self._by_id.get(answer.cell_id), self._by_position.get(answer.position))))
        return max(candidates, key=answer.matches_answer, default=None)

    def contains_answer(self, answer: Answer) -> bool:
        """Return whether the counterpart of `answer` matches it."""
        other = self.find_counterpart(answer)
        return other is not None and answer.matches_answer(other)


def list_key_answers(solution: Solution) -> list[Answer]:
    """Return the correct answer of each required cell of `solution`."""
    answers = []
    for step_index, step in enumerate(solution.sheet.steps):
        if step.is_required:
            answers += _build_step_answers(step_index, step, dict(enumerate(solution.get_values(step))))
    return answers


def parse_submitted_answers(sheet: Sheet, raw_answers: Mapping[str, str]) -> list[Answer]:
    """Return the `raw_answers` that can be parsed, each number with its tolerance."""
    answers = []
    for step_index, step in enumerate(sheet.steps):
        readings = parse_step(step, raw_answers).readings
        answers += _build_step_answers(step_index, step, {index: values[0] for index, values in readings.items()})
    return _add_tolerances(answers, sheet.problem.decimals)


def _add_tolerances(answers: Sequence[Answer], decimals: int) -> list[Answer]:
    """Give each number the tolerance of rounding or truncating to the places that it shows."""
    numbers = [answer.value for answer in answers if not isinstance(answer.value, str)]
    decimal_places = {number: _count_decimal_places(number, decimals) for number in numbers}
    max_places = max(decimal_places.values(), default=0)  # 3 means 3.00 on a sheet that also has 1.41
    tolerances = [0.999 * get_last_digit_unit(place_count) for place_count in range(decimals)]
    # At full precision, also allow for rounding in previous steps.
    tolerances.append(1.5 * get_last_digit_unit(decimals) if decimals else 0.999)
    by_number = {number: tolerances[count or max_places] for number, count in decimal_places.items()}
    return [
        Answer(cell_id, position, value, 0 if isinstance(value, str) else by_number[value])
        for cell_id, position, value, _ in answers
    ]


def _count_decimal_places(value: float, max_places: int) -> int:
    return next((count for count in range(max_places) if terminates_within(value, count)), max_places)


def _build_step_answers(step_index: int, step: Step, values: Mapping[int, Any]) -> list[Answer]:
    """Convert `values`, keyed by cell index in `step`, to answers that are comparable across problems."""
    if step.type is StepType.PARTITION:  # renumber, since any numbering is the same clustering
        labels = list(dict.fromkeys(values.values()))
        values = {index: labels.index(label) for index, label in values.items()}
    answers = []
    for index, value in values.items():
        cell = step.cells[index]
        comparable = float(value) if isinstance(cell.format, Number) else str(cell.format.to_answer(value))
        answers.append(Answer(cell.id, (step_index, index), comparable))
    return answers


class AnswerIndex:
    """An inverted index that finds the sheets that match an answer without scanning the others."""

    def __init__(self, sheets: Sequence[Sequence[Answer]]) -> None:
        self._rows_by_text: dict[tuple[CellKey, str], list[int]] = defaultdict(list)
        numbers: dict[CellKey, tuple[list[float], list[int]]] = defaultdict(lambda: ([], []))
        # Where each position has the same id on every sheet, ids alone are sufficient.
        cell_keys = {(answer.cell_id, answer.position) for answers in sheets for answer in answers}
        self._by_position = len({position for _, position in cell_keys}) < len(cell_keys)
        for row, answers in enumerate(sheets):
            for answer in answers:
                for cell_key in self._list_cell_keys(answer):
                    if isinstance(answer.value, str):
                        self._rows_by_text[cell_key, answer.value].append(row)
                    else:
                        numbers[cell_key][0].append(answer.value)
                        numbers[cell_key][1].append(row)
        self._numbers: dict[CellKey, tuple[Floats, Ints]] = {}
        for cell_key, (values, rows) in numbers.items():
            order = np.argsort(values)
            self._numbers[cell_key] = np.array(values)[order], np.array(rows)[order]
        self.find_rows = cache(self._find_rows)

    def _find_rows(self, answer: Answer) -> Ints:
        """Return the indices of the sheets that match `answer`."""
        matches = [self._find_rows_by_key(cell_key, answer) for cell_key in self._list_cell_keys(answer)]
        return np.union1d(*matches) if self._by_position else matches[0]

    def _list_cell_keys(self, answer: Answer) -> tuple[CellKey, ...]:
        """Return the index keys of `answer`: its cell id, and its position if ids differ between sheets."""
        return (answer.cell_id, answer.position) if self._by_position else (answer.cell_id,)

    def _find_rows_by_key(self, cell_key: CellKey, answer: Answer) -> Ints:
        """Return the indices of the sheets whose value at `cell_key` matches `answer`."""
        if isinstance(answer.value, str):
            return np.array(self._rows_by_text.get((cell_key, answer.value), ()), dtype=int)
        if cell_key not in self._numbers:
            return np.empty(0, dtype=int)
        values, rows = self._numbers[cell_key]
        start, end = values.searchsorted((answer.value - answer.tolerance, answer.value + answer.tolerance))
        return rows[start:end]
