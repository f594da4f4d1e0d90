import os
import stat
import subprocess
import sys

import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory

from grader.common.errors import RequestError
from grader.site import Site
from grader.storage.models import METADATA
from grader.storage.schema_version import REVISION, build_alembic_config


def test_the_models_and_the_migrations_agree(site):
    with site.database.engine.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), METADATA) == []
        assert ScriptDirectory.from_config(build_alembic_config(connection)).get_current_head() == REVISION


def test_a_database_from_a_newer_release_is_rejected(site):
    with site.database.open_write_session() as session:
        session.execute(sa.text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(RequestError, match="newer release"):
        Site()


def test_processes_that_start_together_agree_on_the_tables_and_the_secret(database_url):
    code = "from grader.site import Site; print(Site().compute_hmac('test'))"
    running = [subprocess.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE) for _ in range(4)]
    assert len({process.communicate()[0] for process in running}) == 1
    assert [process.returncode for process in running] == [0] * 4


@pytest.mark.skipif(os.name != "posix", reason="file modes")
def test_data_is_readable_by_its_owner_alone():
    directory = Site().config.data
    assert len(list(directory.iterdir())) >= 2
    assert [path for path in (directory, *directory.iterdir()) if stat.S_IMODE(path.stat().st_mode) & 0o077] == []


def test_sqlite_commits_are_durable():
    with Site().database.open_read_session() as session:
        pragmas = [
            session.scalar(sa.text(f"PRAGMA {name}")) for name in ("journal_mode", "synchronous", "foreign_keys")
        ]
    assert pragmas == ["wal", 2, 1]


def test_a_short_secret_is_rejected(monkeypatch):
    monkeypatch.setenv("GRADER_SECRET_KEY", "secret")
    with pytest.raises(RequestError, match="at least 32"):
        Site()
