import pytest

from exercises import generate_many, grade, solve
from exercises.simulation.invariants import check_settings
from tests.support.helpers import (
    build_problem,
    get_correct_answers,
    get_incorrect_cells,
    get_mistake_ids,
    list_uncredited_cells,
)

# D is exactly Eps from the core points C and E, and H is alone.
POINTS = {"A": 0, "B": 0.2, "C": 0.4, "D": 1.4, "E": 2.4, "F": 2.6, "G": 2.8, "H": 5}
chain = build_problem("dbscan", points=POINTS, eps=1, min_pts=4)


def build_column(name, values):
    return {f"points.{point}.{name}": value for point, value in zip(POINTS, values, strict=True)}


@pytest.mark.parametrize("clusters", ["11112220", "11122220", "55533330", "aaabbbb-", [0, 0, 0, 1, 1, 1, 1, -1]])
def test_a_shared_border_point_joins_either_cluster_under_any_numbering(clusters):
    assert get_incorrect_cells(grade(chain, get_correct_answers(chain) | build_column("cluster", clusters))) == {}


def test_a_point_may_list_itself():
    assert (
        grade(chain, get_correct_answers(chain) | {"points.A.neighbours": "A B C", "points.H.neighbours": "H"}).score
        == 1
    )


def test_blank_neighbours_are_the_empty_set_only_beside_a_count():
    answers = get_correct_answers(chain) | {"points.H.neighbours": ""}
    assert grade(chain, answers).score == 1
    assert set(get_incorrect_cells(grade(chain, answers | {"points.H.count": ""})).values()) == {"blank"}


def test_a_count_is_exact():
    assert grade(chain, get_correct_answers(chain) | {"points.A.count": "3.0"}).score == 1
    assert list_uncredited_cells(grade(chain, get_correct_answers(chain) | {"points.A.count": "3.001"})) == [
        "points.A.count"
    ]


def test_border_points_follow_the_students_own_core_points():
    answers = get_correct_answers(chain) | build_column("type", "bbcbnnnn") | build_column("cluster", "11110000")
    assert list_uncredited_cells(grade(chain, answers)) == ["points.E.type"]


def test_calling_everything_noise_earns_no_follow_through():
    answers = get_correct_answers(chain) | build_column("type", "n" * 8) | build_column("cluster", "0" * 8)
    assert "follow-through" not in get_incorrect_cells(grade(chain, answers)).values()


@pytest.mark.parametrize(
    ("mistake", "convention"),
    [
        ("self-count", {"count_self": False}),
        ("core-threshold", {"core_rule": ">"}),
        ("eps-boundary", {"eps_rule": "<"}),
    ],
)
def test_another_books_convention_is_named(mistake, convention):
    for instance in generate_many("dbscan", "conventions", 20):
        variant = build_problem(**instance.as_json() | convention)
        assert get_mistake_ids(grade(instance, get_correct_answers(variant))) == {mistake}


def test_border_of_border():
    instance = build_problem("dbscan", points={"A": 0, "B": 0.2, "C": 0.4, "D": 1.4, "E": 2.4}, eps=1, min_pts=4)
    result = grade(instance, get_correct_answers(instance) | {"points.E.type": "border", "points.E.cluster": "1"})
    assert (get_mistake_ids(result), list_uncredited_cells(result)) == ({"border-of-border"}, ["points.E.type"])


def test_eps_may_be_given_as_a_root():
    for eps, kind in (("sqrt(10)", "core"), (3.16, "noise")):
        instance = build_problem("dbscan", points={"A": [2, 5], "B": [1, 2]}, eps=eps, min_pts=2)
        assert solve(instance).answers["points.A.type"] == kind


@pytest.mark.parametrize(("points", "kind", "cluster"), [(POINTS, "noise", 0), (dict.fromkeys(POINTS, 1), "core", 1)])
def test_everything_noise_and_all_points_equal(points, kind, cluster):
    instance = build_problem("dbscan", points=points, eps=0.1, min_pts=2)
    assert (
        grade(
            instance,
            get_correct_answers(instance) | build_column("type", [kind] * 8) | build_column("cluster", [cluster] * 8),
        ).score
        == 1
    )


@pytest.mark.parametrize("preset", ["easy", "standard", "hard"])
def test_a_generated_problem_has_every_type_and_two_clusters(preset):
    for instance in generate_many("dbscan", 1, 30, preset=preset):
        answers = solve(instance).answers
        assert {answers[f"points.{name}.type"] for name in instance.names} == {"core", "border", "noise"}
        assert {answers[f"points.{name}.cluster"] for name in instance.names} >= {0, 1, 2}


@pytest.mark.parametrize(
    "settings", [{"ties": True}, {"eps_rule": "<", "core_rule": ">", "min_pts": 3, "eps": 3}], ids=str
)
def test_simulated_students_with_other_settings(settings):
    assert [finding for finding in check_settings("dbscan", "standard", settings, 20, 1) if not finding.passed] == []
