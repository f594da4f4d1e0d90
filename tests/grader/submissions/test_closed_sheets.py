"""What students and staff are told when work is blank, late or cannot be marked."""

import pytest
import sqlalchemy as sa

from grader.assignments.extensions import set_extension
from grader.courses.lifecycle import build_course, create_course
from grader.storage.models.core import Course, Exercise, IssuedProblem
from grader.submissions.auto_submit import submit_abandoned_drafts
from tests.support.course_fixture import KMEANS, TIMEZONE
from tests.support.pages import get_page

EXAM = 'mode = "exam"\ncloses = 2027-03-01T15:00:00\nminutes = 60\n'
HOMEWORK = "due = 2027-03-01T13:00:00\n"
FIRST, SECOND = "round1.A1.d1", "round1.A1.d2"
GRADEBOOK = "/courses/dm/staff/"


def open_exam(course_fixture):
    exam = course_fixture.publish_assignment(EXAM)
    key = course_fixture.get_correct_answers(course_fixture.s1)
    return exam, key, course_fixture.get_sheet_page(course_fixture.s1)


def test_a_blank_sheet_in_an_exam_is_submitted_only_after_a_question(course_fixture):
    _, key, sheet = open_exam(course_fixture)
    question = course_fixture.post_form(course_fixture.s1, sheet, {FIRST: key[FIRST]})
    assert f"{len(key) - 1} cells are blank. Hand the sheet in anyway?" in question.text
    assert "This is your last attempt" in question.text
    assert (course_fixture.read_rows("submissions"), course_fixture.get_sheet_page(course_fixture.s1).cells[FIRST]) == (
        [],
        key[FIRST],
    )
    course_fixture.post_form(course_fixture.s1, question, {"action": "as-it-is"})
    assert len(course_fixture.read_rows("submissions")) == 1


def test_the_question_does_not_depend_on_whether_a_blank_is_correct(course_fixture):
    problem = 'problem = { kind = "kmeans", points = { A = [0], B = [9] }, centroids = [[0], [9]], rounds = 3 }'
    course_fixture.publish_assignment(exercises=f"[[exercise]]\n{problem}")
    answers = {
        cell_id: text
        for cell_id, text in course_fixture.get_correct_answers(course_fixture.s1).items()
        if "3." not in cell_id
    }
    question = course_fixture.post_form(course_fixture.s1, course_fixture.get_sheet_page(course_fixture.s1), answers)
    assert "cells are blank" in question.text
    assert course_fixture.post_form(course_fixture.s1, question, {"action": "as-it-is"}).score == 1


def test_practice_is_marked_without_a_question(course_fixture):
    course_fixture.publish_assignment('mode = "practice"')
    assert course_fixture.post_form(course_fixture.s1, course_fixture.get_sheet_page(course_fixture.s1), {}).score == 0


@pytest.mark.parametrize("action", ["autosave", "save", "", "as-it-is"])
def test_cells_that_arrive_after_an_exam_are_kept_and_reported_but_do_not_count(course_fixture, action):
    _, key, sheet = open_exam(course_fixture)
    sheet = course_fixture.post_form(course_fixture.s1, sheet, key | {FIRST: "", SECOND: "", "action": "save"})
    course_fixture.set_clock("2027-03-01 13:00:11")
    score = course_fixture.get_score(course_fixture.s1)

    response = course_fixture.post_form(course_fixture.s1, sheet, key | {"action": action})
    assert response.status == 403
    assert "2 cells arrived after the sheet had closed" in response.text
    assert (
        "2 cells arrived after the sheet had closed"
        in get_page(course_fixture.create_client(course_fixture.s1), "/courses/dm/").text
    )
    assert course_fixture.get_score(course_fixture.s1) == score < 1

    staff = course_fixture.create_client(course_fixture.instructor)
    assert "1 sheet has cells that arrived too late" in get_page(staff, GRADEBOOK).text
    staff_page = get_page(staff, sheet.action)
    assert "With them this sheet would score 100%" in staff_page.text
    assert f"Round 1 · A1 · Distance to c1: {key[FIRST]}" in staff_page.text
    assert "too late" not in get_page(course_fixture.create_client(course_fixture.assistant), GRADEBOOK).text


def test_a_submission_just_after_an_exam_reports_only_that_the_saved_work_was_submitted(course_fixture):
    _, key, sheet = open_exam(course_fixture)
    sheet = course_fixture.post_form(course_fixture.s1, sheet, key | {"action": "save"})
    course_fixture.set_clock("2027-03-01 13:00:11")
    page = course_fixture.post_form(course_fixture.s1, sheet, {})
    assert "has been handed in" in page.text
    assert "not handed in" not in page.text
    assert "arrived after" not in page.text


def test_late_cells_return_to_the_sheet_when_more_time_is_given(course_fixture):
    exam, key, sheet = open_exam(course_fixture)
    course_fixture.set_clock("2027-03-01 13:05")
    course_fixture.post_form(course_fixture.s1, sheet, key)
    set_extension(course_fixture.site, course_fixture.staff, course_fixture.s1, exam, extra_minutes=20)
    sheet = course_fixture.get_sheet_page(course_fixture.s1)
    assert sheet.cells == key
    course_fixture.post_form(course_fixture.s1, sheet, {})
    assert course_fixture.get_score(course_fixture.s1) == 1
    assert "too late" not in get_page(course_fixture.create_client(course_fixture.instructor), GRADEBOOK).text


def replace_kind(course_fixture, issued, kind):
    with course_fixture.site.database.open_write_session() as session:
        session.execute(
            sa.update(IssuedProblem).filter_by(id=issued.id).values(problem=issued.problem | {"kind": kind})
        )
        session.execute(sa.update(Exercise).filter_by(id=issued.exercise_id).values(kind=kind))


def test_a_draft_that_cannot_be_marked_affects_no_other_and_is_shown_to_its_staff(course_fixture, caplog):
    for code, student in (("broken", course_fixture.s1), ("hw", course_fixture.s2)):
        course_fixture.publish_assignment(HOMEWORK, code=code)
        course_fixture.post_form(
            student,
            course_fixture.get_sheet_page(student, code),
            course_fixture.get_correct_answers(student, code) | {"action": "save"},
        )
    issued = course_fixture.issue_problem(course_fixture.s1, "broken")
    replace_kind(course_fixture, issued, "removed")
    other_instructor = create_course(course_fixture.site, build_course("other", "Other", TIMEZONE), "Instructor")
    course_fixture.set_clock("2027-03-01 14:00")

    submit_abandoned_drafts(course_fixture.site)
    assert [row.person_id for row in course_fixture.read_rows("submissions")] == [course_fixture.s2.id]
    other_gradebook = get_page(course_fixture.create_client(other_instructor), "/courses/other/staff/")
    assert (other_gradebook.status, "could not be marked" in other_gradebook.text) == (200, False)
    staff = course_fixture.create_client(course_fixture.instructor)
    for path in ("", f"students/{course_fixture.s1.id}"):
        assert "1 saved sheet could not be marked" in get_page(staff, GRADEBOOK + path).text
    for path in ("assignments", "assignments/broken", "assignments/broken/marks", "exports/grades?format=csv"):
        assert get_page(staff, GRADEBOOK + path).status == 200, path
    assert get_page(course_fixture.create_client(course_fixture.s1), "/courses/dm/").status == 200
    assert caplog.text.count("marking the overdue draft") == 1

    replace_kind(course_fixture, issued, "kmeans")
    assert course_fixture.get_score(course_fixture.s1, "broken") == 1
    assert "could not be marked" not in get_page(staff, GRADEBOOK).text


def test_an_exercise_that_was_never_opened_has_no_link_after_closing(course_fixture):
    course_fixture.publish_assignment(HOMEWORK, KMEANS * 2)
    sheet = course_fixture.get_sheet_page(course_fixture.s1)
    assert "/exercises/2" in sheet.html
    course_fixture.set_clock("2027-03-01 14:00")
    course_page = get_page(course_fixture.create_client(course_fixture.s1), "/courses/dm/")
    assert ("/exercises/1" in course_page.html, "/exercises/2" in course_page.html) == (True, False)
    assert "/exercises/2" not in get_page(course_fixture.create_client(course_fixture.s1), sheet.action).html


def test_an_archived_course_reports_it_to_students_and_staff(course_fixture):
    pages = [(course_fixture.s1, "/courses/dm/"), (course_fixture.assistant, GRADEBOOK)]
    assert not any("is archived" in get_page(course_fixture.create_client(person), path).text for person, path in pages)
    with course_fixture.site.database.open_write_session() as session:
        session.execute(sa.update(Course).values(archived_at=course_fixture.now))
    assert all(
        "This course is archived" in get_page(course_fixture.create_client(person), path).text for person, path in pages
    )
