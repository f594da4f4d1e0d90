import numpy as np
import pytest
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.sparse.csgraph import minimum_spanning_tree
from scipy.spatial.distance import pdist, squareform
from sklearn.metrics import adjusted_rand_score

from reference import mst
from reference.linkage import build_singletons, label_points


def build_random_tree(seed):
    condensed = pdist(np.random.default_rng(seed).random((12, 3)))
    matrix = squareform(condensed)
    return condensed, matrix, [edge for edge, _ in mst.iter_tree_edges(matrix)]


@pytest.mark.parametrize("seed", range(20))
def test_the_tree_is_scipys_and_grows_from_the_first_point(seed):
    _, matrix, tree = build_random_tree(seed)
    assert set(tree) == {tuple(sorted(edge)) for edge in np.argwhere(minimum_spanning_tree(matrix).toarray()).tolist()}
    for step in range(1, 12):
        assert len({0}.union(*tree[:step])) == step + 1


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize("k", [1, 2, 5, 12])
def test_cutting_the_longest_edges_gives_single_linkage(seed, k):
    condensed, matrix, tree = build_random_tree(seed)
    (cut,) = mst.iter_longest_edge_sets(np.array([matrix[edge] for edge in tree]), k - 1)
    expected = fcluster(linkage(condensed, "single"), k, "maxclust")
    assert adjusted_rand_score(label_points(mst.cut_tree(tree, cut)), expected) == 1


def test_tied_edges_are_all_kept():
    matrix = squareform([0.3, 0.1 + 0.2, 1])
    assert mst.find_next_edges(matrix, build_singletons(3)) == [(0, 1), (0, 2)]


def test_a_longer_edge_is_in_every_cut_and_equal_ones_take_turns():
    assert list(mst.iter_longest_edge_sets(np.array([0.3, 5, 0.1 + 0.2, 0.1]), 2)) == [(0, 1), (1, 2)]


def test_a_bridge_is_two_points_of_different_pieces():
    components = ((0, 1), (2,), (3,))
    edges = [(1, 2), (2, 3), (0, 1), (2,), (0, 1, 2), ()]
    assert [edge for edge in edges if mst.is_bridge(edge, components)] == [(1, 2), (2, 3)]
