import math

import pytest

from exercises import generate, generate_many, grade, solve
from exercises.errors import InputError
from exercises.presentation.worked_solution import build_worked_solution
from tests.exercises.kinds.manual_solutions import make_rounder, make_truncator, solve_silhouette
from tests.support.helpers import (
    build_problem,
    get_correct_answers,
    get_incorrect_cells,
    get_mistake_ids,
    list_uncredited_cells,
)

LINE = build_problem(
    "silhouette",
    points={"A": 1, "B": 2, "C": 6, "D": 7, "E": 9, "F": 20},
    clusters=[["A", "B", "C"], ["D", "E"], ["F"]],
)
EUCLIDEAN = list(generate_many("silhouette", "paper", 30, preset="hard"))


def build_column(name, *values):
    return {f"points.{point}.{name}": value for point, value in zip("ABCDEF", values, strict=False)}


def test_a_line_worked_by_hand():
    s = [4 / 7, 7 / 12, -5 / 9, 1 / 2, 2 / 3, 0]
    means = {"clusters.c1.mean": sum(s[:3]) / 3, "clusters.c2.mean": 7 / 12, "clusters.c3.mean": 0}
    by_point = build_column("a", 3, 2.5, 4.5, 2, 2) | build_column("b", 7, 6, 2, 4, 6, 12) | build_column("s", *s)
    assert solve(LINE).answers == pytest.approx(by_point | means | {"result.mean": sum(s) / 6})


@pytest.mark.parametrize("short", [make_rounder(3), make_truncator(3), make_rounder(4)])
def test_rounding_the_distances_first_gets_full_marks(short):
    for instance in EUCLIDEAN:
        assert not get_incorrect_cells(grade(instance, solve_silhouette(instance.points, instance.clusters, short)))


def test_a_wrong_b_costs_one_cell():
    overrides = {"points.D.b": 5, "points.D.s": 0.6, "clusters.c2.mean": 0.633, "result.mean": 0.311}
    assert get_incorrect_cells(grade(LINE, get_correct_answers(LINE) | overrides)) == dict.fromkeys(
        overrides, "follow-through"
    ) | {"points.D.b": "wrong"}


@pytest.mark.parametrize(
    ("mistake", "overrides"),
    [
        ("self-in-a", build_column("a", 2, "5/3", 3, 1, 1)),
        ("b-nearest-point", build_column("b", 6, 5, 1, 1, 3, 11)),
        ("b-all-others", build_column("b", 11, 10, 6, 6.25, 7.25, 15)),
        ("distance-to-centroid", build_column("a", 2, 1, 3, 1, 1)),
        ("sign-flipped", build_column("s", "-4/7", "-7/12", "5/9", -0.5, "-2/3")),
        ("mean-of-means", {"result.mean": 0.261}),
    ],
)
def test_a_mistake_is_named(mistake, overrides):
    assert get_mistake_ids(grade(LINE, get_correct_answers(LINE) | overrides)) == {mistake}


@pytest.mark.parametrize(
    ("mistake", "distance"),
    [
        ("wrong-metric", lambda first, second: sum(abs(a - b) for a, b in zip(first, second, strict=True))),
        ("early-rounding", lambda first, second: round(math.dist(first, second), 2)),
    ],
)
def test_mismeasured_distances_cost_only_a_and_b(mistake, distance):
    instance = EUCLIDEAN[0]
    result = grade(instance, solve_silhouette(instance.points, instance.clusters, make_rounder(3), distance))
    assert get_mistake_ids(result) == {mistake}
    assert {cell[-2:] for cell in list_uncredited_cells(result)} == {".a", ".b"}


@pytest.mark.parametrize(
    ("points", "clusters"),
    [({"A": 1, "B": 3}, [["A"], ["B"]]), ({"A": 2, "B": 2, "C": 2}, [["A", "B"], ["C"]])],
    ids=["each point alone", "all points equal"],
)
def test_degenerate_data_has_silhouettes_of_zero(points, clusters):
    instance = build_problem("silhouette", points=points, clusters=clusters)
    assert {value for cell, value in solve(instance).answers.items() if cell.endswith((".s", ".mean"))} == {0}
    assert grade(instance, get_correct_answers(instance)).score == 1
    assert build_worked_solution(solve(instance)).sections[0].stages[-1].figures


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"clusters": [["A", "B"]]}, "two clusters or more"),
        ({"clusters": [["A"], ["B"]], "metric": "cosine"}, "zero vector"),
        ({"clusters": [["A"], ["Z"]]}, "unknown point"),
    ],
)
def test_data_with_no_silhouette_is_rejected(fields, message):
    with pytest.raises(InputError, match=message):
        build_problem("silhouette", points={"A": [0, 0], "B": [1, 2]}, **fields)


def test_generated_sheets_have_one_shape_and_sometimes_a_negative_s():
    keys = [solve(instance).answers for instance in generate_many("silhouette", 1, 100)]
    assert len({tuple(key) for key in keys}) == 1
    assert 20 < sum(min(key.values()) < 0 for key in keys) < 80


def test_it_takes_an_own_matrix_and_ten_times_as_many_points():
    rows = {f"P{index}": [abs(index * index - second * second) for second in range(index + 1)] for index in range(9)}
    assert len(generate("silhouette", 1, {"distances": rows, "n": 7}).distances) == 7
    large = generate("silhouette", 1, {"n": 70, "metric": "euclidean"})
    assert grade(large, solve_silhouette(large.points, large.clusters, make_rounder(3))).score == 1
