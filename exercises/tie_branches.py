"""Bound the number of tie branches that the marker may have to search, when a problem is read or generated.

A tie in a step without cells is invisible on the sheet, so the marker finds the student's option by search. It always
tries `compute_branch_limit` branches, and `validate_tie_branches` rejects a problem that has more.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from exercises.errors import InputError
from exercises.problem import Problem
from exercises.sheet import Sheet
from exercises.steps import Step, StepType
from exercises.text import Text
from reference.arrays import MAX_LISTED_OPTIONS, Floats, TiedOptions, truncate_decimals

MAX_SEARCH_SIZE = 2000  # branches times the size of each; one unit takes the marker up to 0.2 ms of CPU
BRANCH_OVERHEAD = 10  # the size of evaluating the incorrect step that ends a branch

type Walk = Callable[[Problem, Sheet], None]


def compute_branch_limit(sheet: Sheet) -> int:
    """Return the number of branches that the marker guarantees to try on `sheet`. It is lower for larger sheets."""
    point_count = len(getattr(sheet.problem, "names", ()))
    size = sum(1 + point_count / 80 + len(step.cells) / 40 for step in sheet.steps)
    return max(1, int(MAX_SEARCH_SIZE / (size + BRANCH_OVERHEAD)))


def is_internal_choice(step: Step) -> bool:
    """Return whether `step` is a single choice that no sheet shows. The marker tries all of its options."""
    return step.type is StepType.CHOICE and not step.name


class TieBound(NamedTuple):
    max_branch_count: int | None  # None for one internal choice, whose options need only be listed in full
    last_step_index: int  # of the last hidden choice; later ties need no search


def compute_tie_bound(sheet: Sheet) -> TieBound | None:
    """Return the bound for problems with the layout `sheet`, or None if they need none.

    They need one if a hidden choice precedes a step that is asked for.
    """
    last_index = max(index for index, step in enumerate(sheet.steps) if step.is_required)
    indices = [
        index
        for index, step in enumerate(sheet.steps[:last_index])
        if not step.is_required and step.type not in (StepType.NUMBERS, StepType.RANGE)
    ]
    if not indices:
        return None
    is_internal = len(indices) == 1 and is_internal_choice(sheet.steps[indices[0]])
    return TieBound(None if is_internal else compute_branch_limit(sheet), indices[-1])


def validate_tie_branches(problem: Problem, bound: TieBound | None, walk: Walk) -> None:
    """Raise InputError if `problem` has more branches than `bound` allows, up to its last hidden choice.

    Ties that have cells count too, because each of their options can lead to different hidden ties.
    """
    if bound is None:
        return
    limit, last_step_index = bound
    branch_count = 1
    pending_prefixes: list[list[int]] = [[]]
    while pending_prefixes:
        prefix = pending_prefixes.pop()
        sheet = _BranchSheet(problem, prefix, last_step_index)
        with suppress(_StopWalkError), np.errstate(all="ignore"):
            walk(problem, sheet)
        if sheet.truncated_indices and (limit or last_step_index in sheet.truncated_indices):
            raise _build_error(MAX_LISTED_OPTIONS - 1)
        if limit is None:
            return
        # Each tie after the prefix took its first option. Each of its other options starts a new branch.
        for index, option_count in enumerate(sheet.option_counts[len(prefix) :]):
            branch_count += option_count - 1
            if branch_count > limit:
                raise _build_error(limit)
            pending_prefixes += ([*prefix, *[0] * index, option] for option in range(1, option_count))


def _build_error(limit: int) -> InputError:
    return InputError(
        Text(
            "ties give this problem too many correct solutions to mark (the limit is {limit}) when some "
            "choices have no cells; add those steps to `ask`, or use fewer rounds or data with fewer ties",
            limit=limit,
        )
    )


class _StopWalkError(Exception):
    """Ends a walk after its last hidden choice."""


class _Variants(list[Any]):
    """A step's output if numbers are exact, rounded, or truncated; after visible numbers, also for two mixtures.

    The mixtures round or truncate each number to an even last digit, and to an odd one. Numbers that a student can
    write as equal are equal in one of the two, so they contain every tie of every other mixture.
    """

    def get_variant(self, index: int) -> Any:
        """Return variant `index`. Without visible numbers, a mixture is the rounded variant."""
        return self[index if index < len(self) else 1]


class _BranchSheet(Sheet):
    """Solves a problem with the option indices of `prefix` at its first ties, and the first option at later ones."""

    def __init__(self, problem: Problem, prefix: Sequence[int], last_step_index: int) -> None:
        super().__init__(problem)
        self.option_counts: list[int] = []  # of each tie so far, including those that only rounding causes
        self.truncated_indices: set[int] = set()  # of the steps with more options than they list
        self._option_indices = iter(prefix)
        self._last_step_index = last_step_index

    def derive_value(self, function: Callable[..., Any], *inputs: Any) -> Any:
        if not (counts := [len(value) for value in inputs if type(value) is _Variants]):
            return function(*inputs)
        return _Variants(
            function(*(value.get_variant(index) if type(value) is _Variants else value for value in inputs))
            for index in range(max(counts))
        )

    def run_step(self, step: Step) -> Any:
        output = self.derive_value(step.method.function, *step.method.inputs)
        results = output if type(output) is _Variants else (output,)
        if step.type is StepType.NUMBERS:
            return self._round_numbers([np.asarray(result, dtype=float) for result in results], step.is_required)
        if step.type is StepType.RANGE:
            return float(results[0][0])
        if any(isinstance(result, TiedOptions) and result.is_truncated for result in results):
            self.truncated_indices.add(len(self.steps) - 1)
        options_by_cell = zip(*map(step.list_options, results), strict=True)
        choices = [self._select_option(list(dict.fromkeys(chain(*options)))) for options in options_by_cell]
        if len(self.steps) > self._last_step_index:
            raise _StopWalkError
        return step.pack_values(choices)

    def _round_numbers(self, results: Sequence[Floats], is_visible: bool) -> Floats | _Variants:
        """Return the exact, rounded, truncated and mixed variants of `results`, or one array if none differs."""
        exact, from_rounded, from_truncated, *mixtures = results if len(results) > 1 else [*results] * 3
        decimals = self.problem.decimals
        truncated = truncate_decimals(from_truncated, decimals, 0)
        if len(results) == 1 and np.array_equal(exact, truncated):
            return exact
        variants = _Variants([exact, truncate_decimals(from_rounded, decimals, 0.5), truncated])
        for parity, values in enumerate(mixtures or [exact, exact] * is_visible):
            rounded = truncate_decimals(values, decimals, 0.5)
            is_rounded = np.rint(rounded * 10**decimals) % 2 == parity if is_visible else True
            variants.append(np.where(is_rounded, rounded, truncate_decimals(values, decimals, 0)))
        return variants

    def _select_option(self, options: Sequence[Any]) -> Any:
        """Return the option that this branch takes, and record the number of `options` if they tie."""
        if len(options) == 1:
            return options[0]
        self.option_counts.append(len(options))
        return options[next(self._option_indices, 0)]
