"""A load generator whose students submit and retry continuously, and that records what was acknowledged."""

import asyncio
import gzip
import json
import ssl
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, closing, contextmanager
from itertools import count, cycle
from pathlib import Path
from tempfile import TemporaryDirectory

import sqlalchemy as sa

from benchmarks.big_course import (
    HOMEWORKS,
    Browser,
    Student,
    build_api_submission,
    create_big_course,
    reformat_answers,
    sign_in_browsers,
)
from benchmarks.http_load import Connection, Response
from benchmarks.served_class import Cohort
from benchmarks.service import ServerProcess, find_free_port, get_script_path, run_server
from benchmarks.timing import parse_form_fields
from grader.auth.api_tokens import create_token
from grader.common.config import Config
from grader.site import Site
from grader.storage.models.core import Mark, Submission

CONNECTIONS = 16
ACCEPTED_STATUSES = (200, 201, 303)  # a form is sent on to another page if it is a repeat, or the exam has closed since
Work = tuple[int, str]  # the sheet, and what was typed on it


@contextmanager
def create_temporary_directory() -> Iterator[Path]:
    with TemporaryDirectory() as directory:
        yield Path(directory)


@contextmanager
def create_cohort(config: Config, size: int) -> Iterator[Cohort]:
    site = Site(config)
    with closing(site.database):
        instructor, students = create_big_course(site, size)
        staff, *signed_in = sign_in_browsers(site, [instructor, *(student.person for student in students)])
        yield Cohort(site, list(zip(students, signed_in, strict=True)), staff, create_token(site, "benchmark"))


def to_environment(config: Config) -> dict[str, str]:
    return {
        "GRADER_DATA": str(config.data),
        "GRADER_DATABASE_URL": config.database_url,
        "GRADER_SECRET_KEY": config.secret_key,
        "GRADER_BASE_URL": config.base_url,
    }


def run_grader(config: Config, log: Path, port: int = 0) -> AbstractContextManager[ServerProcess]:
    return run_server([get_script_path("grader"), "serve"], to_environment(config), log, port)


def wait_until(predicate: Callable[[], object], seconds: float = 120) -> float:
    """Poll until `predicate` is true, and return the elapsed seconds."""
    start = time.monotonic()
    while not predicate():
        assert time.monotonic() - start < seconds, "it did not happen in time"
        time.sleep(0.01)
    return time.monotonic() - start


def load_submissions(site: Site) -> Counter[Work]:
    """Return the marked submissions, except those that the course was created with."""
    query = sa.select(Submission.issued_id, Submission.typed).join(Mark).where(Submission.key != "")
    with site.database.open_read_session() as session:
        return Counter(_build_submission_key(*row) for row in session.execute(query))


def _build_submission_key(sheet: int, answers: dict[str, str]) -> Work:
    return sheet, json.dumps({cell: text for cell, text in answers.items() if text}, sort_keys=True)


class LoadGenerator:
    """Half of its connections post forms, and half use the API."""

    def __init__(
        self, cohort: Cohort, assignments: Sequence[str] = HOMEWORKS, tls: ssl.SSLContext | None = None
    ) -> None:
        self.cohort, self.assignments, self.tls, self.port = cohort, assignments, tls, find_free_port()
        self.acknowledged: list[Work] = []
        self.failures: Counter[int] = Counter()  # by status; 0 is for no reply
        self._request_ids, self._is_over = count(), False

    @contextmanager
    def generate_load(self) -> Iterator[None]:
        """Submit continuously within the block. Then finish pending submissions, and check that each is stored once."""
        self._is_over = False
        with ThreadPoolExecutor() as thread:
            self._load = thread.submit(asyncio.run, self._run_connections())
            try:
                yield
            finally:
                self._is_over = True
            self._load.result()
        stored, acknowledged = load_submissions(self.cohort.site), Counter(self.acknowledged)
        assert stored == acknowledged, (
            f"{(acknowledged - stored).total()} lost, {(stored - acknowledged).total()} extra"
        )

    def wait_for_submissions(self, count_more: int) -> float:
        goal = len(self.acknowledged) + count_more
        return self._wait_until(lambda: len(self.acknowledged) >= goal)

    def wait_for_failures(self, count_more: int) -> None:
        goal = self.failures.total() + count_more
        self._wait_until(lambda: self.failures.total() >= goal)

    def _wait_until(self, predicate: Callable[[], bool]) -> float:
        """Raises at once whatever ended the load."""
        return wait_until(lambda: self._load.result() if self._load.done() else predicate())

    async def _run_connections(self) -> None:
        await asyncio.gather(*map(self._run_connection, range(CONNECTIONS)))

    async def _run_connection(self, lane: int) -> None:
        targets = [(code, *pair) for code in self.assignments for pair in self.cohort.students[lane::CONNECTIONS]]
        connection = None
        for index, (code, student, browser) in enumerate(cycle(targets)):
            if self._is_over:
                break
            iteration = index // len(targets)  # so that it differs from their last
            answers = reformat_answers(student.answers, iteration)
            message = self._build_request(student, browser, code, iteration, by_form=lane % 2 == 0)
            connection = await self._send_until_accepted(connection, message, answers)
            self.acknowledged.append(_build_submission_key(student.sheets[code], answers))
        if connection:
            connection.close()

    def _build_request(self, student: Student, browser: Browser, code: str, iteration: int, *, by_form: bool) -> bytes:
        if by_form:
            return self.cohort.build_form(student, browser, code, iteration)
        changed = student._replace(answers=reformat_answers(student.answers, iteration))
        return build_api_submission(changed, code, self.cohort.token, str(next(self._request_ids)))

    async def _send_until_accepted(
        self, connection: Connection | None, message: bytes, answers: dict[str, str]
    ) -> Connection:
        async with asyncio.timeout(90):
            while True:
                try:
                    connection = connection or Connection(
                        *await asyncio.open_connection("127.0.0.1", self.port, ssl=self.tls)
                    )
                    response = await connection.send(message)
                except OSError, asyncio.IncompleteReadError:
                    self.failures[0] += 1
                    connection = None
                else:
                    if response.status in ACCEPTED_STATUSES:
                        return connection
                    _assert_retryable(response, answers)
                    self.failures[response.status] += 1
                await asyncio.sleep(0.1)


def _assert_retryable(response: Response, answers: dict[str, str]) -> None:
    if response.status == 502:  # from the proxy
        return
    is_page = b"text/html" in response.head
    text = (gzip.decompress(response.body) if is_page else response.body).decode()
    assert response.status == 503 and "nothing was saved. Please try again" in text, text
    assert not is_page or answers.items() <= parse_form_fields(text).items(), "the page keeps their values"
