"""A student's sheets, through the pages."""

import json
import re
from concurrent.futures import ThreadPoolExecutor

import pytest
import sqlalchemy as sa

from exercises import read_problem
from grader.auth.sign_in_links import build_link_url
from grader.courses.queries import get_assignment_by_id
from grader.operations.demo_course import ensure_demo_course
from grader.site import Site
from grader.storage.models.core import Exercise, IssuedProblem, Mark, Submission
from grader.submissions import problem_instances
from grader.web.app import create_app
from tests.support.course_fixture import submit_answers
from tests.support.helpers import CLASSROOM, LECTURER_ANSWERS, get_correct_answers
from tests.support.pages import CLASSROOM_EXERCISE, RANDOMIZED_EXERCISE, get_page, submit_form

ANSWERS_WITH_ERROR = LECTURER_ANSWERS | {"round1.A3.d2": "8"}


def load_column(site, column):
    with site.database.open_read_session() as session:
        return session.scalars(sa.select(column)).all()


def test_a_sheet_is_one_form_named_by_cell_ids_that_leaks_nothing(student_client):
    page = get_page(student_client, CLASSROOM_EXERCISE)
    assert page.html.count("<form") == 1
    assert page.cells == dict.fromkeys(LECTURER_ANSWERS, "")
    assert not re.search(r'id="problem"|data-score|class="verdict"', page.html)
    assert not re.search(r"3\.6[67]|4\.33|11/3|5\.25", page.text)


def test_the_lecturers_sheet_scores_one_and_is_stored_as_typed(student_client, site):
    answers = LECTURER_ANSWERS | {"round1.A1.d1": " ０ "}
    page = submit_form(student_client, get_page(student_client, CLASSROOM_EXERCISE), answers)
    assert (page.score, page.cells) == (1, answers)
    assert load_column(site, Submission.typed) == [answers]


def test_a_marked_sheet_leads_with_the_first_wrong_cell_and_why(student_client):
    page = submit_form(student_client, get_page(student_client, CLASSROOM_EXERCISE), ANSWERS_WITH_ERROR)
    solution = submit_form(student_client, get_page(student_client, page.url + "/solution"), {})
    page = get_page(student_client, page.url)
    assert page.score == 0.9944
    lead = page.text[: page.text.index("Work 3 rounds")]
    for text in ("Round 1 · A3 · Distance to c2", "|8 − 5| + |4 − 8| = 7", "All your later work earned its marks"):
        assert text in lead
    assert page.html.count('aria-label="wrong"') == 1
    assert "(2 + 5 + 4) / 3 ≈ 3.67" in solution.text


def test_the_page_shows_the_stored_score_and_does_not_work_it_out_again(student_client, site):
    page = submit_form(student_client, get_page(student_client, CLASSROOM_EXERCISE), ANSWERS_WITH_ERROR)
    with site.database.open_write_session() as session:
        session.execute(sa.update(Mark).values(score=0.5))
    assert get_page(student_client, page.url).score == 0.5


def test_after_a_restart_the_link_finds_the_same_problem_and_attempts(student_client, site):
    empty = get_page(student_client, RANDOMIZED_EXERCISE)
    submit_form(student_client, submit_form(student_client, empty, {"round1.A1.d1": "1"}), {"round1.A1.d1": "2"})
    with site.database.open_write_session() as session:  # a changed assignment changes no problem already issued
        session.execute(sa.update(Exercise).values(preset="hard"))

    restarted = Site()
    browser = create_app(restarted).test_client()
    browser.get(build_link_url(restarted, ensure_demo_course(restarted)[0], ""))
    page = get_page(browser, RANDOMIZED_EXERCISE)
    restarted.database.close()
    assert page.cells == empty.cells | {"round1.A1.d1": "2"}
    assert re.search(r"Work 3 rounds.*?\)\.", empty.text)[0] in page.text
    assert "Attempt 1" in page.text and "Attempt 2" in page.text


def test_a_stored_problem_keeps_the_order_of_its_points(student_client, site):
    backwards = CLASSROOM | {"points": dict(reversed(CLASSROOM["points"].items()))}
    with site.database.open_write_session() as session:
        session.execute(sa.update(Exercise).values(problem=backwards))
    assert next(iter(get_page(student_client, CLASSROOM_EXERCISE).cells)) == "round1.A8.d1"


def test_an_unreadable_cell_comes_back_for_repair_and_uses_no_attempt(student_client, site):
    answers = LECTURER_ANSWERS | {"round1.A1.d2": "3+2", "centroids3.c1.x": "11/3"}
    page = submit_form(student_client, get_page(student_client, CLASSROOM_EXERCISE), answers)
    assert (page.score, page.cells, load_column(site, Submission.id)) == (None, answers, [])
    assert "Work this out" in page.text and "read as 3.6667" in page.text
    assert submit_form(student_client, page, {"action": "as-it-is"}).score == 0.9944


def test_a_double_click_is_one_attempt_but_changed_answers_are_another(student_client, site):
    page = get_page(student_client, CLASSROOM_EXERCISE)
    assert [
        submit_form(student_client, page, answers).score
        for answers in (ANSWERS_WITH_ERROR, ANSWERS_WITH_ERROR, LECTURER_ANSWERS)
    ] == [
        0.9944,
        0.9944,
        1,
    ]
    assert load_column(site, Submission.attempt) == [1, 2]


def test_submissions_at_the_same_time_are_each_stored_once(site):
    person = ensure_demo_course(site)[0]
    exercise = get_assignment_by_id(site, person.course, "week1").exercises[1]
    with ThreadPoolExecutor(8) as pool:
        issued = list(pool.map(lambda _: problem_instances.issue_problem(site, person, exercise), range(8)))
        numbers = list(pool.map(lambda n: submit_answers(site, issued[0], {}, str(n // 2)).number, range(16)))
    assert len({instance.id for instance in issued}) == 1
    assert sorted(numbers) == sorted(2 * list(range(1, 9)))


def test_a_sheet_submitted_after_the_sign_in_ended_loses_nothing(student_client, site):
    page = get_page(student_client, CLASSROOM_EXERCISE)
    student_client.delete_cookie("grader")
    held = submit_form(student_client, page, ANSWERS_WITH_ERROR)
    assert (held.status, held.cells) == (401, ANSWERS_WITH_ERROR)

    student_client.get(build_link_url(site, ensure_demo_course(site)[0], ""))
    back = submit_form(student_client, held, {"action": "return"})
    assert (back.score, back.cells, load_column(site, Submission.id)) == (None, ANSWERS_WITH_ERROR, [])
    assert submit_form(student_client, back, {}).score == 0.9944


def test_a_sheet_that_the_database_could_not_take_loses_nothing(student_client, site, monkeypatch):
    page = get_page(student_client, CLASSROOM_EXERCISE)

    def fail(*_):
        raise sa.exc.OperationalError("the last insert", None, OSError("disk full"))

    monkeypatch.setattr("grader.submissions.attempts.enqueue_grade_update", fail)
    held = submit_form(student_client, page, ANSWERS_WITH_ERROR)
    assert (held.status, held.cells, load_column(site, Submission.id)) == (503, ANSWERS_WITH_ERROR, [])


def test_typed_text_stays_text(student_client):
    answers = {"round1.A1.d1": '"><script>alert(1)</script>', "round1.A1.d2": "{0.__class__}\0"}
    page = submit_form(student_client, get_page(student_client, CLASSROOM_EXERCISE), answers | {"action": "as-it-is"})
    assert "<script>alert" not in page.html
    assert page.cells.items() >= answers.items()


def parse_practice_problem(page):
    return read_problem(
        json.loads(re.search(r'<script type="application/json" id="problem">(.*?)</script>', page.html)[1])
    )


@pytest.mark.parametrize("kind", ["kmeans", "agglomerative", "dbscan"])
def test_practice_needs_no_sign_in_and_stores_nothing(app, site, kind):
    client = app.test_client()
    page = get_page(client, f"/practice/{kind}")
    assert get_page(client, f"/practice/{kind}").url != page.url
    assert submit_form(client, page, get_correct_answers(parse_practice_problem(page))).score == 1
    assert load_column(site, IssuedProblem.id) == []


def test_practice_is_closed_unless_switched_on():
    assert create_app().test_client().get("/practice/kmeans").status_code == 404


def test_a_points_name_stays_text_in_tables(student_client, site):
    odd = json.loads(json.dumps(CLASSROOM).replace('"A1"', json.dumps('<b a="1">&')))
    with site.database.open_write_session() as session:
        session.execute(sa.update(Exercise).where(Exercise.problem.is_not(None)).values(problem=odd))
    marked = submit_form(student_client, get_page(student_client, CLASSROOM_EXERCISE), {'round1.<b a="1">&.d1': "1"})
    for page in (marked, submit_form(student_client, get_page(student_client, marked.url + "/solution"), {})):
        assert '<b a="1">&' in page.text_parts and "<b a=" not in page.html
