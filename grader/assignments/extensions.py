"""One student's due time, extra minutes and extra attempts, set by staff or by an LMS."""

from datetime import datetime
from typing import Any

import sqlalchemy as sa
from sqlalchemy.orm import Session

from exercises.errors import InputError
from exercises.text import Text
from grader.assignments import rule_consequences
from grader.assignments.lms_due_times import is_superseded
from grader.assignments.transactions import open_change, schedule_draft_checks
from grader.auth.permissions import Staff
from grader.common import clock
from grader.courses.queries import reload_assignment
from grader.progress.class_snapshot import list_lost_opportunities, list_mark_changes, take_snapshot
from grader.progress.consequences import Confirmation
from grader.progress.effective_policy import get_base_due_time, is_extension
from grader.progress.exercise_progress import ExerciseProgress
from grader.progress.feedback_policy import is_score_visible
from grader.progress.grade_sync import enqueue_grade_update
from grader.progress.key_exposure import check_reopening
from grader.progress.queries import ProgressIndex, load_progress
from grader.site import Site
from grader.storage.locks import lock_person
from grader.storage.models.core import Assignment, Extension, IssuedProblem, Person

MAX_EXTRA_MINUTES = 24 * 60
MAX_EXTRA_ATTEMPTS = 100


def set_extension(
    site: Site,
    staff: Staff,
    student: Person,
    assignment: Assignment,
    *,
    due: datetime | None = None,
    extra_minutes: float = 0,
    extra_attempts: int = 0,
    confirmation: Confirmation = False,
) -> list[Text]:
    """Replace the extension of `student`, and return notes for the instructor."""
    exposures = check_reopening(site, staff.course, assignment)
    with open_change(site, staff, confirmation) as (session, consequences):
        lock_person(session.connection(), student)
        assignment, now = reload_assignment(session, assignment), clock.now()
        progress_index = ProgressIndex(session, assignment.exercises, student)
        old_progress_row = [progress_index.get_progress(student, exercise) for exercise in assignment.exercises]
        old_policy, old_extension = old_progress_row[0].policy, old_progress_row[0].extension
        _validate_extension(old_progress_row[0], due, extra_minutes, extra_attempts)
        notes = [note for progress in old_progress_row if (note := _describe_seen_feedback(session, progress))]
        before = take_snapshot(session, assignment, student)

        primary_key = {"person_id": student.id, "assignment_id": assignment.id}
        session.execute(sa.delete(Extension).filter_by(**primary_key))
        _record_policy_change(session, student, assignment)
        granted = {"due": due, "extra_minutes": extra_minutes, "extra_attempts": extra_attempts}
        if (lms_due := old_extension and old_extension.lms_due) or any(granted.values()):
            session.add(Extension(**primary_key, **granted, lms_due=lms_due))
        session.flush()

        after = take_snapshot(session, assignment, student)
        progress = load_progress(session.connection(), student, assignment.exercises[0])
        consequences += list_mark_changes(before, after, only_lower=True) + list_lost_opportunities(before, after, now)
        if old_policy.has_closed(now) and not progress.policy.has_closed(now):
            consequences += exposures
        consequences += rule_consequences.check_seen_solutions(session, assignment, old_policy, progress.policy, now)
        if not any(granted.values()):
            return []
        if progress.policy.closes and progress.policy.has_closed(now):
            return [_describe_expired_extension(progress, progress.policy.closes)]
        return [] if assignment.rules.is_practice else notes


def update_extension(
    site: Site,
    staff: Staff,
    student: Person,
    assignment: Assignment,
    *,
    confirmation: Confirmation = False,
    **changes: Any,
) -> list[Text]:
    """Call `set_extension` with `changes`, and with the stored value of each field that they omit."""
    with site.database.open_read_session() as session:
        stored = session.get(Extension, {"person_id": student.id, "assignment_id": assignment.id})
    fields = {name: getattr(stored, name) for name in ("due", "extra_minutes", "extra_attempts")} if stored else {}
    return set_extension(site, staff, student, assignment, confirmation=confirmation, **fields | changes)


def _validate_extension(
    progress: ExerciseProgress, due: datetime | None, extra_minutes: float, extra_attempts: int
) -> None:
    """Raise InputError if a value is out of range, or does not apply to the assignment."""
    rules, extension = progress.rules, progress.extension
    for field, value, maximum, is_applicable in (
        ("extra_minutes", extra_minutes, MAX_EXTRA_MINUTES, rules.mode.is_timed),
        ("extra_attempts", extra_attempts, MAX_EXTRA_ATTEMPTS, rules.attempt_limit),
    ):
        if value and not is_applicable:
            raise InputError(Text("this does not apply when the mode is {mode}", mode=rules.mode), field)
        if not 0 <= value <= maximum:
            raise InputError(Text("must be between 0 and {maximum}, got {value}", maximum=maximum, value=value), field)
    # The class's due time may have passed the stored one. A form sends that back without its seconds.
    if due is None or (extension and extension.due and due in (extension.due, extension.due.replace(second=0))):
        return
    class_due = get_base_due_time(rules, extension)
    if class_due is None:
        raise InputError(Text("{id} has no due time to extend", id=progress.exercise.assignment.code), "due")
    if due <= class_due:
        limit, due_text = (clock.format_time(timestamp, progress.policy.zone) for timestamp in (class_due, due))
        message = Text("must be later than the due time {limit}, got {value}", limit=limit, value=due_text)
        raise InputError(message, "due")


def follow_lms_due(session: Session, student: Person, assignment: Assignment, due: datetime | None) -> None:
    """Store `due`, from the LMS launch of `student`, unless staff have superseded it. Any extension is kept."""
    primary_key = {"person_id": student.id, "assignment_id": assignment.id}
    lock_person(session.connection(), student)
    extension = session.get(Extension, primary_key) or Extension(**primary_key)
    # With a stored `lms_due`, another value shows a change in the LMS, which is then the latest.
    if extension.lms_due == due or (due and not extension.lms_due and is_superseded(session, assignment, due)):
        return
    extension.lms_due = due
    if due or is_extension(extension):
        session.add(extension)
    else:
        session.delete(extension)
    _record_policy_change(session, student, assignment)


def _record_policy_change(session: Session, student: Person, assignment: Assignment) -> None:
    """Schedule the recomputation of the student's draft deadlines and grade."""
    schedule_draft_checks(session, assignment, student)
    enqueue_grade_update(session.connection(), assignment.id, student.id)


def _describe_expired_extension(progress: ExerciseProgress, closes: datetime) -> Text:
    end_time = clock.format_time(closes, progress.policy.zone)
    if progress.exam_session and progress.policy.minutes:
        return Text("Their time still ended at {time}: it runs from their start, so give more minutes.", time=end_time)
    return Text("Their time still ended at {time}.", time=end_time)


def _describe_seen_feedback(session: Session, progress: ExerciseProgress) -> Text | None:
    """Describe the feedback that the student has seen on one exercise, if it affects an extension."""
    number, now = progress.exercise.number, clock.now()
    if progress.has_forfeited:
        return Text("They gave up their attempts at exercise {number}, so it stays closed.", number=number)
    sheets = sa.select(IssuedProblem.id).filter_by(exercise_id=progress.exercise.id, person_id=progress.person.id)
    if not progress.has_full_marks and session.scalar(sheets.where(IssuedProblem.revealed_at.is_not(None)).limit(1)):
        return Text("They have seen the solution to exercise {number}, so they get a new problem.", number=number)
    was_over = progress.attempts_left == 0 or progress.policy.has_closed(now)
    if progress.attempts and was_over and is_score_visible(progress, now):
        return Text("They may have seen which cells of exercise {number} are wrong.", number=number)
    return None
