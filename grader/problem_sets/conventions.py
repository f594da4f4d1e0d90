"""Conventions that a course or a set states once, for every exercise that has them."""

from collections.abc import Mapping
from typing import Any

from pydantic import BaseModel

from exercises.catalogue import get_kind_by_name
from exercises.errors import build_unknown_name_error, prefix_errors
from exercises.text import Text
from exercises.validation import validate_model

# Maps each convention to a kind whose settings model validates its value.
CONVENTIONS = {
    "decimals": "kmeans",
    "count_self": "dbscan",
    "core_rule": "dbscan",
    "eps_rule": "dbscan",
    "ward_height": "agglomerative",
    "base": "entropy",
}


def validate_conventions(conventions: Mapping[str, Any]) -> None:
    """Raise InputError if `conventions` has an unknown name or an invalid value."""
    with prefix_errors("conventions"):
        for name, value in conventions.items():
            if name not in CONVENTIONS:
                raise build_unknown_name_error(Text("convention"), name, CONVENTIONS)
            validate_model(get_kind_by_name(CONVENTIONS[name]).settings, {name: value})


def apply_conventions(
    fields: Mapping[str, Any], model: type[BaseModel], conventions: Mapping[str, Any]
) -> dict[str, Any]:
    """Return `fields`, with the `conventions` that `model` accepts as defaults."""
    return {name: value for name, value in conventions.items() if name in model.model_fields} | dict(fields)
