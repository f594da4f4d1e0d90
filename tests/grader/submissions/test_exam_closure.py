"""Practice, hints and solutions are closed to a student who is sitting an exam."""

import pytest

from grader.assignments.extensions import set_extension
from grader.assignments.publication import set_voided
from grader.common.errors import ForbiddenError
from grader.submissions import exam_sessions
from tests.support.api_calls import ApiClient
from tests.support.course_fixture import KMEANS
from tests.support.pages import get_page

CLOSURE_NOTICE = "Practice, hints and solutions are closed"


@pytest.fixture
def exam(course_fixture):
    course_fixture.publish_assignment('mode = "practice"', code="practice")
    return course_fixture.publish_assignment('mode = "exam"\ndue = 2027-03-02\nminutes = 30', KMEANS * 2, "exam")


def is_practice_open(course_fixture, person):
    return "/sheets/" in course_fixture.get_sheet_page(person, "practice").url


def test_practice_is_closed_from_the_start_until_time_is_up(course_fixture, exam):
    sheet, client = (
        course_fixture.get_sheet_page(course_fixture.s1, "practice"),
        course_fixture.create_client(course_fixture.s1),
    )
    course_fixture.post_form(course_fixture.s1, sheet, {"round1.A1.d1": "77"})
    course_fixture.issue_problem(course_fixture.s1, "exam")
    assert CLOSURE_NOTICE in get_page(client, sheet.action).text
    responses = [client.get(sheet.action + path) for path in ("/solution", "/attempts/1")]
    responses += [client.post(sheet.action + path, data=sheet.fields) for path in ("/solution", "/another")]
    responses += [client.post(sheet.action, data=sheet.fields | {"action": name}) for name in ("hint-1", "check-1", "")]
    assert [(response.status_code, CLOSURE_NOTICE in response.text) for response in responses] == [(403, True)] * 7
    assert is_practice_open(course_fixture, course_fixture.s2)
    course_fixture.set_clock("2027-03-01 12:31")
    assert is_practice_open(course_fixture, course_fixture.s1)


def test_api_closes_practice(app, course_fixture, exam):
    api, path = ApiClient(app), "/courses/dm/assignments/practice/students/s1/exercises/1"
    api("POST", path + "/submissions", {"answers": {}})
    course_fixture.issue_problem(course_fixture.s1, "exam")
    assert api.send_request("GET", path).status_code == 403
    assert api.send_request("POST", path + "/submissions", {"answers": {}}).status_code == 403
    [submission] = api("GET", path + "/submissions")["items"]
    assert submission["student_may_see"] == "nothing" and "cells" not in submission


def test_cells_typed_in_practice_during_an_exam_return_afterwards(course_fixture, exam):
    sheet = course_fixture.get_sheet_page(course_fixture.s1, "practice")
    course_fixture.issue_problem(course_fixture.s1, "exam")
    response = course_fixture.post_form(course_fixture.s1, sheet, {"round1.A1.d1": "77", "action": "autosave"})
    assert (response.status, CLOSURE_NOTICE in response.text) == (403, True)
    assert "What you typed is saved." in response.text
    assert "not count" not in response.text
    course_fixture.set_clock("2027-03-01 12:31")
    assert course_fixture.get_sheet_page(course_fixture.s1, "practice").cells["round1.A1.d1"] == "77"


@pytest.mark.parametrize("rules", ["", "due = 2027-02-01"])
def test_a_button_in_closed_practice_saves_and_reports_why_it_is_closed(course_fixture, exam, rules):
    course_fixture.publish_assignment(f'mode = "practice"\n{rules}', code="practice")
    sheet = course_fixture.get_sheet_page(course_fixture.s1, "practice")
    course_fixture.issue_problem(course_fixture.s1, "exam")
    page = course_fixture.post_form(course_fixture.s1, sheet, {"round1.A1.d1": "77", "action": "hint-1"})
    assert CLOSURE_NOTICE in page.text and "What you typed is saved." in page.text
    assert "keep it open" not in page.text


def test_extra_minutes_keep_practice_closed(course_fixture, exam):
    set_extension(course_fixture.site, course_fixture.staff, course_fixture.s1, exam, extra_minutes=15)
    course_fixture.issue_problem(course_fixture.s1, "exam")
    course_fixture.set_clock("2027-03-01 12:40")
    with pytest.raises(ForbiddenError, match=CLOSURE_NOTICE):
        course_fixture.issue_problem(course_fixture.s1, "practice")


@pytest.mark.parametrize("is_second_void", [False, True])
def test_practice_reopens_when_nothing_is_left_to_submit(course_fixture, exam, is_second_void):
    course_fixture.submit_answers(course_fixture.s1, {}, "exam", 1)
    assert not is_practice_open(course_fixture, course_fixture.s1)
    if is_second_void:
        set_voided(course_fixture.site, course_fixture.staff, exam.exercises[1], True, confirmation=True)
    else:
        course_fixture.submit_answers(course_fixture.s1, {}, "exam", 2)
    assert is_practice_open(course_fixture, course_fixture.s1)


def test_homework_key_is_closed_but_homework_can_be_submitted(course_fixture, exam):
    course_fixture.publish_assignment("attempts = 1", KMEANS * 2)
    client, page = course_fixture.create_client(course_fixture.s1), course_fixture.get_sheet_page(course_fixture.s1)
    course_fixture.submit_answers(course_fixture.s1, {"round1.A1.d1": "77"})
    assert client.get(page.action + "/solution").status_code == 200
    assert "It should be" in course_fixture.get_sheet_page(course_fixture.s1).text
    course_fixture.issue_problem(course_fixture.s1, "exam")
    assert CLOSURE_NOTICE in get_page(client, page.action + "/solution").text
    assert "It should be" not in course_fixture.get_sheet_page(course_fixture.s1).text
    assert (
        course_fixture.submit_answers(
            course_fixture.s1, course_fixture.get_correct_answers(course_fixture.s1, number=2), number=2
        ).score
        == 1
    )


def test_staff_trial_closes_nothing(course_fixture, exam):
    course_fixture.issue_problem(course_fixture.instructor, "exam")
    assert exam_sessions.find_exam_closure(course_fixture.site, course_fixture.instructor) is None
