"""The test course, connected to a course on a fake platform without any launch."""

from datetime import timedelta

import pytest
import sqlalchemy as sa

from grader.courses import queries
from grader.grades.overrides import set_override
from grader.lti import outbox_report, tool_keys
from grader.lti.outbox_sender import send_due_grades
from grader.lti.platforms import add_platform
from grader.progress.grade_sync import recompute_grades
from grader.storage.models.lti import Context, Member, Platform, ResourceLink, SigningKey
from tests.support.course_fixture import SHARED_CLASSROOM_EXERCISE
from tests.support.fake_lms.grade_service import build_service_url

TEN_MARKS = SHARED_CLASSROOM_EXERCISE + "marks = 10"
_tool_key = {}
only_canvas = pytest.mark.parametrize("lms", ["canvas"], indirect=True)
only_moodle = pytest.mark.parametrize("lms", ["moodle"], indirect=True)


def register_platform(site, lms):
    """Register `lms` with `site`. Every test uses the same signing key, since generating one is slow."""
    with site.database.open_write_session() as session:
        if not _tool_key:
            signing_key = tool_keys._generate_key()  # noqa: SLF001
            _tool_key.update(kid=signing_key.kid, private_pem=signing_key.private_pem)
        session.merge(SigningKey(id=1, **_tool_key))
    lms.add_tool(site.config.base_url)
    details = lms.get_registration_details()
    deployment = details.pop("deployment_id")
    return add_platform(site, Platform(**details), [deployment])


class ConnectedLms:
    def __init__(self, site, lms, staff):
        self.site, self.lms, self.staff = site, lms, staff
        self.platform, self.course, self.users = register_platform(site, lms), lms.add_course(), {}
        columns = {"deployment_id": self.course.deployment, "lms_id": self.course.id, "course_id": staff.course.id}
        self.context = self.insert_row(
            Context(platform_id=self.platform.id, memberships_url=lms.build_members_url(self.course), **columns)
        )

    def insert_row(self, row):
        with self.site.database.open_write_session() as session:
            session.add(row)
        return row

    def update_rows(self, table, **values):
        with self.site.database.open_write_session() as session:
            session.execute(sa.update(table).values(values))

    def enrol_person(self, person, role="student"):
        with self.lms.lock:  # a running server's roster sync must not see the user before the member exists
            user = self.users[person.id] = self.lms.enrol_user(self.course, role, name=person.name, email=person.email)
            self.insert_row(Member(person_id=person.id, context_id=self.context.id, subject=user.sub, role=person.role))
        return user

    def add_link(self, assignment, *, names_column=True, **options):
        link = self.lms.add_link(self.course, **options)
        urls = {"line_items_url": build_service_url(self.lms, "line_items", self.course)}
        if link.columns and names_column:
            urls["line_item_url"] = self.build_column_url(link.column)
        columns = {"context_id": self.context.id, "lms_id": link.id, "assignment_id": assignment.id}
        self.insert_row(ResourceLink(scopes=self.lms.tool.scopes, **columns, **urls))
        return link

    def build_column_url(self, column):
        return build_service_url(self.lms, "line_item", self.course, column=column.number)

    def set_marks(self, student, marks, code="hw"):
        exercise = queries.get_assignment_by_id(self.site, self.staff.course, code).exercises[0]
        set_override(self.site, self.staff, student, exercise, marks, "a test")

    def start_sending(self):
        recompute_grades(self.site)
        return send_due_grades(self.site)

    def send_grades(self):
        """Run the background jobs that send grades, once."""
        for thread in self.start_sending():
            thread.join()

    def build_report(self):
        return outbox_report.build_outbox_report(self.site, self.staff)


class ConnectedCourseFixture(ConnectedLms):
    """A course with s1, s2 and s3 on both sides, and the assignment `hw`, whose `link` has a column out of 10."""

    def __init__(self, course_fixture, lms):
        super().__init__(course_fixture.site, lms, course_fixture.staff)
        self.course_fixture = course_fixture
        for student in (course_fixture.s1, course_fixture.s2, course_fixture.s3):
            self.enrol_person(student)
        self.assignment = course_fixture.publish_assignment(exercises=TEN_MARKS)
        self.link = self.add_link(self.assignment)

    def advance_and_send(self, **duration):
        """Advance the clock by `duration`, and send the due grades."""
        self.course_fixture.now += timedelta(**duration)
        self.send_grades()

    def get_lms_grade(self, student, link=None):
        return (link or self.link).column.get_grade(self.users[student.id])

    def list_failures(self):
        return [
            (failure.state, str(failure.reason), [student.code for student in failure.students])
            for activity in self.build_report().activities
            for failure in activity.failures
        ]
