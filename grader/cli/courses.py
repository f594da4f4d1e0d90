"""Commands that create, change, archive and copy courses."""

from collections.abc import Sequence

import click

from exercises.text import Text, format_list
from grader.auth.sign_in_links import build_link_url
from grader.cli.context import load_course_context
from grader.cli.options import add_format_option, print_json
from grader.cli.staff import get_link_base_url
from grader.cli.terminal import show_table
from grader.courses import lifecycle
from grader.problem_sets.convention_choices import apply_convention_choices
from grader.site import Site
from grader.storage.models.core import Person


def _parse_convention_pairs(_context: click.Context, _option: click.Parameter, pairs: Sequence[str]) -> dict[str, str]:
    """Parse the NAME=VALUE `pairs` of --convention."""
    for pair in pairs:
        if "=" not in pair:
            raise click.ClickException(f"--convention {pair}: write it as NAME=VALUE")
    return {name.strip(): text.strip() for name, _, text in (pair.partition("=") for pair in pairs)}


convention_option = click.option(
    "--convention",
    "conventions",
    multiple=True,
    metavar="NAME=VALUE",
    callback=_parse_convention_pairs,
    help="For every exercise that has it, such as count_self=false. NAME= takes it away.",
)


@click.group("course")
def courses() -> None:
    """Make, change, archive and copy courses."""


@courses.command(epilog='Example: grader course create dm --title "Data mining" --timezone Asia/Bangkok')
@click.argument("course")
@click.option("--title", default="", help="The default is the course's id.")
@click.option("--timezone", metavar="ZONE", help="Deadlines are in this zone. The default is UTC.")
@click.option("--lang", default="en", show_default=True, help="en, th or zh-Hant.")
@click.option("--instructor", default="", metavar="NAME", help="Your name, which students see beside a score you set.")
@convention_option
def create(
    course: str, title: str, timezone: str | None, lang: str, instructor: str, conventions: dict[str, str]
) -> None:
    """Make a course, and print its instructor's link."""
    convention_values = apply_convention_choices({}, conventions)
    new_course = lifecycle.build_course(course, title, timezone or "UTC", lang, convention_values)
    site = Site()
    person = lifecycle.create_course(site, new_course, instructor)
    if not timezone:
        note = Text("Deadlines are in UTC. To change that: grader course change {id} --timezone ZONE", id=course)
        click.echo(note, err=True)
    _print_links(site, [person])


@courses.command("list", epilog="Example: grader course list")
@add_format_option("table", "json")
def list_courses(output: str) -> None:
    """List the courses on this site."""
    course_sizes = lifecycle.list_course_sizes(Site())
    if output == "json":
        fields = ("id", "title", "timezone", "language", "conventions")
        records = [
            {field: getattr(course, field) for field in fields}
            | {"students": student_count, "archived": bool(course.archived_at)}
            for course, student_count in course_sizes
        ]
        print_json(records)
        return
    headings = [Text("Course"), Text("Title"), Text("Time zone"), Text("Conventions"), Text("Students"), Text("State")]
    rows = []
    for course, student_count in course_sizes:
        conventions = format_list(f"{name}={value}".lower() for name, value in course.conventions.items())
        state = Text("Archived") if course.archived_at else Text("Open")
        rows.append((course.id, course.title, course.timezone, conventions, student_count, state))
    show_table("", headings, rows)


@courses.command(epilog="Example: grader course change dm --timezone Asia/Taipei --convention decimals=3")
@click.argument("course")
@click.option("--title")
@click.option("--timezone", metavar="ZONE")
@convention_option
def change(course: str, title: str | None, timezone: str | None, conventions: dict[str, str]) -> None:
    """Change a course's title, time zone or conventions."""
    if not (title or timezone or conventions):
        raise click.ClickException(str(Text("give at least one of --title, --timezone and --convention")))
    site, staff = load_course_context(course)
    current = staff.course
    new_conventions = apply_convention_choices(current.conventions, conventions)
    notes = lifecycle.update_course(site, staff, title or current.title, timezone or current.timezone, new_conventions)
    for note in (Text("The settings are saved."), *notes):
        click.echo(note, err=True)


@courses.command(epilog="Example: grader course archive dm")
@click.argument("course")
@click.option("--undo", is_flag=True, help="Open an archived course again.")
def archive(course: str, undo: bool) -> None:
    """Close a course to every change. It can still be read, exported and copied."""
    lifecycle.set_archived(*load_course_context(course), is_archived=not undo)
    click.echo(Text("The course is open again.") if undo else Text("The course is archived."), err=True)


@courses.command(epilog="Example: grader course copy dm dm-2028 --days 364")
@click.argument("course")
@click.argument("new_course")
@click.option("--days", type=int, required=True, help="How much later every date is. 364 keeps the weekdays.")
@click.option("--title", default="", help="The default is the old title.")
def copy(course: str, new_course: str, days: int, title: str) -> None:
    """Copy a course's assignments and staff for another term, and print the staff's new links."""
    site, staff = load_course_context(course)
    copied = lifecycle.copy_course(site, staff, new_course, days, title)
    for note in copied.notes:
        click.echo(note, err=True)
    _print_links(site, [person for person in copied.staff if not person.link_revoked])


def _print_links(site: Site, staff: Sequence[Person]) -> None:
    """Print the name and sign-in link of each person in `staff`."""
    base_url = get_link_base_url(site)
    for person in staff:
        click.echo(f"{person.name}: {build_link_url(site, person, base_url)}")
