"""Find the numbers that only a rounding strategy used nowhere else on the sheet can explain.

A large value amplifies rounding, so some strategy gives almost any slip of 10 units. The walk accepts them all.
This pass compares each such cell with the student's other cells, earlier and later. docs/marking.md has examples.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from itertools import batched, chain

import numpy as np

from exercises.marking import propagation, rounding_strategies
from exercises.marking.matching import Matcher
from exercises.marking.metering import call_counter
from exercises.marking.rounding import MAX_FREE_DEVIATION
from exercises.marking.step_outputs import StepEvaluation
from exercises.notation import get_last_digit_unit
from exercises.steps import Method, RoundedMethod
from reference.arrays import Bools

MAX_COMPARED_STEPS = 8  # consecutive steps of one name that are evidence for each other
MAX_CALL_COUNT = 600  # see metering; the cells that are not compared by then keep their credit


def find_inconsistent_cells(evaluations: Sequence[StepEvaluation]) -> set[str]:
    """Return the ids of the credited cells that are slips, given how the student rounds in the other cells."""
    groups: dict[str | None, list[StepEvaluation]] = defaultdict(list)  # by step name, or None for the sums of squares
    for evaluation in evaluations:
        step = evaluation.matcher.step
        if RoundedMethod in map(type, step.alternatives) and (evaluation.correct or evaluation.followed):
            groups[None if step.consistent_rounding else step.name].append(evaluation)
    cell_ids: set[str] = set()
    max_call_total = call_counter.total + MAX_CALL_COUNT
    for group in chain.from_iterable(batched(steps, MAX_COMPARED_STEPS, strict=False) for steps in groups.values()):
        if call_counter.total < max_call_total:
            cell_ids.update(_compare_steps(group, evaluations))
    return cell_ids


def _compare_steps(group: Sequence[StepEvaluation], evaluations: Sequence[StepEvaluation]) -> list[str]:
    """Return the ids of the inconsistent cells in `group`, which is part of the sheet's `evaluations`."""
    deviating = [_list_deviating_cells(evaluation) for evaluation in group]
    if not any(deviating):
        return []
    is_truncation_excluded = any(evaluation.shows_rounding_up for evaluation in evaluations)
    if group[0].matcher.step.consistent_rounding:
        fits = np.hstack([_fit_any_route(evaluation, is_truncation_excluded) for evaluation in group])
    else:
        fits = _fit_each_route(group, list(map(bool, deviating)).index(True), is_truncation_excluded)
    columns = {
        evaluation.matcher.step.cells[index].id: index in indices
        for evaluation, indices in zip(group, deviating, strict=True)
        for index in evaluation.credited
    }
    is_deviating = np.array(list(columns.values()))
    return [cell_id for column, cell_id in enumerate(columns) if _is_outlier(fits, is_deviating, column)]


def _remove_margin(matcher: Matcher, route: Method) -> Matcher:
    """Return `matcher` without a sum of squares' extra unit of tolerance, unless `route` has such a sum as input."""
    step = matcher.step
    takes_sum = any(source.is_rounding_sensitive for source in propagation.list_sources(route))
    if step.has_hidden_rounding and step.consistent_rounding and not takes_sum:
        return matcher._replace(step=replace(step, has_hidden_rounding=False))
    return matcher


def _list_input_flags(route: Method) -> tuple[bool, ...]:
    """Return the values of `is_student` for which `route` has distinct inputs."""
    return (False, True) if propagation.has_diverged(route) else (False,)


def _list_deviating_cells(evaluation: StepEvaluation) -> list[int]:
    """Return the credited cells beyond MAX_FREE_DEVIATION that need a rounding inside the formula."""
    matcher, step = evaluation.matcher, evaluation.matcher.step
    max_deviation = MAX_FREE_DEVIATION * get_last_digit_unit(matcher.decimals)
    key = np.asarray(evaluation.key).ravel().tolist()
    credited = evaluation.credited.items()
    written = {index: number for index, (number, _) in credited if abs(number - key[index]) > max_deviation}
    pending = set(written)
    for route in step.methods if pending else ():
        for is_student in _list_input_flags(route) if pending else ():
            if is_student:
                exact = np.ravel(propagation.call_exact(route, is_student))
                pending -= {index for index in pending if abs(written[index] - exact[index]) <= max_deviation}
            if pending and propagation.is_inexact(route, is_student):
                # In a linkage update, the range of the carried digits is one more route to be consistent with.
                is_mixed = step.consistent_rounding and type(route) is not RoundedMethod
                route_matcher = _remove_margin(matcher, route)
                pending -= route_matcher.match_method(route, is_student, pending, allow_mixed=is_mixed).keys()
    return list(pending)


def _fit_route(evaluation: StepEvaluation, route: Method, is_truncation_excluded: bool) -> Bools:
    """Return whether each strategy (row) gives each credited cell (column) on `route`."""
    matcher, cells = _remove_margin(evaluation.matcher, route), list(evaluation.credited)
    truncating_ids = rounding_strategies.list_truncating_strategies(matcher.decimals)
    fits = np.zeros((truncating_ids.stop, len(cells)), dtype=bool)
    written = np.array([number for number, _ in evaluation.credited.values()])
    for is_student in _list_input_flags(route):
        if type(route) is not RoundedMethod:  # it has no stage to round at, so every strategy gives the same
            matches = matcher.match_method(route, is_student, cells)
            fits |= [index in matches for index in cells]
        if rounding_strategies.depends_on_strategy(route):
            ids, is_match, _ = matcher.match_strategies(route, is_student, np.shape(evaluation.key), cells, written)
            np.logical_or.at(fits, ids, is_match)
    return fits[: truncating_ids.start] if is_truncation_excluded else fits


def _fit_any_route(evaluation: StepEvaluation, is_truncation_excluded: bool) -> Bools:
    """Return whether each strategy (row) gives each credited cell (column) on any route of a sum of squares.

    Strategy 0 is the step's main method.
    """
    routes = evaluation.matcher.step.alternatives
    fits: Bools = np.any([_fit_route(evaluation, route, is_truncation_excluded) for route in routes], axis=0)
    return fits


def _fit_each_route(group: Sequence[StepEvaluation], first_index: int, is_truncation_excluded: bool) -> Bools:
    """Return whether each pair of route and strategy (row) gives each credited cell (column) of the steps in `group`.

    The routes that fit `group[first_index]` best come first, and the rest are omitted once a row fits every cell.
    """

    @cache
    def fit_step(step_index: int, route_index: int) -> Bools:
        evaluation = group[step_index]
        return _fit_route(evaluation, evaluation.matcher.step.methods[route_index], is_truncation_excluded)

    route_indices = range(min(len(evaluation.matcher.step.methods) for evaluation in group))
    blocks = []
    for route_index in sorted(route_indices, key=lambda index: -fit_step(first_index, index).sum(axis=1).max()):
        blocks.append(np.hstack([fit_step(step_index, route_index) for step_index in range(len(group))]))
        if blocks[-1].all(axis=1).any():
            break
    return np.vstack(blocks)


def _is_outlier(fits: Bools, is_deviating: Bools, column: int) -> bool:
    """Return whether the deviating cell `column` is inconsistent with the rounding strategy that `fits` best.

    That is so if the best rows all miss `column`, and for one of them no row adds both `column` and a second column.
    Between rows that fit equally many columns, the one with fewer deviating columns is better.
    """
    if not is_deviating[column]:
        return False
    scores = fits @ (fits.shape[1] + ~is_deviating)
    best_rows = fits[scores == scores.max()]
    if best_rows[:, column].any():
        return False
    added_counts = fits[fits[:, column]].astype(int) @ ~best_rows.T
    return bool((added_counts <= 1).all(axis=0).any())
