"""One LMS course is one course: joining, deployments, reconnecting, and its time zone."""

from datetime import UTC, datetime

import pytest
import sqlalchemy as sa

from grader.auth.permissions import Staff
from grader.common.errors import ConflictError
from grader.courses import queries
from grader.lti.course_join import join_courses
from grader.lti.registration import create_invitation
from grader.storage.models.lti import Context
from tests.conftest import database_url  # noqa: F401 (both databases)
from tests.grader.lti.conftest import get_tool_time
from tests.grader.lti.connected_lms import TEN_MARKS, only_canvas, only_moodle
from tests.grader.lti.launch_fixture import HOMEWORK, KMEANS, LmsFixture, find_form, get_page_text, send_grades
from tests.grader.lti.people_helpers import (
    accept_consequences,
    advance_clock,
    build_link,
    get_staff,
    list_student_ids,
    only_sqlite,
    submit_correct_answers,
    sync_roster,
)
from tests.support.fake_lms import BrowserClient


def open_picker(lms_fixture, user=None):
    return BrowserClient().open(lms_fixture.lms.create_picker_url(user or lms_fixture.teacher, lms_fixture.course))


def renew_registration(lms_fixture):
    site, lms = lms_fixture.site, lms_fixture.lms
    assert (
        BrowserClient().open(lms.create_registration_url(create_invitation(site, site.config.base_url))).status_code
        == 200
    )
    lms.deploy_tool(lms_fixture.course, lms.tool)


@only_sqlite
def test_an_existing_course_is_joined_from_the_picker(site, course_fixture, lms_fixture):
    course_fixture.publish_assignment(exercises=TEN_MARKS)
    course_fixture.submit_answers(course_fixture.s1, course_fixture.get_correct_answers(course_fixture.s1))
    lms_fixture.ann.student_id, browser = "s1", BrowserClient(keeps_cookies=False)
    form = find_form(open_picker(lms_fixture), "link")
    sync_roster(lms_fixture)
    for link, status in (
        (build_link(site, course_fixture.s1), 403),
        (build_link(site, course_fixture.assistant), 403),
        ("dm", 401),
    ):
        assert browser.submit(form, {"link": link}).status_code == status
    preview = browser.submit(form, {"link": build_link(site, course_fixture.instructor)})
    assert lms_fixture.count_rows("courses") == 2
    assert "now opens" in get_page_text(accept_consequences(browser, preview, "link"))

    BrowserClient().submit(open_picker(lms_fixture), {"assignment": "hw"})
    [activity] = lms_fixture.course.links
    activity.column.published = True
    assert 'data-score="1.0"' in lms_fixture.launch_activity(lms_fixture.ann, activity).text
    send_grades(site)
    assert activity.get_score(lms_fixture.ann) == 10
    assert (lms_fixture.count_rows("courses"), list_student_ids(site, course_fixture.course)) == (1, ["s1", "s2", "s3"])


@only_moodle
def test_a_join_moves_the_work_and_activities_of_the_lms_course(site, course_fixture, lms_fixture, grader):
    course_fixture.publish_assignment(exercises=TEN_MARKS)
    opened, unopened = lms_fixture.create_activity(), lms_fixture.create_activity(HOMEWORK | {"id": "second"})
    newcomer, lms_fixture.ann.student_id = lms_fixture.lms.enrol_user(lms_fixture.course, student_id="6699"), "s2"
    for user in (lms_fixture.ann, newcomer):
        submit_correct_answers(lms_fixture, user, opened)
    arguments = ("lms", "join", course_fixture.course.id, get_staff(lms_fixture).course.id)
    preview = grader(*arguments)
    assert (preview.exit_code, "hw → hw-2" in preview.output, lms_fixture.count_rows("courses")) == (1, True, 2)
    assert grader(*arguments, "--yes").exit_code == 0

    assert list_student_ids(site, course_fixture.course) == ["6699", "s1", "s2", "s3"]
    assert course_fixture.get_score(course_fixture.s2, "hw-2") == 1
    submit_correct_answers(lms_fixture, newcomer, unopened)
    assert 'data-score="1.0"' in lms_fixture.launch_activity(lms_fixture.ann, opened).text
    send_grades(site)
    assert [opened.get_score(lms_fixture.ann), opened.get_score(newcomer), unopened.get_score(newcomer)] == [10] * 3
    assert [assignment.code for assignment in queries.list_assignments(site, course_fixture.course)] == [
        "hw",
        "hw-2",
        "second",
    ]


@only_moodle
@only_sqlite
def test_a_join_matches_neither_of_two_users_who_claim_one_id(site, course_fixture, lms_fixture):
    link = lms_fixture.lms.add_link(lms_fixture.course)
    claimants = [lms_fixture.lms.enrol_user(lms_fixture.course, student_id="s1") for _ in range(2)]
    for user in (lms_fixture.teacher, *claimants):
        lms_fixture.launch_activity(user, link)
    join_courses(site, get_staff(lms_fixture), course_fixture.staff, True)
    assert [person.code[:4] for user in claimants for person in lms_fixture.list_people(user)] == ["lms-"] * 2


@only_canvas
@only_sqlite
def test_a_connected_course_cannot_be_joined_to_another_lms_course(site, lms_fixture, lms):
    other_course = lms.add_course("Statistics")
    lms.enrol_user(other_course, "teacher", lms_fixture.teacher)
    for course in (lms_fixture.course, other_course):
        lms_fixture.launch_activity(lms_fixture.teacher, lms.add_link(course))
    first, second = map(Staff.from_person, lms_fixture.list_people(lms_fixture.teacher))
    for source in (first, second):
        with pytest.raises(ConflictError, match="connected to an LMS course already"):
            join_courses(site, source, first, True)
    assistant = lms.enrol_user(lms_fixture.course, "assistant")
    assert 'name="joining"' not in open_picker(lms_fixture, assistant).text


@only_canvas
@only_sqlite
def test_a_second_deployment_opens_the_same_course(site, lms_fixture, lms):
    link = lms_fixture.create_activity()
    submit_correct_answers(lms_fixture, lms_fixture.ann, link)
    lms.deploy_tool(lms_fixture.course, lms.tool, is_new_deployment=True)
    assert 'data-score="1.0"' in lms_fixture.launch_activity(lms_fixture.ann, link).text
    assert (lms_fixture.count_rows("courses"), len(lms_fixture.list_people(lms_fixture.ann))) == (1, 1)


@only_canvas
def test_a_course_that_an_earlier_release_split_launches_until_it_is_joined(site, course_fixture, lms_fixture, lms):
    link = lms_fixture.create_activity()
    submit_correct_answers(lms_fixture, lms_fixture.ann, link)
    course_fixture.publish_assignment(exercises=TEN_MARKS, code="later")
    lms.deploy_tool(lms_fixture.course, lms.tool, is_new_deployment=True)
    with site.database.open_write_session() as session:
        platform_id = session.scalar(sa.select(Context.platform_id))
        key = {
            "platform_id": platform_id,
            "lms_id": lms_fixture.course.id,
            "deployment_id": lms_fixture.course.deployment,
        }
        session.add(Context(course_id=course_fixture.course.id, **key))
    second_link = lms.add_link(lms_fixture.course, custom={"assignment": "later"})
    assert "/courses/dm/" in lms_fixture.launch_activity(lms_fixture.ann, second_link).url.path

    browser = BrowserClient()
    accept_consequences(browser, browser.submit(find_form(open_picker(lms_fixture), "joining")), "link")
    assert (lms_fixture.count_rows("courses"), len(lms_fixture.list_people(lms_fixture.ann))) == (1, 1)
    assert [lms_fixture.launch_activity(lms_fixture.ann, activity).status_code for activity in (link, second_link)] == [
        200,
        200,
    ]
    assert lms_fixture.count_rows("submissions") == 1


def test_a_new_registration_offers_to_reconnect(site, lms_fixture, lms, browser_client, monkeypatch):
    link, old_tool, lms_fixture.ann.student_id = lms_fixture.create_activity(), lms.tool, ""
    submit_correct_answers(lms_fixture, lms_fixture.ann, link)
    [student] = lms_fixture.list_people(lms_fixture.ann)
    renew_registration(lms_fixture)
    assert "must open it first" in lms_fixture.launch_activity(lms_fixture.ann, link).text
    new_teacher = lms.enrol_user(lms_fixture.course, "teacher")
    offer = lms_fixture.launch_activity(new_teacher, link)
    assert "Reconnect" not in offer.text
    assert browser_client.submit(find_form(offer, "joining"), {"link": ""}).status_code == 403

    offer = lms_fixture.launch_activity(lms_fixture.teacher, link)
    accept_consequences(browser_client, browser_client.submit(find_form(offer, "joining")), "link")
    assert 'data-score="1.0"' in lms_fixture.launch_activity(lms_fixture.ann, link).text
    assert ([person.id for person in lms_fixture.list_people(lms_fixture.ann)], lms_fixture.count_rows("courses")) == (
        [student.id],
        1,
    )
    advance_clock(monkeypatch, seconds=2)
    send_grades(site)
    assert link.get_score(lms_fixture.ann) == 10

    lms.deploy_tool(lms_fixture.course, old_tool)
    assert (
        "earlier registration" in lms_fixture.launch_activity(lms_fixture.ann, link).text,
        lms_fixture.count_rows("courses"),
    ) == (True, 1)


@only_canvas
@only_sqlite
def test_another_lms_with_the_same_issuer_and_ids_cannot_reconnect(site, lms_fixture, lms, browser_client):
    lms_fixture.create_activity()
    with type(lms)("second", clock=get_tool_time) as second_lms:
        other = LmsFixture(site, second_lms)
        other.course.id, other.teacher.sub = lms_fixture.course.id, lms_fixture.teacher.sub
        picker = open_picker(other)
    assert "Reconnect" not in picker.text
    assert browser_client.submit(find_form(picker, "joining"), {"link": ""}).status_code == 403


@only_moodle
@only_sqlite
def test_the_instructor_is_asked_for_the_time_zone_that_moodle_does_not_give(site, lms_fixture, browser_client):
    lms_fixture.ann.timezone = "America/Lima"
    lms_fixture.launch_activity(lms_fixture.ann, lms_fixture.lms.add_link(lms_fixture.course))
    builder = browser_client.submit(open_picker(lms_fixture), {"action": "new"})
    fields = KMEANS | HOMEWORK | {"due": "2090-01-01T12:00", "action": "save"}
    question = browser_client.submit(builder, fields)
    assert (question.status_code, "gave no time zone" in question.text, lms_fixture.count_rows("assignments")) == (
        409,
        True,
        0,
    )
    assert 'name="timezone"' in question.text
    assert browser_client.submit(builder, fields | {"timezone": "Mars"}).status_code == 422

    assert "Added" in browser_client.submit(builder, fields | {"timezone": "Asia/Bangkok"}).text
    homework = queries.get_assignment_by_id(site, get_staff(lms_fixture).course, "hw")
    assert homework.rules.due == datetime(2090, 1, 1, 5, tzinfo=UTC)
    assert 'name="timezone"' not in browser_client.submit(open_picker(lms_fixture), {"action": "new"}).text
