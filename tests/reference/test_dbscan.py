import numpy as np
import pytest
from sklearn.cluster import DBSCAN

from exercises import grade, solve
from reference import dbscan
from tests.support.helpers import build_problem, get_incorrect_cells


@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "chebyshev"])
@pytest.mark.parametrize("seed", range(20))
def test_scikit_learns_answer_is_correct(metric, seed):
    rng = np.random.default_rng(seed)
    points, min_pts = rng.integers(0, 14, (30, 2)), int(rng.integers(1, 6))
    expected = DBSCAN(eps=2, min_samples=min_pts, metric=metric).fit(points)
    points_by_name = {f"P{index}": point for index, point in enumerate(points.tolist())}
    dbscan_problem = build_problem("dbscan", points=points_by_name, eps=2, min_pts=min_pts, metric=metric)

    answers = solve(dbscan_problem).answers
    types = [
        "core" if index in expected.core_sample_indices_ else "noise" if label < 0 else "border"
        for index, label in enumerate(expected.labels_)
    ]
    assert [answers[f"points.{name}.type"] for name in points_by_name] == types
    # A shared border point may be on either side, so mark their clusters instead of comparing them.
    clusters = {
        f"points.{name}.cluster": int(label) + 1 for name, label in zip(points_by_name, expected.labels_, strict=True)
    }
    assert get_incorrect_cells(grade(dbscan_problem, answers | clusters)) == {}


def test_a_distance_of_exactly_eps_compares_as_equal():
    distances = np.array([[0, 0.1 + 0.2], [0.1 + 0.2, 0]])
    assert dbscan.find_neighbours(distances, 0.3, "<=") == [(1,), (0,)]
    assert dbscan.find_neighbours(distances, 0.3, "<") == [(), ()]
