"""The linkage sheet: for each merge its members, its height and the new row of the matrix; then the cut."""

from collections.abc import Sequence

from exercises.formats import FreeCluster
from exercises.kinds.agglomerative import explanations
from exercises.kinds.agglomerative.problem import Agglomerative, Cut
from exercises.parts.linkage_steps import add_point_distances, walk_merges
from exercises.parts.messages import CLUSTER, POINT
from exercises.sheet import Sheet
from exercises.steps import Method, StepOutput
from exercises.tables import Column, build_named_rows
from exercises.text import Text
from reference import linkage
from reference.arrays import Floats, Group


def walk_problem(problem: Agglomerative, sheet: Sheet) -> None:
    """Declare the tables and steps of `problem` on `sheet`."""
    matrix = distances = add_point_distances(problem, sheet)
    if problem.linkage == "ward":  # its first matrix has no cells either, and may be rounded
        matrix = sheet.add_numbers("", None, Method(linkage.build_initial_matrix, distances, problem.rule))
    tree, levels = walk_merges(problem, sheet, matrix, distances, problem.coordinates)
    if problem.cut:
        _add_cut(problem, problem.cut, sheet, tree, levels)
    sheet.add_figure(explanations.plot_dendrogram, problem, tree, levels, compare=True)


def _add_cut(problem: Agglomerative, cut: Cut, sheet: Sheet, tree: StepOutput, levels: StepOutput) -> None:
    """Add the step for each point's cluster at `cut`. `levels` holds the merge heights of `tree`."""
    sheet.add_section(Text("The cut"))
    columns = [Column("cluster", CLUSTER, FreeCluster())]
    table = sheet.add_table("cut", Text("Clusters at the cut"), POINT, build_named_rows(problem.names), columns)
    # A cut by number of clusters does not depend on the heights.
    heights = levels if cut.clusters is None else None
    working = Method(explanations.explain_cut, problem, tree, levels)
    sheet.add_partition("cut", table.select_cells(), Method(_list_cut_labels, problem, tree, heights), working=working)


def _list_cut_labels(problem: Agglomerative, tree: Sequence[Group], heights: Floats | None) -> list[list[int]]:
    """Return each point's cluster label at the cut, as a list of one option."""
    return [[label] for label in linkage.label_points(problem.compute_cut_clusters(tree, heights))]
