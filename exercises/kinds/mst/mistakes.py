"""Named mistakes in growing the tree and in cutting it."""

from collections.abc import Sequence

import numpy as np

from exercises.steps import Mistake
from exercises.text import Text
from reference import mst
from reference.arrays import Floats, Group
from reference.linkage import Clusters, label_points

SHORTEST_ANYWHERE = Mistake(
    "shortest-anywhere",
    Text("Shortest edge anywhere"),
    Text("This edge does not touch the tree so far, as in Kruskal's method: take the shortest one that leaves it."),
)
FROM_LAST_POINT = Mistake(
    "from-last-point",
    Text("Only from the last point"),
    Text("This is the shortest edge from the point added last: look at the edges from every point of the tree."),
)
SHORTEST_CUT = Mistake(
    "shortest-cut",
    Text("Shortest edges cut"),
    Text("The shortest edges have been cut: cut the longest, which join the points that are least alike."),
)
ONE_CUT_TOO_MANY = Mistake(
    "one-cut-too-many",
    Text("One cut too many"),
    Text("There is one cluster too many: each cut adds a cluster, so k clusters take k − 1 cuts."),
)
CUT_MISTAKES = (SHORTEST_CUT, ONE_CUT_TOO_MANY)
TREE_MISTAKES = (SHORTEST_ANYWHERE, FROM_LAST_POINT, *CUT_MISTAKES)


def find_shortest_bridges(distances: Floats, components: Clusters) -> list[Group]:
    """Return the shortest edges between any two `components`, as Kruskal's algorithm does."""
    labels, points = np.array(label_points(components)), range(len(distances))
    return mst.find_shortest_edges(np.where(labels[:, None] < labels, distances, np.inf), points, points)


def find_edges_from_last(distances: Floats, components: Clusters, before: Clusters) -> list[Group]:
    """Return the shortest edges from the point that was added since `before`."""
    newest = sorted(set(components[0]) - set(before[0]))
    return mst.find_shortest_edges(distances, newest or components[0], mst.list_unreached_points(components))


def compute_wrong_clusters(mistake: Mistake, tree: Sequence[Group], lengths: Floats, k: int) -> Clusters:
    """Return the clusters that result from `mistake`, one of CUT_MISTAKES."""
    if mistake is SHORTEST_CUT:
        return mst.cut_tree(tree, next(mst.iter_longest_edge_sets(-lengths, k - 1)))
    return mst.cut_tree(tree, next(mst.iter_longest_edge_sets(lengths, min(k, len(tree)))))
