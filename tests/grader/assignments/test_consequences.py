"""A change with consequences lists them and changes nothing until they are accepted. A harmless one just runs."""

import json
import tomllib

import pytest

from grader.problem_sets.assignment_policy import AssignmentPolicy
from grader.progress.feedback_policy import record_solution_reveal
from tests.support.api_calls import HOMEWORK, ApiClient
from tests.support.confirmations import (
    STAFF_URL,
    accept_consequences,
    post_staff_form,
    read_marks,
    read_tables,
    run_unconfirmed_command,
    write_set_file,
)
from tests.support.course_fixture import KMEANS, SHARED_CLASSROOM_EXERCISE
from tests.support.helpers import CLASSROOM
from tests.support.pages import get_page

DUE = "due = 2027-03-02\n"
EXAM = 'mode = "exam"\n' + DUE


@pytest.fixture
def assign(course_fixture, grader, tmp_path):
    return lambda text, *options, code="hw": grader("assign", "dm", write_set_file(tmp_path, text, code), *options)


@pytest.fixture
def assign_rejected(course_fixture, grader, tmp_path):
    return lambda text, code="hw": run_unconfirmed_command(
        course_fixture, grader, "assign", "dm", write_set_file(tmp_path, text, code)
    )


def reveal_shared_solution(course_fixture):
    course_fixture.publish_assignment(DUE, SHARED_CLASSROOM_EXERCISE)
    issued = course_fixture.issue_problem(course_fixture.s1)
    course_fixture.set_clock("2027-03-03 12:00")
    record_solution_reveal(course_fixture.site, issued)


def test_a_mistyped_year_is_rejected_in_a_new_and_in_a_running_assignment(course_fixture, assign, assign_rejected):
    assert "2026-03-02 23:59 EST, which has passed, so its solutions open" in assign_rejected(
        "due = 2026-03-02\n" + KMEANS
    )
    assert assign(DUE + KMEANS).exit_code == 0
    course_fixture.issue_problem(course_fixture.s1)
    assert "1 student who has begun.\n    s1 (Name of s1)" in assign_rejected("due = 2026-03-02\n" + KMEANS)
    assert "more than a year" in assign("due = 2072-03-02\n" + KMEANS).stderr
    assert assign("due = 2026-03-02\n" + KMEANS, "--yes").exit_code == 0
    assert assign('title = "Renamed"\ndue = 2026-03-02\n' + KMEANS).exit_code == 0


def test_harmless_changes_need_no_confirmation(course_fixture, grader, assign):
    course_fixture.publish_assignment(DUE)
    course_fixture.submit_answers(course_fixture.s1, course_fixture.get_correct_answers(course_fixture.s1))
    for text in (
        DUE + KMEANS,
        "due = 2027-03-09\nlate_penalty = 10\nattempts = 2\n" + KMEANS,
        DUE + KMEANS.replace("easy", "hard"),
        DUE + KMEANS.replace("easy", "hard") + SHARED_CLASSROOM_EXERCISE,
    ):
        assert assign(text).exit_code == 0, text
    assert grader("extend", "dm", "hw", "s1", "--due", "2027-03-05").exit_code == 0
    assert grader("void", "dm", "hw", 1).exit_code == grader("void", "dm", "hw", 1, "--undo").exit_code == 0
    assert read_marks(grader) == [10, None, None]


@pytest.mark.parametrize(
    ("text", "expected_message", "expected_marks"),
    [
        (DUE + 'late_penalty = 10\ncounts = "last"\n' + KMEANS, "s1 (Name of s1): 9 → 0", 0),
        (DUE + "late_penalty = 25\n" + KMEANS, "s1 (Name of s1): 9 → 7.5", 7.5),
        (DUE + "late_penalty = 10\n" + KMEANS + "marks = 20", "s1 (Name of s1): 9 → 18", 18),
        (DUE + "late_penalty = 10\nattempts = 2\n" + KMEANS, "loses their remaining attempts", 9),
        (DUE + "late_penalty = 10\nnew_problem_per_attempt = true\n" + KMEANS, "get a new problem", 9),
        ("opens = 2027-03-04\ndue = 2027-03-05\n" + KMEANS, "closes at once for 1 student", 10),
    ],
)
def test_rules_that_change_marks_or_end_work(
    course_fixture, grader, assign, assign_rejected, text, expected_message, expected_marks
):
    course_fixture.publish_assignment(DUE + "late_penalty = 10")
    course_fixture.set_clock("2027-03-03 12:00")
    course_fixture.submit_answers(course_fixture.s1, course_fixture.get_correct_answers(course_fixture.s1))
    course_fixture.submit_answers(course_fixture.s1, {})
    assert expected_message in assign_rejected(text)
    assert assign(text, "--yes").exit_code == 0 and read_marks(grader)[0] == expected_marks


def test_marks_that_nobody_can_earn_any_more(course_fixture, grader, assign_rejected):
    course_fixture.publish_assignment(DUE, KMEANS * 2)
    grader("void", "dm", "hw", 2)
    course_fixture.submit_answers(course_fixture.s1, course_fixture.get_correct_answers(course_fixture.s1))
    course_fixture.set_clock("2027-03-03 12:00")
    assert "cannot earn the marks" in assign_rejected(DUE + KMEANS * 3)
    assert "cannot earn the marks" in run_unconfirmed_command(course_fixture, grader, "void", "dm", "hw", 2, "--undo")
    client = course_fixture.create_client(course_fixture.instructor)
    page = post_staff_form(client, "assignments/hw/exercises/2/void", undo="")
    assert page.status == 409 and "Exercise 2 counts again." in accept_consequences(client, page).text


def test_an_exam_is_not_opened_or_reopened_unasked(course_fixture, grader, assign, assign_rejected):
    course_fixture.publish_assignment("opens = 2027-03-02\n" + EXAM)
    assert "would open at once" in assign_rejected(EXAM + KMEANS)
    assert "stops being an exam" in assign_rejected("opens = 2027-03-02\n" + DUE + KMEANS)
    course_fixture.set_clock("2027-03-03 12:00")
    assert grader("release", "dm", "hw").exit_code == 0
    assert "have been released" in assign_rejected('mode = "exam"\ndue = 2027-03-09\n' + KMEANS)


def test_more_time_after_a_shared_solution_was_seen(course_fixture, grader, assign, assign_rejected):
    reveal_shared_solution(course_fixture)
    expected = "1 student has seen the solution to exercise 1"
    assert expected in assign_rejected("due = 2027-03-09\n" + SHARED_CLASSROOM_EXERCISE)
    assert expected in assign_rejected(SHARED_CLASSROOM_EXERCISE)
    extension = ("extend", "dm", "hw", "s2", "--due", "2027-03-09")
    assert expected in run_unconfirmed_command(course_fixture, grader, *extension)
    assert "Due for s2: 2027-03-09" in grader(*extension, "--yes").stdout


def test_the_api_lists_consequences_with_409_until_confirmed(course_fixture, app):
    reveal_shared_solution(course_fixture)
    api, tables = ApiClient(app), read_tables(course_fixture)
    requests = [
        ("PUT", f"{HOMEWORK}/students/s2/extension", {"due": "2027-03-09"}),
        ("PUT", HOMEWORK, {"id": "hw", "due": "2027-03-09", "exercise": [{"problem": CLASSROOM}]}),
    ]
    for request in requests:
        for query in ({}, {"confirm": "false"}):
            response = api.send_request(*request, **query)
            assert (response.status_code, response.mimetype) == (409, "application/problem+json")
            assert [item["code"] for item in response.json["consequences"]] == ["solution_seen"]
        assert api.send_request(*request, confirm="maybe").json["field"] == "confirm"
    assert read_tables(course_fixture) == tables
    assert [api(*request, confirm="true")["due"][:10] for request in requests] == ["2027-03-10"] * 2


def test_a_page_keeps_the_form_and_asks_again_if_the_consequences_differ(course_fixture):
    course_fixture.publish_assignment(DUE, SHARED_CLASSROOM_EXERCISE)
    first, second = course_fixture.issue_problem(course_fixture.s1), course_fixture.issue_problem(course_fixture.s3)
    course_fixture.set_clock("2027-03-03 12:00")
    record_solution_reveal(course_fixture.site, first)
    client, path = (
        course_fixture.create_client(course_fixture.instructor),
        f"students/{course_fixture.s2.id}/assignments/hw/allowance",
    )
    page = post_staff_form(client, path, due="2027-03-09T10:00", extra_attempts="2")
    assert page.status == 409 and "1 student has seen" in page.text
    record_solution_reveal(course_fixture.site, second)
    page = accept_consequences(client, page)
    assert page.status == 409 and "no longer those" in page.text and "2 students have seen" in page.text
    assert not course_fixture.read_rows("allowances")
    assert "Due 2027-03-09 10:00 EST" in accept_consequences(client, page).text
    assert course_fixture.read_rows("allowances")[0].extra_attempts == 2


def test_taking_an_extension_back_lists_the_penalty_that_returns(course_fixture, grader, app):
    course_fixture.publish_assignment(DUE + "late_penalty = 10")
    course_fixture.set_clock("2027-03-03 12:00")
    course_fixture.submit_answers(course_fixture.s1, course_fixture.get_correct_answers(course_fixture.s1))
    assert grader("extend", "dm", "hw", "s1", "--due", "2027-03-04").exit_code == 0
    assert "10 → 9" in run_unconfirmed_command(course_fixture, grader, "extend", "dm", "hw", "s1", "--clear")
    api, path = ApiClient(app), f"{HOMEWORK}/students/s1/extension"
    assert api.send_request("DELETE", path).status_code == 409 and read_marks(grader)[0] == 10
    assert api.send_request("DELETE", path, confirm="true").status_code == 204 and read_marks(grader)[0] == 9


def test_attempts_can_be_added_after_the_class_has_passed_a_students_extension(course_fixture, grader):
    course_fixture.publish_assignment(DUE)
    grader("extend", "dm", "hw", "s1", "--due", "2027-03-04 10:00:30")
    course_fixture.publish_assignment("due = 2027-03-09")
    assert "Attempts: 4" in grader("extend", "dm", "hw", "s1", "--attempts", 1).stdout
    client = course_fixture.create_client(course_fixture.instructor)
    fields = get_page(client, f"{STAFF_URL}/students/{course_fixture.s1.id}").fields
    path = f"students/{course_fixture.s1.id}/assignments/hw/allowance"
    assert "5 attempts left" in post_staff_form(client, path, due=fields["due"], extra_attempts="2").text
    assert "must be later" in grader("extend", "dm", "hw", "s1", "--due", "2027-03-05").stderr


def test_an_override_keeps_its_marks_when_the_exercise_is_worth_more_or_less(
    course_fixture, grader, assign, assign_rejected
):
    course_fixture.publish_assignment()
    grader("override", "dm", "hw", "s1", 1, "--marks", 8, "--reason", "Appeal")
    assert "s1 (Name of s1): 8/10 → 8/20" in assign_rejected(KMEANS + "marks = 20")
    for maximum, expected_marks in ((20, 8), (5, 5), (0, 0), (10, 8)):
        assign(f"{KMEANS}marks = {maximum}", "--yes")
        assert read_marks(grader)[0] == expected_marks


def test_a_new_follow_through_offers_a_regrade_until_it_is_done(course_fixture, grader, app, assign, assign_rejected):
    course_fixture.publish_assignment(exercises=SHARED_CLASSROOM_EXERCISE)
    incorrect_answers = {"round1.A3.d2": "100", "round1.A3.cluster": "3"}
    course_fixture.submit_answers(
        course_fixture.s1, course_fixture.get_correct_answers(course_fixture.s1) | incorrect_answers
    )
    text = "follow_through = 0\n" + SHARED_CLASSROOM_EXERCISE
    assert "1 submission keeps its mark until you regrade" in assign_rejected(text)
    assert "grader regrade dm hw" in assign(text, "--yes").stdout
    assert ApiClient(app)("GET", HOMEWORK)["needs_regrade"]
    client, marks = course_fixture.create_client(course_fixture.instructor), read_marks(grader)[0]
    assert "Preview the regrade" in get_page(client, f"{STAFF_URL}/assignments/hw").text
    preview = get_page(client, f"{STAFF_URL}/assignments/hw/regrade")
    course_fixture.publish_assignment("follow_through = 0.5", SHARED_CLASSROOM_EXERCISE)
    outdated = post_staff_form(client, "assignments/hw/regrade", **preview.fields | {"reason": "New policy"})
    assert (outdated.status, outdated.fields["reason"], read_marks(grader)[0]) == (409, "New policy", marks)
    post_staff_form(client, "assignments/hw/regrade", **outdated.fields)
    assert read_marks(grader)[0] < marks
    assert "Preview the regrade" not in get_page(client, f"{STAFF_URL}/assignments/hw").text


def test_conventions_are_frozen_at_publication(course_fixture, grader, app, assign):
    def list_settings(code):
        return [
            entry["settings"] for entry in ApiClient(app)("GET", f"/courses/dm/assignments/{code}")["set"]["exercise"]
        ]

    exercises = KMEANS + '[[exercise]]\nkind = "dbscan"\n'
    grader("course", "change", "dm", "--convention", "decimals=3")
    assign(DUE + exercises)
    grader("course", "change", "dm", "--convention", "decimals=1", "--convention", "core_rule=>")
    assert assign("due = 2027-03-09\n" + exercises).exit_code == 0
    ApiClient(app)("PUT", HOMEWORK, {"id": "hw", "due": "2027-03-10", **tomllib.loads(exercises)})
    assert list_settings("hw") == [{"decimals": 3}] * 2
    assign(KMEANS, code="next")
    assert list_settings("next") == [{"decimals": 1}]
    assign("conventions.decimals = 2\n" + exercises)
    assert list_settings("hw") == [{"decimals": 2}] * 2


@pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
@pytest.mark.parametrize("value", ["1e-320", "5e-324", "1e-300", "1e308", "-1e308", "inf", "nan", "9" * 400, "-0.0"])
def test_an_extreme_number_in_any_rule_is_rejected_by_name_or_works(course_fixture, grader, assign, value):
    for field in ("grace_seconds", "attempts", "follow_through", "late_penalty", "late_days", "minutes", "marks"):
        rules, line = EXAM if field == "minutes" else DUE, f"{field} = {value}\n"
        result = assign(rules + KMEANS + line if field == "marks" else line + rules + KMEANS, code=field)
        if result.exit_code:
            assert f"{field}: " in result.stderr and result.stderr.count("\n") == 1
        else:
            course_fixture.submit_answers(
                course_fixture.s1, course_fixture.get_correct_answers(course_fixture.s1, field), field
            )
    assert json.loads(grader("grades", "dm", "--format", "json").stdout)["students"]


@pytest.mark.parametrize(("penalty", "expected_days"), [(1e-320, 365), (0.1, 365), (10, 9), (30, 3), (100, 0)])
def test_days_of_lateness_follow_from_any_stored_penalty(penalty, expected_days):
    assert AssignmentPolicy(due="2027-03-02T00:00Z", late_penalty=penalty).max_late_days == expected_days


@pytest.mark.parametrize("modes", [("practice", "exam"), ("exam", "practice"), ("practice", "homework")])
def test_one_problem_in_practice_and_in_graded_work_needs_confirmation(assign, assign_rejected, modes):
    first, second = (f'mode = "{mode}"\n{DUE}{SHARED_CLASSROOM_EXERCISE}' for mode in modes)
    assert assign(first, code="first").exit_code == assign(second, "--draft").exit_code == 0
    assert "exercise 1 of first have the same problem" in assign_rejected(second)
    assert assign(second, "--yes").exit_code == 0
    assert assign(second.replace("03-02", "03-09")).exit_code == 0


def test_extending_closed_homework_whose_problem_became_practice(course_fixture, grader, assign):
    course_fixture.publish_assignment(DUE, SHARED_CLASSROOM_EXERCISE)
    course_fixture.set_clock("2027-03-03 12:00")
    assert assign('mode = "practice"\n' + SHARED_CLASSROOM_EXERCISE, code="revision").exit_code == 0
    assert "the same problem" in run_unconfirmed_command(
        course_fixture, grader, "extend", "dm", "hw", "s1", "--due", "2027-03-09"
    )


@pytest.mark.parametrize("option", [("--due", "2027-03-09"), ("--minutes", "1000")])
def test_reopening_a_released_exam_whose_problem_became_practice(
    course_fixture, grader, assign, assign_rejected, option
):
    course_fixture.publish_assignment(EXAM, SHARED_CLASSROOM_EXERCISE)
    course_fixture.set_clock("2027-03-03 12:00")
    assert grader("release", "dm", "hw").exit_code == 0
    assert assign('mode = "practice"\n' + SHARED_CLASSROOM_EXERCISE, code="revision").exit_code == 0
    assert "the same problem" in run_unconfirmed_command(course_fixture, grader, "extend", "dm", "hw", "s1", *option)
    assert "the same problem" in assign_rejected(EXAM.replace("03-02", "03-09") + SHARED_CLASSROOM_EXERCISE)
    assert assign('title = "Midterm"\n' + EXAM + SHARED_CLASSROOM_EXERCISE).exit_code == 0
    assert grader("extend", "dm", "hw", "s1", "--minutes", "5").exit_code == 0  # it stays closed

    assert grader("extend", "dm", "hw", "s1", *option, "--yes").exit_code == 0
    assert "the same problem" in run_unconfirmed_command(course_fixture, grader, "extend", "dm", "hw", "s2", *option)


def test_releasing_marks_that_await_a_regrade_needs_confirmation(course_fixture, grader):
    course_fixture.publish_assignment(EXAM)
    course_fixture.submit_answers(course_fixture.s1, {})
    course_fixture.publish_assignment(EXAM + "follow_through = 0")
    course_fixture.set_clock("2027-03-03 12:00")
    assert "Regrade to update them" in run_unconfirmed_command(course_fixture, grader, "release", "dm", "hw")
    grader("regrade", "dm", "hw")
    assert grader("release", "dm", "hw").exit_code == 0


def test_an_export_is_not_written_under_another_formats_extension(course_fixture, grader, tmp_path):
    result = grader("grades", "dm", "--format", "csv", "--out", tmp_path / "grades.xlsx")
    assert result.exit_code == 1 and "requires .csv" in result.stderr and not (tmp_path / "grades.xlsx").exists()
