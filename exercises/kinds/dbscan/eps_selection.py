"""Selecting an Eps that suits a distance matrix."""

import math

import numpy as np

from reference import dbscan
from reference.arrays import Floats, compute_tolerance
from reference.k_distance import compute_k_distances

CORE_SHARES = (0.5, 0.6, 0.4, 0.7, 0.3, 0.8, 0.2, 0.9, 0.1)  # in order of preference


def select_eps(matrix: Floats, neighbours_needed: int) -> float:
    """Return an Eps that gives two or more clusters and core, border and noise points, as far as `matrix` allows.

    No distance equals the result, so it suits either `eps_rule`.
    """
    distances = np.unique(matrix)
    curve = np.sort(compute_k_distances(matrix, min(max(neighbours_needed, 1), len(matrix) - 1)))
    candidates = dict.fromkeys(_select_value_above(curve[int(share * len(curve))], distances) for share in CORE_SHARES)

    def score_eps(eps: float) -> tuple[int, int]:
        """Return a sort key for `eps`: the cluster count, up to 2, plus the number of point types."""
        neighbours = dbscan.find_neighbours(matrix, eps)
        types = dbscan.classify_points(neighbours, [len(others) >= neighbours_needed for others in neighbours])
        cluster_count = max(map(max, dbscan.assign_clusters(neighbours, types)))
        return min(cluster_count, 2) + len(set(types)), min(cluster_count, 2)

    return max(candidates, key=score_eps)


def _select_value_above(distance: float, distances: Floats) -> float:
    """Return a number with few digits in the middle half of the gap from `distance` to the next of `distances`."""
    larger = distances[distances > distance + compute_tolerance(distance)]
    gap = float(larger[0] - distance if len(larger) else distance or 1)
    midpoint = float(distance) + gap / 2
    min_decimals = -math.floor(math.log10(midpoint))
    rounded_values = (round(midpoint, decimals) for decimals in range(min_decimals, min_decimals + 17))
    return next(value for value in rounded_values if abs(value - midpoint) <= gap / 4)
