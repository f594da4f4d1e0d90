"""Hand-ins to `grader serve` with its defaults. The load comes from this machine too."""

import asyncio
import gzip
from itertools import count, islice, repeat
from statistics import median
from time import perf_counter

from benchmarks.big_course import HOMEWORKS, build_api_submission
from benchmarks.http_load import Connection, measure_rate
from benchmarks.served_class import SIZE, Cohort, serve_cohort
from benchmarks.service import ServerProcess, get_script_path, run_server
from benchmarks.timing import print_table

BURST_SIZE = 1000
ROUNDS, SECONDS, CONNECTIONS = 5, 3, 16


def run() -> None:
    with serve_cohort() as (cohort, service):
        _print_rates(cohort, service)
        print_table(
            ["1,000 hand in at once", "the last sees the page after, s"], asyncio.run(_measure_bursts(cohort, service))
        )


def _print_rates(cohort: Cohort, service: ServerProcess) -> None:
    async def send_to_bare_app(connection: Connection, message: bytes) -> None:
        response = await connection.send(message)
        assert response.status == 200

    student, browser = cohort.students[0]
    bare_form = browser.post("/sheets/1", student.answers)
    keys = map(str, count())
    by_api = (
        build_api_submission(student, code, cohort.token, next(keys))
        for _ in count()
        for code in HOMEWORKS[:3]
        for student, _ in cohort.students
    )
    by_form, max_jobs = cohort.iter_submissions(HOMEWORKS[3:6]), SECONDS * 1500
    arguments = [get_script_path("granian"), "--interface", "wsgi", "--blocking-threads", "1", "--factory"]
    arguments.append("benchmarks.bare_app:create_app")
    directory = cohort.site.config.data
    rates: list[tuple[float, float, float]] = []
    with run_server(arguments, {"BARE_DATABASE": str(directory / "bare.db")}, directory / "log") as bare:
        for _ in range(ROUNDS):
            api_jobs, form_jobs = iter(list(islice(by_api, max_jobs))), iter(list(islice(by_form, max_jobs)))
            rates.append(
                (
                    asyncio.run(measure_rate(bare.port, send_to_bare_app, repeat(bare_form), SECONDS, CONNECTIONS)),
                    asyncio.run(measure_rate(service.port, cohort.submit_by_api, api_jobs, SECONDS, CONNECTIONS)),
                    asyncio.run(measure_rate(service.port, cohort.submit_by_form, form_jobs, SECONDS, CONNECTIONS)),
                )
            )
    names = ("the bare app", "submissions by API", "hand-ins by form, through to the marked page")
    medians = list(map(median, zip(*rates, strict=True)))
    rows = [(name, value, f"{value / medians[0]:.0%}") for name, value in zip(names, medians, strict=True)]
    print_table(["work", "a second", "of the bare app's rate"], rows)


async def _measure_bursts(cohort: Cohort, service: ServerProcess) -> list[tuple[str, float]]:
    async def submit_form(job: bytes) -> bytes:
        connection = await Connection.open_connection(service.port)
        page = await cohort.submit_by_form(connection, job)
        connection.close()
        return page

    rows = []
    for code, name, sign in (
        ("hw7", "homework: the marked page", b"data-score"),
        ("exam", "exam: the receipt", b"Handed in at"),
    ):
        jobs, times = cohort.iter_submissions([code]), []
        for _ in range(SIZE // BURST_SIZE):
            load = list(islice(jobs, BURST_SIZE))
            start = perf_counter()
            pages = await asyncio.gather(*map(submit_form, load))
            times.append(perf_counter() - start)
            assert all(sign in gzip.decompress(page) for page in pages)
            await asyncio.sleep(3)
        rows.append((f"{name}, slowest of {len(times)}", max(times)))
    return rows
