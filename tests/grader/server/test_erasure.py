"""An erased student leaves no bytes in SQLite's files."""

import sqlite3
from contextlib import closing
from datetime import timedelta

from grader.operations import background_jobs
from tests.grader.server.service import FORM, Service

NAME, ANSWER = "Zebulon Quixote", "9.87654321"


def list_files_containing(site, text):
    # The -shm file holds no rows, and closing it would release this process's locks on it.
    paths = (site.config.data / name for name in ("grader.db", "grader.db-wal"))
    return [path.name for path in paths if path.exists() and text.encode() in path.read_bytes()]


def test_erasing_purges_both_files_while_a_server_holds_them_open(tmp_path, grader):
    with Service(tmp_path) as service:
        service.site.database.close()
        url = grader("roster", "add", "demo", "zq4711", NAME).stdout.strip()
        service.cookie = service.send_request("GET", url[url.index("/go/") :]).headers["Set-Cookie"].partition(";")[0]
        service.sheet = service.send_request("GET", "/courses/demo/assignments/week1/exercises/1").headers["Location"]
        for action in ("autosave", "as-it-is"):
            assert service.send_request("POST", service.sheet, service.build_form(ANSWER, action), FORM).status == 200
        assert all(list_files_containing(service.site, text) for text in (NAME, ANSWER, "zq4711"))

        assert grader("roster", "erase", "demo", "zq4711", "--yes").exit_code == 0
        assert [list_files_containing(service.site, text) for text in (NAME, ANSWER, "zq4711")] == [[], [], []]
        assert service.send_request("GET", service.link).status == 302


def test_erasing_purges_copies_that_secure_delete_missed(course_fixture, grader):
    student = course_fixture.add_person("zq4711", NAME)
    with closing(sqlite3.connect(course_fixture.site.config.data / "grader.db", isolation_level=None)) as connection:
        # Leave a stale copy in unused space, as rebalancing a B-tree occasionally does.
        connection.executescript(
            f"PRAGMA secure_delete=OFF; CREATE TABLE copy AS SELECT name FROM people WHERE id = {student.id};"
            "INSERT INTO copy VALUES ('another'); DELETE FROM copy WHERE name != 'another'"
        )
    grader("roster", "erase", "dm", "zq4711", "--yes")
    assert list_files_containing(course_fixture.site, NAME) == []


def test_a_purge_that_a_long_reader_blocks_is_reported_and_retried(course_fixture, grader, monkeypatch):
    monkeypatch.setattr("grader.storage.database.CHECKPOINT_TIMEOUT_SECONDS", 0)
    course_fixture.add_person("zq4711", NAME)
    with course_fixture.site.database.open_snapshot() as backup:
        backup.exec_driver_sql("SELECT * FROM people").all()
        assert "still hold copies" in grader("roster", "erase", "dm", "zq4711", "--yes").stderr
    assert list_files_containing(course_fixture.site, NAME)

    course_fixture.now += timedelta(minutes=5)
    background_jobs.purge_erased_rows(course_fixture.site)
    assert list_files_containing(course_fixture.site, NAME) == []
    assert course_fixture.read_rows("counters") == []
