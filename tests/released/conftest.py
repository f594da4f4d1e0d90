import shlex
import shutil
from datetime import datetime

import pytest
import sqlalchemy as sa

from grader.common.config import Config
from grader.site import Site
from tests.released.comparison import FIXTURE_DIRECTORY, load_fixture


@pytest.fixture
def inputs(monkeypatch):
    """The released site's links, tokens and drafts. Sets the clock and the secret to the recorded ones."""
    recorded = load_fixture("inputs.json")
    monkeypatch.setattr("grader.common.clock.now", lambda: datetime.fromisoformat(recorded["now"]))
    monkeypatch.setenv("GRADER_SECRET_KEY", recorded["secret"])
    return recorded


@pytest.fixture
def released_database(database_url, inputs):
    """An engine on a copy of the released database, which is not migrated yet."""
    if database_url:
        engine = sa.create_engine(database_url, poolclass=sa.NullPool)
        with engine.begin() as connection:
            dump = (FIXTURE_DIRECTORY / "postgresql.sql").read_text(encoding="utf-8")
            connection.exec_driver_sql(dump, execution_options={"no_parameters": True})
        return engine
    path = shutil.copyfile(FIXTURE_DIRECTORY / "grader.db", Config.from_environment().prepare_data_path("grader.db"))
    return sa.create_engine(f"sqlite:///{path}", poolclass=sa.NullPool)


@pytest.fixture
def site(released_database):
    """The released site, migrated by opening it."""
    migrated_site = Site()
    yield migrated_site
    migrated_site.database.close()


@pytest.fixture
def run_command(grader):
    """Run a command line that must succeed, and return its standard output."""

    def run_line(line, stdin=None):
        result = grader(*shlex.split(line), stdin=stdin)
        assert result.exit_code == 0, f"grader {line}: {result.stderr}"
        return result.stdout

    return run_line
