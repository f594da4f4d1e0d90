"""A course's features through each interface, with 300 students and with 3,000."""

import subprocess
from collections.abc import Callable, Iterator
from functools import partial
from html import unescape
from io import BytesIO
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import Any

from flask import Flask
from flask.testing import FlaskClient

from benchmarks.big_course import create_big_course
from benchmarks.service import get_script_path
from benchmarks.timing import measure_milliseconds, measure_peak_megabytes, parse_form_fields, print_table
from grader.auth.api_tokens import create_token
from grader.auth.permissions import Staff
from grader.auth.sign_in_links import build_link_url
from grader.common.config import Config
from grader.courses import queries
from grader.courses.roster_import import import_roster
from grader.grades.export import export_grades
from grader.grades.gradebook import load_gradebook
from grader.grades.regrade import regrade_assignment
from grader.reports.class_report import build_class_report
from grader.reports.similarity_report import build_similarity_report
from grader.site import Site
from grader.spreadsheets.roster_parser import parse_roster, read_roster_table
from grader.storage.models.core import Person
from grader.web.app import create_app, tune_garbage_collector
from grader.web.middleware.rate_limits import RateLimiter

SIZES = (300, 3000)
STAFF, API = "/courses/big/staff", "/api/v1/courses/big"
Works = Iterator[tuple[str, Callable[[], Any]]]
_renamings = count()


def run() -> None:
    in_process, commands = [], []
    for size in SIZES:
        with TemporaryDirectory() as directory:
            site = Site(Config(Path(directory)))
            instructor = create_big_course(site, size).instructor
            in_process.append(dict(_iter_measurements(site, instructor, size)))
            commands.append(dict(_measure_commands(site, size)))
            site.database.close()
    small, large = in_process
    rows: list[list[str | float]] = [[w, small[w][0], large[w][0], small[w][1], large[w][1]] for w in small]
    print_table(["work", *(f"{size:,}: {unit}" for unit in ("ms", "MB") for size in SIZES)], rows)
    rows = [[name, *(column[name] for column in commands)] for name in commands[0]]
    print_table(["command, once", *(f"{size:,}: ms" for size in SIZES)], rows)


def _iter_measurements(site: Site, instructor: Person, size: int) -> Iterator[tuple[str, tuple[float, float]]]:
    app = create_app(site)
    tune_garbage_collector()  # as the service does

    def call(work: Callable[[], Any]) -> None:
        app.extensions["limiter"] = RateLimiter()  # one person here sends what a whole class would
        assert getattr(work(), "status_code", 200) < 400

    for interface, works in (
        ("web", _iter_web_tasks(app, site, instructor, size)),
        ("API", _iter_api_tasks(app, site, size)),
        ("library", _iter_library_tasks(site, Staff.from_person(instructor), size)),
    ):
        for name, work in works:
            yield (
                f"{interface}: {name}",
                (measure_milliseconds(call, [work], 0.5), measure_peak_megabytes(partial(call, work))),
            )


def _rename_students(size: int) -> list[tuple[str, str]]:
    """The class with new names, so that each import changes every row and the class keeps its size."""
    iteration = next(_renamings)
    return [(f"{n:05}", f"Student {n} in turn {iteration}") for n in range(size)]


def _format_roster(students: list[tuple[str, str]]) -> bytes:
    return "".join(f"{code},{name}\n" for code, name in [("id", "name"), *students]).encode()


def _create_signed_in_client(app: Flask, site: Site, person: Person) -> FlaskClient:
    client = app.test_client()
    client.get(build_link_url(site, person, ""))
    return client


def _iter_web_tasks(app: Flask, site: Site, instructor: Person, size: int) -> Works:
    student = _create_signed_in_client(app, site, queries.get_student_by_id(site, instructor.course, "00007"))
    sheet = student.get("/courses/big/assignments/hw1/exercises/1", follow_redirects=True)
    form = parse_form_fields(sheet.text)
    changes = (form | {"action": "autosave", "round1.A1.d1": str(n)} for n in count(1))
    yield "a student's assignments", lambda: student.get("/courses/big/")
    yield "autosave", lambda: student.post(sheet.request.path, data=next(changes))

    staff = _create_signed_in_client(app, site, instructor)
    for name, url in (
        ("gradebook", "/"),
        ("one assignment's marks", "/assignments/hw1/marks"),
        ("class report", "/assignments/hw1/report"),
        ("people", "/people"),
        ("export as CSV", "/exports/grades?format=csv"),
        ("export as xlsx", "/exports/grades?format=xlsx"),
        ("search for copies", "/assignments/hw1/similar/1"),
        ("regrade", "/assignments/hw1/regrade"),
    ):
        yield name, partial(staff.get, STAFF + url)
    token = {"csrf_token": parse_form_fields(staff.get(f"{STAFF}/people").text)["csrf_token"]}

    def preview_and_import() -> None:
        upload = {"roster": (BytesIO(_format_roster(_rename_students(size))), "roster.csv")}
        preview = staff.post(f"{STAFF}/people/import", data=token | upload).text
        fields = {name: unescape(text) for name, text in parse_form_fields(preview).items()}
        assert staff.post(f"{STAFF}/people/import", data=fields | {"action": "import"}).status_code == 303

    yield "roster, previewed and imported", preview_and_import


def _iter_api_tasks(app: Flask, site: Site, size: int) -> Works:
    program = app.test_client()
    program.environ_base["HTTP_AUTHORIZATION"] = f"Bearer {create_token(site, 'benchmark')}"

    def post_roster() -> Any:
        students = [{"student_id": code, "name": name} for code, name in _rename_students(size)]
        return program.post(f"{API}/roster", json={"students": students})

    yield "gradebook", partial(program.get, f"{API}/grades")
    yield "first page of students", partial(program.get, f"{API}/students")
    yield "regrade", partial(program.post, f"{API}/assignments/hw1/regrade", json={})
    yield "roster", post_roster


def _iter_library_tasks(site: Site, staff: Staff, size: int) -> Works:
    homework = queries.get_staff_assignment(site, staff, "hw1")
    yield "gradebook", lambda: load_gradebook(site, staff).as_json()
    yield "class report", partial(build_class_report, site, staff, homework, "first")
    yield "export for Canvas", partial(export_grades, site, staff, "canvas")
    yield "search for copies", partial(build_similarity_report, site, staff, homework.exercises[0])
    yield "regrade", partial(regrade_assignment, site, staff, homework, dry_run=False)
    yield (
        "roster",
        lambda: import_roster(site, staff, parse_roster(read_roster_table(_format_roster(_rename_students(size))))),
    )


def _measure_commands(site: Site, size: int) -> Iterator[tuple[str, float]]:
    roster = site.config.data / "roster.csv"
    roster.write_bytes(_format_roster([(f"n{n}", f"New student {n}") for n in range(size)]))
    for name, arguments in (
        ("grades", ["big", "--format", "csv"]),
        ("report", ["big", "hw1"]),
        ("similar", ["big", "hw1"]),
        ("regrade", ["big", "hw1"]),
        ("backup", [str(site.config.data / "a.backup")]),
        ("roster import", ["big", str(roster)]),
    ):
        start, line = perf_counter(), [get_script_path("grader"), *name.split(), *arguments]
        subprocess.run(line, env={"GRADER_DATA": str(site.config.data)}, check=True, capture_output=True)
        yield f"`{name}`", 1000 * (perf_counter() - start)
