"""DBSCAN (Ester, Kriegel, Sander and Xu, 1996), with one function for each step.

The defaults are the paper's and scikit-learn's: a point exactly Eps away is a neighbour, a point counts itself, and a
core point has at least MinPts.
"""

from collections.abc import Sequence
from typing import Literal, TypeAlias

import numpy as np

from reference.arrays import Bools, Floats, Group, compute_tolerance, list_true_columns

EpsRule: TypeAlias = Literal["<=", "<"]
CoreRule: TypeAlias = Literal[">=", ">"]
PointType: TypeAlias = Literal["core", "border", "noise"]
NOISE = 0  # clusters count from 1


def is_within_eps(distances: Floats, eps: float, rule: EpsRule) -> Bools:
    """Return a mask of the `distances` that satisfy `rule` against `eps`, within tolerance."""
    tolerance = compute_tolerance(eps)
    in_range: Bools = distances <= eps + tolerance if rule == "<=" else distances < eps - tolerance
    return in_range


def find_neighbours(distances: Floats, eps: float, rule: EpsRule = "<=") -> list[Group]:
    """Return the other points within `eps` of each point, from an (n, n) matrix of `distances`."""
    in_range = is_within_eps(distances, eps, rule)
    np.fill_diagonal(in_range, False)
    return [tuple(row) for row in list_true_columns(in_range)]


def count_neighbours(neighbourhoods: Sequence[Group], count_self: bool = True) -> list[int]:
    """Return the size of each neighbourhood, including the point itself if `count_self`."""
    return [len(others) + count_self for others in neighbourhoods]


def are_core(sizes: Sequence[float], min_pts: int, rule: CoreRule = ">=") -> list[bool]:
    """Return whether each neighbourhood size satisfies `rule` against `min_pts`."""
    return [size >= min_pts if rule == ">=" else size > min_pts for size in sizes]


def classify_points(neighbourhoods: Sequence[Group], core: Sequence[bool]) -> list[PointType]:
    """Return each point's type. A non-core point is border if it has a core neighbour, else noise."""
    return [
        "core" if is_core else "border" if any(core[other] for other in others) else "noise"
        for is_core, others in zip(core, neighbourhoods, strict=True)
    ]


def assign_clusters(neighbourhoods: Sequence[Group], types: Sequence[PointType]) -> list[list[int]]:
    """Return the valid cluster numbers of each point. A border point can have several.

    Clusters are numbered in order of their first point.
    """
    seeds = _connect_cores(neighbourhoods, types)
    number_by_seed: dict[int, int] = {}
    reachable = []
    for point, others in enumerate(neighbourhoods):
        via_points = {"core": (point,), "border": others, "noise": ()}[types[point]]
        reachable.append(sorted({seeds[core] for core in via_points if core in seeds}))
        if reachable[-1] and not any(seed in number_by_seed for seed in reachable[-1]):
            number_by_seed[reachable[-1][0]] = len(number_by_seed) + 1
    return [sorted(number_by_seed[seed] for seed in point_seeds) or [NOISE] for point_seeds in reachable]


def _connect_cores(neighbourhoods: Sequence[Group], types: Sequence[PointType]) -> dict[int, int]:
    """Map each core point to the first core point of its cluster."""
    seeds: dict[int, int] = {}
    for seed in range(len(types)):
        stack = [seed]
        while stack:
            point = stack.pop()
            if types[point] == "core" and point not in seeds:
                seeds[point] = seed
                stack.extend(neighbourhoods[point])
    return seeds
