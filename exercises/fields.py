"""The field types that problems and settings are built from."""

import math
import re
from collections.abc import Sequence
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field, PlainSerializer

from exercises.errors import InputError, describe_value, quote_value
from exercises.limits import MAX_DIMENSIONS, MAX_MAGNITUDE, MAX_NAME_LENGTH, MAX_POINTS
from exercises.number_parser import ParseError, normalize_text, parse_number
from exercises.text import Text, format_list

MAX_NUMBER_LENGTH = 100


def _parse_finite_float(value: Any) -> Any:
    """Return `value` as a finite number within ±MAX_MAGNITUDE, parsing a string, or raise InputError."""
    if isinstance(value, str) and len(value) <= MAX_NUMBER_LENGTH:  # longer text is rejected below
        try:
            candidates = parse_number(value)
        except ParseError:
            raise InputError(Text("{text} is not a number", text=quote_value(value))) from None
        if len(candidates) > 1:
            raise InputError(Text("{text} could be two numbers; write it without a comma", text=quote_value(value)))
        value = candidates[0]
    if isinstance(value, bool) or not isinstance(value, int | float):
        raise InputError(Text("{text} is not a number", text=quote_value(value)))
    if isinstance(value, float) and not math.isfinite(value):
        raise InputError(Text("{text} is not a finite number", text="NaN" if math.isnan(value) else "Infinity"))
    if abs(value) > MAX_MAGNITUDE:
        limit = f"{MAX_MAGNITUDE:,.0f}"
        raise InputError(Text("must be within ±{limit}, got {value}", limit=limit, value=describe_value(value)))
    return value


def _reject_bool(value: Any) -> Any:
    if isinstance(value, bool):
        raise InputError(Text("must be an integer, got {value}", value=describe_value(value)))
    return value


def _validate_item_count(value: Any) -> Any:
    """Return `value`, or raise InputError if it is a list or dictionary of more than MAX_POINTS items."""
    if isinstance(value, dict | list) and len(value) > MAX_POINTS:
        raise InputError(Text("length must be at most {limit}, got {count}", limit=MAX_POINTS, count=len(value)))
    return value


def validate_point_names(names: Sequence[str]) -> None:
    """Raise InputError unless `names` can be entered in a set cell and stay distinct when normalized."""
    if not names:
        raise InputError(Text("there are no points"))
    seen: dict[str, str] = {}
    for name in names:
        normalized = normalize_text(name)
        if not (normalized and len(name) <= MAX_NAME_LENGTH and name.isprintable()) or re.search(r"[,;{}]", normalized):
            rule = Text("a name has 1 to {limit} characters, and no comma, semicolon or brace", limit=MAX_NAME_LENGTH)
            raise InputError(rule, quote_value(name))
        if seen.setdefault(normalized, name) != name:
            names_text = format_list(map(quote_value, (seen[normalized], name)))
            raise InputError(Text("names must differ in more than case or spacing, got {names}", names=names_text))


def _validate_row_names(rows: dict[str, list[float]]) -> dict[str, list[float]]:
    validate_point_names(list(rows))
    return rows


def _validate_dimensions(points: dict[str, list[float]]) -> dict[str, list[float]]:
    """Return `points`, or raise InputError unless all have the same number of coordinates."""
    first, *_ = points
    for name, coordinates in points.items():
        if len(coordinates) != len(points[first]):
            values = {"count": len(coordinates), "first": first, "expected": len(points[first])}
            raise InputError(Text("the number of coordinates is {count}, but {first} has {expected}", **values), name)
    return points


# Accepts a list of strings written as one string: "a, b".
SPLIT_STRING = BeforeValidator(lambda value: value.replace(",", " ").split() if isinstance(value, str) else value)
FiniteFloat = Annotated[
    float,
    BeforeValidator(_parse_finite_float),
    PlainSerializer(lambda value: int(value) if value == int(value) else value),
]
Integer = Annotated[int, BeforeValidator(_reject_bool)]
# In one dimension, a number is accepted for a list of one.
Coordinates = Annotated[
    list[FiniteFloat],
    Field(min_length=1, max_length=MAX_DIMENSIONS),
    BeforeValidator(lambda value: value if isinstance(value, list | tuple) else [value]),
]
Positions = Annotated[list[Coordinates], Field(min_length=1), BeforeValidator(_validate_item_count)]
Points = Annotated[
    dict[str, Coordinates],
    BeforeValidator(_validate_item_count),
    AfterValidator(_validate_row_names),
    AfterValidator(_validate_dimensions),
]
MatrixRows = Annotated[
    dict[str, Annotated[list[FiniteFloat], BeforeValidator(_validate_item_count)]],
    BeforeValidator(_validate_item_count),
    AfterValidator(_validate_row_names),
]
Clusters = Annotated[list[list[str]], Field(min_length=1), BeforeValidator(_validate_item_count)]
