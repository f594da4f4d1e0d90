from math import dist

import numpy as np
import pytest
from sklearn.cluster import KMeans

from exercises import generate, generate_many, grade, solve
from exercises.errors import InputError
from tests.support.helpers import (
    CLASSROOM,
    build_problem,
    get_correct_answers,
    get_incorrect_cells,
    get_mistake_ids,
    list_uncredited_cells,
)

# A 4 by 2 rectangle, which the first start cuts the long way and the second the short way.
RECTANGLE = {
    "points": {"A": [0, 0], "B": [0, 2], "C": [4, 0], "D": [4, 2]},
    "starts": [[[0, 0], [0, 2]], [[0, 0], [4, 0]]],
}


def build_restarts(**fields):
    return build_problem("kmeans-restarts", **(RECTANGLE | fields))


def solve_manually(instance, error=lambda d: round(d**2, 2), combine=sum, keep=min):
    """The SSEs in plain Python, from the key's rounds with their centroids rounded."""
    answers = {cell: round(value, 2) for cell, value in solve(instance).answers.items() if cell != "result.best"}
    totals = {}
    for s in range(1, len(instance.starts) + 1):
        for j in range(1, instance.k + 1):
            centroid = [answers[f"start{s}_centroids{instance.rounds}.c{j}.{axis}"] for axis in "xy"]
            members = [
                p
                for name, p in instance.points.items()
                if answers[f"start{s}_round{instance.rounds}.{name}.cluster"] == j
            ]
            answers[f"start{s}_result.c{j}.sse"] = sse = round(combine([error(dist(p, centroid)) for p in members]), 2)
            answers[f"start{s}_result.total.sse"] = totals[s] = round(totals.get(s, 0) + sse, 2)
    return answers | {"result.best": keep(totals, key=totals.get)}


def test_the_start_with_the_least_sse_is_kept():
    instance = build_restarts()
    answers = solve(instance).answers
    assert instance.round_counts == [2, 2]
    assert [value for cell, value in answers.items() if cell.endswith(".sse")] == [8, 8, 16, 2, 2, 4]
    assert answers["result.best"] == "2"


def test_either_of_two_equal_starts_may_be_kept():
    instance = build_restarts(starts=[*RECTANGLE["starts"], [[4, 2], [0, 2]]])
    scores = [grade(instance, get_correct_answers(instance) | {"result.best": f"Start {s}"}).score for s in (1, 2, 3)]
    assert scores == [0.9, 1, 1]


def test_a_wrong_sse_is_followed_to_the_choice():
    incorrect_answers = {"start2_result.c1.sse": "20", "start2_result.total.sse": "22", "result.best": "1"}
    assert list_uncredited_cells(
        grade(build_restarts(), get_correct_answers(build_restarts()) | incorrect_answers)
    ) == ["start2_result.c1.sse"]


def test_settling_excuses_the_later_rounds_of_that_start_alone():
    instance = build_restarts(rounds=3)
    skipping = {cell: text for cell, text in get_correct_answers(instance).items() if "3." not in cell}
    assert grade(instance, skipping).score == 1
    first_only = {cell: text for cell, text in skipping.items() if cell.startswith("start1")}
    assert list_uncredited_cells(grade(instance, first_only)) == [
        cell for cell in get_correct_answers(instance) if not cell.startswith("start1")
    ]


@pytest.mark.parametrize("preset", ["standard", "hard"])
def test_generated_starts_finish_where_scikit_learn_does_and_differ(preset):
    for instance in generate_many("kmeans-restarts", "oracle", 10, preset=preset):
        fits = [
            KMeans(instance.k, init=np.array(s), n_init=1, tol=0).fit(instance.coordinates) for s in instance.starts
        ]
        totals = [value for cell, value in solve(instance).answers.items() if cell.endswith("total.sse")]
        assert totals == pytest.approx([fit.inertia_ for fit in fits])
        assert {fit.n_iter_ for fit in fits} == {instance.rounds + 1}
        assert np.diff(sorted(totals)).min() > 0.5


def test_rounding_each_error_or_squaring_rounded_distances_is_correct():
    for instance in generate_many("kmeans-restarts", "paper", 25):
        assert not get_incorrect_cells(grade(instance, solve_manually(instance)))
        assert not get_incorrect_cells(grade(instance, solve_manually(instance, error=lambda d: round(d, 2) ** 2)))


@pytest.mark.parametrize(
    ("mistake", "variation"),
    [("not-squared", {"error": float}), ("mean-for-sum", {"combine": np.mean}), ("largest-sse", {"keep": max})],
)
def test_a_mistake_made_by_hand_is_diagnosed(mistake, variation):
    for instance in generate_many("kmeans-restarts", "mistakes", 8, preset="hard"):
        assert get_mistake_ids(grade(instance, solve_manually(instance, **variation))) == {mistake}


def test_own_points_get_different_starts():
    instance = generate("kmeans-restarts", 1, {"points": CLASSROOM["points"], "starts": 3})
    assert instance.points == CLASSROOM["points"]
    assert len({str(start) for start in instance.starts}) == 3


def test_ten_times_the_points():
    instance = generate("kmeans-restarts", 1, {"n": 60})
    assert grade(instance, solve_manually(instance)).score == 1


@pytest.mark.parametrize(
    ("fields", "totals"),
    [
        ({"starts": [[[0, 0]], [[4, 2]]]}, [20, 20]),
        ({"starts": [[[0, 0], [9, 9]], [[0, 0], [4, 0]]]}, [20, 4]),
        ({"points": {name: [1, 1] for name in "ABC"}}, [0, 0]),
    ],
)
def test_degenerate_data_is_marked(fields, totals):
    instance = build_restarts(**fields)
    assert [value for cell, value in solve(instance).answers.items() if cell.endswith("total.sse")] == totals
    assert grade(instance, get_correct_answers(instance)).score == 1


@pytest.mark.parametrize(
    ("starts", "message"),
    [
        ([[[0, 0], [0, 2]]], "starts: length must be at least 2, got 1"),
        ([[[0, 0], [0, 2]], [[0, 0]]], r"starts\[2\]: the number of centroids is 1"),
        ([[[0, 0], [0, 2]], [[0, 0], [1]]], r"starts\[2\]\[2\]: the number of coordinates"),
    ],
)
def test_bad_starts_are_rejected(starts, message):
    with pytest.raises(InputError, match=message):
        build_restarts(starts=starts)
