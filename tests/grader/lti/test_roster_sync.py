import pytest

from grader.common.errors import ConflictError
from grader.courses import members, queries
from grader.lti.errors import get_error_message
from grader.lti.roster_sync import SYNC_TIMEOUT, find_last_sync, start_sync
from grader.storage.models.lti import Context
from tests.grader.lti.connected_lms import only_canvas, only_moodle
from tests.support.fake_lms import faults


def sync_roster(course_fixture):
    start_sync(course_fixture.site, course_fixture.staff).join()
    return get_sync_changes(course_fixture)


def get_sync_changes(course_fixture):
    synced = find_last_sync(course_fixture.site, course_fixture.staff)
    return {
        str(heading).split()[0].strip(","): [p.name for p in people] for heading, people in synced.changes
    } or synced.failure


def list_student_names(course_fixture):
    return [student.name for student in queries.list_members(course_fixture.site, course_fixture.course, "student")]


def test_students_come_and_go_and_their_work_stays(course_fixture, connected_lms, lms):
    first, second, third = (
        connected_lms.users[student.id] for student in (course_fixture.s1, course_fixture.s2, course_fixture.s3)
    )
    connected_lms.enrol_person(course_fixture.assistant, "assistant")  # whom Moodle lists as a learner
    course_fixture.add_person("by-hand")
    course_fixture.submit_answers(course_fixture.s1, course_fixture.get_correct_answers(course_fixture.s1))
    lms.enrol_user(connected_lms.course, "teacher")
    new = lms.enrol_user(connected_lms.course, name="สมชาย ใจดี", student_id="007")
    connected_lms.course.statuses = {new: None, second: "Inactive"}
    del connected_lms.course.roles[first]
    third.name = "陳 小明"
    assert sync_roster(course_fixture) == {
        "Added": [new.name],
        "New": [third.name],
        "Withdrawn": [first.name, second.name],
    }
    assert list_student_names(course_fixture) == [new.name, "Name of by-hand", third.name]
    assert queries.get_student_by_id(course_fixture.site, course_fixture.course, "007").email == new.email

    lms.enrol_user(connected_lms.course, user=first)
    members.withdraw_student(course_fixture.site, course_fixture.staff, course_fixture.s3)
    assert sync_roster(course_fixture) == {"Back": [first.name]}
    assert (course_fixture.get_score(course_fixture.s1), third.name in list_student_names(course_fixture)) == (1, False)
    lms.tool.shares_names = lms.tool.shares_emails = False
    assert sync_roster(course_fixture) is None

    connected_lms.course.roles.clear()
    assert list(sync_roster(course_fixture)) == ["Kept"]
    assert len(list_student_names(course_fixture)) == 3


@only_canvas
def test_nobody_is_withdrawn_unless_every_page_came(course_fixture, connected_lms, lms, moodle):
    del connected_lms.course.roles[connected_lms.users[course_fixture.s1.id]]
    for role in ("test student", "observer", "designer", "student who teaches elsewhere", *["student"] * 209):
        lms.enrol_user(connected_lms.course, role, email="shared@example.edu")
    for fault, error_code in (
        (faults.respond_with_error_page, "DOWN"),
        (lambda answer: {"members": "none"}, "UNREADABLE"),
    ):
        lms.inject_fault(fault, "members", skip_count=1)
        assert sync_roster(course_fixture) is get_error_message(error_code)
    lms.paging_origin = moodle.origin
    assert (sync_roster(course_fixture), moodle.calls.total(), len(list_student_names(course_fixture))) == (
        get_error_message("ADDRESS"),
        0,
        3,
    )

    lms.paging_origin = None
    assert {heading: len(names) for heading, names in sync_roster(course_fixture).items()} == {
        "Added": 210,
        "Withdrawn": 1,
    }


@only_moodle
def test_a_student_who_arrives_during_a_sync_is_not_held_up_or_withdrawn(course_fixture, connected_lms, lms):
    hang = faults.BlockingFault()

    def delay_response(answer):
        response = answer()
        return hang(lambda: response)

    lms.inject_fault(delay_response, "members")
    thread = start_sync(course_fixture.site, course_fixture.staff)
    assert hang.reached.wait(20)
    connected_lms.enrol_person(course_fixture.add_person("s4"))
    with pytest.raises(ConflictError, match="already"):
        start_sync(course_fixture.site, course_fixture.staff)
    course_fixture.now += SYNC_TIMEOUT
    assert get_sync_changes(course_fixture) is get_error_message("UNFINISHED")  # as after a crash
    hang.released.set()
    thread.join()
    assert (get_sync_changes(course_fixture), len(list_student_names(course_fixture))) == (None, 4)

    connected_lms.update_rows(Context, memberships_url="")
    with pytest.raises(ConflictError, match="does not share"):
        start_sync(course_fixture.site, course_fixture.staff)
