"""Random spanning tree problems with one tree and one cut, which no rounding can change."""

from collections.abc import Iterator
from typing import Any, Literal, Self

import numpy as np
from numpy.random import Generator
from pydantic import Field, model_validator

from exercises.fields import Integer
from exercises.kinds.mst.mistakes import CUT_MISTAKES, compute_wrong_clusters
from exercises.kinds.mst.problem import Mst, validate_k
from exercises.limits import MAX_POINTS
from exercises.marking.label_matching import match_labels
from exercises.parts.data import build_full_matrix
from exercises.parts.pair_steps import compute_rounding_margin
from exercises.parts.sampling import MatrixSettings, build_problem
from exercises.problem import StepWeights
from exercises.search import Constraint, Priority, constrain_setting, search_candidates
from exercises.settings import build_weights_field
from reference import mst
from reference.arrays import Floats, Group
from reference.distances import compute_distances
from reference.linkage import label_points

MAX_SAMPLED_POINTS = 16_000  # over all the candidates for one problem
MIN_GRID_SIZE = 20  # on a smaller grid, a few edge lengths are common to most problems


class MstSettings(MatrixSettings):
    n: Integer = Field(7, ge=2, le=MAX_POINTS, description="Number of points.")
    k: Integer = Field(3, ge=1, description="Number of clusters to leave.")
    given: Literal["points", "distances"] = Field(
        "points", description="What the problem gives: points, or their distances rounded to whole numbers."
    )
    step_weights: StepWeights | None = build_weights_field({"edges": 50, "lengths": 30, "cut": 20})
    ties: bool = Field(False, description="Whether two edges tie, to be added or to be cut.")

    @property
    def unscaled_grid_size(self) -> int:
        """The default grid size. Many points or integer distances need a larger one to avoid near ties."""
        size = max(super().unscaled_grid_size, MIN_GRID_SIZE, self.n**2 // 6)
        return 3 * size if self.given == "distances" else size

    def suggest_defaults(self) -> dict[str, Any]:
        suggestions = super().suggest_defaults()
        if self.k > self.point_count:
            suggestions |= self.suggest_cluster_sizes(self.k)
        return suggestions

    @model_validator(mode="after")
    def _validate_fields(self) -> Self:
        validate_k(self.k, self.point_count)
        return self


def generate_problem(settings: MstSettings, rng: Generator) -> Mst:
    """Sample a problem that satisfies `settings`."""
    data, _ = search_candidates(
        settings,
        lambda: _sample_data(settings, rng),
        lambda candidate: _list_constraints(candidate[1], settings),
        MAX_SAMPLED_POINTS // max(8, settings.point_count, settings.point_count**2 // 30),
    )
    return build_problem(Mst, settings, **data)


def _sample_data(settings: MstSettings, rng: Generator) -> tuple[dict[str, Any], Floats]:
    """Return the data field of a candidate, and its distance matrix."""
    data = settings.sample_data(rng)
    if "distances" in data:
        return data, build_full_matrix(data["distances"], "distances")
    points = np.array(list(data["points"].values()))
    matrix = compute_distances(points, points, settings.metric)
    if settings.given == "points" or settings.points:
        return data, matrix
    matrix = matrix.round()
    return {"distances": dict(zip(data["points"], matrix.tolist(), strict=True))}, matrix


def _list_constraints(matrix: Floats, settings: MstSettings) -> Iterator[Constraint]:
    margin = compute_rounding_margin(matrix, settings.decimals)
    tree: list[Group] = []
    has_tie = False
    for edge, components in mst.iter_tree_edges(matrix):
        tree.append(edge)
        leads = matrix.take(components[0], axis=0).take(mst.list_unreached_points(components), axis=1) - matrix[edge]
        ties = np.count_nonzero(leads < 1e-9)
        if ties > 1:
            has_tie = True
            yield constrain_setting(settings, "ties", settings.ties)
        if np.count_nonzero(leads < margin) > ties:
            yield Constraint(Priority.MARGIN, False)
    lengths = np.array([matrix[edge] for edge in tree])
    if 1 < settings.k < len(matrix):
        longest_uncut, shortest_cut = np.sort(lengths)[-settings.k :][:2]
        has_tie |= bool(shortest_cut - longest_uncut < 1e-9)
        yield Constraint(Priority.MARGIN, not 1e-9 <= shortest_cut - longest_uncut < margin)
    yield constrain_setting(settings, "ties", has_tie == settings.ties)
    yield Constraint(Priority.STRUCTURE, lengths.min() > 1e-9)
    yield Constraint(Priority.DIAGNOSIS, _shows_growing_mistakes(tree, lengths))
    yield Constraint(Priority.DIAGNOSIS, _shows_cutting_mistakes(tree, lengths, settings.k))


def _shows_growing_mistakes(tree: list[Group], lengths: Floats) -> bool:
    """Return whether each mistake in growing changes two steps, or as many as a small tree allows."""
    reached, newest, branch_count = {0}, 0, 0
    for edge in tree:
        branch_count += newest not in edge
        (newest,) = set(edge) - reached
        reached.add(newest)
    shorter_later = sum(lengths[index:].min() < length - 1e-9 for index, length in enumerate(lengths.tolist()))
    return bool(min(branch_count, shorter_later) >= min(2, (len(tree) - 1) // 2))


def _shows_cutting_mistakes(tree: list[Group], lengths: Floats, k: int) -> bool:
    """Return whether each mistake in cutting mislabels two points, or the tree is too small for that."""
    n = len(tree) + 1
    if k == 1 or n < 2 * k + 2:
        return True
    expected = [[label] for label in label_points(mst.cut_tree(tree, next(mst.iter_longest_edge_sets(lengths, k - 1))))]
    incorrect = (label_points(compute_wrong_clusters(mistake, tree, lengths, k)) for mistake in CUT_MISTAKES)
    return all(len(match_labels(dict(enumerate(labels)), expected, has_noise=False)) <= n - 2 for labels in incorrect)
