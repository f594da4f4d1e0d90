"""The steps of a merge: its members, its height and the new row of the matrix."""

import numpy as np

from exercises.formats import NUMBER, PointSet
from exercises.kind import StepKind
from exercises.parts import linkage_messages as wording
from exercises.parts import linkage_mistakes as mistakes
from exercises.parts import linkage_routes as routes
from exercises.parts.linkage_problem import MergingProblem
from exercises.sheet import Sheet
from exercises.steps import Method, Monotone, StepOutput
from exercises.tables import Cells, Column, RemainingGroups, Row, build_named_rows
from exercises.text import Text
from reference import linkage
from reference.arrays import Floats

MERGE_STEPS = {
    "members": StepKind(Text("The merge"), 35),
    "heights": StepKind(Text("Its height"), 20),
    "updates": StepKind(Text("The new row of the matrix"), 30),
}


def add_point_distances(problem: MergingProblem, sheet: Sheet) -> StepOutput:
    """Return the distances between the points, as a hidden step if the student computes and rounds them."""
    if not problem.points:
        return problem.matrix
    method = Method(np.copy, problem.matrix)
    return sheet.add_numbers("", None, method, has_hidden_rounding=problem.has_cosine_distances)


def walk_merges(
    problem: MergingProblem, sheet: Sheet, matrix: StepOutput, distances: StepOutput, centres: Floats | None
) -> tuple[StepOutput, StepOutput]:
    """Add the steps of every merge, and return the members and the heights of the merges.

    `matrix` is between the leaves, `distances` between the points, and `centres` holds leaf centroids.
    """
    rule = problem.rule
    min_value = -np.inf if rule.is_similarity or (rule.name == "ward" and not problem.points) else 0
    clusters: StepOutput = linkage.build_singletons(len(problem.leaf_names))
    heading = Text("All given clusters in the new one") if rule.leaves else Text("All points of the new cluster")
    columns = [
        Column("members", heading, PointSet(problem.leaf_names)),
        Column("height", Text("Similarity") if rule.is_similarity else Text("Height"), NUMBER),
    ]
    merges, heights = [], []

    for s in range(1, problem.merge_count + 1):
        title = Text("Merge {merge}", merge=s)
        sheet.add_section(title)
        table = sheet.add_table("merges", title, Text("Merge"), build_named_rows([str(s)]), columns)
        members = sheet.add_choice(
            "members",
            table.select_cells("members"),
            Method(linkage.find_closest_pairs, clusters, matrix, rule.is_similarity),
            number=s,
            is_usable=Method(linkage.is_merge, clusters),
            mistakes=mistakes.list_merge_mistakes(rule, clusters, matrix),
            working=Method(wording.explain_merge, problem, clusters, matrix),
        )
        entry = sheet.derive_value(linkage.get_merge_height, clusters, matrix, members)
        height = sheet.add_numbers(
            "heights",
            table.select_cells("height"),
            Method(float, entry),
            number=s,
            mistakes=mistakes.list_height_mistakes(rule, clusters, problem.matrix, members),
            working=Method(wording.explain_height, problem, clusters, members),
            min_value=min_value,
        )
        merges.append(members)
        heights.append(height)
        if s == problem.merge_count:
            break
        rows = sheet.derive_value(linkage.get_merging_rows, clusters, matrix, members)
        sizes = sheet.derive_value(linkage.get_merge_sizes, clusters, members, rule)
        row = sheet.add_numbers(
            "updates",
            _add_update_table(problem, sheet, s),
            Monotone(linkage.combine_rows, rows, entry, sizes, rule),
            number=s,
            alternatives=[
                *routes.list_matrix_routes(problem, rows, entry, height, sizes),
                *routes.list_point_routes(problem, clusters, distances, centres, members, sizes),
            ],
            mistakes=mistakes.list_update_mistakes(rule, clusters, matrix, problem.matrix, members),
            working=Method(wording.explain_update, problem, clusters, matrix, members),
            min_value=min_value,
        )
        matrix = sheet.derive_value(linkage.build_merged_matrix, clusters, matrix, members, row)
        clusters = sheet.derive_value(linkage.merge_clusters, clusters, members)

    tree = sheet.derive_value(lambda *members: members, *merges)
    return tree, sheet.derive_value(lambda *heights: np.array(heights), *heights)


def _add_update_table(problem: MergingProblem, sheet: Sheet, s: int) -> Cells:
    """Add the table of linkages from the cluster of merge number `s` to the others, and return its cells."""
    rows = [Row(str(i), Text("Other cluster {i}", i=i)) for i in range(1, len(problem.leaf_names) - s)]
    column = Column("distance", Text("Similarity") if problem.rule.is_similarity else Text("Distance"), NUMBER)
    remaining = RemainingGroups(problem.leaf_names, [f"merges.{previous}.members" for previous in range(1, s + 1)])
    title = Text("Update after merge {merge}", merge=s)
    table = sheet.add_table(f"update{s}", title, Text("From the new cluster to"), rows, [column], remaining)
    return table.select_cells()
