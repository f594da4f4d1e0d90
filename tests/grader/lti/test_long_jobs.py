"""Jobs that write batch after batch leave SQLite's write lock free for students in between."""

from itertools import pairwise
from types import SimpleNamespace

import pytest
import sqlalchemy as sa

from grader.lti import outbox_queue, roster_sync
from grader.progress import grade_sync
from grader.storage import database
from tests.grader.lti.connected_lms import only_moodle

WRITE_SECONDS = 0.25


def record_commit_times(site, monkeypatch):
    """Return the list to which commit times are appended, on a clock that advances only in writes and sleeps."""
    times, now = [], [database.time.monotonic() // 1 + 10]

    def advance_clock(seconds):
        now[0] += seconds

    def record_commit(_):
        advance_clock(WRITE_SECONDS)
        times.append(now[0])

    monkeypatch.setattr(database, "time", SimpleNamespace(monotonic=lambda: now[0], sleep=advance_clock))
    sa.event.listen(site.database.writer, "commit", record_commit)
    return times


def prepare_recomputation(course_fixture, monkeypatch):
    monkeypatch.setattr(grade_sync, "BATCH_SIZE", 1)
    return lambda: grade_sync.recompute_grades(course_fixture.site)


def prepare_queueing(course_fixture, monkeypatch):
    grade_sync.recompute_grades(course_fixture.site)
    monkeypatch.setattr(outbox_queue, "_NEW_POSITIONS", outbox_queue._NEW_POSITIONS.limit(1))  # noqa: SLF001
    return lambda: outbox_queue.queue_changes(course_fixture.site)


def prepare_roster_sync(course_fixture, monkeypatch):
    monkeypatch.setattr(roster_sync, "BATCH_SIZE", 1)
    return lambda: roster_sync.start_sync(course_fixture.site, course_fixture.staff).join()


@only_moodle
@pytest.mark.parametrize("prepare_job", [prepare_recomputation, prepare_queueing, prepare_roster_sync])
def test_the_lock_is_free_for_as_long_as_it_was_held(course_fixture, connected_lms, monkeypatch, prepare_job):
    connected_lms.send_grades()
    for student in (course_fixture.s1, course_fixture.s2, course_fixture.s3):
        connected_lms.set_marks(student, 5)
    job = prepare_job(course_fixture, monkeypatch)
    times = record_commit_times(course_fixture.site, monkeypatch)
    job()
    gaps = [later - previous - WRITE_SECONDS for previous, later in pairwise(times)]
    assert [gap for gap in gaps if gap] == [WRITE_SECONDS] * 2
