"""The working and the figures of a k-medoids solution."""

from collections.abc import Sequence

from exercises.figures.canvas import FOREGROUND, Figure, get_colour
from exercises.figures.scatter import Scatter, can_plot_points
from exercises.kinds.kmedoids.problem import KMedoids
from exercises.notation import format_decimal, format_exact, format_set
from exercises.text import Text, format_list
from reference.arrays import Floats, Group, find_min_indices
from reference.kmedoids import find_best_swaps

RING_RADIUS = 9


def explain_nearest(index: int, problem: KMedoids, distances: Floats, medoids: Group, others: Sequence[int]) -> Text:
    """Return the working for the nearest medoid of the point `others[index]`."""
    row = distances[others[index], list(medoids)]
    nearest = format_list(problem.names[medoids[position]] for position in find_min_indices(row))
    formatted = format_list(map(format_exact, row.tolist()))
    return Text("Nearest to {medoids}: min({distances})", medoids=nearest, distances=formatted)


def explain_swap(_: int, changes: Floats, decimals: int) -> Text:
    """Return the working that selects the best swap from `changes` in cost."""
    best = [index + 1 for index in find_best_swaps(changes)]
    formatted = format_list(format_decimal(change, decimals).replace("-", "−") for change in changes.tolist())
    if not best:
        return Text("The changes are {changes}. None is negative, so the medoids stay as they are.", changes=formatted)
    if len(best) > 1:
        values = {"changes": formatted, "swaps": format_list(best)}
        return Text("The changes are {changes}. Swaps {swaps} lower the cost most: any is right.", **values)
    return Text("The changes are {changes}. Swap {swap} lowers the cost most.", changes=formatted, swap=best[0])


def plot_medoids(problem: KMedoids) -> Figure | None:
    """Plot the points with a ring on each current medoid, if they can be plotted."""
    points = problem.coordinates
    if points is None or not can_plot_points(points):
        return None
    plot = Scatter(points)
    for medoid in problem.current:
        _plot_ring(plot, points[medoid], FOREGROUND)
    plot.add_points(points, problem.names)
    return plot.render_figure(Text("The points, with a ring round each current medoid."))


def plot_clusters(problem: KMedoids, distances: Floats, medoids: Group) -> Figure | None:
    """Plot each point joined to the nearest of `medoids`, if the points can be plotted."""
    points = problem.coordinates
    if points is None or not can_plot_points(points):
        return None
    labels = distances[:, list(medoids)].argmin(axis=1).tolist()
    plot = Scatter(points)
    for point, label in enumerate(labels):
        spoke = plot.locate_point(points[point]), plot.locate_point(points[medoids[label]])
        plot.add_lines([spoke], get_colour(label), 0.8, "2 3")
    for label, medoid in enumerate(medoids):
        _plot_ring(plot, points[medoid], get_colour(label))
    plot.add_points(points, problem.names, labels)
    caption = Text("Each point joined to the nearest of {medoids}.", medoids=format_set(medoids, problem.names))
    return plot.render_figure(caption)


def _plot_ring(plot: Scatter, position: Floats, color: str) -> None:
    x, y = plot.locate_point(position)
    plot.add_circle((x, y), RING_RADIUS, color, 1.5)
    plot.reserve_box((x - RING_RADIUS, y - RING_RADIUS, x + RING_RADIUS, y + RING_RADIUS))
