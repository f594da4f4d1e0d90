"""Generating each kind, and marking it through each interface, at standard size and with ten times as many points."""

import json
import subprocess
from contextlib import suppress
from itertools import count
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from time import perf_counter

from flask import Flask

from benchmarks.service import get_script_path
from benchmarks.timing import measure_milliseconds, measure_peak_megabytes, print_table
from exercises import all_kinds, generate, generate_many, grade
from exercises.catalogue import build_layout
from exercises.marking.grading import mark_sheet
from exercises.problem import Problem
from exercises.simulation.students import CannotSlipError, StudentProfile, simulate_answers
from grader.auth.api_tokens import create_token
from grader.common.config import Config
from grader.site import Site
from grader.web.app import create_app, tune_garbage_collector
from grader.web.middleware.rate_limits import RateLimiter
from grader.web.sheets.pages import render_marked_sheet

HEADINGS = ["cells", "generate", "library", "API", "web", "command", "MB"]
Worked = tuple[Problem, dict[str, str]]


def run() -> None:
    with TemporaryDirectory() as directory:
        app = create_app(Site(Config(Path(directory), open_practice=True)))
        tune_garbage_collector()  # as the service does
        standard = (
            [kind.name, *_measure_kind(app, kind.name, {}), _measure_bulk_generation(kind.name)] for kind in all_kinds()
        )
        print_table(["kind", *HEADINGS, "1,000 different, s"], standard)
        sizes = {kind.name: 10 * kind.settings.model_fields["n"].default for kind in all_kinds()}
        print_table(
            ["kind, 10×", *HEADINGS], ([kind, *_measure_kind(app, kind, {"n": n})] for kind, n in sizes.items())
        )
        app.extensions["site"].database.close()


def _measure_bulk_generation(kind: str) -> float:
    start = perf_counter()
    list(generate_many(kind, "benchmark", 1000))
    return perf_counter() - start


def _measure_kind(app: Flask, kind: str, settings: dict[str, int]) -> list[str | float]:
    random, sheets = Random(0), []
    for problem in generate_many(kind, "benchmark", 40, settings):
        cells = list(build_layout(problem).required_cells)
        with suppress(CannotSlipError):
            sheets.append(
                (
                    problem,
                    simulate_answers(problem, StudentProfile(propagates="written", slip=random.choice(cells)), random),
                )
            )
    client, site = app.test_client(), app.extensions["site"]
    headers = {"Authorization": f"Bearer {create_token(site, 'benchmark')}"}
    bodies = [json.dumps({"problem": problem.as_json(), "answers": answers}) for problem, answers in sheets]

    def grade_by_library(_: None) -> None:
        for sheet in sheets:
            grade(*sheet)

    def grade_by_api(_: None) -> None:
        app.extensions["limiter"] = RateLimiter()
        for body in bodies:
            assert client.post("/api/v1/grade", data=body, headers=headers).status_code == 200

    def render_pages(_: None) -> None:
        with app.test_request_context(f"/practice/{kind}/standard/1"):
            for problem, answers in sheets:
                render_marked_sheet("practice.html", mark_sheet(problem, answers), answers)

    return [
        f"{len(cells):,}",
        measure_milliseconds(lambda seed: generate(kind, seed, settings), count(), 0.5),
        *(
            measure_milliseconds(work, [None], 0.3) / len(sheets)
            for work in (grade_by_library, grade_by_api, render_pages)
        ),
        _measure_command(site.config.data, sheets[0]),
        measure_peak_megabytes(lambda: grade_by_library(None)),
    ]


def _measure_command(directory: Path, sheet: Worked) -> float:
    files = [directory / "problem.json", directory / "answers.json"]
    for file, content in zip(files, (sheet[0].as_json(), sheet[1]), strict=True):
        file.write_text(json.dumps(content))
    arguments = [get_script_path("grader"), "grade", *map(str, files)]
    return measure_milliseconds(subprocess.check_output, [arguments], 0)
