"""The textbook routes to the new row of a linkage matrix, and the values that a student may round on each."""

import numpy as np

from exercises.marking.rounding import MAX_FREE_DEVIATION, round_half_up
from exercises.notation import get_last_digit_unit
from exercises.parts.linkage_problem import MergingProblem
from exercises.steps import Method, Monotone, RoundedMethod, Roundings, StepOutput
from reference import linkage
from reference.arrays import Floats, Group, Ints
from reference.linkage import Clusters, Linkage

type MergeSizes = tuple[int, int, Ints]


def _limit_shift(values: Floats, exact: Floats, problem: MergingProblem) -> Floats:
    """Return `values`, using `exact` for those too far from it if `problem` does not ask for every linkage.

    Hidden steps give no evidence of such rounding, so the statement then requires exact coefficients.
    """
    if not problem.hides_linkages:
        return values
    return np.where(np.abs(values - exact) < MAX_FREE_DEVIATION * get_last_digit_unit(problem.decimals), values, exact)


def list_matrix_routes(
    problem: MergingProblem, rows: StepOutput, entry: StepOutput, height: StepOutput, sizes: StepOutput
) -> list[Method]:
    """Return the Lance-Williams methods for the new row, from the merge's matrix `entry` or its written `height`."""
    rule = problem.rule
    if rule.name in ("single", "complete"):
        return []
    rounding_route = RoundedMethod(_combine_rounded_rows, rows, entry, sizes, problem)
    if rule.name in ("average", "weighted"):
        return [rounding_route]
    return [
        Monotone(linkage.combine_rows, rows, height, sizes, rule),
        rounding_route,
        RoundedMethod(_combine_rounded_rows, rows, height, sizes, problem),
    ]


def list_point_routes(
    problem: MergingProblem,
    clusters: StepOutput,
    distances: StepOutput,
    centres: Floats | None,
    members: StepOutput,
    sizes: StepOutput,
) -> list[Method]:
    """Return the methods that compute the new row by the linkage's definition. `centres` are the leaf centroids."""
    rule = problem.rule
    if rule.name == "weighted":
        return []
    if rule.name not in ("centroid", "ward") or centres is None:
        return [Monotone(linkage.compute_row_by_definition, clusters, distances, members, rule)]
    # The centroid of a merged cluster may be averaged from the rounded centroids of the given clusters.
    leaf_centroids = [centres, round_half_up(centres, problem.decimals)] if rule.leaves else [centres]
    return [
        RoundedMethod(_compute_row_from_centroids, centroids, clusters, members, sizes, problem, rounds_root)
        for centroids in leaf_centroids
        for rounds_root in (False, True)
    ]


def link_centroids(
    roundings: Roundings,
    offsets: Floats,
    sizes: int | Ints,
    other_sizes: Ints,
    problem: MergingProblem,
    rounds_root: bool,
) -> Floats:
    """Return the centroid or Ward linkage of clusters whose centroids are `offsets` apart.

    The second stage rounds each squared difference, or with `rounds_root` the distance. The third rounds Ward's factor.
    """
    rule = problem.rule
    if rounds_root:
        squares = roundings.second(np.sqrt((offsets**2).sum(axis=-1))) ** 2
    else:
        squares = roundings.second(offsets**2).sum(axis=-1)
    if rule.name == "centroid":
        return np.sqrt(squares)
    factors = np.broadcast_to(sizes * other_sizes / (sizes + other_sizes), squares.shape)
    increase = _limit_shift(roundings.third(factors) * squares, factors * squares, problem)
    return np.sqrt(2 * increase) if rule.ward_height == "scipy" else increase


def _compute_row_from_centroids(
    roundings: Roundings,
    centres: Floats,
    clusters: Clusters,
    members: Group,
    sizes: MergeSizes,
    problem: MergingProblem,
    rounds_root: bool,
) -> Floats:
    """Return the centroid or Ward linkages from the new cluster to the others, from rounded centroids."""
    centroids = roundings.first(_compute_centroids(centres, clusters, members, problem.rule))
    offsets = centroids[..., 1:, :] - centroids[..., :1, :]
    return link_centroids(roundings, offsets, sizes[0] + sizes[1], sizes[2], problem, rounds_root)


def _compute_centroids(centres: Floats, clusters: Clusters, members: Group, rule: Linkage) -> Floats:
    """Return the centroid of the new cluster, then that of each other cluster."""
    groups = [members, *(clusters[index] for index in linkage.find_other_indices(clusters, members))]
    leaves, offsets = [leaf for group in groups for leaf in group], np.cumsum([0, *map(len, groups[:-1])])
    weights = np.array([len(rule.leaves[leaf]) for leaf in leaves] if rule.leaves else [1] * len(leaves))[:, None]
    centroids: Floats = np.add.reduceat(weights * centres[leaves], offsets) / np.add.reduceat(weights, offsets)
    return centroids


def _combine_rounded_rows(
    roundings: Roundings, rows: Floats, height: float, sizes: MergeSizes, problem: MergingProblem
) -> Floats:
    """Apply the Lance-Williams formula. The stages round each squared value, each coefficient and each term."""
    rule, (first_size, second_size, other_sizes) = problem.rule, sizes
    merged_size = first_size + second_size
    if rule.name == "ward":
        weights = np.array([first_size + other_sizes, second_size + other_sizes, -other_sizes])
        coefficients = weights / (merged_size + other_sizes)
    elif rule.name == "weighted":
        coefficients = np.array([[0.5], [0.5], [0]])
    else:
        correction = -first_size * second_size / merged_size if rule.name == "centroid" else 0
        coefficients = np.array([[first_size], [second_size], [correction]]) / merged_size
    values = np.concatenate([rows, np.full((1, rows.shape[1]), height)])
    values = roundings.first(values**2) if rule.uses_squares else values
    coefficients = np.broadcast_to(coefficients, values.shape)
    row = roundings.third(roundings.second(coefficients) * values).sum(axis=-2)
    row = _limit_shift(row, (coefficients * values).sum(axis=-2), problem)
    return np.sqrt(np.maximum(row, 0)) if rule.uses_squares else row
