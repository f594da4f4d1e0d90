"""Overrides, extensions and regrades, by page and by command."""

import json
from random import Random

import pytest

from exercises.catalogue import load_stored_problem
from exercises.simulation.students import StudentProfile, simulate_answers
from grader.assignments.publication import set_voided
from grader.common.errors import ConflictError
from tests.support.course_fixture import KMEANS
from tests.support.pages import Page, get_page

STAFF = "/courses/dm/staff"
DUE = "due = 2027-03-02T23:59:00"


def post_form(course_fixture, person, path, **fields):
    client = course_fixture.create_client(person)
    token = {"csrf_token": get_page(client, "/courses/dm/").fields["csrf_token"]}
    return Page(client.post(STAFF + path, data=token | fields, follow_redirects=True))


def build_follow_through_answers(course_fixture, person):
    """Return answers with one incorrect centroid, and the later steps computed from it."""
    return simulate_answers(
        load_stored_problem(course_fixture.issue_problem(person).problem),
        StudentProfile(slip="centroids1.c1.x"),
        Random(0),
    )


def test_an_assistant_overrides_a_score_with_a_reason_that_the_student_sees(course_fixture):
    course_fixture.publish_assignment()
    course_fixture.submit_answers(course_fixture.s1, {})
    path = f"/students/{course_fixture.s1.id}/assignments/hw/exercises/1/override"
    rejected = post_form(course_fixture, course_fixture.assistant, path, marks="11", reason="Kept")
    assert (rejected.status, 'value="Kept"' in rejected.html) == (422, True)
    assert "must be between 0 and 10, got" in rejected.text

    post_form(course_fixture, course_fixture.assistant, path, marks="7,5", reason="<b>Right</b> on paper")
    course_fixture.submit_answers(course_fixture.s1, course_fixture.get_correct_answers(course_fixture.s1))
    assert course_fixture.get_score(course_fixture.s1) == 0.75
    for page in (
        get_page(course_fixture.create_client(course_fixture.s1), "/courses/dm/"),
        course_fixture.get_sheet_page(course_fixture.s1),
    ):
        assert "Set to 75% by Name of ta: <b>Right</b> on paper" in page.text

    record = post_form(course_fixture, course_fixture.instructor, path, reason="Handed in again")
    assert course_fixture.get_score(course_fixture.s1) == 1
    assert "Marks set to 7.5" in record.text and "The instructor · Override taken back" in record.text


def test_the_override_command(course_fixture, grader):
    course_fixture.publish_assignment()
    assert grader("override", "dm", "hw", "s2", 1, "--marks", 4, "--reason", "Oral test").exit_code == 0
    assert course_fixture.get_score(course_fixture.s2) == 0.4
    assert grader("override", "dm", "hw", "s2", 1, "--marks", "nan", "--reason", "x").exit_code == 1
    grader("override", "dm", "hw", "s2", 1, "--undo", "--reason", "The wrong student")
    assert course_fixture.get_score(course_fixture.s2) is None


def test_an_extension_by_page_and_by_command(course_fixture, grader):
    course_fixture.publish_assignment(DUE)
    path = f"/students/{course_fixture.s1.id}/assignments/hw/allowance"
    assert "must be later" in post_form(course_fixture, course_fixture.instructor, path, due="2027-03-01T10:00").text
    assert "Buddhist-era" in post_form(course_fixture, course_fixture.instructor, path, due="2570-03-20T10:00").text
    assert "clocks change" in post_form(course_fixture, course_fixture.instructor, path, due="2027-03-14T02:30").text
    assert (
        "Due 2027-03-20 10:00 EDT"
        in post_form(course_fixture, course_fixture.instructor, path, due="2027-03-20T10:00").text
    )
    assert (
        grader("extend", "dm", "hw", "s1", "--attempts", 2).stdout == "Due for s1: 2027-03-20 10:00 EDT\nAttempts: 5\n"
    )
    assert grader("extend", "dm", "hw", "s1", "--clear").stdout == "Due for s1: 2027-03-02 23:59 EST\nAttempts: 3\n"


def test_a_regrade_is_previewed_recorded_and_keeps_overrides(course_fixture, grader):
    course_fixture.publish_assignment()
    for person in (course_fixture.s1, course_fixture.s2):
        before = course_fixture.submit_answers(person, build_follow_through_answers(course_fixture, person)).score
    course_fixture.submit_answers(course_fixture.s3, course_fixture.get_correct_answers(course_fixture.s3))
    grader("override", "dm", "hw", "s2", 1, "--marks", 9, "--reason", "Appeal")
    answers = course_fixture.read_rows("submissions")
    course_fixture.publish_assignment("follow_through = 0")

    preview = json.loads(grader("regrade", "dm", "hw", "--dry-run", "--format", "json").stdout)
    assert [(change["student_id"], change["overridden"]) for change in preview] == [("s1", False), ("s2", True)]
    assert (
        "2 submissions would change"
        in get_page(course_fixture.create_client(course_fixture.instructor), STAFF + "/assignments/hw/regrade").text
    )
    assert course_fixture.get_score(course_fixture.s1) == before

    digest = get_page(
        course_fixture.create_client(course_fixture.instructor), STAFF + "/assignments/hw/regrade"
    ).fields["confirm"]
    post_form(
        course_fixture, course_fixture.instructor, "/assignments/hw/regrade", reason="No follow-through", confirm=digest
    )
    assert [
        course_fixture.get_score(person) for person in (course_fixture.s1, course_fixture.s2, course_fixture.s3)
    ] == [preview[0]["new"], 0.9, 1]
    assert preview[0]["new"] < before
    assert course_fixture.read_rows("submissions") == answers
    assert {(row.old_score, row.made_by, row.reason) for row in course_fixture.read_rows("regrades")} == {
        (before, "The instructor", "No follow-through")
    }
    assert grader("regrade", "dm", "hw").stderr == "0 submissions have been regraded.\n"


def test_a_void_exercise_leaves_the_marks_and_the_total(course_fixture):
    homework = course_fixture.publish_assignment(exercises=2 * KMEANS)
    for number in (1, 2):
        course_fixture.submit_answers(
            course_fixture.s1, course_fixture.get_correct_answers(course_fixture.s1, number=number), number=number
        )
    set_voided(course_fixture.site, course_fixture.staff, homework.exercises[0], True)
    assert "10 of 10 marks" in get_page(course_fixture.create_client(course_fixture.s1), "/courses/dm/").text
    assert course_fixture.get_sheet_page(course_fixture.s2).status == 403


def test_changing_an_assignment_changes_no_problem_already_issued(course_fixture):
    course_fixture.publish_assignment()
    key = course_fixture.get_correct_answers(course_fixture.s1)
    course_fixture.publish_assignment(exercises='[[exercise]]\nkind = "kmeans"\npreset = "hard"')
    assert course_fixture.get_correct_answers(course_fixture.s1) == key
    assert len(course_fixture.get_correct_answers(course_fixture.s2)) > len(key)
    for rules, exercises in (('mode = "practice"', KMEANS), ("", '[[exercise]]\nkind = "dbscan"')):
        with pytest.raises(ConflictError, match="students have begun"):
            course_fixture.publish_assignment(rules, exercises)


def test_staff_see_a_sheet_as_saved_and_as_marked_without_ending_its_credit(course_fixture):
    course_fixture.publish_assignment(DUE)
    page = course_fixture.post_form(
        course_fixture.s1,
        course_fixture.get_sheet_page(course_fixture.s1),
        {"round1.A1.d1": "77", "action": "as-it-is"},
    )
    course_fixture.post_form(course_fixture.s1, page, {"round1.A1.d1": "78", "action": "save"})
    staff = course_fixture.create_client(course_fixture.assistant)
    marked = get_page(staff, page.action)
    assert (marked.cells["round1.A1.d1"], "It should be" in marked.text) == ("77", True)
    assert get_page(staff, page.action + "?draft").cells["round1.A1.d1"] == "78"
    assert get_page(staff, page.action + "/solution").status == 200
    assert course_fixture.submit_answers(
        course_fixture.s1, course_fixture.get_correct_answers(course_fixture.s1)
    ).for_credit
