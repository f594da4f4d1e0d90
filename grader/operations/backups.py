"""Backing up a site to one file, and restoring it.

The file is an SQLite database with the secret in an extra table, so later releases open it with the usual migrations.
"""

import os
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import sqlalchemy as sa

from exercises.errors import InputError
from exercises.text import Text
from grader.common import clock
from grader.common.config import Config
from grader.common.errors import ConflictError
from grader.site import Site
from grader.storage.database import Database
from grader.storage.locks import acquire_advisory_lock
from grader.storage.models.core import Counter, SecretCheck
from grader.storage.table_copy import copy_tables, is_database_empty

FORMAT_VERSION = 1
_BACKUP_TABLE = sa.Table(
    "backup",
    sa.MetaData(),
    sa.Column("format", sa.Integer),
    sa.Column("made_at", sa.Text),
    sa.Column("secret", sa.Text),
)


def create_backup(site: Site, path: Path) -> None:
    """Write a consistent snapshot of the running site to `path`, readable only by its owner."""
    if not path.parent.is_dir():
        raise InputError(Text("output directory {directory} does not exist", directory=path.parent))
    data_directory = site.config.data
    if path.resolve().parent == data_directory.resolve() and path.name.startswith(("grader.db", "secret")):
        raise InputError(Text("a backup must not replace the site's own file {name}", name=path.name))
    with site.database.open_snapshot() as source:
        if is_database_empty(source):  # most likely a job that runs without the service's settings
            message = Text("there is nothing to back up in {directory}; is GRADER_DATA set?", directory=data_directory)
            raise ConflictError(message)
    with _create_temporary_database(path.parent) as (temporary_path, config):
        with (
            closing(Database(config)) as copy,
            copy.open_write_session() as session,
            site.database.open_snapshot() as source,
        ):
            target = session.connection()
            copy_tables(source, target)
            _BACKUP_TABLE.create(target)
            record = {"format": FORMAT_VERSION, "made_at": clock.now().isoformat(), "secret": site.secret}
            target.execute(sa.insert(_BACKUP_TABLE).values(record))
        with closing(sqlite3.connect(temporary_path)) as connection:
            connection.execute("PRAGMA journal_mode=DELETE")  # one file, which opens on a read-only disk too
        temporary_path.replace(path)


def restore_backup(config: Config, path: Path) -> None:
    """Restore the backup at `path` into an empty database, in one transaction."""
    with _create_temporary_database(config.prepare_data_path("secret").parent) as (temporary_path, copy_config):
        shutil.copyfile(path, temporary_path)
        secret = _read_backup_secret(temporary_path)
        if config.secret_key not in ("", secret):
            message = Text("GRADER_SECRET_KEY is not the backup's secret; unset it, or every link would break")
            raise ConflictError(message)
        with (
            closing(Database(copy_config)) as copy,
            closing(Database(config)) as database,
            copy.open_snapshot() as source,
            database.open_write_session() as session,
        ):
            acquire_advisory_lock(session, "restore")
            if not is_database_empty(session.connection()):
                raise ConflictError(Text("this site already holds data; restore into an empty directory or database"))
            session.execute(sa.delete(SecretCheck))
            copy_tables(source, session.connection())
            # A program may have read changes made since the backup. New ones must come after those.
            session.merge(Counter(name="grades", value=int(clock.now().timestamp() * 1e6)))
            if not config.secret_key:
                _write_secret(secret, temporary_path.with_name("secret"), config.prepare_data_path("secret"))


@contextmanager
def _create_temporary_database(parent_directory: Path) -> Iterator[tuple[Path, Config]]:
    """Yield the path and configuration for an SQLite database in a temporary directory under `parent_directory`."""
    with TemporaryDirectory(dir=parent_directory, prefix=".backup-") as directory:
        yield Path(directory, "grader.db"), Config(Path(directory))


def _read_backup_secret(backup_path: Path) -> str:
    """Check the format version and integrity of `backup_path`, and return its secret, or raise InputError."""
    try:
        with closing(sqlite3.connect(backup_path)) as connection:
            (version,) = connection.execute("SELECT format FROM backup").fetchone()
            if version > FORMAT_VERSION:
                raise InputError(Text("this backup was made by a newer release; upgrade cluster-grader to restore it"))
            if connection.execute("PRAGMA integrity_check").fetchone() != ("ok",):
                raise sqlite3.DatabaseError
            return str(connection.execute("SELECT secret FROM backup").fetchone()[0])
    except sqlite3.DatabaseError:
        raise InputError(Text("this is not a backup made by `grader backup`, or it is damaged")) from None


def _write_secret(secret: str, temporary_path: Path, path: Path) -> None:
    """Write `secret` to `path` atomically through `temporary_path`, readable only by its owner."""
    temporary_path.touch(mode=0o600)
    with temporary_path.open("w") as file:
        file.write(secret)
        file.flush()
        os.fsync(file.fileno())
    temporary_path.replace(path)
