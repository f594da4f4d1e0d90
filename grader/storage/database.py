"""Connections and transactions, on SQLite or PostgreSQL."""

import sqlite3
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from sqlalchemy.orm import Session
from sqlalchemy.orm.session import JoinTransactionMode

from exercises.text import Text
from grader.common.config import Config
from grader.common.errors import RequestError
from grader.storage.group_commit import is_in_batch, join_batch_transaction, run_batch
from grader.storage.locks import acquire_advisory_lock
from grader.storage.models.core import Counter
from grader.storage.schema_version import is_schema_current, upgrade_schema

BUSY_TIMEOUT_SECONDS = 30
BUSY_RETRY_SECONDS = 0.0003
CONNECT_TIMEOUT_SECONDS = 5
MAX_THROTTLE_SECONDS = 0.5
CHECKPOINT_TIMEOUT_SECONDS = 10
CHECKPOINT_RETRY_SECONDS = 0.02
MIN_SQLITE_VERSION = (3, 35)  # for RETURNING
READ_ONLY_SQLSTATE = "25006"


class Database:
    """A site's database, with one engine for reads and one for writes. Opening it migrates its schema."""

    def __init__(self, config: Config) -> None:
        url = _build_url(config)
        self.is_sqlite = url.get_backend_name() == "sqlite"
        self.engine, self.writer = _create_sqlite_engines(url) if self.is_sqlite else _create_postgres_engines(url)
        self._throttled_until = 0.0
        self._holds_write_lock = ContextVar("holds_write_lock", default=False)
        if not is_schema_current(self.engine):
            with self.open_write_session() as session:
                acquire_advisory_lock(session, "migration")  # several processes may start together
                upgrade_schema(session.connection())

    def open_read_session(self) -> Session:
        """Return a session for a `with` block. Each query sees the data committed when it runs."""
        return Session(self.engine)

    @contextmanager
    def open_write_connection(self) -> Iterator[sa.Connection]:
        """Yield a connection whose transaction commits on exit, or rolls back on an exception.

        On SQLite it holds the only write lock, so mark and render outside it. Query through this connection: a read
        session does not see the uncommitted writes of the same batch.
        """
        if self._holds_write_lock.get():
            raise RuntimeError("a nested write transaction would deadlock on SQLite; pass the outer session instead")
        transaction = join_batch_transaction() if is_in_batch() else self._begin_transaction()
        with self._holds_write_lock.set(self.is_sqlite), transaction as connection:
            yield connection

    @contextmanager
    def open_write_session(self) -> Iterator[Session]:
        """Yield an ORM session on `open_write_connection`. It is flushed on exit."""
        # A failed flush rolls back, which must not end the transaction of a whole batch.
        mode: JoinTransactionMode = "create_savepoint" if is_in_batch() else "rollback_only"
        with (
            self.open_write_connection() as connection,
            Session(connection, expire_on_commit=False, join_transaction_mode=mode) as session,
            session.begin(),
        ):
            yield session

    def run_batch(self, jobs: Iterable[Callable[[], None]]) -> None:
        """Run `jobs` in this thread with shared commits. This is for SQLite only."""
        run_batch(self._begin_transaction, jobs)

    @contextmanager
    def _begin_transaction(self) -> Iterator[sa.Connection]:
        with self.writer.connect() as connection, connection.begin():
            if self.is_sqlite:
                # A read transaction cannot be upgraded after another write, so take the write lock first.
                _execute_with_busy_retry(connection.connection.driver_connection, "BEGIN IMMEDIATE")
            yield connection

    @contextmanager
    def throttle_writes(self) -> Iterator[None]:
        """Delay each write of a long job on SQLite by the duration of its previous write.

        SQLite does not queue waiting writers, so consecutive batches would starve students' requests.
        """
        if self.is_sqlite and (wait_seconds := self._throttled_until - time.monotonic()) > 0:
            time.sleep(wait_seconds)
        start = time.monotonic()
        yield
        end = time.monotonic()
        self._throttled_until = end + min(end - start, MAX_THROTTLE_SECONDS)

    @contextmanager
    def open_snapshot(self) -> Iterator[sa.Connection]:
        """Yield a connection whose queries all see one snapshot, without blocking writers."""
        with self.engine.connect() as connection:
            if self.is_sqlite:
                connection.exec_driver_sql("BEGIN")
            else:
                connection.execution_options(isolation_level="REPEATABLE READ")
            yield connection

    def rebuild_sqlite_file(self) -> None:
        """Leave only live rows in the database file and an empty write-ahead log, or raise OperationalError.

        `secure_delete` is not enough: rebalancing a B-tree leaves copies of rows in the unused parts of its pages.
        """
        self._truncate_wal()  # fails before the expensive step if a long reader, such as a backup, holds the log
        with self.writer.connect() as connection:
            _execute_with_busy_retry(connection.connection.driver_connection, "VACUUM")
        self._truncate_wal()

    def _truncate_wal(self) -> None:
        statement, deadline = "PRAGMA wal_checkpoint(TRUNCATE)", time.monotonic() + CHECKPOINT_TIMEOUT_SECONDS
        while True:
            with self.writer.connect() as connection:
                is_busy = connection.exec_driver_sql(statement).scalar_one()
            if not is_busy:
                return
            if time.monotonic() > deadline:
                error = sqlite3.OperationalError(f"write-ahead log still in use after {CHECKPOINT_TIMEOUT_SECONDS} s")
                raise sa.exc.OperationalError(statement, None, error)
            time.sleep(CHECKPOINT_RETRY_SECONDS)

    def close(self) -> None:
        """Close the idle connections. Later use opens new ones."""
        self.engine.dispose()
        self.writer.dispose()


def allocate_numbers(session: Session, name: str, count: int) -> range:
    """Allocate `count` new values of the counter `name`. The caller must hold the advisory lock `name`."""
    counter = session.get(Counter, name) or Counter(name=name, value=0)
    counter.value += count
    session.add(counter)
    return range(counter.value - count + 1, counter.value + 1)


def _build_url(config: Config) -> sa.URL:
    try:
        url = sa.make_url(
            config.database_url or sa.URL.create("sqlite", database=str(config.prepare_data_path("grader.db")))
        )
    except sa.exc.ArgumentError, ValueError:
        raise RequestError(Text("GRADER_DATABASE_URL is not a database URL")) from None
    if url.get_backend_name() in ("postgres", "postgresql"):
        return url.set(drivername="postgresql+psycopg")
    if url.get_backend_name() != "sqlite" or not url.database:
        safe_url = url.set(query={}).render_as_string(hide_password=True)
        raise RequestError(
            Text("GRADER_DATABASE_URL must name a PostgreSQL database or an SQLite file, got {url}", url=safe_url)
        )
    return url


def _create_engine(url: sa.URL, **options: Any) -> sa.Engine:
    # Parameters in error messages would put students' answers into logs.
    return sa.create_engine(url, hide_parameters=True, **options)


def _create_postgres_engines(url: sa.URL) -> tuple[sa.Engine, sa.Engine]:
    """Return the read engine and the write engine."""
    options = {"pool_pre_ping": True, "connect_args": {"connect_timeout": CONNECT_TIMEOUT_SECONDS}}
    try:
        reader, writer = _create_engine(url, isolation_level="AUTOCOMMIT", **options), _create_engine(url, **options)
    except ImportError:
        raise RequestError(Text("PostgreSQL needs the `postgres` extra of this package")) from None
    sa.event.listen(writer, "handle_error", _convert_read_only_error)
    return reader, writer


def _convert_read_only_error(context: sa.engine.ExceptionContext) -> sa.exc.OperationalError | None:
    """Report a read-only server as an outage, where psycopg reports an InternalError."""
    if getattr(context.original_exception, "sqlstate", None) != READ_ONLY_SQLSTATE:
        return None
    # Pooled connections could stay read-only after a failover or a change of `default_transaction_read_only`.
    context.is_disconnect = True
    return sa.exc.OperationalError(context.statement, None, context.original_exception)


def _create_sqlite_engines(url: sa.URL) -> tuple[sa.Engine, sa.Engine]:
    """Return the read engine and the write engine, after creating the file for its owner only."""
    if sqlite3.sqlite_version_info < MIN_SQLITE_VERSION:
        raise RequestError(
            Text(
                "SQLite {min_version} or later is required, but this Python has {version}; "
                "upgrade SQLite, or set GRADER_DATABASE_URL to a PostgreSQL database",
                min_version=".".join(map(str, MIN_SQLITE_VERSION)),
                version=".".join(map(str, sqlite3.sqlite_version_info)),
            )
        )
    with suppress(FileExistsError):
        Path(str(url.database)).touch(mode=0o600, exist_ok=False)
    # Each connection has its own page cache, so reuse the most recent one.
    reader = _create_engine(url, connect_args={"timeout": BUSY_TIMEOUT_SECONDS}, max_overflow=-1, pool_use_lifo=True)
    # A single connection makes this process's writers queue instead of polling for the lock.
    writer = _create_engine(
        url, connect_args={"timeout": 0}, pool_size=1, max_overflow=0, pool_timeout=BUSY_TIMEOUT_SECONDS
    )
    for engine in (reader, writer):
        sa.event.listen(engine.pool, "connect", _configure_sqlite)
    # WAL mode persists in the file, so only the writer sets it: a rejected database stays unchanged.
    sa.event.listen(
        writer.pool, "connect", lambda connection, _: _execute_with_busy_retry(connection, "PRAGMA journal_mode=WAL")
    )
    return reader, writer


def _configure_sqlite(connection: sqlite3.Connection, _record: Any) -> None:
    connection.isolation_level = None  # we send BEGIN ourselves
    # secure_delete overwrites erased data in the file.
    for pragma in ("synchronous=FULL", "foreign_keys=ON", "secure_delete=ON"):
        _execute_with_busy_retry(connection, f"PRAGMA {pragma}")


def _execute_with_busy_retry(connection: Any, statement: str) -> None:
    """Execute `statement`, retrying on SQLITE_BUSY for up to BUSY_TIMEOUT_SECONDS.

    SQLite's busy handler sleeps up to 100 ms between retries, which lets one process starve the others.
    """
    deadline = time.monotonic() + BUSY_TIMEOUT_SECONDS
    while True:
        try:
            connection.execute(statement)
            return
        except sqlite3.OperationalError as error:
            if not error.sqlite_errorname.startswith("SQLITE_BUSY") or time.monotonic() > deadline:
                raise sa.exc.OperationalError(statement, None, error) from error
        time.sleep(BUSY_RETRY_SECONDS)
