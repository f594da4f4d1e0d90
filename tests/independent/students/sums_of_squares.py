"""Students for `sse` and `elbow`."""

from tests.independent.formulas import (
    Problem,
    Vector,
    compute_mean,
    compute_squared_error,
    compute_sse,
    write_cluster_sse,
    write_vector,
)
from tests.independent.worksheet import Worksheet


def write_wss(
    work: Worksheet, problem: Problem, clusters: list[list[str]], suffix: str = ""
) -> tuple[float, list[Vector]]:
    """Return WSS and the centroids. `suffix` follows each table's name."""
    centroids, total = [], 0.0
    for number, names in enumerate(clusters, 1):
        vectors = [problem["points"][name] for name in names]
        centroids.append(write_vector(work, f"centroids{suffix}.c{number}", compute_mean(vectors)))
        total += work.write_number(f"clusters{suffix}.c{number}.wss", compute_sse(work, vectors, centroids[-1]))
    return work.write_number(f"result{suffix}.wss", total), centroids


def solve_sse(work: Worksheet, problem: Problem) -> None:
    vectors = list(problem["points"].values())
    wss, centroids = write_wss(work, problem, problem["clusters"])
    mean = write_vector(work, "centroids.all", compute_mean(vectors))
    route = work.choose_route("totals", "definitions", "tss = wss + bss", "bss = tss - wss")
    if route == "bss = tss - wss":
        work.write_number("result.bss", work.write_number("result.tss", compute_sse(work, vectors, mean)) - wss)
        return
    terms = (
        len(names) * compute_squared_error(work, centroid, mean)
        for names, centroid in zip(problem["clusters"], centroids, strict=True)
    )
    bss = work.write_number("result.bss", sum(terms))
    work.write_number("result.tss", compute_sse(work, vectors, mean) if route == "definitions" else wss + bss)


def solve_elbow(work: Worksheet, problem: Problem) -> None:
    sses: dict[frozenset[str], float] = {}
    curve = {}
    for clusters in problem["clusterings"]:
        for names in clusters:
            if frozenset(names) not in sses:
                row, vectors = f"c{len(sses) + 1}", [problem["points"][name] for name in names]
                sses[frozenset(names)] = write_cluster_sse(work, f"centroids.{row}", f"clusters.{row}.sse", vectors)
        total = sum(sses[frozenset(names)] for names in clusters)
        curve[len(clusters)] = work.write_number(f"curve.{len(clusters)}.sse", total)
    first, *interior, last = curve
    if problem["bend"] == "chord":
        slope = (curve[last] - curve[first]) / (last - first)
        bends = {k: curve[first] + slope * (k - first) - curve[k] for k in interior}
    else:
        bends = {k: curve[k - 1] - 2 * curve[k] + curve[k + 1] for k in interior}
    work.write_maximum("result.k", bends)
