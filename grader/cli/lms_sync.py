"""The command that exchanges grades and rosters with an LMS."""

import click

from exercises.text import Text, format_list
from grader.auth.permissions import Staff
from grader.cli.terminal import show_table
from grader.common import clock
from grader.common.errors import ConflictError
from grader.courses.queries import get_course_by_id
from grader.grades.audit_messages import THE_INSTRUCTOR
from grader.grades.gradebook import format_marks_cell
from grader.lti import outbox_report
from grader.lti.outbox_sender import send_due_grades
from grader.lti.picks import link_picked_activities
from grader.lti.result_checks import check_course_columns
from grader.lti.roster_sync import find_last_sync, start_sync
from grader.progress.grade_sync import recompute_grades
from grader.site import Site


@click.command(epilog="Example: grader lms sync dm --roster --resend")
@click.argument("course", required=False)
@click.option("--roster", is_flag=True, help="Add the LMS's students, and withdraw those who have left.")
@click.option("--resend", is_flag=True, help="Try again now the grades that failed or are waiting.")
@click.option("--resend-all", is_flag=True, help="Send every grade again. It can replace edits made in the LMS.")
def sync(course: str | None, roster: bool, resend: bool, resend_all: bool) -> None:
    """Send the grades that are due, compare them with the LMS's, and show what is left.

    With no COURSE, it covers every connected course. The exit status is 1 if a grade is stuck or a roster has failed.
    """
    site = Site()
    courses = [get_course_by_id(site, course)] if course else outbox_report.list_connected_courses(site)
    course_staff = [Staff(connected_course, THE_INSTRUCTOR.template) for connected_course in courses]
    failure_count = 0
    if not courses:
        click.echo(Text("No course is connected to an LMS."), err=True)
    for staff in course_staff:
        outbox_report.get_context(site, staff.course)
        if roster:
            failure_count += _sync_roster(site, staff)
        if resend or resend_all:
            summary = outbox_report.resend_grades(site, staff, include_sent=resend_all)
            click.echo(f"{staff.course.id}: {summary}", err=True)
    recompute_grades(site)
    for staff in course_staff:
        link_picked_activities(site, staff.course.id)
    for thread in send_due_grades(site):
        thread.join()
    for staff in course_staff:
        check_course_columns(site, staff.course.id)
    failure_count += sum(_show_grades(site, staff) for staff in course_staff)
    if failure_count:
        raise SystemExit(1)


def _sync_roster(site: Site, staff: Staff) -> bool:
    """Sync the course's roster, print the changes, and return whether it failed."""
    try:
        start_sync(site, staff).join()
    except ConflictError as error:
        click.echo(f"{staff.course.id}: {error}", err=True)
        return True
    result = find_last_sync(site, staff)
    assert result
    if result.changes:
        rows = [(person.code, person.name, heading) for heading, people in result.changes for person in people]
        show_table(Text("Roster of {id}", id=staff.course.id), [Text("Student id"), Text("Name"), Text("Change")], rows)
    if result.failure:
        click.echo(f"{staff.course.id}: {result.failure} {result.detail}", err=True)
    elif not result.changes:
        click.echo(Text("The roster of {id} has not changed.", id=staff.course.id))
    return bool(result.failure)


def _show_grades(site: Site, staff: Staff) -> bool:
    """Print the delivery status of the course's grades in the LMS, and return whether any grade is stuck."""
    report = outbox_report.build_outbox_report(site, staff)
    states = {"sent": Text("Sent"), "waiting": Text("Waiting"), "failed": Text("Failed"), "held": Text("Held back")}
    states["differing"] = Text("Differing")
    counts = [(entry.assignment.code, *(entry.counts[state] for state in states)) for entry in report.activities]
    show_table(f"{staff.course.id}: {staff.course.title}", [Text("Assignment"), *states.values()], counts)
    rows: list[tuple[object, ...]] = []
    for activity in report.activities:
        for failure in activity.failures:
            explanation = f"{failure.reason}\n{failure.detail}".strip()
            student_ids = format_list(student.code for student in failure.students)
            rows.append((activity.assignment.code, states[failure.state], explanation, student_ids))
    for activity in report.activities:
        for difference, grades in activity.differences.items():
            lines = (
                f"{student.code}: {format_marks_cell(marks) or '–'} → {format_marks_cell(lms_marks) or '–'}"
                for student, marks, lms_marks in grades
            )
            rows.append((activity.assignment.code, states["differing"], difference.value, "\n".join(lines)))
        if activity.check_error:
            click.echo(f"{activity.assignment.code}: {activity.check_error}", err=True)
    for assignment, unsent_count, reason in report.unopened:
        rows.append((assignment.code, Text("Not sent"), reason, unsent_count))
    if rows:
        show_table("", [Text("Assignment"), Text("State"), Text("Reason"), Text("Students")], rows)
    if report.pause and report.pause.next_retry_at:
        until = clock.format_time(report.pause.next_retry_at, staff.course.timezone)
        paused = Text("Sending is paused until {time}. No grade is lost.", time=until)
        click.echo(f"{paused} {report.pause.reason}", err=True)
    return report.has_stuck_grades
