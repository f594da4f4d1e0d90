"""Scatter plots in one or two dimensions."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar

import numpy as np

from exercises.figures.axes import Axes, Scale, build_numeric_scale, compute_tick_step
from exercises.figures.canvas import Figure, Pixel, get_colour
from exercises.text import Text, format_list
from reference.arrays import Floats

PLOT_SIZE = 330
_plots_enabled = ContextVar("plotting", default=True)


@contextmanager
def disable_plots() -> Iterator[None]:
    """Make `can_plot_points` false within the block, which saves time for a caller that discards figures."""
    with _plots_enabled.set(False):
        yield


def can_plot_points(points: Floats | None) -> bool:
    """Return whether plots are enabled and `points` has at most two dimensions.

    A projection from more dimensions would show false distances.
    """
    return points is not None and points.shape[1] <= 2 and _plots_enabled.get()


class Scatter(Axes):
    """Axes with equal x and y scales that contain the (n, d) `positions` and a `margin`."""

    def __init__(self, *positions: Floats, margin: float = 0) -> None:
        all_positions = np.concatenate(positions)
        ranges = np.stack([all_positions.min(axis=0) - margin, all_positions.max(axis=0) + margin], axis=1).tolist()
        span = max(high - low for low, high in ranges) or 4
        step = compute_tick_step(span, 12)
        if (all_positions == all_positions.round()).all():
            step = max(step, 1)
        x, *others = (build_numeric_scale(low - step / 3, high + step / 3, step=step) for low, high in ranges)
        self.pixels_per_unit = PLOT_SIZE / max(scale.high - scale.low for scale in (x, *others))
        y = others[0] if others else Scale(-1, 1, [])
        height = (y.high - y.low) * self.pixels_per_unit if others else 110
        super().__init__(x, y, (x.high - x.low) * self.pixels_per_unit, height)

    def locate_point(self, position: Sequence[float] | Floats) -> Pixel:
        """Return the pixel position of a one- or two-dimensional point."""
        return self.to_pixels(position[0], position[1] if len(position) > 1 else 0)

    def add_points(self, points: Floats, names: Sequence[str], labels: Sequence[int] | None = None) -> None:
        """Add named points: plain dots, or each cluster's marker if there are 0-based `labels`."""
        for index, (position, name) in enumerate(zip(points.tolist(), names, strict=True)):
            pixel = self.locate_point(position)
            if labels is None:
                self.add_marker(pixel, size=4)
            else:
                self.add_cluster_marker(pixel, labels[index])
            self.add_label(pixel, name)
        self.describe_points(points, names, labels)

    def describe_points(self, points: Floats, names: Sequence[str] = (), labels: Sequence[int] | None = None) -> None:
        """Add `points` to the text alternative, grouped by label. A negative label means no cluster."""
        point_texts = _format_positions(points, names or [""] * len(points))
        if labels is None:
            self.add_description(Text("Points: {points}.", points=format_list(point_texts)))
            return
        members: dict[int, list[str]] = {}
        for point, label in zip(point_texts, labels, strict=True):
            members.setdefault(label, []).append(point)
        for label, member_texts in sorted(members.items()):
            if label < 0:
                self.add_description(Text("In no cluster: {points}.", points=format_list(member_texts)))
            else:
                self.describe_cluster(label, member_texts)

    def add_centroids(self, centroids: Floats) -> None:
        """Add a labelled cross for each centroid, large enough to show around a coincident point."""
        names = [f"c{cluster + 1}" for cluster in range(len(centroids))]
        for cluster, position in enumerate(centroids.tolist()):
            self.add_marker(self.locate_point(position), "cross", get_colour(cluster), 7.5)
            self.add_label(self.locate_point(position), names[cluster], get_colour(cluster), gap=8)
        self.add_description(Text("Centroids: {points}.", points=format_list(_format_positions(centroids, names))))


def _format_positions(positions: Floats, names: Sequence[str]) -> list[str]:
    pattern = "{} ({:g}, {:g})" if positions.shape[1] == 2 else "{} ({:g})"
    return [pattern.format(name, *row).lstrip() for name, row in zip(names, positions.tolist(), strict=True)]


def render_points(points: Floats | None, names: Sequence[str], labels: Sequence[int] | None = None) -> Figure | None:
    """Render a scatter plot of `points`, or return None if they cannot be plotted."""
    if points is None or not can_plot_points(points):
        return None
    plot = Scatter(points)
    plot.add_points(points, names, labels)
    caption = Text("The points.") if labels is None else Text("The points, with a shape for each cluster.")
    return plot.render_figure(caption)
