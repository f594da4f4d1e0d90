"""The steps of a k-means round, with their mistakes and arithmetic, for each kind that has such rounds."""

from collections.abc import Callable
from functools import partial
from itertools import pairwise
from statistics import median
from typing import Literal

import numpy as np

from exercises.figures.canvas import Figure, get_colour
from exercises.figures.scatter import Scatter, can_plot_points
from exercises.formats import NUMBER
from exercises.notation import format_decimal, format_exact, format_sum, list_axis_names
from exercises.parts.data import PointsProblem
from exercises.parts.messages import format_distance, format_numbers
from exercises.sheet import Sheet
from exercises.steps import Method, Mistake, RoundedMethod, Roundings, StepOutput, WrongMethod
from exercises.tables import Column, Table, build_numbered_rows
from exercises.text import Label, Text, format_list
from reference.arrays import Floats, Labels
from reference.distances import Metric
from reference.kmeans import compute_centroids, compute_cluster_totals, find_nearest_centroids

FARTHEST_CENTROID = Mistake(
    "farthest-centroid",
    Text("Farthest centroid"),
    Text("The point has joined the centroid with the largest distance: choose the smallest."),
)
RENUMBERED_CLUSTERS = Mistake(
    "renumbered-clusters",
    Text("Clusters renumbered"),
    Text("The groups are right but their numbers are not: cluster 1 is the one nearest to c1, and so on."),
    any_numbering=True,
)
SWAPPED_COORDINATES = Mistake(
    "swapped-coordinates",
    Text("Coordinates swapped"),
    Text("x and y have changed places: a centroid's x is the mean of its points' x values."),
)
MEDIAN_FOR_MEAN = Mistake(
    "median-for-mean",
    Text("Median for mean"),
    Text("This is the median of the cluster's values: a centroid is their mean, whatever the distance measure."),
)
CENTROID_IN_MEAN = Mistake(
    "centroid-in-mean",
    Text("Old centroid averaged in"),
    Text("The old centroid has been counted as one more point: average the cluster's own points only."),
)
WRONG_DIVISOR = Mistake(
    "wrong-divisor",
    Text("Wrong divisor"),
    Text("The sum is right but the divisor is not: divide by the number of points in this cluster."),
)
POINT_NOT_REMOVED = Mistake(
    "point-not-removed",
    Text("Moved point still counted"),
    Text("This centroid still counts the point that has left its cluster: take the mean of the points that remain."),
)
ASSIGNMENT_MISTAKES = (FARTHEST_CENTROID, RENUMBERED_CLUSTERS)
MEAN_MISTAKES = (SWAPPED_COORDINATES, MEDIAN_FOR_MEAN, CENTROID_IN_MEAN, WRONG_DIVISOR)


def add_centroid_table(sheet: Sheet, table_id: str, title: Label, k: int, dimensions: int) -> Table:
    """Add a table with a row for each of `k` centroids and a column for each axis."""
    columns = [Column(axis, axis, NUMBER) for axis in list_axis_names(dimensions)]
    return sheet.add_table(table_id, title, Text("Centroid"), build_numbered_rows(k, "c"), columns)


def list_rounded_square_routes(problem: PointsProblem, points: Floats, centroids: StepOutput) -> list[Method]:
    """Return the route to the distances on which each squared difference is rounded, if the metric has squares."""
    if problem.metric not in ("euclidean", "squared"):
        return []
    return [RoundedMethod(_compute_rounded_distances, points, centroids, problem.metric == "euclidean")]


def _compute_rounded_distances(roundings: Roundings, points: Floats, centroids: Floats, takes_root: bool) -> Floats:
    """Return the (n, k) sums of rounded squared differences, or their square roots if `takes_root`."""
    squares: Floats = roundings.first((points[:, None] - centroids) ** 2).sum(axis=-1)
    return np.sqrt(squares) if takes_root else squares


def list_assignment_mistakes(distances: StepOutput) -> list[WrongMethod]:
    """Return the incorrect methods of assigning points to clusters from `distances`."""
    return [
        FARTHEST_CENTROID.bind_method(_find_farthest, distances),
        RENUMBERED_CLUSTERS.bind_method(_shift_labels, distances),
    ]


def _find_farthest(distances: Floats) -> list[list[int]]:
    """Return the indices of each point's farthest centroids, including ties."""
    return find_nearest_centroids(-distances)


def _shift_labels(distances: Floats) -> list[list[int]]:
    """Return each point's nearest centroids, with every index increased by 1 modulo k."""
    return find_nearest_centroids(np.roll(distances, 1, axis=1))


def list_mean_mistakes(
    points: Floats, labels: StepOutput, centroids: StepOutput, *, has_old: bool = True
) -> list[WrongMethod]:
    """Return the incorrect methods of computing the centroids of `labels`."""
    variants: list[tuple[Mistake, Callable[..., Floats]]] = [(MEDIAN_FOR_MEAN, compute_medians)]
    variants += [(WRONG_DIVISOR, division) for division in _WRONG_DIVISIONS]
    if has_old:
        variants.append((CENTROID_IN_MEAN, _include_old_centroid))
    if points.shape[1] == 2:
        variants.append((SWAPPED_COORDINATES, _swap_coordinates))
    return [mistake.bind_method(function, points, labels, centroids) for mistake, function in variants]


def compute_medians(points: Floats, labels: Labels, centroids: Floats) -> Floats:
    """Return each cluster's median. An empty cluster keeps its value from `centroids`."""
    # `statistics` is several times as quick as NumPy on a handful of points.
    members = [points[np.equal(labels, cluster)].T.tolist() for cluster in range(len(centroids))]
    return np.array([list(map(median, axes)) if axes[0] else old for axes, old in zip(members, centroids, strict=True)])


def _include_old_centroid(points: Floats, labels: Labels, centroids: Floats) -> Floats:
    """Return each cluster's mean, with its row of `centroids` counted as one more point."""
    sums, sizes = compute_cluster_totals(points, labels, len(centroids))
    return (sums + centroids) / (sizes + 1)


def _swap_coordinates(points: Floats, labels: Labels, centroids: Floats) -> Floats:
    """Return the centroids of `labels` with x and y swapped."""
    return compute_centroids(points, labels, centroids)[:, ::-1]


def _divide_sums(divisor: Literal["n", "k", "d"], points: Floats, labels: Labels, centroids: Floats) -> Floats:
    """Divide each cluster's sum by the number of all the points (n), of clusters (k) or of coordinates (d)."""
    sums, sizes = compute_cluster_totals(points, labels, len(centroids))
    counts = {"n": len(points), "k": len(centroids), "d": points.shape[1]}
    return np.where(sizes > 0, sums / counts[divisor], centroids)


_WRONG_DIVISIONS = (partial(_divide_sums, "n"), partial(_divide_sums, "k"), partial(_divide_sums, "d"))


def explain_distance(index: int, points: Floats, centroids: Floats, metric: Metric) -> str:
    """Format the calculation of the cell `index` of the distances from `points` to `centroids`."""
    point, centroid = divmod(index, len(centroids))
    return format_distance(points[point], centroids[centroid], metric)


def explain_nearest(index: int, distances: Floats, decimals: int) -> Text:
    """Explain which centroid is nearest to the point `index`."""
    row = distances[index]
    closest = find_nearest_centroids(row[None])[0]
    values = {"all": format_numbers(row, decimals), "least": format_decimal(row.min(), decimals)}
    centroids = format_list(f"c{centroid + 1}" for centroid in closest)
    if len(closest) > 1:
        values["centroids"] = centroids
        return Text("The least of {all} is {least}, a tie between {centroids}: any is right.", **values)
    return Text("The least of {all} is {least}, the distance to {centroid}.", centroid=centroids, **values)


def explain_mean(index: int, points: Floats, labels: Labels, centroids: Floats) -> Label:
    """Format the calculation of the centroid coordinate in the cell `index`."""
    cluster, axis = divmod(index, points.shape[1])
    values = points[np.equal(labels, cluster), axis].tolist()
    if not values:
        return Text("The cluster is empty, so it keeps the old value")
    return f"({format_sum(values)}) / {len(values)}" if len(values) > 1 else f"{format_exact(values[0])} / 1"


def build_round_figure(problem: PointsProblem, caption: Label, labels: Labels, *path: Floats) -> Figure | None:
    """Plot the clusters with each centroid's `path`, or return None if they cannot be plotted."""
    if not can_plot_points(problem.coordinates):
        return None
    plot = Scatter(problem.coordinates, *path)
    for cluster in range(len(path[0])):
        color, stops = get_colour(cluster), [plot.locate_point(centroids[cluster]) for centroids in path]
        members = problem.coordinates[np.equal(labels, cluster)]
        plot.add_lines([(plot.locate_point(point), stops[-1]) for point in members], color, 0.8, "2 3")
        for start, end in pairwise(stops):
            if start != end:
                plot.add_marker(start, "cross", color, 3)
                plot.add_arrow(start, end, color, end_gap=6)
    plot.add_points(problem.coordinates, problem.names, labels)
    plot.add_centroids(path[-1])
    return plot.render_figure(caption)
