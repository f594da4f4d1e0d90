"""Several processes sending concurrently, on both databases."""

from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest

from grader.assignments.publication import publish_set
from grader.auth.permissions import Staff
from grader.courses.lifecycle import build_course, create_course
from grader.courses.members import add_student
from grader.courses.personal_data import erase_student
from grader.lti import outbox_sender
from grader.problem_sets.set_file import read_set
from grader.progress.grade_sync import recompute_grades
from tests.conftest import database_url  # noqa: F401
from tests.grader.lti.connected_lms import ConnectedLms, only_canvas, only_moodle
from tests.support.fake_lms import faults


@pytest.fixture
def hang(lms):
    lms.inject_fault(hanging_request := faults.BlockingFault(), "scores")
    yield hanging_request
    hanging_request.released.set()


@only_canvas
def test_each_grade_is_posted_once_however_many_send(course_fixture, connected_lms):
    students = (course_fixture.s1, course_fixture.s2, course_fixture.s3)
    for student in students:
        connected_lms.set_marks(student, 5)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: connected_lms.send_grades(), range(4)))
    assert [connected_lms.get_lms_grade(student).history for student in students] == [[5]] * 3


@only_moodle
def test_a_slow_platform_holds_up_no_student_and_no_other_platform(course_fixture, connected_lms, hang, canvas):
    connected_lms.set_marks(course_fixture.s1, 1)
    connected_lms.set_marks(course_fixture.s2, 1)
    (slow,) = connected_lms.start_sending()
    assert hang.reached.wait(20)

    staff = Staff.from_person(create_course(course_fixture.site, build_course("other", "Other", "UTC")))
    other, student = (
        ConnectedLms(course_fixture.site, canvas, staff),
        add_student(course_fixture.site, staff, "o1", "O"),
    )
    problem_set = read_set({"id": "hw", "exercise": [{"kind": "kmeans", "marks": 10}]}, staff.course.timezone, {}, None)
    link, user = (
        other.add_link(publish_set(course_fixture.site, staff, problem_set).assignment),
        other.enrol_person(student),
    )
    other.set_marks(student, 9)
    other.send_grades()
    assert link.get_score(user) == 9

    connected_lms.set_marks(course_fixture.s1, 2)
    course_fixture.submit_answers(course_fixture.s3, course_fixture.get_correct_answers(course_fixture.s3))
    erase_student(course_fixture.site, course_fixture.staff, course_fixture.s2)
    assert connected_lms.start_sending() == []
    hang.released.set()
    slow.join()
    connected_lms.advance_and_send(seconds=1)
    assert (
        connected_lms.get_lms_grade(course_fixture.s1).history,
        connected_lms.get_lms_grade(course_fixture.s3).history,
    ) == ([1, 2], [10])


@only_canvas
def test_a_sender_that_stalls_is_replaced_and_cannot_undo_what_came_after(
    course_fixture, connected_lms, hang, monkeypatch
):
    monkeypatch.setattr(outbox_sender, "CONCURRENCY", 1)
    monkeypatch.setattr(outbox_sender, "RENEWAL_INTERVAL_SECONDS", 60)
    for student in (course_fixture.s1, course_fixture.s2):
        connected_lms.set_marks(student, 1)
    (stalled,) = connected_lms.start_sending()
    assert hang.reached.wait(20)
    for student in (course_fixture.s1, course_fixture.s2):
        connected_lms.set_marks(student, 2)
    recompute_grades(course_fixture.site)
    course_fixture.now += outbox_sender.LEASE_DURATION - timedelta(seconds=1)
    assert connected_lms.start_sending() == []
    connected_lms.advance_and_send(seconds=1)

    hang.released.set()
    stalled.join()
    connected_lms.advance_and_send(minutes=1)
    assert [connected_lms.get_lms_grade(student).history for student in (course_fixture.s1, course_fixture.s2)] == [
        [2],
        [2],
    ]
    assert connected_lms.build_report().count_grades("sent") == 2
