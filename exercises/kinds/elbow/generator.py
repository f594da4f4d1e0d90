"""Random elbow problems: points in a few groups, whose curve bends at the same k by both rules."""

import math
from collections.abc import Iterator
from functools import partial
from itertools import chain, repeat
from typing import Any, ClassVar, Literal, NamedTuple, Self

import numpy as np
from numpy.random import Generator
from pydantic import Field, model_validator

from exercises.errors import InputError
from exercises.fields import Integer
from exercises.kinds.elbow.problem import MAX_CLUSTERINGS, Elbow
from exercises.notation import get_last_digit_unit
from exercises.parts.centroid_steps import compute_medians
from exercises.parts.index_steps import differs_visibly
from exercises.parts.sampling import MAX_GRID_SIZE, PointSettings, build_problem
from exercises.problem import StepWeights
from exercises.search import Constraint, Priority, search_candidates
from exercises.settings import build_weights_field
from exercises.text import Text
from reference import linkage
from reference.arrays import Floats, Ints
from reference.distances import compute_distances
from reference.elbow import BendRule, compute_bends, find_elbows
from reference.sse import compute_cluster_means

MAX_SAMPLED_POINTS = 3_000  # over all the candidates for one problem
LAYOUT_COUNT = 30  # candidate positions of the groups, for each sample
STEP_WEIGHTS = {"centroids": 25, "clusters": 25, "curve": 35, "elbow": 15}  # a single point's SSE is always 0
# How far the elbow must lead every other k by each rule, as a share of the largest SSE.
MIN_LEADS: dict[BendRule, float] = {"second-difference": 0.1, "chord": 0.002}


class ElbowSettings(PointSettings):
    computes_means: ClassVar[bool] = True

    grid: Integer | None = Field(
        None, ge=2, le=10_000, description="Coordinates run from 1 to this. By default, five times a group's width."
    )
    metric: Literal["euclidean"] = Field("euclidean", description="SSE is always Euclidean.")
    step_weights: StepWeights | None = build_weights_field(STEP_WEIGHTS)
    max_k: Integer = Field(5, ge=3, le=MAX_CLUSTERINGS, description="The curve runs from k = 1 to this.")
    bend: BendRule = Field("second-difference", description="The rule that finds the elbow.")

    @property
    def group_width(self) -> int:
        """The side of the square in which each group's points are sampled."""
        return math.ceil(math.pow(2 * self.n, 1 / min(self.dimensions, 2))) * self.coordinate_scale

    @property
    def grid_size(self) -> int:
        return self.grid or min(MAX_GRID_SIZE, 5 * self.group_width)

    def suggest_defaults(self) -> dict[str, Any]:
        suggestions = super().suggest_defaults()
        if self.max_k > self.point_count:
            suggestions |= {"n": self.max_k + 3, "max_k": max(3, self.point_count)}
        return suggestions

    @model_validator(mode="after")
    def _validate_k(self) -> Self:
        if self.max_k > (n := self.point_count):
            message = Text("must be at most the number of points, {n}; got {value}", value=self.max_k, n=n)
            raise InputError(message, "max_k")
        return self


class Candidate(NamedTuple):
    points: dict[str, list[float]]
    coordinates: Floats
    group_count: int | None  # None for the instructor's points
    clusterings: list[linkage.Clusters]  # from k = 1
    curve: Floats


def generate_problem(settings: ElbowSettings, rng: Generator) -> Elbow:
    """Sample a problem that satisfies `settings`."""
    # Both rules find the groups only if all merges of groups cost about the same, which d dimensions allow for d + 2.
    target_count = int(rng.integers(2, min(settings.dimensions + 2, settings.max_k - 1), endpoint=True))
    max_samples = MAX_SAMPLED_POINTS // max(8, settings.point_count, settings.point_count**2 // 50)
    counts = chain(repeat(target_count, max_samples // 4), repeat(2))  # any settings can have two groups

    def sample_candidate() -> Candidate:
        if settings.points:
            return _cluster_points(settings.sample_points(rng), None, settings.max_k)
        group_count = next(counts)
        return _cluster_points(_sample_groups(settings, group_count, rng), group_count, settings.max_k)

    candidate = search_candidates(
        settings, sample_candidate, partial(_list_constraints, settings=settings), max_samples
    )
    names = list(candidate.points)
    clusterings = [[[names[index] for index in cluster] for cluster in clusters] for clusters in candidate.clusterings]
    return build_problem(Elbow, settings, points=candidate.points, clusterings=clusterings)


def _sample_groups(settings: ElbowSettings, group_count: int, rng: Generator) -> dict[str, list[float]]:
    """Sample points in one small square, and distribute them among distant copies of it."""
    width = min(settings.group_width, settings.grid_size)
    positions, point_indices = settings.model_copy(update={"grid": width}).sample_batch(rng, 1)
    labels = _sample_labels(settings.n, group_count, 0.95 if group_count > settings.dimensions + 1 else 0, rng)
    corners = _sample_corners(np.bincount(labels), settings.dimensions, settings.grid_size - width, rng)
    return settings.assign_names(positions[0] + corners[labels], point_indices[0])


def _sample_labels(point_count: int, group_count: int, min_bias: float, rng: Generator) -> Ints:
    """Return each point's group. Points favour group 0 by a random bias of at least `min_bias`.

    A group that the others surround must be large. The bias varies otherwise too, so that sizes reveal little.
    """
    extra_labels = rng.integers(group_count, size=point_count - group_count)
    extra_labels[rng.random(len(extra_labels)) < rng.uniform(min_bias, 1)] = 0
    return rng.permutation(np.concatenate([np.arange(group_count), extra_labels]))


def _sample_corners(sizes: Ints, dimensions: int, max_coordinate: int, rng: Generator) -> Floats:
    """Return a position for each group of `sizes`, such that the cheapest Ward merge is a large part of the SSE."""
    group_count = len(sizes)
    ward_factors = np.outer(sizes, sizes) / np.add.outer(sizes, sizes)
    corners: Floats = rng.random((LAYOUT_COUNT, group_count, dimensions))
    if group_count > dimensions + 1:  # random layouts rarely work, so surround group 0 with a rotated simplex
        vertices = np.linalg.qr(corners[:, 1:] - corners[:, 1:].mean(axis=1, keepdims=True)).Q
        corners[:, 0], corners[:, 1:] = 0, vertices / np.sqrt(ward_factors[0, 1:, None])
        corners -= corners.min(axis=1, keepdims=True)
        corners /= corners.max(axis=(1, 2), keepdims=True)
    corners = np.round(corners * max_coordinate)
    squares = compute_distances(corners, corners, "squared")
    cheapest_merges = np.sort(ward_factors * squares)[..., 1].min(axis=-1)
    total_sses = squares @ sizes @ sizes / (2 * sizes.sum())
    best_corners: Floats = corners[(cheapest_merges - total_sses / group_count).argmax()]
    return best_corners


def _cluster_points(points: dict[str, list[float]], group_count: int | None, max_k: int) -> Candidate:
    """Return a candidate with the Ward clusterings of `points` and their SSEs, for k from 1 to `max_k`.

    Each k splits one cluster, so all sheets have the same size.
    """
    coordinates = np.array(list(points.values()))
    merges = list(linkage.iter_merges(compute_distances(coordinates, coordinates), linkage.Linkage("ward")))
    clusterings = [(merges[-1].members,), *(merge.clusters for merge in reversed(merges))]
    curve = np.cumsum([0, *(merge.height for merge in merges)])[::-1]  # a merge's height is its rise in SSE
    return Candidate(points, coordinates, group_count, clusterings[:max_k], curve[:max_k])


def _list_constraints(candidate: Candidate, settings: ElbowSettings) -> Iterator[Constraint]:
    unit = get_last_digit_unit(settings.decimals)
    elbow = candidate.group_count or 1 + find_elbows(candidate.curve, settings.bend)[0]
    for rule, lead in MIN_LEADS.items():
        by_k = compute_bends(candidate.curve, rule)
        runner_up = np.delete(by_k, elbow - 2).max(initial=0)
        yield Constraint(Priority.STRUCTURE, by_k[elbow - 2] - runner_up >= lead * candidate.curve[0])
        yield Constraint(Priority.MARGIN, by_k[elbow - 2] - runner_up >= 4 * unit)
    points, labels = candidate.coordinates, np.subtract(linkage.label_points(candidate.clusterings[1]), 1)
    centroids = compute_cluster_means(points, labels, 2)
    medians = compute_medians(points, labels.tolist(), centroids)
    shows_median = len(points) < 5 or differs_visibly(medians, centroids, settings.decimals)
    yield Constraint(Priority.DIAGNOSIS, shows_median)
    yield Constraint(Priority.STRUCTURE, len(set(map(tuple, candidate.points.values()))) == len(points))
