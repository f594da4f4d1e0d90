import numpy as np
import pytest
from scipy.spatial.distance import cdist

from reference.distances import compute_distances

SCIPY_NAMES = {
    "euclidean": "euclidean",
    "manhattan": "cityblock",
    "squared": "sqeuclidean",
    "chebyshev": "chebyshev",
    "cosine": "cosine",
}


@pytest.mark.parametrize("metric", SCIPY_NAMES)
@pytest.mark.parametrize("dimensions", [1, 2, 3, 10])
def test_it_agrees_with_scipy_singly_and_in_batches(metric, dimensions):
    rng = np.random.default_rng(dimensions)
    points, others = rng.normal(size=(3, 9, dimensions)), rng.normal(size=(3, 4, dimensions))
    expected = [cdist(*pair, SCIPY_NAMES[metric]) for pair in zip(points, others, strict=True)]
    np.testing.assert_allclose(compute_distances(points[0], others[0], metric), expected[0], atol=1e-12)
    np.testing.assert_allclose(compute_distances(points, others, metric), expected, atol=1e-12)
