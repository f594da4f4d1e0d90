"""Error pages and log records when something fails."""

import json
import logging
import sqlite3
from contextlib import closing

import pytest
import sqlalchemy as sa

from grader.auth.sign_in_links import build_link_url
from grader.common.config import Config
from grader.common.errors import RequestError
from grader.lti.outbox_queue import CURSOR_COUNTER
from grader.operations import backups
from grader.progress.grade_sync import recompute_grades
from grader.site import Site
from grader.storage.models.core import Counter, Grade
from grader.web.middleware.request_log import JsonFormatter
from tests.support.pages import submit_form

ANSWERS = {"round1.A1.d1": "9.87654"}


@pytest.fixture
def log(caplog):
    caplog.set_level(logging.INFO, "grader")
    caplog.handler.setFormatter(JsonFormatter())
    return caplog


def build_failing_function(error):
    def raise_error(*_, **__):
        raise error

    return raise_error


DISK_FULL = sa.exc.OperationalError("INSERT", None, sqlite3.OperationalError("database or disk is full"))


@pytest.mark.parametrize(
    ("target", "replacement", "status", "logged"),
    [
        (
            "grader.storage.database.Database.open_write_connection",
            build_failing_function(DISK_FULL),
            503,
            "disk is full",
        ),
        ("sqlalchemy.Engine.raw_connection", build_failing_function(sa.exc.TimeoutError()), 503, "TimeoutError"),
        ("grader.submissions.attempts.mark_answers", lambda _, answers: int(str(answers)), 500, "ValueError"),
        ("grader.web.middleware.rate_limits.RateLimiter.admit_request", lambda *_: False, 429, '"status": 429'),
    ],
)
def test_a_sheet_that_is_not_taken_keeps_its_values(
    course_fixture, log, monkeypatch, target, replacement, status, logged
):
    course_fixture.publish_assignment()
    client, sheet = course_fixture.create_client(course_fixture.s1), course_fixture.get_sheet_page(course_fixture.s1)
    with monkeypatch.context() as patched:
        patched.setattr(target, replacement)
        error_page = submit_form(client, sheet, ANSWERS)
    assert (
        error_page.status == status
        and "not handed in" in error_page.text
        and not course_fixture.read_rows("submissions")
    )
    last = json.loads(log.text.splitlines()[-1])
    assert (last["request_id"] in error_page.text) == (status >= 500)
    assert logged in log.text and "round1.A1" not in log.text

    error_page.action = sheet.action
    again = submit_form(client, error_page, {"action": "return"})
    assert again.cells == sheet.cells | ANSWERS
    submit_form(client, again, {"action": "as-it-is"})
    assert ["9.87654" in row.typed for row in course_fixture.read_rows("submissions")] == [True]


def test_an_error_that_quotes_a_link_does_not_put_it_in_the_log(course_fixture, app, log, monkeypatch):
    monkeypatch.setattr("grader.auth.sign_in_links.authenticate_link_token", lambda _, code: int(code))
    url = build_link_url(course_fixture.site, course_fixture.s1, "")
    assert app.test_client().get(url).status_code == 500
    assert "in sign_in_by_link" in log.text and url[-30:] not in log.text


def test_healthz_follows_the_database(app, site):
    assert app.test_client().get("/healthz").json == {"status": "ok"}
    site.database.close()
    site.config.data.rename(away := site.config.data.with_name("unmounted"))
    assert app.test_client().get("/healthz").status_code == 503
    away.rename(site.config.data)
    assert app.test_client().get("/healthz").status_code == 200


@pytest.mark.parametrize("journal", ["WAL", "DELETE"])
def test_a_database_from_a_newer_release_is_left_byte_for_byte(site, grader, journal):
    site.database.close()
    file = site.config.data / "grader.db"
    with closing(sqlite3.connect(file, isolation_level=None)) as connection:
        connection.executescript(f"PRAGMA journal_mode={journal}; UPDATE alembic_version SET version_num = '9999'")
    before = file.read_bytes()
    result = grader("course", "create", "dm")
    assert result.exit_code == 1 and "newer release" in result.stderr and file.read_bytes() == before


def test_a_machine_with_another_secret_does_not_start(site, tmp_path):
    shared = f"sqlite:///{site.config.data / 'grader.db'}"
    with pytest.raises(RequestError, match="another secret"):
        Site(Config(tmp_path / "second", shared))
    Site(Config(tmp_path / "second", shared, site.secret)).database.close()


def test_a_restore_replaces_an_unused_secret_and_skips_no_grade_for_the_lms(course_fixture, tmp_path):
    course_fixture.publish_assignment()
    course_fixture.submit_answers(course_fixture.s1, {})
    recompute_grades(course_fixture.site)
    with course_fixture.site.database.open_write_session() as session:
        session.add(Counter(name=CURSOR_COUNTER, value=0))
    backups.create_backup(course_fixture.site, tmp_path / "backup")
    config = Config(tmp_path / "started once")
    Site(config).database.close()
    backups.restore_backup(config, tmp_path / "backup")
    with closing(Site(config).database) as database, database.open_read_session() as session:
        assert session.get(Counter, CURSOR_COUNTER).value < session.scalar(sa.select(Grade.position))
