import pytest
import sqlalchemy as sa

from grader.common.errors import ForbiddenError
from grader.courses import queries
from grader.storage.models.core import Assignment, Exercise
from grader.submissions import exam_sessions
from tests.support.pages import get_page

EXAM = 'mode = "exam"\ndue = 2027-03-02T12:00:00\n'


def test_a_copied_exam_requires_a_new_room_code(course_fixture, grader):
    course_fixture.publish_assignment(EXAM + 'room_code = "owl"', code="mid")
    course_fixture.publish_assignment(EXAM, code="open")
    room_codes = {"owl"}
    for course_id in ("spring", "autumn"):
        output = grader("course", "copy", "dm", course_id, "--days", 7).stderr
        grader("roster", "add", course_id, "s1", "Retaking")
        course = queries.get_course_by_id(course_fixture.site, course_id)
        student = queries.get_student_by_id(course_fixture.site, course, "s1")
        exam = queries.get_assignment_by_id(course_fixture.site, course, "mid")
        for rejected_code in (*room_codes, ""):
            with pytest.raises(ForbiddenError, match="not the code"):
                exam_sessions.start_exam(course_fixture.site, student, exam, rejected_code, "test")
        exam_sessions.start_exam(course_fixture.site, student, exam, exam.rules.room_code, "test")
        room_codes.add(exam.rules.room_code)

        instructor = course_fixture.create_client(queries.list_members(course_fixture.site, course, "instructor")[0])
        assert exam.rules.room_code in get_page(instructor, f"/courses/{course_id}/staff/assignments/mid").text
        assert "room code is new in mid." in output
        assert queries.get_assignment_by_id(course_fixture.site, course, "open").rules.room_code is None
    assert queries.get_assignment_by_id(course_fixture.site, course_fixture.course, "mid").rules.room_code == "owl"


def test_a_copy_keeps_drafts_conventions_and_exercise_ids(course_fixture, grader):
    course_fixture.publish_assignment()
    with course_fixture.site.database.open_write_session() as session:
        session.execute(sa.update(Assignment).values(is_draft=True, conventions={"decimals": 3}))
        session.execute(sa.update(Exercise).values(code="shops"))
    grader("course", "copy", "dm", "next", "--days", 7)
    (copy,) = queries.list_assignments(
        course_fixture.site, queries.get_course_by_id(course_fixture.site, "next"), include_drafts=True
    )
    assert (copy.is_draft, copy.conventions, copy.exercises[0].code) == (True, {"decimals": 3}, "shops")


def test_a_copy_that_is_already_due_is_a_draft(course_fixture, grader):
    course_fixture.publish_assignment("due = 2027-03-02", code="early")
    course_fixture.publish_assignment("due = 2027-04-02", code="late")
    course_fixture.set_clock("2027-03-20 12:00")
    assert "have passed: early." in grader("course", "copy", "dm", "next", "--days", 7).stderr
    copies = queries.list_assignments(
        course_fixture.site, queries.get_course_by_id(course_fixture.site, "next"), include_drafts=True
    )
    assert {copy.code: copy.is_draft for copy in copies} == {"early": True, "late": False}


def test_a_copy_names_exercises_whose_custom_data_gives_the_same_problem(course_fixture, grader):
    exercise = '[[exercise]]\nkind = "agglomerative"\nsettings = '
    course_fixture.publish_assignment(
        exercises=exercise + "{ points = { A = [0, 0], B = [1, 3], C = [6, 1], D = [9, 9] } }", code="custom"
    )
    course_fixture.publish_assignment(exercises=exercise + "{ n = 6 }", code="random")
    assert "same as before, in custom." in grader("course", "copy", "dm", "next", "--days", 7).stderr
