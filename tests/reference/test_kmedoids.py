from itertools import combinations

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.metrics import pairwise_distances_argmin_min

from reference import kmedoids


@pytest.mark.parametrize("seed", range(10))
def test_nearest_distances_agree_with_scikit_learn(seed):
    points = np.random.default_rng(seed).random((15, 3))
    _, expected = pairwise_distances_argmin_min(points, points[[2, 7, 11]], metric="manhattan")
    distances = cdist(points, points, "cityblock")
    assert kmedoids.compute_medoid_distances(distances, (2, 7, 11)) == pytest.approx(expected)
    assert kmedoids.compute_cost(distances, (2, 7, 11)) == pytest.approx(expected.sum())


@pytest.mark.parametrize("seed", range(10))
def test_making_the_best_swap_until_there_is_none_finds_the_best_medoids_of_clear_clusters(seed):
    points = np.random.default_rng(seed).random((9, 2)) + 10 * np.repeat(np.arange(3), 3)[:, None]
    distances, medoids = cdist(points, points), (0, 1, 2)
    while True:
        after = [kmedoids.swap_medoid(medoids, *swap) for swap in kmedoids.list_swaps(medoids, 9)]
        best = kmedoids.find_best_swaps(
            [kmedoids.compute_cost(distances, new) - kmedoids.compute_cost(distances, medoids) for new in after]
        )
        if not best:
            break
        medoids = after[best[0]]
    assert set(medoids) == set(
        min(combinations(range(9), 3), key=lambda subset: distances[:, subset].min(axis=1).sum())
    )


def test_ties_are_kept_and_no_change_is_no_gain():
    assert kmedoids.find_best_swaps([-2, 1, -2, -1]) == [0, 2]
    assert kmedoids.find_best_swaps([0.3 - (0.1 + 0.2), 4]) == []
