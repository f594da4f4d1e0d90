"""Random problems for incremental k-means, evaluated in batches."""

from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator
from pydantic import Field

from exercises.fields import Integer
from exercises.kinds.kmeans_incremental.problem import KMeansIncremental
from exercises.limits import MAX_POINTS
from exercises.parts.centroid_sampling import CentroidSettings, list_assignment_constraints, sample_balanced_labels
from exercises.parts.cluster_sampling import group_names
from exercises.parts.sampling import build_problem
from exercises.search import Constraint, Priority, constrain_setting, search_batches
from reference.arrays import Bools, Floats, Ints
from reference.distances import compute_distances
from reference.incremental import compute_weighted_centroids, iter_point_updates

BATCH_SIZE = 40
MAX_COST = 40_000  # see `generate_problem`
MAX_WEIGHT = 3
DRIFT_FACTOR = 2  # rounding errors accumulate in a centroid that is updated from its rounded value


class IncrementalSettings(CentroidSettings):
    k: Integer = Field(2, ge=2, le=20, description="Number of clusters.")
    moves: Integer | None = Field(
        None,
        ge=1,
        le=MAX_POINTS,
        description="Points that change cluster in the first order. By default, about as many as by chance.",
    )
    weighted: bool = Field(False, description="Whether the points have weights, from 1 to 3.")
    two_orders: bool = Field(False, description="Whether a second order is worked too. It ends with other clusters.")

    @property
    def move_count(self) -> int:
        """The target number of points that change cluster: `moves`, or else about as many as by chance."""
        n = self.point_count
        return self.moves or max(1, n - n // self.k - (self.k - 1))

    def suggest_defaults(self) -> dict[str, Any]:
        suggestions = super().suggest_defaults()
        if self.moves and self.moves > 0.7 * self.n:  # about half of the points move by chance
            suggestions["n"] = min(2 * self.moves, MAX_POINTS)
        if self.requires_step("clusters") and not self.requires_step("distances") and not self.moves:
            # With k = 2, half of the guessed clusters follow from the previous ones by chance.
            suggestions |= self.suggest_min_sizes(n=7, k=3) if self.two_orders else self.suggest_min_sizes(n=9, k=4)
        return suggestions


class Batch(NamedTuple):
    points: Floats  # (candidates, n, d)
    point_indices: Ints  # (candidates, n), for the points' names
    weights: Floats  # (candidates, n)
    labels: Ints  # (candidates, n)
    orders: list[list[int]]  # the same for every candidate


def generate_problem(settings: IncrementalSettings, rng: Generator) -> KMeansIncremental:
    """Sample a problem that satisfies `settings`."""
    n = settings.point_count
    # A batch's cost grows with its visits, and for large problems with n times k.
    max_samples = max(1, MAX_COST // (n * (1 + settings.two_orders) * (10 + n * settings.k // 30)))
    sample = partial(_sample_batch, settings, rng)
    with np.errstate(invalid="ignore"):  # a zero vector's cosine distance is NaN
        batch, best = search_batches(settings, sample, partial(_list_constraints, settings), max_samples)
    points = settings.assign_names(batch.points[best], batch.point_indices[best])
    names = list(points)
    order, *second = ([names[point] for point in order] for order in batch.orders)
    return build_problem(
        KMeansIncremental,
        settings,
        points=points,
        clusters=group_names(names, batch.labels[best], settings.k),
        order=order,
        second_order=second[0] if second else None,
        weights=dict(zip(names, batch.weights[best].tolist(), strict=True)) if settings.weighted else None,
    )


def _sample_batch(settings: IncrementalSettings, rng: Generator) -> Batch:
    n = settings.point_count
    points, point_indices = settings.sample_batch(rng, BATCH_SIZE)
    labels = sample_balanced_labels(rng, BATCH_SIZE, n, settings.k)
    weights = rng.integers(1, MAX_WEIGHT + 1 if settings.weighted else 2, labels.shape).astype(np.float64)
    orders = [rng.permutation(n).tolist() for _ in range(1 + settings.two_orders)]
    return Batch(points, point_indices, weights, labels, orders)


def _list_constraints(settings: IncrementalSettings, batch: Batch) -> Iterator[Constraint]:
    points, _, weights, labels, orders = batch
    runs = [list(iter_point_updates(points, weights, labels, order, settings.metric)) for order in orders]
    distances = np.array([visit.distances for run in runs for visit in run])
    yield from list_assignment_constraints(settings, distances, points.shape[-1], DRIFT_FACTOR)
    final, *second = (run[-1].labels for run in runs)
    has_move_count = (final != labels).sum(axis=1) == settings.move_count
    yield Constraint(Priority.REQUIRED if settings.moves else Priority.VARIETY, has_move_count, "moves")
    for other in second:
        is_different = ~_is_same_partition(final, other) & (other != labels).any(axis=1)
        yield constrain_setting(settings, "two_orders", is_different)
    # Updating after each visit must matter: a round of plain k-means ends otherwise.
    first_centroids = compute_weighted_centroids(points, weights, labels, settings.k)
    batch_labels = compute_distances(points, first_centroids, settings.metric).argmin(axis=-1)
    yield Constraint(Priority.DIAGNOSIS, (batch_labels != final).any(axis=1))
    if settings.weighted:
        shifts = np.abs(first_centroids - compute_weighted_centroids(points, weights**0, labels, settings.k))
        yield Constraint(Priority.DIAGNOSIS, (shifts > 0.1).any(axis=(1, 2)))


def _is_same_partition(labels: Ints, others: Ints) -> Bools:
    """Return whether `labels` and `others` are the same partition, ignoring cluster numbers."""
    pairs, other_pairs = (values[..., :, None] == values[..., None, :] for values in (labels, others))
    return np.asarray((pairs == other_pairs).all(axis=(-2, -1)))
