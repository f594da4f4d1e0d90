"""Problems with empty clusters. They are rare by chance, so centroids are placed far from the points."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any, Self

import numpy as np
from numpy.random import Generator
from pydantic import Field, model_validator

from exercises.errors import InputError
from exercises.fields import Integer
from exercises.figures.axes import compute_tick_step
from exercises.kinds.kmeans_empty.problem import KMeansEmpty
from exercises.parts import centroid_sampling as sampling
from exercises.parts.centroid_sampling import CentroidSettings, compute_margin, compute_sse_margin
from exercises.parts.sampling import build_problem
from exercises.search import Constraint, Priority, build_conflict_error, list_best_candidates, search_candidates
from exercises.text import Text
from reference.arrays import Bools, Floats, Ints, is_minimum
from reference.distances import compute_distances
from reference.empty_clusters import Repair, find_replacements
from reference.incremental import relabel_point
from reference.sse import compute_cluster_means, compute_squared_errors, sum_by_cluster

DISTANCES_PER_BATCH = 800
MAX_SAMPLES = 800
# How far outside the points' bounding box each trial position may lie, in widths of that box.
SEARCH_RADII = np.maximum(np.linspace(-1, 2, 120), 0)


class EmptySettings(CentroidSettings):
    empty: Integer = Field(1, ge=1, le=2, description="Clusters that the round leaves empty.")
    repair: Repair = Field("farthest-point", description="Which point moves to an empty cluster.")

    def suggest_defaults(self) -> dict[str, Any]:
        suggestions = super().suggest_defaults()
        if self.n <= 2 * (filled := self.k - self.empty):  # each filled cluster needs two points, and one needs three
            suggestions["n"] = 3 * filled
        if "k" in suggestions or self.k < self.empty + 2:
            suggestions["k"] = max(suggestions.get("k", 0), self.empty + 2)
        return suggestions

    @model_validator(mode="after")
    def _validate_empty(self) -> Self:
        """Raise InputError unless `k` exceeds `empty` by at least 2."""
        if self.k < (min_k := self.empty + 2):
            values = {"value": self.k, "least": min_k}
            message = Text("must be at least {least}, so that two clusters have points; got {value}", **values)
            raise InputError(message, "k")
        return self


@dataclass
class Candidate:
    points: Floats  # (n, d)
    point_indices: Ints  # (n,), for the points' names
    centroids: Floats  # (k - empty, d), until `_list_constraints` inserts those of the empty clusters
    distances: Floats  # (n, k - empty)
    violations: list[Constraint]  # by the round
    step: float  # between the possible coordinates of a centroid


def generate_problem(settings: EmptySettings, rng: Generator) -> KMeansEmpty:
    """Sample a problem that satisfies `settings`."""
    candidates = _iterate_candidates(settings, rng)
    max_samples = MAX_SAMPLES * 30 // max(30, settings.point_count + settings.k)
    list_constraints = partial(_list_constraints, settings, rng)
    candidate = search_candidates(settings, lambda: next(candidates), list_constraints, max_samples)
    if len(candidate.centroids) < settings.k:  # with the instructor's points, `search_candidates` returns any candidate
        raise build_conflict_error(settings, ["empty"])
    points = settings.assign_names(candidate.points, candidate.point_indices)
    return build_problem(KMeansEmpty, settings, points=points, centroids=candidate.centroids.tolist())


def _list_constraints(settings: EmptySettings, rng: Generator, candidate: Candidate) -> Iterator[Constraint]:
    """Yield the constraints on `candidate`, and insert the empty clusters' centroids into `candidate.centroids`."""
    yield from candidate.violations
    labels = is_minimum(candidate.distances).argmax(axis=-1)
    yield from _list_repair_constraints(settings, candidate.points, tuple(labels.tolist()))
    # This is the slowest part, so it runs only for a candidate that has not been rejected.
    for position in _sample_empty_centroids(settings, rng, candidate):
        # The other centroids keep their order, and so the key's side of each tie.
        index = rng.integers(len(candidate.centroids) + 1)
        candidate.centroids = np.insert(candidate.centroids, index, position, axis=0)
    yield Constraint(Priority.REQUIRED, len(candidate.centroids) == settings.k, "empty")
    distances = compute_distances(candidate.points, candidate.centroids, settings.metric)
    yield Constraint(Priority.DIAGNOSIS, _can_detect_farthest(distances))


def _iterate_candidates(settings: EmptySettings, rng: Generator) -> Iterator[Candidate | None]:
    """Yield the best candidates of each batch endlessly, or None for a batch with only unusable ones.

    A candidate is unusable if it has an unplanned empty cluster or a NaN distance.
    """
    filled = settings.k - settings.empty
    batch_size = max(4, DISTANCES_PER_BATCH // (settings.point_count * filled))
    while True:
        points, point_indices = settings.sample_batch(rng, batch_size)
        step = min(compute_tick_step(float(np.ptp(points, axis=1).max()), 10), 1) if settings.points else 1
        # Beside points as well as on them, or the empty cluster's centroid would be the only one off a point.
        starts = sampling.sample_centroids(rng, points, filled)
        starts = np.round(starts + step * rng.integers(-1, 2, starts.shape), 8)
        distances, labels, means, _ = sampling.run_batch(points, starts, settings.metric, 1)
        smallest_size = _find_untied_members(distances[0]).sum(axis=1).min(axis=1)
        is_usable = (smallest_size > 0) & ~np.isnan(distances[0]).any(axis=(1, 2))
        constraints = [
            Constraint(Priority.REQUIRED, is_usable),
            *sampling.list_assignment_constraints(settings, distances, points.shape[-1]),
            Constraint(Priority.STRUCTURE, smallest_size > 1),
            Constraint(Priority.DIAGNOSIS, _do_repairs_differ(points, labels[0], means[0])),
        ]
        for index, violations in list_best_candidates(constraints, batch_size):
            if not is_usable[index]:
                yield None
                break
            yield Candidate(points[index], point_indices[index], starts[index], distances[0, index], violations, step)


def _do_repairs_differ(points: Floats, labels: Ints, centroids: Floats) -> Bools:
    """Return, for each candidate, whether the cluster with the largest SSE lacks a point with the largest error."""
    errors = compute_distances(points, centroids, "squared") * (labels[..., None] == np.arange(centroids.shape[1]))
    is_shared = is_minimum(-errors.max(axis=1)) & is_minimum(-errors.sum(axis=1))
    return np.asarray(~is_shared.any(axis=1))


def _list_repair_constraints(settings: EmptySettings, points: Floats, labels: tuple[int, ...]) -> Iterator[Constraint]:
    """Yield the constraints that each repair has one answer, however a student rounds."""
    for filled in range(settings.k - settings.empty, settings.k):
        errors = compute_squared_errors(points, labels, compute_cluster_means(points, labels, filled))
        point = find_replacements(errors, labels, settings.repair)[0]
        contests = [(errors, 1)]
        if settings.repair == "largest-cluster":
            members = np.equal(labels, labels[point])
            contests = [(sum_by_cluster(errors, labels, filled), len(points)), (errors[members], 1)]
        for values, count in contests:
            *_, second, best = sorted([0, *values.tolist()])
            margin = compute_sse_margin(best, count, points.shape[1], settings.decimals)
            yield Constraint(Priority.MARGIN, best - second > margin)
        labels = relabel_point(labels, point, filled)


def _find_untied_members(distances: Floats) -> Bools:
    """Return an (n, k) mask of each point's nearest centroid. A tied point has none."""
    may_join = is_minimum(distances)
    is_untied: Bools = may_join & (may_join.sum(axis=-1, keepdims=True) == 1)
    return is_untied


def _can_detect_farthest(distances: Floats) -> bool:
    """Return whether assigning points to their farthest centroid splits a cluster, unlike a renumbering."""
    farthest = is_minimum(-distances)
    return not all(farthest[members].all(axis=0).any() for members in _find_untied_members(distances).T)


def _sample_empty_centroids(settings: EmptySettings, rng: Generator, candidate: Candidate) -> list[tuple[float, ...]]:
    """Return grid positions near the points of `candidate` that are clearly no point's nearest centroid."""
    points, step, to_nearest = candidate.points, candidate.step, candidate.distances.min(axis=-1)
    low, high = points.min(axis=0), points.max(axis=0)
    radius = SEARCH_RADII[:, None] * (high - low).max()
    positions = np.round(np.round(rng.uniform(low - radius, high + radius) / step) * step, 8) + 0.0
    with np.errstate(invalid="ignore"):  # a zero vector's cosine distance is NaN, which fails the test
        distances = compute_distances(positions, points, settings.metric)
    is_unused = (distances - to_nearest > compute_margin(settings, distances, points.shape[1])).all(axis=1)
    return list(dict.fromkeys(map(tuple, positions[is_unused].tolist())))[: settings.empty]
