import sqlite3
from contextlib import closing

import pytest
import sqlalchemy as sa

from grader.auth.sign_in_links import build_link_url
from grader.common.config import Config
from grader.courses import queries
from grader.courses.personal_data import erase_student
from grader.grades.gradebook import load_gradebook
from grader.operations import backups
from grader.progress.grade_sync import recompute_grades
from grader.site import Site
from grader.storage.models import METADATA
from grader.storage.models.core import Counter, Grade, Person
from grader.web.app import create_app
from tests.support.databases import DIALECTS, create_empty_database


def read_all_tables(site):
    with site.database.open_read_session() as session:
        tables = (table for table in METADATA.sorted_tables if table is not Counter.__table__)
        return {table.name: session.execute(sa.select(table).order_by(*table.primary_key)).all() for table in tables}


@pytest.mark.parametrize("dialect", DIALECTS)
def test_a_backup_gives_the_same_site_on_either_database(course_fixture, app, grader, tmp_path, dialect):
    course_fixture.publish_assignment()
    thai = course_fixture.add_person("6530001", "สมชาย ใจดี")
    course_fixture.submit_answers(thai, course_fixture.get_correct_answers(thai) | {"round1.A1.d1": "\x00 ๓"})
    course_fixture.submit_answers(course_fixture.s1, course_fixture.get_correct_answers(course_fixture.s1))
    erased = course_fixture.add_person("gone")
    erase_student(course_fixture.site, course_fixture.staff, erased)
    recompute_grades(course_fixture.site)
    keys, file = app.test_client().get("/lti/jwks").json, tmp_path / "monday.backup"
    assert "holds the secret" in grader("backup", file).stderr
    assert sorted(path.name for path in tmp_path.iterdir()) == ["data", "monday.backup"]

    with create_empty_database(dialect) as url:
        config = Config(tmp_path / "restored", url)
        backups.restore_backup(config, file)
        restored = Site(config)
        assert read_all_tables(restored) == read_all_tables(course_fixture.site)
        assert (
            load_gradebook(restored, course_fixture.staff).as_json()
            == load_gradebook(course_fixture.site, course_fixture.staff).as_json()
        )
        client = create_app(restored).test_client()
        assert "สมชาย" in client.get(build_link_url(course_fixture.site, thai, ""), follow_redirects=True).text
        assert keys["keys"] and client.get("/lti/jwks").json == keys

        newcomer = Person(course_id="dm", role="student", code="gone", name="Another")
        with restored.database.open_write_session() as session:
            session.add(newcomer)
            assert session.scalar(sa.select(Counter.value)) > 10**9 + session.scalar(sa.func.max(Grade.position))
        assert newcomer.id > erased.id
        restored.database.close()


def test_a_backup_is_of_one_moment_while_students_submit(course_fixture, tmp_path):
    course_fixture.publish_assignment("attempts = 100")
    first = course_fixture.submit_answers(course_fixture.s1, {})

    @sa.event.listens_for(course_fixture.site.database.engine, "after_cursor_execute")
    def submit_between_tables(_connection, _cursor, statement, *_):
        if statement.startswith("SELECT submissions.id, submissions.issued_id"):
            later.append(course_fixture.submit_answers(course_fixture.s2, {}))

    later = []
    backups.create_backup(course_fixture.site, tmp_path / "busy.backup")
    with closing(sqlite3.connect(tmp_path / "busy.backup")) as connection:
        assert later and connection.execute("SELECT submission_id FROM marks").fetchall() == [(first.id,)]


@pytest.fixture
def backup(grader, tmp_path):
    grader("course", "create", "dm")
    grader("backup", tmp_path / "a.backup")
    return tmp_path / "a.backup"


def test_nothing_is_overwritten(grader, backup):
    grader("course", "create", "newer")
    before = backup.read_bytes()
    assert "--force" in grader("backup", backup).stderr and backup.read_bytes() == before
    assert "already holds data" in grader("restore", backup).stderr
    assert "own file grader.db" in grader("backup", Site().config.data / "grader.db", "--force").stderr
    assert queries.get_course_by_id(Site(), "newer")


def test_an_empty_site_is_not_backed_up(grader, tmp_path):
    assert "is GRADER_DATA set?" in grader("backup", tmp_path / "empty.backup").stderr
    assert not (tmp_path / "empty.backup").exists()


def build_file_edit(statement):
    def edit_file(path):
        with closing(sqlite3.connect(path)) as connection, connection:
            connection.execute(statement)

    return edit_file


@pytest.mark.parametrize(
    ("corrupt", "message"),
    [
        (lambda path: path.write_bytes(path.read_bytes()[:50_000]), "damaged"),
        (lambda path: path.write_text("student_id,name"), "not a backup"),
        (build_file_edit("UPDATE backup SET format = 2"), "newer release"),
        (build_file_edit("UPDATE alembic_version SET version_num = '9999'"), "newer release"),
    ],
)
def test_a_backup_that_cannot_be_read_restores_nothing(grader, backup, tmp_path, monkeypatch, corrupt, message):
    corrupt(backup)
    monkeypatch.setenv("GRADER_DATA", str(tmp_path / "new"))
    result = grader("restore", backup)
    assert result.exit_code == 1 and message in result.stderr
    assert list((tmp_path / "new").iterdir()) == []


def test_another_secret_is_rejected(grader, backup, tmp_path, monkeypatch):
    monkeypatch.setenv("GRADER_DATA", str(tmp_path / "new"))
    monkeypatch.setenv("GRADER_SECRET_KEY", "x" * 40)
    assert "every link would break" in grader("restore", backup).stderr
