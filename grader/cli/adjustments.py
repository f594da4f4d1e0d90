"""Commands that change marks, or give one student an extension."""

from typing import Any

import click

from exercises.marking.result import format_percent
from exercises.text import Plural, Text
from grader.assignments.extensions import set_extension, update_extension
from grader.cli.confirmation import add_yes_option
from grader.cli.context import load_course_context
from grader.cli.options import add_format_option, print_json, use_low_priority
from grader.cli.terminal import show_table
from grader.common import clock
from grader.courses.queries import get_exercise_by_number, get_staff_assignment, get_student_by_id
from grader.grades import overrides
from grader.grades.regrade import regrade_assignment
from grader.submissions.problem_instances import load_current_progress


@click.command(epilog='Example: grader extend dm hw1 6530001 --due "2027-03-04 23:59"')
@click.argument("course")
@click.argument("assignment")
@click.argument("student")
@click.option("--due", metavar="TIME", help="Their own due time, in the course's time zone.")
@click.option("--minutes", type=float, help="Extra minutes in an exam.")
@click.option("--attempts", type=int, help="Extra attempts at each exercise.")
@click.option("--clear", is_flag=True, help="Take back what they were given before.")
@add_yes_option
def extend(
    course: str,
    assignment: str,
    student: str,
    due: str | None,
    minutes: float | None,
    attempts: int | None,
    clear: bool,
    yes: bool,
) -> None:
    """Give one student an extension, extra time or extra attempts. What is not named stays as it was."""
    if (due, minutes, attempts, clear) == (None, None, None, False):
        raise click.ClickException(str(Text("give --due, --minutes, --attempts or --clear")))
    site, staff = load_course_context(course)
    person = get_student_by_id(site, staff.course, student)
    stored_assignment = get_staff_assignment(site, staff, assignment)
    due_time = clock.parse_local_time(due, staff.course.timezone) if due else None
    options = {"due": due_time, "extra_minutes": minutes, "extra_attempts": attempts}
    changes: dict[str, Any] = {name: value for name, value in options.items() if value is not None}
    apply_extension = set_extension if clear else update_extension
    notes = apply_extension(site, staff, person, stored_assignment, confirmation=yes, **changes)
    policy = load_current_progress(site, person, stored_assignment.exercises[0]).policy
    if policy.due:
        click.echo(Text("Due for {student}: {time}", student=student, time=clock.format_time(policy.due, policy.zone)))
    if policy.minutes:
        click.echo(Text("Minutes: {minutes:g}", minutes=policy.minutes))
    if policy.attempts:
        click.echo(Text("Attempts: {attempts}", attempts=policy.attempts))
    for note in notes:
        click.echo(note, err=True)


@click.command(epilog='Example: grader override dm hw1 6530001 1 --marks 9 --reason "Right on paper"')
@click.argument("course")
@click.argument("assignment")
@click.argument("student")
@click.argument("exercise", type=int)
@click.option("--marks", type=float, help="Their marks for the exercise.")
@click.option("--undo", is_flag=True, help="Take the override back.")
@click.option("--reason", required=True, help="The student sees this.")
def override(
    course: str, assignment: str, student: str, exercise: int, marks: float | None, undo: bool, reason: str
) -> None:
    """Set one student's marks for an exercise by hand."""
    if undo == (marks is not None):
        raise click.ClickException(str(Text("give either --marks or --undo")))
    site, staff = load_course_context(course)
    stored_exercise = get_exercise_by_number(get_staff_assignment(site, staff, assignment), exercise)
    overrides.set_override(site, staff, get_student_by_id(site, staff.course, student), stored_exercise, marks, reason)
    click.echo(Text("The override is taken back.") if undo else Text("The score is set."), err=True)


@click.command("regrade", epilog="Example: grader regrade dm hw1 --dry-run")
@click.argument("course")
@click.argument("assignment")
@click.option("--dry-run", is_flag=True, help="List what would change, and change nothing.")
@click.option("--reason", default="", help="For the record.")
@add_format_option("table", "json")
@use_low_priority
def run_regrade(course: str, assignment: str, dry_run: bool, reason: str, output: str) -> None:
    """Mark stored submissions again, and list what changes. Overrides stay."""
    site, staff = load_course_context(course)
    changes = regrade_assignment(site, staff, get_staff_assignment(site, staff, assignment), reason, dry_run=dry_run)
    records = [change.as_json() for change in changes]
    if output == "json":
        print_json(records)
    elif records:
        headings = [Text("Student id"), Text("Exercise"), Text("Attempt"), Text("Before"), Text("After")]
        rows = []
        for student_id, number, attempt, old, new, is_overridden in map(dict.values, records):
            note = Text("The override stays") if is_overridden else ""
            rows.append((student_id, number, attempt, format_percent(old), format_percent(new), note))
        show_table("", [*headings, ""], rows)
    if dry_run:
        summary = Plural("{n} submission would change", "{n} submissions would change", n=len(changes))
    else:
        summary = Plural("{n} submission has been regraded.", "{n} submissions have been regraded.", n=len(changes))
    click.echo(summary, err=True)
