"""The level of feedback that a student may be shown. Staff see everything of the assignments that they can access."""

from datetime import datetime
from enum import IntEnum

import sqlalchemy as sa

from exercises.text import Text
from grader.common import clock
from grader.common.errors import ForbiddenError
from grader.progress.exercise_progress import CLOSED_DURING_EXAM, ExerciseProgress
from grader.progress.key_exposure import is_key_withheld_elsewhere, is_open_to_anyone, is_problem_shared
from grader.progress.queries import is_taking_exam
from grader.site import Site
from grader.storage.locks import lock_person
from grader.storage.models.core import IssuedProblem


class FeedbackLevel(IntEnum):
    """How much of a marked sheet is shown. Each level includes the previous ones."""

    NOTHING = 0
    SUMMARY = 1  # the score, the first wrong step and its named mistake
    VERDICTS = 2  # a verdict on every cell, but no value of the key
    SOLUTION = 3


def is_score_visible(progress: ExerciseProgress, now: datetime) -> bool:
    """Return whether the owner of `progress` may see their score at `now`."""
    assignment = progress.exercise.assignment
    return not assignment.has_unreleased_results and (
        not assignment.rules.mode.is_timed or progress.policy.has_closed(now)
    )


def find_visibility_error(progress: ExerciseProgress, now: datetime) -> ForbiddenError | None:
    """Return the error that hides the problem from its owner, or None if they may see it.

    It is hidden before opening, as practice during an exam, and after an exam until the release.
    """
    if not progress.policy.has_opened(now):
        return ForbiddenError(Text("This has not opened yet."))
    if progress.is_closed_by_exam:
        return ForbiddenError(CLOSED_DURING_EXAM)
    if progress.policy.has_closed(now) and not is_score_visible(progress, now):
        return ForbiddenError(Text("The exam is over, and what you had saved has been handed in. Results are to come."))
    return None


def compute_feedback_level(
    site: Site, progress: ExerciseProgress, issued: IssuedProblem, now: datetime
) -> FeedbackLevel:
    """Return the highest level that the owner of `issued` may be shown. Levels up to SUMMARY need no query."""
    level = _compute_base_level(progress, issued, now)
    if level > FeedbackLevel.SUMMARY and is_key_withheld(site, progress, issued, now):
        return FeedbackLevel.SUMMARY
    return level


def is_key_withheld(site: Site, progress: ExerciseProgress, issued: IssuedProblem, now: datetime) -> bool:
    """Return whether the key of `issued` could help a classmate, another assignment, or its owner's running exam."""
    with site.database.open_read_session() as session:
        if not progress.rules.is_practice:  # these checks are the cheaper ones
            is_open = is_open_to_anyone(session, progress.exercise.assignment, progress.policy.zone, now)
            if (is_open and is_problem_shared(issued)) or is_taking_exam(session.connection(), issued.person):
                return True
        return is_key_withheld_elsewhere(site, session, issued, now)


def _compute_base_level(progress: ExerciseProgress, issued: IssuedProblem, now: datetime) -> FeedbackLevel:
    """Return the level that would apply if the key were of no use to anyone else, or in any other assignment."""
    rules = progress.rules
    if progress.is_closed_by_exam or not is_score_visible(progress, now):
        return FeedbackLevel.NOTHING
    if rules.is_practice:
        return FeedbackLevel.SOLUTION
    if progress.policy.has_closed(now) or issued.revealed_at or progress.attempts_left == 0 or progress.has_full_marks:
        return FeedbackLevel.SOLUTION
    # While the problem can be tried again, verdicts on every cell would let guesses find each answer.
    return FeedbackLevel.VERDICTS if progress.find_credit_error(issued) else FeedbackLevel.SUMMARY


def get_marked_sheet_level(max_level: FeedbackLevel, issued: IssuedProblem) -> FeedbackLevel:
    """Return the level of a marked sheet. Seeing the key ends a problem's credit, so it must be requested first."""
    exercise = issued.exercise
    has_no_marks = exercise.assignment.rules.is_practice and not exercise.marks
    return max_level if has_no_marks or issued.revealed_at else min(max_level, FeedbackLevel.VERDICTS)


def has_credit_to_lose(progress: ExerciseProgress, issued: IssuedProblem, now: datetime) -> bool:
    """Return whether another attempt at `issued` could raise its owner's marks."""
    if issued.revealed_at or not progress.exercise.marks or progress.attempts_left == 0:
        return False
    return not progress.policy.has_closed(now) and not progress.has_full_marks


def record_solution_reveal(site: Site, issued: IssuedProblem) -> None:
    """Record that the owner of `issued` is about to see its key, after which the problem earns no credit."""
    if issued.revealed_at is None:
        with site.database.open_write_connection() as connection:
            lock_person(connection, issued.person)
            connection.execute(sa.update(IssuedProblem).filter_by(id=issued.id).values(revealed_at=clock.now()))
