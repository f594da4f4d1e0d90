"""The steps that give the centroids, at the start and after a visit, with their mistakes and arithmetic."""

import numpy as np

from exercises.kinds.kmeans_incremental.problem import KMeansIncremental
from exercises.notation import format_exact, format_operand, format_sum
from exercises.parts import centroid_steps
from exercises.sheet import Sheet
from exercises.steps import Method, Mistake, Monotone, StepOutput, WrongMethod
from exercises.tables import Cells
from exercises.text import Label, Text
from reference.arrays import Floats, Labels
from reference.incremental import compute_weighted_centroids, replace_changed_centroids, update_centroids
from reference.kmeans import compute_cluster_totals
from reference.sse import compute_cluster_means

type Move = tuple[StepOutput, StepOutput, StepOutput]  # the centroids before a visit, and the labels before and after

MIDPOINT = Mistake(
    "midpoint-for-mean",
    Text("Midpoint for mean"),
    Text("This is halfway between the old centroid and the point: take the mean of all the cluster's points."),
)
WEIGHTS_IGNORED = Mistake(
    "weights-ignored",
    Text("Weights ignored"),
    Text("This is the plain mean: multiply each value by its point's weight, and divide by the sum of the weights."),
)
COUNT_FOR_WEIGHT = Mistake(
    "count-for-weight",
    Text("Divided by the count"),
    Text("The weighted sum is right but the divisor is not: divide by the sum of the cluster's weights."),
)


def add_initial_means(problem: KMeansIncremental, sheet: Sheet, cells: Cells) -> StepOutput:
    """Add the step for the centroids of the initial clusters."""
    labels = problem.first_labels
    return sheet.add_numbers(
        "centroids",
        cells,
        Method(_compute_means, problem, labels),
        number=0,
        mistakes=_list_wrong_means(problem, labels),
        working=Method(_explain_mean, problem, labels),
    )


def add_updated_means(problem: KMeansIncremental, sheet: Sheet, cells: Cells, number: int, move: Move) -> StepOutput:
    """Add the centroids after visit `number`, which made `move`."""
    _, _, after = move
    return sheet.add_numbers(
        "centroids",
        cells,
        Monotone(update_centroids, problem.coordinates, problem.point_weights, *move),
        alternatives=[Monotone(_recompute_changed, problem, *move), Method(_compute_means, problem, after)],
        number=number,
        mistakes=[
            centroid_steps.POINT_NOT_REMOVED.bind_method(_update_joined_only, problem, *move),
            MIDPOINT.bind_method(_move_to_midpoint, problem, *move),
            *_list_wrong_means(problem, after),
        ],
        working=Method(_explain_update, problem, *move),
    )


def _compute_means(problem: KMeansIncremental, labels: Labels) -> Floats:
    """Return the weighted centroids of the clusters in `labels`."""
    return compute_weighted_centroids(problem.coordinates, problem.point_weights, labels, problem.k)


def _recompute_changed(problem: KMeansIncremental, old: Floats, before: Labels, after: Labels) -> Floats:
    """Recompute the changed centroids, and copy the others from `old`, including any slips."""
    return old if before == after else replace_changed_centroids(_compute_means(problem, after), old, before, after)


def _list_wrong_means(problem: KMeansIncremental, labels: StepOutput) -> list[WrongMethod]:
    """Return the mistaken methods for the centroids of `labels`, which differ if the points have weights."""
    if problem.weights:
        return [
            WEIGHTS_IGNORED.bind_method(compute_cluster_means, problem.coordinates, labels, problem.k),
            COUNT_FOR_WEIGHT.bind_method(_divide_by_count, problem, labels),
        ]
    return centroid_steps.list_mean_mistakes(problem.coordinates, labels, problem.first_centroids, has_old=False)


def _divide_by_count(problem: KMeansIncremental, labels: Labels) -> Floats:
    """Return mistaken centroids: each weighted sum divided by the cluster's size instead of its total weight."""
    sums, sizes = compute_cluster_totals(problem.coordinates * problem.point_weights[:, None], labels, problem.k)
    return sums / sizes


def _update_joined_only(problem: KMeansIncremental, old: Floats, before: Labels, after: Labels) -> Floats:
    """Return mistaken centroids: recompute only that of the cluster that a point joined, and copy `old` otherwise."""
    centroids = old.copy()
    for point in np.flatnonzero(np.not_equal(before, after)).tolist():
        centroids[after[point]] = _compute_means(problem, after)[after[point]]
    return centroids


def _move_to_midpoint(problem: KMeansIncremental, old: Floats, before: Labels, after: Labels) -> Floats:
    """Return mistaken centroids: that of the joined cluster is the midpoint of its `old` value and the point."""
    centroids = _recompute_changed(problem, old, before, after).copy()
    for point in np.flatnonzero(np.not_equal(before, after)).tolist():
        centroids[after[point]] = (old[after[point]] + problem.coordinates[point]) / 2
    return centroids


def _explain_mean(index: int, problem: KMeansIncremental, labels: Labels) -> Label:
    if not problem.weights:
        return centroid_steps.explain_mean(index, problem.coordinates, labels, problem.first_centroids)
    cluster, axis = divmod(index, problem.coordinates.shape[1])
    members = np.equal(labels, cluster)
    weights, values = problem.point_weights[members].tolist(), problem.coordinates[members, axis].tolist()
    products = (f"{format_exact(w)} × {format_operand(value)}" for w, value in zip(weights, values, strict=True))
    return f"({' + '.join(products)}) / ({format_sum(weights)})"


def _explain_update(index: int, problem: KMeansIncremental, old: Floats, before: Labels, after: Labels) -> Label:
    cluster = index // old.shape[1]
    if before.count(cluster) == after.count(cluster):
        return Text("The cluster has not changed, so it keeps the old value")
    return _explain_mean(index, problem, after)
