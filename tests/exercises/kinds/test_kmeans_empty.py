from math import dist
from statistics import mean

import pytest

from exercises import generate, generate_many, grade, solve
from exercises.errors import InputError
from tests.support.helpers import (
    CLASSROOM,
    build_problem,
    get_correct_answers,
    get_incorrect_cells,
    get_mistake_ids,
    list_uncredited_cells,
)

# c2 draws nobody. c1 moves to 3, with errors 4, 1, 9; c3 to 22.5, with errors 6.25, 2.25, 2.25, 6.25.
LINE = {"points": dict(zip("ABCDEFG", [1, 2, 6, 20, 21, 24, 25], strict=True)), "centroids": [2, 13, 22]}


def build_empty_cluster_problem(**fields):
    return build_problem("kmeans-empty", **(LINE | fields))


def solve_manually(
    instance, error=lambda p, new, old: sum(round((a - b) ** 2, 2) for a, b in zip(p, new, strict=True)), **variations
):
    """The repairs in plain Python, carrying rounded values. The round before them is the key's."""
    key, points = solve(instance).answers, instance.points
    answers = {cell: value for cell, value in key.items() if cell.startswith("round1")}
    cluster = {name: key[f"round1.{name}.cluster"] for name in points}
    old = centroids = dict(enumerate(instance.centroids, 1))

    def move_centroids(table, stale=None):
        moved = dict(centroids)
        for j in set(cluster.values()) - {stale}:
            moved[j] = [round(mean(p[axis] for name, p in points.items() if cluster[name] == j), 2) for axis in (0, 1)]
        answers.update({f"{table}.c{j}.{axis}": v for j, c in moved.items() for axis, v in zip("xy", c, strict=True)})
        return centroids, moved

    old, centroids = move_centroids("centroids1")
    for i, target in enumerate(sorted(centroids.keys() - cluster.values(), reverse=True), 1):
        errors = {name: round(error(p, centroids[cluster[name]], old[cluster[name]]), 2) for name, p in points.items()}
        sse = {j: round(sum(e for name, e in errors.items() if cluster[name] == j), 2) for j in centroids}
        worst = max(sse, key=sse.get)
        anywhere = variations.get("repair", instance.repair) == "farthest-point"
        point = max((name for name in points if anywhere or cluster[name] == worst), key=errors.get)
        answers |= {f"errors{i}.{name}.error": e for name, e in errors.items()}
        answers |= {f"repair{i}.point": point, f"repair{i}.empty": target}
        if instance.repair == "largest-cluster":
            answers |= {f"sse{i}.c{j}.sse": value for j, value in sse.items()} | {f"repair{i}.largest": worst}
        source, cluster[point] = cluster[point], target
        old, centroids = move_centroids(f"repaired{i}", source if variations.get("keeps_point") else None)
    return answers


def test_the_farthest_point_moves():
    answers = solve(build_empty_cluster_problem()).answers
    assert [answers[f"errors1.{name}.error"] for name in "ABCDEFG"] == [4, 1, 9, 6.25, 2.25, 2.25, 6.25]
    assert (answers["repair1.point"], answers["repair1.empty"]) == ("C", 2)
    assert [answers[f"repaired1.c{j}.x"] for j in (1, 2, 3)] == [1.5, 6, 22.5]


def test_the_largest_cluster_gives_up_either_of_its_tied_points():
    instance = build_empty_cluster_problem(repair="largest-cluster")
    key = get_correct_answers(instance)
    assert [float(key[f"sse1.c{j}.sse"]) for j in (1, 2, 3)] == [14, 0, 17]
    assert (key["repair1.largest"], key["repair1.point"]) == ("3", "D")
    assert not get_incorrect_cells(
        grade(instance, key | {"repair1.point": "g", "repaired1.c2.x": "25", "repaired1.c3.x": "21.67"})
    )


def test_the_sheet_runs_to_the_round_that_empties_a_cluster():
    points = dict(zip("ABCDEF", [6.5, 9, 10, 15, 16, 18.5], strict=True))
    answers = solve(build_empty_cluster_problem(points=points, centroids=[6.8, 13, 18])).answers
    assert [answers[f"round1.{name}.cluster"] for name in points] == [1, 1, 2, 2, 3, 3]
    assert [answers[f"round2.{name}.cluster"] for name in points] == [1, 1, 1, 3, 3, 3]
    assert answers["repair1.point"] in "AF"


def test_a_wrong_point_costs_one_cell():
    incorrect_answers = {"repair1.point": "A", "repaired1.c1.x": "4", "repaired1.c2.x": "1"}
    assert list_uncredited_cells(
        grade(build_empty_cluster_problem(), get_correct_answers(build_empty_cluster_problem()) | incorrect_answers)
    ) == ["repair1.point"]


def test_a_wrong_centroid_may_be_copied_past_the_repair():
    errors = {f"errors1.{name}.error": value for name, value in zip("DEFG", [5.76, 1.96, 2.56, 6.76], strict=True)}
    incorrect_answers = {"centroids1.c3.x": "22.4", "repaired1.c3.x": "22.4", **errors}
    assert list_uncredited_cells(
        grade(build_empty_cluster_problem(), get_correct_answers(build_empty_cluster_problem()) | incorrect_answers)
    ) == ["centroids1.c3.x"]


@pytest.mark.parametrize("answers", ["A C", "none", "Z", "3"])
def test_anything_but_one_point_is_unreadable(answers):
    assert get_incorrect_cells(
        grade(
            build_empty_cluster_problem(),
            get_correct_answers(build_empty_cluster_problem()) | {"repair1.point": answers},
        )
    ) == {"repair1.point": "unreadable"}


@pytest.mark.parametrize("preset", ["easy", "standard", "hard"])
def test_rounding_each_square_or_squaring_a_rounded_distance_is_correct(preset):
    for instance in generate_many("kmeans-empty", "paper", 15, preset=preset):
        assert not get_incorrect_cells(grade(instance, solve_manually(instance)))
        assert not get_incorrect_cells(
            grade(instance, solve_manually(instance, lambda p, new, old: round(dist(p, new), 2) ** 2))
        )


@pytest.mark.parametrize(
    ("mistake", "repair", "variation"),
    [
        ("not-squared", "farthest-point", {"error": lambda p, new, old: dist(p, new)}),
        ("old-centroids", "farthest-point", {"error": lambda p, new, old: dist(p, old) ** 2}),
        ("point-not-removed", "farthest-point", {"keeps_point": True}),
        ("wrong-repair", "farthest-point", {"repair": "largest-cluster"}),
        ("wrong-repair", "largest-cluster", {"repair": "farthest-point"}),
    ],
)
def test_a_mistake_made_by_hand_is_diagnosed(mistake, repair, variation):
    for instance in generate_many("kmeans-empty", "mistakes", 10, {"repair": repair}):
        assert get_mistake_ids(grade(instance, solve_manually(instance, **variation))) == {mistake}


@pytest.mark.parametrize("settings", [{}, {"k": 4, "empty": 2}, {"n": 80}, {"metric": "cosine", "decimals": 4}])
def test_a_generated_round_leaves_as_many_clusters_empty_as_asked(settings):
    for instance in generate_many("kmeans-empty", "promise", 10, settings):
        used = {value for cell, value in solve(instance).answers.items() if cell.endswith(".cluster")}
        assert instance.k - len(used) == settings.get("empty", 1)


@pytest.mark.parametrize("points", [CLASSROOM["points"], {"a": 0.1, "b": 0.2, "c": 0.4, "d": 0.5}])
def test_own_points_are_used_whole(points):
    instance = generate("kmeans-empty", 1, {"points": points})
    assert (instance.names, instance.empty_round) == (list(points), (1, 1))


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"centroids": [2, 22]}, "no round leaves a cluster empty"),
        ({"centroids": [2]}, "no round leaves a cluster empty"),
        ({"centroids": [2, 2, 22]}, "a tie may decide"),
        ({"centroids": [2, 10, 22]}, "a tie may decide"),
        ({"points": {"A": 1, "B": 1, "C": 1}}, "too few different points"),
        ({"centroids": [2, [13, 1], 22]}, r"centroids\[2\]: the number of coordinates"),
        ({"centroids": [2, 0, 22], "metric": "cosine"}, "zero vector"),
    ],
)
def test_a_problem_with_no_sure_empty_cluster_is_rejected(fields, message):
    with pytest.raises(InputError, match=message):
        build_empty_cluster_problem(**fields)


def test_settings_must_leave_two_clusters_with_points():
    with pytest.raises(InputError, match="k: must be at least 4"):
        generate("kmeans-empty", 1, {"k": 3, "empty": 2})
