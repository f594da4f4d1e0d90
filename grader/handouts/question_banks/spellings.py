"""The spellings of a correct number, for an LMS that compares answers as text."""

import math
from collections.abc import Iterator
from fractions import Fraction
from functools import lru_cache
from itertools import islice

from exercises.notation import format_decimal
from exercises.text import Text
from grader.handouts.question_banks.question import NumericAnswer, UnsupportedProblemError

MAX_DENOMINATOR = 1000
MAX_LISTED_VALUES = 2_000  # in one box
MAX_PATTERNS = 60  # in one box, before their variants are added
SPELLING_RULE = Text(
    "Type numbers with a decimal point or comma, as in 1.25 or 1,25, and with no thousands separator. An exact "
    "fraction in lowest terms, such as 5/4, also counts if its denominator is at most {limit}. Roots cannot be read.",
    limit=MAX_DENOMINATOR,
)


@lru_cache(maxsize=1 << 14)
def list_spellings(answer: NumericAnswer) -> list[str]:
    """Return each correct number with any count of its trailing zeros. The first is the answer to display."""
    value, decimals, scale = answer.value, answer.decimals, 10**answer.decimals
    ranges = [range(math.ceil(low * scale), math.floor(high * scale) + 1) for low, high in answer.spans]
    if sum(map(len, ranges)) > MAX_LISTED_VALUES:
        reason = Text("a cell has more right numbers than Canvas can list; ask for fewer decimal places")
        raise UnsupportedProblemError(reason)
    spellings = [text for run in ranges for units in run for text in _pad_zeros(units / scale, decimals)]
    if decimals:
        spellings += [format_decimal(value, decimals + 1), format_decimal(value, decimals + 2)]
    return _add_variants(answer, spellings)


@lru_cache(maxsize=1 << 14)
def list_patterns(answer: NumericAnswer) -> list[str] | None:
    """Return the spellings with the wildcard `*` for further digits, or None if that needs over MAX_PATTERNS."""
    patterns = list(islice(_generate_patterns(answer), MAX_PATTERNS + 1))
    return _add_variants(answer, patterns) if len(patterns) <= MAX_PATTERNS else None


def _generate_patterns(answer: NumericAnswer) -> Iterator[str]:
    """Cover each span with the fewest prefixes: `3.6*` stands for 3.60 to 3.69."""
    scale = 10**answer.decimals
    for low, high in answer.spans:
        for sign, start, end in (("", low, high), ("-", -high, -low)):
            units, last_units = math.ceil(max(start, 0) * scale), math.floor(end * scale)
            while units <= last_units:
                decimal_places, step = answer.decimals, 1
                while decimal_places and units % (step * 10) == 0 and units + step * 10 - 1 <= last_units:
                    decimal_places, step = decimal_places - 1, step * 10
                yield from (sign + text for text in _pad_zeros(units / scale, max(decimal_places - 1, 0)))
                yield f"{sign}{units / scale:#.{decimal_places}f}*"
                units += step


def _pad_zeros(number: float, max_decimals: int) -> list[str]:
    """Return each exact spelling of `number` that has at most `max_decimals` decimal places."""
    spellings = (f"{number:.{decimal_places}f}" for decimal_places in range(max_decimals + 1))
    return [text for text in spellings if float(text) == number]


def _add_variants(answer: NumericAnswer, spellings: list[str]) -> list[str]:
    """Add the spellings without a leading zero, those with a decimal comma, and the exact fraction."""
    spellings = [format_decimal(answer.value, answer.decimals), *spellings]
    variants = [text.replace("0.", ".", 1) for text in spellings if text.lstrip("-").startswith("0.")]
    variants += [text.replace(".", ",") for text in spellings]
    fraction = Fraction(answer.value).limit_denominator(MAX_DENOMINATOR)
    if math.isclose(fraction, answer.value, rel_tol=1e-11):
        variants.append(str(fraction))
    return list(dict.fromkeys([*spellings, *variants]))
