import numpy as np
import pytest

from exercises import generate, generate_many, grade, solve
from exercises.catalogue import build_layout
from exercises.errors import InputError
from exercises.presentation.sheet_layout import serialize_sheet
from tests.support.helpers import (
    build_problem,
    get_correct_answers,
    get_incorrect_cells,
    get_mistake_ids,
    list_uncredited_cells,
)


def build_elbow(points, clusterings, **fields):
    """Clusterings are written as "ABC, AB C, A B C"."""
    lists = [[list(cluster) for cluster in clustering.split()] for clustering in clusterings.split(", ")]
    return build_problem("elbow", points=points, clusterings=lists, **fields)


# c1 = ABCDE, c2 = ABC, c3 = DE, c4 = AB, c5 = C, c6 = D and c7 = E.
POINTS = {"A": 0, "B": 1, "C": 5, "D": 15, "E": 19}
LINE = build_elbow(POINTS, "ABCDE, ABC DE, AB C ED, AB C D E")
CENTROIDS, ERRORS, CURVE = [8, 2, 17, 0.5, 5, 15, 19], [292, 14, 8, 0.5, 0, 0, 0], [292, 22, 8.5, 0.5]


def build_answers(centroids=CENTROIDS, errors=ERRORS, curve=CURVE, k=2):
    columns = {"centroids.c{}.x": centroids, "clusters.c{}.sse": errors, "curve.{}.sse": curve}
    answers = {cell.format(row): value for cell, values in columns.items() for row, value in enumerate(values, 1)}
    return answers | {"result.k": k}


def test_a_curve_worked_by_hand_has_each_cluster_once():
    assert solve(LINE).answers == build_answers()


def test_an_error_in_a_shared_cluster_costs_one_cell():
    result = grade(LINE, build_answers(errors=[292, 14, 10, 0.5, 0, 0, 0], curve=[292, 24, 10.5, 0.5]))
    assert list_uncredited_cells(result) == ["clusters.c3.sse"]
    assert get_incorrect_cells(result)["curve.3.sse"] == "follow-through"


def test_the_elbow_follows_the_students_own_curve():
    result = grade(LINE, build_answers(curve=[292, 220, 8.5, 0.5], k=3))
    assert get_incorrect_cells(result) == {"curve.2.sse": "wrong", "result.k": "follow-through"}


def test_distances_may_be_rounded_before_they_are_squared():
    instance = build_elbow({"A": [0, 0], "B": [6, 2], "C": [30, 1]}, "ABC, AB C, A B C")
    # A and B are each √10 = 3.16 from (3, 1), and 2 × 3.16² = 19.97.
    assert (
        grade(instance, get_correct_answers(instance) | {"clusters.c2.sse": "19.97", "curve.2.sse": "19.97"}).score == 1
    )
    assert list_uncredited_cells(grade(instance, get_correct_answers(instance) | {"clusters.c2.sse": "19.8"})) == [
        "clusters.c2.sse"
    ]


@pytest.mark.parametrize(
    ("answers", "mistake"),
    [
        (build_answers([5, 1, 17, 0.5, 5, 15, 19], [337, 17, 8, 0.5, 0, 0, 0], [337, 25, 8.5, 0.5]), "median-for-mean"),
        (build_answers(errors=[36, 6, 4, 1, 0, 0, 0], curve=[36, 10, 5, 1]), "not-squared"),
        (build_answers(errors=[58.4, 4.67, 4, 0.25, 0, 0, 0], curve=[58.4, 8.67, 4.25, 0.25]), "mean-for-sum"),
        (build_answers(curve=[292, 11, 2.83, 0.13]), "mean-of-clusters"),
        (build_answers(k=4), "lowest-sse"),
    ],
)
def test_each_mistake_is_named_and_costs_only_its_own_step(answers, mistake):
    result = grade(LINE, answers)
    assert get_mistake_ids(result) == {mistake}
    assert len({cell.split(".")[0] for cell in list_uncredited_cells(result)}) == 1


def test_the_stated_rule_decides_where_the_two_disagree():
    # The curve is 401.5, 101.5, 1.5, 1, 0.5, 0: second differences 200 and 99.5, depths 219.7 and 239.4.
    points = {"A": 0, "B": 1, "C": 10, "D": 11, "E": 20, "F": 21}
    clusterings = "ABCDEF, ABCD EF, AB CD EF, A B CD EF, A B C D EF, A B C D E F"
    assert solve(build_elbow(points, clusterings)).answers["result.k"] == 2
    assert solve(build_elbow(points, clusterings, bend="chord")).answers["result.k"] == 3


def test_a_curve_need_not_start_at_one_nor_be_nested():
    answers = solve(build_elbow(POINTS, "ABC DE, A BC DE, AB C D E")).answers
    assert [answers[f"curve.{k}.sse"] for k in (2, 3, 4)] == [22, 16, 0.5]
    assert answers["result.k"] == 3


def test_equal_points_tie_at_every_k_but_the_ends():
    instance = build_elbow(dict.fromkeys("ABCD", 3), "ABCD, AB CD, AB C D, A B C D")
    assert [grade(instance, get_correct_answers(instance) | {"result.k": k}).score == 1 for k in "1234"] == [
        False,
        True,
        True,
        False,
    ]


@pytest.mark.parametrize("preset", ["easy", "standard", "hard"])
def test_generated_curves_bend_at_one_k_by_both_rules_and_take_the_same_work(preset):
    problems = list(generate_many("elbow", 1, 60, preset=preset))
    elbows = []
    for instance in problems:
        groups = [
            [np.array([instance.points[name] for name in c]) for c in clusters] for clusters in instance.clusterings
        ]
        curve = np.array([sum(len(group) * group.var(axis=0).sum() for group in each) for each in groups])
        answers = solve(instance).answers
        assert [answers[f"curve.{k}.sse"] for k in instance.ks] == pytest.approx(curve)
        depths = np.interp(instance.ks, [1, len(curve)], curve[[0, -1]]) - curve
        assert answers["result.k"] == depths.argmax() + 1 == np.diff(curve, 2).argmax() + 2
        elbows.append(answers["result.k"])
    assert max(map(elbows.count, elbows)) < 0.7 * len(elbows)
    assert set(elbows) == set(range(2, problems[0].ks[-1]))
    assert len({len(build_layout(instance).required_cells) for instance in problems}) == 1


def test_the_clusterings_are_given_when_only_the_curve_is_asked_for():
    instance = build_elbow(POINTS, "ABCDE, ABC DE, AB C DE", ask=["curve"])
    rows = serialize_sheet(instance)["given"][-1]["rows"]
    assert rows[2]["places"] == [{"text": "c3 = {D, E}, c4 = {A, B}, c5 = {C}"}]


def test_own_points_are_clustered():
    instance = generate("elbow", 1, {"points": POINTS, "max_k": 3})
    assert instance.clusterings[1:] == [[["A", "B", "C"], ["D", "E"]], [["A", "B"], ["C"], ["D", "E"]]]


@pytest.mark.parametrize(
    ("clusterings", "fields", "message"),
    [
        ("ABCDE, ABC DE", {}, "at least three"),
        ("ABCDE, ABC DE, A B C DE", {}, r"clusterings\[3\]: .* one cluster more"),
        ("ABCDE, ABC D, AB C DE", {}, r"clusterings\[2\]: 'E' is left out"),
        ("ABCDE, ABC DE, AB C DE", {"metric": "manhattan"}, "metric"),
        (", ".join(["ABCDE"] * 5000), {}, "clusterings"),
    ],
    ids=["too few", "a k missing", "a point missing", "not Euclidean", "huge"],
)
def test_what_cannot_be_marked_is_rejected(clusterings, fields, message):
    with pytest.raises(InputError, match=message):
        build_elbow(POINTS, clusterings, **fields)


def test_more_clusters_than_points_are_rejected():
    with pytest.raises(InputError, match="max_k"):
        generate("elbow", 1, {"n": 4, "max_k": 5})


def test_eighty_points_are_marked():
    instance = generate("elbow", 1, {"n": 80})
    assert grade(instance, get_correct_answers(instance)).score == 1
