"""An LMS is given no draft, and no imported mark before its release."""

from grader.assignments.publication import build_problem_set, publish_set
from grader.auth.permissions import Staff
from grader.courses.queries import get_assignment_by_id
from tests.grader.lti.connected_lms import only_moodle
from tests.grader.lti.launch_fixture import get_page_text
from tests.support.fake_lms import BrowserClient


@only_moodle
def test_imported_marks_are_sent_at_their_release(course_fixture, connected_lms, grader):
    grader("import-marks", "dm", "mid", "-", "--out-of", 10, stdin="student_id,mark\ns1,7")
    link = connected_lms.add_link(get_assignment_by_id(course_fixture.site, course_fixture.course, "mid"))
    connected_lms.advance_and_send(days=1)
    assert link.column.grades == {}
    grader("release", "dm", "mid")
    connected_lms.send_grades()
    assert connected_lms.get_lms_grade(course_fixture.s1, link).score == 7


@only_moodle
def test_a_draft_cannot_be_picked_or_launched_by_a_student(site, lms_fixture):
    link = lms_fixture.create_activity()
    lms_fixture.launch_activity(lms_fixture.teacher, link)
    staff = Staff.from_person(lms_fixture.list_people(lms_fixture.teacher)[0])
    publish_set(
        site, staff, build_problem_set(get_assignment_by_id(site, staff.course, "hw")), is_draft=True, confirmation=True
    )

    launch = lms_fixture.launch_activity(lms_fixture.ann, link)
    assert launch.status_code == 403 and "First homework" not in get_page_text(launch)
    assert "only staff can see" in get_page_text(lms_fixture.launch_activity(lms_fixture.teacher, link))
    browser = BrowserClient()
    picker = browser.open(lms_fixture.lms.create_picker_url(lms_fixture.teacher, lms_fixture.course))
    assert "First homework" not in get_page_text(picker)
    assert browser.submit(picker, {"assignment": "hw"}).status_code == 404
