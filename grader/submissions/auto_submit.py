"""Submitting drafts whose deadline has passed. It is safe at any time, and in several processes at once."""

import logging
from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime, timedelta

import sqlalchemy as sa

from exercises.marking.result import Result
from grader.common import clock
from grader.common.errors import NotFoundError
from grader.progress.grade_sync import enqueue_grade_update
from grader.site import Site
from grader.storage.models.core import IssuedProblem, Mark, Person, Submission
from grader.storage.models.drafts import Draft
from grader.submissions import attempts, drafts
from grader.submissions.drafts import DraftRecord, SheetState

# At the end of an exam, most drafts are about to be replaced by submissions that are still queued.
QUEUE_DELAY = timedelta(seconds=5)
RETRY_INTERVAL = timedelta(minutes=5)  # for a draft that could not be marked


def submit_overdue_drafts(
    site: Site, person: Person | None = None, now: datetime | None = None, course_id: str | None = None
) -> None:
    """Submit the overdue drafts of the site, of `course_id` or of `person`. Call it before reading a grade.

    A draft that could not be marked is retried after RETRY_INTERVAL, or at once if `course_id` is given.
    """
    now = now or clock.now()
    query = sa.select(IssuedProblem).join(Draft).where(Draft.check_at <= now)
    if course_id:
        query = query.where(IssuedProblem.person.has(course_id=course_id))
    else:
        query = query.where(Draft.failed_at.is_(None) | (Draft.failed_at <= now - RETRY_INTERVAL))
    with site.database.open_read_session() as session:
        overdue = session.scalars(query.where(IssuedProblem.person_id == person.id) if person else query).all()
    for issued in overdue:
        with suppress(NotFoundError):  # unless it was erased just now
            refresh_sheet_state(site, issued, now)


def submit_abandoned_drafts(site: Site) -> None:
    """Submit the drafts that have been overdue for QUEUE_DELAY. This is a background job."""
    submit_overdue_drafts(site, now=clock.now() - QUEUE_DELAY)


def refresh_sheet_state(site: Site, issued: IssuedProblem, now: datetime) -> SheetState:
    """Submit the draft of `issued` if its deadline is before `now`, and return the resulting state."""
    with site.database.engine.connect() as connection:
        sheet_state = drafts.load_sheet_state(connection, issued)
        draft = sheet_state.draft
        if not (draft and draft.needs_deadline_check(now)):
            return sheet_state
        should_submit = _should_submit(connection, sheet_state, draft, now)
    # Mark before taking the write lock.
    try:
        results = {draft.version: attempts.mark_answers(issued, draft.typed).result} if should_submit else {}
    except Exception:  # a removed kind or a bug in the marker must affect only this draft
        _record_failure(site, sheet_state, draft, now)
        return sheet_state
    with site.database.open_write_connection() as connection:
        return _submit_if_overdue(connection, drafts.lock_sheet_state(connection, issued), now, results)


def _record_failure(site: Site, sheet_state: SheetState, draft: DraftRecord, now: datetime) -> None:
    """Log the current exception and flag `draft` for staff, at most once in RETRY_INTERVAL. It stays overdue."""
    if draft.failed_at is None or draft.failed_at <= now - RETRY_INTERVAL:
        logging.getLogger(__name__).exception("marking the overdue draft of sheet %d failed", sheet_state.issued.id)
        with site.database.open_write_connection() as connection:
            drafts.write_draft(connection, sheet_state, draft._replace(failed_at=now))


def _should_submit(connection: sa.Connection, sheet_state: SheetState, draft: DraftRecord, now: datetime) -> bool:
    """Return whether `draft` is past its deadline, can still earn credit, and has unsubmitted answers."""
    issued, progress, _ = sheet_state
    deadline = progress.get_auto_submit_time(draft.saved_at)
    if deadline is None or deadline >= now or progress.attempts_left == 0 or progress.find_credit_error(issued):
        return False
    return has_unsubmitted_answers(connection, sheet_state, draft)


def has_unsubmitted_answers(connection: sa.Connection, sheet_state: SheetState, draft: DraftRecord) -> bool:
    """Return whether `draft` is not blank, and differs from the last attempt at its problem."""
    issued, progress, _ = sheet_state
    previous = progress.list_problem_attempts(issued)
    submitted = drafts.drop_blank_cells(attempts.load_answers(connection, previous[-1])) if previous else {}
    return drafts.drop_blank_cells(draft.typed) not in ({}, submitted)


def _submit_if_overdue(
    connection: sa.Connection, sheet_state: SheetState, now: datetime, results: Mapping[int, Result]
) -> SheetState:
    """Submit a locked sheet's draft if overdue, and return its state. `results` holds marks by draft version."""
    issued, progress, draft = sheet_state
    if draft is None or not draft.needs_deadline_check(now):
        return sheet_state
    deadline = progress.get_auto_submit_time(draft.saved_at)
    check_at = deadline if deadline and deadline >= now else None
    drafts.write_draft(connection, sheet_state, draft._replace(check_at=check_at, failed_at=None))
    if _should_submit(connection, sheet_state, draft, now):
        submit_draft(connection, sheet_state, draft, results)
    return drafts.load_sheet_state(connection, issued)


def submit_draft(
    connection: sa.Connection, sheet_state: SheetState, draft: DraftRecord, results: Mapping[int, Result]
) -> None:
    """Store `draft` as an automatic attempt at the time it was saved, when its owner was allowed to work."""
    issued, progress, _ = sheet_state
    result = results.get(draft.version) or attempts.mark_answers(issued, draft.typed).result
    key = attempts.hash_values("draft", issued.id, draft.version)
    attempts.insert_attempt(connection, progress, issued, draft.typed, result, key, draft.saved_at, automatic=True)


def lock_state_at_arrival(connection: sa.Connection, issued: IssuedProblem, arrived_at: datetime) -> SheetState:
    """Lock a sheet and return its state as of `arrived_at`, for a request that may have been queued past the deadline.

    If the request was on time, undo an automatic submission made since. If it was late, submit the draft first.
    """
    _, progress, draft = sheet_state = drafts.lock_sheet_state(connection, issued)
    if progress.has_forfeited:  # no work can replace the draft that the forfeit submitted
        return sheet_state
    if draft and progress.attempts and (last := progress.attempts[-1]).automatic and last.issued_id == issued.id:
        deadline = progress.get_auto_submit_time(last.submitted_at)
        marked_since = sa.select(Mark.submission_id).where(Mark.submission_id == last.id, Mark.marked_at > arrived_at)
        if deadline and arrived_at <= deadline and connection.scalar(marked_since):
            connection.execute(sa.delete(Submission).filter_by(id=last.id))
            enqueue_grade_update(connection, issued.exercise.assignment_id, issued.person_id)
            drafts.write_draft(connection, sheet_state, draft._replace(check_at=deadline))
            return drafts.load_sheet_state(connection, issued)
    return _submit_if_overdue(connection, sheet_state, arrived_at, {})
