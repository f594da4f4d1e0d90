"""The steps, mistakes and arithmetic of SSE, for each kind that asks for one."""

from collections.abc import Sequence

import numpy as np

from exercises.figures.sums_of_squares import render_cohesion
from exercises.formats import NUMBER
from exercises.kind import StepKind
from exercises.parts import centroid_steps
from exercises.parts.centroid_steps import CENTROID_IN_MEAN, MEAN_MISTAKES, add_centroid_table, compute_medians
from exercises.parts.index_steps import add_clusters_table, differs_visibly, format_intermediate, format_table_id
from exercises.parts.messages import format_distance
from exercises.sheet import Sheet
from exercises.steps import Method, Mistake, Monotone, RoundedMethod, Roundings, StepOutput
from exercises.tables import Cells, Column, Row, Table
from exercises.text import Text
from reference.arrays import Floats, Labels
from reference.sse import compute_cluster_means, compute_wss

NOT_SQUARED = Mistake(
    "not-squared",
    Text("Distances not squared"),
    Text("This adds up the distances themselves: square each distance before you add."),
)
MEAN_FOR_SUM = Mistake(
    "mean-for-sum",
    Text("Mean for sum"),
    Text("This is the mean of the squared distances: SSE is their sum, so do not divide."),
)
SSE_MISTAKES = (NOT_SQUARED, MEAN_FOR_SUM)
SSE_RULE = Text("A cluster's SSE is the sum of the squared Euclidean distances from its points to its centroid.")
WSS_RULE = Text("WSS is the sum of the clusters' SSEs.")
WSS = Text("WSS (cohesion)")
WSS_STEPS = {
    "centroids": StepKind(Text("Centroids"), 20),
    "cohesion": StepKind(Text("Each cluster's SSE"), 30),
    "wss": StepKind(WSS, 10),
}
WSS_MISTAKES = (*(mistake for mistake in MEAN_MISTAKES if mistake is not CENTROID_IN_MEAN), *SSE_MISTAKES)


def compute_lengths(roundings: Roundings, offsets: Floats) -> Floats:
    """Return the lengths of (n, d) `offsets`, rounding each square and then each root."""
    return roundings.second(np.sqrt(roundings.first(offsets**2).sum(axis=-1)))


def compute_squared_lengths(roundings: Roundings, offsets: Floats) -> Floats:
    """Return the squares of `compute_lengths`, rounded at the third stage."""
    return roundings.third(compute_lengths(roundings, offsets) ** 2)


def compute_rounded_errors(roundings: Roundings, points: Floats, labels: Labels, centroids: Floats) -> Floats:
    """Return each point's squared distance to its centroid under `roundings`."""
    return compute_squared_lengths(roundings, points - centroids[list(labels)])


def compute_rounded_distances(roundings: Roundings, points: Floats, labels: Labels, centroids: Floats) -> Floats:
    """Return each point's distance to its centroid under `roundings`."""
    return compute_lengths(roundings, points - centroids[list(labels)])


def add_sse(
    sheet: Sheet,
    name: str,
    cells: Cells,
    points: StepOutput,
    labels: StepOutput,
    centroids: StepOutput,
    number: int | None = None,
) -> StepOutput:
    """Add the step for each cluster's SSE in `cells`."""
    clustering = points, labels, centroids
    return sheet.add_numbers(
        name,
        cells,
        Method(compute_wss, *clustering),
        number=number,
        min_value=0,
        consistent_rounding=True,
        alternatives=[RoundedMethod(_sum_errors, *clustering)],
        mistakes=[
            NOT_SQUARED.bind_rounded_method(_sum_distances, *clustering),
            MEAN_FOR_SUM.bind_rounded_method(_compute_mean_errors, *clustering),
        ],
        working=Method(_explain_sse, *clustering),
    )


def _sum_by_cluster(values: Floats, labels: Labels, k: int) -> Floats:
    """Sum the last axis of `values`, which has an element for each point, within each of `k` clusters."""
    sums: Floats = values @ np.equal.outer(labels, range(k))
    return sums


def _sum_errors(roundings: Roundings, points: Floats, labels: Labels, centroids: Floats) -> Floats:
    """Return each cluster's SSE under `roundings`."""
    return _sum_by_cluster(compute_rounded_errors(roundings, points, labels, centroids), labels, len(centroids))


def _sum_distances(roundings: Roundings, points: Floats, labels: Labels, centroids: Floats) -> Floats:
    """Return each cluster's sum of unsquared distances to its centroid, for the mistake NOT_SQUARED."""
    return _sum_by_cluster(compute_rounded_distances(roundings, points, labels, centroids), labels, len(centroids))


def _compute_mean_errors(roundings: Roundings, points: Floats, labels: Labels, centroids: Floats) -> Floats:
    """Return each cluster's SSE divided by its size, for the mistake MEAN_FOR_SUM."""
    sizes = np.bincount(labels, minlength=len(centroids))
    return _sum_errors(roundings, points, labels, centroids) / np.maximum(sizes, 1)


def _explain_sse(cluster: int, points: Floats, labels: Labels, centroids: Floats) -> str:
    members = points[np.equal(labels, cluster)]
    return " + ".join(f"[{format_distance(point, centroids[cluster], 'squared')}]" for point in members) or "0"


def add_centroids_table(
    sheet: Sheet, points: Floats, labels: Labels, number: int | None = None, more_rows: Sequence[Row] = ()
) -> Table:
    """Add the table of the centroids of `labels`, followed by `more_rows`."""
    table_id = format_table_id("centroids", number)
    table = add_centroid_table(sheet, table_id, Text("Centroids"), max(labels) + 1, points.shape[1])
    table.rows = [*table.rows, *more_rows]
    return table


def add_centroids(sheet: Sheet, cells: Cells, points: Floats, labels: Labels, number: int | None = None) -> StepOutput:
    """Add the step for the centroids of `labels` in `cells`."""
    k = max(labels) + 1
    zeros = np.zeros((k, points.shape[1]))
    return sheet.add_numbers(
        "centroids",
        cells,
        Method(compute_cluster_means, points, labels, k),
        number=number,
        mistakes=centroid_steps.list_mean_mistakes(points, labels, zeros, has_old=False),
        working=Method(centroid_steps.explain_mean, points, labels, zeros),
    )


def add_cohesion(
    sheet: Sheet, points: Floats, names: Sequence[str], labels: Labels, centroids: StepOutput, number: int | None = None
) -> StepOutput:
    """Add a table and the step for each cluster's SSE."""
    table = add_clusters_table(sheet, [Column("wss", Text("SSE"), NUMBER)], max(labels) + 1, number)
    cohesion = add_sse(sheet, "cohesion", table.select_cells(), points, labels, centroids, number)
    sheet.add_figure(render_cohesion, points, names, labels, centroids)
    return cohesion


def add_wss(sheet: Sheet, cells: Cells, cohesion: StepOutput, number: int | None = None) -> StepOutput:
    """Add the step that sums the clusters' SSEs."""
    decimals = sheet.problem.decimals
    working = Method(lambda _, sums: " + ".join(format_intermediate(value, decimals) for value in sums), cohesion)
    return sheet.add_numbers("wss", cells, Monotone(np.sum, cohesion), number=number, min_value=0, working=working)


def shows_wss_mistakes(points: Floats, labels: Labels, decimals: int) -> bool:
    """Return whether swapped coordinates, unsquared distances and medians each change the answers for `labels`."""
    centroids = compute_cluster_means(points, labels, max(labels) + 1)
    clustering = points, labels, centroids
    return (
        (points.shape[1] != 2 or differs_visibly(centroids[:, ::-1], centroids, decimals))
        and differs_widely(_sum_distances(Roundings(), *clustering), compute_wss(*clustering))
        and differs_visibly(compute_medians(points, labels, centroids), centroids, decimals)
    )


def differs_widely(incorrect: Floats | float, expected: Floats | float) -> bool:
    """Return whether a value differs by over 10%. Rounding moves a sum of squares in proportion to its size."""
    return bool(np.any(np.abs(np.subtract(incorrect, expected)) > np.abs(expected) / 10))
