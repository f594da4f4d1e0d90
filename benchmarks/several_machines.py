"""Three instances behind nginx on one PostgreSQL. One is killed in an exam, and another while grades go to the LMS."""

import secrets
import subprocess
import time
from contextlib import ExitStack
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from benchmarks.faults.crowd import (
    LoadGenerator,
    create_cohort,
    create_temporary_directory,
    run_grader,
    to_environment,
    wait_until,
)
from benchmarks.faults.kills import kill_processes
from benchmarks.faults.nginx import create_certificate, run_proxy
from benchmarks.faults.postgres import run_postgres
from benchmarks.served_class import Cohort
from benchmarks.service import build_environment, find_free_port, get_script_path
from benchmarks.timing import print_table
from grader.assignments.publication import release_assignment
from grader.auth.permissions import Staff
from grader.common import clock
from grader.common.config import Config
from grader.courses import queries
from grader.grades.gradebook import load_gradebook
from grader.storage.models.core import Assignment

SIZE = 300
# The tests' fake LMS has no types, so it is kept from the type checker.
platforms, connected = import_module("tests.support.fake_lms"), import_module("tests.grader.lti.connected_lms")


def run() -> None:
    with ExitStack() as stack:
        directory, postgres = stack.enter_context(create_temporary_directory()), stack.enter_context(run_postgres())
        ports = [find_free_port() for _ in range(3)]
        # The LMS fetches our keys from the instance that stays up, since it would not trust the proxy's certificate.
        config = Config(directory / "staff", postgres.url, secrets.token_hex(32), f"http://127.0.0.1:{ports[2]}")
        cohort = stack.enter_context(create_cohort(config, SIZE))
        staff = Staff(queries.get_course_by_id(cohort.site, "big"), "benchmark")
        connection = connected.Connected(cohort.site, stack.enter_context(platforms.Moodle()), staff)
        for student, _ in cohort.students:
            connection.enrol_person(student.person)
        link = connection.add_link(queries.get_assignment_by_id(cohort.site, staff.course, "exam"), maximum=100)

        load = LoadGenerator(cohort, ["exam"], create_certificate(directory))
        config = replace(config, base_url=f"https://127.0.0.1:{load.port}")
        _assert_start_fails(replace(config, data=directory / "stranger", secret_key=""))
        logs = [directory / f"{port}.log" for port in ports]
        machines = [
            stack.enter_context(run_grader(replace(config, data=directory / str(port)), log, port))
            for port, log in zip(ports, logs, strict=True)
        ]
        stack.enter_context(run_proxy(directory, load.port, ports))
        with load.generate_load():
            load.wait_for_submissions(5 * SIZE)
            kill_processes(machines[0])
            load.wait_for_submissions(5 * SIZE)
        shares = [_count_submissions(log) for log in logs]
        assert all(shares)

        start, expected = time.monotonic(), _release_exam(cohort, staff, connection)
        wait_until(lambda: connection.lms.calls["scores"] >= SIZE / 3)
        kill_processes(machines[1])
        wait_until(lambda: all(link.get_score(user) is not None for user, _ in expected))
        seconds = time.monotonic() - start
        assert all(abs(link.get_score(user) - score) < 1e-3 for user, score in expected)
    rows = [
        ("hand-ins acknowledged, and stored once", f"{len(load.acknowledged):,}"),
        ("taken by each instance", ", ".join(f"{share:,}" for share in shares)),
        ("sends that failed, and were repeated", f"{load.failures.total():,}"),
        ("grades in the LMS that match the gradebook", f"{len(expected):,} of {SIZE:,}"),
        ("from release to the last grade, s", f"{seconds:.1f}"),
    ]
    print_table(["three instances, two killed", ""], rows)


def _assert_start_fails(config: Config) -> None:
    arguments = [get_script_path("grader"), "serve", "--port", str(find_free_port())]
    ended = subprocess.run(
        arguments, env=build_environment(to_environment(config)), capture_output=True, text=True, timeout=60
    )
    assert ended.returncode == 1 and "another secret" in ended.stderr, ended


def _count_submissions(log: Path) -> int:
    return log.read_text().count('"POST"')


def _release_exam(cohort: Cohort, staff: Staff, connection: Any) -> list[tuple[Any, float]]:
    """End and release the exam. Return each LMS user with their score out of 100."""
    with cohort.site.database.open_write_session() as session:
        row = session.scalars(sa.select(Assignment).filter_by(code="exam")).one()
        row.rules = row.rules.model_copy(update={"due": clock.now(), "grace_seconds": 0})
    exam, book = queries.get_assignment_by_id(cohort.site, staff.course, "exam"), load_gradebook(cohort.site, staff)
    release_assignment(cohort.site, staff, exam)
    people = (student.person for student, _ in cohort.students)
    return [
        (connection.users[person.id], 100 * (book.get_marks(person, exam) or 0) / exam.exercises[0].marks)
        for person in people
    ]
