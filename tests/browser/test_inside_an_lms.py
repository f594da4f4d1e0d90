"""In a cross-site frame, with third-party cookies blocked, and with no cookies at all."""

# ruff: noqa: F811 (a test names the fixtures that are imported)
import pytest
from playwright.sync_api import expect

from grader.auth.permissions import Staff
from grader.courses.members import add_student
from grader.lti.outbox_report import list_connected_courses
from grader.lti.registration import create_invitation
from grader.storage.models.core import ExamSession
from tests.grader.lti.conftest import canvas, database_url, http_server, moodle, site  # noqa: F401 (fixtures)
from tests.grader.lti.launch_fixture import EXAM, LmsFixture, load_correct_answers, send_grades
from tests.support.fake_lms import Moodle

CLICK_WHEN_LOADED = """async (control) => {
  if (document.readyState !== "complete") await new Promise((loaded) => addEventListener("load", loaded));
  setTimeout(() => control.click());
}"""
NO_STORAGE = """if (top !== window && location.hostname === "127.0.0.1") {
  Object.defineProperty(document, "cookie", { get: () => "", set() {} });
  Object.defineProperty(window, "sessionStorage", { get() { throw new DOMException("refused"); } });
}"""


class CookieMiddleware:
    """WSGI middleware that records cookies, and sets an ordinary third-party one that the browser must block."""

    def __init__(self, app):
        self.app, self.drops_cookies, self.cookies = app, False, ""

    def __call__(self, environ, start_response):
        self.cookies += environ.get("HTTP_COOKIE", "")
        if self.drops_cookies:  # as in a browser that has no partitioned cookies
            environ.pop("HTTP_COOKIE", None)
        ordinary = ("Set-Cookie", "ordinary=1; Path=/; Secure; SameSite=None")
        return self.app(environ, lambda status, headers: start_response(status, [*headers, ordinary]))


@pytest.fixture
def tool(site, http_server):
    http_server.app = CookieMiddleware(http_server.app)
    return http_server.app


@pytest.fixture
def cookieless(tool):
    """An LMS whose frame has storage but no cookies. Chromium has no such setting, so it is on the tool's own site."""
    tool.drops_cookies = True
    with Moodle(host="127.0.0.1") as lms:
        yield lms


def block_third_party_cookies(page):
    controls = {"enableThirdPartyCookieRestriction": True}
    legacy = {"disableThirdPartyCookieMetadata": True, "disableThirdPartyCookieHeuristics": True}
    devtools = page.context.new_cdp_session(page)
    devtools.send("Network.enable")
    devtools.send("Network.setCookieControls", controls | legacy)


def open_in_frame(page, lms, url):
    page.goto(lms.build_frame_url(url))
    return page.frame_locator("#tool")


def activate_control(frame, name, role="button"):
    """Not with the mouse, whose clicks Chromium drops in another site's frame that has only just appeared."""
    frame.get_by_role(role, name=name, exact=True).first.evaluate(CLICK_WHEN_LOADED)


@pytest.mark.parametrize("name", ["canvas", "cookieless"])
def test_from_registration_to_a_mark(page, site, tool, request, name):
    lms, other = request.getfixturevalue(name), page.context.new_page()
    for tab in (page, other):
        block_third_party_cookies(tab)
    open_in_frame(page, lms, lms.create_registration_url(create_invitation(site, site.config.base_url)))
    page.wait_for_function("heard.some((message) => message.subject === 'org.imsglobal.lti.close')")
    course = lms.add_course()
    teacher, ann = lms.enrol_user(course, "teacher"), lms.enrol_user(course)

    frame = open_in_frame(page, lms, lms.create_picker_url(teacher, course))
    activate_control(frame, "New assignment")
    frame.locator("[name=id]").fill("hw")
    frame.locator("#kind").select_option("kmeans")
    activate_control(frame, "Add an exercise")
    frame.locator(".exercise").wait_for()
    activate_control(frame, "Save the assignment")
    frame.get_by_role("heading", name="Added").wait_for()
    [link] = course.links
    link.column.published = True

    taught = lms.add_course("Statistics")
    staff = open_in_frame(
        other, lms, lms.create_launch_url(lms.enrol_user(taught, "teacher", ann), lms.add_link(taught))
    )
    activate_control(staff, "Course", "link")
    student_client = open_in_frame(page, lms, lms.create_launch_url(ann, link))
    first = student_client.locator(".cell input:not([type])").first
    first.fill("1.5")
    expect(student_client.locator("#saving")).to_have_text("Saved", timeout=20_000)
    answers = load_correct_answers(site, page.frame("tool_content").url)
    student_client.locator("form.sheet").evaluate(
        "(form, answers) => Object.entries(answers).forEach(([id, text]) => (form.elements[id].value = text))", answers
    )
    activate_control(student_client, "Hand in")
    student_client.locator("[data-score]").wait_for()
    send_grades(site)
    assert link.get_score(ann) == 10

    staff.locator("form[action$='/course'] button").first.evaluate(CLICK_WHEN_LOADED)
    staff.get_by_text("The settings are saved.").wait_for()
    [statistics] = [candidate for candidate in list_connected_courses(site) if candidate.title == taught.title]
    add_student(site, Staff(statistics, "test"), "6602", "Bob Wu")
    activate_control(staff, "People", "link")
    with other.expect_download() as download:
        activate_control(staff, "Download sign-in links (CSV)", "link")
    assert "Bob Wu" in download.value.path().read_text()
    assert tool.drops_cookies or "ordinary" not in tool.cookies


def test_with_no_cookies_an_exam_stays_on_one_device_and_a_tab_with_one_student(page, site, tool, cookieless):
    lms_fixture, tool.drops_cookies = LmsFixture(site, lms := cookieless), False
    exam, tool.drops_cookies = lms_fixture.create_activity(EXAM | {"room_code": ""}), True
    frame = open_in_frame(page, lms, lms.create_launch_url(lms_fixture.ann, exam))
    activate_control(frame, "Start the exam")
    frame.locator("#timer").wait_for()
    open_in_frame(page, lms, lms.create_launch_url(lms_fixture.ann, exam)).locator("#timer").wait_for()
    with site.database.open_read_session() as session:
        assert session.query(ExamSession).one().second_device_at is None

    anns, other = page.frame("tool_content").url, lms.add_course("Statistics")
    frame = open_in_frame(page, lms, lms.create_launch_url(lms.enrol_user(other, name="Bob Wu"), lms.add_link(other)))
    frame.get_by_text("Bob Wu").wait_for()
    page.frame("tool_content").evaluate("(url) => setTimeout(() => location.assign(url))", anns)
    frame.locator(".step-failed").get_by_text("You are not signed in here").wait_for()


@pytest.mark.parametrize("name", ["moodle", "canvas"])
def test_a_frame_that_can_keep_nothing_offers_a_new_window(page, site, tool, request, name):
    """Canvas keeps the login's proof for the frame, so there the offer comes after the launch."""
    lms_fixture = LmsFixture(site, lms := request.getfixturevalue(name))
    page.context.add_init_script(NO_STORAGE)
    tool.drops_cookies = True
    frame = open_in_frame(page, lms, lms.create_launch_url(lms_fixture.ann, lms.add_link(lms_fixture.course)))
    offer = frame.get_by_role("link" if name == "moodle" else "button", name="Open in a new window")
    offer.wait_for()
    tool.drops_cookies = False
    with page.context.expect_page() as opened:
        offer.evaluate(CLICK_WHEN_LOADED)
    opened.value.get_by_text("Ann Lee").wait_for()
