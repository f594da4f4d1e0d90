"""3,000 students autosave every ten seconds, each on a connection of their own, while the instructor works."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator
from itertools import count
from statistics import median, quantiles
from time import perf_counter

import sqlalchemy as sa

from benchmarks.big_course import Browser, Student
from benchmarks.http_load import Connection, build_request
from benchmarks.served_class import Cohort, serve_cohort
from benchmarks.service import ServerProcess, build_environment, get_script_path
from benchmarks.timing import print_table
from grader.storage.models.core import Mark, Regrade

EVERY = 10
STAFF = "/courses/big/staff"
REGRADES = "regrades 12,000 submissions, and every mark changes"
Work = Callable[[], Awaitable[None]]


def run() -> None:
    with serve_cohort() as (cohort, service):
        iterations = count(1)
        rows = (
            (name, *asyncio.run(_measure_autosaves(work, cohort, service, iterations)))
            for name, work in _iter_staff_tasks(cohort, service)
        )
        print_table(["the instructor", "takes, s", "autosave median, ms", "p99, ms", "most memory, MB"], rows)
        _reset_marks(cohort)
        start = perf_counter()
        asyncio.run(_run_regrades(cohort, service))
        print_table(["with nobody saving, the instructor", "takes, s"], [(REGRADES, perf_counter() - start)])


def _iter_staff_tasks(cohort: Cohort, service: ServerProcess) -> Iterator[tuple[str, Work]]:
    yield "does nothing", lambda: asyncio.sleep(EVERY)
    exports = "opens the gradebook and report, exports grades twice, and prints 1,000 papers"
    yield exports, lambda: _run_exports(cohort, service)
    _reset_marks(cohort)
    yield REGRADES, lambda: _run_regrades(cohort, service)
    search = cohort.instructor.get(f"{STAFF}/assignments/hw8/similar/1")
    yield "looks for copies among 3,000", lambda: _send_request(service, search)


async def _send_request(service: ServerProcess, message: bytes) -> None:
    connection = await Connection.open_connection(service.port)
    response = await connection.send(message)
    assert response.status < 400, response
    connection.close()


async def _run_exports(cohort: Cohort, service: ServerProcess) -> None:
    for url in ("/", "/exports/grades?format=xlsx", "/exports/grades?format=csv", "/assignments/hw1/report"):
        await _send_request(service, cohort.instructor.get(STAFF + url))
    arguments = [
        "generate",
        "kmeans",
        "--count",
        "1000",
        "--format",
        "pdf",
        "--out",
        cohort.site.config.data / "papers",
    ]
    quiet = asyncio.subprocess.DEVNULL
    process = await asyncio.create_subprocess_exec(
        get_script_path("grader"), *map(str, arguments), env=build_environment({}), stdout=quiet, stderr=quiet
    )
    assert await process.wait() == 0


def _reset_marks(cohort: Cohort) -> None:
    with cohort.site.database.open_write_session() as session:
        session.execute(sa.update(Mark).values(score=0))
        session.execute(sa.delete(Regrade))


async def _run_regrades(cohort: Cohort, service: ServerProcess) -> None:
    headers = {"Authorization": f"Bearer {cohort.token}", "Content-Type": "application/json"}
    for code in ("hw1", "hw2", "hw3", "hw4"):
        path = f"/api/v1/courses/big/assignments/{code}/regrade"
        await _send_request(service, build_request(path, headers, '{"reason": "benchmark"}'))
    with cohort.site.database.open_read_session() as session:
        assert session.scalar(sa.select(sa.func.count(Regrade.id))) == 4 * len(cohort.students)


async def _measure_autosaves(
    work: Work, cohort: Cohort, service: ServerProcess, iterations: Iterator[int]
) -> tuple[float, float, float, float]:
    latencies: list[float] = []
    sizes: list[float] = []
    connections = [await Connection.open_connection(service.port) for _ in cohort.students]
    start = perf_counter() + 0.5

    async def send_autosaves(index: int, student: Student, browser: Browser) -> None:
        for lap in count():
            # A wait counts from when the save was due, so that a slow server cannot hide by slowing the load.
            due = start + EVERY * (lap + index / len(connections))
            await asyncio.sleep(due - perf_counter())
            response = await connections[index].send(cohort.build_autosave(student, browser, "exam", next(iterations)))
            assert response.status == 200, response
            latencies.append(1000 * (perf_counter() - due))

    async def sample_memory() -> None:
        while True:
            sizes.append(await asyncio.to_thread(service.measure_memory))
            await asyncio.sleep(0.5)

    async with asyncio.TaskGroup() as tasks:
        others = [tasks.create_task(send_autosaves(index, *pair)) for index, pair in enumerate(cohort.students)]
        others.append(tasks.create_task(sample_memory()))
        await asyncio.sleep(start + 1 - perf_counter())
        latencies.clear()
        began = perf_counter()
        await work()
        seconds = perf_counter() - began
        for task in others:
            task.cancel()
    for connection in connections:
        connection.close()
    return seconds, median(latencies), quantiles(latencies, n=100)[-1], max(sizes)
