import pytest

from exercises import read_problem
from grader.assignments.publication import release_assignment
from grader.auth.api_tokens import create_token
from grader.courses.lifecycle import build_course, create_course
from tests.support.helpers import get_correct_answers

EXERCISE = "/api/v1/courses/dm/assignments/hw/students/s1/exercises/1"


@pytest.fixture
def api(app, course_fixture):
    client = app.test_client()
    client.environ_base["HTTP_AUTHORIZATION"] = (
        f"Bearer {create_token(course_fixture.site, 'lms', course_fixture.course)}"
    )
    return client


def submit_answers(api, answers, key=None):
    return api.post(
        EXERCISE + "/submissions", json={"answers": answers}, headers={"Idempotency-Key": key} if key else {}
    )


def test_the_api_and_the_page_share_one_problem_and_one_count_of_attempts(course_fixture, api):
    course_fixture.publish_assignment("attempts = 2\ndue = 2027-03-02")
    key = get_correct_answers(read_problem(api.get(EXERCISE).json["problem"]))
    assert key == course_fixture.get_correct_answers(course_fixture.s1)
    first, repeated = (submit_answers(api, key | {"round1.A1.d1": 77}, "retry") for _ in range(2))
    assert (first.status_code, first.json["score"], repeated.json["id"]) == (201, 0.9729, first.json["id"])
    assert submit_answers(api, key, "retry").status_code == 409
    assert course_fixture.post_form(course_fixture.s1, course_fixture.get_sheet_page(course_fixture.s1), key).score == 1
    assert submit_answers(api, key).status_code == 409
    assert [item["score"] for item in api.get(EXERCISE + "/submissions").json["items"]] == [0.9729, 1]
    assert api.get("/api/v1/courses/dm/grades").json["students"][0]["marks"] == {"hw": 10}
    course_fixture.set_clock("2027-03-04 00:00")
    assert submit_answers(api, key).status_code == 403


def test_an_exam_gives_no_score_before_its_release(course_fixture, api):
    exam = course_fixture.publish_assignment('mode = "exam"\ndue = 2027-03-02')
    key = get_correct_answers(read_problem(api.get(EXERCISE).json["problem"]))
    assert not submit_answers(api, key).json.keys() & {"score", "cells", "first_wrong"}
    course_fixture.set_clock("2027-03-04 00:00")
    release_assignment(course_fixture.site, course_fixture.staff, exam)
    assert api.get(EXERCISE + "/submissions").json["items"][0]["score"] == 1


def test_an_unknown_cell_uses_no_attempt(course_fixture, api):
    course_fixture.publish_assignment()
    assert (submit_answers(api, {"round1.Z.d1": 1}).status_code, course_fixture.read_rows("submissions")) == (422, [])


def test_a_token_for_one_course_reaches_no_other(course_fixture, api):
    create_course(course_fixture.site, build_course("other", "", "UTC"))
    assert api.get("/api/v1/courses/other/grades").status_code == 403


def test_half_a_character_costs_only_its_cell(course_fixture, api):
    course_fixture.publish_assignment()
    response = submit_answers(
        api, course_fixture.get_correct_answers(course_fixture.s1) | {"round1.A1.d1": "4\ud800"}
    ).json
    assert [cell for cell, mark in response["cells"].items() if mark["verdict"] != "correct"] == ["round1.A1.d1"]
    assert response["answers"]["round1.A1.d1"] == "4?"
