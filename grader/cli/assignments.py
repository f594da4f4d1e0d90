"""Commands that publish, list, release and delete assignments."""

from functools import partial
from typing import Any

import click

from exercises.text import Text
from grader.assignments import publication
from grader.assignments.deletion import delete_assignment, preview_deletion
from grader.assignments.status import (
    AssignmentStatus,
    describe_publication,
    describe_void,
    list_assignment_statuses,
    list_assignment_warnings,
)
from grader.cli.confirmation import add_yes_option, format_consequences, report_consequences
from grader.cli.context import load_course_context
from grader.cli.files import load_set_file
from grader.cli.options import add_format_option, print_json
from grader.cli.terminal import show_table
from grader.common.clock import format_time
from grader.courses.queries import get_exercise_by_number, get_staff_assignment
from grader.progress.consequences import compute_confirmation
from grader.progress.exercise_progress import compute_max_marks


@click.command(epilog="Example: grader assign dm101 examples/hw1.toml")
@click.argument("course")
@click.argument("set_file", metavar="SET.toml")
@click.option("--draft", is_flag=True, help="Store it for staff to try. Assigning it again without this publishes it.")
@add_yes_option
def assign(course: str, set_file: str, draft: bool, yes: bool) -> None:
    """Publish a set as an assignment, or change the assignment that has its id."""
    site, staff = load_course_context(course)
    problem_set = load_set_file(set_file, partial(publication.read_course_set, site, staff.course))
    result = publication.publish_set(site, staff, problem_set, is_draft=draft, confirmation=yes)
    [status] = list_assignment_statuses(site, staff, result.assignment)
    click.echo(" ".join(map(str, describe_publication(result))))
    opens, due, closes = _format_times(status)
    if opens or not draft:
        click.echo(Text("Opens: {time}", time=opens) if opens else Text("It is open from now."))
    click.echo(Text("Due: {time}", time=due) if due else Text("It has no due time."))
    if closes != due:
        click.echo(Text("Late work is taken until {time}.", time=closes))
    if result.assignment.needs_regrade:
        command = f"grader regrade {course} {result.assignment.code}"
        click.echo(Text("To regrade, run `{command}`. With --dry-run it only lists the changes.", command=command))
    for warning in list_assignment_warnings(status):
        click.echo(Text("Warning: {warning}", warning=warning), err=True)


def _format_times(status: AssignmentStatus) -> list[str]:
    """Return the opening, due and closing times as text, empty where there is none."""
    timestamps = status.policy.opens, status.policy.due, status.policy.closes
    return [format_time(timestamp, status.policy.zone) if timestamp else "" for timestamp in timestamps]


@click.command(epilog="Example: grader assignments dm101")
@click.argument("course")
@add_format_option("table", "json")
def assignments(course: str, output: str) -> None:
    """List a course's assignments, with their times and how many students have handed in."""
    statuses = list_assignment_statuses(*load_course_context(course))
    if output == "json":
        print_json(list(map(_serialize_status, statuses)))
        return
    headings = [Text("Id"), Text("Title"), Text("Mode"), Text("Opens"), Text("Due"), Text("State"), Text("Handed in")]
    rows = []
    for status in statuses:
        assignment, count = status.assignment, status.submitted_count
        opens, due, _ = _format_times(status)
        submitted = "" if count is None else Text("{some} of {all}", some=count, all=status.student_count)
        mode = assignment.rules.mode.label
        rows.append((assignment.code, assignment.title, mode, opens, due, status.state_name, submitted))
    show_table("", headings, rows)


def _serialize_status(status: AssignmentStatus) -> dict[str, Any]:
    assignment = status.assignment
    return {
        "id": assignment.code,
        "title": assignment.title,
        **assignment.rules.model_dump(mode="json", include={"mode", "opens", "due"}),
        "marks": compute_max_marks(assignment),
        "state": status.state,
        "handed_in": status.submitted_count,
        "students": status.student_count,
    }


@click.command(epilog="Example: grader release dm101 midterm")
@click.argument("course")
@click.argument("assignment")
@add_yes_option
def release(course: str, assignment: str, yes: bool) -> None:
    """Show students the results of an exam that has closed, or their imported marks.

    Publishing the exam again with a due time in the future hides the results until the next release.
    """
    site, staff = load_course_context(course)
    publication.release_assignment(site, staff, get_staff_assignment(site, staff, assignment), yes)
    click.echo(Text("Released {id}.", id=assignment), err=True)


@click.command(epilog="Example: grader void dm101 hw1 2")
@click.argument("course")
@click.argument("assignment")
@click.argument("number", metavar="N", type=int)
@click.option("--undo", is_flag=True, help="Make it count again.")
@add_yes_option
def void(course: str, assignment: str, number: int, undo: bool, yes: bool) -> None:
    """Take exercise N out of everyone's marks and out of the total. The work on it is kept."""
    site, staff = load_course_context(course)
    exercise = get_exercise_by_number(get_staff_assignment(site, staff, assignment), number)
    publication.set_voided(site, staff, exercise, not undo, yes)
    click.echo(describe_void(number, not undo), err=True)


@click.command(epilog="Example: grader unassign dm101 hw1")
@click.argument("course")
@click.argument("assignment")
@click.option("--yes", is_flag=True, help="Do not ask first.")
@report_consequences()
def unassign(course: str, assignment: str, yes: bool) -> None:
    """Delete an assignment that no student has begun, or one that holds imported marks."""
    site, staff = load_course_context(course)
    stored_assignment = get_staff_assignment(site, staff, assignment)
    consequences = preview_deletion(site, staff, stored_assignment)
    if not yes:
        if consequences:
            click.echo(format_consequences(consequences), err=True)
        click.confirm(str(Text("Delete {id} and its extensions for good?", id=assignment)), abort=True, err=True)
    delete_assignment(site, staff, stored_assignment, yes or compute_confirmation(consequences))
    click.echo(Text("Deleted {id}.", id=assignment), err=True)
