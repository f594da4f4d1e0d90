"""The merging sheet: the distances between the given clusters, the merges, and the clusters that are left."""

from collections.abc import Sequence

import numpy as np

from exercises.formats import NUMBER, FreeCluster
from exercises.kinds.merge_clusters import explanations
from exercises.kinds.merge_clusters.problem import MergeClusters
from exercises.parts.distance_mistakes import NO_ABSOLUTE_VALUE, list_incorrect_measures
from exercises.parts.linkage_mistakes import WRONG_LINKAGE, list_confused_rules
from exercises.parts.linkage_routes import link_centroids
from exercises.parts.linkage_steps import add_point_distances, walk_merges
from exercises.parts.messages import CLUSTER
from exercises.sheet import Sheet
from exercises.steps import Method, Monotone, RoundedMethod, Roundings, WrongMethod
from exercises.tables import Cells, Column, build_named_rows
from exercises.text import Text
from reference import linkage
from reference.arrays import Floats, Group
from reference.distances import Metric, compute_distances


def walk_problem(problem: MergeClusters, sheet: Sheet) -> None:
    """Declare the tables and steps of `problem` on `sheet`."""
    distances = add_point_distances(problem, sheet)
    centroids = None
    routes: list[Method] = [Monotone(linkage.compute_leaf_triangle, distances, problem.rule)]
    if problem.uses_centroids:
        centroids = problem.centroids
        routes = [
            Method(_compute_centroid_triangle, Roundings(), problem, False),
            *(RoundedMethod(_compute_centroid_triangle, problem, rounds_root) for rounds_root in (False, True)),
        ]

    sheet.add_section(Text("At the start"))
    triangle = sheet.add_numbers(
        "start",
        _add_triangle_cells(problem, sheet),
        routes[0],
        alternatives=routes[1:],
        min_value=0,
        mistakes=_list_wrong_triangles(problem),
        working=Method(explanations.explain_start, problem),
    )
    matrix = sheet.derive_value(linkage.build_symmetric_matrix, triangle)
    tree, _ = walk_merges(problem, sheet, matrix, distances, centroids)

    sheet.add_section(Text("Result"))
    rows, columns = build_named_rows(problem.leaf_names), [Column("cluster", Text("Final cluster"), FreeCluster())]
    table = sheet.add_table("final", Text("Final clusters"), Text("Given cluster"), rows, columns)
    working = Method(explanations.explain_final_cluster, problem, tree)
    sheet.add_partition("final", table.select_cells(), Method(_list_final_labels, problem, tree), working=working)
    sheet.add_figure(explanations.plot_merged_clusters, problem, tree, compare=True)


def _add_triangle_cells(problem: MergeClusters, sheet: Sheet) -> Cells:
    """Add the table of distances between the initial clusters, and return its cells below the diagonal."""
    rows = build_named_rows(problem.leaf_names[1:])
    columns = [Column(name, name, NUMBER) for name in problem.leaf_names[:-1]]
    table = sheet.add_table("start", Text("Distances between the given clusters"), CLUSTER, rows, columns)
    cells = [table.build_cell(row, column) for index, row in enumerate(rows, 1) for column in columns[:index]]
    return Cells(table, cells)


def _compute_centroid_distances(centroids: Floats, metric: Metric = "euclidean") -> Floats:
    """Return the distances below the diagonal of the matrix of `centroids`, row by row."""
    distances: Floats = compute_distances(centroids, centroids, metric)[np.tri(len(centroids), k=-1, dtype=bool)]
    return distances


def _compute_centroid_triangle(roundings: Roundings, problem: MergeClusters, rounds_root: bool) -> Floats:
    """Return the centroid or Ward distance for each pair of initial clusters, with `roundings` applied."""
    assert problem.centroids is not None
    sizes, centroids = np.array([len(leaf) for leaf in problem.rule.leaves]), roundings.first(problem.centroids)
    rows, columns = np.nonzero(np.tri(len(sizes), k=-1))
    offsets = centroids[..., rows, :] - centroids[..., columns, :]
    return link_centroids(roundings, offsets, sizes[rows], sizes[columns], problem, rounds_root)


def _list_wrong_triangles(problem: MergeClusters) -> list[WrongMethod]:
    """Return the mistaken methods for the distances between the initial clusters."""
    rule, points = problem.rule, problem.coordinates
    methods = [
        mistake.bind_method(linkage.compute_leaf_triangle, problem.matrix, alternative)
        for mistake, alternative in list_confused_rules(rule)
        if alternative.name != "weighted"
    ]
    if points is None or problem.uses_centroids:
        return methods
    # After k-means, measuring between centroids is the most likely mistake.
    centroid_mistake = WRONG_LINKAGE["centroid"]
    methods.append(centroid_mistake.bind_method(_compute_centroid_distances, problem.centroids, problem.metric))
    return methods + [
        mistake.bind_method(lambda measure: linkage.compute_leaf_triangle(measure(points, points), rule), measure)
        for mistake, measure in list_incorrect_measures(problem.metric, points.shape[1])
        if mistake is not NO_ABSOLUTE_VALUE  # its result depends on which point of a pair comes first
    ]


def _list_final_labels(problem: MergeClusters, tree: Sequence[Group]) -> list[list[int]]:
    """Return each initial cluster's label after the merges in `tree`, as a list of one option."""
    return [[label] for label in linkage.label_points(problem.apply_merges(tree))]
