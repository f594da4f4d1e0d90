"""Random merging problems, from a run of k-means with too many clusters on a non-convex shape."""

from collections.abc import Iterator
from itertools import count, islice
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from numpy.random import Generator
from pydantic import Field, model_validator

from exercises.errors import InputError
from exercises.fields import Integer
from exercises.kinds.merge_clusters.problem import MAX_CLUSTERS, DefinedLinkage, MergeClusters, validate_k
from exercises.kinds.merge_clusters.shapes import OUTLINES, ShapeName, sample_points
from exercises.limits import MAX_POINTS
from exercises.parts.linkage_problem import list_merge_constraints, validate_linkage
from exercises.parts.sampling import PointSettings, build_problem, sample_distinct
from exercises.search import Constraint, Priority, list_best_candidates, search_candidates
from exercises.text import Text
from reference import kmeans, linkage
from reference.arrays import Bools, Floats, Ints
from reference.linkage import WardHeight

DISTANCES_PER_BATCH = 1800
MAX_DISTANCE_COUNT = 300_000  # in a round of k-means, over all the candidates for one problem
MAX_ROUNDS = 60


class MergeClustersSettings(PointSettings):
    computes_means: ClassVar[bool] = True

    n: Integer = Field(15, ge=3, le=MAX_POINTS, description="Number of points.")
    grid: Integer | None = Field(
        None, ge=2, le=10_000, description="Coordinates run from 1 to this. By default a third more than `n`."
    )
    start: Integer = Field(5, ge=3, le=MAX_CLUSTERS, description="Number of clusters that k-means is run with.")
    k: Integer = Field(2, ge=2, description="Number of clusters to end with.")
    shape: ShapeName | None = Field(None, description="The shape of the true clusters. By default any.")
    linkage: DefinedLinkage = Field("single", description="How far apart two clusters are.")
    ward_height: WardHeight = Field("sse-increase", description="The scale of Ward's heights.")
    ties: bool = Field(False, description="Whether some merge has a tie.")

    @property
    def unscaled_grid_size(self) -> int:
        return max(15, self.n * 4 // 3)

    def suggest_defaults(self) -> dict[str, Any]:
        suggestions = super().suggest_defaults()
        if self.k >= self.start:
            suggestions["start"] = min(2 * self.k + 1, MAX_CLUSTERS)
        elif self.point_count < (self.start if self.points else 2 * self.start):
            suggestions |= {"n": 3 * self.start, "start": max(self.k + 1, min(self.start, self.point_count // 2))}
        if self.linkage == "ward" and not (self.requires_step("start") and self.requires_step("updates")):
            suggestions["decimals"] = 3  # at 2, rounding in the hidden linkages can move a height by 0.1
        return suggestions

    @model_validator(mode="after")
    def _validate_fields(self) -> Self:
        validate_linkage(self.linkage, self.metric)
        validate_k(self.k, self.start)
        if self.dimensions != 2 and not self.points:
            raise InputError(Text("shapes are drawn in two dimensions; for more, give your own points"), "dimensions")
        distinct_count = len(set(map(tuple, self.points.values()))) if self.points else self.n
        if self.start > (max_start := min(distinct_count, self.point_count)):
            raise InputError(Text("there are only {room} different points to choose from", room=max_start), "start")
        return self


class Batch(NamedTuple):
    points: Floats  # (candidates, n, d)
    point_indices: Ints  # (candidates, n), for the points' names
    labels: Ints  # (candidates, n), from a finished run of k-means
    shape_labels: Ints | None  # (n,), each point's shape, unless the points are the instructor's


class Candidate(NamedTuple):
    problem: MergeClusters
    shape_labels: Ints | None  # (n,)
    violations: list[Constraint]  # of the constraints on its shapes


def generate_problem(settings: MergeClustersSettings, rng: Generator) -> MergeClusters:
    """Sample a problem that satisfies `settings`."""
    distance_count = settings.point_count * settings.start
    batch_size = max(4, DISTANCES_PER_BATCH // distance_count)
    max_samples = MAX_DISTANCE_COUNT // (batch_size * distance_count)
    shape_names = [settings.shape] if settings.shape else list(OUTLINES)
    # The shapes alternate, in case one of them does not suit the settings.
    first_index = int(rng.integers(len(shape_names)))
    run_length = max(1, max_samples // 10)
    shapes = (shape_names[(first_index + index // run_length) % len(shape_names)] for index in count())
    batches = (_sample_batch(settings, shape, batch_size, rng) for shape in shapes)
    candidates = (candidate for batch in batches for candidate in _iterate_candidates(batch, settings))
    return search_candidates(
        settings, lambda: next(candidates), lambda candidate: _list_constraints(candidate, settings), max_samples
    ).problem


def _sample_batch(settings: MergeClustersSettings, shape: ShapeName, size: int, rng: Generator) -> Batch:
    """Run k-means on `size` point sets, and return the runs that converge with no empty cluster."""
    n, start = settings.point_count, settings.start
    shape_labels = None
    if settings.points:
        points, point_indices = settings.sample_batch(rng, size)
    else:
        outline = OUTLINES[shape](n, settings.k, start)
        points = sample_points(outline, max(0.3 * start / n, 0.08), settings.grid_size, size, rng)
        shape_labels, point_indices = outline.labels, np.broadcast_to(np.arange(n), (size, n))
    labels, is_finished = _run_kmeans(points, points[np.arange(size)[:, None], sample_distinct(rng, size, start, n)])
    return Batch(points[is_finished], point_indices[is_finished], labels[is_finished], shape_labels)


def _iterate_candidates(batch: Batch, settings: MergeClustersSettings) -> Iterator[Candidate | None]:
    """Yield each run of `batch` that meets the shape constraints, or else the best run, or None if it is empty."""
    points, point_indices, labels, shape_labels = batch
    if not len(points):
        yield None
        return
    constraints = [] if shape_labels is None else _list_shape_constraints(points, labels, shape_labels, settings.start)
    if shape_labels is not None and (settings.linkage, settings.ward_height) == ("ward", "sse-increase"):
        # These heights amplify a rounded centroid until it cannot be told from a slip.
        sums, sizes = kmeans.compute_cluster_totals(points, labels, settings.start)
        constraints.append(Constraint(Priority.VARIETY, (sums * 10**settings.decimals % sizes == 0).all(axis=(1, 2))))
    for index, violations in list_best_candidates(constraints, len(points)):
        # Sampled points are named cluster by cluster, which makes the clusters easy to read.
        order = np.arange(labels.shape[1]) if shape_labels is None else labels[index].argsort(kind="stable")
        named_points = settings.assign_names(points[index, order], point_indices[index])
        clusters = [np.array(list(named_points))[labels[index, order] == j].tolist() for j in range(settings.start)]
        problem = build_problem(MergeClusters, settings, points=named_points, clusters=clusters)
        yield Candidate(problem, None if shape_labels is None else shape_labels[order], violations)
        if violations:
            return


def _run_kmeans(points: Floats, seeds: Floats) -> tuple[Ints, Bools]:
    """Return each candidate's labels, and whether k-means converged with no empty cluster."""
    for last in islice(kmeans.iter_rounds(points, seeds, "euclidean"), MAX_ROUNDS):
        if not last.moved.any():
            break
    _, sizes = kmeans.compute_cluster_totals(points, last.labels, seeds.shape[1])
    return last.labels, ~last.moved & (sizes > 0).all(axis=(1, 2))


def _list_shape_constraints(points: Floats, labels: Ints, shape_labels: Ints, start: int) -> list[Constraint]:
    """Return the constraints that each cluster lies in one shape, and that k-means alone would fail."""
    n, k = len(shape_labels), int(shape_labels.max()) + 1
    overlaps, sizes = kmeans.compute_cluster_totals(np.eye(k)[shape_labels], labels, start)
    is_within_shapes = ((overlaps > 0).sum(axis=-1) == 1).all(axis=-1)
    is_large_enough = (sizes >= min(2, n // (start + 1))).all(axis=(1, 2))
    is_distinct = np.diff(np.sort(points[..., 0] + 1j * points[..., 1])).all(axis=-1)
    needs_merging: Bools = is_within_shapes & is_large_enough & is_distinct
    if needs_merging.any():
        remaining = points[needs_merging]
        # Seeds from one end of the first shape to its other invite a cut across it.
        seeds = remaining[:, np.linspace(0, (shape_labels == 0).sum() - 1, k).astype(int)]
        kmeans_sse = _compute_sse(remaining, _run_kmeans(remaining, seeds)[0], k)
        needs_merging[needs_merging] = kmeans_sse < _compute_sse(remaining, shape_labels, k) - 1e-6
    return [
        Constraint(Priority.STRUCTURE, is_distinct),
        *(Constraint(Priority.DIAGNOSIS, is_met) for is_met in (is_within_shapes, is_large_enough, needs_merging)),
    ]


def _compute_sse(points: Floats, labels: Ints, k: int) -> Floats:
    """Return each candidate's SSE: the sum of squares minus each size times its squared centroid."""
    sums, sizes = kmeans.compute_cluster_totals(points, labels, k)
    total: Floats = (points**2).sum(axis=(1, 2)) - (sums**2 / np.maximum(sizes, 1)).sum(axis=(1, 2))
    return total


def _list_constraints(candidate: Candidate, settings: MergeClustersSettings) -> Iterator[Constraint]:
    problem, shape_labels, violations = candidate
    yield from violations
    tree: list[linkage.Merge] = []
    yield from list_merge_constraints(problem, settings, settings.ties, tree)
    if shape_labels is not None and problem.linkage == "single":  # the other linkages need not follow a shape
        final = linkage.label_points(problem.apply_merges([merge.members for merge in tree]))
        pairs = {(final[label], shape) for label, shape in zip(problem.labels, shape_labels.tolist(), strict=True)}
        yield Constraint(Priority.DIAGNOSIS, len(pairs) == problem.k)
