"""The OpenAPI document and the reference page. Neither requires a token."""

import json
import re

from flask import Blueprint, render_template, request
from markupsafe import Markup, escape

from exercises.text import Label
from grader.web.api.openapi import TOKEN_HELP, TOKEN_TYPES, build_openapi_document
from grader.web.api.problems import EXAMPLE_PROBLEM
from grader.web.api.routing import PREFIX
from grader.web.api.schemas import Json
from grader.web.auth.lms_session import get_public_url

blueprint = Blueprint("reference", __name__)
BOUND_FORMATS = {"minimum": "≥ {}", "exclusiveMinimum": "> {}", "maximum": "≤ {}", "maxItems": "≤ {} items"}
EXAMPLE_REQUESTS = {
    "/problems": {"kind": "kmeans", "seed": 7},
    "/grade": {"problem": EXAMPLE_PROBLEM, "answers": {"round1.A1.d1": "0", "round1.A1.d2": "2"}},
}


@blueprint.get("/openapi.json")
def get_openapi_document() -> Json:
    """Return the OpenAPI document, with this site's mount path."""
    return build_openapi_document() | {"servers": [{"url": request.script_root or "/"}]}


@blueprint.get("/docs")
def show_reference() -> str:
    """Render the OpenAPI document as a page."""
    sections: dict[str, list[tuple[str, str, Json]]] = {tag["name"]: [] for tag in build_openapi_document()["tags"]}
    for path, operations in build_openapi_document()["paths"].items():
        for method, operation in operations.items():
            sections[operation["tags"][0]].append((method.upper(), path, operation))
    return render_template(
        "api_reference.html",
        sections=sections,
        format_type=_format_type,
        format_prose=_format_prose,
        token_help=TOKEN_HELP,
        token_types=TOKEN_TYPES,
        examples=[_format_curl_command(path, body) for path, body in EXAMPLE_REQUESTS.items()],
        **build_openapi_document()["components"],
    )


def _format_curl_command(path: str, body: Json) -> str:
    url = f"{get_public_url()}{PREFIX}{path}"
    return f"curl {url} \\\n  -H \"Authorization: Bearer $TOKEN\" \\\n  --json '{json.dumps(body)}'"


def _format_type(schema: Json) -> Markup:
    """Return `schema` in TypeScript notation, with a link to each named schema."""
    if "$ref" in schema:
        return Markup('<a href="#{0}">{0}</a>').format(schema["$ref"].rpartition("/")[2])
    if "anyOf" in schema:
        return Markup(" | ").join(map(_format_type, schema["anyOf"]))
    if "enum" in schema:
        return Markup(" | ").join(map(json.dumps, schema["enum"]))
    if "items" in schema:
        name = Markup("Array&lt;{}&gt;").format(_format_type(schema["items"]))
    elif isinstance(values := schema.get("additionalProperties"), dict):
        name = Markup("Record&lt;string, {}&gt;").format(_format_type(values))
    else:
        name = escape(schema.get("format", schema.get("type", "any")))
    bounds = ", ".join(template.format(schema[bound]) for bound, template in BOUND_FORMATS.items() if bound in schema)
    return name + (f" ({bounds})" if bounds else "")


def _format_prose(text: Label) -> Markup:
    """Escape `text`, and convert its backticks to code elements."""
    return Markup(re.sub(r"`(.+?)`", r"<code>\1</code>", str(escape(text))))
