"""Sending grades to an LMS.

Each platform has one sender at a time, in the process that holds its lease. So a grade is never posted twice
concurrently, the concurrency is independent of the process count, and a slow LMS blocks only its own threads.
"""

import logging
import secrets
from collections import deque
from concurrent.futures import Future, ThreadPoolExecutor, wait
from datetime import datetime, timedelta
from threading import Lock, Thread
from typing import NamedTuple

import sqlalchemy as sa
from sqlalchemy.orm import Session

from grader.common import clock
from grader.lti import ags, retry_policy
from grader.lti.errors import PLATFORM_WIDE_CODES, ErrorCode, LmsError
from grader.lti.outbox_queue import has_column_changed, open_outbox_session, queue_changes, reset_delivery
from grader.lti.service_client import ServiceClient
from grader.problem_sets.assignment_policy import Mode
from grader.site import Site
from grader.storage.models.core import Assignment, Grade, Person
from grader.storage.models.lti import Context, Member, ResourceLink
from grader.storage.models.lti_outbox import Delivery, ResultCheck, Sender

CONCURRENCY = 4
BATCH_SIZE = 40
LEASE_DURATION = timedelta(seconds=6)  # after which a killed process's work is taken over
RENEWAL_INTERVAL_SECONDS = 1
CHECK_DELAY = timedelta(seconds=5)  # from a post to the read of its column: an LMS may store scores asynchronously
MIN_CHECK_INTERVAL = timedelta(minutes=1)

_MODE = sa.type_coerce(Assignment.rules, sa.JSON)["mode"].as_string()
# Excluded: students who are withdrawn or unknown to the LMS, and exams whose release was withdrawn.
_DUE_DELIVERIES = (
    sa.select(Delivery, Grade, Member.subject, ResourceLink)
    .select_from(Delivery)
    .join(ResourceLink)
    .join(Context)
    .join(Grade, Grade.position == Delivery.position)
    .join(Member, (Member.person_id == Delivery.person_id) & (Member.context_id == Context.id))
    .join(Person, Person.id == Delivery.person_id)
    .join(Assignment, Assignment.id == Grade.assignment_id)
    .where(Delivery.due_at <= sa.bindparam("now"), Person.withdrawn_at.is_(None))
    .where((_MODE != Mode.EXAM) | Assignment.released_at.is_not(None))
)
_FREE_PLATFORMS = (
    _DUE_DELIVERIES.with_only_columns(Context.platform_id)
    .outerjoin(Sender, Sender.platform_id == Context.platform_id)
    .where(Sender.free_at.is_(None) | (Sender.free_at <= sa.bindparam("now")))
    .distinct()
)
_NEXT_BATCH = (
    _DUE_DELIVERIES.where(Context.platform_id == sa.bindparam("platform"))
    .order_by(Delivery.retry_count, Delivery.due_at)
    .limit(BATCH_SIZE)
)


class _Outcome(NamedTuple):
    """The result of one attempt to post a score."""

    delivery: Delivery  # as loaded before the attempt
    line_item_url: str
    error: LmsError | None
    reported_submission_at: datetime | None
    unconfirmed_fraction: float | None
    timestamp: datetime


def send_due_grades(site: Site) -> list[Thread]:
    """Queue changed grades, start a sender thread for each unleased platform with due grades, and return the threads.

    Each thread ends when none of its platform's grades is due.
    """
    queue_changes(site)
    with site.database.open_read_session() as session:
        platform_ids = session.scalars(_FREE_PLATFORMS, {"now": clock.now()}).all()
    senders = filter(_PlatformSender.acquire_lease, (_PlatformSender(site, id_) for id_ in platform_ids))
    threads = [Thread(target=sender.send_batches, name="send_grades", daemon=True) for sender in senders]
    for thread in threads:
        thread.start()
    return threads


class _PlatformSender:
    """Sends the due grades of one platform while it holds the lease."""

    def __init__(self, site: Site, platform_id: int) -> None:
        self.site, self.platform_id, self.holder = site, platform_id, secrets.token_hex(8)
        self.leased_until = clock.now()
        self.breaker = retry_policy.CircuitBreaker()
        self.has_lease = False
        self.outcomes: deque[_Outcome] = deque()  # not yet stored
        self.columns: dict[int, str | LmsError] = {}  # by link, for one batch
        self.column_lock, self.outcome_lock = Lock(), Lock()

    def acquire_lease(self) -> bool:
        """Acquire the platform's lease, and return False if it is held or sending is paused."""
        with open_outbox_session(self.site) as session:
            now = clock.now()
            sender = session.get(Sender, self.platform_id) or Sender(platform_id=self.platform_id, free_at=now)
            if sender.free_at > now:
                return False
            sender.holder, sender.free_at, sender.cause, sender.detail = self.holder, now + LEASE_DURATION, "", ""
            session.add(sender)
        self.has_lease, self.leased_until, self.breaker.consecutive_failures = (
            True,
            sender.free_at,
            sender.consecutive_failures,
        )
        return True

    def send_batches(self) -> None:
        """Send batches until none is due, the lease is lost or the platform is paused."""
        with ThreadPoolExecutor(CONCURRENCY, "post_score") as pool:
            try:
                while self._may_continue() and (batch := self._load_batch()):
                    self._wait_for_posts({pool.submit(self._deliver_grade, *row) for row in batch})
                self._flush_outcomes(is_last=True)
            except Exception:  # such as the database restarting: the lease runs out, and the work is done again
                self.has_lease = False
                logging.getLogger(__name__).exception("Sending grades to platform %s failed", self.platform_id)

    def _may_continue(self) -> bool:
        """Return whether the lease is held and the circuit breaker has not paused sending."""
        return self.has_lease and not self.breaker.paused_until

    def _load_batch(self) -> list[sa.Row[Delivery, Grade, str, ResourceLink]]:
        """Clear the column cache, and return up to BATCH_SIZE due deliveries with their grade, subject and link."""
        self.columns.clear()
        with self.site.database.open_read_session() as session:
            return list(session.execute(_NEXT_BATCH, {"now": clock.now(), "platform": self.platform_id}))

    def _wait_for_posts(self, pending_futures: set[Future[None]]) -> None:
        """Wait for `pending_futures`, storing outcomes and renewing the lease meanwhile."""
        while pending_futures:
            pending_futures = wait(pending_futures, RENEWAL_INTERVAL_SECONDS).not_done
            self._flush_outcomes()

    def _deliver_grade(self, delivery: Delivery, grade: Grade, subject: str, link: ResourceLink) -> None:
        """Post one grade, and append its outcome."""
        if not self._may_continue():
            return
        submitted_at, reported_at = grade.handed_in_at, delivery.reported_submission_at
        unconfirmed, is_new_attempt = delivery.unconfirmed_fraction, False
        service, url, error = ServiceClient(self.site, link.context.platform, ags.SCORE_SCOPE), link.line_item_url, None
        try:
            url = self._resolve_column(link)
            if unconfirmed is not None and _is_score_missing(self.site, link, url, subject, unconfirmed):
                reported_at = None
            unconfirmed = None
            is_unreported = submitted_at and (not reported_at or submitted_at > reported_at)
            is_new_attempt = ags.has_marks(grade) and bool(is_unreported)
            service.get_token()  # before the score is stamped
            # The next lease holder uses a later timestamp, so the LMS never prefers this score to theirs.
            if (now := clock.now()) >= self.leased_until:
                return
            try:
                ags.post_score(service, url, ags.build_score(grade, subject, now, is_new_attempt=is_new_attempt))
            except LmsError as post_error:
                if not (is_new_attempt and post_error.error_code is ErrorCode.NO_ATTEMPTS):
                    raise
                # The grader's attempt limit allowed the submission, so its marks count.
                ags.post_score(service, url, ags.build_score(grade, subject, now, is_new_attempt=False))
        except LmsError as failure:
            error = failure
        except Exception:  # one grade must not stop the others
            logging.getLogger(__name__).exception("Sending a grade for link %s failed", link.id)
            error = LmsError(ErrorCode.UNFINISHED, may_have_succeeded=True)
        if is_new_attempt and (not error or error.may_have_succeeded):
            reported_at, unconfirmed = submitted_at, ags.compute_fraction(grade) if error else None
        with self.outcome_lock:
            self.outcomes.append(_Outcome(delivery, url, error, reported_at, unconfirmed, clock.now()))
            self.breaker.record_outcome(error, clock.now())

    def _resolve_column(self, link: ResourceLink) -> str:
        """Return the column URL of `link`. It, or its LmsError, is cached for the batch."""
        with self.column_lock:
            if link.id not in self.columns:
                try:
                    self.columns[link.id] = ags.resolve_line_item_url(self.site, link)
                except LmsError as error:
                    self.columns[link.id] = error
        if isinstance(column := self.columns[link.id], LmsError):
            raise column
        return column

    def _flush_outcomes(self, *, is_last: bool = False) -> None:
        """Store the pending outcomes, and renew the lease, or release it if `is_last`."""
        with open_outbox_session(self.site) as session:
            sender = session.get(Sender, self.platform_id)
            if not sender or sender.holder != self.holder:
                self.has_lease = False
                return
            _store_outcomes(session, [self.outcomes.popleft() for _ in range(len(self.outcomes))])
            sender.consecutive_failures = self.breaker.consecutive_failures
            sender.free_at = (self.breaker.paused_until or clock.now()) if is_last else clock.now() + LEASE_DURATION
            if is_last and (error := self.breaker.pause_error):
                sender.cause, sender.detail = error.error_code.name, error.detail
        self.leased_until = sender.free_at


def _is_score_missing(site: Site, link: ResourceLink, url: str, subject: str, fraction: float) -> bool:
    """Return whether the column at `url` shows that a score of `fraction`, whose response was lost, never arrived."""
    if ags.READ_RESULT_SCOPE not in link.scopes:
        return False
    try:
        service = ServiceClient(site, link.context.platform, ags.READ_RESULT_SCOPE)
        results = ags.fetch_results(service, url, user_id=subject)
    except LmsError as error:
        if error.error_code in PLATFORM_WIDE_CODES:
            raise
        return False
    return not ags.is_same_grade(results.get(subject), fraction)


def _schedule_result_check(session: Session, link_id: int) -> None:
    """Schedule a read of the results of `link_id` after CHECK_DELAY, at most once in MIN_CHECK_INTERVAL."""
    due_at = clock.now() + CHECK_DELAY
    check = session.get(ResultCheck, link_id) or ResultCheck(link_id=link_id, due_at=due_at)
    check.due_at = min(check.due_at, max(due_at, check.checked_at + MIN_CHECK_INTERVAL) if check.checked_at else due_at)
    session.add(check)


def _store_outcomes(session: Session, outcomes: list[_Outcome]) -> None:
    """Apply `outcomes` to their deliveries, requeue any that changed meanwhile, and schedule result checks."""
    by_key = {(outcome.delivery.link_id, outcome.delivery.person_id): outcome for outcome in outcomes}
    rows = sa.select(Delivery, ResourceLink).join(ResourceLink)
    condition = Delivery.link_id.in_({key[0] for key in by_key}) & Delivery.person_id.in_({key[1] for key in by_key})
    sent_link_ids = set()
    for delivery, link in session.execute(rows.where(condition)).all():
        if not (outcome := by_key.get((delivery.link_id, delivery.person_id))):
            continue
        delivery.tried_at, delivery.reported_submission_at = outcome.timestamp, outcome.reported_submission_at
        delivery.line_item_url, delivery.unconfirmed_fraction = outcome.line_item_url, outcome.unconfirmed_fraction
        has_moved = outcome.line_item_url and has_column_changed(link, delivery)
        if has_moved or delivery.position != outcome.delivery.position:  # changed during the request
            reset_delivery(delivery)
        else:
            retry_policy.record_attempt(delivery, outcome.error, outcome.timestamp)
        if delivery.state == "sent":
            sent_link_ids.add(link.id)
    for link_id in sent_link_ids:
        _schedule_result_check(session, link_id)
