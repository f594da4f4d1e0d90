"""Removing the bytes of deleted rows from SQLite's database file and write-ahead log."""

import logging

import sqlalchemy as sa
from sqlalchemy.orm import Session

from grader.common import clock
from grader.storage.database import Database
from grader.storage.models.core import Counter

RETRY_INTERVAL_SECONDS = 120
_PENDING_PURGE = "pending purge"  # a counter that holds the Unix time of the next retry, in microseconds


def schedule_purge(database: Database, session: Session) -> None:
    """Record in the deleting transaction that a purge is due, so that a crash or a failed purge cannot lose it."""
    if database.is_sqlite:
        session.merge(Counter(name=_PENDING_PURGE, value=_get_microseconds() + RETRY_INTERVAL_SECONDS * 10**6))


def run_pending_purge(database: Database) -> bool:
    """Run the scheduled purge, if any. Return False if it failed and remains scheduled."""
    if (retry_at := _find_retry_time(database)) is None:
        return True
    try:
        database.rebuild_sqlite_file()
        with database.open_write_session() as session:
            # A deletion that committed meanwhile has changed the value, and keeps its own purge.
            session.execute(sa.delete(Counter).filter_by(name=_PENDING_PURGE, value=retry_at))
    except sa.exc.OperationalError as error:
        logging.getLogger(__name__).warning("purging deleted rows failed: %s", error.orig)
        return False
    return True


def retry_overdue_purge(database: Database) -> None:
    """Run a scheduled purge whose retry time has passed."""
    retry_at = _find_retry_time(database)
    if retry_at is not None and retry_at <= _get_microseconds():
        with database.open_write_session() as session:
            schedule_purge(database, session)
        run_pending_purge(database)


def _find_retry_time(database: Database) -> int | None:
    """Return the scheduled purge's retry time in Unix microseconds, or None if no purge is scheduled."""
    if not database.is_sqlite:
        return None
    with database.open_read_session() as session:
        return session.scalar(sa.select(Counter.value).filter_by(name=_PENDING_PURGE))


def _get_microseconds() -> int:
    """Return the current Unix time in microseconds."""
    return int(clock.now().timestamp() * 10**6)
