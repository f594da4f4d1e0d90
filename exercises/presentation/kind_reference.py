"""A kind's settings, presets, steps and mistakes as tables, for the command line and the manual.

The first row of each holds its headings.
"""

import json
from collections.abc import Sequence
from typing import Any

from pydantic_core import to_jsonable_python

from exercises.kind import Kind
from exercises.problem import Conventions
from exercises.text import Label, Text, format_list

Rows = list[Sequence[Label]]


def describe_setting(schema: dict[str, Any]) -> Text:
    """Return a setting's description from its JSON `schema`, as translatable text.

    pydantic needs descriptions as plain strings, so they are marked for translation here.
    """
    return Text(schema.get("description", "").replace("`", "").replace("{", "{{").replace("}", "}}"))


def build_setting_rows(kind: Kind[Any, Any]) -> Rows:
    """Return the name, default, valid values and description of each setting of `kind`."""
    fields, schema = kind.settings.model_fields, kind.settings.model_json_schema()["properties"]
    rows: Rows = [(Text("Setting"), Text("Default"), Text("Values"), Text("Meaning"))]
    # The settings that every kind has come last.
    for name in sorted(fields, key=lambda name: name in Conventions.model_fields):
        default = _format_setting_value(fields[name].default)
        rows.append((name, default, _describe_valid_values(schema[name]), describe_setting(schema[name])))
    return rows


def build_preset_rows(kind: Kind[Any, Any]) -> Rows:
    """Return the name and settings of each preset of `kind`."""
    rows: Rows = [(Text("Preset"), Text("Settings"))]
    for name, preset in kind.presets.items():
        settings = format_list(f"{setting}={_format_setting_value(value)}" for setting, value in preset.items())
        rows.append((name, settings or Text("the defaults")))
    return rows


def build_step_rows(kind: Kind[Any, Any]) -> Rows:
    """Return the name, title and weight of each step of `kind`."""
    rows = [(name, title, f"{weight:g}") for name, (title, weight) in kind.steps.items()]
    return [(Text("Step"), Text("Title"), Text("Weight")), *rows]


def build_mistake_rows(kind: Kind[Any, Any]) -> Rows:
    """Return the id and advice of each mistake of `kind`, once for each id."""
    first_by_id = {mistake.id: mistake for mistake in reversed(kind.mistakes)}
    rows = [(mistake.id, mistake.advice) for mistake in kind.mistakes if first_by_id[mistake.id] is mistake]
    return [(Text("Mistake"), Text("The student reads")), *rows]


def _format_setting_value(value: Any) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    return json.dumps(to_jsonable_python(value, exclude_none=True))


def _describe_valid_values(schema: dict[str, Any]) -> Label:
    schema = schema.get("anyOf", [schema])[0]
    if "enum" in schema:
        return format_list(schema["enum"])
    low, high = schema.get("minimum", schema.get("ge")), schema.get("maximum", schema.get("le"))
    if low is not None and high is not None:
        return Text("{low} to {high}", low=low, high=high)
    return "true, false" if schema.get("type") == "boolean" else ""
