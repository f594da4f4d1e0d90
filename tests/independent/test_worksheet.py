"""The frame produces the sheets that the goals describe. The expected values are worked from the statements."""

import pytest

from tests.independent.attempts import fill_worksheet, inject_slips
from tests.independent.guessers import copy_first_round
from tests.independent.harness import Case
from tests.independent.students import STUDENTS
from tests.independent.worksheet import Profile, Rounding, Worksheet

SSE_PROBLEM = {"kind": "sse", "decimals": 2, "points": {"A": [0], "B": [0], "C": [1]}, "clusters": [["A", "B", "C"]]}


def build_sheet(*cells):
    return {"cells": {cell: {"step": cell} for cell in cells}}


@pytest.mark.parametrize(
    ("rounding", "expected_value", "expected_term"),
    [(Rounding.EXACT, 0.125, 0.125), (Rounding.WRITTEN, 0.13, 0.125), (Rounding.TERMS, 0.13, 0.13)],
)
def test_rounding_controls_the_carried_value(rounding, expected_value, expected_term):
    work = Worksheet(build_sheet("cell"), 2, Profile(rounding=rounding))
    assert work.write_number("cell", 0.125) == expected_value
    assert work.round_term(0.125) == expected_term
    assert work.answers == {"cell": "0.13"}


def test_student_continues_from_a_slip():
    profile = Profile(slip_cells=frozenset({"centroids.c1.x"}), slip_sizes=[1])
    work = fill_worksheet(SSE_PROBLEM, build_sheet("centroids.c1.x", "result.wss"), profile)
    assert work.slips == {"centroids.c1.x": "0.33"}
    assert work.answers == {"centroids.c1.x": "1.33", "result.wss": "3.65"}  # 2 × 1.33² + 0.33²


def test_students_take_every_side_of_a_tie():
    worksheets = [Worksheet(build_sheet("cell"), 2, Profile(str(seed))) for seed in range(20)]
    assert {work.write_minimum("cell", {"a": 1, "b": 1, "c": 2}) for work in worksheets} == {"a", "b"}


@pytest.mark.parametrize("kind", STUDENTS)
def test_student_fills_every_cell_and_accepts_three_slips(kind):
    exercise = Case(kind, "standard", "standard").generate_exercise("test-0")
    assert exercise.exact_work.answers.keys() == exercise.cells.keys()
    assert exercise.grade_answers(exercise.exact_work.answers).score == 1
    work = inject_slips(exercise.problem, exercise.exact_work, 3)
    assert len(work.slips) == 3
    assert all(work.answers[cell] != text for cell, text in work.slips.items())
    assert exercise.grade_answers(work.answers).lost_cells


def test_copied_round_repeats_round_one():
    work = Case("kmeans", "standard", "standard").generate_exercise("test-0").exact_work
    answers = copy_first_round(work)
    assert answers["round3.A1.d1"] == answers["round1.A1.d1"] == work.answers["round1.A1.d1"]
    assert answers["centroids3.c2.y"] == work.answers["centroids1.c2.y"]
    assert answers != work.answers
