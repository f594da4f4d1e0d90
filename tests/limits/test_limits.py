"""docs/limits.md gives the code's numbers, and input past them is refused under a cap on memory and CPU time."""

import json
import os
import re
import subprocess
import sys

import pytest

from exercises import limits
from grader.cli.grade import MAX_ANSWERS_BYTES
from grader.common import validators
from grader.handouts.papers import manifest
from grader.problem_sets import set_file
from grader.spreadsheets import person_columns, roster_parser, table_io, table_reader, xlsx_validation
from grader.web.api import problems
from grader.web.middleware import rate_limits
from grader.web.staff.files import MAX_UPLOAD_BYTES
from tests.support.api_calls import ApiClient, on_sqlite
from tests.support.helpers import CLASSROOM, ROOT

MB = 10**6
DOCUMENTED_LIMITS = {
    "a request or a file, but for those below": [limits.MAX_INPUT_BYTES / MB],
    "a roster, marks or data uploaded on a page": [MAX_UPLOAD_BYTES / MB],
    "a table of answers": [MAX_ANSWERS_BYTES / MB],
    "a manifest": [manifest.MAX_BYTES / MB],
    "nesting in JSON or TOML": [limits.MAX_DEPTH],
    "fields in a form with files": [limits.MAX_FORM_FIELDS],
    "points in a problem": [limits.MAX_POINTS],
    "dimensions": [limits.MAX_DIMENSIONS],
    "a point's name": [limits.MAX_NAME_LENGTH],
    "a number in a problem": [limits.MAX_MAGNITUDE],
    "cells on a sheet": [limits.MAX_CELLS],
    "steps on a sheet, with or without cells": [limits.MAX_STEPS],
    "text in a cell": [limits.MAX_CELL_LENGTH],
    "exercises in a set": [set_file.MAX_EXERCISES],
    "problems in one run: papers times exercises": [limits.MAX_VARIANTS],
    "a batch in the API": [problems.MAX_BATCH_ITEMS, problems.MAX_BATCH_CELLS, problems.MAX_BATCH_SECONDS],
    "students in a roster": [person_columns.MAX_STUDENTS],
    "a student's id and name": [person_columns.MAX_ID_LENGTH, validators.MAX_LINE_LENGTH],
    "columns of a roster": [roster_parser.MAX_ROSTER_COLUMNS],
    "columns in a file of marks or data": [table_reader.MAX_COLUMNS],
    "a CSV file": [table_io.MAX_ROWS, table_io.MAX_CSV_CELLS],
    "a workbook, over all its sheets": [
        xlsx_validation.MAX_ROWS,
        xlsx_validation.MAX_CELLS,
        xlsx_validation.MAX_UNPACKED_BYTES / MB,
    ],
    "requests from one person, or one browser in open practice": list(rate_limits.PERSON_RATE),
    "open practice from one address": list(rate_limits.ADDRESS_RATE),
    "open practice from one address, without the site's cookie": list(rate_limits.COOKIELESS_ADDRESS_RATE),
    "styles and other items in one part of a workbook": [xlsx_validation.MAX_TAGS],
    "requests with one token": list(rate_limits.TOKEN_RATE),
}


def test_the_page_gives_the_codes_numbers():
    _, *rows = re.findall(r"^\| (.*) \| (.*) \|$", (ROOT / "docs/limits.md").read_text(), re.M)
    assert {
        what: list(map(float, re.findall(r"[\d.]+", limit.replace(",", "")))) for what, limit in rows
    } == DOCUMENTED_LIMITS


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap on memory")
@pytest.mark.parametrize("group", ["QUICK", "SLOW"] if os.environ.get("TEST_SLOW") else ["QUICK"])
def test_input_at_and_past_the_limits(group):
    from tests.limits import cases

    selected = getattr(cases, group)
    child = subprocess.run(
        [sys.executable, "-m", cases.__name__, *selected],
        cwd=ROOT,
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},  # each thread's buffers count against the cap
        capture_output=True,
        text=True,
        timeout=500,
    )
    done = {case["name"]: case["tries"] for case in map(json.loads, child.stdout.splitlines())}
    for name, (expected_text, _) in selected.items():
        assert done.get(name), f"{name}: ended with {child.returncode}\n{child.stderr[-2000:]}"
        for rejected, message in done[name]:
            assert rejected == (expected_text is not None) and (expected_text or "") in message, (
                f"{name}: {message[:500]}"
            )


@on_sqlite
def test_a_batch_that_runs_out_of_time_is_rejected(app, monkeypatch):
    monkeypatch.setattr(problems, "MAX_BATCH_SECONDS", -1)
    response = ApiClient(app).send_request(
        "POST", "/grade/batch", {"problem": CLASSROOM, "items": [{"answers": {}}] * 2}
    )
    assert response.status_code == 422 and "seconds to mark; split it" in response.json["detail"]


@on_sqlite
def test_requests_past_a_rate_are_rejected_until_time_has_passed(app, course_fixture, monkeypatch):
    api, student_client = ApiClient(app), course_fixture.create_client(course_fixture.s1)
    monkeypatch.setattr("grader.web.api.routing.TOKEN_RATE", rate_limits.Rate(200, 5))
    for send, burst, expected_text in (
        (lambda: api.send_request("GET", "/tokens"), 5, "200 a second"),
        (lambda: student_client.get("/courses/dm/"), 300, "10 a second"),
    ):
        monkeypatch.setattr(rate_limits, "monotonic", lambda: 10.0**9)
        assert {send().status_code for _ in range(burst)} == {200}
        rejected = send()
        assert rejected.status_code == 429 and expected_text in rejected.text
        monkeypatch.setattr(rate_limits, "monotonic", lambda: 10.0**9 + 1)
        assert send().status_code == 200
