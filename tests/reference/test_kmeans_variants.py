"""Repairs, incremental updates and seeding, against scikit-learn or plain Python."""

from collections import Counter
from math import dist

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans, kmeans_plusplus

from reference import empty_clusters, incremental, seeding
from reference.kmeans import compute_centroids
from reference.sse import compute_squared_errors

every_seed = pytest.mark.parametrize("seed", range(10))


@every_seed
def test_moving_the_farthest_point_agrees_with_scikit_learn(seed):
    points = np.random.default_rng(seed).random((15, 2))
    start = np.array([points[0], [50, 50], points[1]])
    labels = tuple(cdist(points, start).argmin(axis=1).tolist())
    # scikit-learn measures errors to the centroids that the round began with.
    (point,) = empty_clusters.find_replacements(compute_squared_errors(points, labels, start), labels, "farthest-point")
    (empty,) = empty_clusters.find_smallest_clusters(labels, 3)
    expected = KMeans(3, init=start, n_init=1, max_iter=1).fit(points).cluster_centers_
    assert_allclose(compute_centroids(points, incremental.relabel_point(labels, point, empty), start), expected)


def test_the_two_repairs_keep_their_ties():
    errors, labels = np.array([9.0, 1, 6, 6, 2]), (0, 0, 2, 2, 2)
    assert empty_clusters.find_replacements(errors, labels, "farthest-point") == [0]
    assert empty_clusters.find_replacements(errors, labels, "largest-cluster") == [2, 3]
    assert empty_clusters.find_smallest_clusters(labels, 4) == [1, 3]


@every_seed
def test_visits_agree_with_recomputing_every_mean(seed):
    rng = np.random.default_rng(seed)
    points, weights, labels = rng.random((9, 3)), rng.uniform(1, 4, 9), rng.permutation(np.arange(9) % 4)
    order = rng.integers(9, size=25).tolist()

    def recompute_centroids(labels):
        return np.array([np.average(points[labels == j], axis=0, weights=weights[labels == j]) for j in range(4)])

    running = incremental.compute_weighted_centroids(points, weights, labels, 4)
    for point, update in zip(
        order, incremental.iter_point_updates(points, weights, labels, order, "euclidean"), strict=True
    ):
        distances = cdist(points[[point]], recompute_centroids(labels))
        assert_allclose(update.distances, distances, atol=1e-12)
        before, after = tuple(labels.tolist()), tuple(update.labels.tolist())
        assert after == incremental.relabel_point(before, point, distances.argmin())
        assert incremental.find_destinations(distances, before, point) == [after[point]]
        running, labels = incremental.update_centroids(points, weights, running, before, after), update.labels
        assert_allclose(running, recompute_centroids(labels))


def test_a_point_alone_in_its_cluster_stays_even_in_a_tie():
    points, labels = np.array([[0.0], [2], [1]]), (0, 0, 1)
    (update,) = incremental.iter_point_updates(points, np.ones(3), np.array(labels), [2], "euclidean")
    assert update.distances.tolist() == [[0, 0]]
    assert (update.labels.tolist(), incremental.find_destinations(update.distances, labels, 2)) == ([0, 0, 1], [1])


@every_seed
def test_farthest_first_agrees_with_plain_python(seed):
    points = np.random.default_rng(seed).random((12, 2))
    seeds = [seed]
    for _ in range(4):
        seeds.append(
            max(range(12), key=lambda index: min(dist(points[index], points[seed_index]) for seed_index in seeds))
        )
    assert seeding.select_farthest_first(points, seed, 5, "euclidean") == seeds


@pytest.mark.parametrize("metric", ["euclidean", "squared"])
def test_the_chances_are_how_often_scikit_learn_draws_each_point(metric):
    points = np.array([[0.0, 0], [1, 0], [0, 2], [3, 1]])
    random = np.random.RandomState(0)
    samples = [kmeans_plusplus(points, 2, n_local_trials=1, random_state=random)[1] for _ in range(1200)]
    seconds = Counter(second for first, second in samples if first == 0)
    frequencies = [seconds[point] / seconds.total() for point in range(4)]
    assert_allclose(
        seeding.compute_probabilities(seeding.compute_seed_distances(points, [0], metric), metric),
        frequencies,
        atol=0.06,
    )
