"""The elbow sheet: each cluster's centroid and SSE, the total for each k, and the k at the bend."""

from collections.abc import Sequence

import numpy as np

from exercises.formats import COUNT, NUMBER
from exercises.kinds.elbow import explanations
from exercises.kinds.elbow.problem import Elbow
from exercises.notation import format_set, list_axis_names
from exercises.parts.centroid_steps import MEDIAN_FOR_MEAN, compute_medians, explain_mean
from exercises.parts.messages import CLUSTER
from exercises.parts.sse_steps import add_sse
from exercises.sheet import Sheet
from exercises.steps import Method, Mistake, StepOutput
from exercises.tables import Column, Row, build_named_rows, build_numbered_rows
from exercises.text import Text, format_list
from reference.arrays import Floats
from reference.elbow import find_elbows
from reference.sse import compute_cluster_means

MEAN_OF_CLUSTERS = Mistake(
    "mean-of-clusters",
    Text("Mean of the clusters"),
    Text("This is the mean of the clusters' SSEs: a clustering's SSE is their sum, so do not divide by k."),
)
LOWEST_SSE = Mistake(
    "lowest-sse",
    Text("Lowest SSE"),
    Text("More clusters can always lower the SSE, so the lowest says little: choose the k where the curve bends."),
)
SSE = Text("SSE")


def walk_problem(problem: Elbow, sheet: Sheet) -> None:
    """Declare the tables and steps of `problem` on `sheet`."""
    sses = _add_cluster_sses(problem, sheet)

    sheet.add_section(Text("The curve"))
    cluster_names = [format_list(f"c{cluster + 1}" for cluster in clusters) for clusters in problem.cluster_indices]
    columns = [Column("clusters", Text("Clusters"), given=cluster_names), Column("sse", SSE, NUMBER)]
    table = sheet.add_table("curve", Text("SSE for each k"), "k", build_named_rows(map(str, problem.ks)), columns)
    curve = sheet.add_numbers(
        "curve",
        table.select_cells(),
        Method(_sum_sses, sses, problem.cluster_indices),
        mistakes=[
            MEAN_OF_CLUSTERS.bind_method(lambda sses: _sum_sses(sses, problem.cluster_indices) / problem.ks, sses)
        ],
        working=Method(explanations.explain_total, problem, sses),
        min_value=0,
    )
    row = Row("k", Text("k at the elbow"))
    table = sheet.add_table("result", Text("Result"), "", [row], [Column("", Text("Answer"), COUNT)])
    elbow = sheet.add_choice(
        "elbow",
        table.select_cells(),
        Method(lambda curve: [problem.ks[index] for index in find_elbows(curve, problem.bend)], curve),
        is_usable=Method(lambda k: k in problem.ks),
        mistakes=[LOWEST_SSE.bind_method(lambda curve: [problem.ks[curve.argmin()]], curve)],
        working=Method(explanations.explain_elbow, problem, curve),
    )
    sheet.add_figure(explanations.plot_curve, problem, curve, elbow, compare=True)
    sheet.add_figure(explanations.plot_clusters, problem, elbow)


def _add_cluster_sses(problem: Elbow, sheet: Sheet) -> StepOutput:
    """Add the steps for each cluster's centroid and SSE, and return the SSEs."""
    (points, labels), count = problem.members, len(problem.clusters)
    rows = build_numbered_rows(count, "c")
    names = problem.names
    member_sets = [Text("all") if len(group) == len(names) else format_set(group, names) for group in problem.clusters]
    members = Column("points", Text("Points"), given=member_sets)
    axes = [Column(axis, axis, NUMBER) for axis in list_axis_names(points.shape[1])]
    origins = np.zeros((count, len(axes)))  # where an empty cluster would stay, though none is empty

    sheet.add_section(Text("The clusters"), Text("A cluster that several clusterings share is listed once."))
    centroids = sheet.add_numbers(
        "centroids",
        sheet.add_table("centroids", Text("Centroids"), CLUSTER, rows, [members, *axes]).select_cells(),
        Method(compute_cluster_means, points, labels, count),
        mistakes=[MEDIAN_FOR_MEAN.bind_method(compute_medians, points, labels, origins)],
        working=Method(explain_mean, points, labels, origins),
    )
    columns = [members, Column("sse", SSE, NUMBER)]
    table = sheet.add_table("clusters", Text("SSE of each cluster"), CLUSTER, rows, columns)
    return add_sse(sheet, "clusters", table.select_cells(), points, labels, centroids)


def _sum_sses(sses: Floats, cluster_indices: Sequence[list[int]]) -> Floats:
    """Return each clustering's total SSE, the sum of `sses` at its `cluster_indices`."""
    return np.array([sses[clusters].sum() for clusters in cluster_indices])
