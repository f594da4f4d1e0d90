"""The working and the figure of a DBSCAN solution."""

from collections.abc import Sequence

from exercises.figures.canvas import FOREGROUND, MUTED, Figure, get_colour, get_shape
from exercises.figures.scatter import Scatter
from exercises.kinds.dbscan.problem import Dbscan
from exercises.notation import format_decimal, format_exact
from exercises.text import Label, Text, format_list
from reference import dbscan
from reference.arrays import Group
from reference.dbscan import PointType

_SIGNS = {"<=": "≤", "<": "<", ">=": "≥", ">": ">"}
_OPPOSITE_SIGNS = {">=": "<", ">": "≤"}


def explain_neighbours(point: int, problem: Dbscan) -> Label:
    """Return the working that lists the neighbours of `point` with their distances."""
    others = dbscan.find_neighbours(problem.matrix, problem.eps, problem.eps_rule)[point]
    within = f"{_SIGNS[problem.eps_rule]} {format_exact(problem.eps)}"
    if not others:
        # Translators: {within} is a sign and a number, such as ≤ 2.
        return Text("No other point is at a distance {within}.", within=within)
    distances = problem.matrix[point]
    entries = (f"{problem.names[other]} ({format_decimal(distances[other], problem.decimals)})" for other in others)
    return Text("At a distance {within}: {points}.", within=within, points=format_list(entries))


def explain_count(point: int, problem: Dbscan, neighbours: Sequence[Group]) -> Text:
    """Return the working for the neighbour count of `point`."""
    if problem.count_self:
        return Text("Neighbours: {count}, and 1 for the point itself.", count=len(neighbours[point]))
    return Text("Neighbours: {count}. The point itself is not counted.", count=len(neighbours[point]))


def explain_type(point: int, problem: Dbscan, neighbours: Sequence[Group], counts: Sequence[int]) -> Text:
    """Return the working for whether `point` is core, border or noise."""
    core = dbscan.are_core(counts, problem.min_pts, problem.core_rule)
    test = f"{counts[point]:g} {(_SIGNS if core[point] else _OPPOSITE_SIGNS)[problem.core_rule]} {problem.min_pts}"
    if core[point]:
        # Translators: {test} compares a count with MinPts, such as 4 ≥ 3.
        return Text("{test}, so it is core.", test=test)
    if cores := format_list(problem.names[other] for other in neighbours[point] if core[other]):
        return Text("{test}, so it is not core, but it has a core neighbour: {points}.", test=test, points=cores)
    return Text("{test}, so it is not core, and no neighbour is core.", test=test)


def explain_cluster(point: int, problem: Dbscan, neighbours: Sequence[Group], types: Sequence[PointType]) -> Text:
    """Return the working for the cluster of `point`."""
    if types[point] == "noise":
        return Text("Noise is in no cluster.")
    cores = format_list(problem.names[other] for other in neighbours[point] if types[other] == "core")
    if not cores:
        return Text("A core point with no core neighbour starts a cluster of its own.")
    if len(dbscan.assign_clusters(neighbours, types)[point]) > 1:
        return Text("Its core neighbours, {points}, are in different clusters: it may join any.", points=cores)
    return Text("It is in the cluster of its core neighbours: {points}.", points=cores)


def plot_point_types(problem: Dbscan, types: Sequence[PointType], clusters: Sequence[int] | None) -> Figure | None:
    """Plot each point by type and cluster, with the core points' neighbourhoods, in 1 or 2 dimensions."""
    points = problem.coordinates
    if points is None or points.shape[1] > 2:
        return None
    radius = {"squared": problem.eps**0.5, "cosine": 0}.get(problem.metric, problem.eps)
    cores = points[[point_type == "core" for point_type in types]]
    plot = Scatter(points, cores - radius, cores + radius)
    colors = [
        MUTED if point_type == "noise" else get_colour(clusters[index] - 1) if clusters else FOREGROUND
        for index, point_type in enumerate(types)
    ]
    for point, point_type, color in zip(points, types, colors, strict=True):
        if point_type == "core" and radius:
            _plot_neighbourhood(plot, problem, point.tolist(), radius, color)
    markers = [get_shape(cluster - 1) for cluster in clusters or [1] * len(points)]
    plot.describe_points(points, problem.names, [cluster - 1 for cluster in clusters] if clusters else None)
    for point, name, point_type, color, marker in zip(points, problem.names, types, colors, markers, strict=True):
        pixel = plot.locate_point(point)
        plot.add_marker(pixel, "cross" if point_type == "noise" else marker, color, 4, hollow=point_type == "border")
        plot.add_label(pixel, name)
    legend = Text("Core points are filled, with their reach of Eps. Border points are hollow, and noise is crossed.")
    return plot.render_figure(Text("A shape for each cluster. {key}", key=legend) if clusters else legend)


def _plot_neighbourhood(plot: Scatter, problem: Dbscan, point: list[float], radius: float, color: str) -> None:
    """Plot the positions at distance Eps from `point`: a circle, a diamond or a square, by metric."""
    (x, y), r = plot.locate_point(point), radius * plot.pixels_per_unit
    if len(point) == 1:
        corners = [(x - r, y - 14), (x + r, y - 14), (x + r, y + 14), (x - r, y + 14)]
    elif problem.metric == "manhattan":
        corners = [(x - r, y), (x, y - r), (x + r, y), (x, y + r)]
    elif problem.metric == "chebyshev":
        corners = [(x - r, y - r), (x + r, y - r), (x + r, y + r), (x - r, y + r)]
    else:
        plot.add_circle((x, y), r, color, 0.8, "4 3")
        return
    plot.add_lines([[*corners, corners[0]]], color, 0.8, "4 3")
