"""The builder's form fields: those of the policy, and those derived from a kind's settings model."""

import json
from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

from pydantic_core import to_jsonable_python

from exercises.errors import InputError
from exercises.kind import Kind
from exercises.presentation.kind_reference import describe_setting
from exercises.problem import Conventions
from exercises.text import Label, Text
from exercises.validation import parse_json
from grader.problem_sets.assignment_policy import ASSIGNABLE_MODES, MODES_BY_FIELD, AssignmentPolicy
from grader.problem_sets.conventions import apply_conventions


class FormField(NamedTuple):
    """The description of one input of the builder."""

    name: str  # as in a set file
    label: Label
    hint: Label = ""
    control: Literal["line", "time", "tick", "data"] = "line"
    choices: Mapping[str, Label] | None = None
    default: Label = ""  # what leaving it empty means


def list_field_modes(name: str) -> tuple[str, ...]:
    """Return the modes to which the policy field `name` applies."""
    return MODES_BY_FIELD.get(name, ASSIGNABLE_MODES)


def _format_default(name: str) -> str:
    """Return the default value of the policy field `name` as text."""
    return str(AssignmentPolicy.model_fields[name].default)


RULE_FIELDS = {
    field.name: field
    for field in (
        FormField("title", Text("Title")),
        FormField("id", Text("Short name"), Text("Such as hw1. It heads the gradebook's column, and cannot change.")),
        FormField("mode", Text("Mode"), choices={mode: mode.label for mode in ASSIGNABLE_MODES}),
        FormField("opens", Text("Opens"), Text("If empty, as soon as it is saved."), "time"),
        FormField("due", Text("Due"), Text("For an exam, when it closes."), "time"),
        FormField(
            "minutes", Text("Time limit in minutes"), Text("From each student's start. If empty, until it closes.")
        ),
        FormField("room_code", Text("Room code"), Text("Students type it to start. If empty, none is asked for.")),
        FormField("attempts", Text("Attempts"), Text("For each exercise. If empty, 3 for homework and 1 for an exam.")),
        FormField(
            "counts",
            Text("Score that counts"),
            Text("By default the best, but the last in an exam."),
            choices={"": Text("Default"), "best": Text("The best"), "last": Text("The last")},
        ),
        FormField(
            "new_problem_per_attempt",
            Text("A new problem each time"),
            Text("Students then see a verdict on every cell."),
            "tick",
        ),
        FormField("late_penalty", Text("Late penalty per day (%)"), Text("Taken off the score for each day begun.")),
        FormField("late_days", Text("Days of lateness allowed"), Text("If both are empty, no late work is taken.")),
        FormField(
            "grace_seconds",
            Text("Grace in seconds"),
            Text("Work that arrives this soon after a deadline is on time."),
            default=_format_default("grace_seconds"),
        ),
        FormField(
            "follow_through",
            Text("Follow-through credit"),
            Text("From 0 to 1, for a cell rightly worked from an earlier slip."),
            default=_format_default("follow_through"),
        ),
    )
}


def build_setting_fields(kind: Kind[Any, Any], preset: str, conventions: Mapping[str, Any]) -> list[FormField]:
    """Return a field for each setting of `kind`: its own scalars, then conventions, then JSON values."""
    models, schemas = kind.settings.model_fields, kind.settings.model_json_schema()["properties"]
    defaults = {name: model.default for name, model in models.items()} | dict(kind.presets.get(preset, {}))
    defaults |= apply_conventions({}, kind.settings, conventions)
    fields = [_build_setting_field(name, schemas[name], defaults[name]) for name in models]
    return sorted(fields, key=lambda field: (field.control == "data", field.name in Conventions.model_fields))


def _build_setting_field(name: str, schema: dict[str, Any], default: Any) -> FormField:
    default_text = "" if default is None else format_field_value(to_jsonable_python(default, exclude_none=True))
    field = FormField(name, name, describe_setting(schema), default=default_text)
    schema = schema.get("anyOf", [schema])[0]
    if values := [True, False] if schema.get("type") == "boolean" else schema.get("enum"):
        default_label = Text("Default ({value})", value=default_text) if default_text else Text("Default")
        choices = {text: text for text in map(format_field_value, values)}
        return field._replace(choices={"": default_label, **choices})
    is_scalar = schema.get("items", schema).get("type") == "string" or schema.get("type") in ("integer", "number")
    return field if is_scalar else field._replace(control="data")


def parse_field_value(text: str) -> Any:
    """Parse `text` as JSON, or else return it unchanged for the settings model to parse."""
    try:
        return parse_json(text)
    except InputError:
        if text.startswith(("{", "[")):
            raise
        return text


def format_field_value(value: Any) -> str:
    """Return the text that `parse_field_value` parses as `value`."""
    is_bare_string = isinstance(value, str) and value.isprintable() and value == value.strip() and value[:1] not in "{["
    return value if is_bare_string and parse_field_value(value) == value else json.dumps(value, ensure_ascii=False)
