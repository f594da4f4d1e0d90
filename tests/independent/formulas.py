"""Formulas that several statements share, evaluated with a student's rounding."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from tests.independent.worksheet import NON_NEGATIVE, UNBOUNDED, ImpossibleWorkError, Worksheet

type Problem = Mapping[str, Any]
type Vector = Sequence[float]


def compute_root(value: float) -> float:
    if value < 0:
        raise ImpossibleWorkError(f"the argument of a square root must be at least 0, got {value}")
    return math.sqrt(value)


def compute_distance(work: Worksheet, metric: str, first: Vector, second: Vector) -> float:
    differences = [abs(a - b) for a, b in zip(first, second, strict=True)]
    match metric:
        case "manhattan":
            return sum(differences)
        case "chebyshev":
            return max(differences)
        case "squared":
            return sum(work.round_term(difference**2) for difference in differences)
        case "euclidean":
            return math.sqrt(compute_distance(work, "squared", first, second))
        case "cosine":
            lengths = work.round_term(math.hypot(*first)) * work.round_term(math.hypot(*second))
            if not lengths:
                raise ImpossibleWorkError(f"cosine distance requires nonzero vectors, got {first} and {second}")
            return max(0.0, 1 - math.sumprod(first, second) / lengths)
    raise ValueError(f"unknown metric {metric!r}")


def list_names(problem: Problem) -> list[str]:
    return list(problem.get("distances") or problem.get("similarities") or problem["points"])


def build_matrix(work: Worksheet, problem: Problem) -> dict[str, dict[str, float]]:
    """Return the problem's full matrix, or compute one from its points as scratch work."""
    names = list_names(problem)
    if rows := problem.get("distances") or problem.get("similarities"):
        return {name: dict(zip(names, rows[name], strict=True)) for name in names}
    points, metric = problem["points"], problem["metric"]
    return {
        row: {name: work.round_scratch(compute_distance(work, metric, points[row], points[name])) for name in names}
        for row in names
    }


def compute_mean(vectors: Sequence[Vector], weights: Sequence[float] | None = None) -> list[float]:
    weights = weights or [1] * len(vectors)
    return [math.sumprod(column, weights) / sum(weights) for column in zip(*vectors, strict=True)]


def compute_scratch_centroid(work: Worksheet, vectors: Sequence[Vector]) -> list[float]:
    return [work.round_scratch(value) for value in compute_mean(vectors)]


def compute_squared_error(work: Worksheet, point: Vector, centroid: Vector) -> float:
    if work.choose_route("squared error", "sum of squares", "square of distance") == "sum of squares":
        return compute_distance(work, "squared", point, centroid)
    return work.round_term(work.round_term(math.dist(point, centroid)) ** 2)


def compute_sse(work: Worksheet, vectors: Sequence[Vector], centroid: Vector) -> float:
    return sum(compute_squared_error(work, vector, centroid) for vector in vectors)


def list_axes(dimension_count: int) -> list[str]:
    if dimension_count <= 3:
        return list("xyz"[:dimension_count])
    return [f"x{number}" for number in range(1, dimension_count + 1)]


def write_vector(work: Worksheet, row: str, vector: Vector) -> list[float]:
    """Write the cells `row.x`, `row.y` and so on. A slip does not make a positive coordinate negative."""
    return [
        work.write_number(f"{row}.{axis}", value, NON_NEGATIVE if value >= 0 else UNBOUNDED)
        for axis, value in zip(list_axes(len(vector)), vector, strict=True)
    ]


def write_cluster_sse(work: Worksheet, centroid_row: str, sse_cell: str, vectors: Sequence[Vector]) -> float:
    """Write the centroid of `vectors`, and then their SSE about the centroid as written."""
    centroid = write_vector(work, centroid_row, compute_mean(vectors))
    return work.write_number(sse_cell, compute_sse(work, vectors, centroid))


def label_components(names: Iterable[str], edges: Iterable[Iterable[str]]) -> dict[str, str]:
    """Map each of `names` to a representative of its connected component."""
    labels = {name: name for name in names}
    for first, second in edges:
        labels = {name: labels[first] if label == labels[second] else label for name, label in labels.items()}
    return labels
