"""The staff's LMS page, and `grader lms sync`."""

import pytest

from grader.web.staff import lms as lms_page
from tests.grader.lti.connected_lms import TEN_MARKS, ConnectedCourseFixture, only_canvas
from tests.support.pages import Page, get_page

PAGE = "/courses/dm/staff/lms"


@pytest.fixture
def post_action(course_fixture):
    def post_form(person, action, **fields):
        client = course_fixture.create_client(person)
        token = {"csrf_token": get_page(client, "/courses/dm/").fields["csrf_token"]}
        return Page(client.post(f"{PAGE}/{action}", data=token | fields, follow_redirects=True))

    return post_form


def test_the_tab_is_only_for_a_course_that_has_an_lms(course_fixture, moodle, grader):
    client = course_fixture.create_client(course_fixture.instructor)
    assert PAGE not in get_page(client, "/courses/dm/staff/people").html
    assert get_page(client, PAGE).status == 404
    assert "not connected" in grader("lms", "sync", "dm").stderr
    ConnectedCourseFixture(course_fixture, moodle)
    assert PAGE in get_page(client, "/courses/dm/staff/people").html


@only_canvas
def test_staff_see_why_and_send_again(course_fixture, connected_lms, lms, post_action, monkeypatch):
    monkeypatch.setattr(lms_page, "ROSTER_WAIT_SECONDS", 30)
    connected_lms.add_link(
        course_fixture.publish_assignment('title = "Surprise"\nmode = "exam"\ndue = "2027-04-01"', TEN_MARKS, "exam")
    )
    lms.inject_fault(lambda answer: ({"errors": {"message": "<b>unpublished</b>"}}, 422), "scores")
    connected_lms.set_marks(course_fixture.s1, 4)
    connected_lms.send_grades()
    page = get_page(course_fixture.create_client(course_fixture.assistant), PAGE)
    for expected_text in (
        "1 grade could not be sent",
        "is not published in the LMS",
        "422 <b>unpublished</b>",
        "Name of s1",
    ):
        assert expected_text in page.text
    assert "Surprise" not in page.text
    assert [post_action(course_fixture.assistant, action).status for action in ("resend/2", "resend/9", "roster")] == [
        404,
        404,
        403,
    ]
    assert post_action(course_fixture.assistant, "resend/1", sent_too="yes").status == 403
    assert post_action(course_fixture.s1, "resend").status == 403

    assert "1 grade will be sent again" in post_action(course_fixture.assistant, "resend/1").text
    connected_lms.advance_and_send(seconds=1)
    assert connected_lms.get_lms_grade(course_fixture.s1).score == 4
    lms.enrol_user(connected_lms.course, name="New Comer")
    page = post_action(course_fixture.instructor, "roster")
    for expected_text in ("Nothing is waiting", "Added 1 student New Comer", "sent when you release it"):
        assert expected_text in page.text


@only_canvas
def test_the_command(course_fixture, connected_lms, lms, grader):
    connected_lms.link.column.published = False
    connected_lms.set_marks(course_fixture.s1, 4)
    failed = grader("lms", "sync")
    assert (failed.exit_code, "not published" in failed.stdout, "s1" in failed.stdout) == (1, True, True)

    connected_lms.link.column.published = True
    connected_lms.advance_and_send(seconds=1)
    lms.enrol_user(connected_lms.course, name="New Comer")
    result = grader("lms", "sync", "dm", "--resend", "--roster")
    assert (result.exit_code, "New Comer" in result.stdout, connected_lms.get_lms_grade(course_fixture.s1).score) == (
        0,
        True,
        4,
    )
