"""The working and the figures of a merging solution."""

from collections.abc import Sequence

import numpy as np

from exercises.figures.canvas import Figure, get_colour
from exercises.figures.scatter import Scatter, can_plot_points
from exercises.kinds.merge_clusters.problem import MergeClusters
from exercises.notation import format_exact, format_position, format_set, format_sum
from exercises.parts.messages import format_distance
from exercises.text import Label, Text
from reference import linkage
from reference.arrays import Group


def explain_start(index: int, problem: MergeClusters) -> Label:
    """Return the working for cell `index` of the initial triangle of cluster distances."""
    leaves = problem.rule.leaves
    row, column = (int(side[index]) for side in np.tril_indices(len(leaves), -1))
    if problem.uses_centroids:
        return _explain_centroid_link(problem, row, column)
    pair_distances = problem.matrix[np.ix_(leaves[row], leaves[column])]
    if problem.linkage == "average":
        return f"({format_sum(pair_distances.ravel().tolist())}) / {pair_distances.size}"
    is_single = problem.linkage == "single"
    pair = pair_distances.argmin() if is_single else pair_distances.argmax()
    row_member, column_member = divmod(int(pair), pair_distances.shape[1])
    first, other = leaves[row][row_member], leaves[column][column_member]
    if (points := problem.coordinates) is None:
        formula = format_exact(pair_distances[row_member, column_member])
    else:
        formula = format_distance(points[first], points[other], problem.metric)
    values = {"one": problem.names[first], "other": problem.names[other], "formula": formula}
    if is_single:
        return Text("The closest points are {one} and {other}: {formula}", **values)
    return Text("The farthest points are {one} and {other}: {formula}", **values)


def _explain_centroid_link(problem: MergeClusters, row: int, column: int) -> Text:
    """Return the working for the centroid or Ward distance between the initial clusters `row` and `column`."""
    assert problem.centroids is not None
    first, other = problem.centroids[[row, column]]
    formula = format_distance(first, other, "euclidean" if problem.linkage == "centroid" else "squared")
    if problem.linkage == "ward":
        size, other_size = (len(problem.clusters[index]) for index in (row, column))
        formula = f"{size} × {other_size} / {size + other_size} × [{formula}]"
        formula = f"√(2 × {formula})" if problem.ward_height == "scipy" else formula
    values = {"one": format_position(first), "other": format_position(other), "formula": formula}
    return Text("The centroids are {one} and {other}: {formula}", **values)


def explain_final_cluster(leaf: int, problem: MergeClusters, tree: Sequence[Group]) -> Text:
    """Return the working that names the final cluster of the initial cluster `leaf`."""
    cluster = next(cluster for cluster in problem.apply_merges(tree) if leaf in cluster)
    return Text("It ends in {cluster}.", cluster=format_set(cluster, problem.leaf_names))


def plot_initial_clusters(problem: MergeClusters) -> Figure | None:
    """Plot the initial clusters, if the points can be plotted."""
    caption = Text("The given clusters. Dotted lines join each cluster's points to its name.")
    return _plot_clusters(problem, range(len(problem.clusters)), caption)


def plot_merged_clusters(problem: MergeClusters, tree: Sequence[Group]) -> Figure | None:
    """Plot the clusters after the merges of `tree`, if the points can be plotted."""
    final = [label - 1 for label in linkage.label_points(problem.apply_merges(tree))]
    return _plot_clusters(problem, final, Text("The given clusters, with a shape for each final cluster."))


def _plot_clusters(problem: MergeClusters, colors: Sequence[int], caption: Text) -> Figure | None:
    """Plot the initial clusters. `colors` has the index of each one's colour and marker."""
    points = problem.coordinates
    if points is None or problem.centroids is None or not can_plot_points(points):
        return None
    plot = Scatter(points)
    for leaf, members in enumerate(problem.rule.leaves):
        center, color = plot.locate_point(problem.centroids[leaf]), get_colour(colors[leaf])
        plot.add_lines([(plot.locate_point(points[point]), center) for point in members], color, 1, "2 3")
        plot.add_label(center, problem.leaf_names[leaf], color, gap=2)
    plot.add_points(points, problem.names, [colors[label] for label in problem.labels])
    return plot.render_figure(caption)
