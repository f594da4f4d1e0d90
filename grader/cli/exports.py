"""Commands that export grades and import marks."""

import codecs
import sys
from pathlib import Path

import click

from exercises.text import Text
from grader.cli import files
from grader.cli.confirmation import add_yes_option, format_consequences
from grader.cli.context import load_course_context
from grader.cli.options import add_format_option, force_option, ignore_column_option
from grader.cli.terminal import show_table
from grader.common.errors import prefix_errors_with_path
from grader.common.files import OutputFile, write_files
from grader.courses.queries import get_staff_assignment
from grader.grades import marks_import
from grader.grades.export import LMS_FORMATS, Export, build_plain_rows, export_grades, load_export_gradebook
from grader.grades.gradebook import format_marks_cell
from grader.spreadsheets.marks_parser import describe_marks, read_marks_table
from grader.spreadsheets.table import ColumnRole, Selection


@click.command(epilog="Example: grader grades dm --format xlsx --out grades.xlsx")
@click.argument("course")
@add_format_option("table", "csv", "xlsx", "json", "canvas", "moodle")
@click.option(
    "--assignment", metavar="ID", help="Only this one. For an LMS, the only way to get a linked or unreleased one."
)
@click.option("--missing-as-zero", is_flag=True, help="Give 0, not an empty cell, where nothing was handed in.")
@click.option(
    "--missing-as-empty", is_flag=True, help="For an LMS, write one file with empty cells, which erase grades there."
)
@click.option("--sections", is_flag=True, help="Add each student's section. The file for Canvas always has it.")
@click.option(
    "--out", default="-", metavar="PATH", help="Write to this file. For an LMS, it can be a DIRECTORY/ or a .zip."
)
@force_option
def grades(
    course: str,
    output: str,
    assignment: str | None,
    missing_as_zero: bool,
    missing_as_empty: bool,
    sections: bool,
    out: str,
    force: bool,
) -> None:
    """Show or export the gradebook."""
    if output == "table" and out != "-":
        raise click.ClickException(str(Text("--out requires a file format, such as --format csv or --format xlsx")))
    if output == "xlsx" and out == "-" and sys.stdout.isatty():
        raise click.ClickException(str(Text("xlsx cannot be shown in a terminal; add --out grades.xlsx")))
    if missing_as_zero and missing_as_empty:
        raise click.ClickException(str(Text("--missing-as-zero and --missing-as-empty cannot be combined")))
    is_archive = output in LMS_FORMATS and files.get_extension(out) == "zip"
    files.validate_output_extension(out, "zip" if is_archive else output if output in ("xlsx", "json") else "csv")
    site, staff = load_course_context(course)
    if output == "table":
        gradebook = load_export_gradebook(site, staff, assignment, missing_as_zero=missing_as_zero)
        headings, *rows = (
            [cell if isinstance(cell, str) else format_marks_cell(cell) for cell in row]
            for row in build_plain_rows(gradebook, include_sections=sections)
        )
        show_table(staff.course.title, headings, rows)
        return
    options = {"missing_as_zero": missing_as_zero, "missing_as_empty": missing_as_empty, "include_sections": sections}
    exported = export_grades(site, staff, output, assignment, **options)
    if is_archive:
        files.write_private_file(exported.build_archive(), out, force)
    elif output in LMS_FORMATS and files.is_directory_path(out):
        output_files = (OutputFile(Path(out, name), content) for name, content in exported.files.items())
        files.print_report(write_files(output_files, Path(out), force))
    else:
        _write_single_file(exported, out, force)
    files.print_report(exported.notes)


def _write_single_file(exported: Export, output_path: str, overwrite: bool) -> None:
    """Write the only file of `exported`, or raise ClickException if it has several."""
    content, *other_files = exported.files.values()
    if other_files:
        message = Text(
            "one table would have empty cells, which erase grades in the LMS, so this export has {count} files; "
            "use --out DIRECTORY/, --out FILE.zip, --assignment ID or --missing-as-zero",
            count=len(exported.files),
        )
        raise click.ClickException(str(message))
    # Excel needs the byte order mark in a file, but a program that reads a pipe would take it for text.
    content = content.removeprefix(codecs.BOM_UTF8) if output_path == "-" else content
    files.write_private_file(content, output_path, overwrite)


@click.command("import-marks", epilog="Example: grader import-marks dm midterm marks.xlsx --out-of 50")
@click.argument("course")
@click.argument("assignment")
@click.argument("file")
@click.option("--out-of", required=True, metavar="N", help="The most marks possible.")
@click.option("--title", default="", help="What students see. The default is the assignment's id.")
@click.option("--column", default="", metavar="HEADING", help="The column of marks, where that is not clear.")
@click.option("--id-column", default="", metavar="COLUMN", help="The heading or number of the column of ids.")
@ignore_column_option
@click.option("--encoding", help="Of a CSV file, where it is read wrongly; such as cp874.")
@click.option("--dry-run", is_flag=True, help="List what would change, and change nothing.")
@add_yes_option
def import_marks(
    course: str,
    assignment: str,
    file: str,
    out_of: str,
    title: str,
    column: str,
    id_column: str,
    ignore_column: tuple[str, ...],
    encoding: str | None,
    dry_run: bool,
    yes: bool,
) -> None:
    """Import the marks of a paper exam from CSV or xlsx. Students see them after `grader release`."""
    site, staff = load_course_context(course)
    paper = marks_import.parse_paper_assignment(assignment, out_of, title)
    selection = Selection({ColumnRole.MARK: [column], ColumnRole.ID: [id_column], ColumnRole.IGNORED: ignore_column})
    with prefix_errors_with_path(file):
        table = read_marks_table(files.read_bytes(file), encoding, selection)
        imported, _ = marks_import.import_marks(site, staff, paper, table, dry_run=dry_run, confirmation=yes)
    files.print_report([describe_marks(table), *table.describe_rows()])
    for line in imported.format_summary():
        click.echo(line)
    if changes := imported.list_changes() if dry_run else imported.consequences:
        click.echo(format_consequences(changes))
    if dry_run:
        click.echo(Text("Nothing was imported."), err=True)


@click.command("undo-import", epilog="Example: grader undo-import dm midterm --yes")
@click.argument("course")
@click.argument("assignment")
@add_yes_option
def undo_import(course: str, assignment: str, yes: bool) -> None:
    """Restore the marks that the last import replaced. Marks set by hand since then stay."""
    site, staff = load_course_context(course)
    click.echo(marks_import.undo_import(site, staff, get_staff_assignment(site, staff, assignment), yes))
