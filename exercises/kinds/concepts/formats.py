"""Cell formats whose options are listed on the sheet: single choice and multiple choice."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from random import Random
from string import ascii_uppercase

from exercises.formats import Choice, Format, Option
from exercises.languages import list_translations
from exercises.number_parser import ParseError, normalize_text
from exercises.text import Label, join_with_commas


def assign_letters(labels: Iterable[Label]) -> tuple[Option, ...]:
    """Return an option for each of `labels`, with the values A, B, C, ..."""
    return tuple(Option(letter, label) for letter, label in zip(ascii_uppercase, labels, strict=False))


class SingleChoice(Choice):
    """One of the listed options."""

    @cached_property
    def listed_options(self) -> Sequence[Option]:  # type: ignore[override]
        return self.options

    def parse_text(self, text: str, row: str) -> tuple[str]:
        """Parse an option's letter, or its letter and its label in any language."""
        return super().parse_text(normalize_text(text).partition(". ")[0] if self._is_full_label(text) else text, row)

    def _is_full_label(self, text: str) -> bool:
        """Return whether `text` is an option's letter and its label in any language, as in "A. label"."""
        letter, _, label_text = normalize_text(text).partition(". ")
        labels = (option.label for option in self.options if label_text and normalize_text(option.value) == letter)
        return any(label_text in map(normalize_text, list_translations(label)) for label in labels)

    def format_value(self, value: str, decimals: int) -> str:
        label = super().format_value(value, decimals)
        return value if label == value else f"{value}. {label}"


@dataclass(frozen=True)
class MultipleChoice(Format):
    """Any of the listed options. The value is the selected letters, in alphabetical order."""

    name = "choices"
    allows_multiple = True
    listed_options: Sequence[Option] = ()

    def parse_text(self, text: str, row: str) -> tuple[tuple[str, ...]]:
        letters = set(re.sub(r"\band\b|[ ,;、.&+{}\[\]()]", "", normalize_text(text)).upper())
        if not letters <= set(self.list_choices()):
            raise ParseError("not-a-choice")
        return (tuple(sorted(letters)),)

    def guess_value(self, correct_value: tuple[str, ...], random: Random) -> tuple[str, ...]:
        """Return a random non-empty selection of letters, ignoring `correct_value`."""
        return tuple(sorted(random.sample(self.list_choices(), random.randint(1, len(self.listed_options)))))

    def to_answer(self, value: tuple[str, ...]) -> list[str]:
        """Convert `value` to the list of letters that a student would submit."""
        return list(value)

    def format_value(self, value: tuple[str, ...], decimals: int) -> str:
        return join_with_commas(value)

    def list_choices(self) -> list[str]:
        return [option.value for option in self.listed_options]
