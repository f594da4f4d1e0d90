from itertools import combinations

import numpy as np
import pytest
from sklearn.cluster import KMeans

from reference import bisecting
from reference.distances import compute_distances
from reference.kmeans import compute_centroids
from reference.sse import compute_wss

SQUARE = np.array([[0, 0], [2, 0], [0, 2], [2, 2], [2, 2]], dtype=float)


@pytest.mark.parametrize("seed", range(20))
def test_a_trial_run_to_its_end_agrees_with_scikit_learn(seed):
    points = np.random.default_rng(seed).normal(size=(20, 3))
    cluster = tuple(range(3, 17))
    (seeds,) = bisecting.find_seed_pairs(points, cluster, "farthest")
    centroids = points[list(seeds)]
    expected = KMeans(2, init=centroids, n_init=1, tol=0).fit(points[3:17])
    for _ in range(20):
        (half,) = bisecting.iter_first_halves(cluster, compute_distances(points, centroids))
        labels = bisecting.label_bisection(20, cluster, half)
        centroids = compute_centroids(points, labels, centroids)
    assert labels == (*[bisecting.OUTSIDE] * 3, *expected.labels_, *[bisecting.OUTSIDE] * 3)
    assert compute_wss(points[3:17], labels[3:17], centroids).sum() == pytest.approx(expected.inertia_)


@pytest.mark.parametrize("seed", range(10))
def test_each_rule_picks_the_seeds_that_it_describes(seed):
    points = np.random.default_rng(seed).random((12, 2))
    cluster = (1, 4, 5, 8, 11)
    by_y = sorted(cluster, key=lambda point: points[point, 1])
    farthest = max(combinations(cluster, 2), key=lambda pair: np.linalg.norm(points[pair[0]] - points[pair[1]]))
    assert bisecting.find_seed_pairs(points, cluster, 1) == [tuple(sorted([by_y[0], by_y[-1]]))]
    assert bisecting.find_seed_pairs(points, cluster, "farthest") == [farthest]
    assert bisecting.find_seed_pairs(points, cluster, "first") == [(1, 4)]


def test_tied_seeds_are_all_kept_but_never_two_at_one_position():
    assert bisecting.find_seed_pairs(SQUARE, (0, 1, 2, 3), "farthest") == [(0, 3), (1, 2)]
    assert bisecting.find_seed_pairs(SQUARE, (1, 3, 4), 0) == [(1, 3), (1, 4)]


def test_each_tied_point_may_join_either_half():
    halves = bisecting.iter_first_halves((0, 1, 2, 3), compute_distances(SQUARE, SQUARE[[0, 3]]))
    assert list(halves) == [(0, 1, 2), (0, 1), (0, 2), (0,)]


def test_a_cluster_at_one_position_is_never_chosen():
    clusters, sses = [(0, 1), (2,), (3, 4)], np.array([2.0, 0, 0])
    assert bisecting.find_clusters_to_split(SQUARE, clusters, sses, "largest-size") == [(0, 1)]


def test_the_halves_replace_their_cluster():
    clusters = [(0, 1, 2), (3, 4)]
    assert bisecting.split_cluster(clusters, (0, 1, 2), (1,)) == ((3, 4), (1,), (0, 2))
    assert bisecting.update_sses(clusters, np.array([9.0, 7]), (0, 1, 2), np.array([0.0, 2])).tolist() == [7, 0, 2]
