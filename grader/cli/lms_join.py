"""Joining an LMS's course to an existing course."""

import click

from grader.cli.confirmation import add_yes_option
from grader.cli.context import load_course_context
from grader.courses.queries import get_course_by_id
from grader.lti.course_join import join_courses


@click.command("join", epilog="Example: grader lms join dm dm101-k3x7qa --yes")
@click.argument("course")
@click.argument("lms_course")
@add_yes_option
def join_course(course: str, lms_course: str, yes: bool) -> None:
    """Make an LMS's course open COURSE, or reconnect COURSE after a new registration.

    LMS_COURSE is the course that the first launch made, as `grader lms list` shows it. Its people and work move to
    COURSE, and it is deleted.
    """
    site, target = load_course_context(course)
    source = target._replace(course=get_course_by_id(site, lms_course))
    click.echo(join_courses(site, source, target, yes), err=True)
