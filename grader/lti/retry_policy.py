"""Retry scheduling after an attempt to post a score: for that grade, and for the whole platform."""

import random
from dataclasses import dataclass
from datetime import datetime, timedelta

from grader.lti.errors import PLATFORM_WIDE_CODES, RETRYABLE_CODES, ErrorCode, LmsError
from grader.lti.outbox_queue import MIN_POST_INTERVAL
from grader.storage.models.lti_outbox import Delivery

MAX_RETRY_DURATION = timedelta(days=7)
MAX_RETRY_DELAY = timedelta(hours=1)
MAX_PAUSE = timedelta(minutes=10)
MAX_CONFLICTS = 6  # their delays total one minute
FAILURES_BEFORE_PAUSE = 8


def record_attempt(delivery: Delivery, error: LmsError | None, now: datetime) -> None:
    """Mark `delivery` as sent if `error` is None, or else schedule its retry or mark it as failed."""
    delivery.cause, delivery.detail = (error.error_code.name, error.detail) if error else ("", "")
    delivery.retry_count += 1
    if not error:
        delivery.state, delivery.due_at = "sent", None
        return
    delivery.failing_since = delivery.failing_since or now
    delay = _compute_backoff(delivery.retry_count, MAX_RETRY_DELAY)
    if error.error_code is ErrorCode.CLOCK:
        delivery.conflicts += 1
        delay = timedelta(seconds=2**delivery.conflicts)
    is_exhausted = delivery.conflicts >= MAX_CONFLICTS or now >= delivery.failing_since + MAX_RETRY_DURATION
    if error.error_code in RETRYABLE_CODES and not is_exhausted:
        delivery.due_at = now + max(delay, error.retry_after)
    else:
        delivery.state, delivery.due_at = "failed", None


@dataclass
class CircuitBreaker:
    """Pauses a failing platform, so that it gets a few calls at intervals instead of one for each waiting grade."""

    consecutive_failures: int = 0
    paused_until: datetime | None = None
    pause_error: LmsError | None = None

    def record_outcome(self, error: LmsError | None, now: datetime) -> None:
        """Count `error` if it concerns the whole platform, and pause at the threshold or when the LMS requests it."""
        if not error or error.error_code not in PLATFORM_WIDE_CODES:
            self.consecutive_failures = 0
            return
        self.consecutive_failures += 1
        is_pause_requested = error.error_code is ErrorCode.THROTTLED or error.retry_after
        if self.consecutive_failures >= FAILURES_BEFORE_PAUSE or is_pause_requested:
            until = now + max(error.retry_after, _compute_backoff(self.consecutive_failures, MAX_PAUSE))
            self.paused_until, self.pause_error = max(until, self.paused_until or now), error


def _compute_backoff(failure_count: int, max_delay: timedelta) -> timedelta:
    """Return an exponential delay with base 1.5 and random jitter, at most `max_delay`."""
    delay = min(timedelta(seconds=1.5 ** min(failure_count - 2, 30)), max_delay)
    return max(delay * random.uniform(0.5, 1), MIN_POST_INTERVAL)
