"""A static answer key: one answer for each cell, and for a number every value that valid rounding can give."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from exercises.catalogue import get_kind
from exercises.formats import FreeCluster
from exercises.marking import propagation, rounding_strategies
from exercises.marking.propagation import HIGH, LOW, TRUNCATED, WRITTEN, HiddenValues, PropagatedValue, Versions
from exercises.marking.rounding import round_half_up, truncate_values
from exercises.notation import get_last_digit_unit
from exercises.problem import Problem
from exercises.sheet import Sheet
from exercises.solution import Solution, select_correct_value
from exercises.steps import Method, RoundedMethod, Step, StepType
from reference.arrays import Floats
from reference.dbscan import NOISE

Span = tuple[float, float]  # a closed interval of correct values


class FixedKey(NamedTuple):
    """A solution with the accepted intervals of its numeric cells."""

    solution: Solution  # its free clusters are numbered as they first appear
    spans: dict[Step, list[tuple[Span, ...]]]  # for each cell of the required steps that may be rounded
    has_tie: bool  # an answer depends on a tie, or on a choice that is sensitive to rounding


def build_fixed_key(problem: Problem) -> FixedKey:
    """Solve `problem`, and compute the accepted intervals and whether a tie affects an answer."""
    sheet = _KeySheet(problem)
    with np.errstate(all="ignore"):  # a rounded input may be 0
        get_kind(problem).walk(problem, sheet)
    return FixedKey(Solution(sheet, sheet.step_outputs, _get_exact_value), sheet.spans, sheet.has_tie)


def _get_exact_value(value: Any) -> Any:
    return value.key.exact if type(value) is PropagatedValue else value


class _KeySheet(Sheet):
    """A sheet that propagates values as the marker does for blank steps, and so accepts the same answers.

    The student value holds the widest range of any rounding strategy. Only choices read it, to detect whether they are
    sensitive to rounding.
    """

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self.step_outputs: dict[Step, PropagatedValue] = {}
        self.spans: dict[Step, list[tuple[Span, ...]]] = {}
        self.has_tie = False
        self._is_after_tie = False

    def derive_value(self, function: Callable[..., Any], *inputs: Any) -> PropagatedValue:
        method = Method(function, *inputs)
        key = propagation.apply_method(method, False)
        return PropagatedValue(key, propagation.apply_method(method, True) if propagation.has_diverged(method) else key)

    def run_step(self, step: Step) -> PropagatedValue:
        computed = propagation.call_exact(step.method, False)
        value = select_correct_value(step, computed)
        if step.type is StepType.NUMBERS:
            self.step_outputs[step] = self._propagate_numbers(step, value)
        else:
            if step.type is StepType.RANGE:
                self.spans[step] = [(_compute_range_span(computed[0], computed[1], self.problem.decimals),)]
            else:
                self._is_after_tie = self._is_after_tie or _can_tie(step, computed)
            if step.type is StepType.PARTITION:
                value = _renumber_clusters(step, value)
            versions = Versions.from_exact(value)
            self.step_outputs[step] = PropagatedValue(versions, versions)
        self.has_tie = self.has_tie or (self._is_after_tie and step.is_required)
        return self.step_outputs[step]

    def _propagate_numbers(self, step: Step, exact: Floats) -> PropagatedValue:
        """Return `exact` with its rounding bounds, and record the accepted intervals if `step` is required."""
        decimals = self.problem.decimals
        unit, is_sensitive = get_last_digit_unit(decimals), rounding_strategies.is_rounding_sensitive(step)
        perturbed_values: list[Floats] = []
        strategy_bounds: list[tuple[Floats, Floats]] = []
        for method in step.methods:
            if type(method) is not RoundedMethod and propagation.is_inexact(method, False):
                for version in propagation.INEXACT:
                    perturbed_values.append(method.function(*propagation.get_inputs(method, False, version)))
                start = exact if method is step.method else np.asarray(propagation.call_exact(method, False), float)
                perturbed_values += propagation.compute_bounds(method, False, start)
            if rounding_strategies.depends_on_strategy(method):
                _, low, high = rounding_strategies.compute_results([method], False, decimals, exact.shape)
                slack = unit * (not is_sensitive and propagation.is_inexact(method, False))
                strategy_bounds += zip(low - slack, high + slack, strict=True)
        key = widest = propagation.build_hidden_versions(exact, perturbed_values, decimals)
        minimums = maximums = exact[None]
        if perturbed_values:
            candidates = np.array([exact, *perturbed_values])
            candidates = np.where(np.isfinite(candidates), candidates, exact)
            minimums, maximums = candidates.min(axis=0, keepdims=True), candidates.max(axis=0, keepdims=True)
        if strategy_bounds:
            bounds = np.array(strategy_bounds)
            lows, highs = np.where(np.isfinite(bounds), bounds, exact).swapaxes(0, 1)
            minimums, maximums = np.concatenate([minimums, lows]), np.concatenate([maximums, highs])
            minimum, maximum = minimums.min(axis=0), maximums.max(axis=0)
            widest = key._replace(low=np.minimum(key.low, minimum), high=np.maximum(key.high, maximum))
            if not is_sensitive:  # as in the marker, later steps allow for the whole range
                key = widest
        if step.is_required:
            tolerance = unit * step.has_hidden_rounding
            self.spans[step] = _compute_spans(minimums - tolerance, maximums + tolerance, decimals)
        hidden = HiddenValues(step, np.ones(exact.shape, dtype=bool))
        return PropagatedValue(key, widest, is_rounding_sensitive=is_sensitive, hidden=hidden)


def _compute_spans(minimums: Floats, maximums: Floats, decimals: int) -> list[tuple[Span, ...]]:
    """Return each cell's accepted intervals. `minimums` and `maximums` have one row for each range of results.

    An interval extends half a unit past its rounded ends, to accept the same numbers with more digits.
    """
    bounds = np.array([minimums, maximums]).reshape(2, len(minimums), -1)
    truncated_bounds, rounded_bounds = truncate_values(bounds, decimals), round_half_up(bounds, decimals)
    half_unit = get_last_digit_unit(decimals) / 2
    lows = np.minimum(truncated_bounds[0], rounded_bounds[0]) - half_unit
    highs = np.maximum(truncated_bounds[1], rounded_bounds[1]) + half_unit
    if len(lows) == 1:
        return [(span,) for span in zip(lows[0].tolist(), highs[0].tolist(), strict=True)]
    cell_bounds = zip(lows.T.tolist(), highs.T.tolist(), strict=True)
    return [_merge_spans(sorted(set(zip(low, high, strict=True))), half_unit) for low, high in cell_bounds]


def _merge_spans(spans: Sequence[Span], gap: float) -> tuple[Span, ...]:
    """Merge the sorted `spans` that overlap or are less than `gap` apart."""
    merged_spans = [spans[0]]
    for low, high in spans[1:]:
        if low - merged_spans[-1][1] < gap:
            merged_spans[-1] = (merged_spans[-1][0], max(high, merged_spans[-1][1]))
        else:
            merged_spans.append((low, high))
    return tuple(merged_spans)


def _compute_range_span(low: float, high: float, decimals: int) -> Span:
    """Return the accepted interval for [low, high), where `low` may be rounded."""
    (((span_low, span_high),),) = _compute_spans(np.array([low]), np.array([low]), decimals)
    return span_low, max(span_high, high - get_last_digit_unit(decimals + 2))


def _can_tie(step: Step, computed: Any) -> bool:
    """Return whether a cell of `step` has several correct options, or rounding its inputs can change the options."""
    options = step.list_options(computed)
    if any(len(cell) > 1 for cell in options):
        return True
    if step.unrounded or not propagation.is_inexact(step.method, True):
        return False
    correct_options = list(map(list, options))
    return any(
        list(map(list, step.list_options(step.method.function(*inputs)))) != correct_options
        for inputs in _generate_perturbed_inputs(step.method)
    )


def _generate_perturbed_inputs(method: Method) -> Iterator[list[Any]]:
    """Yield the inputs of `method` rounded, truncated, and with each candidate at its maximum and the rest minimal."""
    yield propagation.get_inputs(method, True, WRITTEN)
    yield propagation.get_inputs(method, True, TRUNCATED)
    lows = propagation.get_inputs(method, True, LOW)
    for index, (low, high) in enumerate(zip(lows, propagation.get_inputs(method, True, HIGH), strict=True)):
        for raised in () if low is high else _raise_each_candidate(low, high):
            yield [*lows[:index], raised, *lows[index + 1 :]]


def _raise_each_candidate(low: Any, high: Any) -> list[Any]:
    """Return one copy of `low` for each index of its last axis, with that index taken from `high`."""
    if not (isinstance(low, np.ndarray) and low.ndim):
        return [high]
    return [np.where(candidate_mask, high, low) for candidate_mask in np.eye(low.shape[-1], dtype=bool)]


def _renumber_clusters(step: Step, labels: Sequence[int]) -> tuple[int, ...]:
    """Return `labels` numbered from 1 in order of first appearance, with noise unchanged."""
    cluster = step.cells[0].format
    has_noise = isinstance(cluster, FreeCluster) and cluster.noise
    order = list(dict.fromkeys(label for label in labels if not (has_noise and label == NOISE)))
    return tuple(order.index(label) + 1 if label in order else NOISE for label in labels)
