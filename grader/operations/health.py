"""The health check: whether this process could store a submission now."""

import shutil
from pathlib import Path
from time import monotonic

import sqlalchemy as sa

from exercises.text import Text
from grader.common.errors import RequestError
from grader.storage.database import Database

WRITE_PROBE_INTERVAL_SECONDS = 2
MIN_FREE_BYTES = 1_000_000


class DiskFullError(RequestError):
    status = 503


class HealthCheck:
    """A check that the database is writable.

    Anyone can call `/healthz`, so the write probe runs at most once in WRITE_PROBE_INTERVAL_SECONDS while it passes.
    No probe changes a row, so a new site stays empty for `grader restore`.
    """

    def __init__(self, database: Database) -> None:
        self._database = database
        self._next_write_probe_at = 0.0

    def require_writable(self) -> None:
        """Raise DiskFullError or the database's own error if a write would fail."""
        with self._database.open_read_session() as session:
            session.execute(sa.text("SELECT 1 FROM courses LIMIT 1"))
        if self._database.is_sqlite:
            self._require_free_space()
        else:
            with self._database.open_write_session() as session:
                session.execute(sa.text("DELETE FROM courses WHERE false"))  # fails only if read-only
        if monotonic() >= self._next_write_probe_at:
            self._probe_write()
            self._next_write_probe_at = monotonic() + WRITE_PROBE_INTERVAL_SECONDS

    def _require_free_space(self) -> None:
        """Raise DiskFullError if the SQLite database's disk has fewer than MIN_FREE_BYTES free.

        On a full disk, the one-page probe can still fit in the write-ahead log when a submission does not.
        """
        free_bytes = shutil.disk_usage(Path(str(self._database.engine.url.database)).parent).free
        if free_bytes < MIN_FREE_BYTES:
            sizes = {"free_bytes": free_bytes, "min_bytes": MIN_FREE_BYTES}
            raise DiskFullError(
                Text("The database's disk is full: {free_bytes} bytes are free, and {min_bytes} are required.", **sizes)
            )

    def _probe_write(self) -> None:
        with self._database.open_write_session() as session:
            if self._database.is_sqlite:
                session.execute(sa.text("PRAGMA user_version = 0"))  # rewrites the header page with the same value
            else:
                # A new table must allocate disk space, whereas an update could reuse a page.
                session.execute(sa.text("CREATE TEMPORARY TABLE health_probe ON COMMIT DROP AS SELECT 1"))
