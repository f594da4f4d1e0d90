"""Staff have the access that the LMS currently gives them."""

import pytest

from grader.auth.permissions import Staff
from grader.common.errors import ForbiddenError, NotFoundError
from grader.courses import members
from grader.courses.lifecycle import set_archived
from grader.lti.roster_sync import find_last_sync, sync_due_rosters
from grader.lti.staff_approval import approve_staff, list_staff_requests
from tests.grader.lti.connected_lms import only_canvas, only_moodle
from tests.grader.lti.launch_fixture import find_form, get_page_text
from tests.grader.lti.people_helpers import (
    advance_clock,
    build_link,
    get_staff,
    list_active_roles,
    list_student_ids,
    sync_roster,
)
from tests.support.fake_lms import BrowserClient, faults
from tests.support.fake_lms.names import FORUM_MODERATOR


@pytest.fixture
def link(lms_fixture):
    link = lms_fixture.lms.add_link(lms_fixture.course)
    lms_fixture.launch_activity(lms_fixture.teacher, link)
    return link


def sign_in_staff(lms_fixture, link, role):
    """Enrol and launch a user. Return them, and a function that gives the statuses of their session and link."""
    user, browser = lms_fixture.lms.enrol_user(lms_fixture.course, role, name="Sam Staff"), BrowserClient()
    page = lms_fixture.launch_activity(user, link, browser)
    urls = [str(page.url), build_link(lms_fixture.site, lms_fixture.list_people(user)[0])]
    return user, lambda: [browser.open(url).status_code for url in urls]


def test_a_sync_ends_the_session_and_link_of_removed_staff(site, lms_fixture, link):
    assistant, get_statuses = sign_in_staff(lms_fixture, link, "assistant")
    manually_added = members.add_staff(site, get_staff(lms_fixture), "assistant", "Not in the LMS")
    assert get_statuses() == [200, 200]
    del lms_fixture.course.roles[assistant]
    assert sync_roster(lms_fixture)["Signed"] == ["Sam Staff"]
    assert get_statuses() == [401, 401]
    assert BrowserClient().open(build_link(site, manually_added)).status_code == 200
    assert sync_roster(lms_fixture) == {}

    lms_fixture.lms.enrol_user(lms_fixture.course, "assistant", assistant)
    assert lms_fixture.launch_activity(assistant, link).status_code == 200
    assert (get_statuses(), len(lms_fixture.list_people(assistant))) == ([401, 401], 1)


def test_a_teacher_who_becomes_a_student_loses_staff_access(lms_fixture, link):
    user, get_statuses = sign_in_staff(lms_fixture, link, "teacher")
    sync_roster(lms_fixture)
    lms_fixture.lms.enrol_user(lms_fixture.course, "student", user)
    sync_roster(lms_fixture)
    assert (get_statuses(), list_active_roles(lms_fixture, user)) == ([401, 401], ["student"])


@only_canvas
@pytest.mark.parametrize("trigger", ["sync", "launch"])
def test_an_instructor_who_becomes_an_assistant_has_only_that_role(lms_fixture, link, trigger):
    user, get_statuses = sign_in_staff(lms_fixture, link, "teacher")
    lms_fixture.lms.enrol_user(lms_fixture.course, "assistant", user)
    sync_roster(lms_fixture) if trigger == "sync" else lms_fixture.launch_activity(user, link)
    assert (get_statuses(), list_active_roles(lms_fixture, user)) == ([401, 401], ["assistant"])


@only_moodle
def test_a_non_editing_teacher_is_staff_only_until_they_launch_as_a_student(lms_fixture, link):
    user = lms_fixture.lms.enrol_user(lms_fixture.course, "assistant")
    sync_roster(lms_fixture)
    lms_fixture.launch_activity(user, link)
    for _ in range(2):
        assert sync_roster(lms_fixture) == {}
    assert [person.role for person in lms_fixture.list_people(user)] == ["instructor"]

    lms_fixture.launch_activity(lms_fixture.lms.enrol_user(lms_fixture.course, "student", user), link)
    assert list_active_roles(lms_fixture, user) == ["student"]


@only_moodle
def test_staff_whom_moodles_roster_cannot_confirm_keep_access_for_one_day(site, lms_fixture, link, monkeypatch):
    users, checks = zip(*(sign_in_staff(lms_fixture, link, role) for role in ("assistant", "admin")), strict=True)
    sync_roster(lms_fixture)
    assert [get_statuses() for get_statuses in checks] == [[200, 200]] * 2
    advance_clock(monkeypatch, days=1)
    sync_due_rosters(site)
    assert [get_statuses() for get_statuses in checks] == [[401, 401]] * 2
    assert [lms_fixture.launch_activity(user, link).status_code for user in users] == [200, 200]
    assert [list_active_roles(lms_fixture, user) for user in users] == [["instructor"]] * 2


@only_canvas
def test_rosters_sync_daily_and_after_a_failure_or_new_staff(site, lms_fixture, link, lms, monkeypatch):
    def count_fetches(**duration):
        advance_clock(monkeypatch, **duration)
        lms.calls.clear()
        sync_due_rosters(site)
        return lms.calls["members"]

    assert [count_fetches(seconds=1), count_fetches(hours=23)] == [1, 0]
    assistant, get_statuses = sign_in_staff(lms_fixture, link, "assistant")
    assert [count_fetches(minutes=1), count_fetches(minutes=30)] == [1, 0]
    del lms_fixture.course.roles[assistant]
    lms.inject_fault(faults.respond_with_error_page, "members")
    assert (count_fetches(days=1), list_active_roles(lms_fixture, assistant)) == (1, ["assistant"])
    assert [count_fetches(minutes=59), count_fetches(minutes=1)] == [0, 1]
    assert get_statuses() == [401, 401]
    set_archived(site, get_staff(lms_fixture), True)
    assert count_fetches(days=2) == 0


@only_canvas
def test_only_a_requested_sync_withdraws_most_of_the_class(site, lms_fixture, link, monkeypatch):
    students, staff = [lms_fixture.lms.enrol_user(lms_fixture.course) for _ in range(11)], get_staff(lms_fixture)
    sync_due_rosters(site)
    for student in students:
        del lms_fixture.course.roles[student]
    advance_clock(monkeypatch, days=1)
    sync_due_rosters(site)
    assert len(list_student_ids(site, staff.course)) == 12
    assert "most of the class" in str(find_last_sync(site, staff).changes[0][0])
    assert len(sync_roster(lms_fixture)["Withdrawn"]) == 11


@only_moodle
def test_manual_withdrawal_and_reinstatement_survive_a_sync(site, lms_fixture, link):
    lms_fixture.lms.enrol_user(lms_fixture.course)
    sync_roster(lms_fixture)
    del lms_fixture.course.roles[lms_fixture.ann]
    assert sync_roster(lms_fixture) == {"Withdrawn": ["Ann Lee"]}
    members.reinstate_student(site, get_staff(lms_fixture), *lms_fixture.list_people(lms_fixture.ann))
    assert (sync_roster(lms_fixture), list_active_roles(lms_fixture, lms_fixture.ann)) == ({}, ["student"])

    members.withdraw_student(site, get_staff(lms_fixture), *lms_fixture.list_people(lms_fixture.ann))
    lms_fixture.lms.enrol_user(lms_fixture.course, user=lms_fixture.ann)
    assert (sync_roster(lms_fixture), lms_fixture.launch_activity(lms_fixture.ann, link).status_code) == ({}, 403)


@only_canvas
def test_a_learner_with_a_staff_role_needs_approval(site, lms_fixture, link, lms, browser_client):
    lms_fixture.course.extra_roles[lms_fixture.ann] = [FORUM_MODERATOR]
    assert "/lms/student/" in lms_fixture.launch_activity(lms_fixture.ann, link).url.path
    assert "must approve you" in get_page_text(
        BrowserClient().open(lms.create_picker_url(lms_fixture.ann, lms_fixture.course))
    )
    sync_roster(lms_fixture)
    [student], staff = lms_fixture.list_people(lms_fixture.ann), get_staff(lms_fixture)
    with pytest.raises(ForbiddenError):
        approve_staff(site, Staff(staff.course, "An assistant", is_instructor=False), student, "assistant")
    with pytest.raises(NotFoundError):
        approve_staff(site, staff, student, "instructor")

    gradebook = lms_fixture.launch_activity(lms_fixture.teacher, link, browser_client)
    people_page = browser_client.open(str(gradebook.url).partition("/staff")[0] + "/staff/people")
    assert "staff from their next launch" in browser_client.submit(find_form(people_page, "role")).text
    assert (sync_roster(lms_fixture), list_staff_requests(site, staff)) == ({}, [])
    assert "/lms/assistant/" in lms_fixture.launch_activity(lms_fixture.ann, link).url.path

    lms_fixture.course.extra_roles.clear()
    sync_roster(lms_fixture)
    assert list_active_roles(lms_fixture, lms_fixture.ann) == ["student"]


@only_canvas
def test_an_assistant_who_is_found_to_be_a_learner_waits_for_approval(lms_fixture, link, grader):
    user, get_statuses = sign_in_staff(lms_fixture, link, "assistant")
    lms_fixture.lms.enrol_user(lms_fixture.course, "student", user)
    user.student_id, lms_fixture.course.extra_roles[user] = "6700", [FORUM_MODERATOR]
    sync_roster(lms_fixture)
    course_id = get_staff(lms_fixture).course.id
    assert get_statuses() == [401, 401]
    assert "Waiting" in grader("staff", "list", course_id).output
    assert grader("staff", "approve", course_id, "6700").exit_code == 0
    assert "/lms/assistant/" in lms_fixture.launch_activity(user, link).url.path
