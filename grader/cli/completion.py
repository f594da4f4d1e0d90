"""Shell completion callbacks."""

from pathlib import Path
from typing import Any

import click
from click.shell_completion import CompletionItem

from exercises.catalogue import get_kind_by_name, list_kind_names
from exercises.kind import Kind


def complete_files(_context: click.Context, _parameter: click.Parameter, prefix: str) -> list[CompletionItem]:
    """Ask the shell to complete a file name."""
    return [CompletionItem(prefix, type="file")]


def complete_kinds(_context: click.Context, _parameter: click.Parameter, prefix: str) -> list[CompletionItem]:
    """Complete the name of a kind."""
    return _filter_by_prefix(prefix, list_kind_names())


def complete_kinds_or_sets(context: click.Context, parameter: click.Parameter, prefix: str) -> list[CompletionItem]:
    """Complete a kind or a set file in the working directory, or else any path.

    Bash accepts either words or files, so other directories are offered only if no kind matches.
    """
    if matches := complete_kinds(context, parameter, prefix):
        return matches + _filter_by_prefix(prefix, sorted(map(str, Path().glob("*.toml"))))
    return complete_files(context, parameter, prefix)


def complete_presets(context: click.Context, _parameter: click.Parameter, prefix: str) -> list[CompletionItem]:
    """Complete a preset of the kind on the command line."""
    kind = _find_kind_argument(context)
    return _filter_by_prefix(prefix, list(kind.presets) if kind else [])


def complete_settings(context: click.Context, _parameter: click.Parameter, prefix: str) -> list[CompletionItem]:
    """Complete NAME=VALUE for the settings of the kind on the command line."""
    kind = _find_kind_argument(context)
    fields = kind.settings.model_json_schema()["properties"] if kind else {}
    candidates = [f"{name}={value}" for name, field in fields.items() for value in _list_setting_values(field)]
    return _filter_by_prefix(prefix, candidates)


def _list_setting_values(schema: dict[str, Any]) -> list[object]:
    """Return the values that `schema` enumerates, or else its default."""
    if schema.get("type") == "boolean":
        return ["true", "false"]
    choices = [value for option in (schema, *schema.get("anyOf", ())) for value in option.get("enum", ())]
    return choices or [schema["default"] if isinstance(schema.get("default"), int | float | str) else ""]


def _find_kind_argument(context: click.Context) -> Kind[Any, Any] | None:
    # While an option still lacks its value, click leaves the arguments unparsed.
    arguments = (*context.params.values(), *context.args)
    return next((get_kind_by_name(argument) for argument in arguments if argument in list_kind_names()), None)


def _filter_by_prefix(prefix: str, candidates: list[str]) -> list[CompletionItem]:
    return [CompletionItem(candidate) for candidate in candidates if candidate.startswith(prefix)]
