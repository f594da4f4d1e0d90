"""Grades and access that must survive a join or a merge."""

import pytest

from grader.courses import members
from grader.grades.export import load_graded_assignment_ids
from grader.lti.course_join import join_courses
from grader.lti.picks import link_picked_activities
from grader.lti.platforms import remove_platform
from grader.lti.roster_sync import sync_due_rosters
from grader.progress.grade_sync import recompute_grades
from tests.grader.lti.connected_lms import TEN_MARKS, only_moodle
from tests.grader.lti.launch_fixture import LmsFixture, find_form, get_page_text, send_grades
from tests.grader.lti.people_helpers import accept_consequences, build_link, get_staff, list_student_ids, sync_roster

pytestmark = only_moodle


def test_marks_reach_an_activity_that_was_picked_before_a_join_and_never_opened(site, course_fixture, lms_fixture):
    course_fixture.publish_assignment(exercises=TEN_MARKS)
    activity, lms_fixture.ann.student_id = lms_fixture.create_activity(), "s1"
    sync_roster(lms_fixture)
    join_courses(site, get_staff(lms_fixture), course_fixture.staff, True)
    course_fixture.submit_answers(
        course_fixture.s1, course_fixture.get_correct_answers(course_fixture.s1, "hw-2"), "hw-2"
    )
    recompute_grades(site)
    link_picked_activities(site, course_fixture.course.id)
    send_grades(site)
    assert activity.get_score(lms_fixture.ann) == 10


def test_a_student_who_left_the_lms_before_a_join_is_withdrawn_by_the_next_sync(site, course_fixture, lms_fixture):
    lms_fixture.create_activity()
    former_student = lms_fixture.lms.enrol_user(lms_fixture.course, student_id="s1")
    sync_roster(lms_fixture)
    del lms_fixture.course.roles[former_student]
    sync_roster(lms_fixture)
    join_courses(site, get_staff(lms_fixture), course_fixture.staff, True)
    sync_due_rosters(site)
    assert list_student_ids(site, course_fixture.course) == ["6601", "s2", "s3"]


@pytest.mark.parametrize("end_access", [members.withdraw_student, members.revoke_link])
def test_a_join_restores_no_access_that_an_instructor_ended(site, course_fixture, lms_fixture, end_access):
    activity, lms_fixture.ann.student_id = lms_fixture.create_activity(), "s1"
    sync_roster(lms_fixture)
    end_access(site, get_staff(lms_fixture), lms_fixture.list_people(lms_fixture.ann)[0])
    join_courses(site, get_staff(lms_fixture), course_fixture.staff, True)
    sync_due_rosters(site)
    assert lms_fixture.launch_activity(lms_fixture.ann, activity).status_code == 403


def test_a_repeated_confirmation_of_a_join_reports_its_result(site, course_fixture, lms_fixture, browser_client):
    form = find_form(
        browser_client.open(lms_fixture.lms.create_picker_url(lms_fixture.teacher, lms_fixture.course)), "link"
    )
    preview = browser_client.submit(form, {"link": build_link(site, course_fixture.instructor)})
    for _ in range(2):
        response = accept_consequences(browser_client, preview, "link")
        assert (response.status_code, "now opens Data mining (dm)" in get_page_text(response)) == (200, True)


def test_a_repeated_confirmation_of_a_merge_returns_to_the_people_page(site, lms_fixture, browser_client):
    activity, staff = lms_fixture.create_activity(), get_staff(lms_fixture)
    members.add_student(site, staff, "6620", "Ann Lee")
    sync_roster(lms_fixture)
    course_url = str(lms_fixture.launch_activity(lms_fixture.teacher, activity, browser_client).url).partition(
        "/staff"
    )[0]
    person_page = browser_client.open(f"{course_url}/staff/people/{lms_fixture.list_people(lms_fixture.ann)[0].id}")
    preview = browser_client.submit(find_form(person_page, "target_id"), {"target_id": "6620"})
    assert "was merged into 6620" in accept_consequences(browser_client, preview, "target_id").text
    response = accept_consequences(browser_client, preview, "target_id")
    assert (response.status_code, "already been merged" in response.text) == (404, True)
    assert list_student_ids(site, staff.course) == ["6620"]


def test_a_pick_in_a_removed_lms_does_not_link_the_assignment_after_a_join(site, lms_fixture):
    lms_fixture.create_activity()
    staff = get_staff(lms_fixture)
    remove_platform(site, 1)
    new_lms_fixture = LmsFixture(site, lms_fixture.lms)
    new_lms_fixture.launch_activity(new_lms_fixture.teacher, lms_fixture.lms.add_link(new_lms_fixture.course))
    join_courses(site, get_staff(new_lms_fixture), staff, True)
    assert load_graded_assignment_ids(site, staff) == set()
