"""The sheet: rounds of k-means until a cluster is empty, and then a repair for each empty one."""

from collections.abc import Sequence

import numpy as np

from exercises.formats import NUMBER, Cluster, Format
from exercises.kinds.kmeans_empty.problem import KMeansEmpty
from exercises.notation import format_sum
from exercises.parts import centroid_steps
from exercises.parts.kmeans_rounds import OLD_CENTROIDS, KMeansRun
from exercises.parts.messages import CLUSTER, POINT, explain_largest, format_distance
from exercises.parts.point_name import PointName
from exercises.parts.sse_steps import compute_rounded_distances, compute_rounded_errors
from exercises.sheet import Sheet
from exercises.steps import Method, Mistake, RoundedMethod, StepOutput
from exercises.tables import Cells, Column, Row, build_named_rows, build_numbered_rows
from exercises.text import Label, Text, format_list
from reference.arrays import Floats, Labels, find_max_indices
from reference.empty_clusters import find_farthest_members, find_replacements, find_smallest_clusters
from reference.incremental import relabel_point, replace_changed_centroids
from reference.kmeans import compute_centroids
from reference.sse import compute_squared_errors, sum_by_cluster

WRONG_REPAIR = Mistake(
    "wrong-repair",
    Text("The other repair"),
    Text("Another rule for empty clusters picks this point: follow the one that the problem states."),
)
ERROR_NOT_SQUARED = Mistake(
    "not-squared", Text("Distances not squared"), Text("This is the distance itself: a point's error is its square.")
)


def walk_problem(problem: KMeansEmpty, sheet: Sheet) -> None:
    """Declare the tables and steps of `problem` on `sheet`."""
    run = KMeansRun(problem, sheet, problem.first_centroids)
    for r in range(1, problem.empty_round.round + 1):
        run.add_round(r)
    labels, path = run.clusters, run.path[-2:]
    for i in range(1, problem.empty_round.empty_count + 1):
        sheet.add_section(Text("Repair {number}", number=i))
        errors = _add_errors(run, i, labels, *path)
        point = _add_moved_point(problem, sheet, i, errors, labels)
        question = Row("empty", Text("Which empty cluster does it move to?"))
        cluster = sheet.add_choice(
            "empty",
            _add_question_cell(sheet, i, question, CLUSTER, Cluster(problem.k)),
            Method(find_smallest_clusters, labels, problem.k),
            number=i,
            working=Method(_explain_empty, labels, problem.k),
        )
        before, labels = labels, sheet.derive_value(relabel_point, labels, point, cluster)
        path = [path[-1], _add_centroids(run, i, path[-1], before, labels)]
        caption = Text("Repair {number}: one point moves to the empty cluster, and two centroids change.", number=i)
        sheet.add_figure(centroid_steps.build_round_figure, problem, caption, labels, *path)


def _add_question_cell(sheet: Sheet, i: int, question: Row, heading: Text, answer: Format) -> Cells:
    """Add a one-cell table for `question` of repair `i`, and return the cell. `answer` is its format."""
    title = Text("Repair {number}", number=i)
    return sheet.add_table(f"repair{i}", title, "", [question], [Column("", heading, answer)]).select_cells()


def _add_errors(run: KMeansRun, i: int, labels: StepOutput, old: StepOutput, centroids: StepOutput) -> StepOutput:
    """Add the step for each point's squared error before repair `i`. `old` holds the previous centroids."""
    sheet, points = run.sheet, run.problem.coordinates
    columns = [run.positions, Column("error", Text("Squared error"), NUMBER)]
    title = Text("Errors before repair {number}", number=i)
    return sheet.add_numbers(
        "errors",
        sheet.add_table(f"errors{i}", title, POINT, build_named_rows(run.problem.names), columns).select_cells(),
        Method(compute_squared_errors, points, labels, centroids),
        consistent_rounding=True,
        alternatives=[RoundedMethod(compute_rounded_errors, points, labels, centroids)],
        number=i,
        min_value=0,
        mistakes=[
            ERROR_NOT_SQUARED.bind_rounded_method(compute_rounded_distances, points, labels, centroids),
            OLD_CENTROIDS.bind_rounded_method(compute_rounded_errors, points, labels, old),
        ],
        working=Method(_explain_error, points, labels, centroids),
    )


def _add_moved_point(problem: KMeansEmpty, sheet: Sheet, i: int, errors: StepOutput, labels: StepOutput) -> StepOutput:
    """Add the steps that select the point to move in repair `i`, and return that point."""
    if problem.repair == "farthest-point":
        method = Method(find_max_indices, errors)
        other_rule = WRONG_REPAIR.bind_method(find_replacements, errors, labels, "largest-cluster")
        working = Method(_explain_largest, errors, problem.names, problem.decimals)
    else:
        method = Method(find_farthest_members, errors, labels, _add_largest_sse(problem, sheet, i, errors, labels))
        other_rule = WRONG_REPAIR.bind_method(find_max_indices, errors)
        working = Method(_explain_farthest, problem, *method.inputs)
    cell = _add_question_cell(sheet, i, Row("point", Text("Which point moves?")), POINT, PointName(problem.names))
    return sheet.add_choice("point", cell, method, number=i, mistakes=[other_rule], working=working)


def _add_largest_sse(problem: KMeansEmpty, sheet: Sheet, i: int, errors: StepOutput, labels: StepOutput) -> StepOutput:
    """Add the steps for each cluster's SSE and for the cluster with the largest, and return that cluster."""
    rows = build_numbered_rows(problem.k, "c")
    title = Text("SSE before repair {number}", number=i)
    sse = sheet.add_numbers(
        "sse",
        sheet.add_table(f"sse{i}", title, CLUSTER, rows, [Column("sse", Text("SSE"), NUMBER)]).select_cells(),
        Method(sum_by_cluster, errors, labels, problem.k),
        number=i,
        min_value=0,
        working=Method(_explain_sum, errors, labels),
    )
    question = Row("largest", Text("Which cluster has the largest SSE?"))
    cell = _add_question_cell(sheet, i, question, CLUSTER, Cluster(problem.k))
    working = Method(_explain_largest, sse, [row.id for row in rows], problem.decimals)
    return sheet.add_choice("largest", cell, Method(find_max_indices, sse), number=i, working=working)


def _add_centroids(run: KMeansRun, i: int, old: StepOutput, before: StepOutput, after: StepOutput) -> StepOutput:
    """Add the step for the centroids after repair `i`, which changed the labels from `before` to `after`."""
    points = run.problem.coordinates
    not_removed = centroid_steps.POINT_NOT_REMOVED.bind_method(_update_empty_only, points, old, before, after)
    return run.sheet.add_numbers(
        "repaired",
        run.add_centroid_cells(f"repaired{i}", Text("Centroids after repair {number}", number=i)),
        Method(_update_centroids, points, old, before, after),
        alternatives=[Method(compute_centroids, points, after, old)],
        number=i,
        mistakes=[not_removed, *centroid_steps.list_mean_mistakes(points, after, old)],
        working=Method(centroid_steps.explain_mean, points, after, old),
    )


def _update_centroids(points: Floats, old: Floats, before: Labels, after: Labels) -> Floats:
    """Recompute the two changed centroids, and copy the others from `old`, including any slips."""
    return replace_changed_centroids(compute_centroids(points, after, old), old, before, after)


def _update_empty_only(points: Floats, old: Floats, before: Labels, after: Labels) -> Floats:
    """Return mistaken centroids: recompute those of clusters that were empty in `before`, and copy `old` otherwise."""
    was_empty = np.bincount(before, minlength=len(old)) == 0
    return np.where(was_empty[:, None], compute_centroids(points, after, old), old)


def _explain_error(point: int, points: Floats, labels: Labels, centroids: Floats) -> str:
    return format_distance(points[point], centroids[labels[point]], "squared")


def _explain_sum(cluster: int, errors: Floats, labels: Labels) -> Label:
    """Return the working that adds the `errors` of the points in `cluster`."""
    return format_sum(errors[np.equal(labels, cluster)].tolist()) or Text("The cluster is empty, so its SSE")


def _explain_largest(_: int, values: Floats, names: Sequence[str], decimals: int) -> Text:
    return explain_largest(values, find_max_indices(values), names, decimals)


def _explain_farthest(_: int, problem: KMeansEmpty, errors: Floats, labels: Labels, cluster: int) -> Text:
    """Return the working that selects the point of `cluster` with the largest of `errors`."""
    reason = explain_largest(errors, find_farthest_members(errors, labels, cluster), problem.names, problem.decimals)
    return Text("Look only at the errors in c{j}. {reason}", j=cluster + 1, reason=reason)


def _explain_empty(_: int, labels: Labels, k: int) -> Text:
    empty = [f"c{cluster + 1}" for cluster in find_smallest_clusters(labels, k)]
    if len(empty) > 1:
        return Text("No point is in {clusters}: any is right.", clusters=format_list(empty))
    return Text("No point is in {cluster}.", cluster=empty[0])
