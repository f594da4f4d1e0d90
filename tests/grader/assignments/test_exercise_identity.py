"""Work, voids and overrides stay with their exercise when a set is reordered, and an older form replaces nothing."""

import json

import pytest

from tests.grader.web.test_builder import Builder
from tests.support.api_calls import HOMEWORK, ApiClient
from tests.support.confirmations import (
    STAFF_URL,
    get_digest,
    post_staff_form,
    read_marks,
    read_tables,
    run_unconfirmed_command,
    write_set_file,
)
from tests.support.course_fixture import KMEANS
from tests.support.pages import get_page

SMALL, LARGE = KMEANS + "marks = 2\n", KMEANS + "marks = 18\n"
MANHATTAN, DBSCAN = 'settings.metric = "manhattan"\n', '[[exercise]]\nkind = "dbscan"\n'
EDIT_PATH = "assignments/hw/edit"


def list_exercises(app, field):
    return [exercise[field] for exercise in ApiClient(app)("GET", HOMEWORK)["exercises"]]


@pytest.mark.parametrize(
    ("first", "second", "is_ambiguous"),
    [
        (SMALL + 'id = "a"\n', LARGE + 'id = "b"\n', False),
        (SMALL, LARGE + MANHATTAN, False),
        (SMALL, DBSCAN + "marks = 18\n", False),
        (SMALL, LARGE, True),
    ],
)
def test_swapping_two_exercises_moves_work_and_overrides(course_fixture, grader, tmp_path, first, second, is_ambiguous):
    course_fixture.publish_assignment(exercises=first + second)
    issued_id = course_fixture.issue_problem(course_fixture.s1).id
    course_fixture.submit_answers(course_fixture.s1, course_fixture.get_correct_answers(course_fixture.s1))
    grader("override", "dm", "hw", "s2", 2, "--marks", 9, "--reason", "On paper")
    command = ["assign", "dm", write_set_file(tmp_path, second + first)]
    if is_ambiguous:
        assert "Exercise 1 becomes exercise 2." in run_unconfirmed_command(course_fixture, grader, *command)
        command.append("--yes")
    assert grader(*command).exit_code == 0
    students = json.loads(grader("grades", "dm", "--format", "json").stdout)["students"]
    assert [student["scores"]["hw"] for student in students[:2]] == [[None, 1], [0.5, None]]
    assert read_marks(grader) == [2, 9, None]
    assert course_fixture.issue_problem(course_fixture.s1, number=2).id == issued_id
    assert (
        course_fixture.issue_problem(course_fixture.s1, number=1).problem
        != course_fixture.issue_problem(course_fixture.s1, number=2).problem
    )


def test_editing_the_marks_of_alike_exercises_moves_nothing(course_fixture, grader, tmp_path):
    course_fixture.publish_assignment(exercises=SMALL + LARGE)
    course_fixture.submit_answers(course_fixture.s1, course_fixture.get_correct_answers(course_fixture.s1))
    command = ("assign", "dm", write_set_file(tmp_path, LARGE + KMEANS + "marks = 30"))
    assert "s1 (Name of s1): 2 → 18" in run_unconfirmed_command(course_fixture, grader, *command)


def test_editing_two_exercises_of_one_kind_at_once_is_ambiguous(course_fixture, grader, tmp_path):
    course_fixture.publish_assignment(exercises=KMEANS + KMEANS + MANHATTAN)
    course_fixture.issue_problem(course_fixture.s1)
    edited = (KMEANS + MANHATTAN + KMEANS).replace("easy", "hard")
    assert "are alike" in run_unconfirmed_command(
        course_fixture, grader, "assign", "dm", write_set_file(tmp_path, edited)
    )
    new_convention = "conventions.decimals = 3\n" + KMEANS + KMEANS + MANHATTAN
    assert grader("assign", "dm", write_set_file(tmp_path, new_convention)).exit_code == 0


def test_ids_can_be_added_later_but_an_exercise_with_work_cannot_go(course_fixture, grader, app, tmp_path):
    def run_assign(text, *options):
        return grader("assign", "dm", write_set_file(tmp_path, text), *options)

    course_fixture.publish_assignment(exercises=KMEANS * 2)
    course_fixture.issue_problem(course_fixture.s1)
    first, second = KMEANS + 'id = "a"\n', KMEANS + 'id = "b"\n'
    assert run_assign(first + second).exit_code == 0 and list_exercises(app, "id") == ["a", "b"]
    for text in (second, KMEANS + 'id = "c"\n' + second, DBSCAN + 'id = "a"\n' + second):
        assert "students have begun exercise 1 (kmeans)" in run_assign(text).stderr
    assert "exercise[2].id: 'a' is given twice" in run_assign(first * 2).stderr
    assert "get other numbers" in run_assign(DBSCAN + first).stderr  # list_exercises has created a token
    assert run_assign(DBSCAN + first, "--yes").exit_code == 0 and list_exercises(app, "id") == [None, "a"]


@pytest.mark.parametrize("second", [DBSCAN, KMEANS])
def test_removing_a_void_exercise_from_a_set_leaves_the_next_one_counting(
    course_fixture, grader, app, tmp_path, second
):
    course_fixture.publish_assignment(exercises=KMEANS + second)
    grader("void", "dm", "hw", 1)
    command = ["assign", "dm", write_set_file(tmp_path, second)]
    if second == KMEANS:
        assert "Exercise 1 is removed." in run_unconfirmed_command(course_fixture, grader, *command)
        command.append("--yes")
    assert grader(*command).exit_code == 0 and list_exercises(app, "voided") == [False]


def test_removing_a_void_exercise_with_work_does_not_advise_voiding_it(course_fixture, grader, tmp_path):
    course_fixture.publish_assignment(exercises=KMEANS + DBSCAN)
    course_fixture.issue_problem(course_fixture.s1)
    grader("void", "dm", "hw", 1)
    result = grader("assign", "dm", write_set_file(tmp_path, DBSCAN))
    assert (result.exit_code, "exercise 1 (kmeans) is void but holds students' work" in result.stderr) == (1, True)


def test_the_builder_knows_which_exercise_is_moved_removed_or_new(course_fixture, grader, app):
    course_fixture.publish_assignment(exercises=KMEANS + SMALL + LARGE)
    grader("void", "dm", "hw", 1)
    course_fixture.submit_answers(
        course_fixture.s1, course_fixture.get_correct_answers(course_fixture.s1, number=2), number=2
    )
    builder = Builder(course_fixture, EDIT_PATH)
    assert "Void" not in builder.send(remove=1).text
    builder.send(move_up=2)
    builder.send(action="add", kind="kmeans")
    assert "Changed hw." in builder.send(action="save", **{"exercise[3].preset": "easy"}).text
    assert list_exercises(app, "marks") == [18, 2, 10] and list_exercises(app, "voided") == [False] * 3
    assert read_marks(grader)[0] == 2


def test_an_older_builder_tab_is_rejected_and_keeps_what_was_typed(course_fixture, app):
    course_fixture.publish_assignment("due = 2027-03-02")
    old_tab = Builder(course_fixture, EDIT_PATH)
    course_fixture.publish_assignment("due = 2027-03-09", KMEANS + DBSCAN)
    tables = read_tables(course_fixture)
    for _ in range(2):
        page = old_tab.send(action="save", title="Typed in the old tab")
        assert (page.status, page.fields["title"]) == (409, "Typed in the old tab")
        assert "due: 2027-03-09 23:59 EST → 2027-03-02 23:59 EST" in page.text
        assert "Exercise 2 (dbscan) is removed." in page.text and read_tables(course_fixture) == tables
    page = old_tab.send(confirm=get_digest(page), due="2027-03-05T10:00")
    assert page.status == 409 and "no longer those" in page.text and read_tables(course_fixture) == tables
    assert "Changed hw." in old_tab.send(confirm=get_digest(page)).text and list_exercises(app, "kind") == ["kmeans"]


def test_a_page_from_before_a_reordering_voids_and_overrides_nothing(course_fixture):
    course_fixture.publish_assignment(exercises=KMEANS + DBSCAN)
    client, student_path = course_fixture.create_client(course_fixture.instructor), f"students/{course_fixture.s1.id}"
    forms = {
        "assignments/hw/exercises/2/void": get_page(client, f"{STAFF_URL}/assignments/hw").fields,
        f"{student_path}/assignments/hw/exercises/2/override": get_page(client, f"{STAFF_URL}/{student_path}").fields,
    }
    course_fixture.publish_assignment(exercises=DBSCAN + KMEANS)
    tables = read_tables(course_fixture)
    for path, fields in forms.items():
        assert "were reordered" in post_staff_form(client, path, **fields | {"marks": "1", "reason": "Appeal"}).text
    assert read_tables(course_fixture) == tables


def test_saving_the_same_form_twice_is_harmless(course_fixture, app):
    course_fixture.publish_assignment()
    builder = Builder(course_fixture, EDIT_PATH)
    form = builder.send(action="add", kind="dbscan")
    for _ in range(2):
        builder.page = form
        assert "Changed hw." in builder.send(action="save").text
    assert list_exercises(app, "kind") == ["kmeans", "dbscan"]


def test_the_builder_keeps_the_conventions_of_publication(course_fixture, grader, app):
    course_fixture.publish_assignment("due = 2027-03-02", KMEANS + DBSCAN)
    grader("course", "change", "dm", "--convention", "decimals=3", "--convention", "core_rule=>")
    assert "Changed hw." in Builder(course_fixture, EDIT_PATH).send(action="save", due="2027-03-09T10:00").text
    assert [entry["settings"] for entry in ApiClient(app)("GET", HOMEWORK)["set"]["exercise"]] == [{}, {}]
