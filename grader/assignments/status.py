"""The status of a course's assignments, and the messages that report changes to staff."""

from datetime import datetime, timedelta
from typing import Literal, NamedTuple

import sqlalchemy as sa

from exercises.text import Plural, Text
from grader.assignments.publication import PublicationResult
from grader.assignments.rule_consequences import REGRADE_NEEDED
from grader.assignments.variant_estimate import list_variant_shortages
from grader.auth.permissions import Staff
from grader.common import clock
from grader.courses.queries import list_assignments
from grader.progress.effective_policy import EffectivePolicy, compute_effective_policy
from grader.site import Site
from grader.storage.models.core import IS_ACTIVE, Assignment, Exercise, Person, Submission
from grader.submissions.auto_submit import submit_overdue_drafts

AssignmentState = Literal["draft", "scheduled", "open", "late", "closed", "unreleased", "released"]
STATE_NAMES: dict[AssignmentState, Text] = {
    "draft": Text("Draft"),
    "scheduled": Text("Not open yet"),
    "open": Text("Open"),
    "late": Text("Taking late work"),
    "closed": Text("Closed"),
    "unreleased": Text("Awaiting release"),
    "released": Text("Released"),
}


class AssignmentStatus(NamedTuple):
    """An assignment's state, class-wide deadlines and submission counts."""

    assignment: Assignment
    policy: EffectivePolicy  # of a student with no extension
    state: AssignmentState
    submitted_count: int | None  # students who have submitted any exercise; None for imported marks
    student_count: int

    @property
    def state_name(self) -> Text:
        return STATE_NAMES[self.state]


def list_assignment_statuses(site: Site, staff: Staff, only: Assignment | None = None) -> list[AssignmentStatus]:
    """Return the status of each assignment that `staff` may see, or of `only`.

    Withdrawn students are not counted.
    """
    submit_overdue_drafts(site, course_id=staff.course.id)
    candidates = [only] if only else list_assignments(site, staff.course, include_drafts=True)
    assignments = list(filter(staff.can_view_assignment, candidates))
    student_ids = sa.select(Person.id).filter_by(course_id=staff.course.id, role="student").where(IS_ACTIVE)
    count_query = (
        sa.select(Exercise.assignment_id, sa.func.count(Submission.person_id.distinct()))
        .join(Submission)
        .where(Exercise.assignment_id.in_([assignment.id for assignment in assignments]))
        .where(Submission.person_id.in_(student_ids))
        .group_by(Exercise.assignment_id)
    )
    with site.database.open_read_session() as session:
        submitted_counts = dict(session.execute(count_query).all())
        student_count = session.scalar(sa.select(sa.func.count()).select_from(student_ids.subquery())) or 0
    statuses = []
    for assignment in assignments:
        policy = compute_effective_policy(assignment.rules, staff.course.timezone, None, None)
        submitted_count = None if assignment.rules.mode.is_imported else submitted_counts.get(assignment.id, 0)
        state = _compute_state(assignment, policy, clock.now())
        statuses.append(AssignmentStatus(assignment, policy, state, submitted_count, student_count))
    return statuses


def _compute_state(assignment: Assignment, policy: EffectivePolicy, now: datetime) -> AssignmentState:
    if assignment.is_draft:
        return "draft"
    if not policy.has_opened(now):
        return "scheduled"
    if not policy.has_closed(now) and not assignment.rules.mode.is_imported:
        return "late" if policy.is_late(now) else "open"
    if not assignment.rules.mode.requires_release:
        return "closed"
    return "unreleased" if assignment.has_unreleased_results else "released"


def list_assignment_warnings(status: AssignmentStatus) -> list[Text]:
    """Return warnings about too few distinct problems for the class, and about a due time over a year away."""
    has_closed = status.policy.has_closed(clock.now())
    warnings = [] if has_closed else list_variant_shortages(status.assignment, status.student_count)
    if status.policy.due and status.policy.due > clock.now() + timedelta(days=366):
        warnings.append(Text("It is due more than a year from now. Check the year."))
    return warnings


def describe_publication(result: PublicationResult) -> list[Text]:
    """Return the messages that tell staff what publishing did."""
    assignment = result.assignment
    messages = [Text("Made {id}.", id=assignment.code) if result.is_new else Text("Changed {id}.", id=assignment.code)]
    if assignment.is_draft:
        messages.append(Text("It is a draft, which only staff can see."))
    elif result.was_draft:
        messages = [Text("Published {id}.", id=assignment.code)]
    if n := result.started_count:
        messages.append(
            Plural("{n} student keeps a problem already issued.", "{n} students keep a problem already issued.", n)
        )
    if assignment.rules.due and assignment.rules.due < clock.now():
        messages.append(Text("Its due time has passed."))
    if assignment.needs_regrade:
        messages.append(REGRADE_NEEDED)
    voided_numbers = [exercise.number for exercise in assignment.exercises if exercise.voided]
    return messages + [Text("Exercise {number} is void.", number=number) for number in voided_numbers]


def describe_void(number: int, voided: bool) -> Text:
    """Return the message that confirms voiding or restoring exercise `number`."""
    if voided:
        return Text("Exercise {number} is void: it counts for nobody, and its work is kept.", number=number)
    return Text("Exercise {number} counts again.", number=number)
