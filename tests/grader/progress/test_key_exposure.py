"""No assignment gives away the key of a problem that another student, or another assignment, still needs."""

import tomllib

import pytest

from exercises import generate, read_problem
from exercises.catalogue import load_stored_problem
from exercises.equivalence import compute_problem_hash
from exercises.problem_pool import sample_pool
from grader.assignments.publication import release_assignment
from grader.problem_sets.set_file import read_set
from grader.progress.key_exposure import check_key_exposures
from grader.progress.problem_generation import generate_site_problem
from grader.submissions import problem_instances
from tests.support.course_fixture import KMEANS, SHARED_CLASSROOM_EXERCISE
from tests.support.helpers import ROOT
from tests.support.pages import Page

PRACTICE, HOMEWORK, EXAM = 'mode = "practice"', "due = 2027-03-02", 'mode = "exam"\ndue = 2027-03-02'
POINTS = "points = {P = [1, 2], Q = [4, 7], R = [0, 9], S = [12, 3]}"
ONE_PROBLEM = f'[[exercise]]\nkind = "agglomerative"\nsettings = {{{POINTS}}}\n'
FOUR_PROBLEMS = f'[[exercise]]\nkind = "distances"\nsettings = {{n = 3, {POINTS}}}\n'
SUBSTITUTE_NOTICE = "so this one has random data"


@pytest.fixture(autouse=True)
def fixed_secret(isolate_data_directory, monkeypatch):
    """Seed the sampling of problems, which derives from the site's secret."""
    monkeypatch.setenv("GRADER_SECRET_KEY", "a fixed secret for the tests of key exposure")


def get_solution_status(course_fixture, person, code="hw"):
    return (
        course_fixture.create_client(person)
        .get(course_fixture.get_sheet_page(person, code).action + "/solution")
        .status_code
    )


def get_point_names(course_fixture, person, code):
    return "".join(load_stored_problem(course_fixture.issue_problem(person, code).problem).names)


def request_new_problem(course_fixture, person, code):
    page = course_fixture.get_sheet_page(person, code)
    return Page(
        course_fixture.create_client(person).post(page.action + "/another", data=page.fields, follow_redirects=True)
    )


def list_practised_problems(course_fixture, person, code, problem_count):
    point_names = [get_point_names(course_fixture, person, code)]
    for _ in range(problem_count - 1):
        assert request_new_problem(course_fixture, person, code).status == 200
        point_names.append(get_point_names(course_fixture, person, code))
    return point_names


def list_exposures(course_fixture, rules, exercises, code="new"):
    data = tomllib.loads(f'id = "{code}"\n{rules}\n{exercises}')
    problem_set = read_set(
        data, course_fixture.course.timezone, {}, lambda name: (ROOT / "examples" / name).read_bytes()
    )
    return [
        str(exposure.message)
        for exposure in check_key_exposures(course_fixture.site, course_fixture.course, problem_set)
    ]


@pytest.mark.parametrize("exercise", [ONE_PROBLEM, FOUR_PROBLEMS, ONE_PROBLEM.replace("agglomerative", "kmeans")])
def test_first_student_of_a_small_pool_gets_no_key(course_fixture, exercise):
    course_fixture.publish_assignment("attempts = 1", exercise)
    assert not course_fixture.issue_problem(
        course_fixture.s1
    ).shared  # as in rows that were stored before pools were sampled
    page = course_fixture.post_form(
        course_fixture.s1,
        course_fixture.get_sheet_page(course_fixture.s1),
        course_fixture.get_correct_answers(course_fixture.s1),
    )
    assert page.score == 1 and 'class="verdict"' not in page.html
    assert get_solution_status(course_fixture, course_fixture.s1) == 403


def test_small_pool_shows_its_solution_once_closed(course_fixture):
    course_fixture.publish_assignment(HOMEWORK, ONE_PROBLEM)
    course_fixture.issue_problem(course_fixture.s1)
    course_fixture.set_clock("2027-03-03 12:00")
    assert get_solution_status(course_fixture, course_fixture.s1) == 200


def test_large_pool_of_custom_data_is_not_shared(course_fixture):
    points = ", ".join(f"P{index} = [{index}, {index * index % 31}]" for index in range(30))
    course_fixture.publish_assignment(
        "attempts = 1", f'[[exercise]]\nkind = "distances"\nsettings = {{n = 5, points = {{{points}}}}}'
    )
    course_fixture.submit_answers(course_fixture.s1, {})
    assert get_solution_status(course_fixture, course_fixture.s1) == 200


def test_each_attempt_gets_a_new_problem_after_the_pool_is_exhausted(course_fixture):
    course_fixture.publish_assignment(HOMEWORK + "\nnew_problem_per_attempt = true", ONE_PROBLEM)
    course_fixture.submit_answers(course_fixture.s1, {})
    assert SUBSTITUTE_NOTICE in course_fixture.get_sheet_page(course_fixture.s1).text
    assert get_point_names(course_fixture, course_fixture.s1, "hw") == "A1A2A3A4"
    assert get_point_names(course_fixture, course_fixture.s2, "hw") == "PQRS"


def test_practice_exhausts_its_pool_and_then_reports_it(course_fixture):
    course_fixture.publish_assignment(PRACTICE, FOUR_PROBLEMS, "practice")
    assert sorted(list_practised_problems(course_fixture, course_fixture.s1, "practice", 4)) == [
        "PQR",
        "PQS",
        "PRS",
        "QRS",
    ]
    assert SUBSTITUTE_NOTICE not in course_fixture.get_sheet_page(course_fixture.s1, "practice").text
    assert SUBSTITUTE_NOTICE in request_new_problem(course_fixture, course_fixture.s1, "practice").text
    assert get_point_names(course_fixture, course_fixture.s1, "practice") == "A1A2A3"


@pytest.mark.parametrize("graded_rules", [HOMEWORK, EXAM])
def test_practice_issues_no_problem_of_a_graded_pool(course_fixture, graded_rules):
    course_fixture.publish_assignment(graded_rules, FOUR_PROBLEMS)
    course_fixture.publish_assignment(PRACTICE, FOUR_PROBLEMS, "practice")
    assert list_practised_problems(course_fixture, course_fixture.s1, "practice", 5) == ["A1A2A3"] * 5
    assert get_point_names(course_fixture, course_fixture.s1, "hw") in ("PQR", "PQS", "PRS", "QRS")


def test_homework_issues_no_problem_that_anyone_has_practised(course_fixture):
    course_fixture.publish_assignment(PRACTICE, FOUR_PROBLEMS, "practice")
    practised = [
        *list_practised_problems(course_fixture, course_fixture.s1, "practice", 2),
        get_point_names(course_fixture, course_fixture.s2, "practice"),
    ]
    course_fixture.publish_assignment(HOMEWORK, FOUR_PROBLEMS)
    issued = {
        get_point_names(course_fixture, student, "hw")
        for student in (course_fixture.s1, course_fixture.s2, course_fixture.s3)
    }
    assert issued <= {"PQR", "PQS", "PRS", "QRS"} - set(practised)


def test_practice_withholds_the_key_of_an_exams_problem_until_release(course_fixture):
    exam = course_fixture.publish_assignment(EXAM, SHARED_CLASSROOM_EXERCISE, "exam")
    course_fixture.publish_assignment(PRACTICE, SHARED_CLASSROOM_EXERCISE)
    for timestamp in ("2027-03-01 12:00", "2027-03-03 12:00"):
        course_fixture.set_clock(timestamp)
        for action in ("hint-1", "check-1", ""):
            page = course_fixture.post_form(
                course_fixture.s1,
                course_fixture.get_sheet_page(course_fixture.s1),
                {"round1.A1.d1": "77", "action": action},
            )
            assert "are not available for this problem yet" in page.text
            assert 'class="verdict"' not in page.html and "Hint" not in page.text and "should be" not in page.text
        client = course_fixture.create_client(course_fixture.s1)
        assert client.post(page.action + "/solution", data=page.fields).status_code == 403
        assert get_solution_status(course_fixture, course_fixture.s1) == 403
    release_assignment(course_fixture.site, course_fixture.staff, exam)
    assert (
        "Hint for"
        in course_fixture.post_form(
            course_fixture.s1, course_fixture.get_sheet_page(course_fixture.s1), {"action": "hint-1"}
        ).text
    )


def test_closed_homework_withholds_the_key_of_an_open_ones_problem(course_fixture):
    course_fixture.publish_assignment(HOMEWORK, SHARED_CLASSROOM_EXERCISE)
    course_fixture.publish_assignment("due = 2027-03-09", SHARED_CLASSROOM_EXERCISE, "hw2")
    course_fixture.issue_problem(course_fixture.s1)
    course_fixture.set_clock("2027-03-03 12:00")
    assert get_solution_status(course_fixture, course_fixture.s1) == 403
    course_fixture.set_clock("2027-03-10 12:00")
    assert get_solution_status(course_fixture, course_fixture.s1) == 200


def test_practice_quiz_withholds_a_custom_question_of_an_exam(course_fixture):
    question = '{type = "numeric", text = "How many is a brace?", answer = 2, reason = "A pair."}'
    quiz = f'[[exercise]]\nkind = "concepts"\nsettings = {{n = 3, questions = [{question}]}}'
    course_fixture.publish_assignment(PRACTICE, quiz)
    course_fixture.publish_assignment(PRACTICE, '[[exercise]]\nkind = "concepts"', "built-in")
    [exposure] = list_exposures(course_fixture, EXAM, quiz)
    assert "exercise 1 of hw can ask the same question" in exposure
    course_fixture.publish_assignment(EXAM, quiz, "exam")
    assert (
        get_solution_status(course_fixture, course_fixture.s1),
        get_solution_status(course_fixture, course_fixture.s1, "built-in"),
    ) == (403, 200)


def test_given_quiz_with_open_practice_questions_is_listed(course_fixture):
    quiz = generate_site_problem(course_fixture.site, "concepts", "1", {"drawn": "none"}, "standard", mode="practice")
    problem_set = read_set(
        {"id": "new", "exercise": [{"problem": quiz.as_json()}]}, course_fixture.course.timezone, {}, None
    )
    [exposure] = check_key_exposures(course_fixture.site, course_fixture.course, problem_set)
    assert "open practice shows" in str(exposure.message)


def test_assign_command_requires_confirmation_of_an_exposure(course_fixture, grader, tmp_path):
    course_fixture.publish_assignment(PRACTICE, FOUR_PROBLEMS, "old")
    set_path = tmp_path / "exam.toml"
    set_path.write_text(f'id = "exam"\n{EXAM}\n{FOUR_PROBLEMS}')
    rejected = grader("assign", "dm", set_path)
    assert rejected.exit_code == 1 and "can have the same problem" in rejected.output
    assert grader("assign", "dm", set_path, "--yes").exit_code == 0


def test_new_problem_after_a_given_quiz_has_other_questions(course_fixture):
    question = '{type = "numeric", text = "How many is a brace?", answer = 2, reason = "A pair."}'
    course_fixture.publish_assignment(
        PRACTICE, f'[[exercise]]\nproblem = {{kind = "concepts", questions = [{question}]}}'
    )
    following = problem_instances.issue_next_problem(
        course_fixture.site, course_fixture.issue_problem(course_fixture.s1)
    )
    assert "How many is a brace?" not in load_stored_problem(following.problem).model_dump_json()


@pytest.mark.parametrize("exercise", [SHARED_CLASSROOM_EXERCISE, FOUR_PROBLEMS])
@pytest.mark.parametrize(("stored_rules", "new_rules"), [(PRACTICE, EXAM), (EXAM, PRACTICE), (HOMEWORK, EXAM)])
def test_common_problem_is_listed_once(course_fixture, exercise, stored_rules, new_rules):
    course_fixture.publish_assignment(stored_rules, exercise, "old")
    [exposure] = list_exposures(course_fixture, new_rules, KMEANS + exercise)
    assert exposure.startswith("Exercise 2 and exercise 1 of old")
    course_fixture.publish_assignment(new_rules, KMEANS + exercise, "new")
    assert list_exposures(course_fixture, new_rules.replace("03-02", "03-04"), exercise + KMEANS) == []


def test_harmless_reuse_is_not_listed(course_fixture):
    course_fixture.publish_assignment(PRACTICE, SHARED_CLASSROOM_EXERCISE + KMEANS, "old")
    assert (
        list_exposures(course_fixture, PRACTICE, SHARED_CLASSROOM_EXERCISE)
        == list_exposures(course_fixture, EXAM, KMEANS)
        == []
    )
    course_fixture.publish_assignment(HOMEWORK, FOUR_PROBLEMS)
    course_fixture.set_clock("2027-03-03 12:00")
    assert list_exposures(course_fixture, PRACTICE, FOUR_PROBLEMS) == []


SSE = {"kind": "sse", "points": {"A": [1, 2], "B": [4, 7], "C": [0, 9]}, "clusters": [["A", "B"], ["C"]]}
MATRIX = {"kind": "agglomerative", "distances": {"A": [], "B": [3], "C": [4, 9]}}
ENTROPY = {"kind": "entropy", "counts": [[2, 0], [1, 1]]}


@pytest.mark.parametrize(
    ("fields", "changes", "is_equivalent"),
    [
        (SSE, {"points": {"Z": [0, 9], "Y": [4, 7], "X": [1, 2]}, "clusters": [["Z"], ["Y", "X"]]}, True),
        (SSE, {"decimals": 4, "ask": ["wss"]}, True),
        (SSE, {"clusters": [["A"], ["B", "C"]]}, False),
        (SSE, {"points": {"A": [2, 1], "B": [4, 7], "C": [0, 9]}}, False),
        (MATRIX, {"distances": {"C": [0, 9, 4], "B": [9, 0, 3], "A": [4, 3, 0]}}, True),
        (MATRIX, {"distances": {"A": [], "B": [3], "C": [5, 9]}}, False),
        (MATRIX, {"linkage": "average"}, False),
        (ENTROPY, {"counts": None, "clusters": [["a", "b"], ["c", "d"]], "classes": [["a"], ["b", "c", "d"]]}, True),
        (ENTROPY, {"counts": [[2, 0], [1, 2]]}, False),
    ],
)
def test_problem_hash_ignores_only_presentation(fields, changes, is_equivalent):
    hashes = {compute_problem_hash(read_problem(data)) for data in (fields, fields | changes)}
    assert (len(hashes) == 1) == is_equivalent


def test_relabelled_problems_count_as_one_in_a_pool():
    settings = {"counts": [[4, 1, 0], [2, 5, 3]], "tally": True}
    assert generate("entropy", 1, settings) != generate("entropy", 2, settings)
    assert sample_pool("entropy", settings, "standard").estimated_size == 1
