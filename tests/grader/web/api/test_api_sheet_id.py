"""Answers that are submitted through the API reach the problem that was fetched."""

import pytest

from grader.auth.api_tokens import list_api_tokens, revoke_token
from tests.support.api_calls import EXERCISE, ApiClient
from tests.support.confirmations import read_marks, run_unconfirmed_command, write_set_file
from tests.support.course_fixture import KMEANS

DUE = "due = 2027-03-02\n"
FIRST, SECOND = f'{KMEANS}id = "first"\nmarks = 2\n', f'{KMEANS}id = "second"\nmarks = 18\n'
SUBMISSIONS = EXERCISE + "/submissions"


@pytest.mark.parametrize("is_second_started", [False, True])
def test_answers_follow_their_sheet_when_the_set_is_reordered(app, course_fixture, grader, is_second_started):
    course_fixture.publish_assignment(DUE, FIRST + SECOND)
    api = ApiClient(app, grading_only=True)
    body = {
        "sheet_id": api("GET", EXERCISE)["sheet_id"],
        "answers": course_fixture.get_correct_answers(course_fixture.s1),
    }
    if is_second_started:
        course_fixture.issue_problem(course_fixture.s1, number=2)
    course_fixture.publish_assignment(DUE, SECOND + FIRST)
    submission = api("POST", SUBMISSIONS, body, idempotency_key="retried")
    assert (submission["score"], read_marks(grader)[0]) == (1, 2)
    assert api("POST", SUBMISSIONS, body, idempotency_key="retried") == submission


def test_answers_to_a_replaced_problem_use_no_attempt_at_the_next(app, course_fixture):
    course_fixture.publish_assignment(DUE + "attempts = 3\nnew_problem_per_attempt = true")
    api = ApiClient(app)
    body = {"sheet_id": api("GET", EXERCISE)["sheet_id"], "answers": {}}
    api("POST", SUBMISSIONS, body)
    assert api("GET", EXERCISE)["sheet_id"] != body["sheet_id"]
    assert api.send_request("POST", SUBMISSIONS, body).status_code == 409
    assert len(course_fixture.read_rows("submissions")) == 1


def test_a_sheet_of_another_student_or_assignment_is_rejected(app, course_fixture):
    course_fixture.publish_assignment(DUE)
    course_fixture.publish_assignment(DUE, code="other")
    api, sheet_ids = (
        ApiClient(app),
        (
            course_fixture.issue_problem(course_fixture.s2).id,
            course_fixture.issue_problem(course_fixture.s1, "other").id,
            999,
            2**63,
        ),
    )
    responses = [api.send_request("POST", SUBMISSIONS, {"sheet_id": sheet_id, "answers": {}}) for sheet_id in sheet_ids]
    assert [response.status_code for response in responses] == [404, 404, 404, 422]
    assert course_fixture.read_rows("submissions") == []


@pytest.mark.parametrize("harmless_case", ["revoked token", "closed homework"])
def test_reordering_needs_confirmation_while_a_client_can_submit(app, course_fixture, grader, tmp_path, harmless_case):
    course_fixture.publish_assignment(DUE, FIRST + SECOND)
    ApiClient(app, "dm")("GET", EXERCISE)
    command = ("assign", "dm", write_set_file(tmp_path, DUE + SECOND + FIRST))
    error = run_unconfirmed_command(course_fixture, grader, *command)
    assert "sheet_id" in error and "Exercise 1 becomes exercise 2." in error
    if harmless_case == "revoked token":
        revoke_token(course_fixture.site, list_api_tokens(course_fixture.site)[0].id)
    else:
        course_fixture.set_clock("2027-03-03 12:00")
    assert grader(*command).exit_code == 0
