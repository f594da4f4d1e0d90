"""A canvas with scales, a grid and numbered axes."""

import math
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from exercises.figures.canvas import GRID, MUTED, Box, Canvas, Pixel, estimate_text_width
from exercises.notation import format_decimal
from exercises.text import Label, Text, format_list

TICK_SIZE = 11
Ticks = Sequence[tuple[float, str]]


class Scale(NamedTuple):
    """The range, the (value, text) ticks and the title of one axis."""

    low: float
    high: float
    ticks: Ticks
    title: Label = ""


def compute_tick_step(span: float, max_intervals: int) -> float:
    """Return the smallest step of 1, 2 or 5 times a power of ten that gives `span` at most `max_intervals`."""
    min_step = max(span, 1e-6) / max_intervals
    power = 10.0 ** math.floor(math.log10(min_step))
    return next(step * power for step in (1, 2, 5, 10) if step * power >= min_step * (1 - 1e-9))


def build_numeric_scale(
    low: float, high: float, title: Label = "", *, step: float = 0, max_intervals: int = 8
) -> Scale:
    """Return a scale from a round number at or below `low` to one at or above `high`."""
    step = step or compute_tick_step((high - low) or 1, max_intervals)
    first = math.floor(low / step + 1e-9)
    last = max(math.ceil(high / step - 1e-9), first + 1)
    return Scale(first * step, last * step, _build_ticks(first, last, step), title)


@lru_cache(maxsize=256)
def _build_ticks(first: int, last: int, step: float) -> Ticks:
    """Return a (value, text) tick for each multiple of `step` from `first` × `step` to `last` × `step`."""
    return tuple((index * step, format_decimal(index * step, 8).replace("-", "−")) for index in range(first, last + 1))


def build_category_scale(names: Sequence[str], title: Label = "") -> Scale:
    """Return a scale with `names` at the positions 0, 1, 2, ..."""
    return Scale(-0.5, len(names) - 0.5, list(enumerate(names)), title)


class Axes(Canvas):
    """A canvas with two axes. `width` and `height` are those of the plot area inside them."""

    def __init__(
        self, x: Scale, y: Scale, width: float = 320, height: float = 220, *, vertical_grid: bool = True
    ) -> None:
        self.x, self.y = x, y
        widest = max((estimate_text_width(text, TICK_SIZE) for _, text in y.ticks), default=0)
        self.left, self.top = max(widest + 12, 20), 28 if y.title else 14
        self.right, self.bottom = self.left + width, self.top + height
        overhang = estimate_text_width(x.ticks[-1][1], TICK_SIZE) / 2 if x.ticks else 0
        super().__init__(self.right + max(16, overhang), self.bottom + (42 if x.title else 24))

        area = (self.left, self.top, self.right, self.bottom)
        x_ticks = tuple([(self.to_pixels(value, y.low)[0], text) for value, text in x.ticks])
        y_ticks = tuple([(self.to_pixels(x.low, value)[1], text) for value, text in y.ticks])
        self.copy_elements(_render_grid(area, x_ticks, y_ticks, vertical_grid))
        self.reserve_box((0, self.bottom + 5, self.width, self.height))
        self.reserve_box((0, 0, self.left - 4, self.height))
        if x.title:
            self.add_text((self.left + width / 2, self.bottom + 32), x.title, MUTED, size=12)
        if y.title:
            self.add_text((4, 9), y.title, MUTED, "start", 12)
            self.reserve_box((0, 0, estimate_text_width(str(y.title), 12) + 4, 17))

    def to_pixels(self, x: float, y: float) -> Pixel:
        """Convert data coordinates to a pixel position."""
        return (
            self.left + (x - self.x.low) / (self.x.high - self.x.low) * (self.right - self.left),
            self.bottom - (y - self.y.low) / (self.y.high - self.y.low) * (self.bottom - self.top),
        )

    def to_polyline(self, *points: tuple[float, float]) -> list[Pixel]:
        """Convert `points` from data coordinates to pixel positions."""
        return [self.to_pixels(x, y) for x, y in points]

    def describe_cluster(self, cluster: int, members: Iterable[str]) -> None:
        """Add the `members` of the cluster with this 0-based index to the text alternative."""
        self.add_description(Text("Cluster {number}: {points}.", number=cluster + 1, points=format_list(members)))


@lru_cache(maxsize=512)  # generated problems share a few axis ranges
def _render_grid(area: Box, x_ticks: Ticks, y_ticks: Ticks, vertical_grid: bool) -> Canvas:
    """Return a canvas with the grid, the axes and their tick labels. Ticks are in pixels."""
    left, top, right, bottom = area
    canvas = Canvas(right, bottom)
    grid = [((left, y), (right, y)) for y, _ in y_ticks]
    grid += [((x, top), (x, bottom)) for x, _ in x_ticks if vertical_grid]
    canvas.add_lines(grid, GRID, 1)
    corner = (left, bottom)
    canvas.add_lines([((left, top) if y_ticks else corner, corner, (right, bottom))], MUTED, 1)

    longest = max((estimate_text_width(text, TICK_SIZE) for _, text in x_ticks), default=0)
    for x, text in x_ticks[:: math.ceil((longest + 3) * len(x_ticks) / (right - left)) or 1]:
        canvas.add_text((x, bottom + 13), text, MUTED, size=TICK_SIZE)
    for y, text in y_ticks[:: math.ceil(TICK_SIZE * len(y_ticks) / (bottom - top)) or 1]:
        canvas.add_text((left - 6, y), text, MUTED, "end", TICK_SIZE)
    return canvas
