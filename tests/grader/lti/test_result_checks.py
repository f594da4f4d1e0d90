"""Reading an LMS's columns back, and reporting the grades that differ."""

from datetime import timedelta

from grader.lti import outbox_report
from grader.lti.result_checks import check_due_columns
from grader.storage.models.lti import ResourceLink
from grader.web.staff import lms as lms_page
from tests.conftest import database_url  # noqa: F401 (runs these tests on both databases)
from tests.grader.lti.connected_lms import TEN_MARKS, only_canvas, only_moodle
from tests.support.fake_lms import faults, names
from tests.support.pages import Page, get_page

PAGE = "/courses/dm/staff/lms"


def run_background_jobs(connected_lms, **elapsed):
    """Send, let `elapsed` pass, read the columns that are due, and return each difference by student id."""
    connected_lms.send_grades()
    connected_lms.advance_and_send(**elapsed)
    check_due_columns(connected_lms.site)
    return {
        student.code: (difference.name, marks, lms_marks)
        for activity in connected_lms.build_report().activities
        for difference, grades in activity.differences.items()
        for student, marks, lms_marks in grades
    }


def edit_lms_grade(connected_lms, student, score):
    connected_lms.lms.set_grade_manually(connected_lms.link.column, connected_lms.users[student.id], score)


def test_an_edit_in_the_lms_is_found_within_a_day(course_fixture, connected_lms, lms, grader):
    connected_lms.link.column.maximum = 100
    for student, marks in ((course_fixture.s1, 3.33), (course_fixture.s2, 0)):
        connected_lms.set_marks(student, marks)
    assert (run_background_jobs(connected_lms, seconds=5), lms.calls["results"]) == ({}, 1)
    edit_lms_grade(connected_lms, course_fixture.s1, 50)
    edit_lms_grade(connected_lms, course_fixture.s2, None)
    assert (run_background_jobs(connected_lms, hours=23), lms.calls["results"]) == ({}, 1)
    expected = {"s1": ("EDITED", 3.33, 5), "s2": ("EDITED", 0, None)}
    assert run_background_jobs(connected_lms, hours=1) == expected
    run = grader("lms", "sync")
    assert (run.exit_code, "s1: 3.33 → 5" in run.stdout) == (0, True)

    connected_lms.set_marks(course_fixture.s1, 5)
    assert run_background_jobs(connected_lms, seconds=59) == {"s2": expected["s2"]}  # the stale difference is hidden
    assert (run_background_jobs(connected_lms, seconds=1), lms.calls["results"]) == ({"s2": expected["s2"]}, 4)


@only_moodle
def test_an_overridden_grade_is_reported_until_the_override_is_cleared(
    course_fixture, connected_lms, grader, monkeypatch
):
    monkeypatch.setattr(lms_page, "COMPARISON_WAIT_SECONDS", 30)
    edit_lms_grade(connected_lms, course_fixture.s1, 7)
    edit_lms_grade(connected_lms, course_fixture.s3, 2)
    connected_lms.set_marks(course_fixture.s1, 9)
    connected_lms.set_marks(course_fixture.s2, 6)
    assert run_background_jobs(connected_lms, seconds=5) == {"s1": ("OVERRIDDEN", 9, 7), "s3": ("LMS_ONLY", None, 2)}
    client = course_fixture.create_client(course_fixture.assistant)
    page = get_page(client, PAGE)
    for text in ("2 grades differ in the LMS", "clear its Overridden box", "Name of s1 s1 9 7"):
        assert text in page.text
    assert grader("lms", "sync").exit_code == 1

    for student, score in ((course_fixture.s1, 9), (course_fixture.s3, None)):
        connected_lms.get_lms_grade(student).overridden, connected_lms.get_lms_grade(student).score = (
            False,
            score,
        )
    form = {"csrf_token": page.fields["csrf_token"]}
    assert "Nothing is waiting" in Page(client.post(f"{PAGE}/compare", data=form, follow_redirects=True)).text
    assert grader("lms", "sync").exit_code == 0


@only_moodle
def test_a_column_of_grade_type_none_is_reported(course_fixture, connected_lms):
    connected_lms.link.column.text_only = True
    connected_lms.set_marks(course_fixture.s1, 4)
    assert run_background_jobs(connected_lms, seconds=5) == {"s1": ("EMPTY_COLUMN", 4, None)}
    connected_lms.link.column.text_only = False
    outbox_report.resend_grades(course_fixture.site, course_fixture.staff, include_sent=True)
    assert (run_background_jobs(connected_lms, minutes=1), connected_lms.get_lms_grade(course_fixture.s1).score) == (
        {},
        4,
    )


@only_canvas
def test_a_failed_read_reports_its_error_and_no_difference(course_fixture, connected_lms, lms, monkeypatch):
    monkeypatch.setattr(lms, "get_page_size", lambda limit: 1)
    for student in (course_fixture.s1, course_fixture.s2):
        connected_lms.set_marks(student, 4)
    lms.inject_fault(faults.respond_with_error_page, "results", skip_count=1)
    assert run_background_jobs(connected_lms, seconds=5) == {}
    assert "The LMS is down" in str(connected_lms.build_report().activities[0].check_error)
    assert (run_background_jobs(connected_lms, minutes=10), connected_lms.build_report().activities[0].check_error) == (
        {},
        None,
    )
    assert lms.calls["results"] == 4

    connected_lms.update_rows(ResourceLink, scopes=[names.SCORE])
    assert (run_background_jobs(connected_lms, days=1), lms.calls["results"]) == ({}, 4)
    assert "result.readonly" in get_page(course_fixture.create_client(course_fixture.instructor), PAGE).text


@only_moodle
def test_only_delivered_grades_are_compared(course_fixture, connected_lms, lms):
    exam_link = connected_lms.add_link(
        course_fixture.publish_assignment('mode = "exam"\ndue = "2027-04-01"', TEN_MARKS, "exam")
    )
    lms.set_grade_manually(exam_link.column, connected_lms.users[course_fixture.s1.id], 1)
    connected_lms.set_marks(course_fixture.s1, 4)
    connected_lms.send_grades()
    course_fixture.now += timedelta(seconds=5)

    def send_during_read(answer):
        response = answer()
        connected_lms.set_marks(course_fixture.s1, 5)
        connected_lms.send_grades()
        return response

    connected_lms.get_lms_grade(course_fixture.s2).locked = True
    connected_lms.set_marks(course_fixture.s2, 6)
    lms.inject_fault(send_during_read, "results")
    outbox_report.start_comparison(course_fixture.site, course_fixture.staff).join()
    assert (
        connected_lms.build_report().count_grades("differing"),
        connected_lms.get_lms_grade(course_fixture.s1).score,
        lms.calls["results"],
    ) == (0, 5, 1)
