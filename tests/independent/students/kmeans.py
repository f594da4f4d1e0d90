"""Students for `kmeans` and `kmeans-restarts`. Clusters and centroids are keyed by their number, from 1."""

from collections.abc import Mapping

from tests.independent.formulas import Problem, Vector, compute_distance, compute_mean, compute_sse, write_vector
from tests.independent.worksheet import Worksheet, round_half_up

type Centroids = Mapping[int, Vector]
type Labels = dict[str, int]


def list_cluster_vectors(problem: Problem, labels: Labels, cluster: int) -> list[Vector]:
    return [vector for name, vector in problem["points"].items() if labels[name] == cluster]


def read_labels(problem: Problem) -> Labels:
    return {name: cluster for cluster, names in enumerate(problem["clusters"], 1) for name in names}


def write_centroids(work: Worksheet, table: str, centroids: Centroids) -> Centroids:
    return {cluster: write_vector(work, f"{table}.c{cluster}", vector) for cluster, vector in centroids.items()}


def compute_centroids(problem: Problem, labels: Labels, previous: Centroids) -> Centroids:
    """Return each cluster's mean. An empty cluster keeps its centroid from `previous`."""
    members = {cluster: list_cluster_vectors(problem, labels, cluster) for cluster in previous}
    return {cluster: compute_mean(vectors) if vectors else previous[cluster] for cluster, vectors in members.items()}


def write_distances(work: Worksheet, problem: Problem, table: str, name: str, centroids: Centroids) -> dict[int, float]:
    point, metric = problem["points"][name], problem["metric"]
    return {
        cluster: work.write_number(f"{table}.{name}.d{cluster}", compute_distance(work, metric, point, centroid))
        for cluster, centroid in centroids.items()
    }


def write_rounds(
    work: Worksheet, problem: Problem, centroids: Centroids, round_count: int, prefix: str = ""
) -> tuple[Labels, Centroids, bool]:
    """Return the last round's labels and centroids, and whether it left every centroid unchanged."""
    labels: Labels = {}
    has_converged = False
    for number in range(1, round_count + 1):
        table, previous_labels, previous_centroids = f"{prefix}round{number}", labels, centroids
        labels = {
            name: work.write_minimum(f"{table}.{name}.cluster", write_distances(work, problem, table, name, centroids))
            for name in problem["points"]
        }
        centroids = write_centroids(work, f"{prefix}centroids{number}", compute_centroids(problem, labels, centroids))
        has_converged = _round_centroids(work, centroids) == _round_centroids(work, previous_centroids)
        if has_converged and labels == previous_labels and work.choose_route("repeats", "write", "skip") == "skip":
            break
    return labels, centroids, has_converged


def _round_centroids(work: Worksheet, centroids: Centroids) -> list[float]:
    return [round_half_up(value, work.decimals) for vector in centroids.values() for value in vector]


def solve_kmeans(work: Worksheet, problem: Problem) -> None:
    if "centroids" in problem:
        centroids: Centroids = dict(enumerate(problem["centroids"], 1))
    else:
        means = [compute_mean([problem["points"][name] for name in names]) for names in problem["clusters"]]
        centroids = write_centroids(work, "centroids0", dict(enumerate(means, 1)))
    _, _, has_converged = write_rounds(work, problem, centroids, problem["rounds"])
    valid, incorrect = ("yes", "no") if has_converged else ("no", "yes")
    work.write_choice("result.converged", [valid], [incorrect])


def solve_kmeans_restarts(work: Worksheet, problem: Problem) -> None:
    totals = {}
    for start, vectors in enumerate(problem["starts"], 1):
        prefix = f"start{start}_"
        labels, centroids, _ = write_rounds(work, problem, dict(enumerate(vectors, 1)), problem["rounds"], prefix)
        total = 0.0
        for cluster, centroid in centroids.items():
            sse = compute_sse(work, list_cluster_vectors(problem, labels, cluster), centroid)
            total += work.write_number(f"{prefix}result.c{cluster}.sse", sse)
        totals[start] = work.write_number(f"{prefix}result.total.sse", total)
    work.write_minimum("result.best", totals)
