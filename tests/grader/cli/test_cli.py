import json
import os
import socket
import subprocess
import sys
from importlib import import_module
from pkgutil import walk_packages

import click
import pytest
from click.testing import CliRunner

from exercises.catalogue import list_kind_names
from grader import cli
from tests.support.helpers import CLASSROOM, ROOT

PROBLEM, ANSWERS = ROOT / "examples/classroom.json", ROOT / "examples/classroom-answers.json"


def dump_modified_problem(**fields):
    return json.dumps(CLASSROOM | fields)


def test_the_lecturers_sheet_scores_100(grader):
    assert json.loads(grader("grade", PROBLEM, ANSWERS, "--format", "json").stdout)["score"] == 1
    assert "Score: 100%" in grader("grade", PROBLEM, ANSWERS).stdout


def test_a_person_is_told_the_first_wrong_cell(grader):
    output = grader("grade", PROBLEM, "-", stdin='{"round1.A3.d2": 8}').stdout
    assert "Round 1 · A3 · Distance to c2 (round1.A3.d2): 8 should be 7." in output


@pytest.mark.parametrize("kind", list_kind_names())
def test_generate_solve_and_grade(grader, tmp_path, kind):
    problem = tmp_path / "problem.json"
    assert grader("generate", kind, "--seed", 1, "--out", problem).exit_code == 0
    key = grader("solve", problem, "--format", "json").stdout
    assert "Score: 100%" in grader("grade", problem, "-", stdin=key).stdout
    assert "Score: 0%" in grader("grade", problem, "-", stdin="{}").stdout
    assert grader("solve", problem).stdout
    assert "standard" in grader("kinds", kind).stdout


def test_kinds_as_json(grader):
    assert sorted(entry["kind"] for entry in json.loads(grader("kinds", "--format", "json").stdout)) == sorted(
        list_kind_names()
    )


def test_a_longer_run_begins_with_the_same_problems(grader):
    three, five = (grader("generate", "kmeans", "--seed", 4, "--count", count).stdout.splitlines() for count in (3, 5))
    assert (len(set(five)), five[:3]) == (5, three)


def test_a_random_seed_is_reported_and_repeats_the_run(grader):
    run = grader("generate", "kmeans")
    assert grader("generate", "kmeans", "--seed", run.stderr.split()[-1]).stdout == run.stdout


def test_settings(grader):
    arguments = [
        "--set",
        "linkage=complete",
        "--set",
        "cut.clusters=3",
        "--set",
        "ask=members,cut",
        "--set",
        f"points=@{PROBLEM}",
    ]
    generated = json.loads(grader("generate", "agglomerative", *arguments).stdout)
    assert (
        generated.items()
        >= {
            "linkage": "complete",
            "cut": {"clusters": 3},
            "ask": ["members", "cut"],
            "points": CLASSROOM["points"],
        }.items()
    )


def test_nothing_is_overwritten_unasked_or_half_written(grader, tmp_path):
    out = tmp_path / "out" / "set.jsonl"
    out.parent.mkdir()
    out.write_text("mine")
    assert "exists already" in grader("generate", "kmeans", "--out", out).stderr
    assert grader(
        "generate", "agglomerative", "--set", f"points=@{PROBLEM}", "--count", 2, "--out", out, "--force"
    ).exit_code
    assert [path.read_text() for path in out.parent.iterdir()] == ["mine"]


def test_check_reports_each_student(grader):
    run = grader("check", "dbscan", "--count", 10)
    assert (run.exit_code, "always makes self-count" in run.stdout) == (0, True)


def test_check_fails_where_two_mistakes_cannot_be_distinguished(grader):
    assert grader("check", "kmeans", "--set", "k=2", "--set", "rounds=1", "--count", 5).exit_code == 1


BROKEN = {
    "not JSON": ("kind: kmeans", "line 1, column 1: not valid JSON"),
    "empty": ("", "not valid JSON"),
    "not text": (b"\x89PNG\xff\xfe", "not valid JSON"),
    "a list": ("[]", 'a problem is a JSON object with a "kind"'),
    "ragged": (
        dump_modified_problem(points={"A": [1, 2], "B": [1], "C": [3, 3]}),
        "points.B: the number of coordinates is 1, but A has 2",
    ),
    "NaN": (dump_modified_problem(points={"A": [1, float("nan")]}), "points.A[2]: NaN is not a finite number"),
    "long number": (dump_modified_problem(points={"A": [1, "1." + "0" * 100 + "e3"]}), "is not a number"),
    "true": (dump_modified_problem(points={"A": [1, True]}), "points.A[2]: 'True' is not a number"),
    "ambiguous": (dump_modified_problem(points={"A": ["1,234", 1]}), "could be two numbers"),
    "huge number": (
        dump_modified_problem(points={"A": [10**400, 1]}),
        "within ±1,000,000,000, got a number of more than",
    ),
    "too many centroids": (
        dump_modified_problem(points={"A": [1, 1]}),
        "centroids: there are more centroids (3) than points (1)",
    ),
    "short centroid": (dump_modified_problem(centroids=[[1, 1], [2]]), "centroids[2]: the number of coordinates is 1"),
    "misspelt": (
        json.dumps(CLASSROOM).replace("centroids", "centriods"),
        "unknown field 'centriods'; did you mean 'centroids'?",
    ),
    "misspelt metric": (dump_modified_problem(metric="taxi"), "metric: must be 'euclidean', 'manhattan'"),
    "misspelt value": (dump_modified_problem(metric="Manhatan"), "did you mean 'manhattan'?"),
    "misspelt step": (
        dump_modified_problem(ask=["centroid"]),
        "ask: unknown step 'centroid'; did you mean 'centroids'?",
    ),
    "a point twice": (json.dumps(CLASSROOM).replace("A2", "A1"), "'A1' is given twice"),
    "names alike": (json.dumps(CLASSROOM).replace("A2", "a1"), "case or spacing, got 'A1', 'a1'"),
    "a name on two lines": (json.dumps(CLASSROOM).replace("A2", "A\\n2"), "a name has 1 to 24 characters"),
    "no marks": (dump_modified_problem(ask=["converged"], step_weights={"converged": 0}), "no cell that carries marks"),
    "a thousand points": (
        dump_modified_problem(points={f"P{n}": [n, 1] for n in range(1000)}),
        "points: length must be at most 200, got 1000",
    ),
    "too many cells": (
        dump_modified_problem(points={f"P{n}": [n, 1] for n in range(200)}, centroids=[[1, 1]] * 9, rounds=30),
        "25000 cells",
    ),
}


@pytest.mark.parametrize(("content", "message"), BROKEN.values(), ids=BROKEN)
def test_a_broken_problem_gets_one_clear_line(grader, tmp_path, content, message):
    path = tmp_path / "broken.json"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    run = grader("solve", path)
    [line] = run.stderr.splitlines()
    assert (run.exit_code, run.stdout) == (1, "")
    assert line.startswith(f"Error: {path}: ") and message in line


def test_a_million_points_are_rejected_unread(grader):
    points = ",".join(f'"P{n}":[1,2]' for n in range(10**6))
    run = grader("solve", "-", stdin='{"kind":"kmeans","points":{' + points + "}}")
    assert run.stderr == "Error: standard input: too large: the limit is 2 MB, and 200 points in a problem\n"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_as_windows_saves_it(grader, tmp_path, encoding):
    path = tmp_path / "saved.json"
    path.write_text(PROBLEM.read_text(), encoding, newline="\r\n")
    assert grader("solve", path).stdout == grader("solve", PROBLEM).stdout


def test_a_missing_file(grader):
    assert grader("solve", "nowhere.json").stderr == "Error: nowhere.json: No such file or directory\n"


def test_a_port_in_use_is_one_line(grader):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        [line] = grader("serve", "--port", taken.getsockname()[1]).stderr.splitlines()
    assert "cannot serve on 127.0.0.1" in line


@pytest.mark.parametrize(
    ("arguments", "environment"),
    [(["--help"], {}), ([], {"_GRADER_COMPLETE": "bash_complete", "COMP_WORDS": "grader re", "COMP_CWORD": "1"})],
)
def test_help_and_completion_of_command_names_load_no_heavy_library(arguments, environment):
    code = (
        "import atexit, sys, grader.cli; sys.argv[0] = 'grader';"
        "atexit.register(lambda: print({'numpy', 'flask', 'sqlalchemy', 'pydantic'} & sys.modules.keys()));"
        "grader.cli.run()"
    )
    output = subprocess.check_output([sys.executable, "-c", code, *arguments], text=True, env=os.environ | environment)
    assert "regrade" in output and output.splitlines()[-1] == "set()"


def test_every_defined_command_is_registered_under_its_name():
    modules = [import_module(module.name) for module in walk_packages(cli.__path__, "grader.cli.")]
    commands = {value for module in modules for value in vars(module).values() if isinstance(value, click.Command)}
    subcommands = {child for command in commands for child in getattr(command, "commands", {}).values()}
    registered = {name: cli.load_command(name) for name in cli.COMMANDS}
    assert {command.name: command for command in commands - subcommands} == registered


def test_a_misspelled_command_gets_a_suggestion(grader):
    assert "'generate'" in grader("generat").stderr


@pytest.mark.parametrize(
    ("command", "context_object", "expected_calls"),
    [("generate", cli.STANDALONE_PROCESS, 1), ("generate", None, 0), ("kinds", cli.STANDALONE_PROCESS, 0)],
)
def test_only_a_long_command_in_its_own_process_lowers_priority(monkeypatch, command, context_object, expected_calls):
    calls = []
    monkeypatch.setattr("grader.cli.options.lower_priority", lambda: calls.append(command))
    assert CliRunner().invoke(cli.main, [command, "sse"], obj=context_object).exit_code == 0
    assert len(calls) == expected_calls
