"""The due times, copies, unopened activities and exams of assignments that were chosen in an LMS."""

from dataclasses import replace
from datetime import UTC, datetime

import pytest

from grader.assignments.publication import build_problem_set, publish_set
from grader.auth.permissions import Staff
from grader.auth.sign_in_links import compute_link_token
from grader.courses.queries import get_assignment_by_id
from grader.grades.overrides import set_override
from grader.lti import outbox_report
from grader.lti.result_checks import check_due_columns
from grader.progress.consequences import ConfirmationRequiredError
from grader.submissions.problem_instances import load_current_progress
from tests.grader.lti.connected_lms import only_canvas, only_moodle
from tests.grader.lti.launch_fixture import EXAM, HOMEWORK, find_form, get_page_text, send_grades
from tests.support.fake_lms import BrowserClient, faults

LAUNCH_REQUIRED = "open its own activity"


def build_due_time(year):
    return datetime(year, 1, 1, 12, tzinfo=UTC)


def load_assignment(lms_fixture, code="hw"):
    """Return the teacher's latest course as Staff, and its assignment `code`."""
    staff = Staff.from_person(lms_fixture.list_people(lms_fixture.teacher)[-1])
    return staff, get_assignment_by_id(lms_fixture.site, staff.course, code, include_drafts=True)


def set_due_year(lms_fixture, year, confirmation=False):
    staff, assignment = load_assignment(lms_fixture)
    rules = assignment.rules.model_copy(update={"due": build_due_time(year)})
    publish_set(lms_fixture.site, staff, build_problem_set(assignment)._replace(rules=rules), confirmation=confirmation)


def get_due_year(lms_fixture, user):
    exercise = load_assignment(lms_fixture)[1].exercises[0]
    return load_current_progress(lms_fixture.site, lms_fixture.list_people(user)[-1], exercise).policy.due.year


@only_canvas
def test_the_latest_change_of_a_due_time_wins(lms_fixture):
    link, ann, bob = (
        lms_fixture.create_activity(HOMEWORK | {"due": "2090-01-01T12:00"}),
        lms_fixture.ann,
        lms_fixture.lms.enrol_user(lms_fixture.course),
    )

    def launch_for_due_year(user):
        lms_fixture.launch_activity(user, link)
        return get_due_year(lms_fixture, user)

    assert launch_for_due_year(ann) == 2090
    set_due_year(lms_fixture, 2089)
    assert (get_due_year(lms_fixture, ann), launch_for_due_year(ann), launch_for_due_year(bob)) == (2089, 2089, 2089)

    link.due[ann] = build_due_time(2095).isoformat()
    assert (launch_for_due_year(ann), launch_for_due_year(bob)) == (2095, 2089)
    set_due_year(lms_fixture, 2089)  # saving the same due time changes nothing
    assert get_due_year(lms_fixture, ann) == 2095
    with pytest.raises(ConfirmationRequiredError) as error:
        set_due_year(lms_fixture, 2092)
    assert [consequence.code for consequence in error.value.consequences] == ["lms_due_replaced"]
    set_due_year(lms_fixture, 2092, confirmation=True)
    assert (launch_for_due_year(ann), launch_for_due_year(bob)) == (2092, 2092)

    for year in (2093, 2090):
        link.due = {None: build_due_time(year).isoformat()}
        assert launch_for_due_year(ann) == year
    with pytest.raises(ConfirmationRequiredError) as error:
        set_due_year(lms_fixture, 2020)
    assert "work_closes" in [consequence.code for consequence in error.value.consequences]


@only_canvas
@pytest.mark.parametrize("lms_due_year", [None, 2020, 2090])
def test_a_copied_homework_is_a_draft_until_it_has_a_future_due_time(lms_fixture, lms_due_year):
    lms_fixture.create_activity(HOMEWORK | {"due": "2020-01-01T12:00", "late_penalty": "10"})
    next_course = lms_fixture.lms.copy_course(lms_fixture.course)
    link, bob = next_course.links[0], lms_fixture.lms.enrol_user(next_course)
    if lms_due_year:
        link.due[None] = build_due_time(lms_due_year).isoformat()
    is_draft = "has not published it" in get_page_text(lms_fixture.launch_activity(bob, link))
    assert is_draft == (lms_due_year != 2090)

    lms_fixture.launch_activity(lms_fixture.lms.enrol_user(next_course, "teacher", lms_fixture.teacher), link)
    if is_draft:
        set_due_year(lms_fixture, 2090, confirmation=True)
    assert "/sheets/" in lms_fixture.launch_activity(bob, link).url.path
    assert (get_due_year(lms_fixture, bob), load_assignment(lms_fixture)[1].rules.late_penalty) == (2090, 10)


def set_marks_without_launch(lms_fixture):
    """Enrol Ann through a link to the whole course, and give her 4 marks."""
    lms_fixture.launch_activity(lms_fixture.ann, lms_fixture.lms.add_link(lms_fixture.course, maximum=None))
    staff, assignment = load_assignment(lms_fixture)
    set_override(
        lms_fixture.site, staff, lms_fixture.list_people(lms_fixture.ann)[0], assignment.exercises[0], 4, "a test"
    )
    send_grades(lms_fixture.site)
    return staff


def test_marks_reach_an_activity_that_nobody_has_opened(site, lms_fixture):
    unrelated_link = lms_fixture.lms.add_link(lms_fixture.course, resource_id="hw")
    link = lms_fixture.create_activity()
    check_due_columns(site)
    assert lms_fixture.lms.calls["line_items"] == 0  # there is no grade to send yet
    staff = set_marks_without_launch(lms_fixture)
    assert outbox_report.build_outbox_report(site, staff).unsent_count == 1
    check_due_columns(site)
    send_grades(site)
    assert (link.get_score(lms_fixture.ann), unrelated_link.get_score(lms_fixture.ann)) == (4, None)
    assert outbox_report.build_outbox_report(site, staff).unopened == []
    assert "/sheets/" in lms_fixture.launch_activity(lms_fixture.ann, link).url.path
    assert lms_fixture.count_rows("lti_links") == 1


@only_moodle
def test_unsent_marks_are_reported_while_the_column_is_not_found(site, lms_fixture, grader, browser_client):
    lms_fixture.create_activity()
    staff = set_marks_without_launch(lms_fixture)
    lms_fixture.lms.inject_fault(faults.respond_with_error_page, "line_items")
    for _ in range(2):
        check_due_columns(site)
    assert lms_fixture.lms.calls["line_items"] == 1
    lms_fixture.course.columns.clear()  # as when the teacher never saved the activity
    run = grader("lms", "sync")
    assert (run.exit_code, "Not sent" in run.stdout) == (1, True)

    lms_fixture.launch_activity(lms_fixture.teacher, lms_fixture.course.links[-1], browser_client)
    page = browser_client.open(f"{site.config.base_url}/lms/instructor/courses/{staff.course.id}/staff/lms")
    assert "1 grade cannot be sent until" in page.text and "Nothing is waiting" not in page.text
    form = replace(find_form(page, "csrf_token"), action=f"{page.url}/picks/hw/delete")
    assert "Nothing is waiting" in browser_client.submit(form).text
    assert grader("lms", "sync").exit_code == 0


@only_moodle
@pytest.mark.parametrize("room_code", ["", "otter"])
def test_a_linked_exam_starts_only_from_its_own_activity(site, lms_fixture, browser_client, room_code):
    exam_link = lms_fixture.create_activity(EXAM | {"room_code": room_code})
    other_link = lms_fixture.lms.add_link(lms_fixture.course, maximum=None)

    def post_start(browser, course_page):
        url = f"{course_page.url.copy_with(fragment=None)}assignments/mid/start"
        return browser.submit(replace(find_form(course_page, "csrf_token"), action=url), {"room_code": room_code})

    for _ in range(2):  # before and after anyone has opened the exam's activity
        course_page = lms_fixture.launch_activity(lms_fixture.ann, other_link, browser_client)
        assert LAUNCH_REQUIRED in course_page.text and "Start the exam" not in course_page.text
        assert (post_start(browser_client, course_page).status_code, lms_fixture.count_rows("sittings")) == (403, 0)
        lms_fixture.launch_activity(lms_fixture.teacher, exam_link)

    personal_link = f"{site.config.base_url}/go/{compute_link_token(site, lms_fixture.list_people(lms_fixture.ann)[0])}"
    assert (LAUNCH_REQUIRED in BrowserClient().open(personal_link).text) == (not room_code)
    assert (
        "/sheets/"
        in post_start(browser_client, lms_fixture.launch_activity(lms_fixture.ann, exam_link, browser_client)).url.path
    )
    assert (
        "exercises/1" in lms_fixture.launch_activity(lms_fixture.ann, other_link, browser_client).text
    )  # a started exam can be resumed
