"""Random k-distance problems: a dense group and one or two outliers, so the curve has a clear knee."""

import math
from collections.abc import Iterator
from typing import Any, Self

import numpy as np
from numpy.random import Generator
from pydantic import Field, model_validator

from exercises.fields import Integer
from exercises.kinds.k_distance.mistakes import list_wrong_methods
from exercises.kinds.k_distance.problem import KDistance
from exercises.limits import MAX_POINTS
from exercises.parts.data import build_full_matrix, validate_cluster_count
from exercises.parts.pair_steps import compute_rounding_margin, list_ranking_measures
from exercises.parts.sampling import MAX_GRID_SIZE, MatrixSettings, build_problem
from exercises.search import Constraint, Priority, constrain_setting, search_candidates
from reference.arrays import Floats, compute_tolerance
from reference.distances import compute_distances
from reference.k_distance import compute_jumps, compute_k_distances, find_knees, get_eps_range

MAX_SAMPLED_POINTS = 16_000  # over all the candidates for one problem
MAX_WIDTH_FACTOR = 4  # on the group's width, so that no distance or Eps is common to most problems
MIN_JUMP_RATIO = 2  # the largest jump is at least this many times the next


class KDistanceSettings(MatrixSettings):
    n: Integer = Field(8, ge=3, le=MAX_POINTS, description="Number of points.")
    k: Integer = Field(3, ge=1, description="Which neighbour to measure to.")
    grid: Integer | None = Field(
        None, ge=2, le=10_000, description="Coordinates run from 1 to this. By default it varies between problems."
    )
    ties: bool = Field(False, description="Whether the two largest jumps are equal.")

    @property
    def group_width(self) -> int:
        """The minimum side of the dense group's square. Integer distances need a larger one to vary."""
        cells_per_point = 7 if self.metric in ("manhattan", "chebyshev") else 3
        return math.ceil(math.pow(cells_per_point * self.n, 1 / min(self.dimensions, 2))) * self.coordinate_scale

    @property
    def grid_size(self) -> int:
        return self.grid or min(MAX_GRID_SIZE, 3 * MAX_WIDTH_FACTOR * self.group_width)

    def suggest_defaults(self) -> dict[str, Any]:
        suggestions = super().suggest_defaults()
        # The k-th neighbour of a point in the dense group must not be an outlier.
        if self.k + (0 if self.get_custom_data() else 2) >= self.point_count:
            suggestions |= {"n": min(self.k + 5, MAX_POINTS), "k": max(1, (self.point_count - 1) // 2)}
        return suggestions

    @model_validator(mode="after")
    def _validate_fields(self) -> Self:
        validate_cluster_count(self.k, self.point_count)
        return self


def generate_problem(settings: KDistanceSettings, rng: Generator) -> KDistance:
    """Sample a problem that satisfies `settings`."""
    has_custom_data = bool(settings.get_custom_data())
    # Two equal jumps need two outliers.
    outlier_count = 2 if settings.ties or (settings.n > 5 and rng.random() < 0.5) else 1
    width = round(settings.group_width * MAX_WIDTH_FACTOR ** (0 if settings.ties else rng.random()))
    width = min(max(settings.group_width, min(width, settings.grid_size // 3)), settings.grid_size)
    data = search_candidates(
        settings,
        lambda: settings.sample_data(rng) if has_custom_data else _sample_points(settings, width, outlier_count, rng),
        lambda data: _list_constraints(data, settings),
        MAX_SAMPLED_POINTS // max(8, settings.point_count, settings.point_count**2 // 50),
    )
    return build_problem(KDistance, settings, **data)


def _sample_points(settings: KDistanceSettings, width: int, outlier_count: int, rng: Generator) -> dict[str, Any]:
    """Return the `points` field: a dense group in a square of side `width`, and `outlier_count` uniform points."""
    grid = settings.grid or min(3 * width, MAX_GRID_SIZE)
    group, _ = settings.model_copy(update={"n": settings.n - outlier_count, "grid": width}).sample_batch(rng, 1)
    shift = rng.integers(grid - width + 1, size=settings.dimensions)
    points = np.concatenate([group[0] + shift, rng.integers(1, grid + 1, (outlier_count, settings.dimensions))])
    return {"points": settings.assign_names(rng.permutation(points), np.arange(settings.n))}


def _list_constraints(data: dict[str, Any], settings: KDistanceSettings) -> Iterator[Constraint]:
    points = np.array(list(data["points"].values())) if "points" in data else None
    if points is None:
        matrix = build_full_matrix(data["distances"], "distances")
    else:
        matrix = compute_distances(points, points, settings.metric)
    k, margin = settings.k, compute_rounding_margin(matrix, settings.decimals)
    expected = compute_k_distances(matrix, k)
    yield from _list_knee_constraints(np.sort(expected), settings, margin)
    yield Constraint(Priority.STRUCTURE, compute_k_distances(matrix, 1).min() >= 1e-9)
    incorrect = [method(matrix) for _, method in list_wrong_methods(k)]
    if points is not None:
        measures = list_ranking_measures(settings.metric, points.shape[1])
        incorrect += [compute_k_distances(measure(points, points), k) for _, measure in measures]
    changed_counts = (np.abs(incorrect - expected) > margin + 1e-9).sum(axis=1)
    yield Constraint(Priority.DIAGNOSIS, changed_counts.min() >= min(3, len(expected) // 2))


def _list_knee_constraints(curve: Floats, settings: KDistanceSettings, margin: float) -> Iterator[Constraint]:
    knee_indices = find_knees(curve)
    yield constrain_setting(settings, "ties", len(knee_indices) == 1 + settings.ties)
    yield Constraint(Priority.STRUCTURE, knee_indices[-1] >= len(curve) // 2)
    sizes = np.sort(compute_jumps(curve))[::-1]
    runner_up = sizes[len(knee_indices) :].max(initial=0)
    yield Constraint(Priority.STRUCTURE, sizes[0] >= MIN_JUMP_RATIO * runner_up)
    yield Constraint(Priority.MARGIN, sizes[0] >= runner_up + 2 * margin)
    # Rounding must not move the value after the jump into the range of correct answers.
    _, high = get_eps_range(curve, knee_indices[0])
    yield Constraint(Priority.MARGIN, round(high, settings.decimals) >= high)
    yield Constraint(Priority.REQUIRED, bool(curve[-1] - curve[0] > compute_tolerance(curve[-1])), "k")
