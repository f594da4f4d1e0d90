"""Divisive clustering by a minimum spanning tree, grown by Prim's algorithm from the first point.

An edge is its two points, ascending. Connected components are sorted by their first points, so the first component is
the tree so far.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import reduce
from itertools import combinations

import numpy as np

from reference.arrays import Floats, Group, compute_tolerance, is_minimum
from reference.linkage import Clusters, build_singletons, find_merging_indices, list_tied_pairs, merge_clusters


def find_shortest_edges(distances: Floats, starts: Sequence[int], ends: Sequence[int]) -> list[Group]:
    """Return the shortest edges from a point in `starts` to a point in `ends`, including ties."""
    start_points, end_points = np.asarray(starts), np.asarray(ends)
    lengths = distances.take(start_points, axis=0).take(end_points, axis=1)
    rows, columns = is_minimum(lengths.ravel()).reshape(lengths.shape).nonzero()
    rows, columns = start_points[rows], end_points[columns]
    edge_codes = np.minimum(rows, columns) * len(distances) + np.maximum(rows, columns)
    return list_tied_pairs(*np.divmod(np.sort(edge_codes), len(distances)))


def list_unreached_points(components: Clusters) -> list[int]:
    """Return the points that are not in the tree yet."""
    return [point for component in components[1:] for point in component]


def find_next_edges(distances: Floats, components: Clusters) -> list[Group]:
    """Return the edges that Prim's algorithm may add next, including ties."""
    return find_shortest_edges(distances, components[0], list_unreached_points(components))


def is_bridge(edge: Group, components: Clusters) -> bool:
    """Return whether `edge` is two points in different `components`."""
    return len(edge) == len(find_merging_indices(components, edge)) == 2


def join_components(components: Clusters, edge: Group) -> Clusters:
    """Return `components` with the two that `edge` connects merged."""
    first, second = find_merging_indices(components, edge)
    return merge_clusters(components, tuple(sorted(components[first] + components[second])))


def iter_tree_edges(distances: Floats) -> Iterator[tuple[Group, Clusters]]:
    """Yield each edge with the components before it is added. A tie goes to the first edge."""
    components = build_singletons(len(distances))
    while len(components) > 1:
        edge = find_next_edges(distances, components)[0]
        yield edge, components
        components = join_components(components, edge)


def iter_longest_edge_sets(lengths: Floats, count: int) -> Iterator[Group]:
    """Yield each set of `count` longest edges, as indices into `lengths`.

    Ties can make the number of sets combinatorially large.
    """
    shortest_cut = np.sort(lengths)[-count] if count else lengths.max() + 1
    tied = np.abs(lengths - shortest_cut) <= compute_tolerance(shortest_cut)
    longer = np.flatnonzero(~tied & (lengths > shortest_cut)).tolist()
    for selected in combinations(np.flatnonzero(tied).tolist(), count - len(longer)):
        yield tuple(sorted((*longer, *selected)))


def cut_tree(tree: Sequence[Group], cut: Iterable[int]) -> Clusters:
    """Return the components that remain after removing the edges of `tree` at the indices in `cut`."""
    removed = set(cut)
    edges = (edge for index, edge in enumerate(tree) if index not in removed)
    return reduce(join_components, edges, build_singletons(len(tree) + 1))
