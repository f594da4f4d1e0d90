"""No page, API response or handout shows a question of a quiz in another mode."""

import json
import re

import pytest

from exercises.catalogue import load_stored_problem
from exercises.errors import InputError
from tests.support.api_calls import ApiClient, on_sqlite
from tests.support.pages import get_page

PRESETS = ("easy", "standard", "hard")
RULES = {"practice": 'mode = "practice"', "homework": "due = 2027-03-02", "exam": 'mode = "exam"\ndue = 2027-03-09'}


def collect_questions(public_problems):
    """Return each question as a student sees it, ignoring the order of its options."""
    return {
        json.dumps(question | {"options": sorted(question.get("options", ()))}, sort_keys=True)
        for problem in public_problems
        for question in problem["questions"]
    }


def collect_stored_questions(problems):
    return collect_questions(load_stored_problem(problem).as_public_json() for problem in problems)


def fetch_open_practice(app, preset, quiz_count):
    client = app.test_client()
    pages = (get_page(client, f"/practice/concepts/{preset}/{seed}") for seed in range(quiz_count))
    return collect_questions(
        json.loads(re.search(r'id="problem">(.*?)</script>', page.html, re.S)[1]) for page in pages
    )


def fetch_assigned_questions(course_fixture, mode, preset, student_count=10):
    """Publish a quiz, and return the questions that `student_count` new students receive."""
    course_fixture.publish_assignment(RULES[mode], f'[[exercise]]\nkind = "concepts"\npreset = "{preset}"', code=mode)
    students = [course_fixture.add_person(f"{mode}{index}") for index in range(student_count)]
    return collect_stored_questions(course_fixture.issue_problem(student, mode).problem for student in students)


def fetch_api_questions(api, quiz_count, *, is_sealed=False, **request):
    request |= {"kind": "concepts", "preset": "easy"}
    problems = (api("POST", "/problems", request | {"seed": seed})["problem"] for seed in range(quiz_count))
    return (collect_questions if is_sealed else collect_stored_questions)(problems)


@pytest.mark.parametrize("preset", PRESETS)
@on_sqlite
def test_200_practice_quizzes_show_no_graded_question(app, course_fixture, preset):
    practice_questions = fetch_open_practice(app, preset, 200)
    for mode in ("homework", "exam"):
        assert not practice_questions & fetch_assigned_questions(course_fixture, mode, preset)


@pytest.mark.parametrize("preset", PRESETS)
@on_sqlite
def test_assignments_of_different_modes_share_no_question(course_fixture, preset):
    practice, homework, exam = (fetch_assigned_questions(course_fixture, mode, preset, 20) for mode in RULES)
    assert not practice & (homework | exam)
    assert not homework & exam


@on_sqlite
def test_api_problems_are_practice_by_default(app, course_fixture):
    exam_questions = fetch_assigned_questions(course_fixture, "exam", "easy")
    assert not exam_questions & fetch_api_questions(ApiClient(app), 20)
    assert not exam_questions & fetch_api_questions(ApiClient(app, grading_only=True), 20, is_sealed=True)
    assert len(exam_questions & fetch_api_questions(ApiClient(app), 20, mode="exam")) > len(exam_questions) / 2


@pytest.mark.parametrize("mode", ["homework", "exam"])
@on_sqlite
def test_grading_only_token_cannot_request_the_reserve(app, mode):
    response = ApiClient(app, grading_only=True).send_request("POST", "/problems", {"kind": "concepts", "mode": mode})
    assert response.status_code == 422
    assert f"grading-only token, got {mode}" in response.text


def generate_set_questions(grader, tmp_path, mode):
    set_path = tmp_path / "quiz.toml"
    set_path.write_text(f'id = "quiz"\nmode = "{mode}"\n[[exercise]]\nkind = "concepts"\npreset = "easy"')
    manifest = json.loads(grader("generate", set_path, "--count", 20, "--seed", 1).stdout)
    return collect_stored_questions(paper["problems"][0] for paper in manifest["papers"])


@on_sqlite
def test_papers_use_the_partition_of_their_mode(app, course_fixture, grader, tmp_path):
    practice_questions = fetch_open_practice(app, "easy", 20)
    homework_questions = fetch_assigned_questions(course_fixture, "homework", "easy")
    assert not generate_set_questions(grader, tmp_path, "paper") & (practice_questions | homework_questions)
    assert not generate_set_questions(grader, tmp_path, "practice") & homework_questions


@on_sqlite
def test_question_bank_of_a_kind_contains_no_exam_question(course_fixture, grader):
    exam_stems = {json.loads(question)["text"] for question in fetch_assigned_questions(course_fixture, "exam", "easy")}
    result = grader("generate", "concepts", "--preset", "easy", "--format", "moodle", "--seed", 1)
    assert "Choose one." in result.stdout
    assert not [stem for stem in exam_stems if stem in result.stdout]
    assert "mode practice" in result.stderr


def test_generating_without_a_site_creates_no_secret(grader, tmp_path):
    assert grader("generate", "concepts").exit_code == 0
    assert not (tmp_path / "data").exists()


@pytest.mark.parametrize("mode", RULES)
@on_sqlite
def test_publication_accepts_exactly_the_size_that_can_be_issued(course_fixture, mode):
    exercise = '[[exercise]]\nkind = "concepts"\nsettings = {{ n = {}, topics = ["dbscan"], drawn = "none" }}'
    with pytest.raises(InputError, match="number of distinct questions"):
        course_fixture.publish_assignment(RULES[mode], exercise.format(7))
    course_fixture.publish_assignment(RULES[mode], exercise.format(6))
    assert len(collect_stored_questions([course_fixture.issue_problem(course_fixture.s1).problem])) == 6
