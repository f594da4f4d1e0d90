"""JSON and TOML parsing and pydantic validation, with each failure converted to one InputError."""

import json
import re
import tomllib
from collections import Counter
from difflib import get_close_matches
from typing import Any, get_args

from pydantic import BaseModel, ConfigDict, ValidationError
from pydantic.json_schema import GenerateJsonSchema
from pydantic_core import ErrorDetails

from exercises.errors import InputError, build_unknown_name_error, describe_type, describe_value, quote_value
from exercises.limits import MAX_DEPTH, MAX_INPUT_BYTES, MAX_POINTS
from exercises.text import Text


class Model(BaseModel):
    """An immutable model that rejects unknown fields."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)


MAX_VALIDATION_ERRORS = 50_000  # describing each takes about a kilobyte
_MESSAGES_BY_ERROR_TYPE = {
    "missing": Text("this field is required"),
    **dict.fromkeys(
        ("int_type", "int_parsing", "int_from_float", "finite_number"), Text("must be an integer, got {value}")
    ),
    **dict.fromkeys(("bool_type", "bool_parsing"), Text("must be true or false, got {value}")),
    **dict.fromkeys(("dict_type", "model_type"), Text("must be an object, got {type}")),
    "string_type": Text("must be a string, got {type}"),
    "list_type": Text("must be a list, got {type}"),
    "greater_than": Text("must be greater than {gt}, got {value}"),
    "greater_than_equal": Text("must be at least {ge}, got {value}"),
    "less_than_equal": Text("must be at most {le}, got {value}"),
    "too_short": Text("length must be at least {min_length}, got {actual_length}"),
    "too_long": Text("length must be at most {max_length}, got {actual_length}"),
    "literal_error": Text("must be {expected}, got {value}"),
}

TOO_DEEP = Text("it is nested too deeply: the limit is {limit} levels", limit=MAX_DEPTH)
# tomllib's time and memory grow with the square of a dotted key's length, so reject a deep key before parsing.
_DEEP_KEY = re.compile(rf"""(?:\.[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+){{{MAX_DEPTH}}}""")


def _validate_size(source: bytes | str) -> None:
    """Raise InputError if the length of `source` exceeds MAX_INPUT_BYTES."""
    if len(source) > MAX_INPUT_BYTES:
        limits = {"size": MAX_INPUT_BYTES // 10**6, "points": MAX_POINTS}
        raise InputError(Text("too large: the limit is {size} MB, and {points} points in a problem", **limits))


def validate_depth(data: Any) -> None:
    """Raise InputError if `data` is nested more than MAX_DEPTH levels.

    Data that barely parses would overflow the stack later, when it is quoted or stored.
    """
    level = [data] if isinstance(data, (dict, list)) else []
    for _ in range(MAX_DEPTH):
        values = (container.values() if isinstance(container, dict) else container for container in level)
        if not (level := [child for children in values for child in children if isinstance(child, (dict, list))]):
            return
    raise InputError(TOO_DEEP)


def parse_toml(source: bytes) -> dict[str, Any]:
    """Parse UTF-8 TOML within the size and depth limits, or raise InputError."""
    _validate_size(source)
    try:
        text = source.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise InputError(Text("not valid TOML: save it as UTF-8 text")) from None
    if _DEEP_KEY.search(text):
        raise InputError(TOO_DEEP)
    try:
        data = tomllib.loads(text)
    except RecursionError:
        raise InputError(TOO_DEEP) from None
    except ValueError as error:
        raise InputError(Text("not valid TOML ({detail})", detail=error)) from None
    validate_depth(data)
    return data


def parse_json(source: bytes | str) -> Any:
    """Parse JSON within the size and depth limits, or raise InputError. Duplicate keys are errors."""
    _validate_size(source)
    try:
        data = json.loads(source, object_pairs_hook=_reject_duplicate_keys)
    except json.JSONDecodeError as error:
        position = Text("line {line}, column {column}", line=error.lineno, column=error.colno)
        raise InputError(Text("not valid JSON ({detail})", detail=error.msg), str(position)) from None
    except UnicodeDecodeError:
        raise InputError(Text("not valid JSON: save it as UTF-8 text")) from None
    except InputError:
        raise
    except RecursionError:
        raise InputError(TOO_DEEP) from None
    except ValueError:
        raise InputError(Text("not valid JSON: a number is too long")) from None
    validate_depth(data)
    return data


def _reject_duplicate_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    mapping = dict(pairs)
    if len(mapping) < len(pairs):
        name, _ = Counter(name for name, _ in pairs).most_common(1)[0]
        raise InputError(Text("{name} is given twice", name=quote_value(name)))
    return mapping


def validate_model[M: BaseModel](model: type[M], data: Any) -> M:
    """Return `data` as an instance of `model`, or raise InputError for its most informative error."""
    try:
        return model.model_validate(data)
    except ValidationError as validation_error:
        if (count := validation_error.error_count()) > MAX_VALIDATION_ERRORS:
            message = Text("it has {count} validation errors; check that it is the intended input", count=count)
            raise InputError(message) from None
        # A misspelt field is reported as both unknown and missing. The unknown-field error is more useful.
        error = min(validation_error.errors(), key=lambda error: error["type"] != "extra_forbidden")
        raise _convert_error(model, error) from None


def _convert_error(model: type[BaseModel], error: ErrorDetails) -> InputError:
    """Convert one pydantic `error` of `model` to an InputError with a field path and a message."""
    path, context = error["loc"], error.get("ctx", {})
    if error["type"] == "extra_forbidden":
        known = _get_nested_model(model, path[:-1]).model_fields
        return build_unknown_name_error(Text("field"), path[-1], known).prefix_path(_format_field_path(path[:-1]))
    if isinstance(message := context.get("error"), InputError):
        return message.prefix_path(_format_field_path(path))
    values = {**context, "value": describe_value(error["input"]), "type": describe_type(error["input"])}
    if error["type"] == "literal_error" and isinstance(error["input"], str):
        choices = re.findall(r"'([^']*)'", context["expected"])
        if matches := get_close_matches(error["input"][:100].lower(), choices, n=1):
            name = quote_value(matches[0])
            message = Text("must be {expected}, got {value}; did you mean {name}?", name=name, **values)
            return InputError(message, _format_field_path(path))
    template = _MESSAGES_BY_ERROR_TYPE.get(error["type"])
    return InputError(Text(template.template, **values) if template else error["msg"], _format_field_path(path))


def _format_field_path(path: tuple[int | str, ...]) -> str:
    """Format `path` as `points.A3[2]`. Indices count from 1, as on a sheet."""
    segments = (
        f"[{part + 1}]" if isinstance(part, int) else "." + (part if part.isprintable() else quote_value(part))[:50]
        for part in path
    )
    return "".join(segments).removeprefix(".")


def _get_nested_model(model: type[BaseModel], path: tuple[int | str, ...]) -> type[BaseModel]:
    """Return the innermost model that the field `path` reaches from `model`."""
    for part in path:
        if isinstance(part, str) and part in model.model_fields:
            model = _find_model_in_annotation(model.model_fields[part].annotation) or model
    return model


def _find_model_in_annotation(annotation: Any) -> type[BaseModel] | None:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return annotation
    return next(filter(None, map(_find_model_in_annotation, get_args(annotation))), None)


class StandardSchema(GenerateJsonSchema):
    """A JSON Schema generator that always uses the standard keywords for numeric bounds."""

    def generate_inner(self, schema: Any) -> dict[str, Any]:
        """Rename the bounds that follow a validator, which pydantic emits as `ge` or `le`."""
        names = self.ValidationsMapping.numeric
        return {names.get(name, name): value for name, value in super().generate_inner(schema).items()}
