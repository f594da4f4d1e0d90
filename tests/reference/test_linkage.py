import numpy as np
import pytest
from scipy.cluster import hierarchy
from sklearn.metrics import adjusted_rand_score

from exercises import solve
from reference import linkage
from reference.distances import compute_distances
from reference.linkage import Linkage
from tests.support.helpers import build_problem

LINKAGES = ["single", "complete", "average", "weighted", "centroid", "ward"]


def sample_points(seed):
    rng = np.random.default_rng(seed)
    return rng.normal(size=(rng.integers(4, 14), rng.integers(1, 4)))


def solve_agglomerative(points, **fields):
    points_by_name = {str(index): point for index, point in enumerate(points.tolist())}
    return solve(build_problem("agglomerative", points=points_by_name, **fields)).answers


def get_column(answers, name):
    return [value for cell, value in answers.items() if cell.endswith(name)]


@pytest.mark.parametrize("name", LINKAGES)
@pytest.mark.parametrize("seed", range(10))
def test_the_tree_is_scipys(name, seed):
    points = sample_points(seed)
    expected = hierarchy.linkage(points, name)
    members = [{str(index)} for index in range(len(points))]
    for left, right, *_ in expected:
        members.append(members[int(left)] | members[int(right)])
    answers = solve_agglomerative(points, linkage=name, ward_height="scipy")
    assert list(map(set, get_column(answers, ".members"))) == members[len(points) :]
    np.testing.assert_allclose(get_column(answers, ".height"), expected[:, 2], atol=1e-9)


@pytest.mark.parametrize("seed", range(10))
def test_cuts_are_scipys(seed):
    points = sample_points(seed)
    tree = hierarchy.linkage(points, "average")
    for cut, criterion, limit in (("clusters", "maxclust", 3), ("height", "distance", 1.2)):
        actual = get_column(solve_agglomerative(points, linkage="average", cut={cut: limit}), ".cluster")
        assert adjusted_rand_score(actual, hierarchy.fcluster(tree, limit, criterion)) == 1


@pytest.mark.parametrize("seed", range(5))
def test_wards_rises_add_up_to_the_total_sse(seed):
    points = sample_points(seed)
    rises = get_column(solve_agglomerative(points, linkage="ward"), ".height")
    assert sum(rises) == pytest.approx(((points - points.mean(axis=0)) ** 2).sum())


@pytest.mark.parametrize(
    "rule", [Linkage(name) for name in LINKAGES if name != "weighted"] + [Linkage("ward", ward_height="scipy")]
)
def test_an_update_from_the_matrix_is_the_linkage_by_definition(rule):
    points = sample_points(3)
    distances = compute_distances(points, points)
    for merge in linkage.iter_merges(distances, rule):
        by_definition = linkage.compute_row_by_definition(merge.clusters, distances, merge.members, rule)
        np.testing.assert_allclose(merge.row, by_definition, atol=1e-9)
