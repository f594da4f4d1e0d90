import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.cluster import KMeans
from sklearn.metrics import calinski_harabasz_score

from reference.sse import (
    compute_bss,
    compute_cluster_means,
    compute_squared_errors,
    compute_tss,
    compute_wss,
    sum_by_cluster,
)


def test_one_two_four_five_in_two_pairs():
    points, labels = np.array([[1.0], [2], [4], [5]]), [0, 0, 1, 1]
    centroids = compute_cluster_means(points, labels, 2)
    assert centroids.tolist() == [[1.5], [4.5]]
    assert compute_squared_errors(points, labels, centroids).tolist() == [0.25] * 4
    assert compute_wss(points, labels, centroids).tolist() == [0.5, 0.5]
    assert compute_bss([2, 2], centroids, np.array([3.0])) == 9
    assert compute_tss(points, np.array([3.0])) == 10


def test_an_empty_cluster_sums_to_zero():
    assert sum_by_cluster(np.array([1.0, 2, 4]), [0, 2, 0], 4).tolist() == [5, 0, 2, 0]


@pytest.mark.parametrize("seed", range(10))
def test_the_sums_agree_with_scikit_learn_and_add_up(seed):
    n, k = 15 + seed, 2 + seed % 3
    points = np.random.default_rng(seed).normal(size=(n, 1 + seed % 4))
    fitted = KMeans(k, n_init=1, tol=0, random_state=seed).fit(points)
    labels, mean = fitted.labels_, points.mean(axis=0)
    centroids = compute_cluster_means(points, labels, k)
    wss, bss = compute_wss(points, labels, centroids).sum(), compute_bss(np.bincount(labels), centroids, mean)

    assert_allclose(centroids, fitted.cluster_centers_)
    assert wss == pytest.approx(fitted.inertia_)
    assert bss / (k - 1) / (wss / (n - k)) == pytest.approx(calinski_harabasz_score(points, labels))
    assert wss + bss == pytest.approx(compute_tss(points, mean))
