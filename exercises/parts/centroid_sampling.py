"""Batch sampling and constraints that the generators of k-means and its variants share."""

import math
from itertools import islice

import numpy as np
from numpy.random import Generator
from pydantic import Field

from exercises.notation import get_last_digit_unit
from exercises.parts.cluster_sampling import ClusteredSettings
from exercises.parts.sampling import sample_distinct
from exercises.search import Constraint, Priority, constrain_setting
from reference import kmeans
from reference.arrays import Floats, Ints
from reference.distances import Metric

TIE_TOLERANCE = 1e-9


class CentroidSettings(ClusteredSettings):
    metric: Metric = Field("manhattan", description="The distance measure.")
    ties: bool = Field(False, description="Whether some point is equally near to two centroids.")


def sample_centroids(rng: Generator, points: Floats, count: int) -> Floats:
    """Sample `count` distinct points from each candidate in the (candidates, n, d) array `points`."""
    size, n, _ = points.shape
    return points[np.arange(size)[:, None], sample_distinct(rng, size, count, n)]


def sample_balanced_labels(rng: Generator, size: int, n: int, k: int) -> Ints:
    """Sample (size, n) labels for `k` clusters whose sizes differ by at most 1."""
    return rng.permuted(np.tile(np.arange(n) % k, (size, 1)), axis=1)


def run_batch(points: Floats, centroids: Floats, metric: Metric, rounds: int) -> kmeans.Round:
    """Run k-means on every candidate, and return arrays whose leading axes are (rounds, candidates)."""
    with np.errstate(invalid="ignore"):  # a zero vector's cosine distance is NaN, which fails every test
        results = list(islice(kmeans.iter_rounds(points, centroids, metric), rounds))
    return kmeans.Round(*map(np.array, zip(*results, strict=True)))


def count_members(labels: Ints, k: int) -> Ints:
    """Return the size of each of `k` clusters, along the last axis of `labels`."""
    sizes: Ints = (labels[..., None, :] == np.arange(k)[:, None]).sum(axis=-1)
    return sizes


def list_assignment_constraints(
    settings: CentroidSettings, distances: Floats, dimensions: int, margin_factor: float = 1
) -> list[Constraint]:
    """Return the constraints on ties and near ties, from distances of shape (steps, candidates, points, k)."""
    ordered = np.sort(distances)
    gap = ordered[..., 1] - ordered[..., 0]
    is_tied = gap < TIE_TOLERANCE
    is_clear = gap > margin_factor * compute_margin(settings, ordered[..., 1], dimensions)
    constraints = [
        constrain_setting(settings, "ties", is_tied.any(axis=(0, 2)) == settings.ties),
        Constraint(Priority.MARGIN, (is_tied | is_clear).all(axis=(0, 2))),
    ]
    if settings.metric == "cosine":  # undefined for a centroid at the origin
        constraints.append(Constraint(Priority.REQUIRED, ~np.isnan(distances).any(axis=(0, 2, 3)), "metric"))
    return constraints


def compute_margin(settings: CentroidSettings, distance: Floats, dimensions: int) -> Floats | float:
    """Return the gap between two distances that rounding of centroids or distances cannot close."""
    shifts: dict[Metric, Floats | float] = {  # of a distance, in last digits, when its centroid is rounded
        "manhattan": dimensions,
        "euclidean": math.sqrt(dimensions),
        "squared": 2 * np.sqrt(distance * dimensions) if settings.metric == "squared" else 0,
    }
    return get_last_digit_unit(settings.decimals) * (2 + 2 * shifts.get(settings.metric, 1))


def compute_sse_margin(sse: float, count: int, dimensions: int, decimals: int) -> float:
    """Return the gap between two sums of `count` squared errors that rounding cannot close."""
    shift = count * dimensions + 2 * math.sqrt(count * sse) * (1 + math.sqrt(dimensions))  # in last digits
    return 2 * get_last_digit_unit(decimals) * shift
