"""`grader backup` of 3,000 students under load, and `grader restore` to both databases."""

import subprocess
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

import psutil

from benchmarks.faults.crowd import (
    LoadGenerator,
    create_cohort,
    create_temporary_directory,
    load_submissions,
    run_grader,
    to_environment,
)
from benchmarks.faults.postgres import run_postgres
from benchmarks.served_class import SIZE, Cohort
from benchmarks.service import build_environment, get_script_path
from benchmarks.timing import print_table
from grader.auth.sign_in_links import build_link_url
from grader.common.config import Config
from grader.site import Site
from grader.web.app import create_app


def run() -> None:
    print_table(["3,000 students, 30,000 submissions", "s", "most memory, MB"], _iter_rows())


def _iter_rows() -> Iterator[tuple[str, float, float]]:
    with (
        create_temporary_directory() as directory,
        create_cohort(Config(directory / "site"), SIZE) as cohort,
        run_postgres() as postgres,
    ):
        # The load is on the exam, so the homeworks' grades must come back exactly.
        load, config, file = LoadGenerator(cohort, ["exam"]), cohort.site.config, directory / "backup"
        expected = _collect_visible_state(cohort.site, cohort)
        with run_grader(config, directory / "log", load.port), load.generate_load():
            load.wait_for_submissions(200)
            before = list(load.acknowledged)
            cost = _measure_command(config, "backup", file)
        assert not load.failures
        meanwhile = len(load.acknowledged) - len(before)
        yield f"backup ({file.stat().st_size / 1e6:.0f} MB), with {meanwhile:,} hand-ins meanwhile", *cost
        gradebooks = set()
        for name, url in (("an empty folder", ""), ("PostgreSQL", postgres.url)):
            target = Config(directory / name, url)
            cost = _measure_command(target, "restore", file)
            restored = Site(target)
            with closing(restored.database):
                assert Counter(before) <= load_submissions(restored) <= Counter(load.acknowledged)
                assert _collect_visible_state(restored, cohort) == expected
            gradebooks.add(_export_grades(target))
            yield f"restore into {name}", *cost
        assert len(gradebooks) == 1


def _export_grades(config: Config) -> str:
    arguments = [get_script_path("grader"), "grades", "big", "--format", "csv"]
    return subprocess.check_output(arguments, env=build_environment(to_environment(config)), text=True)


def _collect_visible_state(site: Site, cohort: Cohort) -> Any:
    """The homeworks' grades, the LTI keys, and whom the first site's links sign in."""
    client = create_app(site).test_client()
    for student, _ in cohort.students[::100]:
        assert (
            student.person.name
            in client.get(build_link_url(cohort.site, student.person, ""), follow_redirects=True).text
        )
    rows = [row.split(",") for row in _export_grades(site.config).splitlines()]
    exam = rows[0].index("exam")
    keys = client.get("/lti/jwks").get_json()["keys"]
    assert keys and len(rows) == SIZE + 1
    return [row[:exam] + row[exam + 1 :] for row in rows], keys


def _measure_command(config: Config, action: str, file: Path) -> tuple[float, float]:
    start, max_memory = time.monotonic(), 0
    arguments = [get_script_path("grader"), action, str(file)]
    process = psutil.Popen(arguments, env=build_environment(to_environment(config)), stderr=subprocess.PIPE)
    while process.poll() is None:
        with suppress(psutil.NoSuchProcess):
            max_memory = max(max_memory, process.memory_info().rss)
        time.sleep(0.02)
    assert process.returncode == 0, process.communicate()
    return time.monotonic() - start, max_memory / 1e6
