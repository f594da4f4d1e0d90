import math

import pytest

from exercises import generate, generate_many, grade, solve
from exercises.errors import InputError
from exercises.presentation.worked_solution import build_worked_solution
from tests.exercises.kinds.manual_solutions import (
    compute_squared_distance,
    make_rounder,
    make_truncator,
    solve_sse,
    sum_rounded_squares,
)
from tests.support.helpers import (
    CLASSROOM,
    build_problem,
    get_correct_answers,
    get_incorrect_cells,
    get_mistake_ids,
    list_uncredited_cells,
)

FINAL_CLUSTERS = [["A1", "A4", "A8"], ["A3", "A5", "A6"], ["A2", "A7"]]
CLASS = build_problem("sse", points=CLASSROOM["points"], clusters=FINAL_CLUSTERS)
# Centroids 3 and 13, overall mean 7; SSEs 14 and 2; BSS = 3 × 16 + 2 × 36 = 120.
LINE = build_problem("sse", points={"A": 1, "B": 2, "C": 6, "D": 12, "E": 14}, clusters=[["A", "B", "C"], ["D", "E"]])


def test_the_classroom_example():
    answers = solve(CLASS).answers
    assert [round(answers[f"result.{name}"], 2) for name in ("wss", "bss", "tss")] == [14.33, 86.42, 100.75]


@pytest.mark.parametrize("ask", [None, ["bss", "tss"]])
@pytest.mark.parametrize(
    ("cell", "incorrect_value"),
    [("result.bss", incorrect_value) for incorrect_value in (85.33, 85.42, 85.7, 86.92, 87.26, 87.42)]
    + [("result.tss", incorrect_value) for incorrect_value in (99.69, 99.75, 100.1, 101.25, 101.57, 101.75)],
)
def test_an_error_that_only_a_mix_of_rounding_strategies_could_explain_is_wrong(ask, cell, incorrect_value):
    instance = build_problem("sse", points=CLASSROOM["points"], clusters=FINAL_CLUSTERS, ask=ask)
    sheet = {cell: round(value, 2) for cell, value in solve(instance).answers.items()}
    assert list_uncredited_cells(grade(instance, sheet | {cell: incorrect_value})) == [cell]


@pytest.mark.parametrize("short", [make_rounder(2), make_truncator(2)])
@pytest.mark.parametrize("by_subtraction", [False, True])
@pytest.mark.parametrize("step", ["wss", "bss", "tss"])
def test_rounded_distances_are_allowed_for_through_steps_that_are_not_asked(short, by_subtraction, step):
    for complete in generate_many("sse", "unasked", 8):
        sheet = solve_sse(complete.points, complete.clusters, short, compute_squared_distance, by_subtraction)
        instance = build_problem("sse", points=complete.points, clusters=complete.clusters, ask=[step])
        assert grade(instance, {f"result.{step}": sheet[f"result.{step}"]}).score == 1


def test_a_line_worked_by_hand():
    assert list(solve(LINE).answers.values()) == [3, 13, 7, 14, 2, 16, 120, 136]


@pytest.mark.parametrize("short", [make_rounder(2), make_truncator(2), make_rounder(3)])
@pytest.mark.parametrize("square", [sum_rounded_squares, compute_squared_distance])
@pytest.mark.parametrize("by_subtraction", [False, True])
def test_every_route_with_rounding_on_the_way_gets_full_marks(short, square, by_subtraction):
    for instance in [CLASS, *generate_many("sse", "paper", 25)]:
        assert not get_incorrect_cells(
            grade(instance, solve_sse(instance.points, instance.clusters, short, square, by_subtraction))
        )


def test_a_sum_with_nothing_to_round_has_no_room():
    assert list_uncredited_cells(grade(LINE, get_correct_answers(LINE) | {"clusters.c1.wss": "14.01"})) == [
        "clusters.c1.wss"
    ]


def test_a_wrong_centroid_costs_one_cell():
    overrides = {"centroids.c2.x": 12, "clusters.c2.wss": 4, "result.wss": 18, "result.bss": 98, "result.tss": 116}
    assert get_incorrect_cells(grade(LINE, get_correct_answers(LINE) | overrides)) == dict.fromkeys(
        overrides, "follow-through"
    ) | {"centroids.c2.x": "wrong"}


def test_bss_as_tss_less_a_wrong_wss_follows_through():
    result = grade(LINE, get_correct_answers(LINE) | {"result.wss": 26, "result.bss": 110})
    assert get_incorrect_cells(result) == {"result.wss": "wrong", "result.bss": "follow-through"}


@pytest.mark.parametrize(
    ("mistake", "overrides"),
    [
        ("not-squared", {"clusters.c1.wss": 2 + 1 + 3, "result.wss": 8, "result.bss": 3 * 4 + 2 * 6, "result.tss": 32}),
        ("mean-for-sum", {"clusters.c1.wss": "14/3", "clusters.c2.wss": 1, "result.wss": "17/3"}),
        ("bss-unweighted", {"result.bss": 16 + 36}),
        ("bss-times-k", {"result.bss": 2 * (16 + 36)}),
        ("mean-of-means", {"centroids.all.x": 8, "result.bss": 125, "result.tss": 141}),
        ("median-for-mean", {"centroids.c1.x": 2, "clusters.c1.wss": 17, "result.wss": 19}),
    ],
)
def test_a_mistake_is_named(mistake, overrides):
    assert get_mistake_ids(grade(LINE, get_correct_answers(LINE) | overrides)) == {mistake}


@pytest.mark.parametrize("bss", [100.32, 100.3, 100.41])
def test_the_formula_from_the_notes_is_named_kindly_and_costs_one_cell(bss):
    result = grade(CLASS, get_correct_answers(CLASS) | {"result.bss": bss, "result.tss": round(bss + 14.33, 2)})
    assert list_uncredited_cells(result) == ["result.bss"]
    assert get_mistake_ids(result) == {"bss-times-k"}
    assert "course notes" in str(result.cells["result.bss"].message)


@pytest.mark.parametrize(
    ("points", "clusters", "sums"),
    [
        ({"A": 1, "B": 3}, [["A", "B"]], [2, 0, 2]),
        ({"A": 1, "B": 3}, [["A"], ["B"]], [0, 2, 2]),
        ({"A": [2, 2], "B": [2, 2], "C": [2, 2]}, [["A", "B"], ["C"]], [0, 0, 0]),
        ({"A": 5}, [["A"]], [0, 0, 0]),
    ],
)
def test_degenerate_data_is_solved_and_rendered(points, clusters, sums):
    instance = build_problem("sse", points=points, clusters=clusters)
    assert list(solve(instance).answers.values())[-3:] == sums
    assert grade(instance, get_correct_answers(instance)).score == 1
    assert sum(len(stage.figures) for stage in build_worked_solution(solve(instance)).sections[0].stages) == 2


@pytest.mark.parametrize(
    ("clusters", "message"),
    [([["A"]], "'B' is left out"), ([["A", "B"], []], "empty"), ([["A", "B"], ["B"]], "given twice")],
)
def test_clusters_that_are_no_partition_are_rejected(clusters, message):
    with pytest.raises(InputError, match=message):
        build_problem("sse", points={"A": 1, "B": 3}, clusters=clusters)


def test_generated_clusters_are_unequal_and_tell_size_from_k():
    for instance in generate_many("sse", 1, 100):
        sizes, key = list(map(len, instance.clusters)), solve(instance).answers
        assert min(sizes) >= 2 and len(sizes) == 3 and len(set(sizes)) > 1
        gaps = [sum((key[f"centroids.c{j}.{x}"] - key[f"centroids.all.{x}"]) ** 2 for x in "xy") for j in (1, 2, 3)]
        assert not math.isclose(3 * sum(gaps), key["result.bss"], rel_tol=0.05)


def test_it_takes_own_points_and_ten_times_as_many():
    assert generate("sse", 1, {"points": CLASSROOM["points"]}).points == CLASSROOM["points"]
    large = generate("sse", 1, {"n": 80})
    assert grade(large, solve_sse(large.points, large.clusters, make_rounder(2))).score == 1


def test_as_many_clusters_as_points_cannot_be_generated():
    with pytest.raises(InputError, match="less than the number of points"):
        generate("sse", 1, {"n": 3, "k": 3})
