"""The silhouette (Rousseeuw, 1987), from an (n, n) matrix of distances and labels from 0.

There are two clusters or more, and none is empty. As in the paper and in scikit-learn,
a point alone in its cluster has s = 0, and so has one whose a and b are both 0.
"""

import numpy as np
from numpy.typing import ArrayLike

from reference.arrays import Bools, Floats, compute_tolerance


def build_membership_mask(labels: ArrayLike) -> Bools:
    """Return an (n, k) mask of whether each point is in each cluster."""
    column = np.asarray(labels)[:, None]
    is_member: Bools = column == np.arange(column.max() + 1)
    return is_member


def is_non_singleton(labels: ArrayLike) -> Bools:
    """Return a mask of the points whose cluster has another point, and whose a is therefore defined."""
    label_array = np.asarray(labels)
    mask: Bools = np.bincount(label_array)[label_array] > 1
    return mask


def compute_mean_distances(distances: Floats, labels: ArrayLike) -> Floats:
    """Return the (n, k) mean distances from each point to the other points of each cluster."""
    is_member = build_membership_mask(labels)
    means: Floats = distances @ is_member / np.maximum(is_member.sum(axis=0) - is_member, 1)
    return means


def compute_cohesions(distances: Floats, labels: ArrayLike) -> Floats:
    """Return each point's a: its mean distance to the rest of its cluster, or 0 for a singleton."""
    return compute_mean_distances(distances, labels)[build_membership_mask(labels)]


def compute_separations(distances: Floats, labels: ArrayLike) -> Floats:
    """Return each point's b: the minimum of its mean distances to the other clusters."""
    means = compute_mean_distances(distances, labels)
    minima: Floats = np.where(build_membership_mask(labels), np.inf, means).min(axis=1)
    return minima


def compute_coefficients(a: Floats, b: Floats, labels: ArrayLike) -> Floats:
    """Return each point's s = (b − a) / max(a, b)."""
    larger = np.maximum(a, b)
    defined = is_non_singleton(labels) & (larger > compute_tolerance(0))
    values: Floats = np.where(defined, (b - a) / np.where(defined, larger, 1), 0)
    return values


def compute_silhouettes(distances: Floats, labels: ArrayLike) -> Floats:
    """Return each point's silhouette coefficient, from `distances` and `labels`."""
    return compute_coefficients(compute_cohesions(distances, labels), compute_separations(distances, labels), labels)
