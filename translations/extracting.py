"""Extraction of translatable messages from Python source, templates and settings."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import jinja2
from babel.messages import Catalog
from jinja2 import nodes

from exercises.catalogue import all_kinds
from exercises.presentation.kind_reference import describe_setting

ROOT = Path(__file__).parent.parent
PACKAGES = ("exercises", "grader")
TEMPLATE_ARGUMENT_COUNTS = {"Text": 1, "Plural": 2, "_": 1, "ngettext": 2}
SETTINGS_FILE = (
    "exercises/presentation/kind_reference.py"  # translates the settings' descriptions; see `_iter_setting_uses`
)
TRANSLATOR_COMMENT_PREFIX = "# Translators: "


@dataclass(frozen=True)
class MessageUse:
    """One occurrence of a translatable message."""

    path: str
    line: int
    templates: tuple[object, ...]  # the singular, and any plural; None stands for what is not a literal
    comment: str = ""

    @property
    def is_literal(self) -> bool:
        return bool(self.templates) and all(isinstance(template, str) for template in self.templates)


def extract_messages() -> list[MessageUse]:
    """Return every use of a translatable message in PACKAGES."""
    uses = []
    for package in PACKAGES:
        for file in sorted((ROOT / package).rglob("*")):
            if extract := {".py": extract_from_python, ".html": extract_from_template}.get(file.suffix):
                file_uses = extract(file.relative_to(ROOT).as_posix(), file.read_text(encoding="utf-8"))
                uses += sorted(file_uses, key=lambda use: use.line)
    return [use for use in uses if use.is_literal or use.path != SETTINGS_FILE] + list(_iter_setting_uses())


def extract_from_python(path: str, source: str) -> Iterator[MessageUse]:
    """Yield the Text and Plural calls in the Python `source`."""
    lines = source.split("\n")
    for call in ast.walk(ast.parse(source)):
        if isinstance(call, ast.Call) and isinstance(call.func, ast.Name) and call.func.id in ("Text", "Plural"):
            arguments = call.args[: TEMPLATE_ARGUMENT_COUNTS[call.func.id]]
            if arguments and isinstance(arguments[0], ast.Attribute) and arguments[0].attr == "template":
                continue  # another message, with new values
            templates = tuple(argument.value if isinstance(argument, ast.Constant) else None for argument in arguments)
            yield MessageUse(
                path, call.lineno, templates, lines[call.lineno - 2].partition(TRANSLATOR_COMMENT_PREFIX)[2]
            )


def extract_from_template(path: str, source: str) -> Iterator[MessageUse]:
    """Yield the translation calls in the Jinja `source`."""
    for call in jinja2.Environment().parse(source).find_all(nodes.Call):
        if isinstance(call.node, nodes.Name) and call.node.name in TEMPLATE_ARGUMENT_COUNTS:
            arguments = call.args[: TEMPLATE_ARGUMENT_COUNTS[call.node.name]]
            yield MessageUse(
                path,
                call.lineno,
                tuple(argument.value if isinstance(argument, nodes.Const) else None for argument in arguments),
            )


def _iter_setting_uses() -> Iterator[MessageUse]:
    for kind in all_kinds():
        for schema in kind.settings.model_json_schema()["properties"].values():
            if template := describe_setting(schema).template:
                yield MessageUse(
                    SETTINGS_FILE, 0, (template,), "What a setting is for. Leave names of settings and values."
                )


def build_source_catalogue(uses: list[MessageUse]) -> Catalog:
    """Return the untranslated catalogue of the literal `uses`."""
    catalogue = Catalog()
    for use in uses:
        if use.is_literal:
            singular, *plurals = map(str, use.templates)
            comments = [use.comment] if use.comment else []
            catalogue.add(
                (singular, *plurals) if plurals else singular, locations=[(use.path, 0)], auto_comments=comments
            )
    return catalogue
