"""The working and the figure of a spanning tree solution."""

from collections.abc import Sequence

from exercises.figures.canvas import Figure
from exercises.figures.spanning_tree import render_spanning_tree
from exercises.kinds.mst.problem import Mst, list_correct_cuts
from exercises.notation import format_decimal, format_set
from exercises.parts.messages import append_tie_note
from exercises.text import Text, format_list
from reference import mst
from reference.arrays import Floats, Group
from reference.linkage import Clusters

MAX_LISTED_EDGES = 6


def _format_edge(problem: Mst, edge: Group, length: float) -> str:
    first, second = (problem.names[point] for point in edge)
    return f"{first}–{second} ({format_decimal(length, problem.decimals)})"


def explain_edge(_: int, problem: Mst, components: Clusters) -> Text:
    """Return the working that selects the next edge to add to the tree, which is the first of `components`."""
    matrix, tree = problem.matrix, list(components[0])
    shortest = mst.find_next_edges(matrix, components)
    links = [(tree[matrix[tree, point].argmin()], point) for point in mst.list_unreached_points(components)]
    nearest = sorted(links, key=matrix.item)[:MAX_LISTED_EDGES]
    reason = Text(
        "The tree holds {tree}. The nearest outside points are reached by {links}. The shortest is {edges}.",
        tree=format_set(tree, problem.names),
        links=format_list(_format_edge(problem, link, matrix.item(link)) for link in nearest),
        edges=format_list(_format_edge(problem, edge, matrix.item(edge)) for edge in shortest[:MAX_LISTED_EDGES]),
    )
    return append_tie_note(reason, len(shortest) > 1)


def explain_cut(point: int, problem: Mst, tree: Sequence[Group], lengths: Floats, cut: Group) -> Text:
    """Return the working that names the cluster of `point` after `cut`."""
    if not cut:
        return Text("No edge is cut, so all the points are in one cluster.")
    cluster = next(cluster for cluster in mst.cut_tree(tree, cut) if point in cluster)
    reason = Text(
        "Cutting {edges} leaves it in {cluster}.",
        edges=format_list(_format_edge(problem, tree[index], lengths[index]) for index in cut),
        cluster=format_set(cluster, problem.names),
    )
    if len(list_correct_cuts(lengths, problem.k)) > 1:
        return Text("{reason} An equally long edge may be cut instead.", reason=reason)
    return reason


def plot_tree(problem: Mst, tree: Sequence[Group], lengths: Floats, cut: Group) -> Figure:
    """Plot `tree` with its `lengths`, marking the edges in `cut`."""
    labels = [format_decimal(length, problem.decimals) for length in lengths.tolist()]
    return render_spanning_tree(problem.coordinates, problem.names, tree, labels, cut)
