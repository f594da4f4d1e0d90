import re

import pytest

from tests.support.course_fixture import SHARED_CLASSROOM_EXERCISE
from tests.support.helpers import LECTURER_ANSWERS
from tests.support.pages import Page, get_page, submit_form


@pytest.fixture
def page(course_fixture):
    course_fixture.publish_assignment('mode = "practice"', SHARED_CLASSROOM_EXERCISE)
    return course_fixture.get_sheet_page(course_fixture.s1)


def request_another_problem(course_fixture, page, **fields):
    return Page(
        course_fixture.create_client(course_fixture.s1).post(
            page.action + "/another", data=page.fields | fields, follow_redirects=True
        )
    )


def test_a_check_marks_only_what_is_filled_in(course_fixture, page):
    response_page = course_fixture.post_form(
        course_fixture.s1, page, {"round1.A1.d1": "0", "round1.A1.d2": "6", "action": "check-1"}
    )
    assert re.findall(r'class="verdict" role="img" aria-label="(\w+)', response_page.html) == ["correct", "wrong"]
    assert "1 cell is wrong so far" in response_page.text
    assert (response_page.score, course_fixture.read_rows("submissions")) == (None, [])


def test_a_hint_sets_out_the_next_cell_without_its_value(course_fixture, page):
    hinted = course_fixture.post_form(course_fixture.s1, page, {"round1.A1.d1": "0", "action": "hint-1"})
    assert "Hint for Round 1 · A1 · Distance to c2: |2 − 5| + |10 − 8|" in hinted.text_parts
    assert (
        "Hint for Round 1 · A1"
        in course_fixture.post_form(course_fixture.s1, hinted, {"round1.A1.d1": "9", "action": "hint-3"}).text
    )


def test_once_the_solution_is_shown_another_tab_earns_no_credit(course_fixture, page):
    course_fixture.post_form(
        course_fixture.s1, get_page(course_fixture.create_client(course_fixture.s1), page.action + "/solution"), {}
    )
    marked = course_fixture.post_form(course_fixture.s1, page, LECTURER_ANSWERS)
    assert (marked.score, course_fixture.get_score(course_fixture.s1)) == (1, None)
    assert "does not count" in marked.text
    course_fixture.post_form(
        course_fixture.s1,
        request_another_problem(course_fixture, marked),
        course_fixture.get_correct_answers(course_fixture.s1),
    )
    assert course_fixture.get_score(course_fixture.s1) == 1


def test_new_problems_keep_the_conventions_and_never_run_out(course_fixture, page):
    pages = [request_another_problem(course_fixture, page) for _ in range(5)]
    assert len({other_page.text for other_page in pages}) == 5
    assert all(
        "Manhattan" in other_page.text and other_page.cells.keys() == LECTURER_ANSWERS.keys() for other_page in pages
    )


def test_a_named_mistake_leads_to_a_problem_that_tests_it(course_fixture):
    # With one round and three points, the median is often the mean.
    course_fixture.publish_assignment(
        'mode = "practice"', '[[exercise]]\nkind = "kmeans"\nsettings = {n = 4, k = 2, rounds = 1, dimensions = 1}'
    )
    page = course_fixture.get_sheet_page(course_fixture.s1)
    for _ in range(6):
        request_another_problem(course_fixture, page, mistake="median-for-mean")
        clusters = [
            text
            for cell, text in course_fixture.get_correct_answers(course_fixture.s1).items()
            if cell.endswith("cluster")
        ]
        assert max(map(clusters.count, "12")) == 3


def test_open_practice_has_the_same_aids(app):
    guest = app.test_client()
    page = get_page(guest, "/practice/kmeans/easy?mistake=median-for-mean")
    assert "Hint for Round 1" in submit_form(guest, page, {"action": "hint-1"}).text
    assert submit_form(guest, page, {"action": "hint-9"}).status == 400


def test_practice_after_the_due_time_counts_only_if_that_is_put_back(course_fixture):
    course_fixture.publish_assignment('mode = "practice"\ndue = 2027-02-01', SHARED_CLASSROOM_EXERCISE)
    course_fixture.submit_answers(course_fixture.s1, LECTURER_ANSWERS)
    assert course_fixture.get_score(course_fixture.s1) is None
    course_fixture.publish_assignment('mode = "practice"\ndue = 2027-04-01', SHARED_CLASSROOM_EXERCISE)
    assert course_fixture.get_score(course_fixture.s1) == 1
