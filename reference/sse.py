"""The sum of squared errors. It is always Euclidean, and clusters are numbered from 0."""

import numpy as np
from numpy.typing import ArrayLike

from reference.arrays import Floats
from reference.kmeans import compute_centroids


def compute_cluster_means(points: Floats, labels: ArrayLike, k: int) -> Floats:
    """Return the (k, d) centroids of a clustering with no empty cluster."""
    return compute_centroids(points, labels, np.zeros((k, points.shape[-1])))


def compute_squared_errors(points: Floats, labels: ArrayLike, centroids: Floats) -> Floats:
    """Return each point's squared distance to the centroid of its cluster."""
    errors: Floats = ((points - centroids[np.asarray(labels)]) ** 2).sum(axis=-1)
    return errors


def sum_by_cluster(values: Floats, labels: ArrayLike, k: int) -> Floats:
    """Sum the points' `values` over each of `k` clusters."""
    return np.bincount(np.asarray(labels), weights=values, minlength=k).astype(float)


def compute_wss(points: Floats, labels: ArrayLike, centroids: Floats) -> Floats:
    """Return each cluster's SSE, also called its cohesion or within-cluster sum of squares."""
    return sum_by_cluster(compute_squared_errors(points, labels, centroids), labels, len(centroids))


def compute_bss(sizes: ArrayLike, centroids: Floats, mean: Floats) -> float:
    """Return the separation: the sum of each centroid's squared distance to `mean`, times its size."""
    return float(np.asarray(sizes) @ ((centroids - mean) ** 2).sum(axis=-1))


def compute_tss(points: Floats, mean: Floats) -> float:
    """Return the SSE of all `points` as one cluster, which is WSS + BSS for every clustering."""
    return float(((points - mean) ** 2).sum())
