"""Distances between points (Tan, Steinbach and Kumar, Introduction to Data Mining, section 2.4)."""

from typing import Literal, TypeAlias

import numpy as np

from reference.arrays import Floats

Metric: TypeAlias = Literal["euclidean", "manhattan", "squared", "chebyshev", "cosine"]


def compute_differences(points: Floats, others: Floats) -> Floats:
    """Subtract each of the (k, d) `others` from each of the (n, d) `points`, giving (d, n, k).

    Both may have the same leading batch axes. Coordinates come first in the result, because NumPy sums over a short
    first axis much faster than over a last.
    """
    axes = (points.ndim - 1, *range(points.ndim - 1))
    deltas: Floats = np.subtract(points.transpose(axes)[..., :, None], others.transpose(axes)[..., None, :], order="C")
    return deltas


def compute_distances(points: Floats, others: Floats, metric: Metric = "euclidean") -> Floats:
    """Return the (n, k) distances from (n, d) `points` to (k, d) `others`.

    Cosine distance is 1 − cos θ.
    """
    if metric == "cosine":
        norms = np.linalg.norm(points, axis=-1)[..., :, None] * np.linalg.norm(others, axis=-1)[..., None, :]
        distances = np.maximum(1 - points @ others.swapaxes(-1, -2) / norms, 0)
    elif metric == "manhattan":
        distances = np.abs(compute_differences(points, others)).sum(axis=0)
    elif metric == "chebyshev":
        distances = np.abs(compute_differences(points, others)).max(axis=0)
    else:
        squares = (compute_differences(points, others) ** 2).sum(axis=0)
        distances = np.sqrt(squares) if metric == "euclidean" else squares
    return np.asarray(distances)
