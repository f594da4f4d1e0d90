import numpy as np
import pytest

from exercises import generate, generate_many, grade, solve
from exercises.errors import InputError
from tests.support.helpers import (
    build_problem,
    get_correct_answers,
    get_incorrect_cells,
    get_mistake_ids,
    list_uncredited_cells,
)

# The two nearest others are at 1 and 3 from A, 1 and 2 from B, 2 and 3 from C, 4 and 6 from D, and 13 and 17 from E.
LINE = build_problem("k-distance", points={"A": 0, "B": 1, "C": 3, "D": 7, "E": 20}, k=2)
K_DISTANCES = [3, 2, 3, 6, 17]


def build_answers(k_distances, eps, curve=None):
    by_point = {f"points.{point}.kdist": value for point, value in zip("ABCDE", k_distances, strict=False)}
    in_order = {f"sorted.{rank}.kdist": value for rank, value in enumerate(curve or sorted(k_distances), 1)}
    return by_point | in_order | {"result.eps": eps}


@pytest.mark.parametrize(("eps", "is_correct"), [(6, True), (11.5, True), (16.99, True), (5.99, False), (17, False)])
def test_eps_runs_from_before_the_jump_to_just_short_of_after_it(eps, is_correct):
    assert list_uncredited_cells(grade(LINE, build_answers(K_DISTANCES, eps))) == ([] if is_correct else ["result.eps"])


@pytest.mark.parametrize(("eps", "is_correct"), [(2.23, True), (2.24, True), ("√45", False), (6.71, False)])
def test_rounding_lowers_the_start_of_the_range_but_does_not_raise_its_end(eps, is_correct):
    instance = build_problem("k-distance", points={"A": [0, 0], "B": [1, 2], "C": [4, 8]}, k=1)
    assert list_uncredited_cells(grade(instance, build_answers([2.24, 2.24, 6.71], eps))) == (
        [] if is_correct else ["result.eps"]
    )


def test_an_error_that_moves_the_list_and_the_knee_costs_one_cell():
    result = grade(LINE, build_answers([3, 2, 3, 16, 17], 3))
    assert get_incorrect_cells(result) == {"points.D.kdist": "wrong"} | dict.fromkeys(
        ["sorted.4.kdist", "result.eps"], "follow-through"
    )


def test_either_of_two_equal_jumps_may_be_taken():
    instance = build_problem("k-distance", points={"A": 0, "B": 1, "C": 6, "D": 12, "E": 22}, k=1)
    scores = [grade(instance, build_answers([1, 1, 5, 6, 10], eps)).score == 1 for eps in (1, 4, 5.5, 6, 9, 10)]
    assert scores == [True, True, False, True, True, False]


@pytest.mark.parametrize(
    ("answers", "mistake"),
    [
        (build_answers([1, 1, 2, 4, 13], 4), "self-as-neighbour"),
        (build_answers([2, 1.5, 2.5, 5, 15], 5), "mean-of-neighbours"),
        (build_answers([9, 4, 9, 36, 289], 36), "no-square-root"),
        (build_answers(K_DISTANCES, 6, [17, 6, 3, 3, 2]), "sorted-descending"),
        (build_answers(K_DISTANCES, 17), "after-the-jump"),
    ],
)
def test_each_mistake_is_named_and_costs_only_its_own_step(answers, mistake):
    result = grade(LINE, answers)
    assert get_mistake_ids(result) == {mistake}
    assert len({cell.split(".")[0] for cell in list_uncredited_cells(result)}) == 1


def test_another_metric_is_named():
    instance = build_problem("k-distance", points={"A": [0, 0], "B": [1, 2], "C": [4, 8]}, k=1)
    assert get_mistake_ids(grade(instance, build_answers([3, 3, 9], 3))) == {"wrong-metric"}


def get_curve(instance):
    return [value for cell, value in solve(instance).answers.items() if cell.startswith("sorted")]


@pytest.mark.parametrize("preset", ["easy", "standard", "hard"])
def test_a_generated_curve_has_one_clear_knee_at_no_fixed_index(preset):
    knees = set()
    for instance in generate_many("k-distance", 1, 100, preset=preset):
        jumps = np.diff(get_curve(instance))
        assert jumps.max() >= 2 * sorted(jumps)[-2]
        assert len(set(map(tuple, instance.points.values()))) == len(instance.points)
        knees.add(jumps.argmax())
    assert len(knees) > 1
    assert min(knees) >= len(instance.points) // 2


def test_ties_gives_two_equal_largest_jumps():
    for instance in generate_many("k-distance", 1, 10, {"ties": True}, "easy"):
        *_, second, largest = sorted(np.diff(get_curve(instance)))
        assert second == largest


def test_own_points_or_an_own_matrix_are_used():
    assert generate("k-distance", 1, {"points": LINE.points, "k": 2}).points == LINE.points
    instance = generate("k-distance", 1, {"distances": {"A": [0], "B": [1, 0], "C": [5, 4, 0]}, "k": 1})
    assert grade(instance, build_answers([1, 1, 4], 2)).score == 1


def test_a_point_at_the_same_position_is_a_neighbour():
    instance = build_problem("k-distance", points={"A": 1, "B": 1, "C": 5}, k=1)
    assert grade(instance, build_answers([0, 0, 4], 1)).score == 1


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"points": LINE.points, "k": 5}, "less than the number of points"),
        ({"points": dict.fromkeys("ABC", 1), "k": 1}, "no knee"),
        ({"points": {"A": 0.1, "B": 0.2, "C": 0.3}, "k": 1}, "no knee"),
        ({"points": {"A": [0, 0], "B": [1, 2]}, "metric": "cosine", "k": 1}, "zero vector"),
        ({"points": {f"P{index}": index for index in range(5000)}, "k": 2}, "at most 200"),
    ],
)
def test_what_cannot_be_marked_is_rejected(fields, message):
    with pytest.raises(InputError, match=message):
        build_problem("k-distance", **fields)


def test_eighty_points_are_marked():
    instance = generate("k-distance", 1, {"n": 80})
    assert grade(instance, get_correct_answers(instance)).score == 1
