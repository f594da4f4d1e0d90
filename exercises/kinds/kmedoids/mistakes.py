"""Named mistakes in the cost of a set of medoids.

Each function takes the (n, n) distances and returns a value for every point.
"""

import numpy as np

from exercises.steps import Mistake
from exercises.text import Text
from reference.arrays import Floats, Group
from reference.kmedoids import compute_medoid_distances

FARTHEST_MEDOID = Mistake(
    "farthest-medoid",
    Text("Farthest medoid"),
    Text("This is the distance to the farthest medoid: take the smallest of the point's distances."),
)
NOT_REASSIGNED = Mistake(
    "not-reassigned",
    Text("Points not reassigned"),
    Text("The point has been kept in its old cluster: after a swap, every point joins the nearest medoid afresh."),
)
OLD_MEDOID_KEPT = Mistake(
    "old-medoid-kept",
    Text("Old medoid still used"),
    Text("This is the distance to the medoid that was swapped out: measure only to the medoids after the swap."),
)
SQUARED_COST = Mistake(
    "squared-cost",
    Text("Distances squared"),
    Text("This squares each distance, as SSE does: the cost of medoids is the plain sum of the distances."),
)
MEAN_COST = Mistake(
    "mean-cost",
    Text("Mean for sum"),
    Text("This is the mean of the distances: the cost is their sum, so do not divide."),
)
CHANGE_REVERSED = Mistake(
    "change-reversed",
    Text("Change the wrong way round"),
    Text("The sign is reversed: the change is the cost after the swap minus the current cost."),
)
MEDOID_MISTAKES = (FARTHEST_MEDOID, NOT_REASSIGNED, OLD_MEDOID_KEPT, SQUARED_COST, MEAN_COST, CHANGE_REVERSED)


def measure_to_farthest(distances: Floats, medoids: Group) -> Floats:
    """Return each point's distance to the farthest of `medoids`."""
    return -compute_medoid_distances(-distances, medoids)


def measure_unreassigned(distances: Floats, medoids: Group, before: Group) -> Floats:
    """Return each point's distance to `medoids` if it stays in its cluster of the medoids `before`.

    `distances` may have leading batch axes.
    """
    old_cluster = distances[..., list(before)].argmin(axis=-1)
    return np.take_along_axis(distances[..., list(medoids)], old_cluster[..., None], axis=-1)[..., 0]
