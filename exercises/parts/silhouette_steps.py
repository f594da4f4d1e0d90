"""The steps, mistakes and arithmetic of the silhouette, for each kind that asks for it."""

from collections.abc import Callable, Sequence
from itertools import compress

import numpy as np

from exercises.errors import InputError
from exercises.figures.bars import render_silhouettes
from exercises.formats import NUMBER
from exercises.kind import StepKind
from exercises.notation import format_sum, terminates_within
from exercises.parts import index_steps
from exercises.parts.data import MatrixProblem
from exercises.parts.distance_mistakes import DISTANCE_MISTAKES, list_incorrect_measures
from exercises.parts.given_clusters import build_cluster_column
from exercises.parts.index_steps import compute_weighted_mean, differs_visibly, format_intermediate, format_table_id
from exercises.parts.messages import POINT
from exercises.sheet import Sheet
from exercises.step_rules import define_steps
from exercises.steps import Method, Mistake, Monotone, StepOutput, WrongMethod
from exercises.tables import Column, build_named_rows
from exercises.text import Label, Text, format_list, join_with_commas
from reference import silhouette
from reference.arrays import Floats, Labels
from reference.distances import compute_distances
from reference.silhouette import build_membership_mask, compute_separations, is_non_singleton
from reference.sse import compute_cluster_means, sum_by_cluster

SELF_IN_A = Mistake(
    "self-in-a",
    Text("The point counted in its own a"),
    Text("The sum has been divided by the size of the cluster: divide by the number of other points in it."),
)
B_NEAREST_POINT = Mistake(
    "b-nearest-point",
    Text("Nearest point for b"),
    Text("This is the distance to the nearest outside point: average the distances to a whole cluster."),
)
B_ALL_OTHERS = Mistake(
    "b-all-others",
    Text("All other clusters in b"),
    Text("This averages over all the other clusters: take the mean for each on its own, and keep the smallest."),
)
DISTANCE_TO_CENTROID = Mistake(
    "distance-to-centroid",
    Text("Distance to a centroid"),
    Text("This is the distance to a centroid: average the distances to the cluster's points instead."),
)
EARLY_ROUNDING = Mistake(
    "early-rounding",
    Text("Distances rounded too far"),
    Text("The distances have been rounded too far: keep as many places in them as the answer needs."),
)
SIGN_FLIPPED = Mistake(
    "sign-flipped",
    Text("Sign flipped"),
    Text("This is a − b over the larger: use b − a, so that a well-placed point has a positive s."),
)
MEAN_OF_MEANS = Mistake(
    "mean-of-means",
    Text("Mean of the clusters' means"),
    Text("This is the mean of the clusters' means, which ignores their sizes: average s over all the points."),
)
SILHOUETTE_MISTAKES = (
    *DISTANCE_MISTAKES,
    EARLY_ROUNDING,
    SELF_IN_A,
    B_NEAREST_POINT,
    B_ALL_OTHERS,
    DISTANCE_TO_CENTROID,
    SIGN_FLIPPED,
    MEAN_OF_MEANS,
)
MEAN_SILHOUETTE = Text("Mean silhouette")
SILHOUETTE_STEPS = {
    "a": StepKind(Text("a: the point's own cluster"), 25),
    "b": StepKind(Text("b: the nearest other cluster"), 30),
    "s": StepKind(Text("s: each point's silhouette"), 25),
    "cluster_means": StepKind(Text("Each cluster's mean"), 10),
    "mean": StepKind(MEAN_SILHOUETTE, 10),
}
SILHOUETTE_RULES = (
    *define_steps("a", Text("A point's a is its mean distance to the other points of its own cluster.")),
    *define_steps(
        "b", Text("For b, find the point's mean distance to the points of each other cluster, and take the smallest.")
    ),
    *define_steps(
        "s", Text("Its silhouette is s = (b − a) / max(a, b). If it is alone in its cluster, or a = b = 0, then s = 0.")
    ),
    *define_steps(
        "cluster_means mean",
        Text("A cluster's mean is that of its points' s. The mean silhouette is that of all the points' s."),
    ),
)


def require_two_clusters(clusters: Sequence[Sequence[str]], field: str) -> None:
    """Raise InputError for `field` if there are fewer than two `clusters`."""
    if len(clusters) < 2:
        raise InputError(Text("a silhouette needs two clusters or more, got {value}", value=len(clusters)), field)


def add_silhouette(problem: MatrixProblem, sheet: Sheet, labels: Labels, number: int | None = None) -> StepOutput:
    """Add the silhouette steps of one clustering, and return its mean silhouette."""
    sizes, decimals = np.bincount(labels), problem.decimals
    values = _add_point_steps(problem, sheet, labels, number)
    table = index_steps.add_clusters_table(sheet, [Column("mean", Text("Mean of s"), NUMBER)], len(sizes), number)
    means = sheet.add_numbers(
        "cluster_means",
        table.select_cells(),
        Monotone(_compute_cluster_means, values, labels),
        number=number,
        min_value=-1,
        max_value=1,
        working=Method(lambda cluster, s: _explain_mean(s[np.equal(labels, cluster)], decimals), values),
    )
    by_shares = index_steps.build_shares_method(sheet, means, sizes)
    mean = sheet.add_numbers(
        "mean",
        index_steps.add_result_table(sheet, {"mean": MEAN_SILHOUETTE}, number)["mean"],
        Monotone(np.mean, values),
        number=number,
        min_value=-1,
        max_value=1,
        alternatives=[Method(compute_weighted_mean, means, sizes), by_shares],
        mistakes=[MEAN_OF_MEANS.bind_method(np.mean, means)],
        working=Method(lambda _, s: _explain_mean(s, decimals), values),
    )
    sheet.add_figure(render_silhouettes, problem.names, labels, values, decimals)
    return mean


def _add_point_steps(problem: MatrixProblem, sheet: Sheet, labels: Labels, number: int | None) -> StepOutput:
    """Add the table and the steps for each point's a, b and s, and return s."""
    rows = build_named_rows(problem.names)
    columns = [build_cluster_column(labels), *(Column(name, name, NUMBER) for name in "abs")]
    table = sheet.add_table(format_table_id("points", number), Text("Each point"), POINT, rows, columns)
    matrix = Method(np.copy, problem.matrix)
    distances = sheet.add_numbers("", None, matrix, has_hidden_rounding=problem.has_cosine_distances)
    a = sheet.add_numbers(
        "a",
        table.select_cells("a", rows=compress(rows, is_non_singleton(labels))),
        Monotone(_compute_a, distances, labels),
        number=number,
        min_value=0,
        mistakes=[
            SELF_IN_A.bind_method(_compute_a_with_self, distances, labels),
            *_list_distance_mistakes(problem, labels, _compute_a, _compute_centroid_a),
        ],
        working=Method(_explain_a, distances, labels, problem.names),
    )
    b = sheet.add_numbers(
        "b",
        table.select_cells("b"),
        Monotone(compute_separations, distances, labels),
        number=number,
        min_value=0,
        mistakes=[
            B_NEAREST_POINT.bind_method(_compute_b_nearest, distances, labels),
            *([B_ALL_OTHERS.bind_method(_compute_b_all_others, distances, labels)] if max(labels) > 1 else []),
            *_list_distance_mistakes(problem, labels, compute_separations, _compute_centroid_b),
        ],
        working=Method(_explain_b, distances, labels),
    )
    # Some books write s as 1 − a/b, and the ratio may be rounded first.
    ratios = sheet.add_numbers("", None, Method(_compute_ratios, a, b, labels))
    return sheet.add_numbers(
        "s",
        table.select_cells("s"),
        Method(_compute_s, a, b, labels),
        number=number,
        min_value=-1,
        max_value=1,
        alternatives=[Method(lambda ratios: ratios[1] - ratios[0], ratios)],
        mistakes=[SIGN_FLIPPED.bind_method(lambda a, b: -_compute_s(a, b, labels), a, b)],
        working=Method(_explain_s, a, b, labels, problem.decimals),
    )


def _compute_a(distances: Floats, labels: Labels) -> Floats:
    """Return a for the points that are not alone in their cluster."""
    return silhouette.compute_cohesions(distances, labels)[is_non_singleton(labels)]


def _pad_singletons(a: Floats, labels: Labels) -> Floats:
    """Return `a` with a 0 inserted for each point that is alone in its cluster."""
    filled = np.zeros(len(labels))
    filled[is_non_singleton(labels)] = a
    return filled


def _compute_s(a: Floats, b: Floats, labels: Labels) -> Floats:
    """Return each point's silhouette coefficient. `a` omits the points that are alone in their cluster."""
    return silhouette.compute_coefficients(_pad_singletons(a, labels), b, labels)


def _compute_ratios(a: Floats, b: Floats, labels: Labels) -> Floats:
    """Return a / max(a, b) and b / max(a, b) as a (2, n) array."""
    s = _compute_s(a, b, labels)
    return np.array([np.minimum(1 - s, 1), np.minimum(1 + s, 1)])


def _compute_cluster_means(values: Floats, labels: Labels) -> Floats:
    return sum_by_cluster(values, labels, max(labels) + 1) / np.bincount(labels)


def _compute_a_with_self(distances: Floats, labels: Labels) -> Floats:
    """Return the incorrect a of each non-singleton point, with the point itself counted in the mean."""
    a: Floats = distances.mean(axis=1, where=np.equal.outer(labels, labels))
    return a[is_non_singleton(labels)]


def _compute_b_nearest(distances: Floats, labels: Labels) -> Floats:
    """Return each point's incorrect b: its distance to the nearest point of another cluster."""
    b: Floats = distances.min(axis=1, where=np.not_equal.outer(labels, labels), initial=np.inf)
    return b


def _compute_b_all_others(distances: Floats, labels: Labels) -> Floats:
    """Return each point's incorrect b: its mean distance to all points outside its cluster."""
    b: Floats = distances.mean(axis=1, where=np.not_equal.outer(labels, labels))
    return b


def _measure_to_centroids(problem: MatrixProblem, labels: Labels) -> Floats:
    """Return the (n, k) distances from the points of `problem` to the centroids of `labels`."""
    points = problem.coordinates
    assert points is not None
    return compute_distances(points, compute_cluster_means(points, labels, max(labels) + 1), problem.metric)


def _compute_centroid_a(problem: MatrixProblem, labels: Labels) -> Floats:
    """Return the incorrect a of each non-singleton point: its distance to its cluster's centroid."""
    return _measure_to_centroids(problem, labels)[build_membership_mask(labels)][is_non_singleton(labels)]


def _compute_centroid_b(problem: MatrixProblem, labels: Labels) -> Floats:
    """Return each point's incorrect b: its distance to the nearest centroid of another cluster."""
    b: Floats = np.where(build_membership_mask(labels), np.inf, _measure_to_centroids(problem, labels)).min(axis=1)
    return b


def _list_distance_mistakes(
    problem: MatrixProblem,
    labels: Labels,
    function: Callable[[Floats, Labels], Floats],
    to_centroid: Callable[[MatrixProblem, Labels], Floats],
) -> list[WrongMethod]:
    """Return the mistakes in the distances behind a or b, or none if the problem has a matrix."""
    points = problem.coordinates
    if points is None:
        return []
    methods = [DISTANCE_TO_CENTROID.bind_method(to_centroid, problem, labels)]
    for mistake, measure in list_incorrect_measures(problem.metric, points.shape[1]):
        methods.append(mistake.bind_method(lambda measure: function(measure(points, points), labels), measure))
    values = set(problem.matrix.ravel().tolist())
    if problem.decimals and not all(terminates_within(value, problem.decimals) for value in values):
        methods.append(EARLY_ROUNDING.bind_method(function, problem.matrix.round(problem.decimals - 1), labels))
    return methods


def _format_mean(distances: Floats) -> str:
    return f"({format_sum(distances)}) / {len(distances)}" if len(distances) > 1 else f"{format_sum(distances)} / 1"


def _explain_a(index: int, distances: Floats, labels: Labels, names: Sequence[str]) -> Text:
    point = int(np.flatnonzero(is_non_singleton(labels))[index])
    others = np.equal(labels, labels[point]) & (np.arange(len(labels)) != point)
    mean = _format_mean(distances[point, others])
    return Text("To {points}: {mean}", points=format_list(compress(names, others)), mean=mean)


def _explain_b(point: int, distances: Floats, labels: Labels) -> Text:
    others = {f"c{j}": members for j, members in enumerate(build_membership_mask(labels).T, 1) if not members[point]}
    means = join_with_commas(_format_mean(distances[point, members]) for members in others.values())
    return Text("To {points}: {mean}", points=format_list(others), mean=f"min({means})" if len(others) > 1 else means)


def _explain_s(point: int, a: Floats, b: Floats, labels: Labels, decimals: int) -> Label:
    if not is_non_singleton(labels)[point]:
        return Text("The point is alone in its cluster, so s")
    point_a, point_b = _pad_singletons(a, labels)[point], b[point]
    if not max(point_a, point_b):
        return Text("Both a and b are 0, so s")
    operands = (point_b, point_a, max(point_a, point_b))
    return "({} − {}) / {}".format(*(format_intermediate(value, decimals) for value in operands))


def _explain_mean(values: Floats, decimals: int) -> str:
    return f"({' + '.join(format_intermediate(value, decimals) for value in values)}) / {len(values)}"


def shows_silhouette_mistakes(problem: MatrixProblem, labels: Labels) -> bool:
    """Return whether MEAN_OF_MEANS and B_NEAREST_POINT visibly change the answers for `labels`.

    If `problem` has points, DISTANCE_TO_CENTROID and SELF_IN_A must also give different values of a.
    """
    distances, decimals = problem.matrix, problem.decimals
    values = silhouette.compute_silhouettes(distances, labels)
    pairs: list[tuple[Floats | float, Floats | float]] = [
        (_compute_cluster_means(values, labels).mean(), values.mean()),
        (_compute_b_nearest(distances, labels), compute_separations(distances, labels)),
    ]
    if problem.points:  # in a small cluster these two mistakes can give the same a
        pairs.append((_compute_centroid_a(problem, labels), _compute_a_with_self(distances, labels)))
    return all(differs_visibly(incorrect, expected, decimals) for incorrect, expected in pairs)


def keeps_precision(problem: MatrixProblem, labels: Labels) -> bool:
    """Return whether a and b are large enough for s to survive their rounding. Cosine ones may not be."""
    a, b = silhouette.compute_cohesions(problem.matrix, labels), compute_separations(problem.matrix, labels)
    return differs_visibly(np.maximum(a, b).min(), 0, problem.decimals, unit_count=20)
