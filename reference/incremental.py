"""k-means that updates its centroids after each point (MacQueen's rule), with a weight for each point.

Functions of a complete clustering accept leading batch axes, so that a generator can run many problems at once.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from reference.arrays import Floats, Ints, Labels, find_min_indices, is_minimum
from reference.distances import Metric, compute_distances
from reference.kmeans import compute_cluster_totals


class PointUpdate(NamedTuple):
    """The result of reassigning one point."""

    distances: Floats  # (1, k), from the point to the centroids before the update
    labels: Ints  # (n,), after the update


def compute_weighted_centroids(points: Floats, weights: Floats, labels: ArrayLike, k: int) -> Floats:
    """Return the (k, d) weighted centroids of a clustering with no empty cluster."""
    labels = np.asarray(labels)
    sums, _ = compute_cluster_totals(points * weights[..., None], labels, k)
    total_weights, _ = compute_cluster_totals(weights[..., None], labels, k)
    return sums / total_weights


def find_destinations(distances: Floats, labels: Labels, point: int) -> list[int]:
    """Return the clusters that `point` may join, from its k `distances`, including ties.

    The only point of a cluster stays in it.
    """
    return [labels[point]] if labels.count(labels[point]) == 1 else find_min_indices(distances.ravel())


def relabel_point(labels: Labels, point: int, cluster: int) -> tuple[int, ...]:
    """Return a copy of `labels` with `point` in `cluster`."""
    return (*labels[:point], cluster, *labels[point + 1 :])


def replace_changed_centroids(recomputed: Floats, centroids: Floats, before: Labels, after: Labels) -> Floats:
    """Return `centroids`, with the `recomputed` row for each cluster that lost or gained a point.

    `before` and `after` are the labels before and after the update.
    """
    if before == after:
        return centroids
    changed = [cluster for old, new in set(zip(before, after, strict=True)) if old != new for cluster in (old, new)]
    updated = centroids.copy()
    updated[changed] = recomputed[changed]
    return updated


def update_centroids(points: Floats, weights: Floats, centroids: Floats, before: Labels, after: Labels) -> Floats:
    """Update `centroids` by (W c ± w x) / (W ± w), as a point x of weight w joins or leaves."""
    if before == after:
        return centroids
    k = len(centroids)
    weighted = np.column_stack((points * weights[:, None], weights))  # so that the last total is the cluster's weight
    old, new = compute_cluster_totals(weighted, (before, after), k)[0]
    recomputed = (old[:, -1:] * centroids + (new - old)[:, :-1]) / new[:, -1:]
    return replace_changed_centroids(recomputed, centroids, before, after)


def iter_point_updates(
    points: Floats, weights: Floats, labels: Ints, order: Sequence[int], metric: Metric
) -> Iterator[PointUpdate]:
    """Yield the update for each point in `order`. A tied point joins the lowest-numbered cluster."""
    k = int(labels.max()) + 1
    for point in order:
        centroids = compute_weighted_centroids(points, weights, labels, k)
        distances = compute_distances(points[..., [point], :], centroids, metric)
        current_label = labels[..., [point]]
        is_singleton = (labels == current_label).sum(axis=-1, keepdims=True) == 1
        labels = labels.copy()
        labels[..., [point]] = np.where(is_singleton, current_label, is_minimum(distances).argmax(axis=-1))
        yield PointUpdate(distances, labels)
