"""The data of a problem: points, a matrix, or a given clustering."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import Self

import numpy as np
from pydantic import model_validator

from exercises.attribute_names import AttributeNames, validate_attribute_count
from exercises.errors import InputError, build_unknown_name_error, quote_value
from exercises.fields import MatrixRows, Points
from exercises.notation import format_exact
from exercises.problem import Problem
from exercises.text import Text, format_list
from reference.arrays import Floats, compute_tolerance
from reference.distances import Metric, compute_distances


class PointsProblem(Problem):
    metric: Metric = "euclidean"
    points: Points
    attribute_names: AttributeNames | None = None

    @cached_property
    def names(self) -> list[str]:
        return list(self.points)

    @cached_property
    def coordinates(self) -> Floats:
        return np.array(list(self.points.values()))

    @property
    def has_cosine_distances(self) -> bool:
        """Whether distances divide by vector lengths, which a student may round. See `Step.has_hidden_rounding`."""
        return self.metric == "cosine"

    @model_validator(mode="after")
    def _validate_points(self) -> Self:
        reject_zero_vectors(self.points, self.metric)
        validate_attribute_count(self.attribute_names, self.points)
        return self


class MatrixProblem(Problem):
    """A problem that needs only the distances between its points, so it may be given those alone."""

    metric: Metric = "euclidean"
    points: Points | None = None
    distances: MatrixRows | None = None
    attribute_names: AttributeNames | None = None

    def get_data_fields(self) -> dict[str, dict[str, list[float]] | None]:
        """Return the fields that can hold the data, by name. A valid problem sets exactly one."""
        return {"points": self.points, "distances": self.distances}

    @cached_property
    def names(self) -> list[str]:
        return [name for rows in self.get_data_fields().values() for name in rows or ()]

    @cached_property
    def coordinates(self) -> Floats | None:
        return np.array(list(self.points.values())) if self.points else None

    @property
    def has_cosine_distances(self) -> bool:
        """Whether the student computes cosine distances from `points`. A given matrix needs no calculation."""
        return self.metric == "cosine" and bool(self.points)

    @cached_property
    def matrix(self) -> Floats:
        """The full (n, n) matrix: the distances between `points`, or the given distances or similarities."""
        if self.coordinates is not None:
            return compute_distances(self.coordinates, self.coordinates, self.metric)
        field, rows = next((field, rows) for field, rows in self.get_data_fields().items() if rows)
        return build_full_matrix(rows, field)

    @model_validator(mode="after")
    def _validate_data(self) -> Self:
        fields = self.get_data_fields()
        if sum(rows is not None for rows in fields.values()) != 1:
            raise InputError(Text("give exactly one of these fields: {fields}", fields=format_list(fields)))
        reject_zero_vectors(self.points or {}, self.metric)
        validate_attribute_count(self.attribute_names, self.points)
        _ = self.matrix  # computing it validates it
        return self


def reject_zero_vectors(points: Mapping[str, Sequence[float]], metric: Metric) -> None:
    """Raise InputError if `metric` is cosine and one of `points` is the zero vector."""
    for name, coordinates in points.items() if metric == "cosine" else ():
        if not np.linalg.norm(coordinates):
            raise InputError(Text("a zero vector has no cosine distance"), f"points.{name}")


def build_full_matrix(rows: Mapping[str, Sequence[float]], field: str) -> Floats:
    """Return the symmetric matrix of full `rows`, or of a lower triangle with or without its diagonal."""
    names, n, is_distance = list(rows), len(rows), field == "distances"
    first = len(rows[names[0]])
    matrix = np.full((n, n), np.nan)
    for index, (name, row) in enumerate(rows.items()):
        expected = first + index if first <= 1 else n
        if len(row) != expected:
            message = Text("the row's length is {count}, and should be {expected}", count=len(row), expected=expected)
            raise InputError(message, f"{field}.{name}")
        matrix[index, :expected] = row
    for index, other in np.argwhere(np.abs(matrix - matrix.T) > compute_tolerance(matrix))[:1].tolist():
        message = Text(
            "the matrix is not symmetric: this row has {one} for {other}, whose row has {back}",
            one=format_exact(matrix[index, other]),
            other=names[other],
            back=format_exact(matrix[other, index]),
        )
        raise InputError(message, f"{field}.{names[index]}")
    matrix = np.nan_to_num(np.where(np.isnan(matrix), matrix.T, matrix), nan=0 if is_distance else 1)
    for index, other in np.argwhere((matrix < 0) | np.diag(matrix.diagonal() != 0))[:1].tolist() if is_distance else ():
        value = format_exact(matrix[index, other])
        message = Text("a distance cannot be negative, got {value}", value=value)
        if index == other:
            message = Text("a point's distance to itself must be 0, got {value}", value=value)
        raise InputError(message, f"{field}.{names[index]}")
    return matrix


def parse_labels(clusters: Sequence[Sequence[str]], names: Sequence[str], field: str = "clusters") -> tuple[int, ...]:
    """Return each point's cluster index. Raise InputError unless `clusters` partitions `names`."""
    known = set(names)
    labels: dict[str, int] = {}
    for label, cluster in enumerate(clusters):
        field_path = f"{field}[{label + 1}]"
        if not cluster:
            raise InputError(Text("this list is empty"), field_path)
        for name in cluster:
            if name not in known:
                raise build_unknown_name_error(Text("point"), name, names).prefix_path(field_path)
            if name in labels:
                raise InputError(Text("{name} is given twice", name=quote_value(name)), field_path)
            labels[name] = label
    if missing := [name for name in names if name not in labels]:
        raise InputError(Text("{name} is left out", name=quote_value(missing[0])), field)
    return tuple(labels[name] for name in names)


def validate_known_names(names: Iterable[str], known: Sequence[str], field: str = "") -> None:
    """Raise InputError for `field` if one of `names` is not the name of a `known` point."""
    for name in names:
        if name not in known:
            raise build_unknown_name_error(Text("point"), name, known).prefix_path(field)


def validate_cluster_count(k: int, n: int) -> None:
    """Raise InputError unless `k` is less than the point count `n`."""
    if k >= n:
        raise InputError(Text("must be less than the number of points, {n}, got {value}", n=n, value=k), "k")
