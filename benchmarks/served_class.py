"""A class of 3,000, signed in to a running `grader serve`, with a count of acknowledged submissions."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

import sqlalchemy as sa

from benchmarks.big_course import (
    Browser,
    Student,
    create_big_course,
    get_sheet_path,
    reformat_answers,
    sign_in_browsers,
)
from benchmarks.http_load import Connection
from benchmarks.service import ServerProcess, get_script_path, run_server
from grader.auth.api_tokens import create_token
from grader.common.config import Config
from grader.site import Site
from grader.storage.models.core import Submission

SIZE = 3000


@dataclass
class Cohort:
    site: Site
    students: list[tuple[Student, Browser]]
    instructor: Browser
    token: str
    acknowledged: int = 0

    def build_form(self, student: Student, browser: Browser, assignment: str, iteration: int) -> bytes:
        """Return a submission from a page without a script, for which the server versions every cell."""
        return browser.post(
            get_sheet_path(student, assignment), reformat_answers(student.answers, iteration) | {"page": "benchmark"}
        )

    def build_autosave(self, student: Student, browser: Browser, assignment: str, edit_number: int) -> bytes:
        """Return a script's autosave of the whole sheet, with one cell edited since any lower `edit_number`."""
        cells = {
            cell_id: [(text, {"benchmark": 1 if text == student.answers[cell_id] else edit_number})]
            for cell_id, text in reformat_answers(student.answers, edit_number).items()
        }
        return browser.post(get_sheet_path(student, assignment), {"action": "autosave", "cells": json.dumps(cells)})

    def iter_submissions(self, assignments: list[str], first_iteration: int = 0) -> Iterator[bytes]:
        for iteration in count(first_iteration):
            for code in assignments:
                for student, browser in self.students:
                    yield self.build_form(student, browser, code, iteration)

    async def submit_by_api(self, connection: Connection, message: bytes) -> None:
        response = await connection.send(message)
        assert response.status == 201 and b'"score"' in response.body, response
        self.acknowledged += 1

    async def submit_by_form(self, connection: Connection, message: bytes) -> bytes:
        response = await connection.send(message)
        assert response.status == 200, response
        self.acknowledged += 1
        return response.body

    def count_submissions(self) -> int:
        with self.site.database.open_read_session() as session:
            return session.scalars(sa.select(sa.func.count(Submission.id))).one()


@contextmanager
def serve_cohort() -> Iterator[tuple[Cohort, ServerProcess]]:
    with TemporaryDirectory() as directory:
        site = Site(Config(Path(directory)))
        instructor, students = create_big_course(site, SIZE)
        staff, *signed_in = sign_in_browsers(site, [instructor, *(student.person for student in students)])
        cohort = Cohort(site, list(zip(students, signed_in, strict=True)), staff, create_token(site, "benchmark"))
        before = cohort.count_submissions()
        with run_server(
            [get_script_path("grader"), "serve"], {"GRADER_DATA": directory}, site.config.data / "log"
        ) as service:
            yield cohort, service
        assert cohort.count_submissions() - before == cohort.acknowledged, (
            "every acknowledged submission is stored, once"
        )
        site.database.close()
