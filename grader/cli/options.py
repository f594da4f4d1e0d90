"""Options that several commands share."""

import json
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial, wraps
from typing import Any

import click

from exercises.errors import build_unknown_name_error
from exercises.generation import CUSTOM_DATA_FIELDS
from exercises.text import Text
from grader.cli import STANDALONE_PROCESS, completion
from grader.cli.files import get_extension, open_data_file
from grader.cli.table_files import load_dataset
from grader.common.cpu_priority import lower_priority
from grader.common.errors import prefix_errors_with_path

MIN_PROGRESS_ITEMS = 50
TABLE_EXTENSIONS = ("csv", "tsv", "xlsx", "arff")

file_option = partial(click.option, metavar="FILE", shell_complete=completion.complete_files)
force_option = click.option("--force", is_flag=True, help="Replace the file if it exists.")
encoding_option = click.option("--encoding", help="Of a CSV file, such as cp874 or cp950. By default it is found out.")
problem_argument = click.argument("source", metavar="PROBLEM.json|MANIFEST", shell_complete=completion.complete_files)
ignore_column_option = click.option(
    "--ignore-column", multiple=True, metavar="COLUMN", help="The heading or number of a column to leave out."
)


def add_format_option[F: Callable[..., Any]](*formats: str) -> Callable[[F], F]:
    """Return a decorator that adds --format, whose default is the first of `formats`."""
    return click.option("--format", "output", type=click.Choice(formats), default=formats[0], show_default=True)


def add_settings_options[F: Callable[..., Any]](command: F) -> F:
    """Add --preset and --set to `command`."""
    preset_option = click.option(
        "--preset",
        default="standard",
        show_default=True,
        shell_complete=completion.complete_presets,
        help="easy, standard or hard.",
    )
    set_option = click.option(
        "--set",
        "settings",
        multiple=True,
        metavar="NAME=VALUE",
        callback=_parse_settings,
        shell_complete=completion.complete_settings,
        help="Change one setting; NAME=@FILE reads it from JSON, TOML, CSV or xlsx. `grader kinds KIND` lists them.",
    )
    return preset_option(set_option(command))


def _parse_settings(_context: click.Context, _option: click.Parameter, pairs: Sequence[str]) -> dict[str, Any]:
    """Parse the NAME=VALUE `pairs` of --set, loading each value of the form @FILE."""
    settings: dict[str, Any] = {}
    table_paths = {}
    for pair in pairs:
        name, equals, text = pair.partition("=")
        if not equals:
            raise click.ClickException(f"--set {pair}: write it as NAME=VALUE")
        if text.startswith("@") and get_extension(text) in TABLE_EXTENSIONS:
            table_paths[name.strip()] = text[1:]
            continue
        value = _parse_setting_value(name, text)
        # `cut.clusters=3` sets one field of a setting that is an object.
        name, _, nested_name = name.strip().partition(".")
        previous_fields = settings[name] if isinstance(settings.get(name), dict) else {}
        settings[name] = previous_fields | {nested_name: value} if nested_name else value
    for name, path in table_paths.items():  # last, since `n` and `k` affect how a table is read
        settings |= _load_table_setting(name, path, settings)
    return settings


def _parse_setting_value(name: str, text: str) -> Any:
    """Return the content of an @FILE, or else `text` parsed as JSON, or else `text`."""
    if text.startswith("@"):
        with open_data_file(text[1:]) as data:
            # The file may be the value, or hold it under the setting's name as a problem does.
            return data.get(name, data) if isinstance(data, dict) else data
    try:
        return json.loads(text)
    except ValueError, RecursionError:
        return text


def _load_table_setting(name: str, path: str, settings: dict[str, Any]) -> dict[str, Any]:
    """Return the settings that the spreadsheet at `path` supplies for the setting `name`."""
    if name not in CUSTOM_DATA_FIELDS:
        with prefix_errors_with_path(path):
            raise build_unknown_name_error(Text("setting for a spreadsheet"), name, sorted(CUSTOM_DATA_FIELDS))
    return load_dataset(path, [name], settings)


def reject_kind_options(preset: str, settings: dict[str, Any]) -> None:
    """Exit if --preset or --set was given, as they do not apply to a set file."""
    if settings or preset != "standard":
        raise click.ClickException(str(Text("--preset and --set are for a kind; a set file holds its own")))


def use_low_priority[**P](callback: Callable[P, None]) -> Callable[P, None]:
    """Make a long-running command lower its CPU priority, so that a server on the same machine stays responsive."""

    @wraps(callback)
    def run_callback(*args: P.args, **kwargs: P.kwargs) -> None:
        if click.get_current_context().obj == STANDALONE_PROCESS:  # a process cannot raise its priority again
            lower_priority()
        callback(*args, **kwargs)

    return run_callback


@contextmanager
def show_progress(label: object, total: int) -> Iterator[Callable[[int], None]]:
    """Yield a callback that advances a progress bar, which only a long run in a terminal shows."""
    hidden = total < MIN_PROGRESS_ITEMS or not sys.stderr.isatty()
    with click.progressbar(length=total, label=str(label), file=sys.stderr, hidden=hidden, show_pos=True) as bar:
        yield bar.update


def print_json(data: Any) -> None:
    """Print `data` as indented UTF-8 JSON."""
    click.echo(json.dumps(data, ensure_ascii=False, indent=2).encode())
