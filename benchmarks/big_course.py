"""A large course: ten homeworks that every student has submitted with one slip, and an exam in progress."""

import json
from datetime import timedelta
from pathlib import Path
from random import Random
from typing import Any, NamedTuple
from urllib.parse import urlencode

import sqlalchemy as sa

from benchmarks.http_load import build_request
from benchmarks.timing import parse_form_fields
from exercises import generate_many, grade
from exercises.catalogue import build_layout
from exercises.simulation.students import StudentProfile, simulate_answers
from grader.assignments.publication import publish_set
from grader.auth.permissions import Staff
from grader.auth.sign_in_links import build_link_url
from grader.common import clock
from grader.courses import queries
from grader.courses.lifecycle import build_course, create_course
from grader.problem_sets.set_file import read_set
from grader.site import Site
from grader.storage.models.core import ExamSession, IssuedProblem, Mark, Person, Submission
from grader.storage.models.problem_hashes import ProblemHash
from grader.web.app import create_app

HOMEWORKS = [f"hw{number}" for number in range(1, 11)]
BROWSER = {"Accept-Encoding": "gzip, deflate, br", "Accept-Language": "en-GB,en;q=0.9", "Accept": "text/html,*/*;q=0.8"}


class Student(NamedTuple):
    person: Person
    answers: dict[str, str]  # their work on every assignment: one slip, carried faithfully on
    sheets: dict[str, int]  # the id of their problem, by assignment


class BigCourse(NamedTuple):
    instructor: Person
    students: list[Student]


def create_big_course(site: Site, size: int) -> BigCourse:
    instructor = create_course(site, build_course("big", "", "UTC"))
    random, work = Random(size), []
    for problem in generate_many("kmeans", f"course of {size}", size):
        answers = simulate_answers(
            problem,
            StudentProfile(propagates="written", slip=random.choice(list(build_layout(problem).required_cells))),
            random,
        )
        work.append((problem.as_json(), answers, grade(problem, answers)))
    with site.database.open_write_session() as session:
        session.add_all(
            Person(course_id="big", role="student", code=f"{n:05}", name=f"Student {n}") for n in range(size)
        )
    people = queries.list_members(site, instructor.course, "student")
    students = [Student(person, answers, {}) for person, (_, answers, _) in zip(people, work, strict=True)]
    due = clock.now() + timedelta(days=1)
    for code in (*HOMEWORKS, "exam"):
        data = {"id": code, "mode": "exam" if code == "exam" else "homework", "due": due, "attempts": 100}
        problem_set = read_set(
            data | {"exercise": [{"kind": "kmeans"}]},
            instructor.course.timezone,
            {},
            lambda name: Path(name).read_bytes(),
        )
        assignment = publish_set(site, Staff.from_person(instructor), problem_set, confirmation=True).assignment
        foreign_keys = [{"person_id": person.id, "exercise_id": assignment.exercises[0].id} for person in people]
        problems = ({"variant": 1, "problem": problem, "seed": "course"} for problem, _, _ in work)
        sheets = _insert_rows(site, IssuedProblem, map(dict.__or__, foreign_keys, problems, strict=True))
        # The assignments reuse each student's problem only to save time, so the hashes differ as real ones would.
        _insert_rows(site, ProblemHash, ({"issued_id": sheet, "problem_hash": f"{sheet:064x}"} for sheet in sheets))
        for student, sheet in zip(students, sheets, strict=True):
            student.sheets[code] = sheet
        if code == "exam":
            exam_session = {"assignment_id": assignment.id, "started_at": clock.now(), "device": ""}
            _insert_rows(site, ExamSession, (exam_session | {"person_id": person.id} for person in people))
            continue
        facts = {"attempt": 1, "key": "", "submitted_at": clock.now(), "automatic": False, "for_credit": True}
        typing = (facts | {"issued_id": student.sheets[code], "typed": student.answers} for student in students)
        submissions = _insert_rows(site, Submission, map(dict.__or__, foreign_keys, typing, strict=True))
        marks = zip(submissions, (result for _, _, result in work), strict=True)
        _insert_rows(site, Mark, ({"submission_id": n, "score": r.score, "faults": r.as_record()} for n, r in marks))
    return BigCourse(instructor, students)


def _insert_rows(site: Site, model: Any, rows: Any) -> list[int]:
    key = next(iter(model.__table__.primary_key))
    with site.database.open_write_session() as session:
        return list(session.scalars(sa.insert(model).returning(key, sort_by_parameter_order=True), list(rows)))


class Browser(NamedTuple):
    """Someone who has signed in, and the requests that their pages send."""

    headers: dict[str, str]
    csrf_token: str

    def get(self, path: str) -> bytes:
        return build_request(path, self.headers)

    def post(self, path: str, fields: dict[str, str]) -> bytes:
        headers = self.headers | {"Content-Type": "application/x-www-form-urlencoded"}
        return build_request(path, headers, urlencode(fields | {"csrf_token": self.csrf_token}))


def sign_in_browsers(site: Site, people: list[Person]) -> list[Browser]:
    app, signed_in = create_app(site), []
    for person in people:
        client = app.test_client()
        cookies = [
            header.partition(";")[0]
            for header in client.get(build_link_url(site, person, "")).headers.getlist("Set-Cookie")
        ]
        token = parse_form_fields(client.get("/courses/big/").text)["csrf_token"]
        signed_in.append(Browser(BROWSER | {"Cookie": "; ".join(cookies)}, token))
    return signed_in


def get_sheet_path(student: Student, assignment: str) -> str:
    return f"/courses/big/sheets/{student.sheets[assignment]}"


def reformat_answers(answers: dict[str, str], iteration: int) -> dict[str, str]:
    """Return equivalent `answers` with different text in one cell, so that they are not a duplicate."""
    cell_id, text = next(iter(answers.items()))
    return answers | {cell_id: text + ("" if "." in text else ".") + "0" * (1 + iteration % 15)}


def build_api_submission(student: Student, assignment: str, token: str, key: str) -> bytes:
    path = f"/api/v1/courses/big/assignments/{assignment}/students/{student.person.code}/exercises/1/submissions"
    headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json", "Idempotency-Key": key}
    return build_request(path, headers, json.dumps({"answers": student.answers}))
