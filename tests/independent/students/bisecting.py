import math
from itertools import combinations

from tests.independent.formulas import (
    Problem,
    compute_distance,
    compute_scratch_centroid,
    list_axes,
    write_cluster_sse,
)
from tests.independent.worksheet import ImpossibleWorkError, Worksheet

type Cluster = frozenset[str]


def solve_bisecting(work: Worksheet, problem: Problem) -> None:
    points = problem["points"]
    sses: dict[Cluster, float] = {frozenset(points): 0.0}
    for split in range(1, problem["k"]):
        scores = {
            cluster: sse if problem["split"] == "largest-sse" else len(cluster)
            for cluster, sse in sses.items()
            if len({tuple(points[name]) for name in cluster}) > 1
        }
        cluster = work.write_maximum(f"splits.{split}.members", scores)
        names = [name for name in points if name in cluster]
        halves, totals = {}, {}
        for trial, rule in enumerate(problem["trials"], 1):
            row = f"split{split}.t{trial}"
            halves[trial] = _write_halves(work, problem, row, names, _write_seeds(work, problem, row, names, rule))
            totals[trial] = work.write_number(f"{row}.sse", sum(halves[trial].values()))
        del sses[cluster]
        sses |= halves[work.write_minimum(f"splits.{split}.trial", totals)]
    work.write_partition("final", {name: next(cluster for cluster in sses if name in cluster) for name in points})


def _write_seeds(work: Worksheet, problem: Problem, row: str, names: list[str], rule: str) -> Cluster:
    points = problem["points"]
    pairs = [(first, second) for first, second in combinations(names, 2) if points[first] != points[second]]
    if rule == "first":
        scores = [-index for index in range(len(pairs))]
    elif rule == "farthest":
        scores = [math.dist(points[first], points[second]) for first, second in pairs]
    else:
        axis = list_axes(len(points[names[0]])).index(rule)
        scores = [abs(points[first][axis] - points[second][axis]) for first, second in pairs]
    return work.write_maximum(f"{row}.seeds", dict(zip(map(frozenset, pairs), scores, strict=True)))


def _write_halves(
    work: Worksheet, problem: Problem, row: str, names: list[str], seeds: Cluster
) -> dict[Cluster, float]:
    """Run the trial's rounds of 2-means, and return each half with its SSE."""
    points = problem["points"]
    centroids = [points[name] for name in names if name in seeds]
    for number in range(problem["rounds"]):
        groups: list[list[str]] = [[], []]
        for name in names:
            distances = [compute_distance(work, "euclidean", points[name], centroid) for centroid in centroids]
            scores = dict(enumerate(map(work.round_scratch, distances)))
            groups[work.choose_minimum(f"{row} {number} {name}", scores)].append(name)
        if not all(groups):
            raise ImpossibleWorkError(f"{row} requires two nonempty halves, got {groups}")
        centroids = [compute_scratch_centroid(work, [points[name] for name in group]) for group in groups]
    members = work.choose_option(f"{row} half A", sorted(groups, key=lambda group: names[0] not in group))
    half = work.write_set(f"{row}.half", members, [name for name in names if [name] not in groups])
    return {
        cluster: write_cluster_sse(
            work, f"{row}{letter}", f"{row}{letter}.sse", [points[name] for name in names if name in cluster]
        )
        for letter, cluster in (("a", half), ("b", frozenset(names) - half))
    }
