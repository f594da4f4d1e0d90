import re

from tests.independent.formulas import Problem, compute_squared_error
from tests.independent.students.kmeans import Centroids, Labels, compute_centroids, write_centroids, write_rounds
from tests.independent.worksheet import ImpossibleWorkError, Worksheet


def solve_kmeans_empty(work: Worksheet, problem: Problem) -> None:
    round_count, repair_count = map(int, re.findall(r"Round (\d+) leaves (\d+)", work.sheet["task"])[0])
    labels, centroids, _ = write_rounds(work, problem, dict(enumerate(problem["centroids"], 1)), round_count)
    for repair in range(1, repair_count + 1):
        empty_clusters = [cluster for cluster in centroids if cluster not in labels.values()]
        if not empty_clusters:
            raise ImpossibleWorkError(f"repair {repair} requires an empty cluster, got the labels {labels}")
        name = _write_point_to_move(work, problem, repair, labels, centroids)
        source = labels[name]
        incorrect = [cluster for cluster in centroids if cluster not in (source, *empty_clusters)]
        labels[name] = work.write_choice(f"repair{repair}.empty", empty_clusters, incorrect)
        means = compute_centroids(problem, labels, centroids)
        if work.choose_route("unchanged centroids", "copy", "recompute") == "copy":
            means = {**centroids, source: means[source], labels[name]: means[labels[name]]}
        centroids = write_centroids(work, f"repaired{repair}", means)


def _write_point_to_move(work: Worksheet, problem: Problem, repair: int, labels: Labels, centroids: Centroids) -> str:
    errors = {}
    for name, point in problem["points"].items():
        error = compute_squared_error(work, point, centroids[labels[name]])
        errors[name] = work.write_number(f"errors{repair}.{name}.error", error)
    if problem["repair"] == "largest-cluster":
        sses = {}
        for cluster in centroids:
            sse = sum(error for name, error in errors.items() if labels[name] == cluster)
            sses[cluster] = work.write_number(f"sse{repair}.c{cluster}.sse", sse)
        largest = work.write_maximum(f"repair{repair}.largest", {j: sses[j] for j in sses if j in labels.values()})
        errors = {name: error for name, error in errors.items() if labels[name] == largest}
    return work.write_maximum(f"repair{repair}.point", errors)
