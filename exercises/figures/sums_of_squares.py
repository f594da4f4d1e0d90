"""Scatter plots that illustrate cohesion (WSS) and separation (BSS)."""

from collections.abc import Sequence

import numpy as np

from exercises.figures.canvas import FOREGROUND, Figure, Pixel, get_colour
from exercises.figures.scatter import Scatter, can_plot_points
from exercises.text import Text
from reference.arrays import Floats

MAX_ARC_HEIGHT = 40  # pixels


def render_cohesion(points: Floats, names: Sequence[str], labels: Sequence[int], centroids: Floats) -> Figure | None:
    """Render a line from each point to its centroid, or return None if `points` cannot be plotted."""
    if not can_plot_points(points):
        return None
    plot = Scatter(points, centroids)
    for cluster, centroid in enumerate(centroids):
        members = points[np.equal(labels, cluster)]
        plot.add_lines([_reserve_link(plot, point, centroid) for point in members], get_colour(cluster), 1.2)
    plot.add_points(points, names, labels)
    plot.add_centroids(centroids)
    caption = Text("Cohesion: WSS adds up the squared lengths of the lines from points to their centroids.")
    return plot.render_figure(caption)


def render_separation(
    points: Floats, names: Sequence[str], labels: Sequence[int], centroids: Floats, mean: Floats
) -> Figure | None:
    """Render a line from each centroid to `mean`, or return None if `points` cannot be plotted."""
    if not can_plot_points(points):
        return None
    plot = Scatter(points, centroids, mean[None])
    links = [_reserve_link(plot, centroid, mean) for centroid in centroids]
    for cluster, link in enumerate(links):
        plot.add_lines([link], get_colour(cluster), 2.2)
    plot.add_points(points, names, labels)
    plot.add_centroids(centroids)
    plot.add_marker(plot.locate_point(mean), "plus", FOREGROUND, 8)
    plot.add_label(plot.locate_point(mean), Text("mean"), gap=8)
    for cluster, link in enumerate(links):
        plot.add_label(link[len(link) // 2], f"×{np.equal(labels, cluster).sum()}", get_colour(cluster), gap=3)
    caption = Text("Separation: BSS counts the squared length of each line once for every point of its cluster.")
    return plot.render_figure(caption)


def _reserve_link(plot: Scatter, start: Floats, end: Floats) -> list[Pixel]:
    """Reserve and return the pixels of a line from `start` to `end`.

    In one dimension it is an arc, because straight lines would overlap.
    """
    (x, y), (end_x, end_y) = plot.locate_point(start), plot.locate_point(end)
    arc_height = min(abs(end_x - x) / 3, MAX_ARC_HEIGHT) if len(start) == 1 else 0
    fractions = np.linspace(0, 1, 13).tolist()
    pixels = [(x + t * (end_x - x), y + t * (end_y - y) - 4 * arc_height * t * (1 - t)) for t in fractions]
    for pixel in pixels:
        plot.reserve_box((*pixel, *pixel))
    return pixels
