"""Formatting of numbers, points and sets for statements and worked solutions."""

from collections.abc import Iterable, Sequence
from functools import lru_cache

from exercises.text import join_with_commas
from reference.arrays import compute_tolerance


def get_last_digit_unit(decimals: int) -> float:
    """Return the value of one unit in the last of `decimals` places."""
    return 10.0**-decimals


def format_decimal(value: float, decimals: int) -> str:
    """Format `value` rounded half away from zero to `decimals` places, without trailing zeros."""
    nudged = value + 1e-10 * (1 if value >= 0 else -1)
    text = f"{nudged:.{decimals}f}"
    text = text.rstrip("0").rstrip(".") if decimals else text
    return "0" if text == "-0" else text


def terminates_within(value: float, decimals: int) -> bool:
    """Return whether `value` has at most `decimals` decimal places, within tolerance."""
    return bool(abs(value - round(value, decimals)) <= compute_tolerance(value))


def format_exact(value: float) -> str:
    """Format `value` exactly if it has a short form (2.5, 11/3, √10), or else to six places."""
    return _format_magnitude(abs(float(value))) if value > -1e-12 else "−" + _format_magnitude(-float(value))


@lru_cache(maxsize=4096)
def _format_magnitude(magnitude: float) -> str:
    if magnitude.is_integer():
        return f"{magnitude:.0f}"
    if abs(magnitude - round(magnitude, 6)) <= 1e-12 * max(magnitude, 1):
        return format_decimal(magnitude, 6)
    if magnitude < 1e4:
        for denominator in range(3, 100):
            if terminates_within(magnitude * denominator, 0):
                return f"{round(magnitude * denominator)}/{denominator}"
        if terminates_within(magnitude * magnitude, 2) and magnitude > 0.05:
            return "√" + format_decimal(magnitude * magnitude, 2)
    return f"{magnitude:.12g}" if terminates_within(magnitude, 8) else format_decimal(magnitude, 6)


def format_operand(value: float) -> str:
    """Format `value` to follow an operator, in parentheses if it is negative."""
    text = format_exact(value)
    return f"({text})" if text.startswith("−") else text


def format_result(value: float, decimals: int) -> str:
    """Format the end of a line of working: `= 5` or `≈ 3.67`."""
    return ("= " if terminates_within(value, decimals) else "≈ ") + format_decimal(value, decimals).replace("-", "−")


def format_sum(values: Iterable[float]) -> str:
    """Format `values` as an unevaluated sum: `1 + (−2)`."""
    return " + ".join(format_operand(value) if index else format_exact(value) for index, value in enumerate(values))


def format_position(coordinates: Iterable[float]) -> str:
    """Format `coordinates` as `(1, 2)`."""
    return _format_position(*coordinates)


@lru_cache(maxsize=1024)  # generated points lie on a small grid
def _format_position(*coordinates: float) -> str:
    return f"({join_with_commas(map(format_exact, coordinates))})"


def make_non_breaking(formula: str) -> str:
    """Replace the spaces of a short `formula` so that it stays on one line."""
    return formula.replace(" ", "\N{NO-BREAK SPACE}")


def format_set(members: Iterable[int], names: Sequence[str]) -> str:
    """Format the `names` at the indices `members` as `{A, B}`."""
    return "{" + join_with_commas(names[member] for member in members) + "}"


def list_axis_names(dimensions: int) -> list[str]:
    """Return x, y, z for up to three `dimensions`, or else x1, x2, ..."""
    return list("xyz"[:dimensions]) if dimensions <= 3 else [f"x{axis}" for axis in range(1, dimensions + 1)]
