"""A disk that is really full, and PostgreSQL restarting. The service is never restarted."""

import os
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import partial
from pathlib import Path

from benchmarks.faults.crowd import LoadGenerator, create_cohort, create_temporary_directory, run_grader
from benchmarks.faults.kills import assert_database_integrity
from benchmarks.faults.postgres import Postgres, run_postgres
from benchmarks.timing import print_table
from grader.common.config import Config

TIMES, SECONDS = 3, 3
Row = tuple[str, str, str, float]


def run() -> None:
    headings = [f"{TIMES} times", "acknowledged, and stored once", "told to try again", "slowest recovery, s"]
    print_table(headings, _iter_rows())
    if os.geteuid() != 0:
        print("The full disk was skipped: mounting one needs root.\n")


def _iter_rows() -> Iterator[Row]:
    if os.geteuid() == 0:
        with mount_small_disk() as disk:
            yield _measure_outage("the disk fills, log and all", Config(disk), partial(fill_disk, disk))
    for name, mode in (("PostgreSQL restarts", "fast"), ("PostgreSQL crashes", "immediate")):
        with create_temporary_directory() as directory, run_postgres() as postgres:
            yield _measure_outage(name, Config(directory, postgres.url), partial(stop_postgres, postgres, mode))


def _measure_outage(name: str, config: Config, outage: Callable[[], AbstractContextManager[None]]) -> Row:
    with create_cohort(config, 160) as cohort:
        cohort.site.database.close()
        load, waits = LoadGenerator(cohort), []
        with run_grader(config, config.data / "log", load.port), load.generate_load():
            for _ in range(TIMES):
                load.wait_for_submissions(200)
                with outage():
                    load.wait_for_failures(50)
                    time.sleep(SECONDS)
                waits.append(load.wait_for_submissions(16))
        assert set(load.failures) == {503}, load.failures
        if not config.database_url:
            assert_database_integrity(cohort.site)
    return name, f"{len(load.acknowledged):,}", f"{load.failures[503]:,}", max(waits)


@contextmanager
def mount_small_disk() -> Iterator[Path]:
    with create_temporary_directory() as directory:
        subprocess.run(["mount", "-t", "tmpfs", "-o", "size=64m", "tmpfs", directory], check=True)
        try:
            yield directory
        finally:
            subprocess.run(["umount", "--lazy", directory], check=True)


@contextmanager
def fill_disk(disk: Path) -> Iterator[None]:
    with (disk / "filler").open("wb", buffering=0) as filler, suppress(OSError):
        while True:
            filler.write(bytes(2**20))
    try:
        yield
    finally:
        (disk / "filler").unlink()


@contextmanager
def stop_postgres(postgres: Postgres, mode: str) -> Iterator[None]:
    postgres.stop(mode)
    try:
        yield
    finally:
        postgres.start()
