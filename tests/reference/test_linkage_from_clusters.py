import numpy as np
import pytest
from scipy.cluster import hierarchy
from scipy.spatial.distance import cdist

from reference import linkage


@pytest.mark.parametrize("name", ["single", "complete", "average", "centroid", "ward"])
@pytest.mark.parametrize("seed", range(6))
def test_starting_from_the_middle_of_scipys_tree_gives_the_rest_of_it(name, seed):
    points = np.random.default_rng(seed).random((14, 2))
    tree = hierarchy.linkage(points, name)
    nodes = [(point,) for point in range(14)]
    for left, right in tree[:, :2].astype(int):
        nodes.append(tuple(sorted(nodes[left] + nodes[right])))
    leaves = tuple(node for index, node in enumerate(nodes[: 14 + 8]) if index not in tree[:8, :2])

    rule = linkage.Linkage(name, ward_height="scipy", leaves=leaves)
    merges = list(linkage.iter_merges(cdist(points, points), rule))
    assert [rule.list_points(merge.members) for merge in merges] == nodes[14 + 8 :]
    assert [merge.height for merge in merges] == pytest.approx(tree[8:, 2])


def test_a_triangle_is_read_row_by_row():
    assert linkage.build_symmetric_matrix(np.array([1.0, 2, 3])).tolist() == [[0, 1, 2], [1, 0, 3], [2, 3, 0]]
