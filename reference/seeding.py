"""Initial centroids: farthest-first (Gonzalez) and k-means++ (Arthur and Vassilvitskii).

Both select among the points by D, each point's distance to the nearest seed selected so far.
"""

from collections.abc import Sequence

import numpy as np

from reference.arrays import Floats, find_max_indices
from reference.distances import Metric, compute_distances


def compute_distances_to_point(points: Floats, index: int, metric: Metric) -> Floats:
    """Return each point's distance to the point at `index`."""
    return compute_distances(points, points[[index]], metric)[:, 0]


def compute_seed_distances(points: Floats, seeds: Sequence[int], metric: Metric) -> Floats:
    """Return D, each point's distance to the nearest of `seeds`."""
    nearest: Floats = compute_distances(points, points[list(seeds)], metric).min(axis=1)
    return nearest


def find_farthest_points(seed_distances: Floats, seeds: Sequence[int]) -> list[int]:
    """Return the points outside `seeds` that have the largest D, including ties."""
    remaining = seed_distances.copy()
    remaining[list(seeds)] = -np.inf
    return find_max_indices(remaining)


def select_farthest_first(points: Floats, first: int, k: int, metric: Metric) -> list[int]:
    """Select `k` seeds by farthest-first traversal from `first`. A tie goes to the lowest index."""
    seeds = [first]
    while len(seeds) < k:
        seeds.append(find_farthest_points(compute_seed_distances(points, seeds, metric), seeds)[0])
    return seeds


def compute_probabilities(seed_distances: Floats, metric: Metric) -> Floats:
    """Return the probability that k-means++ samples each point, which is proportional to D².

    With the "squared" metric, `seed_distances` is already D².
    """
    squares = seed_distances if metric == "squared" else seed_distances**2
    probabilities: Floats = squares / squares.sum()
    return probabilities
