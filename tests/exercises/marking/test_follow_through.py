"""Follow-through after several slips, and its withdrawal from guesses, constants and copies."""

import json
from pathlib import Path

import pytest

from exercises import grade, read_problem
from tests.support.helpers import (
    CLASSROOM,
    LECTURER_ANSWERS,
    build_problem,
    get_correct_answers,
    get_incorrect_cells,
    get_mistake_ids,
    list_uncredited_cells,
)

CASE_PATHS = sorted((Path(__file__).parent / "cases").glob("*.json"))
LINE_POINTS = {"A": [0], "B": [1], "C": [3], "D": [7], "E": [15], "F": [31], "G": [63]}


def list_followed_cells(result):
    return [cell_id for cell_id, verdict in get_incorrect_cells(result).items() if verdict == "follow-through"]


@pytest.mark.parametrize("path", CASE_PATHS, ids=lambda path: path.stem)
def test_a_sheet_loses_exactly_its_listed_cells(path):
    case = json.loads(path.read_text())
    assert list_uncredited_cells(grade(read_problem(case["problem"]), case["answers"])) == case["lost"]


def test_three_errors_in_one_step_cost_three_cells():
    counts = build_problem("pair-counting", counts=[[3, 1], [1, 3]])  # the pairs are 6, 6, 6 and 10
    pairs = {"pairs.both": 6, "pairs.cluster_only": 7, "pairs.class_only": 4, "pairs.neither": 13}
    result = grade(counts, pairs | {"result.rand": "19/30", "result.jaccard": "6/17"})
    assert list_uncredited_cells(result) == ["pairs.cluster_only", "pairs.class_only", "pairs.neither"]


def test_any_number_of_errors_is_followed_while_work_lies_between_them():
    line = build_problem("mst", points=LINE_POINTS, k=2)
    answers = {f"cut.{name}.cluster": 2 if name == "G" else 1 for name in LINE_POINTS}
    for number, name in enumerate("BCDEFG", 1):  # every edge starts from A, so all but the first are too long
        answers |= {f"tree.{number}.edge": ["A", name], f"tree.{number}.length": LINE_POINTS[name][0]}
    assert list_uncredited_cells(grade(line, answers)) == [f"tree.{number}.edge" for number in range(2, 7)]


def test_new_work_on_the_points_is_paid_after_a_step_of_invented_values():
    line = build_problem("kmeans", points={"A": [0], "B": [2], "C": [8], "D": [10]}, centroids=[[0], [10]], rounds=2)
    answers = {"centroids1.c1.x": 0, "centroids1.c2.x": "20/3"}
    for index, (name, position) in enumerate(zip("ABCD", (0, 2, 8, 10), strict=True)):
        answers |= {f"round1.{name}.d1": 41 + index, f"round1.{name}.d2": 51 if name == "A" else 31 + index}
        answers |= {f"round1.{name}.cluster": 1 if name == "A" else 2}
        answers |= {f"round2.{name}.d1": position, f"round2.{name}.d2": abs(position - 20 / 3)}
    result = grade(line, answers)
    assert all(result.cells[cell_id].credited for cell_id in answers if not cell_id.startswith("round1"))
    assert "round2.A.d2" in list_followed_cells(result)


def test_an_error_that_empties_a_cluster_is_followed():
    line = build_problem("kmeans", points={"A": [0], "B": [2], "C": [10]}, centroids=[[0], [10]], rounds=1)
    assert list_uncredited_cells(
        grade(line, get_correct_answers(line) | {"round1.C.cluster": 1, "centroids1.c1.x": 4})
    ) == ["round1.C.cluster"]


def test_an_error_that_makes_a_round_repeat_is_followed_to_convergence():
    line = build_problem("kmeans", points={"A": [0], "B": [2], "C": [4], "D": [14]}, centroids=[[0], [2]], rounds=3)
    answers = {
        cell_id: text
        for cell_id, text in get_correct_answers(line).items()
        if cell_id.startswith(("round1", "centroids1", "round2"))
    }
    answers |= {"round2.B.d2": 1, "round2.B.cluster": 2, "centroids2.c1.x": 0, "centroids2.c2.x": 6.67}
    assert list_uncredited_cells(grade(line, answers | {"result.converged": "yes"})) == ["round2.B.d2"]


def test_a_copied_round_earns_no_follow_through():
    first_round = {
        cell_id: text for cell_id, text in LECTURER_ANSWERS.items() if cell_id.startswith(("round1", "centroids1"))
    }
    answers = {
        cell_id.replace("1.", f"{number}.", 1): text for number in (1, 2, 3) for cell_id, text in first_round.items()
    }
    result = grade(read_problem(CLASSROOM), answers | {"result.converged": "yes"})
    assert list_followed_cells(result) == []
    assert get_mistake_ids(result) == {"old-centroids"}


def test_a_constant_is_not_followed_after_correct_work():
    clustering = build_problem("sse", points=LINE_POINTS, clusters=[["A", "B", "C"], ["D", "E", "F", "G"]])
    answers = get_correct_answers(clustering) | {"clusters.c1.wss": 0, "clusters.c2.wss": 0, "result.wss": 0}
    assert list_uncredited_cells(grade(clustering, answers)) == ["clusters.c1.wss", "clusters.c2.wss", "result.wss"]


def test_one_invented_value_among_blanks_earns_no_follow_through():
    line = build_problem("agglomerative", points=LINE_POINTS, linkage="single")
    answers = {"merges.1.members": "A B", "merges.1.height": 1, "update1.5.distance": 0.5, "merges.2.members": "A B G"}
    assert list_followed_cells(grade(line, answers)) == []


def test_the_answers_to_another_problem_earn_no_follow_through_and_no_diagnosis():
    student_problem = build_problem("k-distance", points=LINE_POINTS, k=2)
    # The classmate's first two 2-distances happen to be this problem's 1-distances, which is a known mistake.
    answers = {f"points.{name}.kdist": value for name, value in zip(LINE_POINTS, (1, 1, 5, 9, 10, 11, 40), strict=True)}
    answers |= {f"sorted.{number}.kdist": value for number, value in enumerate(sorted(answers.values()), 1)}
    result = grade(student_problem, answers | {"result.eps": 11})
    assert (list_followed_cells(result), get_mistake_ids(result)) == ([], set())


def test_a_constant_that_fits_its_first_cell_by_chance_earns_no_follow_through():
    line = build_problem("agglomerative", points=LINE_POINTS, linkage="single", ask=["members", "heights"])
    answers = {"merges.1.members": "A D", "merges.1.height": 7, "merges.2.members": "E F", "merges.2.height": 7}
    assert list_followed_cells(grade(line, answers)) == []
