"""The swap step of k-medoids, as in PAM (Kaufman and Rousseeuw, 1990).

`distances` has a row for each point, and medoids are indices of its columns. It may have leading batch axes.
"""

from collections.abc import Sequence

import numpy as np

from reference.arrays import Floats, Group, compute_tolerance, find_min_indices


def compute_medoid_distances(distances: Floats, medoids: Group) -> Floats:
    """Return each point's distance to its nearest medoid."""
    nearest: Floats = distances[..., list(medoids)].min(axis=-1)
    return nearest


def compute_cost(distances: Floats, medoids: Group) -> Floats:
    """Return the sum of the distances from each point to its nearest medoid."""
    return np.asarray(compute_medoid_distances(distances, medoids).sum(axis=-1))


def swap_medoid(medoids: Group, outgoing: int, incoming: int) -> Group:
    """Return `medoids` with `incoming` at the index of `outgoing`."""
    return tuple(incoming if medoid == outgoing else medoid for medoid in medoids)


def list_swaps(medoids: Group, n: int) -> list[tuple[int, int]]:
    """Return every (medoid, non-medoid) pair among `n` points."""
    return [(outgoing, incoming) for outgoing in medoids for incoming in range(n) if incoming not in medoids]


def find_best_swaps(cost_changes: Sequence[float] | Floats) -> list[int]:
    """Return the indices of the swaps that lower the cost most, or [] if no swap lowers it."""
    values = np.asarray(cost_changes, dtype=float)
    return find_min_indices(values) if values.min() < -compute_tolerance(values.min()) else []
