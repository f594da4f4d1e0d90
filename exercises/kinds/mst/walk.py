"""The spanning tree sheet: each edge and its length, and then the clusters that the cut leaves."""

from collections.abc import Sequence

import numpy as np

from exercises.formats import NUMBER, FreeCluster, PointSet
from exercises.kinds.mst import explanations, mistakes
from exercises.kinds.mst.problem import Mst, list_correct_cuts
from exercises.parts.distance_mistakes import Measure
from exercises.parts.messages import CLUSTER, POINT
from exercises.parts.pair_steps import format_pair_distance, list_problem_measures
from exercises.sheet import Sheet
from exercises.steps import Method, Mistake, StepOutput
from exercises.tables import Column, build_named_rows, build_numbered_rows
from exercises.text import Text
from reference import mst
from reference.arrays import Floats, Group
from reference.linkage import Clusters, build_singletons, label_points


def walk_problem(problem: Mst, sheet: Sheet) -> None:
    """Declare the tables and steps of `problem` on `sheet`."""
    tree, lengths = _add_edges(problem, sheet)
    sheet.add_figure(explanations.plot_tree, problem, tree, lengths, (), interim=True)

    sheet.add_section(Text("The cut"))
    columns = [Column("cluster", CLUSTER, FreeCluster())]
    table = sheet.add_table("cut", Text("Clusters at the cut"), POINT, build_named_rows(problem.names), columns)
    # Which of several equal edges the student cut shows only in their clusters.
    cut = sheet.add_choice("", None, Method(list_correct_cuts, lengths, problem.k))
    sheet.add_partition(
        "cut",
        table.select_cells(),
        Method(lambda tree, cut: _list_labels(mst.cut_tree(tree, cut)), tree, cut),
        mistakes=[
            mistake.bind_method(_list_wrong_labels, mistake, tree, lengths, problem.k)
            for mistake in mistakes.CUT_MISTAKES
        ],
        working=Method(explanations.explain_cut, problem, tree, lengths, cut),
    )
    sheet.add_figure(explanations.plot_tree, problem, tree, lengths, cut, compare=True)


def _add_edges(problem: Mst, sheet: Sheet) -> tuple[StepOutput, StepOutput]:
    """Add the steps for each edge and its length, and return the edges and the lengths."""
    n, points, matrix = len(problem.names), problem.coordinates, problem.matrix
    measures = list_problem_measures(problem)
    columns = [
        Column("edge", Text("Edge"), PointSet(problem.names), note=Text("its two points")),
        Column("length", Text("Length"), NUMBER),
    ]
    sheet.add_section(Text("The tree"))
    rows = build_numbered_rows(n - 1)
    table = sheet.add_table("tree", Text("Edges, in the order added"), Text("Step"), rows, columns)
    # A student may compare rounded distances, which have no cells.
    distances = sheet.add_numbers("", None, Method(np.copy, matrix), has_hidden_rounding=problem.has_cosine_distances)
    components: StepOutput = build_singletons(n)
    before, edges, lengths = components, [], []
    for number, row in enumerate(rows, 1):
        edge = sheet.add_choice(
            "edges",
            table.select_cells("edge", rows=[row]),
            Method(mst.find_next_edges, distances, components),
            number=number,
            # Any edge that closes no loop still leads to a tree, which can be cut.
            is_usable=Method(mst.is_bridge, components),
            mistakes=[
                mistakes.SHORTEST_ANYWHERE.bind_method(mistakes.find_shortest_bridges, matrix, components),
                mistakes.FROM_LAST_POINT.bind_method(mistakes.find_edges_from_last, matrix, components, before),
                *(mistake.bind_method(_find_next_edges, measure, points, components) for mistake, measure in measures),
            ],
            working=Method(explanations.explain_edge, problem, components),
        )
        length = sheet.add_numbers(
            "lengths",
            table.select_cells("length", rows=[row]),
            Method(np.ndarray.item, matrix, edge),
            has_hidden_rounding=problem.has_cosine_distances,
            number=number,
            mistakes=[mistake.bind_method(_measure_edge, measure, points, edge) for mistake, measure in measures],
            working=Method(lambda _, edge: format_pair_distance(problem, *edge), edge),
            min_value=0,
        )
        edges.append(edge)
        lengths.append(length)
        before, components = components, sheet.derive_value(mst.join_components, components, edge)
    tree = sheet.derive_value(lambda *edges: edges, *edges)
    return tree, sheet.derive_value(lambda *lengths: np.array(lengths), *lengths)


def _find_next_edges(measure: Measure, points: Floats, components: Clusters) -> list[Group]:
    return mst.find_next_edges(measure(points, points), components)


def _measure_edge(measure: Measure, points: Floats, edge: Group) -> float:
    ends = points[list(edge)]
    return measure(ends[:1], ends[1:]).item()


def _list_labels(clusters: Clusters) -> list[list[int]]:
    """Return each point's label in `clusters`, as a list of one option."""
    return [[label] for label in label_points(clusters)]


def _list_wrong_labels(mistake: Mistake, tree: Sequence[Group], lengths: Floats, k: int) -> list[list[int]]:
    return _list_labels(mistakes.compute_wrong_clusters(mistake, tree, lengths, k))
