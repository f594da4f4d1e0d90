"""Round numbers, and decide whether a written number is a rounding of a value."""

import numpy as np

from reference.arrays import Bools, Floats, compute_tolerance, truncate_decimals

# In units of the last decimal place. Within it, any way of rounding explains a number. Beyond it, the number is
# incorrect in the place before the last, and the rest of the sheet must support the explanation.
MAX_FREE_DEVIATION = 9


def matches_value(written: float, value: float, u: float) -> bool:
    """Return whether `written` is `value` rounded or truncated to the unit `u`."""
    gap = abs(written - value)
    error = compute_tolerance(value)
    if gap <= u / 2 + error:
        return True
    return bool(gap < u - error and abs(value) > error and (written < value) == (value > 0))


def match_intervals(written: Floats, low: Floats, high: Floats, u: float) -> Bools:
    """Return whether each of `written` matches any value from `low` to `high`. The arrays are broadcast."""
    values = np.clip(written, low, high)
    gap, error = np.abs(written - values), compute_tolerance(values)
    is_truncated = (gap < u - error) & (np.abs(values) > error) & ((written < values) == (values > 0))
    is_match: Bools = (gap <= u / 2 + error) | is_truncated
    return is_match


def round_half_up(values: Floats, decimals: int) -> Floats:
    """Round `values` to `decimals` places, with halves away from zero."""
    return truncate_decimals(values, decimals, 0.5)


def round_half_down(values: Floats, decimals: int) -> Floats:
    """Round `values` to `decimals` places, with halves toward zero."""
    return truncate_decimals(values, decimals, 0.5 - 1e-6)


def truncate_values(values: Floats, decimals: int) -> Floats:
    """Truncate `values` to `decimals` places."""
    return truncate_decimals(values, decimals, 0.0)
