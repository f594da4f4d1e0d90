"""Generation of the OpenAPI document from the routes and their models."""

import inspect
import re
from functools import cache
from importlib.metadata import version
from typing import Any

from pydantic import TypeAdapter
from werkzeug.http import HTTP_STATUS_CODES

from exercises.limits import MAX_INPUT_BYTES
from exercises.validation import StandardSchema
from grader.auth.api_tokens import Scope
from grader.web.api.route_registry import ROUTES, SECTIONS
from grader.web.api.routing import PREFIX, Route
from grader.web.api.schemas import Error, Json
from grader.web.api.set_schema import update_set_schemas

_TEXT, _NUMBER = {"type": "string", "minLength": 1}, {"type": "integer", "minimum": 1}
PATH_PARAMETERS = {
    "course_id": {"description": "The course's id.", "schema": _TEXT},
    "assignment_id": {"description": "The assignment's id.", "schema": _TEXT},
    "student_id": {"description": "The student's id, as the roster has it.", "schema": _TEXT},
    "number": {"description": "The exercise's place in its assignment, from 1.", "schema": _NUMBER},
    "token_id": {"description": "The token's `id`, from the list of tokens.", "schema": _NUMBER},
}
IDEMPOTENCY_KEY_PARAMETER = {
    "name": "Idempotency-Key",
    "in": "header",
    "description": "Text of your own, such as a UUID. A retry with the same key gives the first reply.",
    "schema": {"type": "string"},
}
SCOPE_LABELS = {
    Scope.GRADING: "Any token",
    Scope.COURSE: "Not a grading-only token",
    Scope.SITE: "A token with no limits",
}
TOKEN_HELP = "The site's administrator makes a token on the server with `grader token create NAME`. It is shown once."
TOKEN_TYPES = {  # by the options of `grader token create`
    "grader token create NAME": "A token with no limits does everything, in every course.",
    "--course COURSE": "A course's token acts as an instructor of that course.",
    "--grading-only": "A grading-only token gets problems without their keys, has answers marked, hands in students' "
    "work and lists its scores. With `--course`, it reaches only that course's students.",
}
ERROR_DESCRIPTIONS = {
    400: "The body is not JSON, or is nested too deeply.",
    401: "The token is missing, wrong or revoked.",
    403: "The token may not do this, the course is archived, or the exercise is not open.",
    404: "There is no such course, assignment, student, exercise or token.",
    409: "It conflicts with what is stored: no attempts are left, it exists already, the key has been used, "
    "or its `consequences` need `?confirm=true`.",
    413: f"The body is over {MAX_INPUT_BYTES // 10**6} MB.",
    422: "A field is wrong.",
    429: "Too many requests. `Retry-After` says how long to wait.",
    503: "The database is not answering.",
}


class _SchemaGenerator(StandardSchema):
    """A JSON Schema generator that preserves field order and omits field titles."""

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False  # it would only repeat the name

    def sort(self, value: Any, parent_key: str | None = None) -> Any:
        return value


@cache
def build_openapi_document() -> Json:
    """Return the OpenAPI document without `servers`, which depends on the mount path."""
    types = [Error, *(model for route in ROUTES for model in (_get_body_model(route), route.response_type) if model)]
    schemas_by_key, definitions = TypeAdapter.json_schemas(
        [(model, "validation", TypeAdapter(model)) for model in dict.fromkeys(types)],
        ref_template="#/components/schemas/{model}",
        schema_generator=_SchemaGenerator,
    )
    update_set_schemas(definitions["$defs"])
    schemas = {model: schema for (model, _), schema in schemas_by_key.items()}
    paths: dict[str, Json] = {}
    for section, routes in SECTIONS.items():
        for route in routes:
            paths.setdefault(PREFIX + route.path, {})[route.method.lower()] = _build_operation(route, section, schemas)
    error_content = {"application/problem+json": {"schema": schemas[Error]}}
    token_scheme = {"type": "http", "scheme": "bearer", "description": " ".join([TOKEN_HELP, *TOKEN_TYPES.values()])}
    return {
        "openapi": "3.1.0",
        "info": {"title": "cluster-grader", "version": version("cluster-grader")},
        "security": [{"token": []}],
        "tags": [{"name": section} for section in SECTIONS],
        "paths": paths,
        "components": {
            "schemas": definitions["$defs"],
            "responses": {
                f"Error{code}": {"description": description, "content": error_content}
                for code, description in ERROR_DESCRIPTIONS.items()
            },
            "securitySchemes": {"token": token_scheme},
        },
    }


def _get_body_model(route: Route) -> Any:
    return route.body_model or route.documented_body_model


def _build_operation(route: Route, section: str, schemas: dict[Any, Json]) -> Json:
    summary, _, description = (inspect.getdoc(route.view) or "").partition("\n\n")
    content = {"content": {"application/json": {"schema": schemas[route.response_type]}}} if route.response_type else {}
    errors = {str(code): {"$ref": f"#/components/responses/Error{code}"} for code in _list_error_statuses(route)}
    operation = {
        "operationId": route.name,
        "tags": [section],
        "summary": summary,
        "description": description,
        "x-token": SCOPE_LABELS[route.required_scope],
        "parameters": _build_parameters(route),
        "responses": {str(route.status): {"description": HTTP_STATUS_CODES[route.status], **content}, **errors},
    }
    if body_model := _get_body_model(route):
        is_required = any(field.is_required() for field in body_model.model_fields.values())
        body_content = {"application/json": {"schema": schemas[body_model]}}
        operation["requestBody"] = {"required": is_required, "content": body_content}
    return operation


def _build_parameters(route: Route) -> list[Json]:
    names = re.findall(r"\{(\w+)\}", route.path)
    parameters: list[Json] = [{"name": name, "in": "path", "required": True, **PATH_PARAMETERS[name]} for name in names]
    if route.query_model:
        query_schema = route.query_model.model_json_schema(schema_generator=_SchemaGenerator)
        for name, schema in query_schema["properties"].items():
            parameters.append({"name": name, "in": "query", "description": schema.pop("description"), "schema": schema})
    return [*parameters, IDEMPOTENCY_KEY_PARAMETER] if route.idempotency else parameters


def _list_error_statuses(route: Route) -> list[int]:
    has_path_parameters, has_body = "{" in route.path, bool(_get_body_model(route))
    is_possible = {
        400: has_body,
        403: has_path_parameters or route.required_scope is not Scope.GRADING,
        404: has_path_parameters,
        409: route.idempotency or "{assignment_id}" in route.path or (has_path_parameters and route.method != "GET"),
        413: has_body,
        422: has_body or route.query_model,
    }
    return [code for code in ERROR_DESCRIPTIONS if is_possible.get(code, True)]
