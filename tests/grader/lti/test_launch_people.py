"""Who a launch signs in, as what, and where that holds."""

from datetime import UTC, datetime, timedelta

import pytest
import sqlalchemy as sa

from grader.assignments.extensions import set_extension
from grader.auth.permissions import Staff
from grader.common import clock
from grader.courses import members
from grader.courses import queries as courses
from grader.lti import platforms, tool_keys
from grader.lti.claims import LTI
from grader.lti.platform_keys import refresh_keys
from grader.submissions import problem_instances
from tests.grader.lti.conftest import get_tool_time
from tests.grader.lti.launch_fixture import (
    EXAM,
    HOMEWORK,
    LmsFixture,
    find_form,
    find_link_url,
    get_page_text,
    load_correct_answers,
)
from tests.support.fake_lms import BrowserClient


@pytest.fixture
def canvas_fixture(site, canvas):
    return LmsFixture(site, canvas)


def test_people_of_two_institutions_are_never_matched(site, lms_fixture):
    with type(lms_fixture.lms)("second", clock=get_tool_time) as second:
        other = LmsFixture(site, second)
        other.ann.sub, other.ann.email, other.course.id = (
            lms_fixture.ann.sub,
            lms_fixture.ann.email,
            lms_fixture.course.id,
        )
        twin = lms_fixture.lms.enrol_user(lms_fixture.course, email=lms_fixture.ann.email, student_id="6601")
        for fixture, user in (
            (lms_fixture, lms_fixture.ann),
            (other, other.ann),
            (lms_fixture, twin),
            (lms_fixture, lms_fixture.ann),
        ):
            assert fixture.launch_activity(user, fixture.lms.add_link(fixture.course)).status_code == 200
    assert (lms_fixture.count_rows("courses"), lms_fixture.count_rows("people")) == (2, 3)


def test_a_launch_needs_no_name_or_email_and_gives_the_language(canvas_fixture):
    canvas_fixture.lms.tool.shares_names = canvas_fixture.lms.tool.shares_emails = False
    canvas_fixture.ann.locale, link = "zh-TW", canvas_fixture.lms.add_link(canvas_fixture.course)
    canvas_fixture.launch_activity(canvas_fixture.ann, link)
    [first] = canvas_fixture.list_people(canvas_fixture.ann)
    assert first.name.startswith("lms-")
    assert first.lms_language == "zh-TW"
    canvas_fixture.launch_activity(canvas_fixture.ann, link, claims={"name": "Ann\0\n<b>"})
    assert [(person.id, person.name) for person in canvas_fixture.list_people(canvas_fixture.ann)] == [
        (first.id, "Ann <b>")
    ]


def test_canvas_roles(canvas_fixture):
    exam, roles = canvas_fixture.create_activity(EXAM), {}
    for name in ("student who teaches elsewhere", "test student", "assistant", "designer", "observer"):
        user = canvas_fixture.lms.enrol_user(canvas_fixture.course, name)
        status = canvas_fixture.launch_activity(user, exam).status_code
        roles[name] = status, [person.role for person in canvas_fixture.list_people(user)]
        if name == "assistant":
            picker = BrowserClient().open(canvas_fixture.lms.create_picker_url(user, canvas_fixture.course))
            assert "Midterm" not in picker.text
            assert BrowserClient().submit(picker, {"assignment": "mid"}).status_code == 403
    assert list(roles.values()) == [(200, ["student"])] * 2 + [(200, ["assistant"])] * 2 + [(403, [])]


def test_two_courses_and_two_roles_in_one_browser(site, moodle, browser_client):
    lms_fixture = LmsFixture(site, moodle)
    lms_fixture.teacher.timezone = "Asia/Bangkok"
    link, second = lms_fixture.create_activity(), moodle.add_course("Statistics")
    moodle.enrol_user(second, "teacher", lms_fixture.teacher)
    teaching = lms_fixture.launch_activity(lms_fixture.teacher, link, browser_client)
    elsewhere = lms_fixture.launch_activity(lms_fixture.teacher, moodle.add_link(second), browser_client)
    moodle.enrol_user(lms_fixture.course, "teacher as student", lms_fixture.teacher)
    sheet = lms_fixture.launch_activity(lms_fixture.teacher, link, browser_client)
    assert {person.course.timezone for person in lms_fixture.list_people(lms_fixture.teacher)} == {"Asia/Bangkok"}

    answers = load_correct_answers(site, str(sheet.url)) | {"action": "autosave"}
    assert browser_client.submit(find_form(sheet, "cells"), answers).json()["cells"].keys() == answers.keys() - {
        "action"
    }
    for page in (teaching, elsewhere, sheet):
        assert browser_client.open(str(page.url)).status_code == 200
        assert BrowserClient().open(str(page.url)).status_code == 401  # a pasted address signs nobody in
    assert browser_client.open(str(teaching.url).replace("/instructor/", "/student/")).status_code == 403
    assert browser_client.open(str(teaching.url).replace("/lms/instructor", "")).status_code == 401

    browser_client.submit(find_form(teaching, "csrf_token"))  # signs out
    assert [browser_client.open(str(page.url)).status_code for page in (teaching, elsewhere, sheet)] == [401, 200, 200]


def test_a_pass_costs_one_query_and_ends_when_its_student_is_withdrawn(site, canvas_fixture, browser_client):
    link, queries = canvas_fixture.lms.add_link(canvas_fixture.course), []
    page = canvas_fixture.launch_activity(canvas_fixture.ann, link, browser_client)
    sa.event.listen(site.database.engine, "checkout", lambda sqlite, *_: sqlite.set_trace_callback(queries.append))
    assert browser_client.open(f"{page.url}staff/people").status_code == 403
    assert sum(query.startswith("SELECT") for query in queries) == 1

    [ann] = canvas_fixture.list_people(canvas_fixture.ann)
    members.withdraw_student(site, Staff(ann.course, "test"), ann)
    assert browser_client.open(str(page.url)).status_code == 401
    assert "has been ended" in canvas_fixture.launch_activity(canvas_fixture.ann, link).text


def test_only_pages_in_an_lms_can_be_framed(site, canvas_fixture, browser_client):
    def get_frame_ancestors(page):
        return page.headers["Content-Security-Policy"].partition("frame-ancestors ")[2]

    link, base = canvas_fixture.lms.add_link(canvas_fixture.course), site.config.base_url
    assert get_frame_ancestors(canvas_fixture.launch_activity(canvas_fixture.ann, link)) == "https: http:"
    assert get_frame_ancestors(browser_client.open(base)) == "'none'"
    assert browser_client.open(f"{base}/lms/student/healthz").status_code == 404
    platforms.update_platform(site, 1, [], [], ["https://canvas.example.edu/courses"])
    page = canvas_fixture.launch_activity(canvas_fixture.ann, link, browser_client)
    assert (
        get_frame_ancestors(page)
        == get_frame_ancestors(browser_client.open(find_link_url(page, "Data mining")))
        == "https://canvas.example.edu"
    )


def test_homework_follows_a_students_own_due_time_in_canvas(site, canvas_fixture):
    link = canvas_fixture.create_activity(HOMEWORK | {"due": "2090-01-01T12:00"})
    assignment_due, other_value, extended = (datetime(year, 1, 1, 12, tzinfo=UTC) for year in (2090, 2091, 2092))

    def launch_for_due_time():
        canvas_fixture.launch_activity(canvas_fixture.ann, link)
        return problem_instances.load_current_progress(site, ann, homework.exercises[0]).policy.due

    canvas_fixture.launch_activity(canvas_fixture.ann, link)
    [ann] = canvas_fixture.list_people(canvas_fixture.ann)
    homework, staff = courses.get_assignment_by_id(site, ann.course, "hw"), Staff(ann.course, "test")
    assert datetime.fromisoformat(link.due[None]) == assignment_due
    link.due[canvas_fixture.ann] = other_value.isoformat()
    assert launch_for_due_time() == other_value
    set_extension(site, staff, ann, homework, due=extended)
    assert launch_for_due_time() == extended
    set_extension(site, staff, ann, homework)
    assert problem_instances.load_current_progress(site, ann, homework.exercises[0]).policy.due == other_value
    link.due.clear()
    assert (launch_for_due_time(), canvas_fixture.count_rows("allowances")) == (assignment_due, 0)


def test_a_link_that_has_lost_its_custom_parameters_still_opens_its_assignment(canvas_fixture):
    assert (
        "/sheets/"
        in canvas_fixture.launch_activity(
            canvas_fixture.ann, canvas_fixture.create_activity(), claims={LTI + "custom": None}
        ).url.path
    )


def test_keys_rotate_on_both_sides(site, canvas_fixture, monkeypatch):
    lms, link = canvas_fixture.lms, canvas_fixture.create_activity()
    [old] = tool_keys.build_key_set(site)["keys"]
    new = tool_keys.rotate_signing_key(site)
    assert [key["kid"] for key in tool_keys.build_key_set(site)["keys"]] == [new, old["kid"]]
    lms.keys.rotate_key()
    lms.keys.includes_algorithm = False
    canvas_fixture.create_activity(EXAM)
    assert canvas_fixture.launch_activity(canvas_fixture.ann, link).status_code == 200
    assert lms.calls["jwks"] == 2

    later = clock.now() + timedelta(hours=2)
    monkeypatch.setattr("grader.common.clock.now", lambda: later)
    lms.keys.published = ["key-2"]
    refresh_keys(site)
    monkeypatch.setattr(lms.keys, "build_key_set", lambda: {"keys": []})
    lms.keys.published = ["key-1"]  # withdrawn, and yet it signs
    assert "does not list" in get_page_text(canvas_fixture.launch_activity(canvas_fixture.ann, link))


@pytest.mark.parametrize(("marks", "max_marks"), [("20", 20), ("7.5", 100), ("150", 100)])
def test_moodle_is_given_a_maximum_that_its_form_takes(site, moodle, marks, max_marks):
    assert LmsFixture(site, moodle).create_activity(HOMEWORK | {"exercise[1].marks": marks}).column.maximum == max_marks


def test_the_picker_can_choose_again_or_cancel(canvas_fixture):
    first = canvas_fixture.create_activity()
    for fields in ({"assignment": "hw"}, {"action": "cancel"}):
        picker = BrowserClient().open(
            canvas_fixture.lms.create_picker_url(canvas_fixture.teacher, canvas_fixture.course)
        )
        assert BrowserClient().submit(picker, fields).url.host == "localhost"
    assert [link.custom for link in canvas_fixture.course.links] == [first.custom] * 2
    assert canvas_fixture.lms.rejections == []


def test_a_link_with_no_column_leaves_the_due_time_alone(site, canvas_fixture):
    link = canvas_fixture.create_activity(HOMEWORK | {"due": "2090-01-01T12:00"})
    link.due[None] = "2091-01-01T12:00:00Z"
    canvas_fixture.launch_activity(canvas_fixture.ann, link)
    canvas_fixture.launch_activity(
        canvas_fixture.ann, canvas_fixture.lms.add_link(canvas_fixture.course, maximum=None, custom=link.custom)
    )
    [ann] = canvas_fixture.list_people(canvas_fixture.ann)
    homework = courses.get_assignment_by_id(site, ann.course, "hw")
    assert problem_instances.load_current_progress(site, ann, homework.exercises[0]).policy.due.year == 2091


def test_a_launch_signs_out_whoever_used_the_browser_before(canvas_fixture, browser_client):
    lms, link, other = (
        canvas_fixture.lms,
        canvas_fixture.lms.add_link(canvas_fixture.course),
        canvas_fixture.lms.add_course("Statistics"),
    )
    for user, other_link in ((canvas_fixture.teacher, link), (lms.enrol_user(other), lms.add_link(other))):
        other_value = canvas_fixture.launch_activity(user, other_link, browser_client)
        assert canvas_fixture.launch_activity(canvas_fixture.ann, link, browser_client).status_code == 200
        assert browser_client.open(str(other_value.url)).status_code == 401


def test_a_pass_does_not_run_out_in_an_exam(canvas_fixture, browser_client, monkeypatch):
    course_page = canvas_fixture.launch_activity(
        canvas_fixture.ann, canvas_fixture.create_activity(EXAM), browser_client
    )

    def advance_token_clock(hours):
        monkeypatch.setattr("itsdangerous.TimestampSigner.get_timestamp", lambda _: int(get_tool_time()) + hours * 3600)

    advance_token_clock(23)
    sheet = browser_client.submit(find_form(course_page, "room_code"), {"room_code": EXAM["room_code"]})
    advance_token_clock(25)
    assert browser_client.submit(find_form(sheet, "cells"), {"action": "save"}).status_code == 200
    advance_token_clock(48)
    assert browser_client.open(str(sheet.url)).status_code == 401


def test_the_solution_waits_for_a_due_time_that_only_canvas_has(canvas_fixture, browser_client):
    link = canvas_fixture.create_activity(HOMEWORK)
    link.due[None] = "2091-01-01T12:00:00Z"
    sheet = canvas_fixture.launch_activity(canvas_fixture.ann, link, browser_client)
    assert "data-score" in browser_client.submit(find_form(sheet, "cells"), {"action": "as-it-is"}).text
    assert browser_client.open(f"{sheet.url}/solution").status_code == 403
    link.due[None] = "2021-01-01T12:00:00Z"
    canvas_fixture.launch_activity(canvas_fixture.ann, link, browser_client)
    assert browser_client.open(f"{sheet.url}/solution").status_code == 200
