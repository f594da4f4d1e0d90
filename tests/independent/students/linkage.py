"""Students for `agglomerative` and `merge-clusters`.

An item is a point in `agglomerative`, and a given cluster in `merge-clusters`. A cluster is a set of item names.
"""

import math
from itertools import combinations
from statistics import fmean

from tests.independent.formulas import (
    Problem,
    build_matrix,
    compute_distance,
    compute_root,
    compute_scratch_centroid,
    list_names,
)
from tests.independent.worksheet import Worksheet

type Cluster = frozenset[str]


class Hierarchy:
    """The student's current clusters, in order of their first items, and the matrix of values between them."""

    def __init__(self, work: Worksheet, problem: Problem, items: dict[str, list[str]]) -> None:
        self.work, self.problem, self.items = work, problem, items
        self.linkage = problem["linkage"]
        self.is_similarity = "similarities" in problem
        self.uses_centroids = self.linkage in ("centroid", "ward")
        self.is_sse_increase = self.linkage == "ward" and problem["ward_height"] == "sse-increase"
        self.point_matrix = build_matrix(work, problem)
        self.clusters: list[Cluster] = [frozenset([name]) for name in items]
        self.matrix = {frozenset(pair): self._compute_from_points(*pair) for pair in combinations(self.clusters, 2)}

    def write_merge(self, step: int) -> float:
        """Write merge `step` and its update, and return its height."""
        pairs = {first | second: (first, second) for first, second in combinations(self.clusters, 2)}
        scores = {union: self._get_value(*pair) for union, pair in pairs.items()}
        write_closest = self.work.write_maximum if self.is_similarity else self.work.write_minimum
        merged = write_closest(f"merges.{step}.members", scores)
        height = self.work.write_number(f"merges.{step}.height", scores[merged])
        first, second = pairs[merged]
        self.clusters = [merged if cluster == first else cluster for cluster in self.clusters if cluster != second]
        for row, other in enumerate((cluster for cluster in self.clusters if cluster != merged), 1):
            if self._choose_route() == "points":
                value = self._compute_from_points(merged, other)
            else:
                value = self._compute_lance_williams(first, second, other, height)
            self.matrix[frozenset((merged, other))] = self.work.write_number(f"update{step}.{row}.distance", value)
        return height

    def get_groups(self) -> dict[str, Cluster]:
        return {name: next(cluster for cluster in self.clusters if name in cluster) for name in self.items}

    def _choose_route(self) -> str:
        if self.linkage == "weighted" or (self.uses_centroids and "points" not in self.problem):
            return "lance-williams"
        return self.work.choose_route("update", "points", "lance-williams")

    def _get_value(self, first: Cluster, second: Cluster) -> float:
        return self.matrix[frozenset((first, second))]

    def _list_points(self, cluster: Cluster) -> list[str]:
        return [name for item, names in self.items.items() if item in cluster for name in names]

    def _select_extreme(self, values: list[float]) -> float:
        return min(values) if (self.linkage == "single") != self.is_similarity else max(values)

    def _compute_from_points(self, first: Cluster, second: Cluster) -> float:
        work, rows, columns = self.work, self._list_points(first), self._list_points(second)
        values = [self.point_matrix[row][column] for row in rows for column in columns]
        if self.linkage in ("single", "complete"):
            return self._select_extreme(values)
        if not self.uses_centroids:
            return work.round_scratch(fmean(values))
        if points := self.problem.get("points"):
            centroids = [compute_scratch_centroid(work, [points[name] for name in side]) for side in (rows, columns)]
            square = compute_distance(work, "squared", *centroids)
        else:
            square = values[0] ** 2
        if self.linkage == "centroid":
            return work.round_scratch(math.sqrt(square))
        increase = work.round_term(len(rows) * len(columns) / (len(rows) + len(columns)) * square)
        return work.round_scratch(increase if self.is_sse_increase else math.sqrt(2 * increase))

    def _compute_lance_williams(self, first: Cluster, second: Cluster, other: Cluster, height: float) -> float:
        values = [self._get_value(first, other), self._get_value(second, other), height]
        if self.linkage in ("single", "complete"):
            return self._select_extreme(values[:2])
        first_size, second_size, other_size = (len(self._list_points(cluster)) for cluster in (first, second, other))
        merged_size = first_size + second_size
        weights, divisor = {
            "weighted": ((1, 1, 0), 2),
            "average": ((first_size, second_size, 0), merged_size),
            "centroid": ((first_size, second_size, -first_size * second_size / merged_size), merged_size),
            "ward": ((first_size + other_size, second_size + other_size, -other_size), merged_size + other_size),
        }[self.linkage]
        uses_squares = self.uses_centroids and not self.is_sse_increase
        if uses_squares:
            values = [self.work.round_term(value**2) for value in values]
        if self.work.choose_route("division", "last", "each term") == "last":
            result = math.sumprod(weights, values) / divisor
        else:
            terms = (weight * value / divisor for weight, value in zip(weights, values, strict=True))
            result = sum(map(self.work.round_term, terms))
        return compute_root(result) if uses_squares else result


def solve_agglomerative(work: Worksheet, problem: Problem) -> None:
    names = list_names(problem)
    hierarchy = Hierarchy(work, problem, {name: [name] for name in names})
    levels, heights = [hierarchy.get_groups()], []
    for step in range(1, len(names)):
        heights.append(hierarchy.write_merge(step))
        levels.append(hierarchy.get_groups())
    cut = problem.get("cut") or {}
    if "clusters" in cut:
        work.write_partition("cut", levels[len(names) - cut["clusters"]])
    elif "height" in cut:
        sign = -1 if hierarchy.is_similarity else 1
        exceeding = (index for index, height in enumerate(heights) if sign * (height - cut["height"]) > 1e-9)
        work.write_partition("cut", levels[next(exceeding, len(heights))])


def solve_merge_clusters(work: Worksheet, problem: Problem) -> None:
    items = {f"c{number}": names for number, names in enumerate(problem["clusters"], 1)}
    hierarchy = Hierarchy(work, problem, items)
    for column, row in combinations(items, 2):
        pair = frozenset((frozenset([row]), frozenset([column])))
        hierarchy.matrix[pair] = work.write_number(f"start.{row}.{column}", hierarchy.matrix[pair])
    for step in range(1, len(items) - problem["k"] + 1):
        hierarchy.write_merge(step)
    work.write_partition("final", hierarchy.get_groups())
