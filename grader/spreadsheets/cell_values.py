"""Numbers and missing values in the cells of a data file."""

import re
from collections.abc import Iterable

from exercises.errors import InputError, quote_value
from exercises.number_parser import ParseError, parse_number
from exercises.text import Text

MAX_NUMBER_LENGTH = 100

_MISSING = re.compile(r"[-–—.?*]*|NA|N/A|n/a|NaN|nan|NULL|null|None|<NA>|#N/A")
_DIAGONAL_MARKER = re.compile(r"[Xx×\\/∞]|[Ii]nf")
_QUANTITY = re.compile(r"[-+]?([$€£¥฿] ?[\d.,]+|\d[\d.,]* ?[%$€£]|\d[\d.,]* ([^\W\d]{1,4}|\d[\d.,]*))")
_GROUPED_WITH_POINT = re.compile(r"[-+−]?[1-9]\d{0,2}\.\d{3}")
_DECIMAL_PATTERNS = {
    ".": re.compile(r"[-+−]?([\d,]*\.(\d\d?|\d{4,})|(0|\d{4,}|\d+,[\d,]+)\.\d+)"),
    ",": re.compile(r"[-+−]?([\d.\s]*,(\d\d?|\d{4,})|(0|\d{4,}|\d+\.[\d.]+),\d+)"),
}


def _list_candidates(text: str) -> tuple[float, ...]:
    """Return each number that `text` may denote: two for an ambiguous `1,250`, and none if it does not parse."""
    if len(text) > MAX_NUMBER_LENGTH or "=" in text:
        return ()
    try:
        return parse_number(text)
    except ParseError:
        return ()


def is_number(text: str) -> bool:
    """Return whether `text` parses as a number."""
    return any(map(str.isnumeric, text[:MAX_NUMBER_LENGTH])) and bool(_list_candidates(text))


def is_quantity(text: str) -> bool:
    """Return whether `text` is a number, with or without a currency, percent sign, unit or second number."""
    return is_number(text) or bool(_QUANTITY.fullmatch(text[:MAX_NUMBER_LENGTH]))


def is_missing(text: str) -> bool:
    """Return whether `text` is empty or marks a missing value, such as a dash or NA."""
    return bool(_MISSING.fullmatch(text))


def is_matrix_gap(text: str) -> bool:
    """Return whether `text` is missing or marks a matrix's diagonal, such as X."""
    return is_missing(text) or bool(_DIAGONAL_MARKER.fullmatch(text))


def is_text(text: str) -> bool:
    """Return whether `text` is neither a number nor a missing value."""
    return not is_missing(text) and not is_number(text)


def parse_integers(cells: Iterable[str]) -> list[int]:
    """Return the cells as integers, or an empty list unless all are written as plain integers."""
    matches = [re.fullmatch(r"(-?\d{1,15})(\.0)?", cell) for cell in cells]
    return [int(match[1]) for match in matches if match] if all(matches) else []


def is_sequence(cells: Iterable[str]) -> bool:
    """Return whether the cells count up by one from 0 or 1."""
    values = parse_integers(cells)
    return bool(values) and values[0] in (0, 1) and values == list(range(values[0], values[0] + len(values)))


def detect_decimal_separator(cells: Iterable[str]) -> str:
    """Return the decimal separator that the unambiguous cells use, or "" if they use neither or both."""
    texts = {cell for cell in cells if len(cell) <= MAX_NUMBER_LENGTH}
    separators = [separator for separator, regex in _DECIMAL_PATTERNS.items() if any(map(regex.fullmatch, texts))]
    return separators[0] if len(separators) == 1 else ""


def parse_cell_number(text: str, decimal_separator: str) -> float:
    """Parse `text`, using the table's `decimal_separator` to resolve an ambiguous number such as `1,250`."""
    candidates = _list_candidates(text)
    if not candidates:
        raise InputError(Text("{text} is not a number", text=quote_value(text)))
    if decimal_separator == "," and _GROUPED_WITH_POINT.fullmatch(text):
        message = Text("{text} could be two numbers, since other cells have a decimal comma", text=quote_value(text))
        raise InputError(message)
    if len(candidates) > 1 and not decimal_separator:
        raise InputError(Text("{text} could be two numbers; write it without a comma", text=quote_value(text)))
    value = candidates[-1 if decimal_separator == "." else 0]
    return int(value) if value.is_integer() else value
