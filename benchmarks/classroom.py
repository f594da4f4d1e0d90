"""The classroom sheet with one slip, through each interface. Nothing is cached between calls."""

import json
import subprocess
import sys
from collections.abc import Iterator
from importlib.resources import files
from itertools import count
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import Any

from benchmarks.timing import measure_milliseconds, parse_form_fields, print_table
from exercises import generate_many, grade, read_problem
from exercises.catalogue import build_layout, load_stored_problem
from exercises.marking.grading import mark_sheet
from exercises.simulation.students import StudentProfile, simulate_answers
from exercises.validation import parse_json
from grader.auth.api_tokens import create_token
from grader.auth.sign_in_links import build_link_url
from grader.common.config import Config
from grader.courses.queries import get_assignment_by_id
from grader.operations.demo_course import ensure_demo_course
from grader.site import Site
from grader.submissions import attempts, problem_instances, service
from grader.web.app import create_app, tune_garbage_collector
from grader.web.sheets.pages import render_marked_sheet

PROBLEM_FILE = str(files("grader.examples").joinpath("classroom.json"))
ANSWERS_FILE = str(files("grader.examples").joinpath("classroom-answers.json"))


def run() -> None:
    with TemporaryDirectory() as directory:
        site = Site(Config(Path(directory), open_practice=True))
        print_table(["work", "ms"], _iter_timings(site))
        site.database.close()
    print_table(["generator", "problems a second"], [("k-means, standard, all different", _measure_generation_rate())])


def _iter_timings(site: Site) -> Iterator[tuple[str, float]]:
    source = Path(PROBLEM_FILE).read_bytes()
    problem = read_problem(parse_json(source))
    # The slip is in each cell in turn, and the student works on faithfully from it.
    random = Random(0)
    sheets = [
        simulate_answers(problem, StudentProfile(propagates="written", slip=cell), random)
        for cell in build_layout(problem).required_cells
    ]
    random.shuffle(sheets)
    app = create_app(site)
    tune_garbage_collector()  # as the service does

    def read_mark_render(answers: dict[str, str]) -> str:
        return render_marked_sheet(
            "practice.html", mark_sheet(load_stored_problem(parse_json(source)), answers), answers
        )

    yield "library: mark", measure_milliseconds(lambda answers: grade(problem, answers), sheets)
    with app.test_request_context("/practice/kmeans/standard/1"):
        yield (
            "read the problem and answers, mark, and render the page",
            measure_milliseconds(read_mark_render, sheets, 3),
        )

    client, student, nonces = app.test_client(), ensure_demo_course(site)[0], map(str, count())
    request: dict[str, Any] = {"headers": {"Authorization": f"Bearer {create_token(site, 'benchmark')}"}}
    bodies = [json.dumps({"problem": problem.as_json(), "answers": answers}) for answers in sheets]
    yield (
        "API: `POST /grade`",
        measure_milliseconds(lambda body: client.post("/api/v1/grade", data=body, **request), bodies),
    )

    client.get(build_link_url(site, student, ""))
    page = client.get("/courses/demo/assignments/week1/exercises/1", follow_redirects=True)
    form = parse_form_fields(page.text)
    issued = problem_instances.issue_problem(
        site, student, get_assignment_by_id(site, student.course, "week1").exercises[0]
    )

    def submit_by_form(answers: dict[str, str]) -> None:
        response = client.post(page.request.path, data=form | answers, follow_redirects=True)
        assert "data-score" in response.text

    # A few attempts only, as a student makes: the page lists them all.
    yield "web: hand in, commit, and get the marked page", _measure_each_once(submit_by_form, sheets[:9])
    stored = _measure_each_once(
        lambda answers: service.submit_answers(
            site, issued, answers, attempts.mark_answers(issued, answers).result, next(nonces)
        ),
        sheets[:49],
    )
    yield "stored submission: mark and commit", stored

    command = str(Path(sys.executable).with_name("grader"))
    for arguments in (["--help"], ["solve", PROBLEM_FILE], ["grade", PROBLEM_FILE, ANSWERS_FILE]):
        yield (
            f"command: `grader {arguments[0]}`",
            measure_milliseconds(subprocess.check_output, [[command, *arguments]]),
        )


def _measure_each_once(work: Any, sheets: list[dict[str, str]]) -> float:
    times = []
    for answers in sheets:
        start = perf_counter()
        work(answers)
        times.append(perf_counter() - start)
    return 1000 * sorted(times)[len(times) // 2]


def _measure_generation_rate() -> float:
    return 1000 * 1000 / measure_milliseconds(lambda seed: list(generate_many("kmeans", seed, 1000)), count())
