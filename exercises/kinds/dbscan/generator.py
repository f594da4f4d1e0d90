"""Random DBSCAN problems, on which each convention and each named mistake changes the answer."""

import math
from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from operator import add
from typing import Annotated, Any, NamedTuple

import numpy as np
from numpy.random import Generator
from pydantic import Field

from exercises.fields import FiniteFloat, Integer
from exercises.kinds.dbscan.eps_selection import select_eps
from exercises.kinds.dbscan.problem import Dbscan
from exercises.limits import MAX_POINTS
from exercises.notation import get_last_digit_unit
from exercises.parts.data import build_full_matrix
from exercises.parts.sampling import MatrixSettings, build_problem
from exercises.problem import StepWeights
from exercises.search import Constraint, Priority, constrain_setting, search_candidates
from exercises.settings import build_weights_field
from reference import dbscan
from reference.arrays import Floats, Ints
from reference.dbscan import CoreRule, EpsRule
from reference.distances import Metric, compute_distances

MAX_POINT_COUNT = 20_000  # over all the candidates for one problem
OFFSET_SAMPLE_SIZE = 400
MAX_SPACING_DECIMALS = 6
STEP_WEIGHTS = {"neighbours": 55, "counts": 10, "types": 20, "clusters": 15}  # types and clusters are easier to guess


class DbscanSettings(MatrixSettings):
    n: Integer = Field(10, ge=2, le=MAX_POINTS, description="Number of points.")
    eps: Annotated[FiniteFloat, Field(gt=0)] | None = Field(
        2,
        description="The radius of a neighbourhood. With your own data or cosine, by default one that suits the data.",
    )
    min_pts: Integer = Field(4, ge=1, le=MAX_POINTS, description="The count that a core point needs.")
    count_self: bool = Field(True, description="Whether a point counts itself.")
    core_rule: CoreRule = Field(">=", description="How a core point's count compares with MinPts.")
    eps_rule: EpsRule = Field("<=", description="How a neighbour's distance compares with Eps.")
    step_weights: StepWeights | None = build_weights_field(STEP_WEIGHTS)
    ties: bool = Field(False, description="Whether some border point is in reach of two clusters.")

    @property
    def neighbours_needed(self) -> int:
        """The minimum number of other points within Eps of a core point."""
        return self.min_pts - self.count_self + (self.core_rule == ">")

    def suggest_defaults(self) -> dict[str, Any]:
        suggestions = super().suggest_defaults()
        needed, n = self.neighbours_needed, self.point_count
        # Two clusters need a core point and its neighbours each. Two more points can be noise.
        if n < (min_point_count := 2 * (needed + 1) + 2):
            excess = needed - max((n - 4) // 2, min(2, n - 2), 1)
            suggestions |= {"n": min(min_point_count, MAX_POINTS), "min_pts": max(1, self.min_pts - max(excess, 0))}
        if self.get_custom_data() or self.metric == "cosine":
            suggestions["eps"] = None
        elif self.eps:
            suggestions["eps"] = self._suggest_eps(self.eps)
        return suggestions

    def _suggest_eps(self, eps: float) -> float:
        """Return an Eps of at least `eps` that covers twice the grid points that a core point needs."""
        exponent = 2 if self.metric == "squared" else 1
        radius = eps ** (1 / exponent) * (self.coordinate_scale if self.decimals == 0 else 1)
        min_offset_count = 2 * self.neighbours_needed
        while _count_offsets(radius**exponent, self.metric, self.eps_rule, self.dimensions) < min_offset_count:
            radius = math.floor(radius) + 1
        return float(round(radius**exponent, 9))

    @property
    def spacing(self) -> float:
        """The step between coordinates: 1, or less if the integer grid has too few points within `eps`."""
        for decimals in range(MAX_SPACING_DECIMALS):
            eps = self.compute_eps_in_steps(10**-decimals)
            if _count_offsets(eps, self.metric, self.eps_rule, self.dimensions) >= max(self.neighbours_needed, 1):
                break
        return float(10**-decimals)

    def compute_eps_in_steps(self, spacing: float) -> float:
        """Return `eps` in units of the grid's `spacing`."""
        return (self.eps or 1) / spacing ** (2 if self.metric == "squared" else 1)

    @property
    def constructs_clusters(self) -> bool:
        """Whether clusters are grown to suit `eps`, which requires an `eps`, no custom data and no cosine metric."""
        return bool(self.eps) and not self.get_custom_data() and self.metric != "cosine"

    @property
    def grid_size(self) -> int:
        """The grid size. The default gives about the same density for any number of points."""
        if not self.constructs_clusters:
            return super().grid_size
        radius = _compute_axis_radius(self.compute_eps_in_steps(self.spacing), self.metric)
        return self.grid or max(10, round(radius * (2.5 * self.n) ** (1 / min(self.dimensions, 2))))


class Candidate(NamedTuple):
    points: Floats | None  # (n, d), if they were constructed
    data: dict[str, Any]  # the problem's data field, if they were not
    matrix: Floats
    eps: float


def generate_problem(settings: DbscanSettings, rng: Generator) -> Dbscan:
    """Sample a problem that satisfies `settings`."""
    n = settings.point_count
    max_samples = MAX_POINT_COUNT // max(8, n, n**2 // 40)
    if settings.constructs_clusters:
        sample, needs_boundary = _build_constructor(settings, rng)
    else:
        sample, needs_boundary = partial(_sample_candidate, settings, rng), False
        uses_all_data = any(len(rows) == n for rows in settings.get_custom_data().values())
        max_samples = 1 if uses_all_data else max_samples // 10
    points, data, _, eps = search_candidates(
        settings, sample, lambda candidate: _list_constraints(candidate, settings, needs_boundary), max_samples
    )
    if points is not None:
        data = {"points": settings.assign_names(rng.permutation(points), np.arange(n))}
    return build_problem(Dbscan, settings, eps=eps, **data)


def _sample_candidate(settings: DbscanSettings, rng: Generator) -> Candidate:
    """Sample data without growing clusters, and select an Eps for it if `settings.eps` is None."""
    data = settings.sample_data(rng)
    if "points" in data:
        points = np.array(list(data["points"].values()))
        matrix = compute_distances(points, points, settings.metric)
    else:
        matrix = build_full_matrix(data["distances"], "distances")
    return Candidate(None, data, matrix, settings.eps or select_eps(matrix, settings.neighbours_needed))


def _compute_axis_radius(eps: float, metric: Metric) -> int:
    """Return the distance along one axis that `eps` covers under `metric`, rounded to an integer of at least 1."""
    return max(1, round(eps**0.5 if metric == "squared" else eps))


@lru_cache(maxsize=256)
def _count_offsets(eps: float, metric: Metric, eps_rule: EpsRule, dimensions: int) -> int:
    """Return a lower bound on the number of other integer points within `eps` of one, which is exact up to 200."""
    dimensions = min(dimensions, 2)
    radius = min(_compute_axis_radius(eps, metric), MAX_POINTS if dimensions == 1 else 20)
    offsets = np.indices((2 * radius + 1,) * dimensions).reshape(dimensions, -1).T - float(radius)
    lengths = compute_distances(offsets, np.zeros((1, dimensions)), metric)
    return int(dbscan.is_within_eps(lengths, eps, eps_rule).sum()) - 1


def _build_constructor(settings: DbscanSettings, rng: Generator) -> tuple[Callable[[], Candidate | None], bool]:
    """Return a function that constructs a candidate, and whether two grid points can be exactly Eps apart."""
    assert settings.eps
    eps, spacing, dimensions = settings.eps, settings.spacing, settings.dimensions
    eps_in_steps = settings.compute_eps_in_steps(spacing)
    radius = _compute_axis_radius(eps_in_steps, settings.metric)
    offsets = rng.integers(-radius, radius + 1, (OFFSET_SAMPLE_SIZE, dimensions))
    if dimensions > 3:  # almost all of such a cube is outside the neighbourhood
        offsets *= rng.permuted(np.tile(np.arange(dimensions) < 2, (OFFSET_SAMPLE_SIZE, 1)), axis=1)
    offsets = offsets[offsets.any(axis=1)]
    lengths = compute_distances(offsets.astype(float), np.zeros((1, dimensions)), settings.metric)[:, 0]
    offsets = offsets[dbscan.is_within_eps(lengths, eps_in_steps, settings.eps_rule)]
    grid_size = round((settings.grid - 1) / spacing) + 1 if settings.grid else settings.grid_size

    def construct_candidate() -> Candidate | None:
        if not len(offsets) or (steps := _grow_clusters(settings, offsets, grid_size, rng)) is None:
            return None
        points = np.round(1 + steps * spacing, MAX_SPACING_DECIMALS)
        return Candidate(points, {}, compute_distances(points, points, settings.metric), eps)

    return construct_candidate, bool(np.isclose(lengths, eps_in_steps).any())


def _grow_clusters(settings: DbscanSettings, offsets: Ints, grid_size: int, rng: Generator) -> Floats | None:
    """Return n distinct grid positions from 0, grown around seeds by `offsets`, or None if too few fit.

    Uniform points seldom form two clusters.
    """
    n, needed = settings.n, max(settings.neighbours_needed, 1)
    seed_count = max(n // (2 * needed + 2), 2 if n > 2 * needed + 2 else 1)
    count = 5 * n  # more than are kept, since some are outside the grid or duplicates
    uniform_points = rng.integers(grid_size, size=(count, settings.dimensions)).tolist()
    steps, chances = offsets[rng.integers(len(offsets), size=count)].tolist(), rng.random(count).tolist()
    points: list[list[int]] = []
    for point, step, chance in zip(uniform_points, steps, chances, strict=True):
        index = len(points)
        if seed_count <= index < seed_count * (needed + 1):
            point = list(map(add, points[index % seed_count], step, strict=True))
        elif index > seed_count and chance < 0.7:
            point = list(map(add, points[seed_count + int(chance / 0.7 * (index - seed_count))], step, strict=True))
        elif index == 1 and settings.ties:  # clusters that share a border point are near each other
            point = [coordinate + 3 * offset for coordinate, offset in zip(points[0], step, strict=True)]
        if point not in points and min(point) >= 0 and max(point) < grid_size:
            points.append(point)
        if len(points) == n:
            return np.array(points, dtype=float)
    return None


def _list_constraints(candidate: Candidate, settings: DbscanSettings, needs_boundary: bool) -> Iterator[Constraint]:
    """Yield the constraints on `candidate`. With `needs_boundary`, two points should be exactly Eps apart."""
    matrix, eps, needed = candidate.matrix, candidate.eps, settings.neighbours_needed
    neighbours = dbscan.find_neighbours(matrix, eps, settings.eps_rule)
    counts = dbscan.count_neighbours(neighbours, settings.count_self)
    types = dbscan.classify_points(neighbours, dbscan.are_core(counts, settings.min_pts, settings.core_rule))
    # With few neighbours needed, there can be no border point, or none with a neighbour to spare.
    yield Constraint(Priority.STRUCTURE, len(set(types)) >= min(3, needed + 1))
    yield Constraint(Priority.REQUIRED, "core" in types, "min_pts")
    yield Constraint(Priority.REQUIRED, len(types) == 2 or min(map(len, neighbours)) < len(types) - 1, "eps")
    if needed:  # changing `count_self` or `core_rule` changes the type of two points
        yield Constraint(Priority.DIAGNOSIS, counts.count(settings.min_pts) >= 2)
    if needed > 2:
        yield Constraint(Priority.VARIETY, 2 * max(map(types.count, set(types))) <= len(types))
        noise = (point for point, point_type in enumerate(types) if point_type == "noise")
        is_beyond_border = any(types[other] == "border" for point in noise for other in neighbours[point])
        yield Constraint(Priority.DIAGNOSIS, is_beyond_border)
    from_eps = np.abs(matrix - eps)
    on_boundary = from_eps < 1e-9
    yield Constraint(Priority.MARGIN, (on_boundary | (from_eps >= get_last_digit_unit(settings.decimals))).all())
    yield Constraint(Priority.DIAGNOSIS, not needs_boundary or on_boundary.any())
    clusters = dbscan.assign_clusters(neighbours, types)
    yield Constraint(Priority.STRUCTURE, max(map(max, clusters)) >= 2 or len(types) <= 2 * needed + 2)
    yield constrain_setting(settings, "ties", any(len(options) > 1 for options in clusters) == settings.ties)
