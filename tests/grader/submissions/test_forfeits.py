"""A homework solution is available after full marks, the last attempt or a forfeit, unless a guard withholds it."""

import json
from random import Random

import pytest

from exercises.catalogue import load_stored_problem
from exercises.simulation.students import StudentProfile, simulate_answers
from grader.common.errors import RequestError
from grader.submissions import request_time, service
from grader.submissions.cell_merge import PageEdits
from tests.support.api_calls import EXERCISE, HOMEWORK, ApiClient, on_sqlite
from tests.support.course_fixture import KMEANS, SHARED_CLASSROOM_EXERCISE, submit_answers
from tests.support.pages import Page, get_page

RULES = "due = 2027-03-05\nattempts = 3\n"
FIRST_CELL_ID = "round1.A1.d1"
INCORRECT_ANSWER = {FIRST_CELL_ID: "77"}
FORFEIT_LABEL = "Give up and see the solution"


def post_forfeit(course_fixture, issued, action="forfeit", person=None):
    client = course_fixture.create_client(person or course_fixture.s1)
    data = {"csrf_token": get_page(client, "/courses/dm/").fields["csrf_token"], "action": action}
    return Page(client.post(f"/courses/dm/sheets/{issued.id}/forfeit", data=data, follow_redirects=True))


def get_sheet_page(course_fixture, issued, path=""):
    return get_page(course_fixture.create_client(course_fixture.s1), f"/courses/dm/sheets/{issued.id}{path}")


def save_draft(course_fixture, answers):
    course_fixture.post_form(
        course_fixture.s1, course_fixture.get_sheet_page(course_fixture.s1), answers | {"action": "save"}
    )


def test_confirmed_forfeit_shows_the_correction_and_is_final(app, course_fixture):
    course_fixture.publish_assignment(RULES + "late_days = 2\nlate_penalty = 10")
    issued, key = course_fixture.issue_problem(course_fixture.s1), course_fixture.get_correct_answers(course_fixture.s1)
    score = course_fixture.submit_answers(course_fixture.s1, key | INCORRECT_ANSWER).score
    assert FORFEIT_LABEL in get_sheet_page(course_fixture, issued).text
    assert "Give up your remaining attempts?" in post_forfeit(course_fixture, issued, action="").text
    assert post_forfeit(course_fixture, issued, person=course_fixture.instructor).status == 403
    assert get_sheet_page(course_fixture, issued, "/solution").status == 403

    page = post_forfeit(course_fixture, issued)
    assert all(text in page.text for text in ("You wrote 77", "It should be", "Because"))
    assert (
        get_sheet_page(course_fixture, issued, "/solution").status == post_forfeit(course_fixture, issued).status == 200
    )

    course_fixture.set_clock("2027-03-06 12:00")
    extension = {"due": "2027-04-01T12:00", "extra_attempts": 2}
    assert "stays closed" in ApiClient(app).send_request("PUT", HOMEWORK + "/students/s1/extension", extension).text
    assert course_fixture.issue_problem(course_fixture.s1).id == issued.id
    with pytest.raises(RequestError, match="gave up"):
        submit_answers(course_fixture.site, issued, key)
    assert course_fixture.get_score(course_fixture.s1) == score and len(course_fixture.read_rows("submissions")) == 1
    staff_page = get_page(
        course_fixture.create_client(course_fixture.instructor), f"/courses/dm/staff/students/{course_fixture.s1.id}"
    )
    assert "Remaining attempts given up" in staff_page.text
    assert (
        course_fixture.submit_answers(course_fixture.s2, course_fixture.get_correct_answers(course_fixture.s2)).score
        == 1
    )


@on_sqlite
@pytest.mark.parametrize("is_draft_better", [True, False])
@pytest.mark.parametrize("has_new_problem", ["true", "false"])
def test_forfeit_submits_the_draft_and_never_lowers_the_score(course_fixture, is_draft_better, has_new_problem):
    course_fixture.publish_assignment(RULES + f'counts = "last"\nnew_problem_per_attempt = {has_new_problem}')
    first_issued = course_fixture.issue_problem(course_fixture.s1)
    score = course_fixture.submit_answers(
        course_fixture.s1, course_fixture.get_correct_answers(course_fixture.s1) | INCORRECT_ANSWER
    ).score
    latest_issued, key = (
        course_fixture.issue_problem(course_fixture.s1),
        course_fixture.get_correct_answers(course_fixture.s1),
    )
    save_draft(course_fixture, key if is_draft_better else dict.fromkeys(key, "") | INCORRECT_ANSWER)
    post_forfeit(course_fixture, first_issued)
    assert course_fixture.get_score(course_fixture.s1) == (1 if is_draft_better else score)
    assert course_fixture.issue_problem(course_fixture.s1).id == latest_issued.id
    assert get_sheet_page(course_fixture, latest_issued, "/solution").status == 200
    course_fixture.set_clock("2027-03-09 12:00")
    assert (
        course_fixture.get_score(course_fixture.s1) == (1 if is_draft_better else score)
        and len(course_fixture.read_rows("submissions")) == 2
    )


@on_sqlite
def test_queued_autosave_does_not_undo_the_submitted_draft(course_fixture, monkeypatch):
    course_fixture.publish_assignment(RULES)
    issued, arrival_time = course_fixture.issue_problem(course_fixture.s1), course_fixture.now
    save_draft(course_fixture, course_fixture.get_correct_answers(course_fixture.s1))
    course_fixture.set_clock("2027-03-01 12:01")
    post_forfeit(course_fixture, issued)
    monkeypatch.setattr(request_time, "get_arrival_time", lambda: arrival_time)
    with pytest.raises(service.SheetClosedError):
        service.save_edits(course_fixture.site, issued, PageEdits({}, INCORRECT_ANSWER, "page"))
    assert course_fixture.get_score(course_fixture.s1) == 1


@on_sqlite
@pytest.mark.parametrize(("attempt_limit", "changes"), [(3, {}), (1, INCORRECT_ANSWER)])
def test_full_marks_or_the_last_attempt_opens_the_solution(course_fixture, attempt_limit, changes):
    course_fixture.publish_assignment(f"due = 2027-03-05\nattempts = {attempt_limit}")
    issued = course_fixture.issue_problem(course_fixture.s1)
    page = course_fixture.post_form(
        course_fixture.s1,
        course_fixture.get_sheet_page(course_fixture.s1),
        course_fixture.get_correct_answers(course_fixture.s1) | changes,
    )
    assert "See the worked solution" in page.text and FORFEIT_LABEL not in page.text
    assert "Reveal a step at a time" in get_sheet_page(course_fixture, issued, "/solution").text
    assert (
        course_fixture.issue_problem(course_fixture.s1).id == issued.id
        and "Next attempt" not in course_fixture.get_sheet_page(course_fixture.s1).text
    )


@on_sqlite
@pytest.mark.parametrize("changes", [{}, INCORRECT_ANSWER], ids=["full marks", "slip"])
@pytest.mark.parametrize("guard", ["shared", "withheld elsewhere", "exam", "during an exam"])
def test_guard_withholds_the_solution_and_preserves_the_attempts(course_fixture, guard, changes):
    course_fixture.publish_assignment(
        RULES + 'mode = "exam"' * (guard == "exam"), SHARED_CLASSROOM_EXERCISE if guard == "shared" else KMEANS
    )
    issued, key = course_fixture.issue_problem(course_fixture.s1), course_fixture.get_correct_answers(course_fixture.s1)
    course_fixture.submit_answers(course_fixture.s1, key | changes)
    if guard == "withheld elsewhere":
        fields = ", ".join(f"{name} = {format_toml(value)}" for name, value in issued.problem.items())
        course_fixture.publish_assignment(
            'mode = "exam"\ndue = 2027-04-01', f"[[exercise]]\nproblem = {{ {fields} }}", code="final"
        )
    if guard == "during an exam":
        course_fixture.publish_assignment('mode = "exam"\ndue = 2027-03-02', code="midterm")
        course_fixture.issue_problem(course_fixture.s1, "midterm")
    statuses = [
        page.status
        for page in (get_sheet_page(course_fixture, issued, "/forfeit"), post_forfeit(course_fixture, issued))
    ]
    assert [*statuses, get_sheet_page(course_fixture, issued, "/solution").status] == [403] * 3
    page_text = get_sheet_page(course_fixture, issued).text
    assert "It should be" not in page_text and FORFEIT_LABEL not in page_text
    assert course_fixture.submit_answers(course_fixture.s1, key).for_credit


@on_sqlite
@pytest.mark.parametrize("follow_through", [1, 0.5])
def test_later_work_is_reported_as_earning_its_marks_only_with_full_follow_through(course_fixture, follow_through):
    course_fixture.publish_assignment(f"due = 2027-03-05\nattempts = 1\nfollow_through = {follow_through}")
    issued = course_fixture.issue_problem(course_fixture.s1)
    strategy = StudentProfile(propagates="written", slip="centroids1.c1.x")
    course_fixture.submit_answers(
        course_fixture.s1, simulate_answers(load_stored_problem(issued.problem), strategy, Random(0))
    )
    get_sheet_page(course_fixture, issued, "/solution")
    page_text = get_sheet_page(course_fixture, issued).text
    assert ("All your later work earned its marks" in page_text) == (follow_through == 1)
    assert ("later cells earned their marks" in page_text) == (follow_through < 1)


def format_toml(value):
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{name} = {format_toml(item)}" for name, item in value.items()) + " }"
    return json.dumps(value)


@on_sqlite
def test_api_forfeit_requires_confirmation(app, course_fixture):
    course_fixture.publish_assignment(RULES)
    api = ApiClient(app, "dm", grading_only=True)
    assert api("POST", EXERCISE + "/submissions", {"answers": INCORRECT_ANSWER})["student_may_see"] == "summary"
    assert api.send_request("POST", EXERCISE + "/forfeit", {"confirm": False}).status_code == 422
    assert api.send_request("POST", EXERCISE + "/forfeit", {"confirm": True}).status_code == 204
    assert api("GET", EXERCISE + "/submissions")["items"][0]["student_may_see"] == "solution"
    assert api.send_request("POST", EXERCISE + "/submissions", {"answers": INCORRECT_ANSWER}).status_code == 409
