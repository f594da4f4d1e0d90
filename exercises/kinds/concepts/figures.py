"""The data models of the pictures that a question can have, and their rendering."""

from typing import Annotated, Self

import numpy as np
from pydantic import Field, model_validator

from exercises.errors import InputError, quote_value
from exercises.fields import FiniteFloat, Integer, validate_point_names
from exercises.figures.axes import Axes, Scale, build_numeric_scale
from exercises.figures.canvas import FOREGROUND, MUTED, Figure, get_colour, get_shape
from exercises.figures.curve import describe_curve
from exercises.figures.dendrogram import render_dendrogram
from exercises.figures.scatter import Scatter
from exercises.kinds.concepts.stored_text import StoredLabel
from exercises.limits import MAX_POINTS
from exercises.text import Text, format_list
from exercises.validation import Model
from reference.arrays import Group
from reference.dbscan import NOISE
from reference.linkage import build_singletons, is_merge, merge_clusters

MAX_PLOTTED_CLUSTERS = 20
BAR_HEIGHT = 7

Point = Annotated[list[FiniteFloat], Field(min_length=2, max_length=2)]
Silhouette = Annotated[FiniteFloat, Field(ge=-1, le=1)]
ClusterSilhouettes = Annotated[list[Silhouette], Field(min_length=1, max_length=MAX_POINTS)]


class Points(Model):
    points: list[Point] = Field(min_length=1, max_length=MAX_POINTS)
    clusters: list[Annotated[Integer, Field(ge=NOISE, le=MAX_POINTS)]] | None = None

    @model_validator(mode="after")
    def _validate_clusters(self) -> Self:
        if self.clusters is not None and len(self.clusters) != len(self.points):
            counts = {"expected": len(self.points), "count": len(self.clusters)}
            message = Text("must have one number for each of {expected} points, got {count}", **counts)
            raise InputError(message, "clusters")
        return self

    def render_figure(self) -> Figure:
        plot = Scatter(points := np.array(self.points))
        plot.describe_points(points, labels=self.clusters and [cluster - 1 for cluster in self.clusters])
        if self.clusters is None:
            for point in self.points:
                plot.add_marker(plot.locate_point(point), size=3)
            return plot.render_figure(Text("The points."))
        for point, cluster in zip(self.points, self.clusters, strict=True):
            shape, color = ("cross", MUTED) if cluster == NOISE else (get_shape(cluster - 1), get_colour(cluster - 1))
            plot.add_marker(plot.locate_point(point), shape, color, 3.5)
        if NOISE in self.clusters:
            return plot.render_figure(Text("The points, with a shape for each cluster. A cross is in no cluster."))
        return plot.render_figure(Text("The points, with a shape for each cluster."))


class Tree(Model):
    names: list[str] = Field(min_length=2, max_length=MAX_POINTS)
    merges: list[list[str]]
    heights: list[Annotated[FiniteFloat, Field(ge=0)]]

    @property
    def groups(self) -> list[Group]:
        """The point indices of the cluster that each merge creates."""
        return [tuple(index for index, name in enumerate(self.names) if name in members) for members in self.merges]

    @model_validator(mode="after")
    def _validate_merges(self) -> Self:
        validate_point_names(self.names)
        expected = len(self.names) - 1
        for field, count in (("merges", len(self.merges)), ("heights", len(self.heights))):
            if count != expected:
                raise InputError(Text("length must be {expected}, got {count}", expected=expected, count=count), field)
        clusters = build_singletons(len(self.names))
        for number, (names, members) in enumerate(zip(self.merges, self.groups, strict=True), 1):
            if len(names) != len(members) or not is_merge(members, clusters):
                names_text = quote_value(format_list(names))
                message = Text("must list every point of exactly two clusters, got {names}", names=names_text)
                raise InputError(message, f"merges[{number}]")
            clusters = merge_clusters(clusters, members)
        return self

    def render_figure(self) -> Figure:
        return render_dendrogram(self.names, self.groups, self.heights)


class Curve(Model):
    values: list[FiniteFloat] = Field(min_length=2, max_length=MAX_POINTS)
    x: StoredLabel
    y: StoredLabel

    def render_figure(self) -> Figure:
        count = len(self.values)
        x_scale = build_numeric_scale(0, count, self.x, step=1 if count <= 10 else 0)
        plot = Axes(x_scale, build_numeric_scale(min(0, *self.values), max(self.values), self.y), 300, 200)
        pixels = [plot.to_pixels(number, value) for number, value in enumerate(self.values, 1)]
        plot.add_lines([pixels], get_colour(0))
        for pixel in pixels:
            plot.add_marker(pixel, color=get_colour(0), size=2.5)
        plot.add_description(describe_curve(self.values, 1, self.x, self.y))
        return plot.render_figure(Text("{y} against {x}.", x=self.x, y=self.y))


class Bars(Model):
    clusters: list[ClusterSilhouettes] = Field(min_length=1, max_length=MAX_PLOTTED_CLUSTERS)

    def render_figure(self) -> Figure:
        # Each cluster's bars hang below the last one's, after a gap of one bar.
        tops = np.cumsum([1, *(len(values) + 1 for values in self.clusters)]).tolist()
        names = [(-tops[index] - len(values) / 2, f"c{index + 1}") for index, values in enumerate(self.clusters)]
        x_scale = build_numeric_scale(-1, 1, Text("Silhouette"), step=0.5)
        plot = Axes(x_scale, Scale(-tops[-1], 0, names), 300, BAR_HEIGHT * tops[-1])
        for index, values in enumerate(self.clusters):
            lengths = format_list(f"{value:g}" for value in sorted(values, reverse=True))
            plot.add_description(Text("Cluster {number}: {points}.", number=index + 1, points=lengths))
            for row, value in enumerate(sorted(values, reverse=True), tops[index]):
                corners = ((0, -row), (value, -row), (value, -row - 0.8), (0, -row - 0.8))
                plot.add_polygon([plot.to_pixels(*corner) for corner in corners], get_colour(index))
        plot.add_lines([(plot.to_pixels(0, 0), plot.to_pixels(0, -tops[-1]))], FOREGROUND, 1)
        return plot.render_figure(Text("A bar for each point's silhouette, cluster by cluster."))


class Picture(Model):
    scatter: Points | None = None
    dendrogram: Tree | None = None
    curve: Curve | None = None
    silhouettes: Bars | None = None

    @model_validator(mode="after")
    def _validate_one_field(self) -> Self:
        if (count := sum(content is not None for _, content in self)) != 1:
            fields = format_list(Picture.model_fields)
            raise InputError(Text("must have exactly one of {fields}, got {count}", fields=fields, count=count))
        return self

    def render_figure(self) -> Figure:
        """Render whichever field is set."""
        content = self.scatter or self.dendrogram or self.curve or self.silhouettes
        assert content
        return content.render_figure()
