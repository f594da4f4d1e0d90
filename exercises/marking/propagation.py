"""The versions of a value that a student may propagate from one step to the next."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import chain
from operator import is_not
from typing import Any, NamedTuple

import numpy as np

from exercises.marking.metering import call_counter
from exercises.marking.rounding import MAX_FREE_DEVIATION, round_half_up, truncate_values
from exercises.notation import get_last_digit_unit
from exercises.steps import Fallback, Method, Monotone, Step
from reference.arrays import Bools, Floats, compute_tolerance

# Up to this many uncertain inputs are varied one by one. More are varied an array at a time,
# which is exact for the sums, means and extremes that such large steps are.
MAX_VARIED_ELEMENTS = 64


class Versions(NamedTuple):
    """One value in each form in which it may propagate. Equal forms are the same object."""

    exact: Any  # with all digits
    written: Any  # as on the sheet; rounded where the sheet does not show it
    truncated: Any  # as on the sheet; truncated where the sheet does not show it
    visible: Any  # as on the sheet; with all digits where the sheet does not show it
    low: Any  # the bounds of each propagated number
    high: Any

    @staticmethod
    def from_exact(value: Any) -> Versions:
        """Return the versions of a value that rounding cannot change."""
        return Versions(value, value, value, value, value, value)

    @property
    def is_inexact(self) -> bool:
        """Whether rounding can have changed the value."""
        return self.low is not self.high


EXACT, WRITTEN, TRUNCATED, VISIBLE, LOW, HIGH = range(6)
INEXACT = (WRITTEN, TRUNCATED, LOW, HIGH)


class LazyVersions:
    """Versions that are computed on first use. Most never are, because the next step matches without them."""

    def __init__(self, exact: Floats, on_sheet: Callable[[], Floats], versions: Callable[[], Versions]) -> None:
        self.exact, self._on_sheet, self._versions = exact, on_sheet, versions

    @cached_property
    def _as_rounded(self) -> Floats | None:
        """The written numbers if all are present and at least one is rounded, or else None."""
        on_sheet = self._on_sheet()
        max_error = (np.abs(on_sheet - self.exact) - compute_tolerance(self.exact)).max()  # NaN if any is missing
        return on_sheet if max_error > 0 else None

    @cached_property
    def computed(self) -> Versions:
        """All versions of the value, computed on first access."""
        return self._versions()

    @property
    def is_inexact(self) -> bool:
        return self._as_rounded is not None or self.computed.is_inexact

    def __getitem__(self, version: int) -> Any:
        if version == EXACT:
            return self.exact
        return self._as_rounded if version < LOW and self._as_rounded is not None else self.computed[version]


class DerivedVersions:
    """The result of `method` on each version of its inputs, computed when first requested."""

    def __init__(self, method: Method, is_student: bool) -> None:
        self.exact = call_exact(method, is_student)
        self._method, self._is_student = method, is_student
        self._results = {EXACT: self.exact}

    @cached_property
    def is_inexact(self) -> bool:
        return is_inexact(self._method, self._is_student)

    def __getitem__(self, version: int) -> Any:
        if version not in self._results:
            equal_version = next((other for other in self._results if self._has_same_inputs(version, other)), None)
            if equal_version is None:
                self._results[version] = self._method.function(*get_inputs(self._method, self._is_student, version))
            else:
                self._results[version] = self._results[equal_version]
        return self._results[version]

    def _has_same_inputs(self, version: int, other: int) -> bool:
        if not self.is_inexact:
            return True
        input_versions = (source.student if self._is_student else source.key for source in list_sources(self._method))
        return all(versions[version] is versions[other] for versions in input_versions)

    def compute_all(self) -> None:
        """Compute and cache every inexact version."""
        for version in INEXACT:
            _ = self[version]
        self._results.setdefault(VISIBLE, self[WRITTEN])  # computing it would cost time and memory on long sheets

    def release_versions(self) -> None:
        """Replace the inexact versions with the exact one."""
        self._results = dict.fromkeys((EXACT, VISIBLE, *INEXACT), self.exact)


type AnyVersions = Versions | LazyVersions | DerivedVersions


class HiddenValues(NamedTuple):
    """The numbers of a step that are not on the sheet."""

    step: Step
    mask: Bools


@dataclass(slots=True)
class PropagatedValue:
    """The output of a step on a marking sheet."""

    key: AnyVersions  # right, given the student's accepted choices and roundings
    student: AnyVersions  # the student's value, including slips; the same object as `key` until they diverge
    is_replaced: bool = False  # the written value was unusable, so `student` holds the expected one
    has_full_credit: bool = False  # the student filled in every cell, and each earned credit
    is_rounding_sensitive: bool = False  # a rounding strategy may have changed it
    hidden: HiddenValues | None = None


def list_sources(method: Method) -> list[PropagatedValue]:
    """Return the inputs of `method` that are outputs of earlier steps."""
    return [value for value in method.inputs if type(value) is PropagatedValue]


def compute_inputs(step: Step) -> None:
    """Compute the lazy versions of the inputs of `step`, to bound the depth of later recursion."""
    for source in chain.from_iterable(map(list_sources, step.methods)):
        for versions in (source.key, source.student):
            if isinstance(versions, LazyVersions):
                _ = versions.computed


def has_diverged(method: Method) -> bool:
    """Return whether the student's value of an input of `method` differs from the key's."""
    for value in method.inputs:  # noqa: SIM110 (every step asks, and `any` takes three times as long)
        if type(value) is PropagatedValue and value.student is not value.key:
            return True
    return False


def is_inexact(method: Method, is_student: bool) -> bool:
    """Return whether rounding can have changed an input of `method`."""
    is_last_unused = type(method) is Fallback and not method.is_needed(*get_inputs(method, is_student))
    for value in method.inputs[:-1] if is_last_unused else method.inputs:
        if type(value) is PropagatedValue and (value.student if is_student else value.key).is_inexact:
            return True
    return False


def get_inputs(method: Method, is_student: bool, version: int = EXACT) -> list[Any]:
    """Return the inputs of `method` in `version`, from the student's values or the key's."""
    call_counter.total += 1  # the caller is about to call the method
    return [(v.student if is_student else v.key)[version] if type(v) is PropagatedValue else v for v in method.inputs]


def call_exact(method: Method, is_student: bool, *leading_args: Any) -> Any:
    """Call `method` on exact inputs, after `leading_args`."""
    exact = [(v.student if is_student else v.key).exact if type(v) is PropagatedValue else v for v in method.inputs]
    return method.function(*leading_args, *exact)


def apply_method(method: Method, is_student: bool) -> Versions | DerivedVersions:
    """Return the result of `method` on each version of its inputs."""
    for source in list_sources(method):
        versions = source.student if is_student else source.key
        if type(versions) is not Versions or versions.is_inexact:
            return DerivedVersions(method, is_student)
    return Versions.from_exact(call_exact(method, is_student))


def compute_bounds(method: Method, is_student: bool, exact: Floats) -> tuple[Floats, Floats]:
    """Return the lower and upper bounds of each result when each input is rounded independently."""
    base, lows, highs = (get_inputs(method, is_student, version) for version in (EXACT, LOW, HIGH))
    clipped = list(map(_clip_input, base, lows, highs, strict=True))
    if any(map(is_not, clipped, base, strict=True)):
        base, exact = clipped, np.asarray(method.function(*clipped), dtype=float)
    minimum, maximum = exact.copy(), exact.copy()
    for index, value in enumerate(base):
        for variations in _iterate_variations(value, lows[index], highs[index], type(method) is Monotone):
            call_counter.total += len(variations)
            results = [method.function(*base[:index], varied, *base[index + 1 :]) for varied in variations]
            minimum += np.minimum(np.minimum(*results) - exact, 0)
            maximum += np.maximum(np.maximum(*results) - exact, 0)
    return minimum, maximum


def _clip_input(value: Any, low: Any, high: Any) -> Any:
    """Return the value nearest to `value` that the student can be carrying, or `value` itself if it is one."""
    if low is high or not isinstance(value, np.ndarray | float) or not np.any((value < low) != (value > high)):
        return value
    return np.clip(value, np.minimum(low, high), np.maximum(low, high))


def _iterate_variations(value: Any, low: Any, high: Any, is_monotone: bool) -> Iterator[tuple[Any, Any]]:
    """Yield low and high versions of the input `value`, varying one element at a time if they are few."""
    if low is high:
        return
    if is_monotone or not isinstance(value, np.ndarray) or np.count_nonzero(low != high) > MAX_VARIED_ELEMENTS:
        yield low, high
        return
    for element in np.flatnonzero(low != high):
        lowered, raised = value.copy(), value.copy()
        lowered.flat[element], raised.flat[element] = low.flat[element], high.flat[element]
        yield lowered, raised


def build_hidden_versions(exact: Floats, alternatives: Sequence[Floats], decimals: int) -> Versions:
    """Return the versions of numbers that are not on the sheet, and may be rounded or truncated.

    If their inputs are inexact, `alternatives` holds the results from written inputs, from truncated inputs, and from
    any others.
    """
    written = truncated = low = high = exact
    if alternatives:
        results = np.array(alternatives)
        results = np.where(np.isfinite(results), results, exact)
        written, truncated = results[:2]
        low, high = np.minimum(results.min(axis=0), exact), np.maximum(results.max(axis=0), exact)
    elif not (np.abs(truncate_values(exact, decimals) - exact) > compute_tolerance(exact)).any():
        return Versions.from_exact(exact)
    stacked = np.array([written, truncated, low, high])  # NumPy's cost is per call, so all are rounded at once
    up, down = round_half_up(stacked, decimals), truncate_values(stacked, decimals)
    # A careful student keeps another place, which can round the other way: 3.2016 is 3.20, but 3.202.
    variants = (stacked[2:], down[2:], up[2:], round_half_up(stacked[2:], decimals + 1))
    low, high = reduce(np.minimum, variants)[0, ...], reduce(np.maximum, variants)[1, ...]
    return Versions(exact, up[0, ...].copy(), down[1, ...].copy(), exact, low, high)


def build_written_versions(hidden: Versions, on_sheet: Floats, is_uncertain: Bools, decimals: int) -> Versions:
    """Return the versions `hidden`, restricted by the numbers in `on_sheet`, where NaN means no value.

    Where `is_uncertain`, the digits after those written are unknown: the cell is a slip, or has rounded inputs. A
    number written exactly, such as 11/3, may still be rounded for the next step.
    """
    exact = hidden.exact
    is_fixed = is_uncertain | (np.abs(on_sheet - exact) > compute_tolerance(exact))
    if hidden.low is hidden.high and not is_fixed.any():
        return hidden
    blank, margin = np.isnan(on_sheet), is_uncertain * get_last_digit_unit(decimals)
    # A student whose rounding moved a number this far does not have the exact one.
    unrounded = np.where(np.abs(on_sheet - exact) > MAX_FREE_DEVIATION * get_last_digit_unit(decimals), on_sheet, exact)
    return Versions(
        exact,
        np.where(blank, hidden.written, on_sheet),
        np.where(blank, hidden.truncated, on_sheet),
        np.where(blank, exact, on_sheet),
        np.where(is_fixed, np.minimum(on_sheet - margin, unrounded), hidden.low),
        np.where(is_fixed, np.maximum(on_sheet + margin, unrounded), hidden.high),
    )
