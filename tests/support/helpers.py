"""Helpers that tests in several directories share."""

import json
import os
from pathlib import Path

import pytest

from exercises import read_problem, solve
from exercises.marking.answer_parser import as_raw_answers

ROOT = Path(__file__).parents[2]
CLASSROOM = json.loads((ROOT / "examples/classroom.json").read_text())
LECTURER_ANSWERS = json.loads((ROOT / "examples/classroom-answers.json").read_text())


def build_problem(kind, **fields):
    return read_problem({"kind": kind, **fields})


def get_correct_answers(problem):
    """Return the answer key of `problem` as text for each cell."""
    return as_raw_answers(solve(problem).answers)


def get_incorrect_cells(result):
    """Return the verdict of each cell whose verdict is not "correct"."""
    return {cell: mark.verdict.value for cell, mark in result.cells.items() if mark.verdict != "correct"}


def list_uncredited_cells(result):
    return [cell for cell, mark in result.cells.items() if not mark.credited]


def get_mistake_ids(result):
    return {mistake.id for mistake in result.mistakes}


def skip_outside_ci(reason):
    """Skip the current test for a missing dependency, or fail it in CI."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def require_posix():
    """Skip the current test on a system that is not POSIX."""
    if os.name != "posix":
        pytest.skip(f"requires POSIX, but os.name is {os.name!r}")
