"""Marking and storing an attempt, and reading it back."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

import sqlalchemy as sa

from exercises.catalogue import build_layout, get_kind, load_stored_problem
from exercises.marking.grading import MarkedSheet, mark_sheet
from exercises.marking.result import Result
from exercises.presentation.hints import apply_hint_cost
from exercises.sheet import Sheet
from exercises.text import Text
from grader.common.errors import NotFoundError
from grader.progress.exercise_progress import Attempt, ExerciseProgress
from grader.progress.grade_sync import enqueue_grade_update
from grader.site import Site
from grader.storage.models.core import IssuedProblem, Mark, Submission

_INSERT_SUBMISSION, _INSERT_MARK = sa.insert(Submission).returning(Submission.id), sa.insert(Mark)
_ANSWERS = sa.select(Submission.typed).where(Submission.id == sa.bindparam("id"))
_ANSWERS_AND_ERRORS = sa.select(Submission.typed, Mark.faults).join(Mark).where(Submission.id == sa.bindparam("id"))
_HINTED_CELLS = sa.select(IssuedProblem.hinted_cells).where(IssuedProblem.id == sa.bindparam("id"))


class StoredAttempt(NamedTuple):
    """An attempt's raw answers and stored result, with its sheet's layout."""

    answers: dict[str, str]
    sheet: Sheet
    result: Result


def mark_answers(issued: IssuedProblem, answers: Mapping[str, str]) -> MarkedSheet:
    """Mark `answers` as the next attempt at `issued`, with no credit for its hinted cells."""
    follow_through = issued.exercise.assignment.rules.follow_through
    marked = mark_sheet(load_stored_problem(issued.problem), answers, follow_through)
    if not issued.hinted_cells:
        return marked
    result = apply_hint_cost(marked.solution.sheet, marked.result, issued.hinted_cells, follow_through)
    return replace(marked, result=result)


def reload_hinted_cells(connection: sa.Connection, issued: IssuedProblem) -> dict[str, int]:
    """Return the hinted cells of `issued` as stored now, since another request may have added one."""
    return connection.scalar(_HINTED_CELLS, {"id": issued.id}) or {}


def hash_values(*parts: object) -> str:
    """Return the SHA-256 of the JSON of `parts`, for use as an idempotency key."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()


def insert_attempt(
    connection: sa.Connection,
    progress: ExerciseProgress,
    issued: IssuedProblem,
    answers: Mapping[str, str],
    result: Result,
    key: str,
    submitted_at: datetime,
    *,
    automatic: bool = False,
) -> Attempt:
    """Insert the next attempt and its mark, and queue a grade update. The caller must hold the owner's lock."""
    # Only practice has hints. Another request may have taken one since `result` was marked.
    hinted_cells = reload_hinted_cells(connection, issued) if progress.rules.is_practice else {}
    if hinted_cells.keys() - result.hinted_cell_ids:
        sheet = build_layout(load_stored_problem(issued.problem))
        result = apply_hint_cost(sheet, result, hinted_cells, progress.rules.follow_through)
    for_credit = issued.revealed_at is None
    number = len(progress.attempts) + 1  # a unique constraint rejects a duplicate
    submission = {
        "issued_id": issued.id,
        "person_id": issued.person_id,
        "exercise_id": issued.exercise_id,
        "attempt": number,
        "key": key,
        "typed": dict(answers),
        "submitted_at": submitted_at,
        "automatic": automatic,
        "for_credit": for_credit,
    }
    new_id = connection.execute(_INSERT_SUBMISSION, submission).scalar_one()
    connection.execute(_INSERT_MARK, {"submission_id": new_id, "score": result.score, "faults": result.as_record()})
    enqueue_grade_update(connection, issued.exercise.assignment_id, issued.person_id)
    return Attempt(new_id, number, issued.id, key, submitted_at, automatic, for_credit, result.score)


def load_answers(connection: sa.Connection, attempt: Attempt) -> dict[str, str]:
    """Return the raw answers of `attempt`."""
    return connection.execute(_ANSWERS, {"id": attempt.id}).scalar_one()


def get_attempt_by_number(progress: ExerciseProgress, issued: IssuedProblem, number: int) -> Attempt:
    """Return attempt `number` at `issued`, or raise NotFoundError."""
    for attempt in progress.list_problem_attempts(issued):
        if attempt.number == number:
            return attempt
    raise NotFoundError(Text("There is no such attempt."))


def load_attempt(site: Site, issued: IssuedProblem, attempt: Attempt) -> StoredAttempt:
    """Load the answers and the stored result of `attempt`, without marking it again."""
    with site.database.engine.connect() as connection:
        answers, incorrect_cells = connection.execute(_ANSWERS_AND_ERRORS, {"id": attempt.id}).one()
    sheet = build_layout(load_stored_problem(issued.problem))
    result = Result.from_record(attempt.score, incorrect_cells, sheet.required_cells, get_kind(sheet.problem).mistakes)
    return StoredAttempt(answers, sheet, result)


def attach_answer_key(issued: IssuedProblem, stored: StoredAttempt) -> MarkedSheet:
    """Return the stored result with the answer key along the student's tie branch."""
    return replace(mark_answers(issued, stored.answers), result=stored.result)
