"""Reading a course's changed grades in order."""

from typing import NamedTuple

import sqlalchemy as sa

from grader.auth.permissions import Staff
from grader.progress.grade_sync import recompute_grades
from grader.site import Site
from grader.storage.models.core import Assignment, Grade, Person
from grader.submissions.auto_submit import submit_overdue_drafts


class GradeChange(NamedTuple):
    """One entry of the grade feed."""

    grade: Grade
    student_id: str
    assignment_id: str


def list_grade_changes(site: Site, staff: Staff, position: int, limit: int) -> list[GradeChange]:
    """Return up to `limit` grades whose positions are after `position`.

    A grade that changes again moves to the end, so a reader that stores its last position misses nothing.
    """
    staff.require_instructor()
    submit_overdue_drafts(site, course_id=staff.course.id)
    recompute_grades(site, course_id=staff.course.id)
    query = (
        sa.select(Grade, Person.code, Assignment.code)
        .join(Person, Person.id == Grade.person_id)
        .join(Assignment, Assignment.id == Grade.assignment_id)
        .where(Assignment.course_id == staff.course.id, Grade.position > position, ~Person.is_test)
        .order_by(Grade.position)
        .limit(limit)
    )
    with site.database.open_read_session() as session:
        return [GradeChange(*row) for row in session.execute(query)]
