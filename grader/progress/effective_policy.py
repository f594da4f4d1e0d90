"""The policy that applies to one person: the assignment's, adjusted for their extension and exam session."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from grader.common.clock import add_local_days
from grader.problem_sets.assignment_policy import AssignmentPolicy
from grader.storage.models.core import ExamSession, Extension


@dataclass(frozen=True)
class EffectivePolicy:
    """One person's times and limits for an assignment."""

    opens: datetime | None
    due: datetime | None
    closes: datetime | None  # after `due` where late work is taken
    grace: timedelta
    attempts: int | None
    minutes: float | None
    zone: str

    def has_opened(self, timestamp: datetime) -> bool:
        """Return whether `timestamp` is at or after the opening time."""
        return self.opens is None or timestamp >= self.opens

    def is_late(self, timestamp: datetime) -> bool:
        """Return whether `timestamp` is after the due time and its grace period."""
        return self.due is not None and timestamp > self.due + self.grace

    def has_closed(self, timestamp: datetime) -> bool:
        """Return whether `timestamp` is after the closing time and its grace period."""
        return self.closes is not None and timestamp > self.closes + self.grace

    def count_late_days(self, timestamp: datetime) -> int:
        """Return the number of started days between the due time and `timestamp`, in local time."""
        if self.due is None or not self.is_late(timestamp):
            return 0
        days = max((timestamp - self.due).days - 1, 1)
        while timestamp > add_local_days(self.due, days, self.zone) + self.grace:
            days += 1
        return days

    def get_next_deadline(self, timestamp: datetime) -> datetime | None:
        """Return when a draft saved at `timestamp` is submitted automatically, including the grace period."""
        deadline = self.closes if self.is_late(timestamp) else self.due
        return deadline and deadline + self.grace


def is_extension(extension: Extension | None) -> bool:
    """Return whether `extension` grants extra time or attempts, and is not only a due time from an LMS."""
    return bool(extension and (extension.due or extension.extra_minutes or extension.extra_attempts))


def get_base_due_time(rules: AssignmentPolicy, extension: Extension | None) -> datetime | None:
    """Return the due time from the student's LMS if the mode follows it, or else the assignment's."""
    return (extension.lms_due if extension and rules.mode.follows_lms_due else None) or rules.due


def compute_effective_policy(
    rules: AssignmentPolicy, zone: str, extension: Extension | None, exam_session: ExamSession | None
) -> EffectivePolicy:
    """Return the policy under `rules` for a person with `extension` and `exam_session`."""
    opens, due, attempts, minutes = rules.opens, rules.due, rules.attempt_limit, rules.minutes
    if extension:
        due = get_base_due_time(rules, extension)
        if due:
            due = max(due, extension.due or due) + timedelta(minutes=extension.extra_minutes)
        attempts = attempts and attempts + extension.extra_attempts
        minutes = minutes and minutes + extension.extra_minutes
    if exam_session and minutes:
        session_end = exam_session.started_at + timedelta(minutes=minutes)
        due = min(due or session_end, session_end)
    closes = add_local_days(due, rules.max_late_days, zone) if due and rules.max_late_days else due
    return EffectivePolicy(opens, due, closes, timedelta(seconds=rules.grace_seconds), attempts, minutes, zone)
