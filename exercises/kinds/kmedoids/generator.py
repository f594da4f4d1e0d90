"""Random k-medoids problems, evaluated in batches."""

import math
from collections.abc import Iterator
from functools import partial
from typing import Any, Literal, NamedTuple, Self

import numpy as np
from numpy.random import Generator
from pydantic import Field, model_validator

from exercises.errors import InputError
from exercises.fields import Integer
from exercises.kinds.kmedoids.mistakes import measure_unreassigned
from exercises.kinds.kmedoids.problem import MAX_SWAPS, KMedoids
from exercises.limits import MAX_POINTS
from exercises.notation import get_last_digit_unit
from exercises.parts.data import build_full_matrix, validate_cluster_count
from exercises.parts.sampling import MatrixSettings, build_problem, sample_distinct
from exercises.search import Constraint, Priority, constrain_setting, search_batches
from exercises.text import Text
from reference.arrays import Floats, Ints
from reference.distances import Metric, compute_distances
from reference.kmedoids import compute_cost, compute_medoid_distances, list_swaps, swap_medoid

PAIRS_PER_BATCH = 3000
MAX_BATCHES = 300


class KMedoidsSettings(MatrixSettings):
    n: Integer = Field(7, ge=2, le=MAX_POINTS, description="Number of points.")
    metric: Metric = Field("manhattan", description="The distance measure.")
    k: Integer = Field(2, ge=1, le=20, description="Number of medoids.")
    offers: Integer = Field(3, ge=1, le=MAX_SWAPS, description="Number of swaps on offer.")
    given: Literal["points", "distances"] = Field(
        "points", description="What a problem of random points gives. Distances are rounded to `decimals`."
    )
    ties: bool = Field(False, description="Whether two swaps tie for the best.")

    @property
    def unscaled_grid_size(self) -> int:
        """The default grid size. It is larger if `ask` hides the costs' terms, so that two problems' costs differ."""
        hides_terms = self.requires_step("costs") and not self.requires_step("nearest")
        return super().unscaled_grid_size * (10 if hides_terms and self.requires_step("changes") else 1)

    def suggest_defaults(self) -> dict[str, Any]:
        suggestions = super().suggest_defaults()
        n, k = self.point_count, self.k
        if k >= n:
            suggestions |= self.suggest_cluster_sizes(k) | {"k": max(1, n // 2)}
        elif self.offers > k * (n - k):
            suggestions |= {"n": k + math.ceil(self.offers / k) + 1, "offers": k * (n - k)}
        return suggestions

    @model_validator(mode="after")
    def _validate_fields(self) -> Self:
        n = self.point_count
        validate_cluster_count(self.k, n)
        if self.offers > (count := self.k * (n - self.k)):
            values = {"value": self.offers, "count": count}
            message = Text("must be at most the number of possible swaps, {count}; got {value}", **values)
            raise InputError(message, "offers")
        if self.ties and self.offers == 1:
            raise InputError(Text("a tie needs at least two swaps on offer; got {value}", value=self.offers), "ties")
        return self

    @property
    def gives_points(self) -> bool:
        """Whether the problem gives points instead of a distance matrix."""
        return bool(self.points) or (self.given == "points" and not self.distances)


class Batch(NamedTuple):
    points: Floats  # (candidates, n, d); unused with the instructor's matrix
    point_indices: Ints  # (candidates, n), for the points' names
    distances: Floats  # (candidates, n, n)
    medoids: tuple[int, ...]  # the same indices in every candidate
    swaps: list[tuple[int, int]]


def generate_problem(settings: KMedoidsSettings, rng: Generator) -> KMedoids:
    """Sample a problem that satisfies `settings`."""
    # Every answer, including "none", is equally likely, so that guessing gains nothing.
    expects_no_swap = not settings.ties and bool(rng.integers(settings.offers + 1) == 0)
    max_samples = MAX_BATCHES * 20 // max(20, settings.offers + settings.point_count // 2)
    sample = partial(_sample_batch, settings, rng)
    batch, best = search_batches(settings, sample, partial(_list_constraints, settings, expects_no_swap), max_samples)
    indices = batch.point_indices[best]
    points = settings.assign_names(batch.points[best], indices)
    names = [list(settings.distances)[index] for index in indices] if settings.distances else list(points)
    data: dict[str, Any] = {"points": points}
    if not settings.gives_points:
        data = {"distances": dict(zip(names, batch.distances[best].tolist(), strict=True))}
    swaps = [[names[out], names[into]] for out, into in batch.swaps]
    return build_problem(KMedoids, settings, medoids=[names[medoid] for medoid in batch.medoids], swaps=swaps, **data)


def _sample_batch(settings: KMedoidsSettings, rng: Generator) -> Batch:
    n = settings.point_count
    size = max(2, PAIRS_PER_BATCH // n**2)
    if settings.distances:
        points, point_indices = np.zeros((size, n, 0)), np.sort(sample_distinct(rng, size, n, len(settings.distances)))
        matrix = build_full_matrix(settings.distances, "distances")
        distances = matrix[point_indices[:, :, None], point_indices[:, None, :]]
    else:
        points, point_indices = settings.sample_batch(rng, size)
        distances = compute_distances(points, points, settings.metric)
        distances = distances if settings.gives_points else distances.round(settings.decimals)
    medoids = tuple(sorted(sample_distinct(rng, 1, settings.k, n)[0].tolist()))
    swaps = _sample_swaps(medoids, n, settings.offers, rng)
    return Batch(points, point_indices, distances, medoids, swaps)


def _sample_swaps(medoids: tuple[int, ...], n: int, count: int, rng: Generator) -> list[tuple[int, int]]:
    """Return `count` swaps, with distinct new points if possible, so that all sheets have one size."""
    possible = list_swaps(medoids, n)
    shuffled = [possible[index] for index in rng.permutation(len(possible))]
    by_new_point = {into: (out, into) for out, into in shuffled}
    return list(dict.fromkeys([*by_new_point.values(), *shuffled]))[:count]


def _list_constraints(settings: KMedoidsSettings, expects_no_swap: bool, batch: Batch) -> Iterator[Constraint]:
    distances, medoids, swaps = batch.distances, batch.medoids, batch.swaps
    unit, n = get_last_digit_unit(settings.decimals), settings.point_count
    after = [swap_medoid(medoids, *swap) for swap in swaps]
    costs = np.stack([compute_cost(distances, new) for new in after], axis=1)
    changes = costs - compute_cost(distances, medoids)[:, None]
    # Rounding each of a cost's distances may move it by a last digit for each.
    is_exact = np.allclose(distances, distances.round(settings.decimals), rtol=0, atol=1e-9)
    margin = unit / 2 if is_exact else 2 * n * unit
    best = changes.min(axis=1, keepdims=True)
    tied = changes - best < 1e-9
    is_none = best[:, 0] > 0
    yield Constraint(Priority.VARIETY, is_none == expects_no_swap)
    yield constrain_setting(settings, "ties", (~is_none & (tied.sum(axis=1) > 1)) == settings.ties)
    yield Constraint(Priority.STRUCTURE, np.abs(best[:, 0]) > 1e-9)
    yield Constraint(Priority.MARGIN, np.abs(best[:, 0]) > margin)
    yield Constraint(Priority.MARGIN, is_none | (tied | (changes - best > margin)).all(axis=1))
    # A reversed sign changes only a nonzero change in cost.
    yield Constraint(Priority.DIAGNOSIS, (np.abs(changes) > margin).sum(axis=1) >= min(len(swaps), 2))
    if settings.k > 1 and n - settings.k > 2:
        # Points must change clusters, and more than one, or not reassigning them would pass for a slip.
        moved_counts = np.zeros(len(distances), dtype=int)
        for new in after:
            unreassigned = measure_unreassigned(distances, new, medoids)
            nearest = compute_medoid_distances(distances, new)
            moved_counts += np.delete(unreassigned > nearest + 3 * unit, new, 1).sum(axis=1)
        yield Constraint(Priority.DIAGNOSIS, moved_counts > 1)
