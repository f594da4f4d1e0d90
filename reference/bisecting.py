"""Bisecting k-means (Steinbach, Karypis and Kumar, 2000), with the seeds of each trial picked by a rule.

A bisection labels all n points: 0 and 1 for the two halves, and OUTSIDE for those of other clusters.
"""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import Literal, TypeAlias

import numpy as np

from reference.arrays import Floats, Group, find_max_indices, is_minimum
from reference.distances import compute_distances
from reference.kmeans import find_nearest_centroids
from reference.linkage import get_pair_indices, list_tied_pairs

OUTSIDE = 2
MIN_SEED_DISTANCE = 1e-6  # closer points count as coincident, and cannot be a pair of seeds
SplitRule: TypeAlias = Literal["largest-sse", "largest-size"]
SeedRule: TypeAlias = int | Literal["farthest", "first"]  # a number is an axis


def can_split_cluster(points: Floats, cluster: Group) -> bool:
    """Return whether `cluster` has two points more than MIN_SEED_DISTANCE apart."""
    members = points[list(cluster)]
    # The first row is nearly always enough, which avoids computing the full matrix.
    return any(compute_distances(rows, members).max() > MIN_SEED_DISTANCE for rows in (members[:1], members))


def find_clusters_to_split(points: Floats, clusters: Sequence[Group], sses: Floats, rule: SplitRule) -> list[Group]:
    """Return the clusters that `rule` may split next, including ties.

    A cluster whose points all coincide is never returned.
    """
    splittable = [index for index, cluster in enumerate(clusters) if can_split_cluster(points, cluster)]
    measures = sses if rule == "largest-sse" else np.array([len(cluster) for cluster in clusters], dtype=float)
    return [clusters[splittable[index]] for index in find_max_indices(measures[splittable])]


def compute_seed_scores(points: Floats, rule: SeedRule) -> Floats:
    """Return an (n, n) score for each pair of `points`. The pair with the highest score is the seeds.

    `points` may have leading batch axes.
    """
    distances = compute_distances(points, points)
    if rule == "first":
        indices = np.arange(points.shape[-2])
        scores = -(np.minimum.outer(indices, indices) * len(indices) + np.maximum.outer(indices, indices)).astype(float)
    elif rule == "farthest":
        scores = distances
    else:
        scores = np.abs(points[..., :, None, rule] - points[..., None, :, rule])
    return np.where(distances > MIN_SEED_DISTANCE, scores, -np.inf)


def find_seed_pairs(points: Floats, cluster: Group, rule: SeedRule) -> list[Group]:
    """Return the pairs of points in `cluster` that `rule` may select as seeds, including ties."""
    rows, columns = get_pair_indices(len(cluster))
    scores = compute_seed_scores(points[list(cluster)], rule)[rows, columns]
    is_best, members = is_minimum(-scores), np.array(cluster)
    return list_tied_pairs(members[rows[is_best]], members[columns[is_best]])


def iter_first_halves(cluster: Group, distances: Floats) -> Iterator[Group]:
    """Yield the points of `cluster` that join the first centroid, once for each way to break ties.

    `distances` has the shape (n, 2).
    """
    for sides in product(*find_nearest_centroids(distances[list(cluster)])):
        yield tuple(point for point, side in zip(cluster, sides, strict=True) if side == 0)


def get_other_half(cluster: Group, half: Group) -> Group:
    """Return the points of `cluster` that are not in `half`."""
    return tuple(sorted(set(cluster).difference(half)))


def is_half(half: Group, cluster: Group) -> bool:
    """Return whether `half` is a non-empty proper subset of `cluster`."""
    return bool(half) and set(half) < set(cluster)


def label_bisection(n: int, cluster: Group, half: Group) -> tuple[int, ...]:
    """Return a label for each of `n` points: 0 in `half`, 1 in the rest of `cluster`, else OUTSIDE."""
    labels = dict.fromkeys(cluster, 1) | dict.fromkeys(half, 0)
    return tuple(labels.get(point, OUTSIDE) for point in range(n))


def split_cluster(clusters: Sequence[Group], cluster: Group, half: Group) -> tuple[Group, ...]:
    """Return `clusters` without `cluster`, followed by its two halves."""
    return (*(other for other in clusters if other != cluster), half, get_other_half(cluster, half))


def update_sses(clusters: Sequence[Group], sses: Floats, cluster: Group, half_sses: Floats) -> Floats:
    """Return the SSEs of the clusters after `split_cluster`, in the same order."""
    return np.concatenate([np.delete(sses, clusters.index(cluster)), half_sses])
