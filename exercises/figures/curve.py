"""A line chart with a knee or an elbow: sorted k-distances, or SSE against k."""

from collections.abc import Sequence

from exercises.figures.axes import Axes, build_category_scale, build_numeric_scale
from exercises.figures.canvas import ALERT, Pixel, get_colour
from exercises.text import Label, Text, format_list

MAX_FULL_SIZE_MARKERS = 25


def describe_curve(values: Sequence[float], first: int, x_title: Label, y_title: Label) -> Text:
    """Return the text alternative of a curve whose x values count from `first`."""
    fields = {"x": x_title, "y": y_title, "first": first, "last": first + len(values) - 1}
    heights = format_list(f"{value:g}" for value in values)
    return Text("{y}, as {x} goes from {first} to {last}: {values}.", values=heights, **fields)


class Curve(Axes):
    """A line through non-negative values, one for each integer from `first`."""

    def __init__(self, values: Sequence[float], first: int, x_title: Label, y_title: Label) -> None:
        x_scale = build_category_scale([str(first + index) for index in range(len(values))], x_title)
        super().__init__(x_scale, build_numeric_scale(0, max(values), y_title), 300, vertical_grid=False)
        self.pixels = self.to_polyline(*enumerate(values))
        self.add_lines([self.pixels], get_colour(0), 2)
        self.reserve_line(self.pixels)
        self.add_description(describe_curve(values, first, x_title, y_title))
        for pixel in self.pixels:
            self.add_marker(pixel, color=get_colour(0), size=3.5 if len(values) <= MAX_FULL_SIZE_MARKERS else 1.5)

    def add_band(self, low: float, high: float) -> None:
        """Shade the y range from `low` to `high`, with a dashed line at `low`."""
        bottom, top = (self.to_pixels(0, level)[1] for level in (low, high))
        self.add_polygon([(self.left, bottom), (self.right, bottom), (self.right, top), (self.left, top)], ALERT, 0.08)
        self.add_guide_line((self.left, bottom), (self.right, bottom))

    def add_guide_line(self, start: Pixel, end: Pixel) -> None:
        """Add a dashed line that labels avoid."""
        self.add_lines([(start, end)], ALERT, 1.2, "6 4")
        self.reserve_line((start, end))

    def highlight_point(self, index: int, text: Label) -> None:
        """Circle the value at `index` and label it with `text`."""
        self.add_circle(self.pixels[index], 8, ALERT, 2)
        self.add_label(self.pixels[index], text, ALERT, gap=9)
