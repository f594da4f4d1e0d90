"""Saving and submitting a sheet.

Both use the request's arrival time, so that time in the queue or waiting for a lock makes nobody late.
"""

import secrets
from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

import sqlalchemy as sa

from exercises.marking.answer_parser import count_blank_cells
from exercises.marking.grading import MarkedSheet
from exercises.marking.result import Result, Verdict
from exercises.text import Text
from grader.common.errors import ConflictError, RequestError
from grader.progress.exercise_progress import Attempt, ExerciseProgress
from grader.site import Site
from grader.storage.models.core import IssuedProblem
from grader.submissions import attempts, drafts, request_time
from grader.submissions.auto_submit import lock_state_at_arrival, refresh_sheet_state
from grader.submissions.cell_merge import PageEdits, build_overwrite, find_conflicts, get_answers
from grader.submissions.drafts import DraftRecord, SheetState


class SubmissionOutcome(NamedTuple):
    """The attempt that a submission created or repeated, and the sheet's state."""

    attempt: Attempt
    sheet_state: SheetState  # with this attempt
    is_repeat: bool = False  # then its marks are those stored the first time


class SheetClosedError(RequestError):
    """The sheet is closed. The edits have been stored, as late cells unless it is practice."""

    def __init__(self, error: RequestError, progress: ExerciseProgress, draft: DraftRecord) -> None:
        super().__init__(error.reason)
        self.status = error.status
        self.late_cell_count = len(drafts.get_late_answers(draft.typed, draft.late_cells))
        self.late_message = drafts.describe_late_cells(self.late_cell_count) if self.late_cell_count else ""
        if progress.rules.is_practice and draft.cells:
            self.late_message = Text("What you typed is saved.")


class DraftChangedError(ConflictError):
    """The edits have been stored, but the merged draft is not the sheet that the page submitted."""

    def __init__(self) -> None:
        super().__init__(
            Text(
                "This sheet has also been changed in another tab or on another device, so it has not been handed in. "
                "All the changes are shown here: check them, and hand it in again."
            )
        )


def save_edits(site: Site, issued: IssuedProblem, edits: PageEdits) -> SheetState:
    """Merge `edits` into the draft, and return the sheet's state once it is committed."""
    now = request_time.get_arrival_time()
    if edits.cells or edits.fields:
        with site.database.open_write_connection() as connection:
            sheet_state = lock_state_at_arrival(connection, issued, now)
            error = sheet_state.progress.find_access_error(now, issued)
            draft = (drafts.apply_late_edits if error else drafts.apply_edits)(sheet_state, edits, now)
            drafts.write_draft(connection, sheet_state, draft)
    else:  # a page that only asks for the draft takes no write lock
        sheet_state = refresh_sheet_state(site, issued, now)
        error, draft = sheet_state.progress.find_access_error(now, issued), sheet_state.draft or DraftRecord(now)
    if error:
        raise SheetClosedError(error, sheet_state.progress, draft)
    return sheet_state._replace(draft=draft)


def submit_page(
    site: Site,
    issued: IssuedProblem,
    answers: dict[str, str],
    marked: MarkedSheet,
    edits: PageEdits,
    *,
    is_confirmed: bool,
) -> SubmissionOutcome | SheetState:
    """Submit a page's `answers`, or only save its `edits` if the student must confirm the submission first.

    That is so for unreadable cells, and for blank ones where attempts are limited. Blank cells are counted without
    their verdicts, which would reveal whether a blank is correct.
    """
    has_unreadable = any(mark.verdict is Verdict.UNREADABLE for mark in marked.result.cells.values())
    has_blanks = issued.exercise.assignment.rules.attempt_limit and count_blank_cells(marked.solution.sheet, answers)
    if is_confirmed or not (has_unreadable or has_blanks):
        return submit_answers(site, issued, answers, marked.result, edits=edits)
    state = save_edits(site, issued, edits)
    if state.draft and not drafts.are_same_answers(get_answers(drafts.merge_edits(state.draft)), answers):
        raise DraftChangedError
    return state


def submit_answers(
    site: Site,
    issued: IssuedProblem,
    answers: Mapping[str, str],
    result: Result,
    key: str = "",
    edits: PageEdits | None = None,
) -> SubmissionOutcome:
    """Store the owner's marked sheet, and return once it is committed.

    A page sends `edits`, which are stored even if the submission is rejected. A program's answers replace the draft.
    A repeat uses no attempt: from a program, the same key; from a page, the same answers as the last time.
    """
    now = request_time.get_arrival_time()
    with site.database.open_write_connection() as connection:
        sheet_state = lock_state_at_arrival(connection, issued, now)
        progress, draft = sheet_state.progress, sheet_state.draft or DraftRecord(now)
        if edits:
            repeat = _find_repeat_by_answers(connection, progress, issued, answers)
        else:
            repeat = _find_repeat_by_key(connection, progress, answers, key)
        error = progress.find_access_error(now, issued)
        if edits and error:
            draft = drafts.apply_late_edits(sheet_state, edits, now)
            error = SheetClosedError(error, progress, draft)
        elif edits or not (error or repeat):
            edits = edits or build_overwrite(drafts.merge_edits(draft), answers, "api")
            draft = drafts.apply_edits(sheet_state, edits, now)
            if find_conflicts(draft.cells) or not drafts.are_same_answers(draft.typed, answers):
                error = DraftChangedError()
            else:
                draft = draft._replace(check_at=None)
        drafts.write_draft(connection, sheet_state, draft)
        if repeat:
            return SubmissionOutcome(repeat, SheetState(issued, progress, draft), is_repeat=True)
        if error is None:
            key = key or secrets.token_hex(16)
            attempt = attempts.insert_attempt(connection, progress, issued, answers, result, key, now)
            progress = replace(progress, attempts=[*progress.attempts, attempt])
            return SubmissionOutcome(attempt, SheetState(issued, progress, draft))
    raise error


def _find_repeat_by_answers(
    connection: sa.Connection, progress: ExerciseProgress, issued: IssuedProblem, answers: Mapping[str, str]
) -> Attempt | None:
    """Return the last attempt if it was a manual submission of the same `answers` to `issued`, or else None."""
    for last in progress.attempts[-1:]:
        if last.issued_id == issued.id and not last.automatic and attempts.load_answers(connection, last) == answers:
            return last
    return None


def _find_repeat_by_key(
    connection: sa.Connection, progress: ExerciseProgress, answers: Mapping[str, str], key: str
) -> Attempt | None:
    """Return the attempt with the idempotency `key`, or None. Raise ConflictError if it has other `answers`."""
    previous = next((attempt for attempt in progress.attempts if attempt.key == key), None)
    if previous and attempts.load_answers(connection, previous) != answers:
        raise ConflictError(Text("This key has been used for other answers."))
    return previous
