"""The sorted k-distance curve, from which DBSCAN's Eps is read (Ester, Kriegel, Sander and Xu, 1996).

A point is not its own neighbour, but a coincident point is.
"""

import numpy as np

from reference.arrays import Floats, find_max_indices


def find_nearest_distances(distances: Floats, k: int) -> Floats:
    """Return the (n, k) distances from each point to its `k` nearest neighbours, ascending.

    `distances` may have leading batch axes.
    """
    return np.sort(distances)[..., 1 : k + 1]


def compute_k_distances(distances: Floats, k: int) -> Floats:
    """Return each point's distance to its k-th nearest neighbour."""
    return find_nearest_distances(distances, k)[..., -1]


def compute_jumps(curve: Floats) -> Floats:
    """Return the absolute difference between each value of `curve` and the next."""
    return np.abs(np.diff(curve))


def find_knees(curve: Floats) -> list[int]:
    """Return the index of the value before the largest jump, including ties."""
    return find_max_indices(compute_jumps(curve))


def get_eps_range(curve: Floats, knee: int) -> tuple[float, float]:
    """Return the half-open range [low, high) of Eps values that give the core points of `knee`."""
    low, high = sorted(curve[knee : knee + 2].tolist())
    return low, high
