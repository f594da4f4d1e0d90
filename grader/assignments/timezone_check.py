"""Asking for a course's time zone before its first due time, where the LMS that created it gave none."""

import sqlalchemy as sa
from sqlalchemy.orm import Session

from exercises.text import Text
from grader.auth.permissions import Staff
from grader.courses.lifecycle import validate_timezone
from grader.problem_sets.assignment_policy import AssignmentPolicy
from grader.progress.consequences import Consequence
from grader.site import Site
from grader.storage.models.core import Assignment, Course
from grader.storage.models.lti import Context


def is_timezone_unknown(session: Session, course: Course) -> bool:
    """Return whether `course` is in UTC only by default, and no assignment has a time yet."""
    flag = sa.select(Context.needs_timezone).filter_by(course_id=course.id)
    if course.timezone != "UTC" or not session.scalar(flag):
        return False
    policies = session.scalars(sa.select(Assignment.rules).filter_by(course_id=course.id))
    return not any(policy.opens or policy.due for policy in policies)


def set_first_timezone(session: Session, course: Course, timezone: str) -> None:
    """Set the time zone of `course`, a row of `session`, if it is unknown."""
    if is_timezone_unknown(session, course):
        course.timezone = timezone
        session.execute(sa.update(Context).filter_by(course_id=course.id).values(needs_timezone=False))


def needs_timezone(site: Site, course: Course) -> bool:
    """Return whether an instructor must still choose the time zone of `course`."""
    with site.database.open_read_session() as session:
        return is_timezone_unknown(session, course)


def choose_timezone(site: Site, staff: Staff, timezone: str) -> Staff:
    """Store an instructor's choice for an unknown time zone, and return `staff` with the updated course."""
    staff.require_write_access()
    with site.database.open_write_session() as session:
        course = session.get_one(Course, staff.course.id)
        set_first_timezone(session, course, validate_timezone(timezone))
    return staff._replace(course=course)


def check_timezone(session: Session, course: Course, policy: AssignmentPolicy) -> list[Consequence]:
    """Return a consequence if `policy` has the first times of a course whose time zone is unknown."""
    if not ((policy.opens or policy.due) and is_timezone_unknown(session, course)):
        return []
    message = Text(
        "The LMS gave no time zone, so times are read as UTC. For another zone, choose it before you accept."
    )
    return [Consequence("timezone_unknown", message)]
