"""Array types, and comparisons that tolerate floating-point error."""

from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.int64]
Bools: TypeAlias = NDArray[np.bool_]
Group: TypeAlias = tuple[int, ...]  # point indices, ascending
Labels: TypeAlias = Sequence[int]  # each point's cluster index

MAX_LISTED_OPTIONS = 32


class TiedOptions(list[Group]):
    """Lists the first MAX_LISTED_OPTIONS of `options`. `in` also finds the rest, by calling `is_option`.

    All pairs of points can tie at every step, so listing them would take cubic time.
    """

    def __init__(self, options: Iterable[Group], is_option: Callable[[Group], bool]) -> None:
        super().__init__(islice(options, MAX_LISTED_OPTIONS))
        self._is_option = is_option

    @property
    def is_truncated(self) -> bool:
        """Whether the list has MAX_LISTED_OPTIONS elements, so that further options may be unlisted."""
        return len(self) == MAX_LISTED_OPTIONS

    def __contains__(self, group: Any) -> bool:
        return super().__contains__(group) or self._is_option(group)


def compute_tolerance(magnitude: Any) -> Any:
    """Return the floating-point tolerance for a number or array of this `magnitude`."""
    return 1e-9 + 1e-12 * abs(magnitude)


def truncate_decimals(values: Floats, decimals: int, carry: float) -> Floats:
    """Truncate `values` after moving them `carry` units of the last decimal place away from zero; 0.5 rounds."""
    # The 1e-7 keeps 0.29, which is stored as 0.28999..., from losing its last digit.
    scale = 10.0**decimals
    return np.trunc(values * scale + np.copysign(carry + 1e-7, values)) / scale


def is_minimum(values: Floats) -> Bools:
    """Return a mask of the `values` that equal the minimum along the last axis, within tolerance."""
    minimum = values.min(axis=-1, keepdims=True)
    tied: Bools = values <= minimum + compute_tolerance(minimum)
    return tied


def find_min_indices(values: Floats) -> list[int]:
    """Return the indices of the minimum of a vector, including ties, in ascending order."""
    indices: list[int] = is_minimum(values).nonzero()[0].tolist()
    return indices


def find_max_indices(values: Floats) -> list[int]:
    """Return the indices of the maximum of a vector, including ties, in ascending order."""
    return find_min_indices(-values)


def list_true_columns(mask: Bools) -> list[list[int]]:
    """Return the indices of the true columns in each row of `mask`."""
    rows, columns = mask.nonzero()
    row_indices = rows.tolist()
    if row_indices == list(range(len(mask))):  # the usual case, with no tie
        return [[column] for column in columns.tolist()]
    columns_by_row: list[list[int]] = [[] for _ in range(len(mask))]
    for row, column in zip(row_indices, columns.tolist(), strict=True):
        columns_by_row[row].append(column)
    return columns_by_row
