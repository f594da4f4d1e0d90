from statistics import mean, median

import pytest

from exercises import InputError, generate, generate_many, grade, read_problem, solve
from exercises.simulation.invariants import check_settings
from tests.support.helpers import (
    CLASSROOM,
    LECTURER_ANSWERS,
    build_problem,
    get_correct_answers,
    get_incorrect_cells,
    get_mistake_ids,
)

classroom = read_problem(CLASSROOM)


def compute_manhattan(p, c):
    return abs(p[0] - c[0]) + abs(p[1] - c[1])


def compute_euclidean(p, c):
    return ((p[0] - c[0]) ** 2 + (p[1] - c[1]) ** 2) ** 0.5


def solve_manually(
    instance, distance=compute_manhattan, pick=min, centre=lambda values, old: mean(values), swap=False, lag=False
):
    """A student's sheet in plain Python, which shares nothing with the walk."""
    answers, path = {}, [instance["centroids"]]
    for r in range(1, instance["rounds"] + 1):
        clusters = [[] for _ in path[0]]
        for name, point in instance["points"].items():
            row = [round(distance(point, c), 2) for c in path[-2 if lag and r > 1 else -1]]
            answers |= {f"round{r}.{name}.d{j}": d for j, d in enumerate(row, 1)}
            answers[f"round{r}.{name}.cluster"] = row.index(pick(row)) + 1
            clusters[row.index(pick(row))].append(point)
        moved = []
        for j, (members, old) in enumerate(zip(clusters, path[-1], strict=True), 1):
            new = [round(centre([p[axis] for p in members], old[axis]), 2) for axis in (0, 1)] if members else old
            moved.append(new[::-1] if swap else new)
            answers |= {f"centroids{r}.c{j}.x": moved[-1][0], f"centroids{r}.c{j}.y": moved[-1][1]}
        path.append(moved)
    return answers | {"result.converged": "yes" if path[-1] == path[-2] else "no"}


def test_the_classroom_example():
    answers = solve(classroom).answers
    clusters = [[answers[f"round{r}.A{p}.cluster"] for p in range(1, 9)] for r in (1, 2, 3)]
    centroids = [[answers[f"centroids{r}.c{j}.{axis}"] for j in (1, 2, 3) for axis in "xy"] for r in (1, 2, 3)]
    assert clusters == [[1, 3, 2, 2, 2, 2, 3, 2], [1, 3, 2, 2, 2, 2, 3, 1], [1, 3, 2, 1, 2, 2, 3, 1]]
    assert centroids == [[2, 10, 6, 6, 1.5, 3.5], [3, 9.5, 6.5, 5.25, 1.5, 3.5], [11 / 3, 9, 7, 13 / 3, 1.5, 3.5]]
    assert answers["result.converged"] == "no"


def test_without_rounds_it_runs_to_the_round_that_shows_convergence():
    open_ended = read_problem({field: value for field, value in CLASSROOM.items() if field != "rounds"})
    assert (open_ended.round_count, solve(open_ended).answers["result.converged"]) == (4, "yes")


def test_rounding_a_centroid_differently_in_two_rounds_is_not_a_move():
    four_rounds = read_problem(CLASSROOM | {"rounds": 4})
    answers = get_correct_answers(four_rounds) | {
        "centroids3.c1.x": "3.66",
        "centroids4.c1.x": "3.67",
        "result.converged": "no",
    }
    assert get_incorrect_cells(grade(four_rounds, answers)) == {"result.converged": "wrong"}


@pytest.mark.parametrize(
    ("mistake", "variation"),
    [
        ("wrong-metric", {"distance": compute_euclidean}),
        ("no-absolute-value", {"distance": lambda p, c: p[0] - c[0] + p[1] - c[1]}),
        ("old-centroids", {"lag": True}),
        ("farthest-centroid", {"pick": max}),
        ("swapped-coordinates", {"swap": True}),
        ("median-for-mean", {"centre": lambda values, old: median(values)}),
        ("centroid-in-mean", {"centre": lambda values, old: mean([*values, old])}),
        ("wrong-divisor", {"centre": lambda values, old: sum(values) / 8}),
    ],
)
def test_a_mistake_made_by_hand_is_diagnosed(mistake, variation):
    for instance in [classroom, *generate_many("kmeans", "mistakes", 10)]:
        assert get_mistake_ids(grade(instance, solve_manually(instance.as_json(), **variation))) == {mistake}


def test_one_mistake_costs_its_own_cells_and_no_others():
    result = grade(classroom, solve_manually(CLASSROOM, distance=compute_euclidean))
    assert all(mark.credited or mark.mistake for mark in result.cells.values())
    assert all(mark.credited for cell, mark in result.cells.items() if ".d" not in cell)
    assert "Euclidean" in str(result.cells["round1.A1.d2"].message)


def test_no_square_root():
    instance = CLASSROOM | {"metric": "euclidean"}
    squared = solve_manually(instance, distance=lambda p, c: compute_euclidean(p, c) ** 2)
    assert get_mistake_ids(grade(read_problem(instance), squared)) == {"no-square-root"}


def test_renumbered_clusters():
    swapped = {
        cell: {"1": "2", "2": "1"}.get(text, text)
        for cell, text in LECTURER_ANSWERS.items()
        if cell.endswith("cluster")
    }
    assert get_mistake_ids(grade(classroom, LECTURER_ANSWERS | swapped)) == {"renumbered-clusters"}


def test_a_start_from_clusters_first_asks_for_their_means():
    instance = build_problem("kmeans", points={"A": 0, "B": 2, "C": 9}, clusters=[["A"], ["B", "C"]], rounds=1)
    answers = solve(instance).answers
    assert list(answers.items())[:2] == [("centroids0.c1.x", 0), ("centroids0.c2.x", 5.5)]
    assert answers["round1.B.cluster"] == 1


def test_ask_can_name_the_steps_of_single_rounds():
    instance = read_problem(CLASSROOM | {"ask": ["distances1", "distances2", "clusters", "centroids"]})
    required = {
        cell: text for cell, text in LECTURER_ANSWERS.items() if not (cell.startswith("round3") and ".d" in cell)
    }
    del required["result.converged"]
    assert grade(instance, required).score == 1


@pytest.mark.parametrize(
    ("points", "centroids"),
    [
        ([[1, 1], [1, 1], [5, 5]], [[1, 1], [5, 5]]),
        ([[2, 2]] * 4, [[2, 2], [2, 2]]),
        ([[1, 2], [3, 4], [5, 9]], [[0, 0]]),
        ([[1, 2], [3, 4], [5, 9]], [[1, 2], [3, 4], [5, 9]]),
    ],
    ids=["duplicate points", "all points equal", "k = 1", "k = n"],
)
def test_degenerate_data_is_marked(points, centroids):
    instance = {"kind": "kmeans", "metric": "manhattan", "rounds": 2, "centroids": centroids}
    instance["points"] = dict(zip("ABCD", points, strict=False))
    assert get_incorrect_cells(grade(read_problem(instance), solve_manually(instance))) == {}


@pytest.mark.parametrize(
    ("points", "centroids"), [({"A": [0, 0], "B": [1, 2]}, [[1, 1]]), ({"A": [1, 1], "B": [-1, -1]}, [[1, 1]])]
)
def test_a_zero_vector_has_no_cosine(points, centroids):
    with pytest.raises(InputError, match="zero vector"):
        build_problem("kmeans", points=points, centroids=centroids, metric="cosine", rounds=2)


def test_generated_problems_are_like_the_classroom_example_and_free_of_ties():
    converged = []
    for instance in generate_many("kmeans", "promises", 200):
        fields, answers = instance.as_json(), solve(instance).answers
        assert (len(fields["points"]), instance.k, instance.metric, instance.rounds) == (8, 3, "manhattan", 3)
        assert all(value in range(1, 11) for point in fields["points"].values() for value in point)
        assert grade(instance, solve_manually(fields)).score == 1
        for r in (1, 2, 3):
            rows = [sorted(answers[f"round{r}.{name}.d{j}"] for j in (1, 2, 3)) for name in instance.names]
            assert min(second - first for first, second, _ in rows) > 0.05
        assert any(answers[f"round1.{name}.cluster"] != answers[f"round2.{name}.cluster"] for name in instance.names)
        converged.append(answers["result.converged"] == "yes")
    assert 0.35 < mean(converged) < 0.8


def test_ties_can_be_asked_for():
    for instance in generate_many("kmeans", 1, 10, {"ties": True}):
        assert any(len(options) > 1 for step in solve(instance).sheet.steps[1:-1:3] for options in step.method())


def test_an_instructors_points_get_a_start_for_each_student():
    generated = list(generate_many("kmeans", 1, 5, {"points": CLASSROOM["points"]}, preset="easy"))
    assert all(instance.as_json()["points"] == CLASSROOM["points"] for instance in generated)


@pytest.mark.parametrize(
    "settings", [{"rounds": 25}, {"n": 8, "k": 8}, {"n": 8, "grid": 2}, {"n": 200, "k": 20, "rounds": 30}]
)
def test_settings_that_cannot_be_met_end_with_a_message(settings):
    with pytest.raises(InputError):
        generate("kmeans", 1, settings)


def test_asking_for_more_problems_than_exist_reports_it():
    with pytest.raises(InputError, match="only about 6 different"):
        list(generate_many("kmeans", 1, 50, {"points": {"A": 0, "B": 1, "C": 5}, "k": 2, "rounds": 1}))


@pytest.mark.parametrize(
    "settings",
    [{"ties": True}, {"start": "clusters"}, {"metric": "squared"}, {"ask": ["clusters", "centroids"]}],
    ids=str,
)
def test_simulated_students_with_other_settings(settings):
    assert [finding for finding in check_settings("kmeans", "standard", settings, 20, 1) if not finding.passed] == []
