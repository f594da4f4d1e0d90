"""Commands that show the class report and the similarity report."""

import click

from exercises.marking.result import format_percent
from exercises.text import Text
from grader.cli.context import load_course_context
from grader.cli.options import add_format_option, print_json, use_low_priority
from grader.cli.terminal import show_table
from grader.courses.queries import get_staff_assignment
from grader.reports.class_report import AttemptChoice, ExerciseReport, build_class_report
from grader.reports.similarity_report import CAUTION, build_similarity_report
from grader.storage.models.core import Exercise


@click.command(epilog="Example: grader report dm hw1 --attempt counted")
@click.argument("course")
@click.argument("assignment")
@click.option(
    "--attempt",
    type=click.Choice(["first", "counted"]),
    default="first",
    show_default=True,
    help="Each student's first attempt, or the one that counts.",
)
@add_format_option("table", "json")
def report(course: str, assignment: str, attempt: AttemptChoice, output: str) -> None:
    """Show scores, where students first go wrong, and their mistakes."""
    site, staff = load_course_context(course)
    result = build_class_report(site, staff, get_staff_assignment(site, staff, assignment), attempt)
    if output == "json":
        print_json(result.as_json())
        return
    for exercise in result.exercises:
        _print_exercise_report(exercise, result.students)


def _print_exercise_report(result: ExerciseReport, student_count: int) -> None:
    averages = ["" if average is None else format_percent(average) for average in (result.mean, result.median)]
    headings = [Text("Students"), Text("With a score"), Text("Mean"), Text("Median")]
    show_table(_format_title(result.exercise), headings, [[student_count, len(result.scores), *averages]])
    for heading, groups, total in (
        (Text("Score"), result.bands, len(result.scores)),
        (Text("First wrong step"), result.steps, result.sheets),
        (Text("Mistake"), result.mistakes, result.sheets),
    ):
        counts = [(group.title, len(group.entries)) for group in groups]
        if rows := [(title, count, f"{count / total:.0%}") for title, count in counts if count]:
            show_table("", [heading, Text("Students"), Text("Share")], rows)


@click.command(epilog="Example: grader similar dm hw1")
@click.argument("course")
@click.argument("assignment")
@add_format_option("table", "json")
@use_low_priority
def similar(course: str, assignment: str, output: str) -> None:
    """List answers that fit someone else's problem. It changes no mark."""
    site, staff = load_course_context(course)
    exercises = get_staff_assignment(site, staff, assignment).exercises
    results = [build_similarity_report(site, staff, exercise) for exercise in exercises]
    if output == "json":
        print_json({"course": course, "assignment": assignment, "exercises": [result.as_json() for result in results]})
        return
    headings = [Text("Student"), Text("Attempt"), Text("Classmate"), Text("Cells"), Text("Fit own"), Text("Fit theirs")]
    for result in results:
        click.echo("\n".join(map(str, (_format_title(result.exercise), *result.summary, ""))))
        rows = []
        for match in result.matches:
            student, classmate = (f"{person.code} {person.name}" for person in (match.student, match.classmate))
            cell_counts = len(match.cells), match.fit_own, match.fit_other
            rows.append((student, match.submission.attempt, classmate, *cell_counts))
        if rows:
            show_table("", headings, rows)
    if any(result.matches for result in results):
        click.echo(str(CAUTION), err=True)


def _format_title(exercise: Exercise) -> Text:
    return Text("Exercise {number}: {kind}", number=exercise.number, kind=exercise.kind or Text("On paper"))
