"""Build the output of an evaluated step: the key's value on the student's branch, and the student's."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from exercises.formats import PointSet
from exercises.marking import propagation, rounding_strategies
from exercises.marking.matching import Match, Matcher
from exercises.marking.propagation import HiddenValues, LazyVersions, Versions
from exercises.notation import get_last_digit_unit
from exercises.steps import RoundedMethod, StepType
from reference.arrays import Floats, compute_tolerance

type Matches = Mapping[int, Match]  # by cell index


@dataclass
class StepEvaluation:
    """A step's matched cells, with its method's results on the key's and the student's inputs."""

    matcher: Matcher
    key: Any
    student: Any  # `key` itself while the student's inputs are the key's
    correct: Matches
    followed: dict[int, Match]
    is_rounding_sensitive: bool  # a rounding strategy may have changed its values
    is_thorough: bool  # False once the sheet has used up marker.MAX_ERROR_COST

    @property
    def credited(self) -> Matches:
        """The matches of the correct and the follow-through cells, by cell index."""
        return {**self.correct, **self.followed}

    @property
    def incorrect(self) -> list[int]:
        """The indices of the parsed cells that are neither correct nor follow-through. Blank cells are excluded."""
        if len(self.correct) == len(self.matcher.readings):
            return []
        return [cell for cell in self.matcher.readings if cell not in self.correct and cell not in self.followed]

    @property
    def shows_rounding_up(self) -> bool:
        """Whether a correct number with exact inputs is rounded away from zero, which truncation never does."""
        step = self.matcher.step
        has_stages = step.has_hidden_rounding or RoundedMethod in map(type, step.alternatives)
        if step.type is not StepType.NUMBERS or has_stages or propagation.is_inexact(step.method, False):
            return False
        return any(abs(written) > abs(value) + compute_tolerance(value) for written, value in self.correct.values())

    @property
    def is_constant(self) -> bool:
        """Whether one value fills the step and is incorrect in several cells. Later steps do not follow it.

        Sets are exempt: a mistake in the rule for Eps can leave every neighbourhood empty.
        """
        step, readings, _ = self.matcher
        has_one_value = len(self.incorrect) > 1 and len(set(readings.values())) == 1
        return has_one_value and not isinstance(step.cells[0].format, PointSet)

    @property
    def has_impossible_input(self) -> bool:
        """Whether the student may have worked from a value that the marker replaced. Errors then have no diagnosis."""
        return any(source.is_replaced for source in propagation.list_sources(self.matcher.step.method))


def build_number_outputs(evaluation: StepEvaluation) -> tuple[LazyVersions, LazyVersions]:
    """Return the key's and the student's versions of a numeric step."""
    step, readings, _ = evaluation.matcher
    key = np.asarray(evaluation.key, dtype=float)
    key_versions = _build_lazy_versions(evaluation, key, evaluation.correct, [], is_student=False)
    incorrect = [] if evaluation.is_constant else evaluation.incorrect
    slips = [cell for cell in incorrect if step.is_possible(readings[cell][0])]
    if evaluation.student is evaluation.key and not slips and not evaluation.followed:
        return key_versions, key_versions

    # The expected value replaces a blank, unreadable or impossible cell.
    student = np.where(np.isfinite(evaluation.student), evaluation.student, key)
    credited = evaluation.credited
    agreeing = evaluation.matcher.match_result(student, credited)
    for cell, (_, value) in credited.items():
        if cell not in agreeing:
            student.flat[cell] = value
    for cell in slips:
        student.flat[cell] = readings[cell][0]
    if not slips and not evaluation.followed and np.array_equal(student, key):
        return key_versions, key_versions
    return key_versions, _build_lazy_versions(evaluation, student, credited, slips, is_student=True)


def _build_lazy_versions(
    evaluation: StepEvaluation, exact: Floats, credited: Matches, slips: list[int], *, is_student: bool
) -> LazyVersions:
    arguments = evaluation, exact, credited, slips
    compute_versions = partial(_compute_versions, *arguments, is_student=is_student)
    return LazyVersions(exact, partial(_get_written_values, *arguments), compute_versions)


def _get_written_values(evaluation: StepEvaluation, exact: Floats, credited: Matches, slips: list[int]) -> Floats:
    """Return the step's credited numbers and slips, with NaN in the other cells."""
    values = [np.nan] * exact.size
    for cell, (written, _) in credited.items():
        values[cell] = written
    for cell in slips:
        values[cell] = evaluation.matcher.readings[cell][0]
    return np.array(values).reshape(exact.shape)


def _compute_versions(
    evaluation: StepEvaluation, exact: Floats, credited: Matches, slips: list[int], *, is_student: bool
) -> Versions:
    """Return the versions in which the numbers `exact` may propagate, given what is written."""
    step, _, decimals = evaluation.matcher
    if not evaluation.is_thorough:
        on_sheet = _get_written_values(evaluation, exact, credited, slips)
        written = np.where(np.isnan(on_sheet), exact, on_sheet)
        return Versions(exact, written, written, written, exact, written)
    has_hidden = len(credited) + len(slips) < exact.size
    inexact = [
        route
        for route in (step.method, *(step.alternatives if has_hidden else ()))
        if type(route) is not RoundedMethod and propagation.is_inexact(route, is_student)
    ]
    rounding_routes = [route for route in step.alternatives if type(route) is RoundedMethod]
    has_margin = (
        step.has_hidden_rounding
        or bool(rounding_routes)
        or any(propagation.is_inexact(route, is_student) for route in step.alternatives)
        or evaluation.is_rounding_sensitive
    )
    if not (has_hidden or inexact or has_margin or slips):
        values = exact.ravel().tolist()
        if all(written == values[cell] == round(written, decimals) for cell, (written, _) in credited.items()):
            return Versions.from_exact(exact)
    alternatives: list[Floats] = []
    for route in inexact:
        for version in propagation.INEXACT:
            alternatives.append(route.function(*propagation.get_inputs(route, is_student, version)))
        # This is slow, so it is limited to steps without cells and to blank sums of squares.
        if not step.is_required or (step.consistent_rounding and has_hidden):
            route_result = np.asarray(propagation.call_exact(route, is_student), dtype=float)
            alternatives += propagation.compute_bounds(route, is_student, route_result)
    u = get_last_digit_unit(decimals)
    if has_hidden and rounding_routes and not step.consistent_rounding:
        low, high = rounding_strategies.compute_range(rounding_routes, is_student, decimals, exact.shape)
        margin = u * bool(alternatives)  # as in Matcher.match_strategies
        alternatives = [*(alternatives or [exact, exact]), low - margin, high + margin]
    if has_hidden and step.has_hidden_rounding and not step.alternatives:
        alternatives = [*(alternatives or [exact, exact]), exact - u, exact + u]
    hidden = propagation.build_hidden_versions(exact, alternatives, decimals)
    if not slips and not credited:
        return hidden
    on_sheet = _get_written_values(evaluation, exact, credited, slips)
    is_uncertain = np.full(exact.shape, has_margin)
    if alternatives:
        is_uncertain |= (np.abs([*alternatives, on_sheet] - exact) > compute_tolerance(exact)).any(axis=0)
    is_uncertain.flat[slips] = True
    return propagation.build_written_versions(hidden, on_sheet, is_uncertain & ~np.isnan(on_sheet), decimals)


def find_hidden_values(evaluation: StepEvaluation) -> HiddenValues | None:
    """Return the numbers of the step that are not on the sheet, or None if it has none."""
    step, readings, _ = evaluation.matcher
    if step.type is not StepType.NUMBERS or len(readings) == len(step.cells) > 0:
        return None
    mask = np.ones(np.shape(evaluation.key), dtype=bool)
    mask.flat[list(readings)] = False
    return HiddenValues(step, mask)


def resolve_student_choices(evaluation: StepEvaluation, expected: Sequence[Any]) -> tuple[Any, bool]:
    """Return the student's value of a choice step, and whether it is the one written.

    `expected` replaces a written value from which no later step can be computed.
    """
    step, readings, _ = evaluation.matcher
    written = list(expected)
    if step.type is not StepType.PARTITION:  # a wrong free label has no meaning in the key's numbering
        for cell, cell_readings in readings.items():
            written[cell] = cell_readings[0]
    for cell, (matched, _) in evaluation.credited.items():
        written[cell] = matched
    if written == expected or (
        not evaluation.is_constant
        and (not step.is_usable or propagation.call_exact(step.is_usable, True, step.pack_values(written)))
    ):
        return step.pack_values(written), True
    return step.pack_values(expected), False
