"""Reading an LMS's columns back, and recording each grade that differs from ours.

A score that is accepted need not be the one that the gradebook shows: Moodle responds with 200 and keeps an override.
"""

from collections.abc import Sequence
from datetime import datetime, timedelta
from enum import Enum

import sqlalchemy as sa
from sqlalchemy.orm import Session

from exercises.text import Text
from grader.common import clock
from grader.lti import ags
from grader.lti.errors import RETRYABLE_CODES, ErrorCode, LmsError
from grader.lti.outbox_queue import open_outbox_session
from grader.lti.picks import link_picked_activities
from grader.lti.service_client import ServiceClient
from grader.site import Site
from grader.storage.models.core import Assignment, Course, Grade
from grader.storage.models.lti import Context, Member, ResourceLink
from grader.storage.models.lti_outbox import Delivery, LmsResult, ResultCheck

CHECK_INTERVAL = timedelta(days=1)  # for a column that gets no new grade
RETRY_INTERVAL = timedelta(minutes=10)


class Difference(Enum):
    """Why a grade in the LMS differs from ours. The names are stored."""

    OVERRIDDEN = Text(
        "The LMS accepted these grades, but shows others. Moodle keeps a grade that was edited or imported there: "
        "clear its Overridden box in the gradebook. Canvas applies its own late policy and grading type."
    )
    EMPTY_COLUMN = Text(
        "The LMS accepted these grades, but its column shows none. In Moodle, set the activity's grade type to "
        "Point. Then send every grade again."
    )
    EDITED = Text(
        "These grades arrived, and were changed in the LMS afterwards. Set the same marks here to keep them: "
        "Canvas replaces an edit with the next grade that is sent, and Moodle ignores every later grade."
    )
    LMS_ONLY = Text(
        "The LMS has grades for these students, who have no marks here. "
        "If they were entered in Moodle, it will ignore the marks that are sent later."
    )

    @property
    def is_undelivered(self) -> bool:
        """Whether the LMS has never been seen to show the grade that was sent."""
        return self in (Difference.OVERRIDDEN, Difference.EMPTY_COLUMN)


type _Students = Sequence[sa.Row[Member, Delivery, Grade]]
_LINKS = sa.select(ResourceLink).join(Context).join(Course).where(ResourceLink.line_item_url != "")


def check_due_columns(site: Site) -> None:
    """Find the columns of picked activities, and read back the columns that are due. Several processes may call it."""
    link_picked_activities(site)
    is_due = ResultCheck.due_at <= clock.now()
    with site.database.open_read_session() as session:
        links = session.scalars(_LINKS.join(ResultCheck).where(is_due, Course.archived_at.is_(None))).all()
    for link in links:
        _check_column(site, link, only_if_due=True)


def check_course_columns(site: Site, course_id: str) -> None:
    """Read back every column of the course now."""
    with site.database.open_read_session() as session:
        links = session.scalars(_LINKS.where(Course.id == course_id)).all()
    for link in links:
        if _check_column(site, link, only_if_due=False) is ErrorCode.DOWN:
            return  # each further column would take another timeout


def _check_column(site: Site, link: ResourceLink, *, only_if_due: bool) -> ErrorCode | None:
    """Compare the column of `link` with the grades that were sent, and return the error code if it was unreadable."""
    now = clock.now()
    with open_outbox_session(site) as session:
        if not session.get(ResourceLink, link.id):
            return None
        check = session.get(ResultCheck, link.id) or ResultCheck(link_id=link.id, due_at=now)
        if only_if_due and check.due_at > now:
            return None
        check.due_at, check.checked_at = now + CHECK_INTERVAL, now
        session.add(check)
        if session.get_one(Assignment, link.assignment_id).has_unreleased_results:
            return None
    # Loaded before the request, so that each of these deliveries is older than the results.
    with site.database.open_read_session() as session:
        students = session.execute(_select_students(link)).all()
    results, error = {}, None
    try:
        if ags.READ_RESULT_SCOPE not in link.scopes:
            raise LmsError(ErrorCode.NO_RESULTS)
        service = ServiceClient(site, link.context.platform, ags.READ_RESULT_SCOPE)
        results = ags.fetch_results(service, link.line_item_url)
    except LmsError as read_error:
        error = read_error
    with open_outbox_session(site) as session:
        if not (stored_check := session.get(ResultCheck, link.id)):
            return None  # the link was deleted during the request
        stored_check.cause, stored_check.detail = (error.error_code.name, error.detail) if error else ("", "")
        if not error:
            _store_results(session, link, students, results)
        elif error.error_code in RETRYABLE_CODES:
            stored_check.due_at = now + max(RETRY_INTERVAL, error.retry_after)
    return error.error_code if error else None


def _select_students(link: ResourceLink) -> sa.Select[Member, Delivery, Grade]:
    """Select the students of `link` whose latest grade was sent, and those who have none to send."""
    return (
        sa.select(Member, Delivery, Grade)
        .select_from(Member)
        .outerjoin(Delivery, (Delivery.person_id == Member.person_id) & (Delivery.link_id == link.id))
        .outerjoin(Grade, (Grade.person_id == Member.person_id) & (Grade.assignment_id == link.assignment_id))
        .where(Member.context_id == link.context_id, Member.role == "student")
        .where(
            ((Delivery.state == "sent") & (Delivery.position == Grade.position))
            | (Delivery.state.is_(None) & Grade.marks.is_(None))
        )
    )


def _store_results(session: Session, link: ResourceLink, students: _Students, results: dict[str, ags.Result]) -> None:
    """Store the LMS's `results` for `students`, each with its difference from the grade that was sent, if any."""
    stored = {row.person_id: row for row in session.scalars(sa.select(LmsResult).filter_by(link_id=link.id))}
    member_ids = set(session.scalars(sa.select(Member.person_id).filter_by(context_id=link.context_id)))
    for member, delivery, grade in students:
        row, result = stored.get(member.person_id), results.get(member.subject)
        if member.person_id not in member_ids or not (row or delivery or result):
            continue  # erased during the request, or without a grade on either side
        sent_at = delivery.tried_at if delivery else None
        difference = None
        if not ags.is_same_grade(result, ags.compute_fraction(grade)):
            difference = _classify_difference(row, sent_at, is_column_empty=not results)
        row = row or LmsResult(link_id=link.id, person_id=member.person_id)
        row.sent_at, row.fraction = sent_at, result.fraction if result else None
        row.difference = difference.name if difference else ""
        session.add(row)


def _classify_difference(previous: LmsResult | None, sent_at: datetime | None, *, is_column_empty: bool) -> Difference:
    if sent_at is None:
        return Difference.LMS_ONLY
    if previous and previous.sent_at == sent_at and previous.difference in ("", Difference.EDITED.name):
        return Difference.EDITED
    return Difference.EMPTY_COLUMN if is_column_empty else Difference.OVERRIDDEN
