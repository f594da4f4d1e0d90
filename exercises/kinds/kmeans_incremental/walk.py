"""The sheet: the starting centroids, then for each visit the distances, the cluster and the centroids."""

from exercises.figures.canvas import Figure
from exercises.formats import PointSet
from exercises.kinds.kmeans_incremental import centroids
from exercises.kinds.kmeans_incremental.problem import KMeansIncremental
from exercises.notation import format_set
from exercises.parts import centroid_steps
from exercises.parts.kmeans_rounds import build_assignment_columns, list_round_mistakes
from exercises.parts.messages import CLUSTER, POINT, build_positions_column
from exercises.sheet import Sheet
from exercises.steps import Method, StepOutput
from exercises.tables import Cells, Column, Table, build_named_rows, build_numbered_rows
from exercises.text import Text
from reference.arrays import Floats, Group, Labels
from reference.distances import compute_distances
from reference.incremental import find_destinations, relabel_point


def walk_problem(problem: KMeansIncremental, sheet: Sheet) -> None:
    """Declare the tables and steps of `problem` on `sheet`."""
    sheet.add_section(Text("At the start"))
    cells = _add_centroid_cells(problem, sheet, "centroids0", Text("Starting centroids"))
    start = centroids.add_initial_means(problem, sheet, cells)
    caption = Text("The starting clusters and their centroids.")
    sheet.add_figure(centroid_steps.build_round_figure, problem, caption, problem.first_labels, start)
    for order_index in range(len(problem.orders)):
        _walk_order(problem, sheet, order_index, start)


def _walk_order(problem: KMeansIncremental, sheet: Sheet, order_index: int, start: StepOutput) -> None:
    """Declare the visits and final clusters of the order at `order_index`."""

    def format_title(title: Text) -> Text:
        return Text("Order {order}: {title}", order=order_index + 1, title=title) if problem.second_order else title

    prefix = "second_" if order_index else ""
    labels: StepOutput = problem.first_labels
    path, table_id = [start], "centroids0"  # the table that holds the latest centroids
    for v, point in enumerate(problem.orders[order_index], 1):
        title = format_title(Text("Visit {number}", number=v))
        sheet.add_section(title)
        position = problem.coordinates[[point]]
        columns = [build_positions_column(position), *build_assignment_columns(problem.first_centroids, table_id)]
        table = sheet.add_table(f"{prefix}visit{v}", title, POINT, build_named_rows([problem.names[point]]), columns)
        distances = _add_distances(problem, sheet, table, v, position, path)
        cluster = sheet.add_choice(
            "clusters",
            table.select_cells("cluster"),
            Method(find_destinations, distances, labels, point),
            number=v,
            is_usable=Method(_keeps_cluster_filled, labels, point),
            mistakes=[centroid_steps.FARTHEST_CENTROID.bind_method(_find_farthest, distances, labels, point)],
            working=Method(_explain_cluster, distances, labels, point, problem.decimals),
        )
        before, labels = labels, sheet.derive_value(relabel_point, labels, point, cluster)

        table_id, title = f"{prefix}centroids{v}", format_title(Text("Centroids after visit {number}", number=v))
        cells = _add_centroid_cells(problem, sheet, table_id, title)
        path.append(centroids.add_updated_means(problem, sheet, cells, v, (path[-1], before, labels)))
        sheet.add_figure(_plot_move, problem, point, before, labels, *path[-2:])

    title = format_title(Text("Final clusters"))
    sheet.add_section(title)
    members = Column("members", Text("Points"), PointSet(problem.names))
    table = sheet.add_table(f"{prefix}final", title, CLUSTER, build_numbered_rows(problem.k, "c"), [members])
    working = Method(lambda j, labels: format_set(_list_members(labels, problem.k)[j][0], problem.names), labels)
    sheet.add_choices("members", table.select_cells(), Method(_list_members, labels, problem.k), working=working)
    caption = Text("The clusters after the last visit, and the path of each centroid.")
    sheet.add_figure(centroid_steps.build_round_figure, problem, caption, labels, *path)


def _add_centroid_cells(problem: KMeansIncremental, sheet: Sheet, table_id: str, title: Text) -> Cells:
    return centroid_steps.add_centroid_table(sheet, table_id, title, *problem.first_centroids.shape).select_cells()


def _add_distances(
    problem: KMeansIncremental, sheet: Sheet, table: Table, v: int, position: Floats, path: list[StepOutput]
) -> StepOutput:
    """Add the step for the distances from `position`, the point of visit `v`, to the last centroids in `path`."""
    return sheet.add_numbers(
        "distances",
        table.select_cells(*(f"d{j}" for j in range(1, problem.k + 1))),
        Method(compute_distances, position, path[-1], problem.metric),
        number=v,
        min_value=0,
        has_hidden_rounding=problem.has_cosine_distances,
        alternatives=centroid_steps.list_rounded_square_routes(problem, position, path[-1]),
        mistakes=list_round_mistakes(problem, position, path),
        working=Method(centroid_steps.explain_distance, position, path[-1], problem.metric),
    )


def _keeps_cluster_filled(cluster: int, labels: Labels, point: int) -> bool:
    """Return whether moving `point` to `cluster` leaves its current cluster non-empty."""
    return labels[point] in relabel_point(labels, point, cluster)


def _find_farthest(distances: Floats, labels: Labels, point: int) -> list[int]:
    """Return the clusters that `point` may join if it mistakenly selects the farthest centroid."""
    return find_destinations(-distances, labels, point)


def _list_members(labels: Labels, k: int) -> list[list[Group]]:
    """Return the point indices of each of the `k` clusters, as a list of one option."""
    return [[tuple(point for point, label in enumerate(labels) if label == cluster)] for cluster in range(k)]


def _explain_cluster(_: int, distances: Floats, labels: Labels, point: int, decimals: int) -> Text:
    if labels.count(labels[point]) == 1:
        return Text("The point is alone in cluster {cluster}, so it stays.", cluster=labels[point] + 1)
    return centroid_steps.explain_nearest(0, distances, decimals)


def _plot_move(problem: KMeansIncremental, point: int, before: Labels, after: Labels, *path: Floats) -> Figure | None:
    if before == after:
        return None
    caption = Text(
        "{point} moves from cluster {old} to cluster {new}, and both centroids change.",
        point=problem.names[point],
        old=before[point] + 1,
        new=after[point] + 1,
    )
    return centroid_steps.build_round_figure(problem, caption, after, *path)
