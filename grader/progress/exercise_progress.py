"""One person's progress on one exercise: what they may still do, and which score counts."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property, lru_cache
from typing import NamedTuple

from exercises.marking.result import SCORE_DECIMALS
from exercises.notation import format_decimal
from exercises.text import Text
from grader.auth.permissions import ARCHIVED_MESSAGE
from grader.common.clock import format_time
from grader.common.errors import ConflictError, ForbiddenError, NotFoundError, RequestError
from grader.problem_sets.assignment_policy import AssignmentPolicy
from grader.progress.effective_policy import EffectivePolicy, compute_effective_policy
from grader.storage.models.core import Assignment, ExamSession, Exercise, Extension, IssuedProblem, Override, Person

MARK_DECIMAL_PLACES = 2
CLOSED_DURING_EXAM = Text(
    "Practice, hints and solutions are closed until your exam's time is up or you have used all its attempts."
)


class Attempt(NamedTuple):
    """A submission and its score, without the answers."""

    id: int
    number: int
    issued_id: int
    key: str
    submitted_at: datetime
    automatic: bool
    for_credit: bool
    score: float  # as marked, before any penalty


@dataclass  # not frozen, which would slow a gradebook that creates 30,000 instances
class ExerciseProgress:
    """One person's attempts, extension and override for one exercise."""

    person: Person
    exercise: Exercise
    extension: Extension | None
    exam_session: ExamSession | None
    attempts: Sequence[Attempt]
    override: Override | None
    rules: AssignmentPolicy  # cached from the assignment, since access through the exercise is slow
    has_forfeited: bool = False  # they gave up their remaining attempts, and no extension restores any
    is_closed_by_exam: bool = False  # practice during the student's exam; only load_progress sets it

    @cached_property
    def policy(self) -> EffectivePolicy:
        """The person's effective times and limits. For staff, the assignment's opening and due times are ignored."""
        rules = self.rules
        if self.person.role != "student":  # staff may try an assignment at any time
            rules = rules.model_copy(update={"opens": None, "due": None})
        return compute_effective_policy(rules, self.person.course.timezone, self.extension, self.exam_session)

    @property
    def attempts_left(self) -> int | None:
        """The number of remaining attempts, or None if unlimited. An automatic submission uses none."""
        if self.has_forfeited:
            return 0
        if self.policy.attempts is None:
            return None
        return max(self.policy.attempts - sum(not attempt.automatic for attempt in self.attempts), 0)

    def list_problem_attempts(self, issued: IssuedProblem) -> list[Attempt]:
        """Return the attempts at the problem `issued`."""
        return [attempt for attempt in self.attempts if attempt.issued_id == issued.id]

    def get_auto_submit_time(self, saved_at: datetime) -> datetime | None:
        """Return when a draft saved at `saved_at` is submitted automatically, or None if it never is."""
        return None if self.rules.is_practice else self.policy.get_next_deadline(saved_at)

    def find_access_error(self, timestamp: datetime, issued: IssuedProblem | None = None) -> RequestError | None:
        """Return the error that prevents work at `timestamp`, or on the problem `issued`, if any."""
        rules, policy = self.rules, self.policy
        if self.exercise.assignment.is_draft and self.person.role == "student":
            return NotFoundError(Text("This has not opened yet."))
        if self.person.course.archived_at:
            return ForbiddenError(ARCHIVED_MESSAGE)
        if self.person.withdrawn_at or rules.mode.is_imported or self.exercise.voided:
            return ForbiddenError(Text("This exercise cannot be handed in."))
        if policy.opens and not policy.has_opened(timestamp):
            return ForbiddenError(Text("This opens at {time}.", time=format_time(policy.opens, policy.zone)))
        if rules.is_practice:
            return ForbiddenError(CLOSED_DURING_EXAM) if self.is_closed_by_exam else None
        if policy.closes and policy.has_closed(timestamp):
            closing_time = format_time(policy.closes, policy.zone)
            return ForbiddenError(Text("The time for this ended at {time}.", time=closing_time))
        if rules.mode.is_timed and not self.exam_session:
            return ForbiddenError(Text("Start the exam first."))
        if self.has_forfeited:
            return ConflictError(Text("You gave up your remaining attempts at this exercise."))
        if self.attempts_left == 0:
            return ConflictError(Text("There are no attempts left."))
        return self.find_credit_error(issued) if issued else None

    def find_credit_error(self, issued: IssuedProblem) -> RequestError | None:
        """Return the error that explains why `issued` can earn no more credit, or None if it can."""
        if issued.revealed_at:
            return ForbiddenError(Text("The solution to this problem has been shown, so it cannot be handed in."))
        is_single_use = self.rules.new_problem_per_attempt and issued.seed
        if is_single_use and any(not attempt.automatic for attempt in self.list_problem_attempts(issued)):
            return ConflictError(Text("This problem has been handed in. Each attempt has a new one."))
        return None

    def needs_new_problem(self, issued: IssuedProblem) -> bool:
        """Return whether the next attempt needs a new problem. Reading a solution after full marks does not."""
        return bool(self.find_credit_error(issued)) and not (issued.revealed_at and self.has_full_marks)

    @property
    def has_full_marks(self) -> bool:
        """Whether the counted or the last attempt is perfect, before any late penalty, so no other adds marks."""
        return any(
            attempt and attempt.score == 1 and self.may_count(attempt)
            for attempt in (self.counted_attempt, *self.attempts[-1:])
        )

    def may_count(self, attempt: Attempt) -> bool:
        """Return whether `attempt` is eligible for credit.

        Only practice is accepted after closing. Other accepted work counts even if its deadline is moved.
        """
        return attempt.for_credit and not (self.rules.is_practice and self.policy.has_closed(attempt.submitted_at))

    def compute_penalized_score(self, attempt: Attempt) -> float:
        """Return the score of `attempt` after the late penalty.

        It is computed on each read, so that a later extension removes the penalty.
        """
        daily_penalty = self.rules.late_penalty
        if not daily_penalty:
            return attempt.score
        retained_share = max(1 - daily_penalty / 100 * self.policy.count_late_days(attempt.submitted_at), 0)
        return round(attempt.score * retained_share, SCORE_DECIMALS)

    @property
    def counted_attempt(self) -> Attempt | None:
        """The attempt whose score counts, or None if no attempt is eligible."""
        candidates = list(filter(self.may_count, self.attempts))
        if len(candidates) < 2:
            return candidates[0] if candidates else None
        if self.rules.uses_last_attempt:
            # A homework draft that was submitted automatically never lowers the score.
            manual_indices = [
                index for index, attempt in enumerate(candidates) if not attempt.automatic or self.rules.mode.is_timed
            ]
            candidates = candidates[max(manual_indices, default=0) :]
        return max(reversed(candidates), key=self.compute_penalized_score)

    @property
    def score(self) -> float | None:
        """The share of the exercise's marks that was earned, or None if there is no submission or override."""
        if self.override:
            return self.override.score
        counted_attempt = self.counted_attempt
        return counted_attempt and self.compute_penalized_score(counted_attempt)


def compute_marks(exercises: Iterable[Exercise], scores: Iterable[float | None]) -> float | None:
    """Return one person's marks for an assignment, or None if no exercise has a score."""
    earned = [
        exercise.marks * score
        for exercise, score in zip(exercises, scores, strict=True)
        if score is not None and not exercise.voided
    ]
    return _round_marks(sum(earned)) if earned else None


@lru_cache(maxsize=4096)
def _round_marks(marks: float) -> float:
    return float(format_decimal(marks, MARK_DECIMAL_PLACES))


def compute_max_marks(assignment: Assignment) -> float:
    """Return the sum of the marks of the exercises of `assignment` that are not void."""
    return sum(exercise.marks for exercise in assignment.exercises if not exercise.voided)
