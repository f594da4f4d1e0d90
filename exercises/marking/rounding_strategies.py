"""The results of a route worked by hand: one for each rounding strategy, and nothing between them.

A strategy says what the student does at each of a calculation's three stages (keep all digits, round or truncate),
and whether earlier results are carried as written or with all their digits.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from exercises.marking import propagation
from exercises.marking.metering import CALLS_PER_STRATEGY_BATCH, call_counter
from exercises.marking.propagation import EXACT, TRUNCATED, VISIBLE, WRITTEN, PropagatedValue, list_sources
from exercises.marking.rounding import round_half_down, round_half_up, truncate_values
from exercises.steps import Method, RoundedMethod, RoundingFunction, Roundings, Step, keep_values
from reference.arrays import Floats, Ints

type Rounder = Callable[..., Floats]
type Shape = tuple[int, ...]
STAGE_COUNT = len(Roundings._fields)


class StrategyResults(NamedTuple):
    """One row for each strategy. `low` and `high` differ only where a value on the way ends in an exact half."""

    strategy_ids: Ints  # equal for rows that differ only in their route, or in how inputs are carried
    low: Floats
    high: Floats


def _list_stage_functions(decimals: int, rounder: Rounder) -> list[RoundingFunction]:
    """Return what a student may do at one stage. One who rounds may also keep one more decimal place."""
    decimal_counts = [decimals] if rounder is truncate_values else [decimals, decimals + 1]
    return [keep_values, *(partial(rounder, decimals=count) for count in decimal_counts)]


@cache
def list_strategies(decimals: int, rounder: Rounder) -> list[Roundings]:
    """Return each combination of stage functions for a student who uses `rounder`."""
    return [Roundings(*stages) for stages in product(_list_stage_functions(decimals, rounder), repeat=STAGE_COUNT)]


@cache
def _build_stacking_roundings(decimals: int, rounder: Rounder) -> tuple[Roundings, int]:
    """Return Roundings whose stages each add a leading axis of variants, and the number of combinations."""
    functions = _list_stage_functions(decimals, rounder)

    def apply_all(values: Floats) -> Floats:
        return np.array([function(values) for function in functions])

    return Roundings(*[apply_all] * STAGE_COUNT), len(functions) ** STAGE_COUNT


def list_truncating_strategies(decimals: int) -> range:
    """Return the ids that `compute_results` gives to the strategies that truncate."""
    first_id = _build_stacking_roundings(decimals, round_half_up)[1]
    return range(first_id, first_id + _build_stacking_roundings(decimals, truncate_values)[1])


def is_rounding_sensitive(step: Step) -> bool:
    """Return whether `step`, or a step that it takes numbers from, has `consistent_rounding`."""
    if step.consistent_rounding:
        return True
    for route in step.methods:  # plain loops, since every sheet pays for this at every step
        for value in route.inputs:
            if type(value) is PropagatedValue and value.is_rounding_sensitive:
                return True
    return False


def depends_on_strategy(method: Method) -> bool:
    """Return whether `method` rounds at its stages, or takes the hidden results of a method that does."""
    return type(method) is RoundedMethod or any(
        source.is_rounding_sensitive and source.hidden for source in list_sources(method)
    )


def compute_results(routes: Sequence[Method], is_student: bool, decimals: int, shape: Shape) -> StrategyResults:
    """Return the results of `routes`, each of `shape`, under every rounding strategy."""
    sources = [source for route in routes for source in list_sources(route)]
    is_inexact = any(propagation.is_inexact(route, is_student) for route in routes)
    other_versions = [EXACT] if is_inexact or any(source.is_rounding_sensitive for source in sources) else []
    if is_inexact and any(type(source.key) is propagation.DerivedVersions for source in sources):
        other_versions.append(VISIBLE)  # a derived value, such as a linkage matrix, mixes visible and hidden numbers
    ids, lows, highs = [], [], []
    first_id = 0
    for rounders, written_version in (((round_half_up, round_half_down), WRITTEN), ((truncate_values,), TRUNCATED)):
        for route, version in product(routes, (written_version, *other_versions)):
            batches = (_evaluate_routes(route, is_student, decimals, rounder, version, shape) for rounder in rounders)
            for results in zip(*batches, strict=True):
                ids.append(first_id + np.arange(len(results[0])))
                lows.append(np.minimum(results[0], results[-1]))
                highs.append(np.maximum(results[0], results[-1]))
        first_id += _build_stacking_roundings(decimals, rounders[0])[1]
    return StrategyResults(np.concatenate(ids), np.concatenate(lows), np.concatenate(highs))


def compute_range(methods: Sequence[Method], is_student: bool, decimals: int, shape: Shape) -> list[Floats]:
    """Return the lowest and the highest results of `methods` for a student who carries values as written."""
    batches: list[Floats] = []
    for method, (rounder, version) in product(methods, ((round_half_up, WRITTEN), (truncate_values, TRUNCATED))):
        batches += _evaluate_routes(method, is_student, decimals, rounder, version, shape)
    results = np.concatenate(batches)
    return [results.min(axis=0), results.max(axis=0)]


def _evaluate_routes(
    method: Method, is_student: bool, decimals: int, rounder: Rounder, version: int, shape: Shape
) -> Iterator[Floats]:
    """Yield an array with a row for each strategy, for each combination of routes to the hidden inputs of `method`."""
    roundings, strategy_count = _build_stacking_roundings(decimals, rounder)
    function = partial(method.rounding, roundings) if type(method) is RoundedMethod else method.function
    alternatives = [_list_input_values(value, is_student, decimals, rounder, version) for value in method.inputs]
    for arguments in product(*alternatives):
        varying = [values for values in arguments if len(values) > 1]
        call_counter.total += CALLS_PER_STRATEGY_BATCH + len(varying) * strategy_count // 2
        if not varying:
            results = np.reshape(function(*(values[0] for values in arguments)), (-1, *shape))
            yield results[np.arange(max(strategy_count, len(results))) % len(results)]
            continue
        rows, results_by_inputs = [], {}
        for strategy in range(strategy_count):
            key = tuple(values[strategy].tobytes() for values in varying)
            if key not in results_by_inputs:
                results = function(*(values[strategy % len(values)] for values in arguments))
                results_by_inputs[key] = np.asarray(results).reshape(-1, *shape)
            rows.append(results_by_inputs[key][strategy % len(results_by_inputs[key])])
        yield np.array(rows)


def _list_input_values(source: Any, is_student: bool, decimals: int, rounder: Rounder, version: int) -> list[Any]:
    """Return the alternatives for one input. Each is a single value in a list, or has a row for each strategy."""
    if type(source) is not PropagatedValue:
        return [[source]]
    versions = source.student if is_student else source.key
    value = versions[version]
    if source.hidden is None:
        # After a route by hand, the calculator holds a number close to the written one, not to the exact one.
        return [[value], [versions[WRITTEN]]] if source.is_rounding_sensitive and version == EXACT else [[value]]
    step, mask = source.hidden
    if not source.is_rounding_sensitive:
        if version == EXACT or not step.alternatives:
            return [[value]]
        by_route = (route.function(*propagation.get_inputs(route, is_student, version)) for route in step.methods)
        return [[np.where(mask, rounder(results, decimals), value)] for results in by_route]
    # The RoundedMethod routes of such a step include the strategy that rounds nothing, which is its plain method.
    routes = step.alternatives if step.consistent_rounding else step.methods
    return [
        np.where(mask, results if version == EXACT else rounder(results, decimals), value)
        for route in routes
        for results in _evaluate_routes(route, is_student, decimals, rounder, version, mask.shape)
    ]
