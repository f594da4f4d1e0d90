import pytest

from exercises import generate, generate_many, grade, solve
from exercises.errors import InputError
from exercises.presentation.sheet_layout import serialize_sheet
from tests.exercises.kinds.manual_solutions import make_rounder, solve_cohesion, solve_entropy, solve_silhouette
from tests.support.helpers import (
    build_problem,
    get_correct_answers,
    get_incorrect_cells,
    get_mistake_ids,
    list_uncredited_cells,
)

POINTS = {"A": 1, "B": 2, "C": 6, "D": 12, "E": 14}
TWO = [[["A", "B"], ["C", "D", "E"]], [["A", "B", "C"], ["D", "E"]]]
CLASSES = [["A", "B"], ["C", "D", "E"]]
BY_SSE = build_problem("compare", points=POINTS, clusterings=TWO)
SCORES = {"sse": "wss", "silhouette": "mean", "entropy": "entropy"}
every_index = pytest.mark.parametrize("index", SCORES)


@pytest.mark.parametrize(
    ("index", "data", "scores", "better", "decimals"),
    [
        ("sse", {"points": POINTS}, [0.5 + 104 / 3, 16], "2", 2),
        ("silhouette", {"points": POINTS}, [(26 / 29 + 23 / 26 - 5 / 14 + 13 / 21 + 0.6) / 5, 3.476 / 5], "2", 3),
        ("entropy", {"classes": CLASSES}, [0, 0.6 * 0.9183], "1", 3),
    ],
)
def test_a_line_worked_by_hand(index, data, scores, better, decimals):
    instance = build_problem("compare", index=index, clusterings=TWO, **data)
    key = solve(instance).answers
    assert [key[f"result{position}.{SCORES[index]}"] for position in (1, 2)] == pytest.approx(scores, abs=1e-3)
    assert (key["result.better"], instance.decimals) == (better, decimals)
    assert len(serialize_sheet(instance)["given"]) == 3


@every_index
def test_rounding_on_the_way_gets_full_marks(index):
    for instance in generate_many("compare", "paper", 15, {"index": index, "n": 9}):
        sheet, short = {}, make_rounder(instance.decimals)
        for number, clusters in enumerate(instance.clusterings, 1):
            if index == "entropy":
                counts = [[len({*cluster} & {*members}) for members in instance.classes] for cluster in clusters]
                sheet |= solve_entropy(counts, short, number=number)
            else:
                work = solve_cohesion if index == "sse" else solve_silhouette
                sheet |= work(instance.points, clusters, short, number=number)
        best = (max if index == "silhouette" else min)(
            (1, 2), key=lambda position: sheet[f"result{position}.{SCORES[index]}"]
        )
        assert not get_incorrect_cells(grade(instance, sheet | {"result.better": best}))


def test_the_choice_follows_the_students_own_scores():
    result = grade(BY_SSE, get_correct_answers(BY_SSE) | {"result2.wss": 61, "result.better": "Clustering 1"})
    assert get_incorrect_cells(result) == {"result2.wss": "wrong", "result.better": "follow-through"}
    assert list_uncredited_cells(grade(BY_SSE, get_correct_answers(BY_SSE) | {"result.better": "1"})) == [
        "result.better"
    ]


@pytest.mark.parametrize("choice", ["1", "2"])
def test_either_side_of_a_tie_is_correct(choice):
    instance = build_problem(
        "compare", points={"A": 1, "B": 2, "C": 3}, clusterings=[[["A", "B"], ["C"]], [["A"], ["B", "C"]]]
    )
    assert grade(instance, get_correct_answers(instance) | {"result.better": choice}).score == 1


def test_a_mistake_of_the_index_is_named_over_both_clusterings():
    means = {"clusters1.c1.wss": 0.25, "clusters1.c2.wss": "104/9", "clusters2.c1.wss": "14/3", "clusters2.c2.wss": 1}
    result = grade(BY_SSE, get_correct_answers(BY_SSE) | means | {"result1.wss": 11.81, "result2.wss": 5.67})
    assert get_mistake_ids(result) == {"mean-for-sum"}
    assert list_uncredited_cells(result) == list(means)


def test_one_cluster_can_be_compared_with_many_by_sse():
    instance = build_problem("compare", points=POINTS, clusterings=[[list(POINTS)], [[name] for name in POINTS]])
    key = solve(instance).answers
    assert (key["result1.wss"], key["result2.wss"], key["result.better"]) == (136, 0, "2")


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"clusterings": TWO[:1]}, "length must be at least 2"),
        ({"clusterings": [TWO[0], [["A", "B"]]]}, r"clusterings\[2\]: 'C' is left out"),
        ({"index": "silhouette", "clusterings": [TWO[0], [list(POINTS)]]}, "two clusters or more"),
        ({"index": "silhouette", "points": None}, "exactly one"),
        ({"index": "entropy"}, "classes: give this field"),
        ({"classes": CLASSES}, "classes: give this field"),
        ({"points": None, "distances": {"A": [0], "B": [1, 0]}}, "needs the points"),
    ],
)
def test_what_cannot_be_scored_is_rejected(fields, message):
    with pytest.raises(InputError, match=message):
        build_problem("compare", **{"points": POINTS, "clusterings": TWO} | fields)


@every_index
def test_generated_clusterings_have_one_k_and_either_may_win(index):
    problems = list(generate_many("compare", 1, 60, {"index": index}))
    assert {len(clusters) for instance in problems for clusters in instance.clusterings} == {2}
    assert 15 < sum(solve(instance).answers["result.better"] == "1" for instance in problems) < 45


@every_index
def test_it_takes_own_data_and_ten_times_as_many_points(index):
    classes = {"classes": CLASSES} if index == "entropy" else {}
    custom = generate("compare", 1, {"index": index, "points": POINTS, **classes})
    assert (custom.names, custom.classes) == (list(POINTS), classes.get("classes"))
    large = generate("compare", 1, {"index": index, "n": 70})
    assert grade(large, get_correct_answers(large)).score == 1
