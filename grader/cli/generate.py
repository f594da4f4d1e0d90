"""The command that makes problems, papers and question banks. It opens no database."""

from dataclasses import fields
from pathlib import Path
from typing import Any

import click

from exercises.catalogue import get_kind_by_name
from exercises.errors import InputError
from exercises.generation import CUSTOM_DATA_FIELDS
from exercises.text import Text
from grader.cli import completion, files
from grader.cli.options import add_settings_options, file_option, reject_kind_options, show_progress, use_low_priority
from grader.cli.table_files import load_dataset, load_roster
from grader.common.config import Config
from grader.common.errors import prefix_errors_with_path
from grader.handouts.generation import BANK_FORMATS, EXTENSIONS, PAPER_FORMATS, GenerateOptions, generate_handouts
from grader.handouts.output_files import validate_destination, write_handouts
from grader.handouts.papers.generator import Recipient
from grader.handouts.papers.manifest import MAX_BYTES, read_manifest
from grader.problem_sets.set_file import SELECTION_FIELDS, ExerciseEntry, ProblemSet
from grader.spreadsheets.dataset_parser import build_dataset_selection

_DIRECTORY = click.Path(exists=True, file_okay=False, path_type=Path)
_FORMATS_BY_EXTENSION = {extension: output_format for output_format, extension in EXTENSIONS.items()}


@click.command(epilog="Example: grader generate examples/midterm.toml --roster examples/roster.csv --format pdf")
@click.argument("source", metavar="KIND|SET.toml", shell_complete=completion.complete_kinds_or_sets)
@click.option("--seed", help="The same seed gives the same problems. By default a long one is drawn.")
@click.option("--count", type=int, help="How many different variants. By default 1, and 30 for a question bank.")
@file_option("--roster", help="One for each student in this list.")
@add_settings_options
@file_option("--data", help="Your data: CSV, xlsx or ARFF.")
@click.option("--columns", metavar="A,B", help="The data's columns of coordinates, by heading or number.")
@click.option("--class-column", metavar="COLUMN", help="The data's column of classes, for entropy or pair counting.")
@click.option(
    "--cluster-column", metavar="COLUMN", help="The data's column of clusters. By default k-means finds them."
)
@click.option("--header/--no-header", default=None, help="Whether the data has a row of headings, if that is unclear.")
@click.option(
    "--format",
    "output_format",
    type=click.Choice(EXTENSIONS),
    help="By default json, or what the name after --out ends in.",
)
@file_option("--out", metavar="PATH", help="A file; for pdf and html, a folder.")
@click.option("--force", is_flag=True, help="Replace files that exist.")
@file_option("--manifest", help="Keep this earlier run's papers.")
@click.option("--only-new", is_flag=True, default=None, help="With --manifest, print only the papers that it lacks.")
@click.option("--allow-repeats", is_flag=True, help="Let papers share a problem once the settings give no more.")
@click.option("--course", help="The course's name, for the head of every page.")
@click.option("--title", help="In place of the set's or the kind's title.")
@click.option("--paper", type=click.Choice(["a4", "letter"], case_sensitive=False), help="By default a4.")
@click.option("--file-each", is_flag=True, default=None, help="A file for each paper, in place of one for the printer.")
@click.option("--fonts", type=_DIRECTORY, metavar="FOLDER", help="More fonts for PDF, such as Thai or Chinese ones.")
@click.option(
    "--solutions/--no-solutions", default=None, help="Worked solutions. By default a bank has them, and papers do not."
)
@click.option("--figures/--no-figures", default=None, help="Plots in a question bank. By default it has them.")
@click.option(
    "--encoding", help="Of a CSV roster, or else of the data, such as cp874 or cp950. By default it is found out."
)
@click.option("--id-column", metavar="COLUMN", help="The heading or number of the roster's column of ids.")
@click.option(
    "--name-column",
    multiple=True,
    metavar="COLUMN",
    help="The column of names: in the roster, twice for first and last name; with no roster, in the data.",
)
@use_low_priority
def generate(source: str, count: int | None, roster: str | None, out: str | None, force: bool, **options: Any) -> None:
    """Make problems as JSON, papers with keys as PDF or HTML, or a question bank for Moodle or Canvas."""
    output_format = options["output_format"] or _FORMATS_BY_EXTENSION.get(files.get_extension(out), "json")
    files.validate_output_extension(out or "-", EXTENSIONS[output_format])
    if count is not None and roster:
        raise InputError(Text("give only one of these: {fields}", fields="--count, --roster"))
    is_piped = out == "-" or (not out and output_format in ("json", "moodle"))
    arguments = {field.name: options[field.name] for field in fields(GenerateOptions) if field.name in options}
    arguments |= {"output_format": output_format, "recipients": count, "manifest": None}
    if manifest_path := options["manifest"]:
        with prefix_errors_with_path(manifest_path):
            arguments["manifest"] = read_manifest(files.read_bytes(manifest_path, MAX_BYTES))
    request = GenerateOptions(
        _load_source(source, bool(roster), options),
        output_path=Path(out) if out and not is_piped else None,
        papers_only=is_piped and output_format in PAPER_FORMATS,
        source_name=source if files.is_file_argument(source) else "",
        manifest_name=manifest_path or "",
        **arguments,
    )
    if out and not is_piped and output_format in BANK_FORMATS and files.is_directory_path(out):
        request.output_path = out / request.default_path
    if not is_piped:
        validate_destination(request, force)
    if roster:
        entries, report = load_roster(roster, options["encoding"], options["id_column"] or "", options["name_column"])
        files.print_report(report)
        request.recipients = [Recipient(entry.code, entry.name) for entry in entries]
    handouts = generate_handouts(request, lambda: Config.from_environment().find_secret(), show_progress)
    if is_piped:
        file, *other_files = handouts.files
        if other_files:
            raise InputError(Text("the question bank has {count} files; give --out", count=len(other_files) + 1))
        click.echo(file.content, nl=False)
    for message in handouts.notes + ([] if is_piped else write_handouts(request, handouts, force)):
        click.echo(message, err=True)


def _load_source(source: str, has_roster: bool, options: dict[str, Any]) -> ProblemSet | ExerciseEntry:
    """Return the set in the file `source`, or the kind `source` with the settings and data that `options` give."""
    preset, settings, data_path = options["preset"], options["settings"], options["data"]
    for name in ("columns", "class_column", "cluster_column", "header"):
        if options[name] is not None and not data_path:
            raise InputError(Text("this applies only with {other}", other="--data"), "--" + name.replace("_", "-"))
    if files.is_file_argument(source):
        reject_kind_options(preset, settings)
        if data_path:
            raise InputError(Text('--data is for a kind; in a set file, give an exercise data = "points.csv"'))
        return files.load_set_file(source)
    kind = get_kind_by_name(source)
    if data_path:
        if not (data_fields := CUSTOM_DATA_FIELDS & kind.settings.model_fields.keys()):
            raise InputError(Text("kind {kind} takes no points or matrix", kind=kind.name), "--data")
        if duplicates := data_fields & settings.keys():
            raise InputError(Text("give only one of these: {fields}", fields=f"--data, --set {min(duplicates)}"))
        # With a roster, these two options describe the roster.
        name_columns, encoding = ((), None) if has_roster else (options["name_column"], options["encoding"])
        if len(name_columns) > 1:
            raise InputError(Text("{name} is given twice", name="--name-column"))
        options = options | {"name_column": "".join(name_columns)}
        selection = build_dataset_selection(*(options[name] for name in SELECTION_FIELDS))
        settings = settings | load_dataset(data_path, data_fields, settings, selection, encoding)
    return ExerciseEntry(kind=kind.name, preset=preset, settings=settings)
