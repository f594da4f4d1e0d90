"""The feed of changed grades, read through the API."""

import time
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from threading import Event

import pytest
import sqlalchemy as sa

from grader.assignments import extensions, publication
from grader.courses.lifecycle import build_course, create_course
from grader.grades import overrides, regrade
from grader.progress import grade_sync
from grader.progress.grade_sync import enqueue_grade_update, recompute_grades
from grader.storage.models.core import Mark
from tests.support.api_calls import COURSE, ApiClient, on_sqlite
from tests.support.course_fixture import KMEANS
from tests.support.draft_edits import save_answers

on_postgres = pytest.mark.parametrize("database_url", ["postgresql"], indirect=True)


class FeedReader:
    def __init__(self, app):
        self.api, self.cursor = ApiClient(app), 0

    def __call__(self):
        """Return the changes since the last call, fetched in pages of two."""
        changes, more = [], True
        while more:
            page = self.api("GET", COURSE + "/grade-changes", cursor=self.cursor, limit=2)
            changes += [(item["student_id"], item["marks"], item["out_of"]) for item in page["items"]]
            self.cursor, more = page["cursor"], page["more"]
        return changes


@pytest.fixture
def read_changes(app, course_fixture):
    return FeedReader(app)


def set_marks(course_fixture, student, assignment, marks):
    overrides.set_override(
        course_fixture.site, course_fixture.staff, student, assignment.exercises[0], marks, "By hand"
    )


def test_each_sort_of_change_comes_once(app, course_fixture, read_changes):
    homework = course_fixture.publish_assignment("due = 2027-03-02\nlate_penalty = 25", KMEANS * 2)
    key = course_fixture.get_correct_answers(course_fixture.s1)
    assert read_changes() == []
    course_fixture.set_clock("2027-03-03 12:00")
    course_fixture.submit_answers(course_fixture.s1, key)
    assert (read_changes(), read_changes()) == ([("s1", 7.5, 20)], [])
    course_fixture.submit_answers(course_fixture.s1, {})  # the best still counts
    assert read_changes() == []
    extensions.set_extension(
        course_fixture.site,
        course_fixture.staff,
        course_fixture.s1,
        homework,
        due=course_fixture.now + timedelta(days=1),
    )
    assert read_changes() == [("s1", 10, 20)]
    set_marks(course_fixture, course_fixture.s2, homework, 4)
    assert read_changes() == [("s2", 4, 20)]
    publication.set_voided(course_fixture.site, course_fixture.staff, homework.exercises[1], True)
    assert sorted(read_changes()) == [("s1", 10, 10), ("s2", 4, 10)]
    set_marks(course_fixture, course_fixture.s2, homework, None)
    assert read_changes() == [("s2", None, 10)]
    with course_fixture.site.database.open_write_session() as session:  # as a marker with a fault would have left it
        session.execute(sa.update(Mark).filter_by(score=1).values(score=0.5))
        enqueue_grade_update(session.connection(), homework.id)
    assert read_changes() == [("s1", 5, 10)]
    regrade.regrade_assignment(course_fixture.site, course_fixture.staff, homework, dry_run=False)
    assert read_changes() == [("s1", 10, 10)]
    assert FeedReader(app)() == [("s2", None, 10), ("s1", 10, 10)]


@on_sqlite
def test_an_exam_waits_for_its_release_and_for_an_extended_students_time(course_fixture, read_changes):
    exam = course_fixture.publish_assignment('mode = "exam"\ndue = 2027-03-02')
    extensions.set_extension(
        course_fixture.site, course_fixture.staff, course_fixture.s2, exam, due=course_fixture.now + timedelta(days=4)
    )
    for student in (course_fixture.s1, course_fixture.s2):
        course_fixture.submit_answers(student, course_fixture.get_correct_answers(student))
    assert read_changes() == []
    course_fixture.set_clock("2027-03-04 00:00")
    set_marks(course_fixture, course_fixture.s1, exam, 9)
    assert read_changes() == []
    publication.release_assignment(course_fixture.site, course_fixture.staff, exam)
    assert read_changes() == [("s1", 9, 10)]
    course_fixture.set_clock("2027-03-05 12:00:10")  # the last moment of grace
    assert read_changes() == []
    course_fixture.set_clock("2027-03-05 12:00:11")
    assert (read_changes(), course_fixture.read_rows("grade_checks")) == ([("s2", 10, 10)], [])


@on_sqlite
def test_it_has_drafts_whose_time_is_over_but_no_trial_and_no_other_course(course_fixture, read_changes):
    course_fixture.publish_assignment("due = 2027-03-02")
    create_course(course_fixture.site, build_course("other", "", "UTC"))
    course_fixture.submit_answers(
        course_fixture.instructor, course_fixture.get_correct_answers(course_fixture.instructor)
    )
    save_answers(
        course_fixture.site,
        course_fixture.issue_problem(course_fixture.s1),
        course_fixture.get_correct_answers(course_fixture.s1),
    )
    assert read_changes() == []
    course_fixture.set_clock("2027-03-03 01:00")
    assert read_changes() == [("s1", 10, 10)]
    assert read_changes.api("GET", "/courses/other/grade-changes")["items"] == []


@on_postgres
def test_a_change_that_commits_after_a_later_one_is_not_missed(course_fixture, read_changes):
    homework = course_fixture.publish_assignment()
    with course_fixture.site.database.open_write_session() as slow:
        slow.add(
            overrides.build_override(
                course_fixture.staff, course_fixture.s1.id, homework.exercises[0], 1, "First to begin"
            )
        )
        enqueue_grade_update(slow.connection(), homework.id, course_fixture.s1.id)
        slow.flush()
        set_marks(course_fixture, course_fixture.s2, homework, 2)
        assert read_changes() == [("s2", 2, 10)]
    assert read_changes() == [("s1", 1, 10)]


@on_postgres
def test_two_settlers_with_different_changes_take_turns(course_fixture, read_changes, monkeypatch):
    homework, numbered, next_numbers = course_fixture.publish_assignment(), Event(), grade_sync.allocate_numbers

    def delay_first_call(*arguments):
        numbers = next_numbers(*arguments)
        if not numbered.is_set():
            numbered.set()
            time.sleep(0.5)
        return numbers

    monkeypatch.setattr(grade_sync, "allocate_numbers", delay_first_call)
    monkeypatch.setattr(grade_sync, "BATCH_SIZE", 1)
    with ThreadPoolExecutor() as pool:
        with course_fixture.site.database.open_write_session() as slow:
            slow.add(
                overrides.build_override(
                    course_fixture.staff, course_fixture.s1.id, homework.exercises[0], 1, "First to begin"
                )
            )
            enqueue_grade_update(slow.connection(), homework.id, course_fixture.s1.id)
            set_marks(course_fixture, course_fixture.s2, homework, 2)
            first = pool.submit(recompute_grades, course_fixture.site)
            assert numbered.wait(30)
        assert read_changes() == [("s2", 2, 10), ("s1", 1, 10)]
    first.result()


@on_postgres
def test_nothing_is_missed_among_many_writers_and_settlers(course_fixture, read_changes, monkeypatch):
    monkeypatch.setattr(grade_sync, "BATCH_SIZE", 3)
    homework, students = (
        course_fixture.publish_assignment(),
        [course_fixture.add_person(f"n{number}") for number in range(18)],
    )

    def write_marks(student):
        for marks in (1, 2):
            set_marks(course_fixture, student, homework, marks)
            recompute_grades(course_fixture.site)

    received_changes = []
    with ThreadPoolExecutor(6) as pool:
        writers = [pool.submit(write_marks, student) for student in students]
        while not all(writer.done() for writer in writers):
            received_changes += read_changes()
    assert [writer.result() for writer in writers] == [None] * len(students)
    received_changes += read_changes()
    assert len(received_changes) == len(set(received_changes))
    assert {student: marks for student, marks, _ in received_changes} == {student.code: 2 for student in students}
