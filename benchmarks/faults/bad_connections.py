"""Connections as bad Wi-Fi leaves them, to `grader serve` with no proxy, while other students hand in."""

import socket
import time
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

from benchmarks.big_course import get_sheet_path
from benchmarks.faults.crowd import LoadGenerator, create_cohort, create_temporary_directory, run_grader
from benchmarks.timing import print_table
from grader.common.config import Config

BAD, SUBMISSION_COUNT = 200, 1000
UNREAD_PAGES = 20  # more than a connection's small window takes


def run() -> None:
    print_table(["beside", "hand-ins a second", "memory, MB"], _iter_rows())


def _iter_rows() -> Iterator[tuple[str, float, float]]:
    with create_temporary_directory() as directory, create_cohort(Config(directory), BAD) as cohort:
        forms = [cohort.build_form(*pair, "exam", 0) for pair in cohort.students]
        pages = [browser.get(get_sheet_path(student, "hw1")) for student, browser in cohort.students]
        scenarios = {
            "nothing": [],
            f"{BAD} connections that send nothing": [b""] * BAD,
            f"and {BAD} stalled in their headers": [form[:100] for form in forms],
            f"and {BAD} stalled uploads": [form[:-100] for form in forms],
            f"and {BAD} that never read their replies": [page * UNREAD_PAGES for page in pages],
        }
        load = LoadGenerator(cohort)
        with (
            run_grader(cohort.site.config, directory / "log", load.port) as service,
            load.generate_load(),
            ExitStack() as held,
        ):
            load.wait_for_submissions(SUBMISSION_COUNT)
            rates = []
            for name, starts in scenarios.items():
                for start in starts:
                    connection = held.enter_context(socket.socket())
                    connection.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1024)
                    connection.connect(("127.0.0.1", load.port))
                    connection.sendall(start)
                _wait_for_pages(directory / "log", sum(start.count(b"GET ") for start in starts))
                rates.append(SUBMISSION_COUNT / load.wait_for_submissions(SUBMISSION_COUNT))
                yield name, rates[-1], service.measure_memory()
        assert not load.failures and min(rates) > rates[0] / 2


def _wait_for_pages(log: Path, request_count: int) -> None:
    """Wait until the requested pages are served, since the test is of unread responses, not of rendering."""
    served_count = -1
    while request_count and served_count < (served_count := log.read_text().count('"GET"')):
        time.sleep(2)
