import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.cluster import DBSCAN
from sklearn.neighbors import NearestNeighbors

from reference.distances import compute_distances
from reference.k_distance import compute_k_distances, find_knees, get_eps_range


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize("k", [1, 3, 14])
def test_k_distances_are_scikit_learns_also_with_repeated_points(seed, k):
    points = np.random.default_rng(seed).integers(5, size=(15, 2)).astype(float)
    expected, _ = NearestNeighbors(n_neighbors=k).fit(points).kneighbors()
    assert_allclose(compute_k_distances(compute_distances(points, points), k), expected[:, -1], atol=1e-7)


@pytest.mark.parametrize("seed", range(10))
def test_any_eps_in_the_range_makes_the_points_up_to_the_knee_core(seed):
    points = np.random.default_rng(seed).normal(size=(20, 2))
    matrix = compute_distances(points, points)
    curve = np.sort(compute_k_distances(matrix, 3))
    (knee,) = find_knees(curve)
    low, high = get_eps_range(curve, knee)

    def count_core_points(eps):
        return len(DBSCAN(eps, min_samples=4, metric="precomputed").fit(matrix).core_sample_indices_)

    assert count_core_points(low) == count_core_points(high - 1e-9) == knee + 1 < count_core_points(high)


def test_equal_jumps_are_all_kept():
    assert find_knees(np.array([0.1, 0.4, 0.5, 0.8])) == [0, 2]


def test_a_falling_list_has_the_same_range():
    curve = np.array([9.0, 3, 2, 1])
    assert get_eps_range(curve, *find_knees(curve)) == (3, 9)
