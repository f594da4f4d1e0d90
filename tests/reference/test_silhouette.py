import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.distance import cdist
from sklearn.metrics import silhouette_samples

from reference.silhouette import compute_cohesions, compute_separations, compute_silhouettes


def test_two_pairs_and_a_point_alone():
    points, labels = np.array([[1], [2], [4], [6], [9]]), [0, 0, 1, 1, 2]
    distances = cdist(points, points)
    assert compute_cohesions(distances, labels).tolist() == [1, 1, 2, 2, 0]
    assert compute_separations(distances, labels).tolist() == [4, 3, 2.5, 3, 4]
    assert_allclose(compute_silhouettes(distances, labels), [3 / 4, 2 / 3, 1 / 5, 1 / 3, 0])


def test_points_at_one_position_have_no_silhouette():
    assert compute_silhouettes(np.zeros((4, 4)), [0, 0, 1, 1]).tolist() == [0] * 4


@pytest.mark.parametrize("metric", ["euclidean", "cityblock", "cosine"])
@pytest.mark.parametrize("seed", range(10))
def test_it_agrees_with_scikit_learn(seed, metric):
    rng = np.random.default_rng(seed)
    points, k = rng.normal(size=(10, 3)), 2 + seed % 5
    labels = rng.permutation([*range(k), *rng.integers(k, size=10 - k)])
    distances = cdist(points, points, metric) * (1 - np.eye(10))
    assert_allclose(
        compute_silhouettes(distances, labels), silhouette_samples(points, labels, metric=metric), atol=1e-9
    )
