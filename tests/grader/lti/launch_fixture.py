"""An LMS that has registered itself, with a course, a teacher and a student."""

import html
import re
from urllib.parse import urljoin

import sqlalchemy as sa

from exercises.catalogue import load_stored_problem
from grader.lti.outbox_sender import send_due_grades
from grader.lti.registration import create_invitation
from grader.progress.grade_sync import recompute_grades
from grader.storage.models.core import IssuedProblem
from grader.storage.models.lti import Member
from tests.support.fake_lms import BrowserClient
from tests.support.fake_lms.browser_client import parse_forms
from tests.support.helpers import get_correct_answers

HOMEWORK = {"id": "hw", "title": "First homework", "mode": "homework"}
EXAM = {"id": "mid", "title": "Midterm", "mode": "exam", "due": "2099-01-01T12:00", "room_code": "otter"}
KMEANS = {"exercise[1].kind": "kmeans", "exercise[1].preset": "easy", "exercise[1].marks": "10"}


class LmsFixture:
    def __init__(self, site, lms):
        self.site, self.lms = site, lms
        registered = BrowserClient().open(lms.create_registration_url(create_invitation(site, site.config.base_url)))
        assert registered.status_code == 200, registered.text
        self.course = lms.add_course()
        self.teacher = lms.enrol_user(self.course, "teacher", name="Tess Teacher")
        self.ann = lms.enrol_user(self.course, "student", name="Ann Lee", student_id="6601")

    def create_activity(self, fields=HOMEWORK):
        """Build an assignment by Deep Linking, in a browser that keeps no cookies, and return the LMS's link."""
        picker = BrowserClient().open(self.lms.create_picker_url(self.teacher, self.course, data="to come back"))
        browser = BrowserClient(keeps_cookies=False)
        builder = browser.submit(picker, {"action": "new"})
        response = browser.submit(builder, KMEANS | fields | {"action": "save"})
        if digest := re.search(r'name="confirm" value="(\w+)"', response.text):
            response = browser.submit(response, KMEANS | fields | {"confirm": digest[1]})
        assert "Added" in response.text, response.text
        self.course.links[-1].column.published = True
        return self.course.links[-1]

    def launch_activity(self, user, link, browser_client=None, **launch_options):
        return (browser_client or BrowserClient()).open(self.lms.create_launch_url(user, link, **launch_options))

    def list_people(self, user):
        with self.site.database.open_read_session() as session:
            query = sa.select(Member).filter_by(subject=user.sub).order_by(Member.person_id)
            return [member.person for member in session.scalars(query)]

    def count_rows(self, table):
        with self.site.database.open_read_session() as session:
            return session.scalar(sa.text(f"SELECT count(*) FROM {table}"))


def load_correct_answers(site, sheet_url):
    with site.database.open_read_session() as session:
        return get_correct_answers(
            load_stored_problem(session.get(IssuedProblem, int(sheet_url.rpartition("/")[2])).problem)
        )


def send_grades(site):
    recompute_grades(site)
    for thread in send_due_grades(site):
        thread.join()


def get_page_text(page):
    return html.unescape(page.text)


def find_form(page, field):
    return next(form for form in parse_forms(page) if field in form.fields)


def find_link_url(page, text):
    return urljoin(str(page.url), re.search(rf'<a href="([^"]+)"[^>]*>{text}', page.text)[1])
