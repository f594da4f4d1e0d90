"""Charts of student counts for the class report."""

from collections.abc import Sequence

from exercises.figures.axes import TICK_SIZE, Axes, Scale, build_numeric_scale, compute_tick_step
from exercises.figures.canvas import GRID, Canvas, Figure, get_colour
from exercises.text import Label, Plural, Text

BAR_WIDTH, BAR_HEIGHT = 160, 12


def render_score_histogram(counts: Sequence[int]) -> Figure:
    """Render a histogram of `counts`: ten bins of 10%, and a last bin for full marks."""
    ticks = [(bin_index, str(10 * bin_index)) for bin_index in range(0, 10, 2)] + [(10.5, "100")]
    max_count = max(*counts, 1)
    y = build_numeric_scale(0, max_count * 1.1, Text("Students"), step=max(compute_tick_step(max_count, 4), 1))
    plot = Axes(Scale(0, 11, ticks, Text("Score (%)")), y, 300, 150, vertical_grid=False)
    for bin_index, count in enumerate(counts):
        if count:
            left, right = bin_index + 0.06, bin_index + 0.94
            corners = plot.to_polyline((left, 0), (left, count), (right, count), (right, 0))
            plot.add_polygon(corners, get_colour(2 if bin_index == 10 else 0))
            x, top = plot.to_pixels(bin_index + 0.5, count)
            plot.add_text((x, top - 8), str(count), size=TICK_SIZE)
            scores = "100%" if bin_index == 10 else f"{10 * bin_index}–{10 * bin_index + 10}%"
            plot.add_description(Plural("{scores}: {n} student.", "{scores}: {n} students.", n=count, scores=scores))
    return plot.render_figure(Text("Students by score. The last column is full marks."))


def render_fraction_bar(fraction: float, caption: Label) -> Figure:
    """Render one horizontal bar filled to `fraction`, for a table row."""
    canvas = Canvas(BAR_WIDTH, BAR_HEIGHT)
    for length, fill in ((BAR_WIDTH, GRID), (max(fraction * BAR_WIDTH, 1), get_colour(0))):
        canvas.add_polygon([(0, 0), (length, 0), (length, BAR_HEIGHT), (0, BAR_HEIGHT)], fill)
    return canvas.render_figure(caption)
