"""Text that is stored in a problem: a plain string, or an English template that is translated on display."""

import re
from typing import Annotated, Any

from pydantic import PlainSerializer, PlainValidator, WithJsonSchema

from exercises.errors import InputError, describe_type, quote_value
from exercises.text import Label, Text, join_with_commas

MAX_TEXT_LENGTH = 2_000
MAX_VALUE_LENGTH = 200
_PLACEHOLDER = re.compile(r"\{([a-z][a-z0-9_]*)\}")
# Control characters other than tabs and newlines, and code points that are invalid in UTF-8 or SVG.
_FORBIDDEN_CHARACTER = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f\ud800-\udfff\ufffe\uffff]")


class StoredText(Text):
    """A template whose only braces are plain `{name}` placeholders, each with its value."""

    __slots__ = ()

    def __str__(self) -> str:
        try:
            return super().__str__()
        except KeyError:  # a file's template may happen to match a message whose translation has other values
            return format_english(self)


def format_english(text: Label) -> str:
    """Return `text` untranslated, for ordering and comparing independently of the language."""
    return text if isinstance(text, str) else text.template.format_map(text.values)


def _validate_plain_text(text: object, limit: int = MAX_TEXT_LENGTH) -> str:
    if not isinstance(text, str):
        raise InputError(Text("must be a string, got {type}", type=describe_type(text)))
    if not text.strip() or len(text) > limit or _FORBIDDEN_CHARACTER.search(text):
        message = Text("must have 1 to {limit} printable characters, got {value}", limit=limit, value=quote_value(text))
        raise InputError(message)
    return text


def _parse_label(raw_input: Any) -> Label:
    """Return `raw_input` as a validated string, or as a StoredText if it is a Text or a template dictionary."""
    if type(raw_input) in (Text, StoredText):
        raw_input = _serialize_label(raw_input)
    if not isinstance(raw_input, dict):
        return _validate_plain_text(raw_input)
    values = raw_input.get("values", {})
    if raw_input.keys() - {"values"} != {"template"} or not isinstance(values, dict):
        keys = quote_value(join_with_commas(raw_input))
        raise InputError(Text("must be a string or have the keys template and values, got {keys}", keys=keys))
    template = _validate_plain_text(raw_input["template"])
    rest = _PLACEHOLDER.sub("", template)
    if "{" in rest or "}" in rest or set(_PLACEHOLDER.findall(template)) != values.keys():
        message = Text("template placeholders must match the keys of values, got {text}", text=quote_value(template))
        raise InputError(message)
    values = {name: _validate_plain_text(value, MAX_VALUE_LENGTH) for name, value in values.items()}
    return StoredText(template, **values)


def _serialize_label(text: Label) -> Any:
    if isinstance(text, str):
        return text
    values = {name: str(value) if isinstance(value, int) else value for name, value in text.values.items()}
    return {"template": text.template} | ({"values": values} if values else {})


StoredLabel = Annotated[
    Label,
    PlainValidator(_parse_label),
    PlainSerializer(_serialize_label),
    WithJsonSchema({"anyOf": [{"type": "string"}, {"type": "object", "required": ["template"]}]}),
]
