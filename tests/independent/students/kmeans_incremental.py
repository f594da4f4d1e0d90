from tests.independent.formulas import Problem, Vector, compute_mean
from tests.independent.students.kmeans import Centroids, Labels, read_labels, write_centroids, write_distances
from tests.independent.worksheet import Worksheet


def solve_kmeans_incremental(work: Worksheet, problem: Problem) -> None:
    labels = read_labels(problem)
    means = {cluster: _compute_centroid(problem, labels, cluster) for cluster in sorted(set(labels.values()))}
    centroids = write_centroids(work, "centroids0", means)
    _write_visits(work, problem, "", problem["order"], centroids)
    if "second_order" in problem:
        _write_visits(work, problem, "second_", problem["second_order"], centroids)


def _write_visits(work: Worksheet, problem: Problem, prefix: str, order: list[str], centroids: Centroids) -> None:
    labels = read_labels(problem)
    for visit, name in enumerate(order, 1):
        table, source = f"{prefix}visit{visit}", labels[name]
        distances = write_distances(work, problem, table, name, centroids)
        if _list_members(labels, source) == [name]:
            distances = {source: distances[source]}
        labels[name] = work.write_minimum(f"{table}.{name}.cluster", distances)
        if labels[name] != source:
            centroids = dict(centroids)
            for cluster in (source, labels[name]):
                centroids[cluster] = _update_centroid(work, problem, labels, cluster, centroids[cluster], name)
        centroids = write_centroids(work, f"{prefix}centroids{visit}", centroids)
    for cluster in centroids:
        members = _list_members(labels, cluster)
        work.write_set(f"{prefix}final.c{cluster}.members", members, [name for name in labels if [name] != members])


def _list_members(labels: Labels, cluster: int) -> list[str]:
    return [name for name, label in labels.items() if label == cluster]


def _get_weight(problem: Problem, name: str) -> float:
    return problem.get("weights", {}).get(name, 1)


def _compute_centroid(problem: Problem, labels: Labels, cluster: int) -> Vector:
    members = _list_members(labels, cluster)
    return compute_mean([problem["points"][name] for name in members], [_get_weight(problem, name) for name in members])


def _update_centroid(
    work: Worksheet, problem: Problem, labels: Labels, cluster: int, centroid: Vector, moved_name: str
) -> Vector:
    """Return the centroid of `cluster` after `moved_name` has joined or left it. `labels` includes the move."""
    if work.choose_route("centroid update", "points", "previous centroid") == "points":
        return _compute_centroid(problem, labels, cluster)
    total_weight = sum(_get_weight(problem, name) for name in _list_members(labels, cluster))
    change = _get_weight(problem, moved_name) * (1 if labels[moved_name] == cluster else -1)
    return compute_mean([centroid, problem["points"][moved_name]], [total_weight - change, change])
