"""The frame that all students share: rounding, tie-breaking, solution routes and slip injection.

A student passes each value to a `write_*` method and continues from the return value, which is the value as rounded
or as changed by a slip. A cell that the sheet does not ask for is scratch work: it is not submitted and has no slip.
"""

import math
import random
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

TIE_TOLERANCE = 1e-9
NON_NEGATIVE = (0.0, math.inf)
UNBOUNDED = (-math.inf, math.inf)
UNIT_INTERVAL = (0.0, 1.0)
DEFAULT_SLIP_SIZES = (0.1, 0.3, 0.5, 1, 2, 5)
COUNT_SLIP_SIZES = (1, 1, 2, 10)


class Rounding(StrEnum):
    EXACT = "exact"  # writes rounded values, and carries all digits
    WRITTEN = "written"  # carries each value as written, on the sheet or as scratch work
    TERMS = "terms"  # also rounds each square, product and logarithm inside a formula


class ImpossibleWorkError(Exception):
    """The slips lead to a state that a student would notice and correct, such as a negative sum of squares."""


@dataclass(frozen=True)
class Profile:
    """One student's behaviour. With `seed=None` the student takes the first route, tie option and numbering."""

    seed: str | None = None
    rounding: Rounding = Rounding.EXACT
    slip_cells: frozenset[str] = field(default_factory=frozenset)
    slip_sizes: Sequence[float] = DEFAULT_SLIP_SIZES
    invented_values: Mapping[str, float] = field(default_factory=dict)  # by cell id; replaces the computed number


def round_half_up(value: float, decimals: int) -> float:
    scale = 10**decimals
    return math.copysign(math.floor(abs(value) * scale + 0.5 + 1e-7), value) / scale + 0.0


def format_option(option: Any) -> str:
    if isinstance(option, frozenset):
        return " ".join(sorted(option)) or "none"
    return str(option)


class Worksheet:
    def __init__(self, sheet: Mapping[str, Any], decimals: int, profile: Profile) -> None:
        self.sheet = sheet
        self.decimals = decimals
        self.profile = profile
        self.entries: dict[str, str] = {}  # includes scratch work
        self.slip_candidates: list[str] = []
        self.slips: dict[str, str] = {}  # cell id to the text that the student would have written
        self.routes: dict[str, str] = {}

    @property
    def answers(self) -> dict[str, str]:
        return {cell: text for cell, text in self.entries.items() if cell in self.sheet["cells"]}

    def round_scratch(self, value: float) -> float:
        """Return an intermediate result that has no cell, such as a distance, as this student carries it."""
        return value if self.profile.rounding is Rounding.EXACT else round_half_up(value, self.decimals)

    def round_term(self, value: float) -> float:
        """Return one term of a formula as this student carries it."""
        return round_half_up(value, self.decimals) if self.profile.rounding is Rounding.TERMS else value

    def choose_option[T](self, key: str, options: Sequence[T]) -> T:
        """Return one of the equally valid `options`. The result depends only on the profile's seed and `key`."""
        if self.profile.seed is None or len(options) == 1:
            return options[0]
        return self._create_random(key).choice(options)

    def choose_route(self, name: str, *routes: str) -> str:
        """Return the route that this student uses for the calculation `name` on the whole sheet."""
        if name not in self.routes:
            self.routes[name] = self.choose_option(name, routes)
        return self.routes[name]

    def choose_minimum[T](self, key: str, scores: Mapping[T, float]) -> T:
        """Return any option with the lowest score, as scratch work."""
        return self.choose_option(key, _list_minima(scores))

    def write_number(
        self,
        cell: str,
        value: float,
        bounds: tuple[float, float] = NON_NEGATIVE,
        valid_range: tuple[float, float] | None = None,
    ) -> float:
        """Write `value`. A slip stays within `bounds`, and is measured from the ends of `valid_range` if given."""
        value = self.profile.invented_values.get(cell, value)
        if value < bounds[0] - 10**-self.decimals:
            raise ImpossibleWorkError(f"{cell} must be at least {bounds[0]}, got {value}")
        written = round_half_up(value, self.decimals)
        self.entries[cell] = f"{written:.{self.decimals}f}"
        if not self._register_slip_candidate(cell):
            return self.round_scratch(value)
        low, high = valid_range or (written, written)
        candidates = [number for size in self.profile.slip_sizes for number in (low - size, high + size)]
        candidates = [round_half_up(number, self.decimals) for number in candidates]
        candidates = [number for number in candidates if bounds[0] <= number <= bounds[1] and number != written]
        if not candidates:
            raise ImpossibleWorkError(f"no slip of {self.profile.slip_sizes} keeps {cell} within {bounds}")
        slipped = self._create_random(f"slip {cell}").choice(candidates)
        self._record_slip(cell, f"{slipped:.{self.decimals}f}")
        return slipped

    def write_count(self, cell: str, count: int) -> int:
        if count < 0:
            raise ImpossibleWorkError(f"{cell} must be at least 0, got {count}")
        incorrect = [count + sign * size for size in COUNT_SLIP_SIZES for sign in (1, -1)]
        return self.write_choice(cell, [count], [number for number in incorrect if number >= 0])

    def write_choice[T](self, cell: str, valid: Sequence[T], incorrect: Sequence[T]) -> T:
        """Write any of `valid`, or for a slip any of `incorrect`. A frozenset is written as a list of names."""
        option = self.choose_option(cell, valid)
        self.entries[cell] = format_option(option)
        if incorrect and self._register_slip_candidate(cell):
            option = self._create_random(f"slip {cell}").choice(incorrect)
            self._record_slip(cell, format_option(option))
        return option

    def write_minimum[T](self, cell: str, scores: Mapping[T, float]) -> T:
        """Write any option with the lowest score. At least half of the slips select the runner-up."""
        threshold = min(scores.values()) + 1.5 * 10**-self.decimals
        incorrect = sorted((option for option in scores if scores[option] > threshold), key=scores.__getitem__)
        return self.write_choice(cell, _list_minima(scores), incorrect + incorrect[:1] * len(incorrect))

    def write_maximum[T](self, cell: str, scores: Mapping[T, float]) -> T:
        return self.write_minimum(cell, {option: -score for option, score in scores.items()})

    def write_set(self, cell: str, members: Iterable[str], optional_names: Iterable[str]) -> frozenset[str]:
        """Write `members`. A slip adds or removes one of `optional_names`."""
        member_set = frozenset(members)
        return self.write_choice(cell, [member_set], [member_set ^ {name} for name in optional_names])

    def write_partition(self, table: str, groups: Mapping[str, Hashable | None], has_noise: bool = False) -> None:
        """Write the column `table.NAME.cluster` in any numbering. `groups` maps names to groups, or noise to None."""
        distinct_groups = [group for group in dict.fromkeys(groups.values()) if group is not None]
        if self.profile.seed is not None:
            self._create_random(table).shuffle(distinct_groups)
        labels: dict[Hashable, int] = {group: label for label, group in enumerate(distinct_groups, 1)}
        if has_noise:
            labels[None] = 0
        for name, group in groups.items():
            incorrect = [label for label in labels.values() if label != labels[group]]
            self.write_choice(f"{table}.{name}.cluster", [labels[group]], incorrect)

    def _create_random(self, key: str) -> random.Random:
        return random.Random(f"{self.profile.seed} {key}")

    def _register_slip_candidate(self, cell: str) -> bool:
        """Record that `cell` can hold a slip, and return whether the profile puts one there."""
        if cell in self.sheet["cells"]:
            self.slip_candidates.append(cell)
        return cell in self.profile.slip_cells

    def _record_slip(self, cell: str, text: str) -> None:
        self.slips[cell] = self.entries[cell]
        self.entries[cell] = text


def _list_minima[T](scores: Mapping[T, float]) -> list[T]:
    lowest = min(scores.values())
    return [option for option, score in scores.items() if score <= lowest + TIE_TOLERANCE]
