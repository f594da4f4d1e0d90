"""Commands that manage a course's students."""

import click

from exercises.text import Plural, Text
from grader.auth.permissions import Staff
from grader.cli.confirmation import add_yes_option
from grader.cli.context import load_course_context
from grader.cli.files import print_report
from grader.cli.options import add_format_option, encoding_option, ignore_column_option, print_json
from grader.cli.staff import get_link_base_url
from grader.cli.table_files import load_roster
from grader.cli.terminal import show_table
from grader.common.errors import prefix_errors_with_path
from grader.courses import members, roster_import
from grader.courses.personal_data import erase_student, export_student
from grader.courses.queries import get_student_by_id, list_members
from grader.lti.student_merge import merge_students
from grader.site import Site
from grader.spreadsheets.table_io import as_csv
from grader.storage.models.core import Person


@click.group()
def roster() -> None:
    """A course's students, and their sign-in links."""


@roster.command("import", epilog="Example: grader roster import dm students.xlsx")
@click.argument("course")
@click.argument("file")
@encoding_option
@click.option("--id-column", default="", metavar="COLUMN", help="The heading or number of the column of ids.")
@click.option("--name-column", multiple=True, metavar="COLUMN", help="Likewise. Give it twice for first and last name.")
@click.option("--section-column", default="", metavar="COLUMN", help="The heading or number of the column of sections.")
@ignore_column_option
@click.option("--dry-run", is_flag=True, help="Say what would change, and change nothing.")
def import_file(
    course: str,
    file: str,
    encoding: str | None,
    id_column: str,
    name_column: tuple[str, ...],
    section_column: str,
    ignore_column: tuple[str, ...],
    dry_run: bool,
) -> None:
    """Add and update students from a CSV or xlsx file. Nobody is taken out."""
    site, staff = load_course_context(course)
    entries, report = load_roster(file, encoding, id_column, name_column, section_column, ignore_column)
    with prefix_errors_with_path(file):
        changes = (roster_import.preview_roster if dry_run else roster_import.import_roster)(site, staff, entries)
    print_report(report)
    click.echo(changes.summary)
    for warning, students in roster_import.list_warnings(changes):
        click.echo("\n".join([str(warning), *(f"  {student.code} {student.name}" for student in students)]))
    if dry_run:
        click.echo(Text("This was a dry run: nothing was changed."), err=True)


@roster.command("list", epilog="Example: grader roster list dm")
@click.argument("course")
@add_format_option("table", "json")
def list_students(course: str, output: str) -> None:
    """List the students, those withdrawn too."""
    site, staff = load_course_context(course)
    students = list_members(site, staff.course, "student", include_inactive=True)
    if output == "json":
        records = [
            {"student_id": student.code, "name": student.name, "email": student.email, "section": student.section}
            | {"withdrawn": bool(student.withdrawn_at), "link_revoked": student.link_revoked}
            for student in students
        ]
        print_json(records)
    else:
        rows = [(person.code, person.name, person.email, members.describe_status(person) or "") for person in students]
        show_table("", [Text("Id"), Text("Name"), Text("Email"), Text("Status")], rows)


@roster.command(epilog='Example: grader roster add dm 00123 "Ana Müller"')
@click.argument("course")
@click.argument("student_id")
@click.argument("name")
@click.option("--email", default="")
def add(course: str, student_id: str, name: str, email: str) -> None:
    """Add one student, and print their link."""
    site, staff = load_course_context(course)
    student = members.add_student(site, staff, student_id, name, email)
    click.echo(members.find_link_url(site, staff, student, get_link_base_url(site)))


@roster.command(epilog="Example: grader roster links dm --format csv > links.csv")
@click.argument("course")
@add_format_option("table", "csv", "json")
@click.option("--reissue", metavar="ID", help="End this student's link, and print only their new one.")
def links(course: str, output: str, reissue: str | None) -> None:
    """Print the students' personal sign-in links, for a mail merge."""
    site, staff = load_course_context(course)
    if reissue is None:
        students = list_members(site, staff.course, "student")
    else:
        students = [members.reissue_link(site, staff, get_student_by_id(site, staff.course, reissue))]
    rows = members.list_link_rows(site, staff, students, get_link_base_url(site))
    if revoked := len(students) - len(rows):
        click.echo(Plural("{n} revoked link is left out.", "{n} revoked links are left out.", revoked), err=True)
    if output == "csv":
        click.echo(as_csv([members.LINK_COLUMNS, *rows]), nl=False)
    elif output == "json":
        print_json([dict(zip(members.LINK_COLUMNS, row, strict=True)) for row in rows])
    else:
        # A rendered table would wrap each link, which could then not be copied.
        width = max((len(row[0]) for row in rows), default=0)
        for student_id, name, _, link in rows:
            click.echo(f"{student_id:{width}}  {link}  {name}")


@roster.command(epilog="Example: grader roster revoke dm 00123")
@click.argument("course")
@click.argument("student_id")
def revoke(course: str, student_id: str) -> None:
    """End a student's link, and make no new one."""
    click.echo(members.revoke_link(*_load_student_context(course, student_id)), err=True)


@roster.command(epilog="Example: grader roster withdraw dm 00123")
@click.argument("course")
@click.argument("student_id")
def withdraw(course: str, student_id: str) -> None:
    """Take a student out of the course, and keep their work."""
    click.echo(members.withdraw_student(*_load_student_context(course, student_id)), err=True)


@roster.command(epilog="Example: grader roster reinstate dm 00123")
@click.argument("course")
@click.argument("student_id")
def reinstate(course: str, student_id: str) -> None:
    """Bring back a withdrawn student, with their work and their link."""
    click.echo(members.reinstate_student(*_load_student_context(course, student_id)), err=True)


@roster.command(epilog="Example: grader roster export dm 00123 > 00123.json")
@click.argument("course")
@click.argument("student_id")
def export(course: str, student_id: str) -> None:
    """Print everything that is stored about a student, as JSON."""
    click.echo(export_student(*_load_student_context(course, student_id)), nl=False)


@roster.command(epilog="Example: grader roster erase dm 00123")
@click.argument("course")
@click.argument("student_id")
@click.option("--yes", is_flag=True, help="Do not ask first.")
def erase(course: str, student_id: str, yes: bool) -> None:
    """Erase a student and all their work. It cannot be undone."""
    site, staff, student = _load_student_context(course, student_id)
    if not yes:
        click.confirm(str(Text("Erase {name} and all their work for good?", name=student.name)), abort=True, err=True)
    click.echo(erase_student(site, staff, student), err=True)


@roster.command("merge", epilog="Example: grader roster merge dm lms-4kq7xw2m 00123 --yes")
@click.argument("course")
@click.argument("duplicate_id")
@click.argument("student_id")
@add_yes_option
def merge_duplicate(course: str, duplicate_id: str, student_id: str, yes: bool) -> None:
    """Move a duplicate's work, marks and LMS account to STUDENT_ID, and delete the duplicate."""
    site, staff, duplicate = _load_student_context(course, duplicate_id)
    student = get_student_by_id(site, staff.course, student_id)
    click.echo(merge_students(site, staff, duplicate, student, yes), err=True)


def _load_student_context(course: str, student_id: str) -> tuple[Site, Staff, Person]:
    """Return the site, an instructor's permissions for `course`, and the student `student_id`."""
    site, staff = load_course_context(course)
    return site, staff, get_student_by_id(site, staff.course, student_id)
