"""Which grades go to an LMS, and what its gradebook then holds."""

from datetime import timedelta

import sqlalchemy as sa

from grader.assignments import publication
from grader.courses import members
from grader.grades import regrade
from grader.lti import outbox_report
from grader.lti.outbox_sender import send_due_grades
from grader.storage.models.core import Mark
from grader.storage.models.lti import ResourceLink
from tests.grader.lti.connected_lms import TEN_MARKS, only_canvas, only_moodle
from tests.support.fake_lms import faults, names


def test_a_grade_arrives_scaled_and_only_for_those_who_have_one(course_fixture, connected_lms, lms):
    double_maximum_link = connected_lms.add_link(connected_lms.assignment, maximum=20)
    course_fixture.issue_problem(course_fixture.s3)
    course_fixture.submit_answers(course_fixture.s1, course_fixture.get_correct_answers(course_fixture.s1))
    connected_lms.set_marks(course_fixture.s2, 2.5)
    connected_lms.send_grades()
    assert [
        connected_lms.get_lms_grade(s).history for s in (course_fixture.s1, course_fixture.s2, course_fixture.s3)
    ] == [[10], [2.5], []]
    assert connected_lms.get_lms_grade(course_fixture.s2, double_maximum_link).score == 5

    connected_lms.advance_and_send(minutes=58)
    assert (lms.calls["token"], lms.calls["scores"]) == (1, 4)
    connected_lms.set_marks(course_fixture.s2, 0)
    connected_lms.advance_and_send(minutes=1, seconds=1)
    assert (connected_lms.get_lms_grade(course_fixture.s2).score, lms.calls["token"], lms.rejections) == (0, 2, [])

    connected_lms.set_marks(course_fixture.s2, None)
    connected_lms.advance_and_send(seconds=1)
    assert connected_lms.get_lms_grade(course_fixture.s2).history == [2.5, 0, None]


def test_two_changes_in_one_second(course_fixture, connected_lms, lms):
    for marks in (1, 2, 3):
        connected_lms.set_marks(course_fixture.s1, marks)
        connected_lms.advance_and_send(seconds=0.3)
    connected_lms.advance_and_send(seconds=0.5)
    assert (connected_lms.get_lms_grade(course_fixture.s1).history, lms.rejections) == ([1, 3], [])


@only_moodle
def test_an_exam_waits_for_its_release(course_fixture, connected_lms):
    exam = course_fixture.publish_assignment('mode = "exam"\ndue = "2027-03-01 13:00"', TEN_MARKS, "exam")
    link = connected_lms.add_link(exam)
    course_fixture.submit_answers(
        course_fixture.s1, course_fixture.get_correct_answers(course_fixture.s1, "exam"), "exam"
    )
    connected_lms.advance_and_send(days=1)
    outbox_report.resend_grades(course_fixture.site, course_fixture.staff, include_sent=True)
    connected_lms.send_grades()
    assert link.column.grades == {}
    publication.release_assignment(course_fixture.site, course_fixture.staff, exam)
    connected_lms.send_grades()
    assert [grade.score for grade in link.column.grades.values()] == [10]

    course_fixture.publish_assignment(
        'mode = "exam"\ndue = "2027-03-03 13:00"', TEN_MARKS, "exam"
    )  # which makes it secret again
    second = connected_lms.add_link(exam)
    connected_lms.advance_and_send(days=2)
    assert second.column.grades == {}
    publication.release_assignment(course_fixture.site, course_fixture.staff, exam)
    connected_lms.send_grades()
    assert connected_lms.get_lms_grade(course_fixture.s1, second).score == 10


@only_canvas
def test_only_a_submission_uses_an_attempt_and_it_is_never_late_through_us(course_fixture, connected_lms, lms):
    submitted_at, grade = course_fixture.now.timestamp(), connected_lms.get_lms_grade(course_fixture.s1)
    course_fixture.submit_answers(course_fixture.s1, course_fixture.get_correct_answers(course_fixture.s1))
    connected_lms.update_rows(Mark, score=0.5)
    lms.inject_fault(faults.respond_with_error_page, "scores")
    lms.inject_fault(faults.drop_response, "scores")
    for _ in range(3):
        connected_lms.advance_and_send(hours=1)
    assert (grade.score, grade.attempts, grade.submitted_at) == (5, 1, submitted_at)

    regrade.regrade_assignment(
        course_fixture.site, course_fixture.staff, connected_lms.assignment, "a test", dry_run=False
    )
    connected_lms.advance_and_send(seconds=1)
    connected_lms.set_marks(course_fixture.s1, 7)
    connected_lms.advance_and_send(seconds=1)
    outbox_report.resend_grades(course_fixture.site, course_fixture.staff, include_sent=True)
    connected_lms.advance_and_send(seconds=1)
    assert (grade.history, grade.attempts, grade.comments) == ([5, 5, 10, 7, 7], 1, [])


@only_canvas
def test_a_submission_counts_when_canvas_has_no_attempts_left(course_fixture, connected_lms):
    connected_lms.link.column.allowed_attempts, key = 1, course_fixture.get_correct_answers(course_fixture.s1)
    for answers in (dict(list(key.items())[:3]), key):
        course_fixture.submit_answers(course_fixture.s1, answers)
        connected_lms.advance_and_send(seconds=1)
    assert (
        connected_lms.get_lms_grade(course_fixture.s1).score,
        connected_lms.get_lms_grade(course_fixture.s1).attempts,
    ) == (10, 1)


@only_moodle
def test_a_grade_waits_for_its_link_and_its_student(course_fixture, connected_lms):
    later, newcomer = (
        course_fixture.publish_assignment(exercises=TEN_MARKS, code="later"),
        course_fixture.add_person("s4"),
    )
    for student in (course_fixture.s1, course_fixture.s2, course_fixture.s3, newcomer):
        connected_lms.set_marks(student, 4, "later")
    connected_lms.send_grades()
    connected_lms.set_marks(course_fixture.s3, None, "later")
    members.withdraw_student(course_fixture.site, course_fixture.staff, course_fixture.s2)
    connected_lms.send_grades()
    link = connected_lms.add_link(later)
    connected_lms.send_grades()
    assert [grade.history for grade in link.column.grades.values()] == [[4]]
    assert [(state, codes) for state, _, codes in connected_lms.list_failures()] == [("held", ["s2"]), ("held", ["s4"])]

    connected_lms.enrol_person(newcomer)
    members.reinstate_student(course_fixture.site, course_fixture.staff, course_fixture.s2)
    connected_lms.send_grades()
    assert [connected_lms.get_lms_grade(s, link).score for s in (course_fixture.s2, course_fixture.s3, newcomer)] == [
        4,
        None,
        4,
    ]


@only_moodle
def test_a_column_is_looked_for_and_made_only_if_there_is_none(course_fixture, connected_lms, lms):
    link_without_column_url = connected_lms.add_link(connected_lms.assignment, names_column=False)
    link_without_column = connected_lms.add_link(
        course_fixture.publish_assignment(exercises=TEN_MARKS, code="other"), maximum=None
    )
    lms.inject_fault(faults.drop_response, "line_items", skip_count=2)  # to the call that makes the column
    for code in ("hw", "other"):
        for student in (course_fixture.s1, course_fixture.s2, course_fixture.s3):
            connected_lms.set_marks(student, 6, code)
        connected_lms.send_grades()
    assert connected_lms.list_failures()
    connected_lms.advance_and_send(minutes=1)
    assert len(connected_lms.course.columns) == 3
    assert [
        [grade.history for grade in link.column.grades.values()]
        for link in (link_without_column_url, link_without_column)
    ] == [[[6]] * 3] * 2


@only_moodle
def test_a_link_that_changes_is_followed(course_fixture, connected_lms, lms):
    connected_lms.update_rows(ResourceLink, scopes=[names.READ_RESULT])
    connected_lms.set_marks(course_fixture.s1, 6)
    connected_lms.send_grades()
    assert "does not let the grader" in connected_lms.list_failures()[0][1]
    assert lms.calls["token"] == 0
    connected_lms.update_rows(ResourceLink, scopes=[names.SCORE])
    connected_lms.advance_and_send(seconds=1)
    assert connected_lms.get_lms_grade(course_fixture.s1).score == 6

    connected_lms.course.columns.clear()
    connected_lms.update_rows(
        ResourceLink,
        line_item_url=connected_lms.build_column_url(
            lms.add_column(connected_lms.course, label="", maximum=5, link=connected_lms.link)
        ),
    )
    connected_lms.advance_and_send(seconds=1)
    assert connected_lms.get_lms_grade(course_fixture.s1).score == 3

    connected_lms.update_rows(
        ResourceLink, assignment_id=course_fixture.publish_assignment(exercises=TEN_MARKS, code="other").id
    )
    connected_lms.set_marks(course_fixture.s1, 10)
    connected_lms.set_marks(course_fixture.s2, 2, "other")
    connected_lms.advance_and_send(seconds=1)
    assert (
        connected_lms.get_lms_grade(course_fixture.s1).score,
        connected_lms.get_lms_grade(course_fixture.s2).score,
    ) == (3, 1)


@only_moodle
def test_an_idle_round_makes_two_reads_and_no_write(course_fixture, connected_lms):
    connected_lms.set_marks(course_fixture.s1, 6)
    connected_lms.send_grades()
    course_fixture.now += timedelta(days=1)
    statements = []
    sa.event.listen(
        course_fixture.site.database.engine, "before_cursor_execute", lambda *call: statements.append(call[2])
    )
    assert send_due_grades(course_fixture.site) == []
    assert [text.split()[0] for text in statements if text != "BEGIN"] == ["SELECT", "SELECT"]
