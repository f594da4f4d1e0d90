"""Whole commands, start-up included, on standard k-means sheets: the median of three runs, or of fewer past 20 s."""

import json
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from random import Random
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter

from benchmarks.timing import print_table
from exercises.catalogue import build_layout, load_stored_problem
from exercises.simulation.students import StudentProfile, simulate_answers
from grader.spreadsheets.table_io import as_csv

GRADER = Path(sys.executable).with_name("grader")
REPEATS, LONG_SECONDS = 3, 20
LARGE, SMALL = 1000, 100
# R/exams 2.4 on the same sheet and two cores, with no plot or solution, where the yardstick loop took 6.2 ms.
R_EXAMS_MOODLE, R_EXAMS_PDF = 16, 3.3
RUNS = [
    ("Moodle XML, no figures or solutions", "moodle --no-figures --no-solutions", R_EXAMS_MOODLE),
    ("Moodle XML", "moodle", R_EXAMS_MOODLE),
    ("PDF papers with plots, key, manifest and answer table", "pdf", R_EXAMS_PDF),
    ("PDF, a file each", "pdf --file-each", None),
    ("PDF with worked solutions", "pdf --solutions", None),
    ("HTML", "html", None),
    ("QTI", "qti", None),
    ("JSON", "json", None),
]


def run() -> None:
    with TemporaryDirectory() as directory:
        headings = ["`grader generate kmeans`", f"{SMALL}: s", f"{LARGE:,}: s", "a second", "times R/exams"]
        print_table(headings, _measure_generation(Path(directory)))
        print_table(["command", "s"], _measure_other_commands(Path(directory)))


def _measure_command(directory: Path, arguments: str) -> float:
    times: list[float] = []
    while len(times) < REPEATS and sum(times) < LONG_SECONDS:
        start = perf_counter()
        subprocess.run([GRADER, *arguments.split()], cwd=directory, check=True, capture_output=True)
        times.append(perf_counter() - start)
    return median(times)


def _measure_generation(directory: Path) -> Iterator[list[str | float]]:
    for number, (title, options, peer) in enumerate(RUNS):
        small, large = (
            _measure_command(
                directory, f"generate kmeans --seed 1 --count {n} --out {number}-{n} --force --format {options}"
            )
            for n in (SMALL, LARGE)
        )
        yield [title, small, large, LARGE / large, LARGE / large / peer if peer else ""]


def _measure_other_commands(directory: Path) -> Iterator[tuple[str, float]]:
    """Time the commands on the manifest of the large PDF run. Each student propagates one slip."""
    manifest, random = f"2-{LARGE}/staff/manifest.json", Random(0)
    papers = json.loads((directory / manifest).read_text(encoding="utf-8"))["papers"]
    cells = list(build_layout(load_stored_problem(papers[0]["problems"][0])).required_cells)
    rows = [["code", *cells]]
    for paper in papers:
        profile = StudentProfile(propagates="written", slip=random.choice(cells))
        answers = simulate_answers(load_stored_problem(paper["problems"][0]), profile, random)
        rows.append([paper["code"], *(answers.get(cell, "") for cell in cells)])
    (directory / "answers.csv").write_bytes(as_csv(rows))
    (directory / "problem.json").write_text(json.dumps(papers[0]["problems"][0]))
    for title, arguments in (
        ("`grader --help`", "--help"),
        ("`grader solve` on a problem", "solve problem.json"),
        ("the same in Thai", "solve problem.json --lang th"),
        (f"`grader solve --code` among {LARGE:,} papers", f"solve {manifest} --code {papers[-1]['code']}"),
        (f"`grader grade` on a class of {LARGE:,}", f"grade {manifest} answers.csv --format csv"),
    ):
        yield title, _measure_command(directory, arguments)
