"""The transaction of a staff change to an assignment, and the update of drafts whose deadlines it may move."""

from collections.abc import Iterator
from contextlib import contextmanager

import sqlalchemy as sa
from sqlalchemy.orm import Session

from grader.auth.permissions import Staff
from grader.common import clock
from grader.courses.members import open_course_transaction
from grader.progress.consequences import Confirmation, Consequence, require_confirmation
from grader.site import Site
from grader.storage.models.core import Assignment, Exercise, IssuedProblem, Person
from grader.storage.models.drafts import Draft
from grader.submissions.auto_submit import submit_overdue_drafts


def _prepare_change(site: Site, staff: Staff) -> None:
    """Check that `staff` may change the course, and submit its overdue drafts."""
    staff.require_write_access()
    submit_overdue_drafts(site, course_id=staff.course.id)  # the marks that are compared must include them


def open_preview(site: Site, staff: Staff) -> Session:
    """Return a read session for work on a change that is too slow for the write lock. Use it in a `with`."""
    _prepare_change(site, staff)
    return site.database.open_read_session()


@contextmanager
def open_change(site: Site, staff: Staff, confirmation: Confirmation) -> Iterator[tuple[Session, list[Consequence]]]:
    """Yield a transaction and a list for its consequences. It commits only if `confirmation` accepts them."""
    _prepare_change(site, staff)
    with open_course_transaction(site, staff) as session:
        consequences: list[Consequence] = []
        yield session, consequences
        require_confirmation(consequences, confirmation)


def select_sheet_ids(assignment: Assignment) -> sa.Select[int]:
    """Return a query for the ids of all problems issued for `assignment`."""
    return sa.select(IssuedProblem.id).join(Exercise).where(Exercise.assignment_id == assignment.id)


def schedule_draft_checks(session: Session, assignment: Assignment, student: Person | None = None) -> None:
    """Schedule the recomputation of the deadlines of the assignment's drafts, or those of `student`."""
    sheet_ids = select_sheet_ids(assignment)
    if student:
        sheet_ids = sheet_ids.where(IssuedProblem.person_id == student.id)
    session.execute(sa.update(Draft).where(Draft.issued_id.in_(sheet_ids)).values(check_at=clock.now()))
