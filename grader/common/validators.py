"""Validating ids and single-line text."""

import re

from exercises.errors import InputError, quote_value
from exercises.text import Text

MAX_LINE_LENGTH = 200
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]")  # control characters and lone surrogates


def validate_id(identifier: str) -> str:
    """Return `identifier` if it is a valid course or assignment id, safe in URLs and file names."""
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9._-]{0,39}", identifier):
        message = Text(
            "an id must be 1 to 40 letters, digits, dots, dashes and underscores, and start with a letter or digit; "
            "got {id}",
            id=quote_value(identifier),
        )
        raise InputError(message)
    return identifier


def validate_line(text: str, field_path: str = "", max_length: int = MAX_LINE_LENGTH) -> str:
    """Return `text` with whitespace collapsed. Raise InputError if it is empty, too long or unprintable."""
    line = " ".join(text.split())
    if not line or len(line) > max_length or _UNPRINTABLE.search(line):
        values = {"limit": max_length, "text": quote_value(text)}
        raise InputError(Text("must be 1 to {limit} characters of plain text, got {text}", **values), field_path)
    return line


def sanitize_line(text: str, max_length: int = MAX_LINE_LENGTH) -> str:
    """Return `text` as one line of at most `max_length` characters, for input that nobody can correct."""
    return " ".join(_UNPRINTABLE.sub(" ", text).split())[:max_length]
