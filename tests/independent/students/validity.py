"""Students for `silhouette`, `entropy`, `pair-counting` and `compare`. A `suffix` follows each table's name."""

import math
from collections.abc import Sequence
from statistics import fmean

from tests.independent.formulas import Problem, build_matrix
from tests.independent.students.sums_of_squares import write_wss
from tests.independent.worksheet import UNIT_INTERVAL, ImpossibleWorkError, Worksheet

SILHOUETTE_BOUNDS = (-1.0, 1.0)

type Clusters = list[list[str]]
type Counts = list[list[int]]


def _write_silhouettes(work: Worksheet, problem: Problem, clusters: Clusters, suffix: str = "") -> float:
    matrix = build_matrix(work, problem)
    all_scores, cluster_means = [], []
    for number, names in enumerate(clusters, 1):
        scores = []
        for name in names:
            row, distances = f"points{suffix}.{name}", matrix[name]
            means = [fmean(distances[other] for other in cluster) for cluster in clusters if name not in cluster]
            b = work.write_number(f"{row}.b", min(means))
            score = 0.0
            if len(names) > 1:
                a = work.write_number(f"{row}.a", fmean(distances[other] for other in names if other != name))
                score = (b - a) / max(a, b) if a or b else 0.0
            scores.append(work.write_number(f"{row}.s", score, SILHOUETTE_BOUNDS))
        cluster_means.append(work.write_number(f"clusters{suffix}.c{number}.mean", fmean(scores), SILHOUETTE_BOUNDS))
        all_scores += scores
    if work.choose_route("mean silhouette", "points", "weighted cluster means") == "points":
        mean = fmean(all_scores)
    else:
        mean = fmean(cluster_means, [len(names) for names in clusters])
    return work.write_number(f"result{suffix}.mean", mean, SILHOUETTE_BOUNDS)


def solve_silhouette(work: Worksheet, problem: Problem) -> None:
    _write_silhouettes(work, problem, problem["clusters"])


def _count_classes(clusters: Clusters, classes: Clusters) -> Counts:
    return [[len(set(cluster) & set(names)) for names in classes] for cluster in clusters]


def _read_counts(problem: Problem) -> Counts:
    return problem.get("counts") or _count_classes(problem["clusters"], problem["classes"])


def _compute_logarithm(work: Worksheet, value: float, base: int | str) -> float:
    if base == "e":
        return work.round_term(math.log(value))
    if base == 2 and work.choose_route("logarithm", "direct", "ln p / ln 2") == "ln p / ln 2":
        return work.round_term(work.round_term(math.log(value)) / work.round_term(math.log(2)))
    return work.round_term(math.log(value, int(base)))


def _compute_weighted_mean(work: Worksheet, values: Sequence[float], counts: Counts) -> float:
    sizes = [sum(row) for row in counts]
    if work.choose_route("weighted mean", "sizes", "shares") == "sizes":
        return fmean(values, sizes)
    shares = [work.round_term(size / sum(sizes)) for size in sizes]
    return sum(work.round_term(share * value) for share, value in zip(shares, values, strict=True))


def _write_entropies(work: Worksheet, counts: Counts, base: int | str, suffix: str = "") -> float:
    bounds = (0.0, math.log(len(counts[0]), math.e if base == "e" else int(base)))
    entropies = []
    for number, row in enumerate(counts, 1):
        shares = [work.round_term(count / sum(row)) for count in row]
        entropy = -sum(work.round_term(share * _compute_logarithm(work, share, base)) for share in shares if share)
        entropies.append(work.write_number(f"clusters{suffix}.c{number}.entropy", entropy, bounds))
    return work.write_number(f"result{suffix}.entropy", _compute_weighted_mean(work, entropies, counts), bounds)


def solve_entropy(work: Worksheet, problem: Problem) -> None:
    counts = _read_counts(problem)
    _write_entropies(work, counts, problem["base"])
    purities = [
        work.write_number(f"clusters.c{number}.purity", max(row) / sum(row), UNIT_INTERVAL)
        for number, row in enumerate(counts, 1)
    ]
    if work.choose_route("total purity", "purities", "counts") == "purities":
        purity = _compute_weighted_mean(work, purities, counts)
    else:
        purity = sum(map(max, counts)) / sum(map(sum, counts))
    work.write_number("result.purity", purity, UNIT_INTERVAL)


def solve_pair_counting(work: Worksheet, problem: Problem) -> None:
    counts = _read_counts(problem)
    total = math.comb(sum(map(sum, counts)), 2)
    same_cluster = sum(math.comb(sum(row), 2) for row in counts)
    same_class = sum(math.comb(sum(column), 2) for column in zip(*counts, strict=True))
    exact_both = sum(math.comb(count, 2) for row in counts for count in row)
    both = work.write_count("pairs.both", exact_both)
    if work.choose_route("pairs", "subtraction", "direct count") == "subtraction":
        cluster_only = work.write_count("pairs.cluster_only", same_cluster - both)
        class_only = work.write_count("pairs.class_only", same_class - both)
        neither = work.write_count("pairs.neither", total - both - cluster_only - class_only)
    else:
        cluster_only = work.write_count("pairs.cluster_only", same_cluster - exact_both)
        class_only = work.write_count("pairs.class_only", same_class - exact_both)
        neither = work.write_count("pairs.neither", total - same_cluster - same_class + exact_both)
    at_least_one = both + cluster_only + class_only
    if not at_least_one:
        raise ImpossibleWorkError("the denominator of result.jaccard must be positive, got 0")
    if work.choose_route("all pairs", "formula", "sum of counts") == "sum of counts":
        total = at_least_one + neither
    work.write_number("result.rand", (both + neither) / total, UNIT_INTERVAL)
    work.write_number("result.jaccard", both / at_least_one, UNIT_INTERVAL)


def solve_compare(work: Worksheet, problem: Problem) -> None:
    costs = {}
    for number, clusters in enumerate(problem["clusterings"], 1):
        suffix = str(number)
        match problem["index"]:
            case "sse":
                costs[number], _ = write_wss(work, problem, clusters, suffix)
            case "silhouette":
                costs[number] = -_write_silhouettes(work, problem, clusters, suffix)
            case "entropy":
                counts = _count_classes(clusters, problem["classes"])
                costs[number] = _write_entropies(work, counts, problem["base"], suffix)
    work.write_minimum("result.better", costs)
