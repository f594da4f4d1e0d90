"""Bar charts of a clustering: its silhouettes, and the classes in each cluster."""

from collections.abc import Sequence

from exercises.figures.axes import TICK_SIZE, Axes, Scale, build_numeric_scale, compute_tick_step
from exercises.figures.canvas import BACKGROUND, FOREGROUND, MUTED, Figure, estimate_text_width, get_colour, get_shape
from exercises.notation import format_decimal
from exercises.text import Label, Text
from reference.arrays import Floats, Ints

WIDTH = 280
LEGEND_ROW_HEIGHT = 18


def render_silhouettes(names: Sequence[str], labels: Sequence[int], values: Floats, decimals: int) -> Figure:
    """Render a bar for each point's silhouette, grouped by cluster and in descending order."""
    order = sorted(range(len(names)), key=lambda point: (labels[point], -values[point]))
    levels = {point: row + labels[point] / 2 for row, point in enumerate(order)}  # a gap between clusters
    x = build_numeric_scale(min(values.min(), 0), 1, Text("Silhouette s"), max_intervals=6)
    plot = _build_bar_axes(x, [(level, names[point]) for point, level in levels.items()], 18)
    for point, level in levels.items():
        _add_bar(plot, level, 0, values[point], get_colour(labels[point]))
    for cluster in sorted(set(labels)):
        members = [point for point in order if labels[point] == cluster]
        _, top = plot.to_pixels(0, -levels[members[0]])
        plot.add_text((plot.right + 5, top), f"c{cluster + 1}", get_colour(cluster), "start", 12)
        bars = (f"{names[point]} {format_decimal(values[point], decimals)}" for point in members)
        plot.describe_cluster(cluster, bars)
    plot.width += 14
    mean = float(values.mean())
    for value, color, dash in ((0, MUTED, ""), (mean, FOREGROUND, "5 3")):
        plot.add_lines([plot.to_polyline((value, plot.y.low), (value, plot.y.high))], color, 1.2, dash)
    mean_text = format_decimal(mean, decimals).replace("-", "−")
    caption = Text("Each point's silhouette, by cluster. The dashed line is their mean, {mean}.", mean=mean_text)
    return plot.render_figure(caption)


def render_class_counts(counts: Ints, caption: Label) -> Figure:
    """Render a bar for each cluster, stacked by class."""
    longest = int(counts.sum(axis=1).max())
    x = build_numeric_scale(0, longest, Text("Items"), step=max(compute_tick_step(longest, 6), 1))
    plot = _build_bar_axes(x, [(row, f"c{row + 1}") for row in range(len(counts))], 42)
    for row, row_counts in enumerate(counts.tolist()):
        start = 0
        for column, count in enumerate(row_counts):
            if count:
                _add_segment(plot, row, start, count, column)
            start += count
        segments = (f"{format_class_name(column)} ({count})" for column, count in enumerate(row_counts) if count)
        plot.describe_cluster(row, segments)
    _add_legend(plot, [format_class_name(column) for column in range(counts.shape[1])])
    return plot.render_figure(caption)


def format_class_name(column: int) -> Text:
    """Return the name of the class at index `column` of a contingency table."""
    return Text("Class {number}", number=column + 1)


def _build_bar_axes(x: Scale, rows: Sequence[tuple[float, str]], row_height: float) -> Axes:
    """Return axes for horizontal bars. Each of `rows` is a level, counted downward, and a name."""
    y = Scale(-rows[-1][0] - 0.7, 0.7, [(-level, name) for level, name in rows])
    return Axes(x, y, WIDTH, (y.high - y.low) * row_height)


def _add_bar(plot: Axes, level: float, start: float, end: float, fill: str) -> None:
    """Add a horizontal bar from x = `start` to x = `end`, centred `level` rows below the first row."""
    top, bottom = 0.38 - level, -0.38 - level
    plot.add_polygon(plot.to_polyline((start, top), (end, top), (end, bottom), (start, bottom)), fill)


def _add_segment(plot: Axes, level: float, start: int, count: int, column: int) -> None:
    """Add one class's segment of a stacked bar, with its marker and `count` if they fit."""
    _add_bar(plot, level, start, start + count, get_colour(column))
    if start:
        plot.add_lines([plot.to_polyline((start, 0.38 - level), (start, -0.38 - level))], BACKGROUND, 1)
    pixel_width, (x, y) = plot.to_pixels(count, 0)[0] - plot.left, plot.to_pixels(start + count / 2, -level)
    shows_count = pixel_width > estimate_text_width(str(count), 12) + 2
    if shows_count:
        plot.add_text((x, y + 7), str(count), BACKGROUND, size=12)
    if pixel_width > 9:
        plot.add_marker((x, y - 7 * shows_count), get_shape(column), BACKGROUND, 3)


def _add_legend(plot: Axes, names: Sequence[Label]) -> None:
    """Add a legend below `plot`, and increase the height of `plot` to include it."""
    entry_width = max(estimate_text_width(str(name), TICK_SIZE) for name in names) + 24
    per_row = max(int((plot.width - 20) // entry_width), 1)
    top = plot.height + LEGEND_ROW_HEIGHT / 2
    for index, name in enumerate(names):
        row, column = divmod(index, per_row)
        x, y = 26 + column * entry_width, top + row * LEGEND_ROW_HEIGHT
        plot.add_marker((x, y), get_shape(index), get_colour(index))
        plot.add_text((x + 9, y), name, anchor="start", size=TICK_SIZE)
        plot.height = y + LEGEND_ROW_HEIGHT / 2
