"""Practice does not teach the answers."""

from collections import Counter
from statistics import fmean

import pytest

from exercises import generate, generate_many, grade, read_problem, solve
from tests.independent.goals import GOALS, Sampling, compute_mean_value
from tests.independent.harness import list_cases

CASES = {str(case): case for case in list_cases()}


@pytest.mark.parametrize(
    "case_name",
    ["dbscan:standard", "dbscan:midterm", "k-distance:standard", "mst:standard", "kmeans:midterm", "elbow:standard"],
)
def test_the_commonest_answers_score_at_most_a_quarter(case_name):
    assert compute_mean_value(GOALS["commonest"].measure(CASES[case_name], Sampling("variety", 80))) <= 0.25


@pytest.mark.parametrize("case_name", ["kmeans:standard", "kmeans:hard", "kmeans:midterm"])
def test_the_later_kmeans_rounds_differ_from_the_first(case_name):
    case, sampling = CASES[case_name], Sampling("variety", 40)
    assert compute_mean_value(GOALS["same-round"].measure(case, sampling)) == 0
    copies = GOALS["copy-round"].measure(case, sampling)
    assert fmean(copy.exercise.grade_answers(copy.answers, follow_through=0).score for copy in copies) <= 0.6


def test_copying_the_first_round_scores_at_most_60_percent_at_the_easy_preset():
    assert compute_mean_value(GOALS["copy-round"].measure(CASES["kmeans:easy"], Sampling("variety", 60))) <= 0.6


def _count_answers(kind, preset, cells):
    keys = (solve(problem).answers for problem in generate_many(kind, "variety", 120, preset=preset))
    return Counter(tuple(key[cell] for cell in cells) for key in keys)


def test_the_first_bisecting_winner_does_not_predict_the_second():
    counts = _count_answers("bisecting", "standard", ["splits.1.trial", "splits.2.trial"])
    assert len(counts) == 4 and min(counts.values()) >= 18


@pytest.mark.parametrize(("preset", "expected_count"), [("easy", 40), ("standard", 60), ("hard", 60)])
def test_kmeans_converges_in_a_third_of_two_round_problems_and_half_of_the_others(preset, expected_count):
    assert abs(_count_answers("kmeans", preset, ["result.converged"])["yes",] - expected_count) <= 15


def test_a_stored_problem_keeps_the_weights_that_it_was_issued_with():
    problem = generate("dbscan", 1)
    stored_problem = read_problem({name: value for name, value in problem.as_json().items() if name != "step_weights"})
    types = {cell: value for cell, value in solve(problem).answers.items() if cell.endswith(".type")}
    assert (grade(stored_problem, types).score, grade(problem, types).score) == (0.3, 0.2)
