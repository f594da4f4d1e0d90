"""Cell formats: how each type of value is parsed from text and formatted."""

import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from random import Random
from typing import Any, ClassVar

from exercises.languages import list_translations
from exercises.notation import format_decimal, format_set
from exercises.number_parser import ParseError, normalize_text, parse_number
from exercises.text import Label, Text
from reference.arrays import Group

NO_CLUSTER = -1
_CLUSTER_AFFIX = re.compile(r"^(?:cluster|group|กลุ่มที่|กลุ่ม|群集|群|第|c(?=[ _#]?[0-9]))[ _#]*| ?群$")
_NOISE_SPELLINGS = frozenset(map(normalize_text, ["noise", "n", "outlier", "จุดรบกวน", "รบกวน", "雜訊點", "雜訊"]))
_EMPTY_SPELLINGS = frozenset(map(normalize_text, ["-", "none", "∅", "ø", "empty", "ไม่มี", "無", "空集合"]))


@dataclass(frozen=True)
class Option:
    """One option of a choice cell."""

    value: str
    label: Label
    aliases: tuple[str, ...] = ()  # short forms, and its names in the product's other languages


class Format(ABC):
    """The type of a cell's value."""

    name: ClassVar[str]  # the identifier in the API and the style sheet
    listed_options: Sequence[Option] = ()  # shown as radio buttons or checkboxes instead of a text input
    allows_multiple: ClassVar[bool] = False  # more than one of `listed_options` may be selected

    @abstractmethod
    def parse_text(self, text: str, row: str) -> tuple[Any, ...]:
        """Return every value that `text` may mean in the row with id `row`, or raise ParseError."""

    @abstractmethod
    def guess_value(self, correct_value: Any, random: Random) -> Any:
        """Return a random plausible substitute for `correct_value`, for simulated students."""

    def to_answer(self, value: Any) -> Any:
        """Convert `value` to its JSON answer, whose text parses back to the same value."""
        return value

    def format_value(self, value: Any, decimals: int) -> Label:
        """Return `value` as display text, with a number rounded to `decimals` places."""
        return str(self.to_answer(value))

    def list_choices(self) -> list[Any] | None:
        """Return the valid answers, or None if there is no fixed list."""
        return None

    def list_key_labels(self) -> list[str]:
        """Return the choices as text that `parse_text` accepts, for an on-screen keypad."""
        return [str(choice) for choice in self.list_choices() or ()]

    def as_json(self) -> dict[str, Any]:
        """Return the format's name, with its choices and option labels if it has any, for an API client."""
        labels = {option.value: str(option.label) for option in self.listed_options}
        details = {"format": self.name, "choices": self.list_choices(), "labels": labels}
        return {name: detail for name, detail in details.items() if detail}


class Number(Format):
    """A real number, compared within a rounding tolerance."""

    name = "number"

    def parse_text(self, text: str, row: str) -> tuple[float, ...]:
        return parse_number(text)

    def guess_value(self, correct_value: float, random: Random) -> float:
        is_integer = correct_value == round(correct_value)
        error = max(1.0 if is_integer or abs(correct_value) > 1 else 0.1, abs(correct_value) // 10)
        error *= random.randint(1, 3) if is_integer else random.uniform(1, 3)
        return correct_value + error if abs(correct_value) < error or random.random() < 0.5 else correct_value - error

    def format_value(self, value: float, decimals: int) -> str:
        return format_decimal(value, decimals)


class Count(Number):
    """An integer, compared exactly."""

    name = "count"

    def parse_text(self, text: str, row: str) -> tuple[float, ...]:
        try:
            return parse_number(text)
        except ParseError as error:
            raise ParseError("not-a-count" if error.reason == "not-a-number" else error.reason) from None

    def guess_value(self, correct_value: float, random: Random) -> int:
        return abs(round(correct_value) + random.choice([-2, -1, 1, 2]))

    def to_answer(self, value: float) -> float:
        return int(value) if value == int(value) else value


def _parse_cluster_number(text: str) -> int:
    try:
        number = parse_number(text if text.isdigit() else _CLUSTER_AFFIX.sub("", normalize_text(text)))[0]
    except ParseError:
        raise ParseError("not-a-cluster") from None
    if number != int(number):
        raise ParseError("not-a-cluster")
    return int(number)


@dataclass(frozen=True)
class Cluster(Format):
    """One of k clusters with fixed numbers. The text counts from 1, and the value from 0."""

    name = "cluster"
    k: int

    def parse_text(self, text: str, row: str) -> tuple[int]:
        number = _parse_cluster_number(text)
        if not 1 <= number <= self.k:
            raise ParseError("not-a-cluster")
        return (number - 1,)

    def guess_value(self, correct_value: int, random: Random) -> int:
        return random.randrange(self.k)

    def to_answer(self, value: int) -> int:
        return int(value) + 1

    def list_choices(self) -> list[int]:
        return list(range(1, self.k + 1))


@dataclass(frozen=True)
class FreeCluster(Format):
    """A cluster that the student may label with any number or letter. In the answer key, noise is 0."""

    name = "free-cluster"
    noise: bool = False

    def parse_text(self, text: str, row: str) -> tuple[int]:
        token = _CLUSTER_AFFIX.sub("", normalize_text(text))
        if token in _NOISE_SPELLINGS or token in _EMPTY_SPELLINGS:
            return (NO_CLUSTER,)
        if re.fullmatch("[a-z]", token):
            return (ord(token) - ord("a") + 1,)
        if not token.isdigit() and normalize_text(text) in map(normalize_text, list_translations(Text("noise"))):
            return (NO_CLUSTER,)
        number = _parse_cluster_number(text)
        if number < NO_CLUSTER:
            raise ParseError("not-a-cluster")
        return (number,)

    def guess_value(self, correct_value: int, random: Random) -> int:
        return random.randint(0 if self.noise else 1, max(correct_value, 1) + 1)

    def format_value(self, value: int, decimals: int) -> Label:
        return Text("noise") if value == NO_CLUSTER else str(value)


@dataclass(frozen=True)
class Choice(Format):
    """One of a few named options."""

    name = "choice"
    options: tuple[Option, ...]

    @cached_property
    def _spellings(self) -> dict[str, str]:
        """The option value for each normalized value and alias."""
        return {
            normalize_text(spelling): option.value
            for option in self.options
            for spelling in (option.value, *option.aliases)
        }

    @cached_property
    def _labels(self) -> dict[str, str]:
        """The option value for each normalized label, in every supported language."""
        return {
            normalize_text(spelling).rstrip("."): option.value
            for option in self.options
            for spelling in list_translations(option.label)
        }

    def parse_text(self, text: str, row: str) -> tuple[str]:
        normalized = normalize_text(text).rstrip(".")
        # The labels come second, since they load every catalogue.
        if (value := self._spellings.get(normalized) or self._labels.get(normalized)) is None:
            raise ParseError("not-a-choice")
        return (value,)

    def guess_value(self, correct_value: str, random: Random) -> str:
        return random.choice(self.options).value

    def format_value(self, value: str, decimals: int) -> Label:
        return next(option.label for option in self.options if option.value == value)

    def list_choices(self) -> list[str]:
        return [option.value for option in self.options]

    def list_key_labels(self) -> list[str]:
        return [str(option.label) for option in self.options]


@dataclass(frozen=True)
class PointSet(Format):
    """A set of names. The value is their indices, ascending."""

    name = "set"
    names: Sequence[str]
    ignores_row_point: bool = False  # the row's point is dropped from the set, so listing it is optional

    @cached_property
    def _indices(self) -> dict[str, int]:
        """The index of each normalized name."""
        return {normalize_text(name): index for index, name in enumerate(self.names)}

    @cached_property
    def _token(self) -> re.Pattern[str]:
        """The pattern of one token: a name (group 1), a separator, or an invalid character (group 2)."""
        # Longest first, and never half of a number: A12 is not A1 followed by 2.
        names = "|".join(map(re.escape, sorted(self._indices, key=len, reverse=True)))
        return re.compile(rf"and(?= )|({names})(?!(?<=[0-9])[0-9])|[ ,;、{{}}\[\]()'\"+&∪-]|(.)")

    def parse_text(self, text: str, row: str) -> tuple[Group]:
        normalized = normalize_text(text)
        if normalized not in self._indices and normalized.strip("{}[]() ") in _EMPTY_SPELLINGS:
            return ((),)
        tokens = self._token.findall(normalized)
        if any(invalid for _, invalid in tokens):
            raise ParseError("not-a-set")
        members = {self._indices[name] for name, _ in tokens if name}
        if self.ignores_row_point:
            members.discard(self._indices[normalize_text(row)])
        return (tuple(sorted(members)),)

    def guess_value(self, correct_value: Group, random: Random) -> Group:
        changed = random.sample(range(len(self.names)), min(random.choice([1, 1, 2, 3, 4]), len(self.names)))
        return tuple(sorted(set(correct_value).symmetric_difference(changed)))

    def to_answer(self, value: Group) -> list[str]:
        return [self.names[member] for member in value]

    def format_value(self, value: Group, decimals: int) -> str:
        return format_set(value, self.names)

    def list_choices(self) -> list[str]:
        return list(self.names)


NUMBER = Number()
COUNT = Count()
YES_OR_NO = Choice(
    (
        Option("yes", Text("yes"), ("y", "true", "t", "ใช่", "是")),
        Option("no", Text("no"), ("n", "false", "f", "ไม่ใช่", "ไม่", "否", "不是")),
    )
)
