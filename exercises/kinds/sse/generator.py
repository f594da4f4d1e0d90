"""The settings and generator of the kind `sse`."""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator
from pydantic import Field

from exercises.kinds.sse.mistakes import list_wrong_weights
from exercises.kinds.sse.problem import Sse
from exercises.marking.rounding import MAX_FREE_DEVIATION
from exercises.notation import get_last_digit_unit
from exercises.parts import sse_steps as steps
from exercises.parts.cluster_sampling import ClusteredSettings, group_names, sample_labels
from exercises.parts.index_steps import differs_visibly
from exercises.parts.sampling import build_problem
from exercises.search import Constraint, Priority, search_candidates
from reference.arrays import compute_tolerance
from reference.distances import Metric, compute_distances
from reference.sse import compute_bss, compute_cluster_means, compute_squared_errors, sum_by_cluster

MAX_BSS_SHIFT = MAX_FREE_DEVIATION - 3  # leaves a margin for rounding each product and the result


class SseSettings(ClusteredSettings):
    metric: Metric = Field("euclidean", description="The measure that groups the points. The sums are Euclidean.")

    @property
    def unscaled_grid_size(self) -> int:
        """The default grid size. With two clusters, a coordinate shared with a classmate is much of the sheet."""
        return max(super().unscaled_grid_size, 15 if self.k == 2 else 0)


def generate_problem(settings: SseSettings, rng: Generator) -> Sse:
    """Sample a problem that satisfies `settings`."""

    def sample_problem() -> Sse:
        points = settings.sample_points(rng)
        coordinates = np.array(list(points.values()))
        labels = sample_labels(compute_distances(coordinates, coordinates, settings.metric), settings.k, rng)
        return build_problem(Sse, settings, points=points, clusters=group_names(list(points), labels))

    def list_constraints(problem: Sse) -> Iterator[Constraint]:
        if settings.can_show_mistakes:
            yield Constraint(Priority.DIAGNOSIS, _shows_mistakes(problem))
        yield Constraint(Priority.VARIETY, _has_stable_bss(problem) and _shows_rounding_strategy(problem))

    return search_candidates(settings, sample_problem, list_constraints, settings.max_samples)


def _has_stable_bss(problem: Sse) -> bool:
    """Return whether rounded coordinates and rounded squares move BSS too little to be confused with a slip."""
    points, sizes = problem.coordinates, problem.sizes
    centroids, mean = compute_cluster_means(points, problem.labels, len(sizes)), points.mean(axis=0)
    shifts = 2 * sizes[:, None] * (centroids - mean) * (centroids.round(problem.decimals) - centroids)
    squares = (centroids.round(problem.decimals) - mean.round(problem.decimals)) ** 2
    square_shift = shifts.sum() + (sizes @ (squares.round(problem.decimals) - squares)).sum()
    max_shift = max(shifts[shifts > 0].sum(), -shifts[shifts < 0].sum(), abs(square_shift))
    return bool(max_shift <= MAX_BSS_SHIFT * get_last_digit_unit(problem.decimals))


def _shows_rounding_strategy(problem: Sse) -> bool:
    """Return whether an SSE shows rounded distances, and a centroid shows truncation. Both move BSS and TSS further."""
    points, labels = problem.coordinates, problem.labels
    centroids = compute_cluster_means(points, labels, len(problem.sizes))
    errors = compute_squared_errors(points, labels, centroids)
    means = np.abs([*centroids, points.mean(axis=0)])
    is_rounded_up = (means.round(problem.decimals) > means + compute_tolerance(means)).any()
    shifts = sum_by_cluster(np.sqrt(errors).round(problem.decimals) ** 2 - errors, labels, len(problem.sizes))
    return bool(is_rounded_up and np.abs(shifts).max() > 2 * get_last_digit_unit(problem.decimals))


def _shows_mistakes(problem: Sse) -> bool:
    """Return whether each named mistake visibly changes the overall mean, BSS or WSS of `problem`."""
    points, sizes = problem.coordinates, problem.sizes
    centroids, mean = compute_cluster_means(points, problem.labels, len(sizes)), points.mean(axis=0)
    expected = compute_bss(sizes, centroids, mean)
    incorrect = (compute_bss(weights, centroids, mean) for _, weights in list_wrong_weights(len(sizes)))
    return (
        differs_visibly(centroids.mean(axis=0), mean, problem.decimals)
        and all(steps.differs_widely(bss, expected) for bss in incorrect)
        and steps.shows_wss_mistakes(points, problem.labels, problem.decimals)
    )
