"""Simulated students: sheets that solve a problem according to a profile and record their answers."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from random import Random
from typing import Any, Literal

import numpy as np

from exercises.catalogue import get_kind, solve
from exercises.formats import FreeCluster, Number
from exercises.marking.answer_parser import as_raw_answers
from exercises.marking.matching import Matcher
from exercises.marking.rounding import round_half_up, truncate_values
from exercises.marking.rounding_strategies import list_strategies
from exercises.notation import get_last_digit_unit
from exercises.problem import Problem
from exercises.solution import Solution, SolvingSheet, select_correct_value
from exercises.steps import TOO_FEW_DECIMALS, Method, Mistake, RoundedMethod, Roundings, Step, StepType
from exercises.tables import Cell
from reference.arrays import Floats
from reference.dbscan import NOISE

MAX_GUESSES = 60


class CannotSlipError(Exception):
    """No value of the cell is certainly wrong: all its choices tie, or it depends on a hidden tie."""


@dataclass(frozen=True)
class StudentProfile:
    """How a simulated student rounds, which values they propagate, and which errors they make."""

    writes: Literal["in full", "rounded", "truncated"] = "rounded"
    propagates: Literal["calculator", "written", "either"] = "calculator"
    varies_methods: bool = False  # breaks ties, selects methods and numbers free clusters at random
    mistake: Mistake | None = None  # made in every step that it applies to
    slip: str = ""  # the id of one cell to get wrong
    extra_slips: Collection[str] = ()  # ids of further cells to get wrong
    random_cell_count: int = 0  # steps get random answers until this many cells have them


def simulate_answers(
    problem: Problem, profile: StudentProfile, random: Random, key: Solution | None = None
) -> dict[str, str]:
    """Return the raw answers of a student with `profile`. Passing `key` avoids solving `problem` for each slip."""
    student = Student(problem, profile, random, key)
    with np.errstate(all="ignore"):
        get_kind(problem).walk(problem, student)
    return as_raw_answers(student.answers)


class Student(SolvingSheet):
    """A sheet whose steps output a simulated student's values, and that collects their `answers`."""

    def __init__(self, problem: Problem, profile: StudentProfile, random: Random, key: Solution | None = None) -> None:
        super().__init__(problem)
        self._key = key
        self.profile = profile
        self.random = random
        self.answers: dict[str, Any] = {}
        self._has_renumbered = False
        self._method_indices: dict[tuple[str, int], int] = {}  # by step name and route count
        self._unrounded: dict[int, tuple[Floats, Floats]] = {}  # (unrounded, propagated), by the id of the latter

    @cached_property
    def _roundings(self) -> Roundings:
        """The rounding strategy for the whole sheet. A student who propagates "either" value has none."""
        if not self.profile.varies_methods or self.profile.propagates == "either":
            return Roundings()
        round_values = truncate_values if self.profile.writes == "truncated" else round_half_up
        return self.random.choice(list_strategies(self.problem.decimals, round_values))

    def run_step(self, step: Step) -> Any:
        computed = self._compute_step(step)
        if step.type is StepType.NUMBERS:
            return self._run_numeric_step(step, np.where(np.isfinite(computed), computed, 0.0))
        if step.type is StepType.RANGE:
            correct = [self._sample_from_range(*computed)]
        else:
            cell_options = step.list_options(computed)
            correct = [self.random.choice(tied) if self.profile.varies_methods else tied[0] for tied in cell_options]
        written = self._inject_errors(step, computed, correct)
        is_usable = self._is_usable(step, written)
        if written != correct and is_usable and step.conditional_method and self.profile.slip:
            options = step.list_options(step.conditional_method(step.pack_values(written)))
            written = [w if w != r or w in o else o[0] for w, r, o in zip(written, correct, options, strict=True)]
        self._record_answers(step, self._renumber_clusters(step, written))
        if is_usable and step.type is not StepType.PARTITION:
            return step.pack_values(written)
        return select_correct_value(step, step.method()) if self.profile.mistake else step.pack_values(correct)

    def _compute_step(self, step: Step) -> Any:
        """Return the unrounded result of `step` by the method that this student uses, which may be a mistake's."""
        wrong_methods = [wrong_method for wrong_method in step.mistakes if wrong_method.mistake is self.profile.mistake]
        method = step.method
        if wrong_methods and step.is_required and not self._has_renumbered:
            method = wrong_methods[0].method
            # Clusters are renumbered once: later work goes by the new numbers.
            self._has_renumbered = wrong_methods[0].mistake.any_numbering
        elif self.profile.varies_methods and step.type is StepType.NUMBERS:
            method = self._choose_method(step)
        if type(method) is RoundedMethod:
            return method.rounding(self._roundings, *method.inputs)
        if step.unrounded:
            method = Method(method.function, *(self._unrounded.get(id(v), (v,))[0] for v in method.inputs))
        return method()

    def _choose_method(self, step: Step) -> Method:
        """Return a random method. A student who rounds inside a formula uses one for all steps of a name."""
        methods = step.alternatives if step.consistent_rounding else step.methods
        index = self.random.randrange(len(methods))
        if RoundedMethod in map(type, methods) and self._roundings != Roundings():
            index = self._method_indices.setdefault((step.name, len(methods)), index)
        return methods[index]

    def _run_numeric_step(self, step: Step, exact: Floats) -> Floats:
        """Record `exact` as the student writes it, with any injected errors, and return the values to propagate."""
        decimals = self.problem.decimals - (self.profile.mistake is TOO_FEW_DECIMALS and step.is_required)
        correct = exact.ravel().tolist()
        values = np.reshape(self._inject_errors(step, exact, correct), exact.shape)
        round_values = {"rounded": round_half_up, "truncated": truncate_values}.get(self.profile.writes)
        written = np.asarray(round_values(values, decimals)) if round_values else values
        self._record_answers(step, written.ravel().tolist())
        probability = {"calculator": 0, "written": 1, "either": 0.5}[self.profile.propagates]
        as_written = np.reshape([self.random.random() < probability for _ in correct], exact.shape)
        if exact.ndim == 2 and np.array_equal(exact, exact.T):  # a matrix has one value for each pair
            as_written = np.triu(as_written) | np.triu(as_written).T
        propagated = np.where(as_written, written, values)
        propagated = np.where((propagated < step.min_value) | (propagated > step.max_value), step.method(), propagated)
        self._unrounded[id(propagated)] = (values, propagated)
        return propagated

    def _sample_from_range(self, low: float, high: float) -> float:
        """Return `low`, or for a student who varies methods a random number from `low` up to `high`."""
        value = round(self.random.uniform(low, high), self.problem.decimals)
        return value if self.profile.varies_methods and low <= value < high - 1e-6 else float(low)

    def _inject_errors(self, step: Step, computed: Any, correct: list[Any]) -> list[Any]:
        """Return the `correct` values of `step` with the profile's slips or random answers applied."""
        if step.is_required and len(self.answers) < self.profile.random_cell_count:
            return [sample_random_value(*pair, self.random) for pair in zip(step.cells, correct, strict=True)]
        for index, cell in enumerate(step.cells):
            if cell.id == self.profile.slip or cell.id in self.profile.extra_slips:
                correct = self._inject_slip(step, computed, correct, index)
        return correct

    def _inject_slip(self, step: Step, computed: Any, correct: list[Any], index: int) -> list[Any]:
        """Return `correct` with an incorrect value at `index`."""
        cell, slipped = step.cells[index], correct
        # The student's roundings may have hidden a tie, whose other side would be no slip.
        *previous_steps, key_step = (self._key or solve(self.problem)).sheet.steps[: len(self.steps)]
        if step.type is not StepType.NUMBERS and any(map(_has_hidden_tie, previous_steps)):
            raise CannotSlipError
        correct_results = [computed, *(route() for route in (*step.alternatives, *key_step.methods))]
        min_error = 10 * get_last_digit_unit(self.problem.decimals)  # beyond any rounding
        for _ in range(MAX_GUESSES):
            guess = cell.format.guess_value(correct[index], self.random)
            if step.type is StepType.NUMBERS:
                error = guess - correct[index]
                guess = correct[index] + math.copysign(max(abs(error), min_error), error)
            values = [*correct[:index], _parse_round_trip(cell, guess), *correct[index + 1 :]]
            if all(self._is_wrong(step, result, values) for result in correct_results):
                slipped = values
                if step.is_possible(guess) if step.type is StepType.NUMBERS else self._is_usable(step, values):
                    break
        if slipped is correct:
            raise CannotSlipError
        return slipped

    def _is_wrong(self, step: Step, computed: Any, values: Sequence[Any]) -> bool:
        matcher = Matcher(step, {index: (value,) for index, value in enumerate(values)}, self.problem.decimals)
        return len(matcher.match_result(computed, range(len(values)))) < len(values)

    def _is_usable(self, step: Step, values: Sequence[Any]) -> bool:
        """Return whether later steps can be computed from `values` as the result of `step`."""
        return step.is_usable is None or bool(step.is_usable(step.pack_values(values)))

    def _renumber_clusters(self, step: Step, labels: list[Any]) -> list[Any]:
        if step.type is not StepType.PARTITION or not self.profile.varies_methods:
            return labels
        numbers = self.random.sample(range(1, len(labels) + 5), len(labels) + 2)
        cluster = step.cells[0].format
        has_noise = isinstance(cluster, FreeCluster) and cluster.noise
        return [label if has_noise and label == NOISE else numbers[label] for label in labels]

    def _record_answers(self, step: Step, values: Sequence[Any]) -> None:
        if step.is_required:
            for cell, value in zip(step.cells, values, strict=True):
                self.answers[cell.id] = cell.format.to_answer(value)


def _has_hidden_tie(step: Step) -> bool:
    """Return whether `step` is a choice that the sheet does not ask for, and has several correct options."""
    is_hidden_choice = not step.is_required and step.type in (StepType.CHOICE, StepType.CHOICES)
    return is_hidden_choice and any(len(options) > 1 for options in step.list_options(step.method()))


def sample_random_value(cell: Cell, correct: Any, random: Random) -> Any:
    """Return a random value in the format of `cell` that is independent of `correct`."""
    if isinstance(cell.format, Number):
        return float(random.randint(0, 12))
    return _parse_round_trip(cell, cell.format.guess_value(() if isinstance(correct, tuple) else correct, random))


def _parse_round_trip(cell: Cell, value: Any) -> Any:
    """Return `value` as the marker would parse it from its text."""
    return cell.format.parse_text(as_raw_answers({cell.id: cell.format.to_answer(value)})[cell.id], cell.row.id)[0]
