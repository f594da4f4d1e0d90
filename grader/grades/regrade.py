"""Regrading stored submissions after a change to the rules or to the marker. Overrides are not affected."""

from collections.abc import Sequence
from functools import partial
from operator import attrgetter
from typing import Any, NamedTuple

import sqlalchemy as sa

from grader.auth.permissions import Staff
from grader.common import clock
from grader.common.process_pool import map_chunks
from grader.common.validators import validate_line
from grader.courses.queries import reload_assignment
from grader.grades.regrade_worker import MarkDifference, StoredSubmission, find_mark_differences
from grader.progress.consequences import compute_digest
from grader.progress.grade_sync import enqueue_grade_update
from grader.progress.queries import load_override_keys
from grader.site import Site
from grader.storage.models.core import Assignment, Exercise, IssuedProblem, Mark, Person, Regrade, Submission
from grader.submissions.auto_submit import submit_overdue_drafts

BATCH_SIZE = 100  # submissions for each transaction, so that students are not kept waiting for the write lock
_IS_SELECTED = Mark.submission_id.in_(sa.bindparam("ids"))
_STORED_SUBMISSIONS = (
    sa.select(Mark.submission_id, Mark.score)
    .add_columns(*(sa.type_coerce(json, sa.Text) for json in (Mark.faults, Submission.typed, IssuedProblem.problem)))
    .join_from(Mark, Submission)
    .join(IssuedProblem)
    .where(_IS_SELECTED)
)
_MARKS = sa.select(Mark.submission_id, Mark.score, Mark.faults).where(_IS_SELECTED).order_by(Mark.submission_id)
_UPDATE_MARK = sa.update(Mark).where(Mark.submission_id == sa.bindparam("id"))


class SubmissionInfo(NamedTuple):
    """The student, exercise and attempt of one submission."""

    student_id: str
    exercise: int
    attempt: int
    name: str
    person_id: int
    issued_id: int
    is_overridden: bool


class ScoreChange(NamedTuple):
    """The scores of one submission before and after a regrade."""

    submission: SubmissionInfo
    old_score: float
    new_score: float

    def as_json(self) -> dict[str, Any]:
        submission = self.submission
        identity = {"student_id": submission.student_id, "exercise": submission.exercise, "attempt": submission.attempt}
        return identity | {"old": self.old_score, "new": self.new_score, "overridden": submission.is_overridden}


def regrade_assignment(
    site: Site, staff: Staff, assignment: Assignment, reason: str = "", *, dry_run: bool
) -> list[ScoreChange]:
    """Mark the submissions of `assignment` again, and return those whose score or verdicts change.

    The new marks are stored unless `dry_run` is set. It is idempotent.
    """
    staff.require_instructor()
    if not dry_run:
        staff.require_write_access()
    reason = validate_line(reason, "reason") if reason.strip() else ""
    submit_overdue_drafts(site, course_id=staff.course.id)
    submissions, changes = _load_submission_info(site, assignment), []
    regrade_batch = partial(find_mark_differences, assignment.rules.follow_through)
    load_batch = partial(_load_stored_submissions, site)
    for differences in map_chunks(regrade_batch, list(submissions), BATCH_SIZE, lambda _: None, load_chunk=load_batch):
        changes += [ScoreChange(submissions[row.submission_id], row.old_score, row.new_score) for row in differences]
        if differences and not dry_run:
            with site.database.open_write_session() as session:
                for row in _replace_marks(session.connection(), differences, staff, reason):
                    enqueue_grade_update(session.connection(), assignment.id, submissions[row.submission_id].person_id)
    if assignment.needs_regrade and not dry_run:
        with site.database.open_write_session() as session:
            current = reload_assignment(session, assignment)
            current.needs_regrade = current.rules.follow_through != assignment.rules.follow_through
    return sorted(changes, key=attrgetter("submission.student_id", "submission.exercise", "submission.attempt"))


def compute_changes_digest(changes: Sequence[ScoreChange]) -> str:
    """Return the digest that confirms exactly `changes`."""
    return compute_digest([change.as_json() for change in changes])


def _load_submission_info(site: Site, assignment: Assignment) -> dict[int, SubmissionInfo]:
    """Return the students' submissions to `assignment`, by submission id."""
    columns = (Person.code, Exercise.number, Submission.attempt, Person.name, Person.id, Submission.issued_id)
    query = (
        sa.select(Submission.id, Submission.exercise_id, *columns)
        .join_from(Submission, Person)
        .join(Exercise, Submission.exercise_id == Exercise.id)
        .where(Exercise.assignment_id == assignment.id, Person.role == "student")
    )
    with site.database.open_read_session() as session:
        override_keys = load_override_keys(session, assignment.exercises)
        rows = session.connection().execute(query)
        return {
            submission_id: SubmissionInfo(
                code, number, attempt, name, person_id, issued_id, (exercise_id, person_id) in override_keys
            )
            for submission_id, exercise_id, code, number, attempt, name, person_id, issued_id in rows
        }


def _load_stored_submissions(site: Site, submission_ids: Sequence[int]) -> list[StoredSubmission]:
    with site.database.engine.connect() as connection:
        return list(map(StoredSubmission._make, connection.execute(_STORED_SUBMISSIONS, {"ids": submission_ids}).all()))


def _replace_marks(
    connection: sa.Connection, differences: list[MarkDifference], staff: Staff, reason: str
) -> list[MarkDifference]:
    """Store `differences` and return those stored, omitting marks that were changed or erased concurrently."""
    rows = connection.execute(_MARKS.with_for_update(), {"ids": [row.submission_id for row in differences]})
    stored = {submission_id: (score, faults) for submission_id, score, faults in rows.all()}
    differences = [row for row in differences if stored.get(row.submission_id) == (row.old_score, row.old_faults)]
    if differences:
        now = clock.now()
        record = {"reason": reason, "made_by": staff.name, "made_at": now}
        regrade_rows = [
            {"submission_id": row.submission_id, "old_score": row.old_score, "old_faults": row.old_faults, **record}
            for row in differences
        ]
        mark_rows = [
            {"id": row.submission_id, "score": row.new_score, "faults": row.new_faults, "marked_at": now}
            for row in differences
        ]
        connection.execute(sa.insert(Regrade), regrade_rows)
        connection.execute(_UPDATE_MARK, mark_rows)
    return differences
