"""Commands that manage a course's instructors and assistants."""

import click

from exercises.text import Text
from grader.cli.context import load_course_context
from grader.cli.terminal import show_table
from grader.common.errors import ConflictError
from grader.courses import members
from grader.courses.queries import get_student_by_id
from grader.lti.staff_approval import approve_staff, list_staff_requests
from grader.site import Site
from grader.storage.models.core import Role


def get_link_base_url(site: Site) -> str:
    """Return the base URL of sign-in links, and print a warning if it is a loopback address."""
    base_url = site.config.base_url or "http://127.0.0.1:8000"
    if warning := members.check_loopback_url(base_url):
        click.echo(warning, err=True)
    return base_url


@click.group("staff")
def staff_commands() -> None:
    """A course's instructors and assistants."""


@staff_commands.command("list", epilog="Example: grader staff list dm")
@click.argument("course")
def list_staff(course: str) -> None:
    """List the staff, with the ids that the other commands take."""
    site, staff = load_course_context(course)
    rows = []
    for person in members.list_staff_members(site, staff.course):
        status = members.describe_status(person) or ""
        rows.append((person.code, person.name, person.email, members.ROLE_NAMES[person.role], status))
    for person, role in list_staff_requests(site, staff):
        rows.append((person.code, person.name, person.email, members.ROLE_NAMES[role], Text("Waiting for approval")))
    show_table("", [Text("Id"), Text("Name"), Text("Email"), Text("Role"), Text("Status")], rows)


@staff_commands.command("approve", epilog="Example: grader staff approve dm 00123")
@click.argument("course")
@click.argument("student_id")
@click.option("--role", type=click.Choice(["assistant", "instructor"]), default="assistant", show_default=True)
def approve_student(course: str, student_id: str, role: Role) -> None:
    """Let a student act in the staff role that the LMS also gives them."""
    site, staff = load_course_context(course)
    click.echo(approve_staff(site, staff, get_student_by_id(site, staff.course, student_id), role), err=True)


@staff_commands.command(epilog='Example: grader staff add dm "Chen Wei" --role assistant')
@click.argument("course")
@click.argument("name")
@click.option("--role", type=click.Choice(["assistant", "instructor"]), default="assistant", show_default=True)
@click.option("--email", default="")
def add(course: str, name: str, role: Role, email: str) -> None:
    """Add an assistant or a co-instructor, and print their link."""
    site, staff = load_course_context(course)
    member = members.add_staff(site, staff, role, name, email)
    click.echo(Text("{name} was added, with the id {id}.", name=member.name, id=member.code), err=True)
    click.echo(members.find_link_url(site, staff, member, get_link_base_url(site)))


@staff_commands.command(epilog="Example: grader staff link dm")
@click.argument("course")
@click.argument("staff_id", required=False)
@click.option("--reissue", is_flag=True, help="End the old link, and print a new one.")
def link(course: str, staff_id: str | None, reissue: bool) -> None:
    """Print a member of staff's link again; by default, the first instructor's."""
    site, staff = load_course_context(course)
    if staff_id is None:
        member = members.list_staff_members(site, staff.course)[0]
    else:
        member = members.get_staff_by_id(site, staff.course, staff_id)
    if member.withdrawn_at:
        raise ConflictError(Text("{name} no longer has this role in the LMS, and has no link", name=member.name))
    if reissue:
        member = members.reissue_link(site, staff, member)
    click.echo(Text("This is the link of {name}.", name=member.name), err=True)
    click.echo(members.find_link_url(site, staff, member, get_link_base_url(site)))


@staff_commands.command(epilog="Example: grader staff remove dm assistant1")
@click.argument("course")
@click.argument("staff_id")
@click.option("--yes", is_flag=True, help="Do not ask first.")
def remove(course: str, staff_id: str, yes: bool) -> None:
    """Remove a member of staff. The scores that they set stay."""
    site, staff = load_course_context(course)
    member = members.get_staff_by_id(site, staff.course, staff_id)
    if not yes:
        click.confirm(str(Text("Remove {name}, and erase their trial work?", name=member.name)), abort=True, err=True)
    click.echo(members.remove_staff(site, staff, member), err=True)
