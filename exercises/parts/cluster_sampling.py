"""Random clusterings, for the kinds that give one to be scored."""

from collections.abc import Sequence
from typing import Any, ClassVar, Self

import numpy as np
from numpy.random import Generator
from pydantic import Field, model_validator

from exercises.fields import Integer
from exercises.parts.data import validate_cluster_count
from exercises.parts.sampling import PointSettings
from reference.arrays import Floats, Ints
from reference.silhouette import build_membership_mask, compute_mean_distances

MAX_SAMPLES = 600


class ClusteredSettings(PointSettings):
    computes_means: ClassVar[bool] = True

    k: Integer = Field(3, ge=2, le=20, description="Number of clusters.")

    @property
    def can_show_mistakes(self) -> bool:
        """Whether the mean cluster size exceeds 2, so that mistakes can change the answers.

        In clusters of two, a median is the mean and weighting by size changes nothing.
        """
        return self.point_count > 2 * self.k

    @property
    def max_samples(self) -> int:
        """The sample budget of the generator's search, which decreases as `point_count` + `k` exceeds 20."""
        return MAX_SAMPLES * 20 // max(20, self.point_count + self.k)

    def suggest_defaults(self) -> dict[str, Any]:
        return super().suggest_defaults() | self.suggest_cluster_sizes(self.k)

    @model_validator(mode="after")
    def _validate_k(self) -> Self:
        validate_cluster_count(self.k, self.point_count)
        return self


def sample_labels(distances: Floats, k: int, rng: Generator, *, spread_out: bool = True) -> Ints:
    """Sample `k` clusters around seed points, with at least two points each where possible.

    With `spread_out`, the seeds are far apart and give natural clusters; random seeds give poorer ones.
    """
    seeds = rng.permutation(len(distances))[:k]
    for index in range(1, k) if spread_out else ():
        to_seeds = distances[seeds[:index]].min(axis=0)
        to_seeds[seeds[:index]] = -1
        seeds[index] = to_seeds.argmax()
    labels = _assign_to_seeds(distances, seeds)
    if spread_out:  # those seeds are on the boundary, so reassign from each cluster's medoid
        is_member = build_membership_mask(labels)
        labels = _assign_to_seeds(distances, np.where(is_member, distances @ is_member, np.inf).argmin(axis=0))
    return _renumber_labels(labels)


def _assign_to_seeds(distances: Floats, seeds: Ints) -> Ints:
    """Assign each point to its nearest seed, after giving each seed one partner."""
    labels: Ints = distances[seeds].argmin(axis=0)
    labels[seeds] = np.arange(len(seeds))
    is_free = np.ones(len(distances), dtype=bool)
    is_free[seeds] = False
    for cluster, seed in enumerate(seeds[: len(distances) - len(seeds)]):
        partner = np.where(is_free, distances[seed], np.inf).argmin()
        labels[partner], is_free[partner] = cluster, False
    return labels


def move_one_point(distances: Floats, labels: Ints, rng: Generator) -> Ints:
    """Move a point of the largest cluster to its next nearest cluster, if at least two points remain."""
    largest = np.flatnonzero(labels == np.bincount(labels).argmax())
    if len(largest) <= 2:
        return labels
    point, moved = rng.choice(largest), labels.copy()
    means = compute_mean_distances(distances, labels)[point]
    means[labels[point]] = np.inf
    moved[point] = means.argmin()
    return _renumber_labels(moved)


def _renumber_labels(labels: Ints) -> Ints:
    """Renumber the clusters in order of their first points."""
    numbers: dict[int, int] = {}
    return np.array([numbers.setdefault(label, len(numbers)) for label in labels.tolist()])


def group_names(names: Sequence[str], labels: Ints, k: int = 0) -> list[list[str]]:
    """Return the names in each cluster. With `k`, return that many clusters, including empty ones."""
    clusters: list[list[str]] = [[] for _ in range(k or labels.max() + 1)]
    for name, label in zip(names, labels.tolist(), strict=True):
        clusters[label].append(name)
    return clusters
