"""Lloyd's k-means, a step at a time. Clusters are numbered from 0, after their centroids.

`compute_centroids` accepts leading batch axes, so that a generator can run many problems at once.
"""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from reference.arrays import Bools, Floats, Ints, compute_tolerance, is_minimum, list_true_columns
from reference.distances import Metric, compute_distances


class Round(NamedTuple):
    """The result of one assignment step and one update step."""

    distances: Floats  # (n, k), to the centroids that the round began with
    labels: Ints  # (n,)
    centroids: Floats  # (k, d), after the move
    moved: Bools  # whether any centroid moved


def find_nearest_centroids(distances: Floats) -> list[list[int]]:
    """Return the indices of each point's nearest centroids, including ties.

    `distances` has the shape (point_count, centroid_count).
    """
    return list_true_columns(is_minimum(distances))


def compute_cluster_totals(points: Floats, labels: ArrayLike, k: int) -> tuple[Floats, Floats]:
    """Return each cluster's (k, d) sum of coordinates and (k, 1) point count."""
    clusters, ones = _build_column_vectors(k, points.shape[-2])
    membership = (np.asarray(labels)[..., None, :] == clusters).astype(float)
    return membership @ points, membership @ ones


@lru_cache(maxsize=64)  # for a few points, allocating these takes as long as the arithmetic
def _build_column_vectors(k: int, n: int) -> tuple[Ints, Floats]:
    """Return the cluster indices as a (k, 1) array, and an (n, 1) array of ones."""
    return np.arange(k)[:, None], np.ones((n, 1))


def compute_centroids(points: Floats, labels: ArrayLike, centroids: Floats) -> Floats:
    """Return each cluster's mean, for any metric. An empty cluster keeps its row of `centroids`."""
    sums, sizes = compute_cluster_totals(points, labels, centroids.shape[-2])
    if np.count_nonzero(sizes) == sizes.size:
        return sums / sizes
    return np.where(sizes > 0, sums / np.maximum(sizes, 1), centroids)


def has_moved(before: Floats, after: Floats) -> Bools:
    """Return whether any of the (k, d) centroids differs between `before` and `after`."""
    return np.asarray((np.abs(after - before) > compute_tolerance(before)).any(axis=(-2, -1)))


def iter_rounds(points: Floats, centroids: Floats, metric: Metric) -> Iterator[Round]:
    """Yield k-means rounds indefinitely. A tied point joins the lowest-numbered cluster."""
    while True:
        distances = compute_distances(points, centroids, metric)
        labels = is_minimum(distances).argmax(axis=-1)
        before, centroids = centroids, compute_centroids(points, labels, centroids)
        yield Round(distances, labels, centroids, has_moved(before, centroids))
