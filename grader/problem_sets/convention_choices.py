"""Parsing a course's conventions from the text of a form or a command line."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from exercises.catalogue import get_kind_by_name
from exercises.errors import InputError, build_unknown_name_error, quote_value
from exercises.presentation.kind_reference import describe_setting
from exercises.text import Text, format_list
from grader.problem_sets.conventions import CONVENTIONS


class Convention(NamedTuple):
    """One convention's description, default and permitted values."""

    description: Text
    default: Any
    choices: dict[str, Any]  # each value, by its text


def describe_convention(name: str) -> Convention:
    """Return the definition of the convention `name`, or raise InputError if there is none."""
    if name not in CONVENTIONS:
        raise build_unknown_name_error(Text("convention"), name, CONVENTIONS)
    field = get_kind_by_name(CONVENTIONS[name]).settings.model_json_schema()["properties"][name]
    enumerated_values = [True, False] if field.get("type") == "boolean" else field.get("enum")
    values = enumerated_values or range(field["minimum"], field["maximum"] + 1)
    return Convention(describe_setting(field), field["default"], {str(value).lower(): value for value in values})


def apply_convention_choices(conventions: Mapping[str, Any], texts: Mapping[str, str]) -> dict[str, Any]:
    """Return `conventions` updated with the parsed `texts`. An empty text removes a convention."""
    result = dict(conventions)
    for name, text in texts.items():
        choices = describe_convention(name).choices
        if not text:
            result.pop(name, None)
        elif text.lower() in choices:
            result[name] = choices[text.lower()]
        else:
            message = Text("must be one of {names}, got {value}", names=format_list(choices), value=quote_value(text))
            raise InputError(message, name)
    return result
