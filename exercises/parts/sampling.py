"""The settings for points, and the sampling of points, that generators share."""

from typing import Any, ClassVar, Self

import numpy as np
from numpy.random import Generator
from pydantic import Field, model_validator

from exercises.attribute_names import AttributeNames
from exercises.errors import InputError
from exercises.fields import Integer, MatrixRows, Points
from exercises.limits import MAX_DIMENSIONS, MAX_POINTS
from exercises.parts.data import build_full_matrix, reject_zero_vectors
from exercises.problem import Conventions, Problem
from exercises.settings import GeneratorSettings
from exercises.text import Text, format_list
from exercises.validation import validate_model
from reference.arrays import Floats, Ints
from reference.distances import Metric

MAX_GRID_SIZE = 10_000
COSINE_DECIMALS = 4  # the cosine distance between neighbouring points is about 0.005
COORDINATE_SCALES = {0: 10, 1: 3}  # by `decimals`


class PointSettings(GeneratorSettings):
    computes_means: ClassVar[bool] = False  # if so, answers are fractional under every metric

    n: Integer = Field(8, ge=2, le=MAX_POINTS, description="Number of points.")
    dimensions: Integer = Field(2, ge=1, le=MAX_DIMENSIONS, description="Coordinates of each point.")
    grid: Integer | None = Field(
        None,
        ge=2,
        le=MAX_GRID_SIZE,
        description="Coordinates run from 1 to this. By default 10 to 20, and more for many points or few decimals.",
    )
    metric: Metric = Field("euclidean", description="The distance measure.")
    points: Points | None = Field(
        None, description="Your own points, in place of random ones. With `n`, each problem takes that many of them."
    )
    attribute_names: AttributeNames | None = Field(None, description="A name for each coordinate, shown on the sheet.")

    def get_custom_data(self) -> dict[str, Any]:
        """Return the instructor's data by field name, or an empty dictionary."""
        return {"points": self.points} if self.points else {}

    @property
    def point_count(self) -> int:
        """The number of points in a problem: `n`, or the size of the custom data if that is set and `n` is not."""
        counts = [len(rows) for rows in self.get_custom_data().values()]
        return counts[0] if counts and "n" not in self.model_fields_set else self.n

    @property
    def coordinate_scale(self) -> int:
        """The factor on default lengths that keeps them large relative to the rounding error."""
        is_rounded = self.computes_means or self.metric in ("euclidean", "cosine")
        return COORDINATE_SCALES.get(self.decimals, 1) if is_rounded else 1

    @property
    def unscaled_grid_size(self) -> int:
        """The default of `grid`, before `coordinate_scale`."""
        return max(10, self.n * 3 if self.dimensions == 1 else self.n)

    @property
    def grid_size(self) -> int:
        """The largest coordinate of a random point: `grid`, or else its scaled default."""
        return self.grid or min(MAX_GRID_SIZE, self.unscaled_grid_size * self.coordinate_scale)

    def suggest_defaults(self) -> dict[str, Any]:
        suggestions: dict[str, Any] = {}
        if self.metric == "cosine" and self.get_custom_data().keys() <= {"points"}:
            suggestions["decimals"] = COSINE_DECIMALS
        if self.grid and self.n > (cell_count := self.grid**self.dimensions):
            suggestions["n"] = max(2, cell_count - cell_count // 4)
        return suggestions

    def suggest_min_sizes(self, **min_sizes: int) -> dict[str, Any]:
        """Suggest raising settings to `min_sizes`, unless the instructor set one of them, `grid` or custom data."""
        if self.get_custom_data() or self.model_fields_set & {"grid", *min_sizes}:
            return {}
        return {name: size for name, size in min_sizes.items() if getattr(self, name) < size}

    def suggest_cluster_sizes(self, k: int) -> dict[str, Any]:
        """Suggest a larger `n`, or else a smaller `k`, if there are too few points for `k` clusters."""
        if self.point_count > (k if self.get_custom_data() else k + 1):
            return {}
        return {"n": min(2 * k + 2, MAX_POINTS), "k": max(2, self.point_count // 2)}

    @model_validator(mode="after")
    def _validate_sizes(self) -> Self:
        custom = self.get_custom_data()
        if len(custom) > 1:
            raise InputError(Text("give only one of these: {fields}", fields=format_list(custom)))
        available = next(map(len, custom.values()), self.grid_size**self.dimensions)
        reject_zero_vectors(self.points or {}, self.metric)
        if self.metric == "cosine" and self.dimensions == 1 and not custom:
            raise InputError(Text('must be at least 2 with metric = "cosine", or every distance is 0'), "dimensions")
        if self.point_count > available:
            values = {"room": available, "value": self.point_count}
            raise InputError(Text("there are only {room} different points to choose from, got {value}", **values), "n")
        return self

    def sample_points(self, rng: Generator) -> dict[str, list[float]]:
        """Sample distinct points from the grid, or from the instructor's points."""
        coordinates, indices = self.sample_batch(rng, 1)
        return self.assign_names(coordinates[0], indices[0])

    def sample_batch(self, rng: Generator, size: int) -> tuple[Floats, Ints]:
        """Sample `size` point sets, as (size, n, d) coordinates and the (size, n) indices of their names."""
        n, grid = self.point_count, self.grid_size
        if self.points:
            indices = np.sort(sample_distinct(rng, size, n, len(self.points)))
            return np.array(list(self.points.values()))[indices], indices
        # The first few coordinates make the points distinct; the rest may repeat.
        axes = next(axes for axes in range(1, self.dimensions + 1) if grid**axes >= n * n or axes == self.dimensions)
        leading = np.unravel_index(sample_distinct(rng, size, n, grid**axes), (grid,) * axes)
        rest = rng.integers(grid, size=(self.dimensions - axes, size, n)) if axes < self.dimensions else ()
        return np.stack([*leading, *rest], axis=-1) + 1.0, np.broadcast_to(np.arange(n), (size, n))

    def assign_names(self, coordinates: Floats, indices: Ints) -> dict[str, list[float]]:
        """Map the name of each of `indices` to its `coordinates`."""
        custom_names = list(self.points or ())
        names = [custom_names[index] if custom_names else f"A{index + 1}" for index in indices.tolist()]
        return dict(zip(names, coordinates.tolist(), strict=True))


class MatrixSettings(PointSettings):
    """For a kind whose problem is a MatrixProblem."""

    distances: MatrixRows | None = Field(None, description="Your own matrix of distances, in place of points.")

    def get_custom_data(self) -> dict[str, Any]:
        return super().get_custom_data() | ({"distances": self.distances} if self.distances else {})

    def sample_data(self, rng: Generator) -> dict[str, Any]:
        """Sample the problem's data field: points, or all or part of the instructor's matrix."""
        field, rows = next(iter(self.get_custom_data().items()), ("points", {}))
        if field == "points":
            return {"points": self.sample_points(rng)}
        indices = np.sort(sample_distinct(rng, 1, self.point_count, len(rows))[0])
        matrix = build_full_matrix(rows, field)[indices][:, indices]
        return {field: dict(zip(np.array(list(rows))[indices].tolist(), matrix.tolist(), strict=True))}


def sample_distinct(rng: Generator, size: int, count: int, limit: int) -> Ints:
    """Sample `size` rows of `count` distinct integers below `limit`, each in random order."""
    values = np.sort(rng.integers(limit - count + 1, size=(size, count))) + np.arange(count)
    return rng.permuted(values, axis=1)


def build_problem[P: Problem](problem: type[P], settings: Conventions, **data: Any) -> P:
    """Return a validated `problem` from `data` and from each setting that is also one of its fields."""
    shared = {name: value for name, value in vars(settings).items() if name in problem.model_fields}
    return validate_model(problem, shared | data)
