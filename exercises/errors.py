"""InputError, which reports invalid input as one line with a field path and a message."""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches

from exercises.text import Label, Text, format_list


class InputError(ValueError):
    """Invalid input. `field_path` locates it: a dotted path, a line number or a file name."""

    def __init__(self, message: Label, field_path: str = "") -> None:
        super().__init__(message, field_path)
        self.message = message
        self.field_path = field_path

    def __str__(self) -> str:
        return f"{self.field_path}: {self.message}" if self.field_path else str(self.message)

    def prefix_path(self, prefix: str) -> InputError:
        """Return a copy of this error with `prefix` before its field path."""
        return InputError(self.message, ".".join(part for part in (prefix, self.field_path) if part))


@contextmanager
def prefix_errors(field: str) -> Iterator[None]:
    """Prefix `field` to the path of any InputError raised within the block."""
    try:
        yield
    except InputError as error:
        raise error.prefix_path(field) from None


def quote_value(value: object) -> str:
    """Return `value` quoted on one line for an error message, truncated to 40 characters."""
    text = str(value)
    return repr(text if len(text) <= 40 else text[:40] + "…")


def describe_type(value: object) -> Label:
    """Return the JSON type of `value`, for an error about a field that may hold a secret or a student's answers."""
    match value:
        case None | bool():
            return json.dumps(value)
        case int() | float():
            return Text("a number")
        case str():
            return Text("a string")
        case list() | tuple():
            return Text("a list")
        case dict():
            return Text("an object")
    return type(value).__name__


def describe_value(value: object) -> Label:
    """Return a string or a number as it should appear in an error, or the type of any other `value`."""
    if isinstance(value, str):
        return quote_value(value)
    if isinstance(value, int) and abs(value) >= 10**40:  # str() raises ValueError for a very long integer
        return Text("a number of more than 40 digits")
    return json.dumps(value) if isinstance(value, int | float) else describe_type(value)


def build_unknown_name_error(category: Text, name: object, known: Iterable[str]) -> InputError:
    """Return an error for a `name` that is not in `known`, with the closest match or the valid names."""
    known, text = list(known), str(name)[:100]
    if matches := get_close_matches(text, known, n=1) or get_close_matches(text.lower(), known, n=1):
        hint = Text("did you mean {name}?", name=quote_value(matches[0]))
    else:
        hint = Text("choose from {names}", names=format_list(known[:24]) + ("…" if len(known) > 24 else ""))
    return InputError(Text("unknown {what} {name}; {hint}", what=category, name=quote_value(name), hint=hint))
