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

# The centroids start at 5 and 7.
LINE = {"points": {"A": 1, "B": 9, "C": 2, "D": 12}, "clusters": [["A", "B"], ["C", "D"]]}


def build_incremental(**fields):
    return build_problem("kmeans-incremental", **(LINE | fields))


def get_column(answers, suffix):
    return [value for cell, value in answers.items() if cell.endswith(suffix)]


def solve_manually(instance, variation=""):
    """A Manhattan sheet in plain Python, updating each centroid from its rounded self."""
    points, answers = instance.points, {}
    weight = {name: 1 if variation == "weights-ignored" else (instance.weights or {}).get(name, 1) for name in points}
    members = [set(names) for names in instance.clusters]

    def sum_weights(j):
        return sum(weight[name] for name in members[j])

    def compute_mean(j):
        divisor = len(members[j]) if variation == "count-for-weight" else sum_weights(j)
        return [round(sum(weight[name] * points[name][axis] for name in members[j]) / divisor, 2) for axis in (0, 1)]

    def shift_centroid(j, name, w):
        pairs = zip(centroids[j], points[name], strict=True)
        return (
            compute_mean(j)
            if variation
            else [round(((sum_weights(j) - w) * c + w * x) / sum_weights(j), 2) for c, x in pairs]
        )

    def write_centroids(v):
        answers.update(
            {f"centroids{v}.c{j}.{a}": c[index] for j, c in enumerate(centroids, 1) for index, a in enumerate("xy")}
        )

    centroids = [compute_mean(j) for j in range(instance.k)]
    start = list(centroids)
    write_centroids(0)
    for v, name in enumerate(instance.order, 1):
        x, y = points[name]
        row = [round(abs(x - cx) + abs(y - cy), 2) for cx, cy in (start if variation == "old-centroids" else centroids)]
        source = next(j for j, names in enumerate(members) if name in names)
        target = row.index(min(row)) if len(members[source]) > 1 else source
        if target != source:
            members[source].remove(name)
            members[target].add(name)
            halfway = [round((c + p) / 2, 2) for c, p in zip(centroids[target], (x, y), strict=True)]
            centroids[target] = (
                halfway if variation == "midpoint-for-mean" else shift_centroid(target, name, weight[name])
            )
            if variation != "point-not-removed":
                centroids[source] = shift_centroid(source, name, -weight[name])
        answers |= {f"visit{v}.{name}.d{j}": d for j, d in enumerate(row, 1)} | {f"visit{v}.{name}.cluster": target + 1}
        write_centroids(v)
    return answers | {f"final.c{j}.members": sorted(names) for j, names in enumerate(members, 1)}


def test_a_visit_changes_two_centroids_or_none():
    answers = solve(build_incremental()).answers
    assert get_column(answers, ".cluster") == [1, 2, 1, 2]
    assert get_column(answers, "c1.x") == pytest.approx([5, 5, 1, 1.5, 1.5])
    assert get_column(answers, "c2.x") == pytest.approx([7, 7, 23 / 3, 10.5, 10.5])
    assert get_column(answers, ".members") == [["A", "C"], ["B", "D"]]


def test_weights_pull_the_centroids():
    answers = solve(build_incremental(weights={"B": 3}, order=["C"])).answers
    assert get_column(answers, ".x") == pytest.approx([7, 7, 6, 12])


def test_the_second_order_starts_afresh():
    answers = solve(build_incremental(order=["B"], second_order=["C"])).answers
    assert (answers["second_visit1.C.d1"], answers["second_visit1.C.d2"]) == (3, 5)
    assert (answers["final.c1.members"], answers["second_final.c1.members"]) == (["A"], ["A", "B", "C"])


def test_either_side_of_a_tie_is_correct():
    instance = build_incremental(weights={"B": 3}, order=["C"])
    stays = {"visit1.C.cluster": "2", "centroids1.c1.x": "7", "centroids1.c2.x": "7"}
    assert not get_incorrect_cells(
        grade(instance, get_correct_answers(instance) | stays | {"final.c1.members": "A B", "final.c2.members": "C D"})
    )


def test_a_wrong_centroid_is_copied_and_updated_at_no_further_cost():
    instance = build_incremental(order=["A", "B"])
    incorrect_answers = {"centroids0.c2.x": "8", "visit1.A.d2": "7", "centroids1.c2.x": "8", "visit2.B.d2": "1"}
    for updated in ("8.33", "7.67"):  # from the wrong centroid, or from the points
        assert list_uncredited_cells(
            grade(instance, get_correct_answers(instance) | incorrect_answers | {"centroids2.c2.x": updated})
        ) == ["centroids0.c2.x"]


def test_emptying_a_cluster_is_wrong_and_is_not_followed():
    instance = build_incremental(order=["B", "A"])
    assert get_incorrect_cells(grade(instance, get_correct_answers(instance) | {"visit2.A.cluster": "2"})) == {
        "visit2.A.cluster": "wrong"
    }


@pytest.mark.parametrize("settings", [{}, {"weighted": True}, {"k": 3, "n": 12}])
def test_updating_rounded_centroids_is_correct(settings):
    for instance in generate_many("kmeans-incremental", "paper", 25, settings):
        assert not get_incorrect_cells(grade(instance, solve_manually(instance)))


@pytest.mark.parametrize(
    "mistake", ["old-centroids", "point-not-removed", "midpoint-for-mean", "weights-ignored", "count-for-weight"]
)
def test_a_mistake_made_by_hand_is_diagnosed(mistake):
    for instance in generate_many("kmeans-incremental", "mistakes", 10, {"weighted": "weight" in mistake}):
        assert get_mistake_ids(grade(instance, solve_manually(instance, mistake))) == {mistake}


@pytest.mark.parametrize(("settings", "moves"), [({}, 3), ({"moves": 2}, 2), ({"n": 80}, 39)])
def test_every_student_moves_as_many_points(settings, moves):
    for instance in generate_many("kmeans-incremental", "promise", 5, settings):
        final = get_column(solve(instance).answers, ".members")
        assert (
            sum(len(set(after) - set(before)) for before, after in zip(instance.clusters, final, strict=True)) == moves
        )


def test_two_generated_orders_end_with_other_groups():
    for instance in generate_many("kmeans-incremental", "orders", 20, preset="hard"):
        final = get_column(solve(instance).answers, ".members")
        assert sorted(final[:2]) != sorted(final[2:])


def test_own_points_are_used_whole():
    assert generate("kmeans-incremental", 1, {"points": CLASSROOM["points"]}).points == CLASSROOM["points"]


@pytest.mark.parametrize(
    ("fields", "clusters"),
    [
        ({"clusters": [list("ABCD")]}, [1, 1, 1, 1]),
        ({"clusters": [[name] for name in "ABCD"]}, [1, 2, 3, 4]),
        ({"points": dict.fromkeys("ABCD", 3)}, [1, 1, 1, 2]),
    ],
)
def test_degenerate_data_is_marked(fields, clusters):
    instance = build_incremental(**fields)
    assert get_column(solve(instance).answers, ".cluster") == clusters
    assert grade(instance, get_correct_answers(instance)).score == 1


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"order": ["A", "Z"]}, "order: unknown point 'Z'"),
        ({"weights": {"Z": 1}}, "weights: unknown point 'Z'"),
        ({"weights": {"A": 0}}, "weights.A: must be at least"),
        ({"clusters": [list("ABCD"), []]}, "this list is empty"),
        ({"points": {"A": 1, "B": -1, "C": 2, "D": 3}, "metric": "cosine"}, "zero vector"),
    ],
)
def test_a_bad_problem_is_rejected(fields, message):
    with pytest.raises(InputError, match=message):
        build_incremental(**fields)
