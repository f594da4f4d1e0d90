"""An SVG canvas in pixel coordinates, with lines, markers, and labels that avoid overlaps."""

import math
import re
import unicodedata
from collections.abc import Iterable, Iterator
from functools import lru_cache
from html import escape, unescape
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from exercises.text import Label

FOREGROUND, MUTED, GRID, BACKGROUND, ALERT = "#1c2733", "#5b6876", "#d9dfe6", "#ffffff", "#b3261e"
# Distinguishable with any colour vision, and dark enough for text. Each is paired with a shape.
COLOURS = ("#0067a5", "#c24f00", "#00795a", "#a8437f", "#8a6d00", "#5d4fb3", "#2f7f95", "#6b4a2b")
SHAPES = ("circle", "square", "triangle", "diamond", "wedge")
FONT_SIZE = 13
OBSTACLE_SPACING = 6  # pixels between the reserved points of a line; less than a one-digit label

Pixel = tuple[float, float]
Box = tuple[float, float, float, float]  # left, top, right, bottom

_OUTLINES: dict[str, tuple[Pixel, ...]] = {
    "square": ((-0.9, -0.9), (0.9, -0.9), (0.9, 0.9), (-0.9, 0.9)),
    "triangle": ((0, -1.25), (1.15, 0.85), (-1.15, 0.85)),
    "diamond": ((0, -1.25), (1.25, 0), (0, 1.25), (-1.25, 0)),
    "wedge": ((0, 1.25), (1.15, -0.85), (-1.15, -0.85)),
}
_AXIAL_STEP = 1.4  # the length of a diagonal step
_DIAGONAL_DIRECTIONS = ((1, -1), (-1, -1), (1, 1), (-1, 1))
_LABEL_DIRECTIONS = (*_DIAGONAL_DIRECTIONS, (0, -_AXIAL_STEP), (0, _AXIAL_STEP), (_AXIAL_STEP, 0), (-_AXIAL_STEP, 0))
_NON_ASCII_TEXT = re.compile(
    r'<text x="(\S+)" y="(\S+)" text-anchor="(\w+)" fill="(\S+)" font-size="(\S+)">([^<]*[^\x00-\x7f][^<]*)</text>'
)


class Figure(NamedTuple):
    """A rendered figure, with its size in pixels."""

    svg: str
    caption: Label
    description: str  # the figure's content as text
    width: int
    height: int

    @property
    def alt_text(self) -> str:
        """The text alternative for screen readers."""
        return f"{self.caption} {self.description}".strip()


def extract_non_ascii_text(figure: Figure) -> tuple[str, list[tuple[float, float, str, str, float, str]]]:
    """Return the SVG without its non-ASCII text elements, and those elements.

    Each element is (x, baseline, anchor, color, size, text).
    """
    extracted = []

    def extract_element(match: re.Match[str]) -> str:
        x, y, anchor, color, size, content = match.groups()
        extracted.append((float(x), float(y), anchor, color, float(size), unescape(content)))
        return ""

    return _NON_ASCII_TEXT.sub(extract_element, figure.svg), extracted


def get_colour(cluster: int) -> str:
    """Return the colour of the cluster with this 0-based index."""
    return COLOURS[cluster % len(COLOURS)]


def get_shape(cluster: int) -> str:
    """Return the marker shape of the cluster with this 0-based index."""
    return SHAPES[cluster % len(SHAPES)]


@lru_cache(maxsize=4096)
def estimate_text_width(text: str, size: float = FONT_SIZE) -> float:
    """Return an upper estimate of the width of `text` in pixels, since the client's font is unknown."""
    return size * sum(map(_estimate_em_width, text))


@lru_cache(maxsize=4096)
def _estimate_em_width(character: str) -> float:
    if character in "MWmw@%" or unicodedata.east_asian_width(character) in "WF":
        return 1.0
    if character in " \N{NO-BREAK SPACE}.,:;'()fijlrtI":
        return 0.38
    if unicodedata.category(character) == "Mn":  # a combining mark
        return 0.0
    return 0.74 if character.isupper() else 0.64


def _format_path(points: Iterable[Pixel]) -> str:
    return "M" + "L".join([f"{x:.1f} {y:.1f}" for x, y in points])


def _iter_overlapping(box: Box, others: Iterable[Box]) -> Iterator[Box]:
    left, top, right, bottom = box
    for other_left, other_top, other_right, other_bottom in others:
        if left < other_right and other_left < right and top < other_bottom and other_top < bottom:
            yield other_left, other_top, other_right, other_bottom


class Canvas:
    """Collects SVG elements, and places the labels when the figure is rendered."""

    def __init__(self, width: float, height: float) -> None:
        self.width, self.height = width, height
        self._shapes: list[str] = []
        self._texts: list[str] = []
        self._reserved: list[Box] = []
        self._descriptions: list[Label] = []
        self._labels: list[tuple[Pixel, str, str, float]] = []

    def copy_elements(self, other: Canvas) -> None:
        """Append the shapes and fixed-position texts of `other`."""
        self._shapes += other._shapes
        self._texts += other._texts

    def add_lines(
        self, polylines: Iterable[Iterable[Pixel]], stroke: str = FOREGROUND, width: float = 1.5, dash: str = ""
    ) -> None:
        """Add `polylines` as one path."""
        self._add_shape(f'path d="{"".join(map(_format_path, polylines))}"', stroke, width, dash)

    def add_polygon(self, corners: Iterable[Pixel], fill: str, opacity: float = 1.0) -> None:
        """Add a filled polygon with no outline."""
        self._shapes.append(f'<path d="{_format_path(corners)}Z" fill="{fill}" fill-opacity="{opacity:g}"/>')

    def add_circle(
        self, center: Pixel, radius: float, stroke: str, width: float = 1, dash: str = "", fill: str = "none"
    ) -> None:
        """Add a circle, unfilled by default."""
        x, y = center
        self._add_shape(f'circle cx="{x:.1f}" cy="{y:.1f}" r="{radius:.1f}" fill="{fill}"', stroke, width, dash)

    def add_arrow(self, start: Pixel, end: Pixel, stroke: str, end_gap: float = 0) -> None:
        """Add an arrow that stops `end_gap` pixels before `end`. A very short one has no head."""
        length = math.dist(start, end)
        if length <= end_gap + 5:
            self.add_lines([(start, end)], stroke)
            return
        dx, dy = (end[0] - start[0]) / length, (end[1] - start[1]) / length
        x, y = end[0] - dx * end_gap, end[1] - dy * end_gap
        left, right = ((x - 6 * dx + offset * dy, y - 6 * dy - offset * dx) for offset in (3.5, -3.5))
        self.add_lines([(start, (x, y)), (left, (x, y), right)], stroke)

    def add_marker(
        self, point: Pixel, shape: str = "circle", color: str = FOREGROUND, size: float = 4.5, hollow: bool = False
    ) -> None:
        """Add a marker. `shape` is one of SHAPES, "cross" or "plus"."""
        x, y = point
        left, top, right, bottom = x - size, y - size, x + size, y + size
        self.reserve_box((left, top, right, bottom))
        if shape == "cross":
            self.add_lines([((left, top), (right, bottom)), ((left, bottom), (right, top))], color, 2.2)
        elif shape == "plus":
            self.add_lines([((left, y), (right, y)), ((x, top), (x, bottom))], color, 2.2)
        elif shape == "circle":
            self.add_circle(point, size, color, 1.5, fill=BACKGROUND if hollow else color)
        else:
            outline = _format_path((x + dx * size, y + dy * size) for dx, dy in _OUTLINES[shape]) + "Z"
            self._add_shape(f'path d="{outline}" fill="{BACKGROUND if hollow else color}"', color, 1.5, "")

    def add_cluster_marker(self, point: Pixel, cluster: int, size: float = 4) -> None:
        """Add the marker of `cluster`.

        After the last shape they repeat hollow, so that clusters never differ by colour alone.
        """
        self.add_marker(point, get_shape(cluster), get_colour(cluster), size, hollow=cluster // len(SHAPES) % 2 == 1)

    def add_text(
        self, point: Pixel, text: Label, color: str = FOREGROUND, anchor: str = "middle", size: float = FONT_SIZE
    ) -> None:
        """Add `text` at a fixed position, centred vertically on `point`. All visible text passes through here."""
        attributes = f'x="{point[0]:.1f}" y="{point[1] + size * 0.35:.1f}" text-anchor="{anchor}"'
        self._texts.append(f'<text {attributes} fill="{color}" font-size="{size}">{escape(str(text))}</text>')

    def add_label(self, point: Pixel, text: Label, color: str = FOREGROUND, gap: float = 5) -> None:
        """Queue `text` for a free position near `point`. It is omitted if there is none."""
        self._labels.append((point, str(text), color, gap))

    def add_description(self, sentence: Label) -> None:
        """Add `sentence` to the text alternative. It must state only what is visible, not a derived answer."""
        self._descriptions.append(sentence)

    def reserve_box(self, box: Box) -> None:
        """Prevent labels from overlapping `box`."""
        self._reserved.append(box)

    def reserve_line(self, polyline: Iterable[Pixel]) -> None:
        """Prevent labels from overlapping `polyline`."""
        for start, end in pairwise(polyline):
            for x, y in np.linspace(start, end, int(math.dist(start, end) / OBSTACLE_SPACING) + 2).tolist():
                self.reserve_box((x, y, x, y))

    def render_figure(self, caption: Label) -> Figure:
        """Place the queued labels and return the finished figure."""
        # An outline in the background colour keeps a label legible over a line.
        self._texts.append(f'<g stroke="{BACKGROUND}" stroke-width="3" paint-order="stroke">')
        for point, text, color, gap in self._labels:
            self._place_label(point, text, color, gap)
        description = " ".join(map(str, self._descriptions))
        width, height = round(self.width), round(self.height)
        svg = (
            f'<svg xmlns="http://www.w3.org/2000/svg" role="img" width="{width}" height="{height}" '
            f'viewBox="0 0 {width} {height}" font-family="sans-serif"><title>{escape(str(caption))}</title>'
            f"<desc>{escape(description)}</desc>"
            f'<g fill="none" stroke-linejoin="round">{"".join(self._shapes)}</g>{"".join(self._texts)}</g></svg>'
        )
        return Figure(svg, caption, description, width, height)

    def _place_label(self, point: Pixel, text: str, color: str, gap: float) -> None:
        """Add `text` at the nearest free position around `point`, if there is one."""
        half_width, half_height = estimate_text_width(text) / 2, FONT_SIZE / 2
        offsets = (gap, gap + 5, gap + 12, gap + 22)
        x_range, y_range = (_AXIAL_STEP * offsets[-1] + 2 * half for half in (half_width, half_height))
        search_area = (point[0] - x_range, point[1] - y_range, point[0] + x_range, point[1] + y_range)
        obstacles = list(_iter_overlapping(search_area, self._reserved))
        for offset in offsets:
            for right, down in _LABEL_DIRECTIONS:
                x = point[0] + right * offset + math.copysign(half_width, right) * bool(right)
                y = point[1] + down * offset + math.copysign(half_height, down) * bool(down)
                box = (x - half_width, y - half_height, x + half_width, y + half_height)
                if self._contains_box(box) and not any(_iter_overlapping(box, obstacles)):
                    self.reserve_box(box)
                    self.add_text((x, y), text, color)
                    if offset > gap + 5:  # far enough to need a leader line
                        self.add_lines([(point, (point[0] + right * offset, point[1] + down * offset))], MUTED, 0.6)
                    return

    def _contains_box(self, box: Box) -> bool:
        """Return whether `box` lies entirely within the canvas."""
        left, top, right, bottom = box
        return left >= 0 and top >= 0 and right <= self.width and bottom <= self.height

    def _add_shape(self, element: str, stroke: str, width: float, dash: str) -> None:
        """Add a stroked SVG element. `element` is its tag name and attributes, without angle brackets."""
        dashed = f' stroke-dasharray="{dash}"' if dash else ""
        self._shapes.append(f'<{element} stroke="{stroke}" stroke-width="{width:g}"{dashed}/>')
