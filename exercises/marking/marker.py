"""The marking sheet, which evaluates each step of a walk and returns the values that propagate."""

import math
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import partial
from itertools import chain
from operator import ne
from typing import Any, NamedTuple

import numpy as np

from exercises.marking import propagation, rounding_strategies, step_outputs
from exercises.marking.answer_parser import ParsedCells, parse_step
from exercises.marking.matching import Match, Matcher
from exercises.marking.metering import call_counter, estimate_reuse_cost, estimate_step_cost
from exercises.marking.propagation import AnyVersions, DerivedVersions, PropagatedValue, Versions
from exercises.marking.result import BLANK, CORRECT, FOLLOW_THROUGH, WRONG, CellMark, Verdict
from exercises.marking.step_outputs import StepEvaluation
from exercises.problem import Problem
from exercises.sheet import Sheet
from exercises.solution import select_correct_value
from exercises.steps import Method, RoundedMethod, Step, StepOutput, StepType
from reference.arrays import compute_tolerance

Tie = tuple[int, int, bool]  # a step and a cell by index, and whether it ties on the student's own values
MAX_DEFERRED_STEPS = 40  # steps, each of which may ask the one before for its versions: more could overflow the stack
LARGE_ARRAY_SIZE = 2500
MAX_LARGE_VALUES = 4  # a merge reads only the latest matrix, from the key and from the student

# Once incorrect steps have cost this much, later steps are tried only with exact inputs and with inputs as written.
MAX_ERROR_COST = 400


class StopMarkingError(Exception):
    """Ends the walk of a branch that the tie search needs only part of."""


class StepError(NamedTuple):
    cell_count: int
    size: float  # the sum of the squared errors of numbers, or else `cell_count`; never 0


class StepRecord(NamedTuple):
    """All that evaluating one step adds to a MarkingSheet, so that another branch can reuse it."""

    evaluation: StepEvaluation
    output: PropagatedValue
    marks: dict[str, CellMark]
    open_ties: dict[Tie, int]
    error: StepError | None
    cost: float


class MarkingSheet(Sheet):
    """A sheet that marks `answers` along one branch of the open ties."""

    def __init__(
        self,
        problem: Problem,
        answers: Mapping[str, str],
        sides: Mapping[Tie, int],
        parsed_steps: dict[int, ParsedCells],
        parent: MarkingSheet | None = None,
        last_step: float | None = math.inf,
    ) -> None:
        """Prepare to mark the branch `sides`, reusing the steps of `parent` that it shares.

        The walk raises StopMarkingError after the step of index `last_step`, or with None after the first error.
        """
        super().__init__(problem)
        self.answers = answers
        self.parsed_steps = parsed_steps  # by step index; all branches share them
        self.sides = sides  # the option to take at a tie which the student left open
        self.open_ties: dict[Tie, int] = {}  # those ties, with how many options each has
        self.errors: dict[int, StepError] = {}  # by the index of each step with an incorrect cell
        self.rejected_cell_ids: Collection[str] = ()  # set before the walk; see rounding_consistency
        self.marks: dict[str, CellMark] = {}
        self.step_outputs: dict[Step, PropagatedValue] = {}
        self.cost = 0.0  # see metering
        self._error_cost = 0.0
        self._call_total = call_counter.total
        self.point_count = len(getattr(problem, "names", ()))
        self._last_step = last_step
        self._step_ties: dict[Tie, int] = {}
        self._records: list[StepRecord] = []
        self._derived: list[PropagatedValue] = []
        self._reusable_records: Sequence[StepRecord] = ()
        self._reusable_derived: Sequence[PropagatedValue] = ()
        self._large_values: list[DerivedVersions] = []
        if parent and len(parent._large_values) <= MAX_LARGE_VALUES:
            first_change = min((tie[0] for tie, _ in sides.items() ^ parent.sides.items()), default=None)
            self._reusable_records, self._reusable_derived = parent._records[:first_change], parent._derived

    @property
    def evaluations(self) -> list[StepEvaluation]:
        return [record.evaluation for record in self._records]

    def derive_value(self, function: Callable[..., Any], *inputs: Any) -> PropagatedValue:
        """Apply `function` to the key's and the student's versions of `inputs`."""
        if len(self.steps) <= len(self._reusable_records) and len(self._derived) < len(self._reusable_derived):
            output = self._reusable_derived[len(self._derived)]
        else:
            method = Method(function, *inputs)
            key = propagation.apply_method(method, False)
            student = propagation.apply_method(method, True) if propagation.has_diverged(method) else key
            output = PropagatedValue(key, student)
            if len(self.steps) > MAX_DEFERRED_STEPS:
                self._compute_versions(output)
        self._derived.append(output)
        return output

    def _compute_versions(self, output: PropagatedValue) -> None:
        """Compute the inexact versions of a derived value now, and release those of old matrices to bound memory."""
        for versions in {id(versions): versions for versions in (output.key, output.student)}.values():
            if not (isinstance(versions, DerivedVersions) and versions.is_inexact):
                continue
            versions.compute_all()
            if getattr(versions.exact, "size", 0) > LARGE_ARRAY_SIZE:
                self._large_values.append(versions)
                if len(self._large_values) > MAX_LARGE_VALUES:
                    self._large_values[-MAX_LARGE_VALUES - 1].release_versions()

    def is_repeated(self, before: StepOutput, after: PropagatedValue) -> bool:
        """Return whether `after` earned full credit and equals `before` in the student's work."""
        if not after.has_full_credit:
            return False
        previous = before.student.exact if isinstance(before, PropagatedValue) else before
        return bool(abs(np.subtract(previous, after.student.exact)).max() <= compute_tolerance(0))

    def run_step(self, step: Step) -> PropagatedValue:
        """Mark `step`, and return its output for later steps."""
        step_index = len(self._records)
        is_reused = step_index < len(self._reusable_records)
        record = self._reusable_records[step_index] if is_reused else self._evaluate_step(step, step_index)
        self._records.append(record)
        self.marks |= record.marks
        self.open_ties |= record.open_ties
        self.step_outputs[step] = record.output
        self.cost += estimate_reuse_cost(len(step.cells)) if is_reused else record.cost
        if record.error:
            self.errors[step_index] = record.error
            self._error_cost += record.cost
        if step_index == self._last_step or (record.error and self._last_step is None):
            raise StopMarkingError
        return record.output

    def _evaluate_step(self, step: Step, step_index: int) -> StepRecord:
        """Parse and mark the cells of `step`, and return its marks, output, open ties, error and cost."""
        if step_index not in self.parsed_steps:
            self.parsed_steps[step_index] = parse_step(step, self.answers)
        readings, unreadable = self.parsed_steps[step_index]
        evaluation = self._match_cells(Matcher(step, readings, self.problem.decimals))
        self._step_ties = {}
        key: AnyVersions
        student: AnyVersions
        if step.type is StepType.NUMBERS:
            key, student = step_outputs.build_number_outputs(evaluation)
            if len(self.steps) > MAX_DEFERRED_STEPS:
                propagation.compute_inputs(step)
            is_replaced = not all(step.is_possible(readings[cell][0]) for cell in evaluation.incorrect)
        else:
            key, student, is_replaced = self._resolve_choices(evaluation)

        correct = evaluation.correct
        marks = {
            cell.id: CORRECT if index in correct else _mark_cell(evaluation, index, unreadable.get(index, ""), student)
            for index, cell in enumerate(step.cells if step.is_required else ())
        }
        has_full_credit = step.is_required and len(correct) + len(evaluation.followed) == len(step.cells)
        hidden = step_outputs.find_hidden_values(evaluation)
        output = PropagatedValue(key, student, is_replaced, has_full_credit, evaluation.is_rounding_sensitive, hidden)
        call_count, self._call_total = call_counter.total - self._call_total, call_counter.total
        cost = estimate_step_cost(call_count, len(step.cells), self.point_count)
        return StepRecord(evaluation, output, marks, self._step_ties, _measure_error(evaluation), cost)

    def _match_cells(self, matcher: Matcher) -> StepEvaluation:
        """Match a step's cells against the key, and the rest against the student's earlier values."""
        step = matcher.step
        key = propagation.call_exact(step.method, False)
        student = propagation.call_exact(step.method, True) if propagation.has_diverged(step.method) else key
        is_thorough = self._error_cost < MAX_ERROR_COST
        match_method = partial(matcher.match_method, allow_mixed=is_thorough)
        correct = match_method(step.method, False, matcher.readings, key) if matcher.readings else {}
        followed: dict[int, Match] = {}
        if pending := matcher.readings.keys() - correct.keys():
            for matches, is_student, routes in ((correct, False, step.alternatives), (followed, True, step.methods)):
                for method in routes:
                    # A RoundedMethod is matched below, including the strategy that rounds nothing.
                    is_plain = type(method) is not RoundedMethod or step.has_hidden_rounding
                    if pending and is_plain and (not is_student or propagation.has_diverged(method)):
                        matches |= match_method(method, is_student, pending, student if method is step.method else None)
                        pending -= matches.keys()
        if pending and is_thorough and step.type is StepType.NUMBERS:
            for matches, is_student in ((correct, False), (followed, True)):
                methods = [route for route in step.methods if not is_student or propagation.has_diverged(route)]
                matches |= matcher.match_rounded(methods, is_student, pending) if pending else {}
                pending -= matches.keys()
        if self.rejected_cell_ids:
            correct, followed = (
                {index: match for index, match in matches.items() if step.cells[index].id not in self.rejected_cell_ids}
                for matches in (correct, followed)
            )
        is_rounding_sensitive = step.type is StepType.NUMBERS and rounding_strategies.is_rounding_sensitive(step)
        return StepEvaluation(matcher, key, student, correct, followed, is_rounding_sensitive, is_thorough)

    def _resolve_choices(self, evaluation: StepEvaluation) -> tuple[Versions, Versions, bool]:
        """Return the key's and the student's value of a choice step, and whether the student's was replaced."""
        step, correct = evaluation.matcher.step, evaluation.correct
        key_choices = [
            correct[cell][0] if cell in correct else self._select_option(cell, options, is_student=False)
            for cell, options in enumerate(self._list_key_options(evaluation))
        ]
        expected = list(key_choices)
        if evaluation.student is not evaluation.key:
            for cell, options in enumerate(_list_options(evaluation, is_student=True)):
                selected = evaluation.followed[cell][0] if cell in evaluation.followed else key_choices[cell]
                if cell in evaluation.matcher.readings:
                    expected[cell] = selected if selected in options else options[0]
                else:
                    ordered_options = sorted(options, key=partial(ne, selected))
                    expected[cell] = self._select_option(cell, ordered_options, is_student=True)
        student, as_written = step_outputs.resolve_student_choices(evaluation, expected)
        if step.conditional_method and as_written and evaluation.incorrect:
            conditional_result = propagation.call_exact(step.conditional_method, True, student)
            evaluation.followed |= evaluation.matcher.match_result(conditional_result, evaluation.incorrect)
        key = Versions.from_exact(step.pack_values(key_choices))
        return key, key if student == key.exact else Versions.from_exact(student), not as_written

    def _list_key_options(self, evaluation: StepEvaluation) -> Sequence[Sequence[Any]]:
        """Return each cell's correct options. For an optional step, the previous round's choice comes first."""
        step, options = evaluation.matcher.step, _list_options(evaluation, is_student=False)
        if not step.is_optional:
            return options
        previous_step = next(other for other in reversed(self.step_outputs) if other.name == step.name)
        previous_choices = step.unpack_value(self.step_outputs[previous_step].key.exact)
        return [sorted(tied, key=partial(ne, choice)) for tied, choice in zip(options, previous_choices, strict=True)]

    def _select_option(self, cell: int, options: Sequence[Any], *, is_student: bool) -> Any:
        """Record an open tie in `cell`, and return the option that this branch takes."""
        if len(options) == 1:
            return options[0]
        tie = (len(self.steps) - 1, cell, is_student)
        self._step_ties[tie] = len(options)
        return options[self.sides.get(tie, 0) % len(options)]


def _mark_cell(evaluation: StepEvaluation, index: int, unreadable: str, student: AnyVersions) -> CellMark:
    """Return the mark of a cell that does not match the key."""
    step, readings, decimals = evaluation.matcher
    if index in evaluation.followed:
        return FOLLOW_THROUGH
    if unreadable:
        return CellMark(Verdict.UNREADABLE, reason=unreadable)
    if index in readings:
        if step.part_marks:
            expected = step.unpack_value(select_correct_value(step, evaluation.key))[index]
            return CellMark(Verdict.WRONG, partial_credit=round(step.part_marks(readings[index][0], expected), 4))
        return WRONG
    if not step.is_optional:
        return BLANK
    implied = Matcher(step, {index: (step.unpack_value(student.exact)[index],)}, decimals)
    return CORRECT if implied.match_result(evaluation.key, [index]) else FOLLOW_THROUGH


def _measure_error(evaluation: StepEvaluation) -> StepError | None:
    """Return the count and the size of the step's incorrect cells, or None if it has none."""
    step, readings, _ = evaluation.matcher
    if not (incorrect := evaluation.incorrect):
        return None
    if step.type is not StepType.NUMBERS:
        return StepError(len(incorrect), len(incorrect))
    differences = np.ravel(evaluation.student)[incorrect] - [readings[index][0] for index in incorrect]
    return StepError(len(incorrect), float(np.fmin(differences @ differences, np.inf)) or 1.0)


def _list_options(evaluation: StepEvaluation, *, is_student: bool) -> Sequence[Sequence[Any]]:
    """Return each cell's correct options. For a blank cell they include those that tie after rounding."""
    step, readings, _ = evaluation.matcher
    exact = evaluation.student if is_student else evaluation.key
    if step.type is StepType.RANGE:
        return [[select_correct_value(step, exact)]]
    if len(readings) == len(step.cells) > 0:
        return step.list_options(exact)
    exact_options, *rounded_options = map(
        step.list_options, evaluation.matcher.iterate_results(step.method, is_student, exact)
    )
    if all(options == exact_options for options in rounded_options):
        return exact_options
    return [list(dict.fromkeys(chain(*options))) for options in zip(exact_options, *rounded_options, strict=True)]
