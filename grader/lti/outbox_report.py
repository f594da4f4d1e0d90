"""The staff's report on the delivery of grades to an LMS, and resending them."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from threading import Thread
from typing import NamedTuple

import sqlalchemy as sa
from sqlalchemy.orm import Session

from exercises.text import Label, Plural, Text
from grader.auth.permissions import Staff
from grader.common import clock
from grader.common.errors import NotFoundError
from grader.lti.ags import get_line_item_scope
from grader.lti.errors import ErrorCode, get_error_message
from grader.lti.outbox_queue import open_outbox_session, queue_changes, reset_delivery
from grader.lti.picks import link_picked_activities
from grader.lti.result_checks import Difference, check_course_columns
from grader.progress.exercise_progress import compute_max_marks
from grader.progress.grade_sync import recompute_grades
from grader.site import Site
from grader.storage.models.core import IS_ACTIVE, Assignment, Course, Grade, Person
from grader.storage.models.lti import Context, Member, ResourceLink
from grader.storage.models.lti_outbox import Delivery, LmsResult, Pick, ResultCheck, Sender

WITHDRAWN_REASON = Text("Withdrawn students' grades wait until they are back in the course.")
NOT_IN_LMS_REASON = Text("These students did not come from the LMS, so it has no place for their grades.")
UNOPENED_REASON = Text(
    "This was chosen in the LMS, but nobody has opened its activity, and its column has not been found. "
    "Open it once from the LMS."
)


@dataclass
class DeliveryFailure:
    """The students whose grades for one activity are undelivered for the same reason."""

    reason: Label
    state: str  # "failed", "waiting" or "held"
    detail: str = ""  # the LMS's response for the first student
    next_retry_at: datetime | None = None
    students: list[Person] = field(default_factory=list)


class DifferingGrade(NamedTuple):
    student: Person
    marks: float | None
    lms_marks: float | None  # scaled to the assignment's maximum


@dataclass
class Activity:
    """The delivery state of one link's grades."""

    link: ResourceLink
    assignment: Assignment
    counts: Counter[str] = field(default_factory=Counter)  # by state
    failures: list[DeliveryFailure] = field(default_factory=list)
    last_sent: datetime | None = None
    check: ResultCheck | None = None
    differences: dict[Difference, list[DifferingGrade]] = field(default_factory=dict)

    @property
    def check_error(self) -> Text | None:
        """The message that explains why the last comparison with the LMS's grades failed, or None."""
        if not (self.check and self.check.cause):
            return None
        reason = get_error_message(self.check.cause)
        return Text("The grades could not be compared with the LMS's. {reason}", reason=reason)


class UnopenedActivity(NamedTuple):
    """An assignment that was picked in the LMS, and whose column is not known."""

    assignment: Assignment
    unsent_count: int
    reason: Text = UNOPENED_REASON


class OutboxReport(NamedTuple):
    """The delivery state of one course's grades."""

    context: Context
    activities: list[Activity]
    pause: DeliveryFailure | None  # of all sending to this platform
    unopened: list[UnopenedActivity]

    @property
    def unsent_count(self) -> int:
        """The number of grades whose activity has not been opened."""
        return sum(activity.unsent_count for activity in self.unopened)

    @property
    def has_stuck_grades(self) -> bool:
        """Whether any grade has not reached the LMS's gradebook, other than those held back or not yet tried."""
        is_stuck = any(
            any(failure.state != "held" for failure in activity.failures)
            or any(difference.is_undelivered for difference in activity.differences)
            for activity in self.activities
        )
        return is_stuck or bool(self.unsent_count or (self.pause and self.count_grades("waiting")))

    def count_grades(self, state: str) -> int:
        """Return the number of grades in `state`, over all activities."""
        return sum(activity.counts[state] for activity in self.activities)


def find_context(site: Site, course: Course) -> Context | None:
    """Return the LMS context of `course`, or None if it is not connected."""
    with site.database.open_read_session() as session:
        return session.scalar(sa.select(Context).filter_by(course_id=course.id))


def get_context(site: Site, course: Course) -> Context:
    """Return the LMS context of `course`, or raise NotFoundError."""
    if context := find_context(site, course):
        return context
    raise NotFoundError(Text("This course is not connected to an LMS."))


def list_connected_courses(site: Site) -> list[Course]:
    """Return the courses that have an LMS context and are not archived."""
    query = sa.select(Course).join(Context).where(Course.archived_at.is_(None)).order_by(Course.id)
    with site.database.open_read_session() as session:
        return list(session.scalars(query))


def build_outbox_report(site: Site, staff: Staff) -> OutboxReport:
    """Queue the course's changed grades, and return the delivery state of the activities that `staff` may see."""
    context = get_context(site, staff.course)
    recompute_grades(site, course_id=staff.course.id)
    queue_changes(site)
    with site.database.open_read_session() as session:
        activities = _load_activities(session, staff, context)
        sender = session.get(Sender, context.platform_id)
        pause = None
        if sender and sender.cause and sender.free_at > clock.now():
            pause = DeliveryFailure(get_error_message(sender.cause), "waiting", sender.detail, sender.free_at)
        _load_delivery_states(session, activities)
        _load_results(session, activities)
        unopened = _list_unopened_activities(session, staff)
    return OutboxReport(context, list(activities.values()), pause, unopened)


def start_comparison(site: Site, staff: Staff) -> Thread:
    """Start a thread that searches for the columns of unopened activities, and reads back every column."""
    staff.require_write_access(allow_assistants=True)
    course_id = get_context(site, staff.course).course_id

    def compare_columns() -> None:
        link_picked_activities(site, course_id)
        check_course_columns(site, course_id)

    thread = Thread(target=compare_columns, name="compare_columns", daemon=True)
    thread.start()
    return thread


def resend_grades(site: Site, staff: Staff, link_id: int | None = None, *, include_sent: bool = False) -> Text:
    """Make the failed and waiting grades of `link_id`, or of every link, due now.

    `include_sent` also resends delivered grades, which overwrites edits made in the LMS.
    """
    staff.require_write_access(allow_assistants=not include_sent)
    context = get_context(site, staff.course)
    with open_outbox_session(site) as session:
        activities = _load_activities(session, staff, context)
        links = {id_: activity.link for id_, activity in activities.items() if link_id in (None, id_)}
        if link_id and not links:
            raise NotFoundError(Text("There is no such activity in this course."))
        query = _select_deliveries(links).where(Member.person_id.is_not(None), Person.withdrawn_at.is_(None))
        deliveries = session.scalars(query if include_sent else query.where(Delivery.state != "sent")).all()
        for delivery in deliveries:
            link = links[delivery.link_id]
            if delivery.cause == ErrorCode.GONE.name and get_line_item_scope(link):
                link.line_item_url = ""  # so that its column is searched for again
            reset_delivery(delivery)
        sender = session.get(Sender, context.platform_id)
        if sender and sender.cause not in ("", ErrorCode.THROTTLED.name):
            sender.free_at = clock.now()
    return Plural("{n} grade will be sent again.", "{n} grades will be sent again.", len(deliveries))


def _load_activities(session: Session, staff: Staff, context: Context) -> dict[int, Activity]:
    """Return the activities of `context` that `staff` may view and that need grades, by link id, with no counts."""
    query = sa.select(ResourceLink, Assignment).join_from(ResourceLink, Assignment)
    query = query.where(ResourceLink.context_id == context.id).order_by(Assignment.id, ResourceLink.id)
    rows = session.execute(query).all()
    graded_ids = {assignment.id for link, assignment in rows if link.line_item_url}
    return {
        link.id: Activity(link, assignment)
        for link, assignment in rows
        # A link without a column needs no grades if another link of its assignment has one.
        if staff.can_view_assignment(assignment) and (link.line_item_url or assignment.id not in graded_ids)
    }


def _list_unopened_activities(session: Session, staff: Staff) -> list[UnopenedActivity]:
    grade_count = sa.select(sa.func.count(Grade.marks)).join_from(Grade, Person).where(IS_ACTIVE)
    query = (
        sa.select(Assignment, grade_count.where(Grade.assignment_id == Assignment.id).scalar_subquery())
        .join_from(Assignment, Pick)
        .where(Assignment.course_id == staff.course.id, ~sa.exists().where(ResourceLink.assignment_id == Assignment.id))
        .order_by(Assignment.id)
    )
    return [UnopenedActivity(*row) for row in session.execute(query) if staff.can_view_assignment(row[0])]


def _load_results(session: Session, activities: dict[int, Activity]) -> None:
    """Add to `activities` their last check, and the differences that no later delivery has made stale."""
    for check in session.scalars(sa.select(ResultCheck).where(ResultCheck.link_id.in_(activities))):
        activities[check.link_id].check = check
    query = (
        sa.select(LmsResult, Person, Grade.marks)
        .join_from(LmsResult, Person)
        .outerjoin(Delivery, (Delivery.link_id == LmsResult.link_id) & (Delivery.person_id == Person.id))
        .outerjoin(Grade, Grade.position == Delivery.position)
        .where(LmsResult.link_id.in_(activities), LmsResult.difference != "", IS_ACTIVE)
        .where(LmsResult.sent_at.is_not_distinct_from(Delivery.tried_at))
        .where(Delivery.state.is_(None) | (Delivery.state == "sent"))
    )
    for result, student, marks in session.execute(query.order_by(Person.code)):
        activity = activities[result.link_id]
        lms_marks = None if result.fraction is None else result.fraction * compute_max_marks(activity.assignment)
        grades = activity.differences.setdefault(Difference[result.difference], [])
        grades.append(DifferingGrade(student, marks, lms_marks))
        activity.counts["differing"] += 1


def _select_deliveries(link_ids: Iterable[int]) -> sa.Select[Delivery]:
    query = sa.select(Delivery).join_from(Delivery, Person).outerjoin_from(Person, Member)
    return query.where(Delivery.link_id.in_(list(link_ids)))


def _load_delivery_states(session: Session, activities: dict[int, Activity]) -> None:
    """Add the delivery counts and failures to `activities`."""
    sent_query = sa.select(Delivery.link_id, sa.func.count(), sa.func.max(Delivery.tried_at)).group_by(Delivery.link_id)
    sent_query = sent_query.where(Delivery.link_id.in_(activities), Delivery.state == "sent")
    for link_id, count, last_sent_at in session.execute(sent_query):
        activities[link_id].counts["sent"], activities[link_id].last_sent = count, last_sent_at
    failures: dict[tuple[int, str, Text], DeliveryFailure] = {}
    unsent_query = _select_deliveries(activities).add_columns(Person, Member.subject).where(Delivery.state != "sent")
    for delivery, student, subject in session.execute(unsent_query.order_by(Person.code)):
        if student.is_test and delivery.cause == ErrorCode.NOT_A_STUDENT.name:
            continue
        activity = activities[delivery.link_id]
        hold_reason = WITHDRAWN_REASON if student.withdrawn_at else None if subject else NOT_IN_LMS_REASON
        state = "held" if hold_reason else delivery.state
        activity.counts[state] += 1
        if not (reason := hold_reason or (get_error_message(delivery.cause) if delivery.cause else None)):
            continue
        if not (failure := failures.get(key := (delivery.link_id, state, reason))):
            failure = failures[key] = DeliveryFailure(reason, state, "" if hold_reason else delivery.detail)
            activity.failures.append(failure)
        failure.students.append(student)
        if state == "waiting":
            failure.next_retry_at = min(filter(None, (failure.next_retry_at, delivery.due_at)))
