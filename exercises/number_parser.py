"""Parsing of the numbers that people enter. Text is matched against known patterns, never evaluated."""

import math
import re
import unicodedata
from functools import lru_cache

from exercises.text import Text

MAX_NUMBER = 1e40
PARSE_ERROR_MESSAGES = {
    "not-a-number": Text("This cannot be read as a number. Write a decimal, a fraction or a root."),
    "not-a-count": Text("This cannot be read as a count. Write a whole number."),
    "not-worked-out": Text("Work this out and write its value."),
    "two-numbers": Text("This looks like two numbers. Write only one."),
    "no-such-number": Text("There is no such number."),
    "too-large": Text("This number is too large."),
    "too-long": Text("This is too long for one cell."),
    "not-a-choice": Text("This is not one of the choices for this cell."),
    "not-a-cluster": Text("This is not a cluster number on this sheet."),
    "not-a-set": Text("Write names from this problem, with spaces or commas between them."),
}


class ParseError(Exception):
    """Text that is not valid in its cell's format. `reason` is a key of PARSE_ERROR_MESSAGES."""

    def __init__(self, reason: str) -> None:
        super().__init__(reason)
        self.reason = reason


PLAIN_NUMBER = re.compile(r"-?[0-9]{1,15}(?:\.[0-9]{1,20})?")
_DECIMAL = re.compile(r"(?:[0-9]+(?:[.,][0-9]*)?|[.,][0-9]+)(?:e[+-]?[0-9]+)?")
_GROUPED = re.compile(r"([1-9][0-9]{0,2}([., ])[0-9]{3}(?:\2[0-9]{3})*)(?:(?!\2)[.,]([0-9]+))?")
_MIXED = re.compile(r"([0-9]+) ([0-9]+) ?/ ?([0-9]+)")
_ROOT = re.compile(r"([0-9.,]*) ?[*×·]? ?(?:√|sqrt) ?(?:\(([^()√s]+)\)|([0-9.,]+))")
_FRACTION = re.compile(r"((?:[^/()]|\([^()]*\))+)/([^/]+)")
# Decimal digits in groups of three. A single digit after the first group is more likely a second number: 3.125 4.
_GROUPED_DECIMALS = re.compile(r"([0-9., ]*[.,])((?:[0-9]{3} )+[0-9]{2,3}|(?:[0-9]{3} ){2,}[0-9])")
_SCIENTIFIC = re.compile(r"([0-9., ]+?) ?[*×x·⋅] ?10 ?(?:\^|\*\*) ?([+-]?[0-9]+|\([+-]?[0-9]+\)|\{[+-]?[0-9]+\})")
_SUPERSCRIPTS = re.compile("[⁺⁻]?[⁰¹²³⁴-⁹]+")
_LOOKALIKES = str.maketrans({"。": ".", "⁄": "/", "∕": "/", "÷": "/", "−": "-", "≈": "=", "≒": "="})


def normalize_text(text: str) -> str:
    """Return `text` case-folded, with ASCII digits, dashes and single spaces."""
    if not text.isascii():
        text = "".join(map(_normalize_character, text)).translate(_LOOKALIKES)
    return " ".join(text.casefold().split())


@lru_cache(maxsize=4096)
def _normalize_character(character: str) -> str:
    """Return the NFKC form of `character`, with ASCII digits and dashes, or "" for a format character."""
    category = unicodedata.category(character)
    if category == "Nd":
        return str(unicodedata.decimal(character))
    if category == "Pd":
        return "-"
    if category == "Cf":
        return ""
    # NFKC alone would turn 3² into 32 and 4½ into 41/2.
    form = unicodedata.decomposition(character)
    if form.startswith("<super>"):
        return "^" + unicodedata.normalize("NFKC", character)
    return (" " if form.startswith("<fraction>") else "") + unicodedata.normalize("NFKC", character)


@lru_cache(maxsize=4096)  # students enter the same few numbers
def parse_number(text: str) -> tuple[float, ...]:
    """Return every number that `text` may mean, or raise ParseError. `1,234` has two interpretations."""
    if PLAIN_NUMBER.fullmatch(text):
        return (float(text) + 0.0,)  # adding zero turns -0 into 0
    # A run of superscripts is one exponent.
    text = _SUPERSCRIPTS.sub(lambda match: "^" + unicodedata.normalize("NFKC", match[0]), text)
    result = normalize_text(text).rpartition("=")[2].strip().lstrip("~ ")
    if result.endswith(".."):
        result = result.rstrip(".").rstrip()
    sign = -1 if result.startswith("-") else 1
    unsigned = result[1:].lstrip() if result.startswith(("-", "+")) else result
    try:
        values = _parse_unsigned(_normalize_notation(unsigned))
    except ZeroDivisionError:
        raise ParseError("no-such-number") from None
    if not all(value < MAX_NUMBER for value in values):
        raise ParseError("too-large")
    return tuple(sign * value + 0.0 for value in values)


def _normalize_notation(text: str) -> str:
    """Rewrite `4.333 333` as `4.333333` and `2.67*10^-3` as `2.67e-3`. Return any other `text` unchanged."""
    if scientific := _SCIENTIFIC.fullmatch(text):
        rewritten = f"{_normalize_notation(scientific[1])}e{scientific[2].strip('(){}')}"
        return rewritten if _DECIMAL.fullmatch(rewritten) else text
    if grouped := _GROUPED_DECIMALS.fullmatch(text):
        return grouped[1] + grouped[2].replace(" ", "")
    return text


def _parse_unsigned(text: str) -> list[float]:
    """Return every value that `text` may mean as a mixed number, a fraction, a root or a decimal."""
    if mixed := _MIXED.fullmatch(text):
        integer, numerator, denominator = map(float, mixed.groups())
        return [integer + numerator / denominator]
    if fraction := _FRACTION.fullmatch(text):
        numerators, denominators = (_parse_root_or_decimal(part.strip()) for part in fraction.groups())
        return [dividend / divisor for dividend in numerators for divisor in denominators]
    return _parse_root_or_decimal(text)


def _parse_root_or_decimal(text: str) -> list[float]:
    if root := _ROOT.fullmatch(text):
        factors = _parse_decimal(root[1]) if root[1] else [1.0]
        radicands = _parse_unsigned((root[2] or root[3]).strip())
        return [factor * math.sqrt(radicand) for factor in factors for radicand in radicands]
    return _parse_decimal(text)


def _parse_decimal(text: str) -> list[float]:
    """Return the values of `text` with a decimal separator and with thousands separators, or raise ParseError."""
    values = [float(text.replace(",", "."))] if _DECIMAL.fullmatch(text) else []
    # A lone point is always a decimal point: 3.670 is never 3670.
    if (grouped := _GROUPED.fullmatch(text)) and not (values and "." in text):
        values.append(float(f"{grouped[1].replace(grouped[2], '')}.{grouped[3] or 0}"))
    if not values:
        raise ParseError(_diagnose_parse_error(text))
    return values


def _diagnose_parse_error(text: str) -> str:
    """Return the key of PARSE_ERROR_MESSAGES that explains why `text` is not a number."""
    if text in ("nan", "inf", "infinity", "∞"):
        return "no-such-number"
    if re.search(r"[0-9)|] ?[-+*×^/]+ ?[0-9(|√]", text):
        return "not-worked-out"
    if re.fullmatch(r"[0-9.,]+[ ;][0-9.,; -]+", text):
        return "two-numbers"
    return "not-a-number"
