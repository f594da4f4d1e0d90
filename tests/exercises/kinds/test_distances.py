import numpy as np
import pytest
from scipy.spatial.distance import pdist, squareform

from exercises import generate, generate_many, grade, solve
from exercises.errors import InputError
from exercises.presentation.worked_solution import build_worked_solution
from tests.support.helpers import build_problem, get_correct_answers, get_incorrect_cells, get_mistake_ids

POINTS = {"A": [1, 5], "B": [4, 1], "C": [2, 2]}
CELLS = ["distances.B.A", "distances.C.A", "distances.C.B"]


def grade_distances(metric, *values, points=POINTS):
    return grade(build_problem("distances", points=points, metric=metric), dict(zip(CELLS, values, strict=True)))


@pytest.mark.parametrize(
    ("metric", "values"),
    [
        ("euclidean", ["5", "3.16", "sqrt(5)"]),
        ("euclidean", ["5.00", "3.162", "2.23"]),
        ("manhattan", [7, 4, 3]),
        ("squared", [25, 10, 5]),
        ("chebyshev", [4, 3, 2]),
        ("cosine", [0.57, 0.17, 0.14]),
    ],
)
def test_a_matrix_worked_by_hand(metric, values):
    assert grade_distances(metric, *values).score == 1


def test_a_truncated_cosine_may_be_taken_from_one():
    # 9 / (5.09 × 4.12) = 0.42, 12 / (5.09 × 2.82) = 0.83 and 10 / (4.12 × 2.82) = 0.86, each cut short.
    assert grade_distances("cosine", 0.58, 0.17, 0.14).score == 1
    assert get_incorrect_cells(grade_distances("cosine", 0.6, 0.17, 0.14)) == {"distances.B.A": "wrong"}


def test_an_error_costs_its_cell_and_is_not_diagnosed():
    result = grade_distances("euclidean", 7, 3.16, 2.24)
    assert get_incorrect_cells(result) == {"distances.B.A": "wrong"}
    assert not get_mistake_ids(result)


@pytest.mark.parametrize(
    ("metric", "values", "mistake"),
    [
        ("euclidean", [25, 10, 5], "no-square-root"),
        ("euclidean", [7, 4, 3], "wrong-metric"),
        ("euclidean", [5, 3.2, 2.2], "too-few-decimals"),
        ("manhattan", [-1, -2, -1], "no-absolute-value"),
        ("manhattan", [1, 2, 1], "no-absolute-value"),
        ("cosine", [0.43, 0.83, 0.86], "cosine-similarity"),
    ],
)
def test_each_mistake_is_named(metric, values, mistake):
    assert get_mistake_ids(grade_distances(metric, *values)) == {mistake}


@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "squared", "chebyshev", "cosine"])
@pytest.mark.parametrize("dimensions", [1, 2, 4])
def test_generated_keys_are_scipys_and_can_be_explained(metric, dimensions):
    settings = {"metric": metric, "dimensions": dimensions}
    if (metric, dimensions) == ("cosine", 1):  # random coordinates are positive, so every distance would be 0
        settings["points"] = {"A": 1, "B": -2, "C": 3, "D": -4, "E": 5}
    instance = generate("distances", 3, settings)
    expected = pdist(instance.coordinates, {"manhattan": "cityblock", "squared": "sqeuclidean"}.get(metric, metric))
    assert list(solve(instance).answers.values()) == pytest.approx(
        squareform(expected)[np.tril_indices(5, -1)], abs=1e-9
    )
    (stage,) = build_worked_solution(solve(instance)).sections[0].stages
    assert len(stage.figures) == (dimensions <= 2)


def test_another_metric_changes_a_third_of_the_generated_cells():
    for instance in generate_many("distances", 1, 200):
        for other in ("cityblock", "sqeuclidean", "chebyshev"):
            assert (abs(pdist(instance.coordinates, other) - pdist(instance.coordinates)) > 0.01).mean() >= 1 / 3


def test_own_points_are_used_whole_or_in_part():
    assert generate("distances", 1, {"points": POINTS}).points == POINTS
    assert generate("distances", 1, {"points": POINTS, "n": 2}).points.items() < POINTS.items()


def test_equal_points_are_no_distance_apart():
    assert grade_distances("euclidean", 0, 0, 0, points=dict.fromkeys("ABC", (2, 2))).score == 1


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"points": {"A": [1, 2]}}, "at least two"),
        ({"points": {"A": [0, 0], "B": [1, 2]}, "metric": "cosine"}, "zero vector"),
        ({"points": {"2": 2, "5.2": 5.2, "1.5": 1.5, "1": 1}}, "two pairs are both '1.5.2'"),
        ({"points": {f"P{index}": index for index in range(5000)}}, "at most 200"),
    ],
)
def test_what_cannot_be_marked_is_rejected(fields, message):
    with pytest.raises(InputError, match=message):
        build_problem("distances", **fields)


def test_fifty_points_are_marked():
    instance = generate("distances", 1, {"n": 50})
    assert get_incorrect_cells(grade(instance, get_correct_answers(instance) | {"distances.A50.A7": "999"})) == {
        "distances.A50.A7": "wrong"
    }
