"""A course to test on, with a clock that the test sets."""

import tomllib
from datetime import datetime
from zoneinfo import ZoneInfo

import sqlalchemy as sa

from exercises.catalogue import load_stored_problem
from grader.assignments.publication import publish_set, read_course_set
from grader.auth.permissions import Staff
from grader.courses import queries
from grader.courses.lifecycle import build_course, create_course
from grader.grades.gradebook import load_gradebook
from grader.storage.models.core import Person
from grader.storage.models.lti import Context, Platform
from grader.submissions import attempts, exam_sessions, problem_instances, service
from tests.support.helpers import ROOT, get_correct_answers
from tests.support.pages import get_page, submit_form

TIMEZONE = "America/New_York"
KMEANS = '[[exercise]]\nkind = "kmeans"\npreset = "easy"\n'
SHARED_CLASSROOM_EXERCISE = '[[exercise]]\nproblem = "classroom.json"\n'


def submit_answers(site, issued, answers, idempotency_key=""):
    """Mark `answers` and submit them for the owner of `issued`."""
    return service.submit_answers(
        site, issued, answers, attempts.mark_answers(issued, answers).result, idempotency_key
    ).attempt


class CourseFixture:
    """Course `dm`, with students s1, s2 and s3, an instructor and an assistant. It begins on 1 March 2027 at noon."""

    def __init__(self, site, create_client, monkeypatch):
        self.site, self.create_client = site, create_client
        monkeypatch.setattr("grader.common.clock.now", lambda: self.now)
        self.set_clock("2027-03-01 12:00")
        self.instructor = create_course(site, build_course("dm", "Data mining", TIMEZONE), "The instructor")
        self.course, self.staff = self.instructor.course, Staff.from_person(self.instructor)
        self.assistant = self.add_person("ta", role="assistant")
        self.s1, self.s2, self.s3 = map(self.add_person, ("s1", "s2", "s3"))

    def set_clock(self, local_time):
        self.now = datetime.fromisoformat(local_time).replace(tzinfo=ZoneInfo(TIMEZONE)).astimezone(ZoneInfo("UTC"))

    def add_person(self, code, name=None, role="student"):
        person = Person(course_id="dm", role=role, code=code, name=name or f"Name of {code}")
        with self.site.database.open_write_session() as session:
            session.add(person)
        return self.reload_person(person)

    def reload_person(self, person):
        return queries.get_person(self.site, self.course, person.id)

    def publish_assignment(self, rules="", exercises=KMEANS, code="hw", is_draft=False):
        """Publish lines of TOML, accepting any consequences."""
        data = tomllib.loads(f'id = "{code}"\n{rules}\n{exercises}')
        problem_set = read_course_set(
            self.site, self.course, data, lambda name: (ROOT / "examples" / name).read_bytes()
        )
        return publish_set(self.site, self.staff, problem_set, is_draft=is_draft, confirmation=True).assignment

    def issue_problem(self, person, code="hw", number=1):
        assignment = queries.get_assignment_by_id(self.site, self.course, code)
        exam_sessions.start_exam(self.site, person, assignment, assignment.rules.room_code or "", "test")
        return problem_instances.issue_problem(self.site, person, queries.get_exercise_by_number(assignment, number))

    def get_correct_answers(self, person, code="hw", number=1):
        return get_correct_answers(load_stored_problem(self.issue_problem(person, code, number).problem))

    def submit_answers(self, person, answers, code="hw", number=1):
        """Submit `answers` through the service layer."""
        return submit_answers(self.site, self.issue_problem(person, code, number), answers)

    def get_sheet_page(self, person, code="hw", number=1):
        return get_page(self.create_client(person), f"/courses/dm/assignments/{code}/exercises/{number}")

    def post_form(self, person, page, fields):
        return submit_form(self.create_client(person), page, fields)

    def get_score(self, person, code="hw", number=1):
        assignment = queries.get_assignment_by_id(self.site, self.course, code)
        return load_gradebook(self.site, self.staff).get_progress(person, assignment.exercises[number - 1]).score

    def connect_lms(self):
        """Connect the course to a platform that is never called."""
        urls = dict.fromkeys(("issuer", "auth_url", "token_url", "jwks_url"), "http://127.0.0.1:1")
        with self.site.database.open_write_session() as session:
            session.add(
                Context(platform=Platform(client_id="1", **urls), deployment_id="1", lms_id="1", course_id="dm")
            )

    def read_rows(self, table):
        with self.site.database.open_read_session() as session:
            return session.execute(sa.text(f"SELECT * FROM {table}")).all()
