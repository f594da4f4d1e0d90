"""On practice that counts, nothing gives a value of the key without first stating its cost."""

import re

import pytest

from exercises import generate
from exercises.catalogue import get_kind_by_name, list_kind_names
from exercises.marking.grading import mark_sheet
from exercises.marking.result import Verdict
from exercises.presentation.hints import build_hint
from exercises.steps import StepType
from grader.grades.regrade import regrade_assignment
from grader.submissions import attempts, service
from tests.support.api_calls import EXERCISE, ApiClient
from tests.support.course_fixture import SHARED_CLASSROOM_EXERCISE
from tests.support.helpers import get_correct_answers
from tests.support.pages import get_page, submit_form

PRACTICE = 'mode = "practice"\ncounts = "last"'
DBSCAN = '[[exercise]]\nkind = "dbscan"\npreset = "easy"\n'
COST_WARNING, COST_NOTE = "that cell earns no marks in this problem", "A hint gave this answer"


def request_hint(course_fixture, action="hint-1", answers=None):
    return course_fixture.post_form(
        course_fixture.s1, course_fixture.get_sheet_page(course_fixture.s1), (answers or {}) | {"action": action}
    )


def accept_hint_cost(course_fixture):
    warning_page = request_hint(course_fixture)
    assert COST_WARNING in warning_page.text and "Hint for" not in warning_page.text
    return course_fixture.post_form(
        course_fixture.s1, warning_page, {"action": re.search(r'value="(hint-1-[^"]+)"', warning_page.html)[1]}
    )


@pytest.mark.parametrize("exercise", [DBSCAN, DBSCAN.replace("dbscan", "agglomerative")])
def test_hinted_cell_earns_nothing_in_later_attempts(course_fixture, exercise):
    assignment = course_fixture.publish_assignment(PRACTICE, exercise)
    key = course_fixture.get_correct_answers(course_fixture.s1)
    first_cell_id, *_, last_cell_id = key
    previous = course_fixture.submit_answers(course_fixture.s1, {first_cell_id: key[first_cell_id]})
    course_fixture.submit_answers(course_fixture.s1, {})
    assert "Hint for" in accept_hint_cost(course_fixture).text
    assert "Hint for" in request_hint(course_fixture).text  # its cost has been accepted

    page = course_fixture.post_form(course_fixture.s1, course_fixture.get_sheet_page(course_fixture.s1), key)
    assert page.score == pytest.approx(1 - previous.score, abs=1e-4) and page.score < 1
    assert COST_NOTE in page.text and "blank" not in page.text.split(COST_NOTE)[0].split("Result")[-1]
    course_fixture.submit_answers(course_fixture.s1, key | {last_cell_id: ""})
    assert course_fixture.submit_answers(course_fixture.s1, key).score == page.score

    assert regrade_assignment(course_fixture.site, course_fixture.staff, assignment, dry_run=False) == []
    first_attempt = get_page(course_fixture.create_client(course_fixture.s1), page.action + "/attempts/1")
    assert first_attempt.score == previous.score > 0 and COST_NOTE not in first_attempt.text
    assert (
        COST_NOTE in get_page(course_fixture.create_client(course_fixture.instructor), page.action + "/attempts/3").text
    )


def test_api_submission_reports_the_hinted_cell(app, course_fixture):
    course_fixture.publish_assignment(PRACTICE, DBSCAN)
    accept_hint_cost(course_fixture)
    submission = ApiClient(app)(
        "POST", EXERCISE + "/submissions", {"answers": course_fixture.get_correct_answers(course_fixture.s1)}
    )
    first_cell = submission["cells"][next(iter(course_fixture.get_correct_answers(course_fixture.s1)))]
    assert submission["score"] < 1 and (first_cell["verdict"], first_cell["credit"]) == ("correct", 0)
    assert submission["student_may_see"] == "verdicts"


def test_unconfirmed_hint_costs_nothing(course_fixture):
    course_fixture.publish_assignment(PRACTICE, DBSCAN)
    assert COST_WARNING in request_hint(course_fixture).text
    assert COST_WARNING in request_hint(course_fixture, "hint-1-another.cell").text
    assert (
        course_fixture.submit_answers(course_fixture.s1, course_fixture.get_correct_answers(course_fixture.s1)).score
        == 1
    )


def test_hint_taken_while_a_submission_is_being_marked_still_costs(course_fixture):
    course_fixture.publish_assignment(PRACTICE, DBSCAN)
    issued, key = course_fixture.issue_problem(course_fixture.s1), course_fixture.get_correct_answers(course_fixture.s1)
    result = attempts.mark_answers(issued, key).result
    accept_hint_cost(course_fixture)
    assert service.submit_answers(course_fixture.site, issued, key, result).attempt.score < result.score == 1


@pytest.mark.parametrize(("rules", "marks"), [("\ndue = 2027-03-02", 10), ("", 0)])
def test_hints_and_solution_are_free_where_no_credit_is_left(course_fixture, rules, marks):
    course_fixture.publish_assignment(PRACTICE + rules, f"{DBSCAN}marks = {marks}")
    course_fixture.set_clock("2027-03-03 12:00")
    page = request_hint(course_fixture)
    assert "Hint for" in page.text
    assert (
        "Reveal a step at a time"
        in get_page(course_fixture.create_client(course_fixture.s1), page.action + "/solution").text
    )


def test_hint_does_not_quote_the_key_of_blank_earlier_cells(course_fixture):
    course_fixture.publish_assignment(PRACTICE, SHARED_CLASSROOM_EXERCISE)
    assert "Hint for Round 1 · A1 · Distance to c1" in request_hint(course_fixture, "hint-2").text


def test_marked_sheet_shows_the_key_only_after_the_solution(course_fixture):
    course_fixture.publish_assignment(PRACTICE, SHARED_CLASSROOM_EXERCISE)
    client = course_fixture.create_client(course_fixture.s1)
    page = course_fixture.post_form(
        course_fixture.s1, course_fixture.get_sheet_page(course_fixture.s1), {"round1.A1.d1": "0", "round1.A1.d2": "77"}
    )
    assert "|2 − 5| + |10 − 8|" in page.text_parts
    assert "It should be" not in page.text and "From the right answers" not in page.text
    submit_form(client, get_page(client, page.action + "/solution"), {})
    assert "It should be 5" in course_fixture.get_sheet_page(course_fixture.s1).text


def test_get_and_head_of_the_solution_keep_the_credit(course_fixture):
    course_fixture.publish_assignment(PRACTICE)
    client, key = course_fixture.create_client(course_fixture.s1), course_fixture.get_correct_answers(course_fixture.s1)
    url = course_fixture.get_sheet_page(course_fixture.s1).action + "/solution"
    assert client.head(url).status_code == 200
    assert (
        "Show the worked solution?" in get_page(client, url).text and "Reveal a step" not in get_page(client, url).text
    )
    assert client.post(url).status_code >= 400  # it has no CSRF token
    course_fixture.submit_answers(course_fixture.s1, key)
    assert course_fixture.get_score(course_fixture.s1) == 1


def test_confirmed_solution_ends_the_problems_credit(course_fixture):
    course_fixture.publish_assignment(PRACTICE)
    client, sheet = course_fixture.create_client(course_fixture.s1), course_fixture.get_sheet_page(course_fixture.s1)
    client.post(sheet.action + "/solution", data=sheet.fields | {"round1.A1.d1": "77", "action": "save"})
    assert (
        course_fixture.get_sheet_page(course_fixture.s1).cells["round1.A1.d1"] == "77"
        and course_fixture.issue_problem(course_fixture.s1).revealed_at is None
    )
    assert "Reveal a step at a time" in submit_form(client, get_page(client, sheet.action + "/solution"), {}).text
    assert (
        "does not count"
        in course_fixture.post_form(
            course_fixture.s1, sheet, course_fixture.get_correct_answers(course_fixture.s1)
        ).text
    )
    assert course_fixture.get_score(course_fixture.s1) is None


def test_head_of_a_closed_homeworks_solution_records_nothing(course_fixture):
    course_fixture.publish_assignment("due = 2027-03-02")
    url = course_fixture.get_sheet_page(course_fixture.s1).action + "/solution"
    course_fixture.set_clock("2027-03-03 12:00")
    assert course_fixture.create_client(course_fixture.s1).head(url).status_code == 200
    assert course_fixture.issue_problem(course_fixture.s1).revealed_at is None


@pytest.mark.parametrize("kind", list_kind_names())
def test_no_free_hint_can_be_copied_into_its_cell(kind):
    """The marker is the oracle: no clause of a free hint earns credit when typed as the answer."""
    for preset in get_kind_by_name(kind).presets:
        problem = generate(kind, 1, None, preset)
        marked, clauses = mark_sheet(problem, {}), {}
        for cell_id, (step, _) in marked.solution.sheet.required_cells.items():
            hint = build_hint(marked, cell_id)
            assert hint.gives_answer or step.type is StepType.NUMBERS, hint
            if not hint.gives_answer:
                clauses[cell_id] = re.split(r"[:=≈\n]|, |min\(|max\(", str(hint.working))
        for index in range(max(map(len, clauses.values()), default=0)):
            copied = {cell_id: texts[index].strip(" ).") for cell_id, texts in clauses.items() if index < len(texts)}
            cells = mark_sheet(problem, get_correct_answers(problem) | copied).result.cells
            assert not [
                (cell_id, text) for cell_id, text in copied.items() if cells[cell_id].verdict is Verdict.CORRECT
            ]


def test_arithmetic_hint_is_free_even_if_an_operand_equals_the_answer():
    problem = generate("distances", 1, {"metric": "manhattan", "points": {"A": [2, 10], "B": [5, 8]}})
    marked = mark_sheet(problem, {})
    [hint] = [build_hint(marked, cell_id) for cell_id in marked.solution.answers]
    assert "5" in str(hint.working) and not hint.gives_answer
