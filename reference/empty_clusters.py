"""Repairing a cluster that k-means left empty (Tan, Steinbach and Kumar, "Handling Empty Clusters").

One point moves into it, chosen by each point's squared error: its part of the SSE.
"""

from typing import Literal, TypeAlias

import numpy as np

from reference.arrays import Floats, Labels, find_max_indices, find_min_indices
from reference.sse import sum_by_cluster

Repair: TypeAlias = Literal["farthest-point", "largest-cluster"]


def find_smallest_clusters(labels: Labels, k: int) -> list[int]:
    """Return the clusters with the fewest points, which are the empty ones if there are any."""
    return find_min_indices(np.bincount(labels, minlength=k).astype(float))


def find_farthest_members(errors: Floats, labels: Labels, cluster: int) -> list[int]:
    """Return the points of `cluster` with the largest error. If it is empty, consider all points."""
    members = np.equal(labels, cluster)
    return find_max_indices(np.where(members, errors, -np.inf) if members.any() else errors)


def find_replacements(errors: Floats, labels: Labels, repair: Repair) -> list[int]:
    """Return the points that `repair` may move into the empty cluster, including ties."""
    if repair == "farthest-point":
        return find_max_indices(errors)
    sse = sum_by_cluster(errors, labels, max(labels) + 1)
    return [point for cluster in find_max_indices(sse) for point in find_farthest_members(errors, labels, cluster)]
