import math
from itertools import combinations
from statistics import mean

import numpy as np
import pytest
from sklearn.cluster import KMeans

from exercises import InputError, generate, generate_many, grade, solve
from tests.support.helpers import (
    build_problem,
    get_correct_answers,
    get_incorrect_cells,
    get_mistake_ids,
    list_uncredited_cells,
)

POINTS = {"A": [1, 1], "B": [3, 1], "C": [6, 1], "D": [8, 1], "E": [10, 1], "F": [1, 6], "G": [5, 6], "H": [7, 6]}
CLUSTERS = [["A", "B"], ["C", "D", "E"], ["F"], ["G", "H"]]
START = ["start.c2.c1", "start.c3.c1", "start.c3.c2", "start.c4.c1", "start.c4.c2", "start.c4.c3"]


def build_merge_problem(**fields):
    return build_problem("merge-clusters", **{"points": POINTS, "clusters": CLUSTERS, "k": 2} | fields)


def make_linkage(combine, measure=math.dist):
    return lambda first, second: combine([round(measure(p, q), 2) for p in first for q in second])


def compute_centroid_distance(first, second):
    return round(math.dist(*(np.mean(points, axis=0).round(2) for points in (first, second))), 2)


def compute_ward(first, second):
    return len(first) * len(second) / (len(first) + len(second)) * compute_centroid_distance(first, second) ** 2


MANUAL_LINKAGES = {
    "single": make_linkage(min),
    "complete": make_linkage(max),
    "average": make_linkage(mean),
    "centroid": compute_centroid_distance,
    "ward": compute_ward,
}


def solve_manually(instance, link):
    """A student who works every value from the points, rounding on the way."""

    def compute_linkage(*pair):
        return round(
            link(*([instance.points[p] for j in group for p in instance.clusters[j - 1]] for group in pair)), 2
        )

    groups = [(j,) for j in range(1, len(instance.clusters) + 1)]
    sheet = {
        f"start.c{second[0]}.c{first[0]}": compute_linkage(first, second) for first, second in combinations(groups, 2)
    }
    for s in range(1, len(instance.clusters) - instance.k + 1):
        pair = min(combinations(groups, 2), key=lambda pair: compute_linkage(*pair))
        new, rest = tuple(sorted(pair[0] + pair[1])), [group for group in groups if group not in pair]
        sheet |= {f"merges.{s}.members": [f"c{j}" for j in new], f"merges.{s}.height": compute_linkage(*pair)}
        groups = sorted([new, *rest])
        if len(groups) > instance.k:
            sheet |= {f"update{s}.{i}.distance": compute_linkage(new, second) for i, second in enumerate(rest, 1)}
    return sheet | {f"final.c{j}.cluster": number for number, group in enumerate(groups[::-1], 1) for j in group}


def test_the_key_of_a_small_example():
    key = solve(build_merge_problem(metric="manhattan")).answers
    assert key == dict(zip(START, [3, 5, 10, 7, 6, 4], strict=True)) | {
        "merges.1.members": ["c1", "c2"],
        "merges.1.height": 3,
        "update1.1.distance": 5,
        "update1.2.distance": 6,
        "merges.2.members": ["c3", "c4"],
        "merges.2.height": 4,
        "final.c1.cluster": 1,
        "final.c2.cluster": 1,
        "final.c3.cluster": 2,
        "final.c4.cluster": 2,
    }


def test_group_average_weights_each_cluster_by_its_points():
    instance = build_merge_problem(metric="manhattan", linkage="average")
    key = solve(instance).answers
    assert [key["update1.1.distance"], key["update1.2.distance"]] == pytest.approx([(6 + 2 * 9) / 3, 80 / 9])
    plain_means = {"update1.1.distance": "7.5", "update1.2.distance": "9.67"}
    assert get_mistake_ids(grade(instance, get_correct_answers(instance) | plain_means)) == {"unweighted-sizes"}


@pytest.mark.parametrize("linkage", MANUAL_LINKAGES)
def test_a_student_who_rounds_on_the_way_is_correct(linkage):
    for instance in generate_many("merge-clusters", 1, 15, {"linkage": linkage}):
        assert not get_incorrect_cells(grade(instance, solve_manually(instance, MANUAL_LINKAGES[linkage])))


def test_an_error_that_changes_the_merges_costs_one_cell():
    instance = build_merge_problem(metric="manhattan")
    with_error = {"start.c3.c1": "2", "merges.1.members": "c1 c3", "merges.1.height": "2", "update1.1.distance": "3"}
    with_error |= {"update1.2.distance": "4", "merges.2.members": "c1 c2 c3", "merges.2.height": "3"}
    assert list_uncredited_cells(
        grade(instance, get_correct_answers(instance) | with_error | {"final.c3.cluster": "1"})
    ) == ["start.c3.c1"]


@pytest.mark.parametrize(("members", "labels"), [("c1 c2", "112"), ("c2 c3", "122")])
def test_either_side_of_a_tie_is_correct(members, labels):
    instance = build_merge_problem(points={"A": 0, "B": 1, "C": 3, "D": 5}, clusters=[["A", "B"], ["C"], ["D"]])
    final = {f"final.c{j}.cluster": label for j, label in enumerate(labels, 1)}
    assert not get_incorrect_cells(
        grade(instance, get_correct_answers(instance) | {"merges.1.members": members} | final)
    )


@pytest.mark.parametrize(
    ("linkage", "link", "mistake", "variant"),
    [
        ("single", make_linkage(max), "wrong-linkage", "complete"),
        ("single", compute_centroid_distance, "wrong-linkage", "centroid"),
        ("complete", make_linkage(mean), "wrong-linkage", "average"),
        ("single", make_linkage(min, lambda p, q: math.dist(p, q) ** 2), "no-square-root", ""),
        ("single", make_linkage(min, lambda p, q: abs(p[0] - q[0]) + abs(p[1] - q[1])), "wrong-metric", "manhattan"),
        ("ward", lambda first, second: (2 * compute_ward(first, second)) ** 0.5, "ward-scale", ""),
    ],
)
def test_a_systematic_mistake_is_diagnosed(linkage, link, mistake, variant):
    instance = build_merge_problem(linkage=linkage)
    assert {
        (diagnosed.id, diagnosed.variant) for diagnosed in grade(instance, solve_manually(instance, link)).mistakes
    } == {(mistake, variant)}


@pytest.mark.parametrize("shape", ["elongated", "curved", "unequal"])
def test_generated_clusters_are_a_result_of_kmeans_and_merge_into_what_kmeans_would_miss(shape):
    for instance in generate_many("merge-clusters", 2, 6, {"shape": shape}):
        points, labels, key = instance.coordinates, np.array(instance.labels), solve(instance).answers
        assert KMeans(5, init=instance.centroids, n_init=1).fit(points).labels_.tolist() == labels.tolist()
        final = np.array([key[f"final.c{label + 1}.cluster"] for label in labels])
        sse = sum(points[final == j].var(axis=0).sum() * (final == j).sum() for j in (1, 2))
        assert KMeans(2, n_init=20, random_state=0).fit(points).inertia_ < sse - 1e-6
        assert len(set(map(tuple, points.tolist()))) == 15
        assert set(points.ravel()) <= set(range(1, 21))


@pytest.mark.parametrize("ties", [False, True])
def test_a_merge_ties_only_when_asked_to(ties):
    for instance in generate_many("merge-clusters", 3, 15, {"ties": ties}):
        assert any(len(step.method()) > 1 for step in solve(instance).sheet.steps if step.name == "members") == ties


def test_kmeans_is_run_on_own_points():
    instance = generate("merge-clusters", 1, {"points": POINTS, "start": 4})
    assert instance.points == POINTS
    assert KMeans(4, init=instance.centroids, n_init=1).fit(instance.coordinates).labels_.tolist() == list(
        instance.labels
    )


@pytest.mark.parametrize(
    "fields",
    [
        {"k": 1, "linkage": "ward"},
        {"points": dict.fromkeys(POINTS, (2, 2)), "linkage": "centroid"},
        {"clusters": [[name] for name in POINTS]},
        {"points": None, "distances": {"A": [], "B": [1], "C": [9, 2]}, "clusters": [["A", "C"], ["B"]], "k": 1},
    ],
)
def test_degenerate_data_ends_in_k_clusters(fields):
    instance = build_merge_problem(**fields)
    key = get_correct_answers(instance)
    assert len({value for cell, value in key.items() if cell.startswith("final")}) == instance.k
    assert grade(instance, key).score == 1


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"k": 4}, "less than the number of clusters"),
        ({"clusters": [list(POINTS)], "k": 1}, "less than the number of clusters"),
        ({"clusters": CLUSTERS[:3]}, "'G' is left out"),
        ({"linkage": "weighted"}, "linkage: must be"),
        ({"linkage": "ward", "metric": "manhattan"}, "needs Euclidean"),
        ({"points": POINTS | {"A": [0, 0]}, "metric": "cosine"}, "zero vector"),
        ({"clusters": [["A"]] * 100}, "at most 30, got 100"),
    ],
)
def test_what_cannot_be_worked_is_rejected(fields, message):
    with pytest.raises(InputError, match=message):
        build_merge_problem(**fields)


def test_ten_times_the_points_work_and_impossible_settings_end():
    instance = generate("merge-clusters", 1, {"n": 150})
    assert grade(instance, solve_manually(instance, make_linkage(min))).score == 1
    with pytest.raises(InputError, match="only 9 different points"):
        generate("merge-clusters", 1, {"n": 15, "grid": 3})
