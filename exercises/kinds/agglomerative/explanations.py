"""The cut and the dendrogram of a worked linkage sheet."""

from collections.abc import Sequence

from exercises.figures.canvas import Figure
from exercises.figures.dendrogram import render_dendrogram
from exercises.kinds.agglomerative.problem import Agglomerative
from exercises.notation import format_set
from exercises.text import Text
from reference.arrays import Floats, Group


def explain_cut(point: int, problem: Agglomerative, tree: Sequence[Group], heights: Floats) -> Text:
    """Return the working that names the cluster of `point` at the cut."""
    cluster = next(cluster for cluster in problem.compute_cut_clusters(tree, heights) if point in cluster)
    return Text("At the cut it is in {cluster}.", cluster=format_set(cluster, problem.names))


def plot_dendrogram(problem: Agglomerative, tree: Sequence[Group], heights: Floats) -> Figure:
    """Return the dendrogram of `tree`, with the cut line if `problem` has a cut."""
    is_similarity, levels = problem.rule.is_similarity, heights.tolist()
    base = max(float(problem.matrix.max()), *levels) if is_similarity else min(0, *levels)
    cut = None
    if problem.cut:
        clusters = problem.compute_cut_clusters(tree, heights)
        # Halfway between the last merge made and the next; with no next, a little past the last.
        boundaries = [base, *levels, levels[-1] + (levels[-1] - base) / 5]
        merge_count = len(problem.names) - len(clusters)
        midpoint = sum(boundaries[merge_count : merge_count + 2]) / 2
        cut = (midpoint if problem.cut.height is None else problem.cut.height, clusters)
    return render_dendrogram(problem.names, tree, levels, base=base, downward=is_similarity, cut=cut)
