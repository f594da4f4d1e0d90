"""Staff who look at their course as a student are not in the class."""

from grader.assignments.status import list_assignment_statuses
from grader.auth.permissions import Staff
from grader.courses import members, queries
from grader.grades.change_feed import list_grade_changes
from grader.grades.gradebook import load_gradebook
from grader.lti import outbox_report
from tests.grader.lti.connected_lms import only_moodle
from tests.grader.lti.launch_fixture import find_form, load_correct_answers, send_grades
from tests.support.fake_lms import BrowserClient


def submit_sheet(lms_fixture, user, link):
    browser = BrowserClient()
    sheet = lms_fixture.launch_activity(user, link, browser)
    browser.submit(find_form(sheet, "cells"), load_correct_answers(lms_fixture.site, str(sheet.url)))


def test_a_trial_is_in_no_gradebook_count_or_feed(site, lms_fixture, lms):
    link = lms_fixture.create_activity()
    staff, is_canvas = Staff.from_person(lms_fixture.list_people(lms_fixture.teacher)[0]), lms.family == "canvas"
    test_student = lms.enrol_user(
        lms_fixture.course, *(["test student"] if is_canvas else ["teacher as student", lms_fixture.teacher])
    )
    for user in (test_student, lms_fixture.ann):
        submit_sheet(lms_fixture, user, link)
    send_grades(site)
    assert [person.code for person in load_gradebook(site, staff).people] == ["6601"]
    assert [change.student_id for change in list_grade_changes(site, staff, 0, 10)] == ["6601"]
    assert [(item.submitted_count, item.student_count) for item in list_assignment_statuses(site, staff)] == [(1, 1)]
    assert link.get_score(test_student) == (10 if is_canvas else None)
    assert outbox_report.build_outbox_report(site, staff).count_grades("failed") == 0


@only_moodle
def test_real_students_who_are_or_were_staff_stay_in_the_class(site, lms_fixture, lms):
    link, bob = lms_fixture.create_activity(), lms.enrol_user(lms_fixture.course, "teacher", student_id="6602")
    staff = Staff.from_person(lms_fixture.list_people(lms_fixture.teacher)[0])
    for user, roles in ((lms_fixture.ann, ("student", "teacher", "student")), (bob, ("teacher", "student"))):
        for role in roles:
            lms_fixture.launch_activity(lms.enrol_user(lms_fixture.course, role, user), link)
    members.remove_staff(site, staff, lms_fixture.list_people(bob)[0])
    lms_fixture.launch_activity(bob, link)
    assert [person.code for person in queries.list_members(site, staff.course, "student")] == ["6601", "6602"]
