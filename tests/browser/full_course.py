from datetime import UTC, datetime, timedelta
from random import Random
from zoneinfo import ZoneInfo

import pytest
import sqlalchemy as sa

from exercises.catalogue import load_stored_problem
from exercises.simulation.students import StudentProfile, simulate_answers
from grader.auth.sign_in_links import build_link_url
from grader.courses.queries import get_assignment_by_id
from grader.storage.models.core import Mark
from grader.storage.models.lti import Member
from tests.grader.lti.connected_lms import ConnectedLms
from tests.support.course_fixture import KMEANS, TIMEZONE, CourseFixture


class FullCourse(CourseFixture):
    """Course `dm` on the real clock, with enough in it that no page is empty."""

    def __init__(self, site, lms):
        with pytest.MonkeyPatch.context() as patch:
            super().__init__(site, None, patch)
        self.url = site.config.base_url
        due = f"due = {datetime.now(UTC).astimezone(ZoneInfo(TIMEZONE)) + timedelta(days=3):%Y-%m-%dT%H:%M:%S}\n"
        self.publish_assignment('title = "Homework 1: k-means and the rest"\nattempts = 3\n' + due, KMEANS * 2)
        self.publish_assignment('title = "Practice"\nmode = "practice"', code="drill")
        self.publish_assignment('title = "Midterm"\nmode = "exam"\nminutes = 60\n' + due, code="exam")
        self.publish_assignment('title = "Final"\nmode = "exam"\nroom_code = "owl"\n' + due, code="final")
        problem = load_stored_problem(self.issue_problem(self.s1).problem)
        answers_with_error = simulate_answers(problem, StudentProfile(slip="round1.A1.d1"), Random(0))
        for student in (self.s1, self.s2):  # the second has copied the first
            self.submit_answers(student, answers_with_error)
        self.submit_answers(self.s1, self.get_correct_answers(self.s1, "drill") | {"round1.A1.d1": "77"}, "drill")
        with site.database.open_write_session() as session:  # so that a regrade has something to change
            last = session.scalar(sa.select(Mark).order_by(*(key.desc() for key in sa.inspect(Mark).primary_key)))
            last.score = 0.5
        connection = ConnectedLms(site, lms, self.staff)
        connection.add_link(get_assignment_by_id(site, self.course, "final"))
        # A possible duplicate who awaits approval. With `dropped`, the server's roster sync leaves them alone.
        claims = {"subject": "s3", "asserted_id": "s2", "requested_role": "assistant", "dropped": True}
        connection.insert_row(Member(person_id=self.s3.id, context_id=connection.context.id, role="student", **claims))
        self.picker_url = lms.create_picker_url(connection.enrol_person(self.instructor, "teacher"), connection.course)

    def get_sign_in_link(self, person):
        return build_link_url(self.site, person, self.url)

    def get_sheet_path(self, code, person=None):
        return f"/courses/dm/sheets/{self.issue_problem(person or self.s1, code).id}"
