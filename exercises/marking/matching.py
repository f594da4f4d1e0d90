"""Match the cells of a step against the results of a method."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from exercises.formats import FreeCluster
from exercises.marking import propagation, rounding_strategies
from exercises.marking.label_matching import match_labels
from exercises.marking.rounding import MAX_FREE_DEVIATION, match_intervals, matches_value
from exercises.notation import get_last_digit_unit
from exercises.steps import Method, RoundedMethod, Step, StepType
from reference.arrays import Bools, Floats, Ints, compute_tolerance

Readings = Mapping[int, tuple[Any, ...]]  # by cell index, for the cells that could be read
Match = tuple[Any, Any]  # the reading that agreed, and the method's value that it stands for


class Matcher(NamedTuple):
    """A step with its parsed cells and the number of decimal places required."""

    step: Step
    readings: Readings
    decimals: int

    def match_method(
        self, method: Method, is_student: bool, cells: Collection[int], exact: Any = None, *, allow_mixed: bool = True
    ) -> dict[int, Match]:
        """Return the `cells` that match `method`, however its inputs were rounded.

        `exact` is its result on exact inputs, if already known. Without `allow_mixed`, the inputs are tried only all
        exact or all as written, which is much faster.
        """
        matches: dict[int, Match] = {}
        exact = propagation.call_exact(method, is_student) if exact is None else exact
        for computed in self.iterate_results(method, is_student, exact):
            pending = [cell for cell in cells if cell not in matches] if matches else cells
            matches |= self.match_result(computed, pending)
            if len(matches) == len(cells):
                return matches
        if self.step.type is not StepType.NUMBERS or not allow_mixed:
            return matches
        is_plain = type(method) is not RoundedMethod
        if self.step.has_hidden_rounding or (is_plain and propagation.is_inexact(method, is_student)):
            matches |= self._match_range(method, is_student, exact, set(cells) - matches.keys())
        return matches

    def match_rounded(self, methods: Sequence[Method], is_student: bool, cells: Collection[int]) -> dict[int, Match]:
        """Return the `cells` of a numeric step that one rounding strategy gives on any of `methods`."""
        matches: dict[int, Match] = {}
        for method in filter(rounding_strategies.depends_on_strategy, methods):
            exact = np.asarray(propagation.call_exact(method, is_student), dtype=float)
            if not (candidates := self._filter_near(exact, set(cells) - matches.keys())):
                continue
            indices = [cell for cell in candidates for _ in self.readings[cell]]
            written = np.array([number for cell in candidates for number in self.readings[cell]])
            _, is_match, results = self.match_strategies(method, is_student, exact.shape, indices, written)
            for column in np.flatnonzero(is_match.any(axis=0)).tolist():
                matches[indices[column]] = (written.item(column), results.item(is_match[:, column].argmax(), column))
        return matches

    def match_strategies(
        self, method: Method, is_student: bool, shape: tuple[int, ...], indices: list[int], written: Floats
    ) -> tuple[Ints, Bools, Floats]:
        """Compare the numbers `written` in the cells `indices` with `method` under every rounding strategy.

        Return each row's strategy id, whether the row matches each number, and the row's results.
        """
        u = get_last_digit_unit(self.decimals)
        ids, low, high = rounding_strategies.compute_results([method], is_student, self.decimals, shape)
        low, high = (bound.reshape(len(ids), -1)[:, indices] for bound in (low, high))
        # The digits that the student carried behind a rounded input are unknown.
        has_own_stages = type(method) is RoundedMethod and not self.step.consistent_rounding
        margin = u * (self.step.has_hidden_rounding or (has_own_stages and propagation.is_inexact(method, is_student)))
        # One coefficient that ends in an exact half gives two results. The many terms of a sum give any in between.
        is_wide = (high - low > MAX_FREE_DEVIATION * u) & (not self.step.consistent_rounding)
        is_match = match_intervals(written, low - margin, np.where(is_wide, low, high) + margin, u)
        if is_wide.any():
            is_match |= match_intervals(written, high - margin, high + margin, u)
        return ids, is_match, high

    def match_result(self, computed: Any, cells: Collection[int]) -> dict[int, Match]:
        """Return the `cells` that match `computed`, one result of a method."""
        step, readings, u = self.step, self.readings, get_last_digit_unit(self.decimals)
        if step.type is StepType.NUMBERS:
            # `max_gap` only avoids the call for most incorrect cells. It exceeds the float error of values up to 1e9.
            values, half, max_gap = np.asarray(computed).ravel().tolist(), u / 2, max(u, 0.01)
            return {
                cell: (written, values[cell])
                for cell in cells
                for written in readings[cell]
                if (gap := abs(written - values[cell])) <= half
                or (gap < max_gap and matches_value(written, values[cell], u))
            }
        if step.type is StepType.RANGE:
            low, high = computed
            return {
                cell: (written, written)
                for cell in cells
                for written in readings[cell]
                if matches_value(written, low, u) or low <= written < high - compute_tolerance(high)
            }
        if step.type is StepType.PARTITION:
            return self.match_relabelled(computed, cells)
        options = step.list_options(computed)
        return {cell: (written, written) for cell in cells for written in readings[cell] if written in options[cell]}

    def match_relabelled(self, options: Any, cells: Collection[int]) -> dict[int, Match]:
        """Return the `cells` that match `options` after the column's clusters are relabelled."""
        labels = {cell: readings[0] for cell, readings in self.readings.items()}
        cluster = self.step.cells[0].format
        matches = match_labels(labels, options, isinstance(cluster, FreeCluster) and cluster.noise)
        return {cell: (matches[cell], matches[cell]) for cell in cells if cell in matches}

    def iterate_results(self, method: Method, is_student: bool, exact: Any) -> Iterator[Any]:
        """Yield the results of `method` on exact inputs, and on rounded inputs if those differ."""
        yield exact
        if propagation.is_inexact(method, is_student) and not self.step.unrounded:
            yield method.function(*propagation.get_inputs(method, is_student, propagation.WRITTEN))
            if self.step.type is not StepType.NUMBERS:
                yield method.function(*propagation.get_inputs(method, is_student, propagation.TRUNCATED))

    def _filter_near(self, values: Floats, cells: Collection[int]) -> list[int]:
        """Return the `cells` close enough to `values` for rounding to explain. Trying each rounding is slow."""
        max_gap, value = 30 * get_last_digit_unit(self.decimals), values.item
        return [c for c in cells if any(abs(w - value(c)) < max_gap + abs(value(c)) / 10 for w in self.readings[c])]

    def _match_range(self, method: Method, is_student: bool, exact: Any, cells: Collection[int]) -> dict[int, Match]:
        """Return the `cells` within the bounds of `method` when each input is rounded independently."""
        values = np.asarray(exact, dtype=float)
        if not (cells := self._filter_near(values, cells)):
            return {}
        low, high = propagation.compute_bounds(method, is_student, values)
        u = get_last_digit_unit(self.decimals)
        margin = u if self.step.has_hidden_rounding else 0
        return {
            cell: (written, values.flat[cell])
            for cell in cells
            for written in self.readings[cell]
            if low.item(cell) <= high.item(cell)  # False if either is NaN
            and matches_value(written, min(max(written, low.item(cell) - margin), high.item(cell) + margin), u)
        }
