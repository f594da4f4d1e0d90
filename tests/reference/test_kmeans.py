import numpy as np
import pytest
from scipy.cluster.vq import kmeans2
from sklearn.cluster import KMeans

from exercises import solve
from reference.kmeans import compute_centroids, find_nearest_centroids
from tests.support.helpers import build_problem


def sample_points(seed):
    rng = np.random.default_rng(seed)
    points = rng.normal(size=(rng.integers(12, 40), rng.integers(1, 4)))
    return points, points[: rng.integers(2, 5)]


def solve_kmeans(points, start, **fields):
    points_by_name = {f"P{index}": point for index, point in enumerate(points.tolist())}
    kmeans_problem = build_problem("kmeans", points=points_by_name, centroids=start.tolist(), **fields)
    answers, last = solve(kmeans_problem).answers, kmeans_problem.round_count
    centroids = [value for cell, value in answers.items() if cell.startswith(f"centroids{last}.")]
    return [answers[f"round{last}.{name}.cluster"] - 1 for name in points_by_name], np.reshape(centroids, start.shape)


@pytest.mark.parametrize("seed", range(25))
def test_it_converges_where_scikit_learn_does(seed):
    points, start = sample_points(seed)
    expected = KMeans(len(start), init=start, n_init=1, tol=0, algorithm="lloyd").fit(points)
    labels, centroids = solve_kmeans(points, start)
    assert labels == expected.labels_.tolist()
    np.testing.assert_allclose(centroids, expected.cluster_centers_, atol=1e-9)


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize("rounds", [1, 2, 3])
def test_each_round_is_scipys(seed, rounds):
    points, start = sample_points(seed)
    expected_centroids, expected_labels = kmeans2(points, start.copy(), iter=rounds, minit="matrix")
    labels, centroids = solve_kmeans(points, start, rounds=rounds)
    assert labels == expected_labels.tolist()
    np.testing.assert_allclose(centroids, expected_centroids, atol=1e-9)


def test_ties_are_kept_through_floating_point_error():
    assert find_nearest_centroids(np.array([[0.1 + 0.2, 0.3, 0.4], [2, 1, 1.0001]])) == [[0, 1], [1]]


def test_an_empty_cluster_keeps_its_centroid():
    moved = compute_centroids(np.array([[0.0], [2.0]]), [0, 0], np.array([[5.0], [9.0]]))
    assert moved.tolist() == [[1], [9]]
