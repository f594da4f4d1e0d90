"""Group commit: run a batch of jobs in one thread, with one SQLite commit for all their writes.

Each job is a greenlet, and runs until it starts a write. The writes then run one by one, each under a savepoint, and no
job continues before the commit. Only `Database` calls this module.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any

import sqlalchemy as sa
from greenlet import getcurrent, greenlet


class _Job(greenlet):
    def suspend(self) -> Any:
        """Switch to `run_batch`, and return the value with which it resumes this job."""
        assert self.parent is not None
        return self.parent.switch()


def is_in_batch() -> bool:
    return isinstance(getcurrent(), _Job)


@contextmanager
def join_batch_transaction() -> Iterator[sa.Connection]:
    """Yield the batch's connection. On exit, wait for the batch's commit, and raise its error if it failed."""
    job = getcurrent()
    assert isinstance(job, _Job)
    connection = job.suspend()
    try:
        with _open_savepoint(connection):
            yield connection
    finally:
        job.suspend()  # also after an exception, which may depend on an earlier job's uncommitted write


@contextmanager
def _open_savepoint(connection: sa.Connection) -> Iterator[None]:
    """Undo the block's writes on an exception. `begin_nested` would compile two statements on each call."""
    connection.exec_driver_sql("SAVEPOINT job")
    try:
        yield
    except BaseException:
        connection.exec_driver_sql("ROLLBACK TO job")
        raise
    connection.exec_driver_sql("RELEASE job")


def run_batch(begin: Callable[[], AbstractContextManager[sa.Connection]], jobs: Iterable[Callable[[], None]]) -> None:
    """Run `jobs` to completion, with their writes in transactions from `begin`. A job must catch its own errors."""
    writers = []
    for job in map(_Job, jobs):
        writers.append(job)
        job.switch()
    while writers := [job for job in writers if not job.dead]:
        try:
            with begin() as connection:
                for job in writers:
                    job.switch(connection)
                    _require_transaction(connection.connection.driver_connection)
        except Exception as error:
            for job in writers:
                job.throw(error)
        else:
            for job in writers:
                job.switch()


def _require_transaction(sqlite_connection: Any) -> None:
    """Raise OperationalError if SQLite has rolled back the whole transaction, as it may on a full disk."""
    if not sqlite_connection.in_transaction:
        cause = sqlite_connection.OperationalError("SQLite rolled back the transaction; the disk may be full")
        raise sa.exc.OperationalError(None, None, cause)
