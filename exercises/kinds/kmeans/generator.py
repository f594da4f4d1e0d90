"""Random k-means problems. Most candidates are rejected, so they are evaluated in batches."""

from collections.abc import Iterator
from functools import partial
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.random import Generator
from pydantic import Field

from exercises.fields import Integer
from exercises.kinds.kmeans.problem import KMeans
from exercises.parts import centroid_sampling as sampling
from exercises.parts.centroid_data import MAX_ROUNDS
from exercises.parts.centroid_sampling import TIE_TOLERANCE, CentroidSettings, list_assignment_constraints
from exercises.parts.cluster_sampling import group_names
from exercises.parts.distance_mistakes import get_confused_metric
from exercises.parts.sampling import build_problem
from exercises.search import Constraint, Priority, constrain_setting, search_batches
from reference import kmeans
from reference.arrays import Floats, Ints
from reference.distances import compute_distances

DISTANCES_PER_BATCH = 1400
MAX_DISTANCE_COUNT = 2_000_000  # over all the rounds of all the candidates for one problem
# In two rounds, most clusters repeat, and so do the centroids if k-means converges. Only distances show new work.
TWO_ROUND_WEIGHTS = {"distances": 65, "clusters": 15, "centroids": 15, "converged": 5}
TWO_ROUND_CONVERGENCE_RATE = 1 / 3


class KMeansSettings(CentroidSettings):
    rounds: Integer = Field(
        3, ge=1, le=MAX_ROUNDS, description="Rounds to work. The centroids move in all but the last."
    )
    start: Literal["centroids", "clusters"] = Field("centroids", description="What the problem gives to start from.")

    def suggest_defaults(self) -> dict[str, Any]:
        suggestions = super().suggest_defaults()
        if self.n < (min_point_count := 4 * (self.rounds - 2)):  # few points converge in few rounds
            suggestions |= {"n": min_point_count, "rounds": self.n // 4 + 2}
        return suggestions | {"step_weights": TWO_ROUND_WEIGHTS if self.rounds == 2 and self.ask is None else None}


class Batch(NamedTuple):
    points: Floats  # (candidates, n, d)
    point_indices: Ints  # (candidates, n), for the points' names
    centroids: Floats  # (candidates, k, d)
    labels: Ints | None  # (candidates, n), if the problem starts from clusters


def generate_problem(settings: KMeansSettings, rng: Generator) -> KMeans:
    """Sample a problem that satisfies `settings`."""
    # The last round can repeat the previous one only if the sheet asks whether it does.
    convergence_rate = TWO_ROUND_CONVERGENCE_RATE if settings.rounds == 2 else 0.5
    converges = settings.rounds > 1 and settings.requires_step("converged") and rng.random() < convergence_rate
    distance_count = settings.point_count * settings.k
    batch_size = max(4, DISTANCES_PER_BATCH // distance_count)
    max_samples = MAX_DISTANCE_COUNT // (batch_size * distance_count * (settings.rounds + 1))
    sample = partial(_sample_batch, settings, batch_size, rng)
    batch, best = search_batches(settings, sample, partial(_list_constraints, settings, converges), max_samples)
    points = settings.assign_names(batch.points[best], batch.point_indices[best])
    if batch.labels is None:
        return build_problem(KMeans, settings, points=points, centroids=batch.centroids[best].tolist())
    clusters = group_names(list(points), batch.labels[best], settings.k)
    return build_problem(KMeans, settings, points=points, clusters=clusters)


def _sample_batch(settings: KMeansSettings, size: int, rng: Generator) -> Batch:
    n, k = settings.point_count, settings.k
    points, point_indices = settings.sample_batch(rng, size)
    if settings.start == "clusters":
        labels = sampling.sample_balanced_labels(rng, size, n, k)
        return Batch(points, point_indices, kmeans.compute_centroids(points, labels, points[:, :k]), labels)
    # With custom or few points, every choice of centroids is needed to give each student a different problem.
    if settings.points or settings.rounds == 1 or n <= 2 * k:
        return Batch(points, point_indices, sampling.sample_centroids(rng, points, k), None)
    # Neighbouring initial centroids have far to move, so the later rounds differ from the first.
    distances = compute_distances(points[:, rng.integers(n), None], points, "manhattan")[:, 0]
    indices = rng.permuted(distances.argsort(axis=1, kind="stable")[:, :k], axis=1)
    return Batch(points, point_indices, points[np.arange(size)[:, None], indices], None)


def _list_constraints(settings: KMeansSettings, converges: bool, batch: Batch) -> Iterator[Constraint]:
    """Yield the constraints on `batch`. With `converges`, the last round should move no centroid."""
    points, dimensions = batch.points, batch.points.shape[-1]
    distances, labels, centroids, moved = sampling.run_batch(points, batch.centroids, settings.metric, settings.rounds)
    yield constrain_setting(settings, "rounds", moved[:-1].all(axis=0))
    yield Constraint(Priority.VARIETY, moved[-1] != converges)
    starts = np.concatenate([batch.centroids[None], centroids[:-1]])
    # Copying round 1 into round 2 must lose most of its marks.
    if settings.rounds - converges > 1 and not settings.points:
        yield Constraint(Priority.VARIETY, (labels[1] != labels[0]).sum(axis=1) >= min(2, settings.point_count // 3))
    if settings.rounds == 2 and not settings.points:  # half of the sheet is round 2, so its distances must be new
        is_repeated = np.abs(distances[1] - distances[0]) < TIE_TOLERANCE
        yield Constraint(Priority.VARIETY, is_repeated.mean(axis=(1, 2)) < 0.1)
        if settings.point_count > 2 * settings.k:  # a median of integers is a multiple of 0.5
            yield Constraint(Priority.DIAGNOSIS, (centroids[0] % 0.5 > TIE_TOLERANCE).any(axis=(1, 2)))
    yield from list_assignment_constraints(settings, distances, dimensions)
    yield Constraint(Priority.STRUCTURE, (sampling.count_members(labels, settings.k) > 0).all(axis=(0, 2)))
    if dimensions > 1:
        # The usual wrong metric must put some point in another cluster.
        points_by_round = np.broadcast_to(points, (len(starts), *points.shape))
        wrong_distances = compute_distances(points_by_round, starts, get_confused_metric(settings.metric))
        yield Constraint(Priority.DIAGNOSIS, (wrong_distances.argmin(axis=-1) != labels).any(axis=(0, 2)))
