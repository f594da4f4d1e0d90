"""Reading one course's grades submits that course's overdue drafts, and writes to no other course."""

import pytest

from grader.assignments.status import list_assignment_statuses
from grader.auth.permissions import Staff
from grader.courses.lifecycle import build_course, create_course
from grader.grades.change_feed import list_grade_changes
from grader.grades.gradebook import load_gradebook
from grader.grades.overrides import set_override


@pytest.mark.parametrize(
    "read_grades",
    [load_gradebook, list_assignment_statuses, lambda site, staff: list_grade_changes(site, staff, 0, 10)],
)
def test_reading_grades_submits_only_the_drafts_of_that_course(course_fixture, read_grades):
    other_staff = Staff.from_person(create_course(course_fixture.site, build_course("other", "", "UTC")))
    homework = course_fixture.publish_assignment('due = "2027-03-02 23:59"')
    course_fixture.post_form(
        course_fixture.s1,
        course_fixture.get_sheet_page(course_fixture.s1),
        course_fixture.get_correct_answers(course_fixture.s1) | {"action": "save"},
    )
    set_override(course_fixture.site, course_fixture.staff, course_fixture.s2, homework.exercises[0], 1, "a test")
    course_fixture.set_clock("2027-03-04 00:00")
    drafts, checks = course_fixture.read_rows("drafts"), course_fixture.read_rows("grade_checks")
    assert checks

    read_grades(course_fixture.site, other_staff)
    assert (course_fixture.read_rows("submissions"), course_fixture.read_rows("drafts")) == ([], drafts)
    assert course_fixture.read_rows("grade_checks") == checks

    read_grades(course_fixture.site, course_fixture.staff)
    assert len(course_fixture.read_rows("submissions")) == 1
