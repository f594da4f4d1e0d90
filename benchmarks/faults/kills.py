"""`kill -9` of the whole service, of its parent process, and of one worker."""

import time
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from pathlib import Path
from random import Random

import psutil
import sqlalchemy as sa

from benchmarks.faults.crowd import LoadGenerator, create_cohort, create_temporary_directory, run_grader, wait_until
from benchmarks.service import ServerProcess, has_ended
from benchmarks.timing import print_table
from grader.common.config import Config
from grader.site import Site

KILLS = 20


def run() -> None:
    print_table(
        ["kill -9 of", "acknowledged, and stored once", "sends that failed", "slowest recovery, s"], _iter_rows()
    )


def _iter_rows() -> Iterator[tuple[str, str, str, float]]:
    for name, trial in (
        (f"everything, {KILLS} times", _kill_service),
        ("the parent", _kill_parent),
        ("a worker", _kill_worker),
    ):
        with create_temporary_directory() as directory, create_cohort(Config(directory), 160) as cohort:
            load = LoadGenerator(cohort)
            seconds = trial(load, cohort.site.config, directory / "log")
            assert_database_integrity(cohort.site)
        yield name, f"{len(load.acknowledged):,}", f"{load.failures.total():,}", seconds


def _kill_service(load: LoadGenerator, config: Config, log: Path) -> float:
    random, waits = Random(0), []
    load.cohort.site.database.close()  # so that each start has to recover the database alone
    with ExitStack() as last, load.generate_load():
        for _ in range(KILLS):
            start = time.monotonic()
            with run_grader(config, log, load.port) as service:
                waits.append(time.monotonic() - start)
                load.wait_for_submissions(20)
                time.sleep(random.random())
                kill_processes(service)
        last.enter_context(run_grader(config, log, load.port))
    return max(waits)


def _kill_parent(load: LoadGenerator, config: Config, log: Path) -> float:
    with run_grader(config, log, load.port) as service, ExitStack() as second, load.generate_load():
        load.wait_for_submissions(200)
        orphans, start = service.processes, time.monotonic()
        service.process.kill()
        wait_until(lambda: all(map(has_ended, orphans)), 10)
        second.enter_context(run_grader(config, log, load.port))
        seconds = time.monotonic() - start
        load.wait_for_submissions(200)
    return seconds


def _kill_worker(load: LoadGenerator, config: Config, log: Path) -> float:
    with run_grader(config, log, load.port) as service, load.generate_load():
        wait_until(lambda: len(_list_listening_workers(service)) == 2)
        load.wait_for_submissions(200)
        victim = max(_list_listening_workers(service), key=lambda worker: len(worker.net_connections()))
        victim.kill()
        seconds = wait_until(lambda: len(set(_list_listening_workers(service)) - {victim}) == 2)
        load.wait_for_submissions(200)
    return seconds


def _list_listening_workers(service: ServerProcess) -> list[psutil.Process]:
    workers = []
    for worker in service.process.children():
        with suppress(psutil.Error):
            if any(connection.status == psutil.CONN_LISTEN for connection in worker.net_connections()):
                workers.append(worker)
    return workers


def kill_processes(service: ServerProcess) -> None:
    processes = service.processes
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.kill()
    wait_until(lambda: all(map(has_ended, processes)))


def assert_database_integrity(site: Site) -> None:
    with site.database.open_read_session() as session:
        assert session.scalar(sa.text("PRAGMA integrity_check")) == "ok"
        assert not session.execute(sa.text("PRAGMA foreign_key_check")).all()
