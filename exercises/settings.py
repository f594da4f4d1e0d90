"""The base class of generator settings, and the adaptation of their defaults to what the instructor set."""

import json
from collections.abc import Iterable, Mapping
from functools import cache
from typing import Any, cast

from pydantic import BaseModel, Field, create_model

from exercises.problem import Conventions
from exercises.validation import Model, validate_model

_MARKING_SETTINGS = frozenset({"ask", "step_weights"})


class GeneratorSettings(Conventions):
    """After `resolve_settings`, `model_fields_set` has only the settings that the instructor set."""

    def get_custom_data(self) -> dict[str, Any]:
        """Return the instructor's data under the name of its field, or an empty dict."""
        return {}

    def suggest_defaults(self) -> dict[str, Any]:
        """Return replacements for the values that conflict with other settings, in order of preference.

        Each field of `self` is valid, but the model validators have not run.
        """
        return {}

    def describe_settings(self, first_names: Iterable[str]) -> list[str]:
        """Return `name = value` for `first_names` and then for the other settings that the instructor set."""
        explicit_names = [name for name in type(self).model_fields if name in self.model_fields_set]
        names = [name for name in dict.fromkeys([*first_names, *explicit_names]) if name not in _MARKING_SETTINGS]
        values = self.model_dump(mode="json", exclude_none=False, include=set(names) - self.get_custom_data().keys())
        return [f"{name} = {json.dumps(values[name])}" if name in values else name for name in names if name]


def build_weights_field(weights: Mapping[str, float]) -> Any:
    """Return a `step_weights` field whose default is `weights`.

    Each new problem stores these weights. Changing a kind's own weights would instead change how stored problems and
    printed papers are marked.
    """
    return Field(dict(weights), description=Conventions.model_fields["step_weights"].description)


def resolve_settings[S: GeneratorSettings](model: type[S], preset: Mapping[str, Any], changes: Mapping[str, Any]) -> S:
    """Validate `changes` on top of `preset`, adapting the values that are not in `changes` to those that are."""
    values = dict(vars(validate_model(_build_field_model(model), {**preset, **changes})))
    adapted: dict[str, Any] = {}
    while True:
        draft = model.model_construct(set(changes), **values | adapted)
        fixed_names = {*changes, *adapted, *(("n", "grid") if draft.get_custom_data() else ())}
        suggestions = [
            (name, value)
            for name, value in draft.suggest_defaults().items()
            if name not in fixed_names and value != values[name]
        ]
        if not suggestions:
            break
        adapted.update(suggestions[:1])  # it may resolve the conflict behind the other suggestions
    settings = validate_model(model, {**preset, **changes, **adapted})
    return cast("S", model.model_construct(set(changes), **vars(settings)))


@cache
def _build_field_model(model: type[BaseModel]) -> type[Model]:
    """Return a model with the fields of `model` and none of its model validators."""
    fields: dict[str, Any] = {name: (field.annotation, field) for name, field in model.model_fields.items()}
    return create_model(model.__name__, __base__=Model, **fields)
