"""From registration to a mark in the LMS, and what launches make on the way. On both sorts of database."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from grader.assignments.deletion import delete_assignment
from grader.auth.permissions import Staff
from grader.courses import queries
from grader.courses.personal_data import erase_student
from grader.grades.change_feed import list_grade_changes
from grader.lti.roster_sync import start_sync
from grader.storage.models.core import Course
from tests.conftest import database_url  # noqa: F401 (both sorts)
from tests.grader.lti.launch_fixture import (
    EXAM,
    HOMEWORK,
    LmsFixture,
    find_form,
    get_page_text,
    load_correct_answers,
    send_grades,
)


def test_a_students_mark_reaches_the_link_that_the_teacher_built(site, lms_fixture, browser_client):
    link = lms_fixture.create_activity()
    sheet = lms_fixture.launch_activity(lms_fixture.ann, link, browser_client)
    [ann] = lms_fixture.list_people(lms_fixture.ann)
    assert (ann.name, ann.code, ann.course.title) == ("Ann Lee", "6601", "Data mining")

    marked = browser_client.submit(find_form(sheet, "cells"), load_correct_answers(site, str(sheet.url)))
    send_grades(site)
    assert marked.status_code == 200
    assert link.get_score(lms_fixture.ann) == 10

    erase_student(site, Staff(ann.course, "test"), ann)
    delete_assignment(site, Staff(ann.course, "test"), queries.get_assignment_by_id(site, ann.course, "hw"))
    assert (lms_fixture.list_people(lms_fixture.ann), lms_fixture.count_rows("lti_links")) == ([], 0)
    assert "is not here" in get_page_text(lms_fixture.launch_activity(lms_fixture.teacher, link))


@pytest.fixture
def copied_course(site, moodle):
    """Last term's homework and exam, and their links in next term's course."""
    lms_fixture = LmsFixture(site, moodle)
    late = {"due": "2090-01-01T12:00", "late_penalty": "10"}
    lms_fixture.launch_activity(lms_fixture.ann, lms_fixture.create_activity(HOMEWORK | late))
    lms_fixture.create_activity(EXAM)
    return lms_fixture, moodle.copy_course(lms_fixture.course)


def test_a_copied_course_has_its_own_assignments_and_no_old_students(site, copied_course):
    lms_fixture, next_course = copied_course
    homework, exam = next_course.links
    bob = lms_fixture.lms.enrol_user(next_course)
    assert "/sheets/" in lms_fixture.launch_activity(bob, homework).url.path
    assert "must open it first" in get_page_text(lms_fixture.launch_activity(bob, exam))

    lms_fixture.lms.enrol_user(next_course, "teacher", lms_fixture.teacher)
    assert "copied from the earlier course" in get_page_text(lms_fixture.launch_activity(lms_fixture.teacher, exam))
    assert "Start the exam" in lms_fixture.launch_activity(bob, exam).text
    lms_fixture.launch_activity(bob, lms_fixture.lms.add_link(next_course, url=homework.url, custom=homework.custom))

    old, new = (person.course for person in lms_fixture.list_people(lms_fixture.teacher))
    assert [person.name for person in queries.list_members(site, new, "student")] == [bob.name]
    assert [[assignment.code for assignment in queries.list_assignments(site, course)] for course in (old, new)] == [
        ["hw", "mid"]
    ] * 2


def test_a_copied_course_inherits_only_the_settings_that_are_unset(site, copied_course):
    lms_fixture, next_term = copied_course
    lms_fixture.lms.enrol_user(next_term, "teacher", lms_fixture.teacher)
    lms_fixture.launch_activity(lms_fixture.teacher, lms_fixture.lms.add_link(next_term))
    old, new = (person.course for person in lms_fixture.list_people(lms_fixture.teacher))
    with site.database.open_write_session() as session:
        old, new = (session.get_one(Course, course.id) for course in (old, new))
        old.timezone, old.language, old.conventions = "Asia/Bangkok", "th", {"decimals": 3}
        new.timezone = "Asia/Taipei"
    lms_fixture.launch_activity(lms_fixture.lms.enrol_user(next_term), next_term.links[0])
    new = queries.get_course_by_id(site, new.id)
    assert (new.timezone, new.language, new.conventions) == ("Asia/Taipei", "th", {"decimals": 3})


def test_a_teacher_cannot_reach_another_courses_exam_by_editing_a_link(site, copied_course):
    lms_fixture, other = copied_course
    other_teacher, valid_reference = lms_fixture.lms.enrol_user(other, "teacher"), other.links[1].custom["assignment"]
    course_id, _, signature = other.links[0].custom["assignment"].split("~")
    for reference in (
        valid_reference,
        f"{course_id}~mid~{signature}",
        f"{course_id}~mid",
        "mid",
        f"{course_id}~hw~forged",
        "~",
    ):
        page = lms_fixture.launch_activity(
            other_teacher, lms_fixture.lms.add_link(other, custom={"assignment": reference})
        )
        assert page.status_code == (403 if reference == valid_reference else 404)
    assert queries.list_assignments(site, lms_fixture.list_people(other_teacher)[0].course) == []


def test_first_launches_at_once_make_one_of_each(copied_course):
    lms_fixture, next_course = copied_course
    students = [lms_fixture.lms.enrol_user(next_course) for _ in range(3)]
    with ThreadPoolExecutor(6) as pool:
        pages = list(pool.map(lambda student: lms_fixture.launch_activity(student, next_course.links[0]), students * 2))
    assert [page.status_code for page in pages] == [200] * 6
    assert [lms_fixture.count_rows(table) for table in ("courses", "assignments", "people")] == [2, 3, 5]


def test_a_student_id_that_comes_later_is_taken_and_signs_nobody_out(site, moodle, browser_client):
    lms_fixture = LmsFixture(site, moodle)
    link, lms_fixture.ann.student_id = lms_fixture.create_activity(), ""
    staff = Staff.from_person(lms_fixture.list_people(lms_fixture.teacher)[0])
    sheet = lms_fixture.launch_activity(lms_fixture.ann, link, browser_client)
    browser_client.submit(find_form(sheet, "cells"), load_correct_answers(site, str(sheet.url)))
    [first] = list_grade_changes(site, staff, 0, 10)
    for lms_fixture.ann.student_id in ("6601", "6699"):  # Moodle lets students edit their own
        start_sync(site, staff).join()
    assert [change.student_id for change in list_grade_changes(site, staff, first.grade.position, 10)] == ["6601"]
    assert browser_client.submit(find_form(sheet, "cells"), {"action": "save"}).status_code == 200
