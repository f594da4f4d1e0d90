"""Commands that mark answers from files, with no database."""

import json

import click

from exercises.errors import InputError
from exercises.marking.answer_parser import as_raw_answers
from exercises.marking.grading import mark_sheet
from exercises.problem import Problem
from exercises.text import Label, Plural, Text
from grader.cli import completion, files, terminal
from grader.cli.options import encoding_option, file_option, force_option, problem_argument, show_progress
from grader.common.errors import prefix_errors_with_path
from grader.handouts.answers.batch_grader import mark_class
from grader.handouts.answers.table_parser import AnswerReader
from grader.handouts.answers.table_template import build_template_rows, render_template_file
from grader.handouts.papers.manifest import Manifest, ManifestExercise, ManifestPaper
from grader.spreadsheets.table_io import as_csv, as_xlsx

SINGLE_PROBLEM_MARKS = 100
MAX_ANSWERS_BYTES = 20_000_000
MAX_WARNINGS = 200


@click.command(epilog="Example: grader grade examples/classroom.json examples/classroom-answers.json")
@problem_argument
@click.argument("answers_file", metavar="ANSWERS", shell_complete=completion.complete_files)
@click.option(
    "--follow-through",
    type=click.FloatRange(0, 1),
    help="Credit for a follow-through cell. By default the set's, or 1.",
)
@click.option(
    "--format",
    "output",
    type=click.Choice(["table", "json", "csv", "xlsx"]),
    help="By default table, or what the name after --out ends in. `grader import-marks` takes csv and xlsx.",
)
@file_option("--out", default="-", help="Write to this file.")
@force_option
@encoding_option
def grade(
    source: str,
    answers_file: str,
    follow_through: float | None,
    output: str | None,
    out: str,
    force: bool,
    encoding: str | None,
) -> None:
    """Mark answers: a JSON object of cell id to text or value, or a CSV or xlsx with a row for each student."""
    extension = files.get_extension(out)
    output = output or ("table" if out == "-" else extension if extension in ("json", "xlsx") else "csv")
    if output == "table" and out != "-":
        raise InputError(Text("this does not apply when the format is {format}", format=output), "--out")
    files.validate_output_extension(out, output)
    manifest_or_problem = files.load_manifest_or_problem(source)
    content = files.read_bytes(answers_file, MAX_ANSWERS_BYTES)
    if _is_single_sheet(answers_file, content):
        with prefix_errors_with_path(answers_file):
            if not isinstance(manifest_or_problem, Problem) or output in ("csv", "xlsx"):
                raise InputError(Text("give a CSV or xlsx with a row for each student; start from `grader template`"))
            credit = 1 if follow_through is None else follow_through
            report = _grade_sheet(manifest_or_problem, content, answers_file, credit, output)
    else:
        manifest = _as_manifest(manifest_or_problem)
        report = _grade_class(manifest, content, answers_file, encoding, follow_through, output)
    files.write_private_file(report, out, force)


def _is_single_sheet(path: str, content: bytes) -> bool:
    """Return whether `content` is one sheet's answers, and not a class's table.

    Standard input has no file name, and may begin with a byte order mark.
    """
    return files.get_extension(path) in ("json", "toml") or content.lstrip(b"\xef\xbb\xbf\xff\xfe\0 \t\r\n")[:1] == b"{"


def _grade_sheet(problem: Problem, content: bytes, path: str, follow_through: float, output: str) -> bytes:
    """Mark one sheet, and return the result as JSON, or print it and return no bytes."""
    data = files.parse_data(content, path)
    # The output of `grader solve --format json` is also accepted.
    answers = as_raw_answers(data["answers"] if isinstance(data, dict) and list(data) == ["answers"] else data)
    marked = mark_sheet(problem, answers, follow_through)
    if output == "json":
        return _encode_json(marked.result.as_json())
    terminal.show_marked_sheet(marked, answers, follow_through)
    return b""


def _grade_class(
    manifest: Manifest, content: bytes, path: str, encoding: str | None, follow_through: float | None, output: str
) -> bytes:
    """Mark a class's table and print warnings. Return the marks in the format `output`, or print a table."""
    reader = AnswerReader(manifest)
    with prefix_errors_with_path(path):
        answer_rows = reader.read_rows(content, encoding)
        with show_progress(Text("Marking"), len(answer_rows)) as progress:
            credit = manifest.follow_through if follow_through is None else follow_through
            marks = mark_class(manifest, answer_rows, credit, progress)
    if output == "table":
        terminal.show_class_marks(marks)
    warnings: list[Label] = [*reader.warnings, *(warning for row in marks.rows for warning in row.warnings)]
    if (omitted_count := len(warnings) - MAX_WARNINGS) > 0:
        warnings[MAX_WARNINGS:] = [Plural("There is {n} more warning.", "There are {n} more warnings.", omitted_count)]
    for warning in warnings:
        click.echo(Text("Warning: {warning}", warning=warning), err=True)
    if absent_count := len(marks.rows) - len(answer_rows):
        click.echo(Plural("{n} student has no mark.", "{n} students have no mark.", absent_count), err=True)
    if output in ("csv", "xlsx"):
        return as_csv(marks.as_rows()) if output == "csv" else as_xlsx(marks.as_rows(), manifest.id)
    return _encode_json(marks.as_json()) if output == "json" else b""


@click.command(epilog="Example: grader template examples/classroom.json --out answers.xlsx")
@problem_argument
@file_option("--out", default="-", help="A .csv or .xlsx file.")
@force_option
def template(source: str, out: str, force: bool) -> None:
    """Write the empty table to type a class's answers into."""
    extension = "xlsx" if files.get_extension(out) == "xlsx" else "csv"
    files.validate_output_extension(out, extension)
    manifest = _as_manifest(files.load_manifest_or_problem(source))
    with prefix_errors_with_path(source):
        content = render_template_file(build_template_rows(manifest), extension)
    files.write_private_file(content, out, force)


def _as_manifest(source: Manifest | Problem) -> Manifest:
    """Return `source` if it is a manifest, or else a manifest of that one problem."""
    if isinstance(source, Manifest):
        return source
    return Manifest(
        id=source.kind,
        title=source.kind,
        seed="",
        exercises=[ManifestExercise(kind=source.kind, marks=SINGLE_PROBLEM_MARKS)],
        papers=[ManifestPaper(code="", problems=[source.as_json()])],
    )


def _encode_json(data: object) -> bytes:
    return json.dumps(data, ensure_ascii=False, indent=2).encode() + b"\n"
