"""The rules of docs/marking.md, each on a sheet small enough to check by hand."""

import pytest

from exercises import InputError, grade, read_problem
from exercises.catalogue import get_kind
from exercises.marking.grading import mark_sheet
from exercises.marking.result import Result
from exercises.marking.rounding import matches_value
from tests.support.helpers import (
    CLASSROOM,
    LECTURER_ANSWERS,
    build_problem,
    get_correct_answers,
    get_incorrect_cells,
    get_mistake_ids,
    list_uncredited_cells,
)

classroom = read_problem(CLASSROOM)


def build_line_problem(values, centroids, **fields):
    points = {name: [value] for name, value in zip("ABCDEFGH", values, strict=False)}
    return build_problem("kmeans", points=points, centroids=[[c] for c in centroids], **fields)


def build_round_answers(r, distances, clusters, centroids):
    """Return one round's answers: each point's two distances and cluster, and the new centroids."""
    answers = {f"centroids{r}.c{j}.x": value for j, value in enumerate(centroids, 1)}
    for name, pair, cluster in zip("ABCDEFGH", distances, clusters, strict=False):
        answers |= {f"round{r}.{name}.d1": pair[0], f"round{r}.{name}.d2": pair[1], f"round{r}.{name}.cluster": cluster}
    return answers


@pytest.mark.parametrize(
    ("value", "correct", "incorrect"),
    [
        (11 / 3, [3.66, 3.67, 3.667, 11 / 3], [3.65, 3.68, 3.7]),
        (13 / 3, [4.33], [4.34, 4.32]),
        (-11 / 3, [-3.66, -3.67], [-3.68, -3.65, 3.67]),
        (5, [5, 5.004], [4.99, 5.01]),
        (0, [0], [0.01, -0.01]),
        (0.125, [0.12, 0.13], [0.11, 0.14]),
        (0.1 + 0.2, [0.3], [0.29, 0.31]),
        (123456789.125, [123456789.12, 123456789.13], [123456789.11, 123456789.14]),
    ],
)
def test_rounded_or_truncated_is_correct_and_nothing_else(value, correct, incorrect):
    assert [written for written in correct + incorrect if matches_value(written, value, 0.01)] == correct


def test_the_lecturer_gets_full_marks():
    result = grade(classroom, LECTURER_ANSWERS)
    assert (result.score, get_incorrect_cells(result)) == (1, {})


def test_one_wrong_distance_costs_its_share_of_the_weight():
    result = grade(classroom, LECTURER_ANSWERS | {"round1.A3.d2": "8"})
    assert get_incorrect_cells(result) == {"round1.A3.d2": "wrong"}
    assert result.score == round(1 - 0.40 / 72, 4) == 0.9944
    assert result.first_wrong == "round1.A3.d2"


def test_an_instructor_can_change_the_weights():
    weighted = read_problem(CLASSROOM | {"step_weights": {"converged": 95}})
    assert grade(weighted, LECTURER_ANSWERS | {"result.converged": "yes"}).score == 0.5


def test_only_a_perfect_sheet_scores_one():
    weighted = read_problem(CLASSROOM | {"step_weights": {"distances": 0.001}})
    assert grade(weighted, LECTURER_ANSWERS | {"round1.A3.d2": "8"}).score == 0.9999


@pytest.mark.parametrize("x", [11 / 3, 3.66])
@pytest.mark.parametrize("y", [19 / 3, 6.33])
def test_each_input_is_carried_as_written_or_in_full_independently(x, y):
    points = {"A": [3, 6], "B": [4, 6], "C": [4, 7], "D": [30, -20]}
    line_problem = build_problem("kmeans", points=points, centroids=[[3, 6], [30, -20]], rounds=2, metric="squared")
    written = get_correct_answers(line_problem) | {"centroids1.c1.x": "3.66", "centroids1.c1.y": "6.33"}
    assert grade(line_problem, written | {"round2.D.d1": f"{(30 - x) ** 2 + (-20 - y) ** 2:.2f}"}).score == 1
    assert list_uncredited_cells(
        grade(line_problem, written | {"round2.D.d1": f"{(30 - 3.64) ** 2 + (-20 - y) ** 2:.2f}"})
    ) == ["round2.D.d1"]


def test_a_rounding_that_the_student_did_not_write_is_no_excuse():
    line_problem = build_line_problem([3, 4, 4, 30], [3, 30], rounds=2, metric="squared")
    from_truncated = {"round2.D.d1": f"{(30 - 3.66) ** 2:.2f}"}
    assert list_uncredited_cells(
        grade(line_problem, get_correct_answers(line_problem) | {"centroids1.c1.x": "3.67"} | from_truncated)
    ) == ["round2.D.d1"]


TIED = build_line_problem([0, 2, 4], [0, 4], rounds=2)
OTHER_SIDE = (
    build_round_answers(1, [(0, 4), (2, 2), (4, 0)], [1, 2, 2], [0, 3])
    | build_round_answers(2, [(0, 3), (2, 1), (4, 1)], [1, 2, 2], [0, 3])
    | {"result.converged": "yes"}
)


def test_either_side_of_a_tie_is_correct_and_the_key_goes_on_from_it():
    assert get_correct_answers(TIED)["round1.B.cluster"] == "1"
    marked = mark_sheet(TIED, {cell: str(value) for cell, value in OTHER_SIDE.items()})
    assert get_incorrect_cells(marked.result) == {}
    assert marked.solution.answers["centroids1.c2.x"] == 3


def test_a_tie_left_blank_is_read_from_the_later_work():
    assert get_incorrect_cells(grade(TIED, OTHER_SIDE | {"round1.B.cluster": ""})) == {"round1.B.cluster": "blank"}


def test_a_tie_that_is_not_asked_for_may_go_either_way():
    only_centroids = build_line_problem([0, 2, 4], [0, 4], rounds=1, ask=["centroids"])
    scores = [
        grade(only_centroids, {"centroids1.c1.x": a, "centroids1.c2.x": b}).score for a, b in [(1, 4), (0, 3), (1, 3)]
    ]
    assert scores == [1, 1, 0.5]


def test_a_tie_in_the_rounded_values_alone_is_a_tie():
    line_problem = build_line_problem([0, 2, 4.003], [0, 4.003], rounds=1)
    answers = build_round_answers(1, [(0, 4), (2, 2), (4, 0)], [1, 2, 2], [0, 3]) | {"result.converged": "no"}
    assert get_incorrect_cells(grade(line_problem, answers)) == {}
    assert list_uncredited_cells(grade(line_problem, answers | {"round1.B.d2": "2.003"})) == ["round1.B.cluster"]


SPREAD = build_line_problem([0, 2, 8, 10], [0, 10], rounds=2)
ANSWERS_WITH_ERROR = (
    build_round_answers(1, [(0, 10), (2, 1), (8, 2), (10, 0)], [1, 2, 2, 2], [0, 6.67])
    | build_round_answers(2, [(0, 6.67), (2, 4.67), (8, 1.33), (10, 3.33)], [1, 1, 2, 2], [1, 9])
    | {"result.converged": "no"}
)


def test_one_error_costs_one_cell():
    result = grade(SPREAD, ANSWERS_WITH_ERROR)
    assert list_uncredited_cells(result) == ["round1.B.d2"]
    assert result.cells["centroids1.c2.x"].verdict == "follow-through"
    assert result.cells["centroids2.c2.x"].verdict == "correct"
    assert result.count_credited_after("round1.B.d2") == (25, 25)


def test_follow_through_credit_can_be_lowered():
    full, half, none = (grade(SPREAD, ANSWERS_WITH_ERROR, credit).score for credit in (1, 0.5, 0))
    assert full > half > none
    assert half == pytest.approx((full + none) / 2, abs=1e-4)


@pytest.mark.parametrize(("text", "verdict"), [("", "blank"), ("six?", "unreadable")])
def test_what_a_gap_should_have_been_stands_in_for_it(text, verdict):
    result = grade(SPREAD, ANSWERS_WITH_ERROR | {"centroids1.c2.x": text})
    assert list_uncredited_cells(result) == ["round1.B.d2", "centroids1.c2.x"]
    assert result.cells["centroids1.c2.x"].verdict == verdict


def test_an_error_in_copying_costs_one_cell_too():
    assert list_uncredited_cells(grade(classroom, LECTURER_ANSWERS | {"centroids1.c2.x": "60"})) == ["centroids1.c2.x"]


def test_rounds_after_the_clusters_repeat_may_be_left_blank():
    long = build_line_problem([0, 2, 8, 10], [0, 10], rounds=4)
    early = {
        cell: text
        for cell, text in get_correct_answers(long).items()
        if cell.startswith(("round1", "centroids1", "round2"))
    }
    assert grade(long, early | {"result.converged": "yes"}).score == 1
    assert list_uncredited_cells(grade(long, early)) == ["result.converged"]
    assert list_uncredited_cells(grade(long, early | {"result.converged": "yes", "round3.A.d1": "7"})) == [
        "round3.A.d1"
    ]


def test_copying_the_clusters_down_does_not_excuse_later_rounds():
    answers = {
        cell: text for cell, text in LECTURER_ANSWERS.items() if cell.startswith(("round1", "centroids1", "round2"))
    }
    result = grade(classroom, answers | {"round2.A8.cluster": "2"})
    assert result.cells["round3.A1.d1"].verdict == "blank"


def test_junk_earns_no_follow_through():
    junk = build_round_answers(1, [(7, 3), (9, 5), (1, 6), (5, 4)], [2, 2, 1, 2], [8, 4])
    assert "follow-through" not in get_incorrect_cells(grade(SPREAD, junk)).values()


def test_all_points_in_one_cluster_earns_no_follow_through():
    result = grade(SPREAD, build_round_answers(1, [(0, 10), (2, 8), (8, 2), (10, 0)], [1, 1, 1, 1], [5, 10]))
    assert result.cells["centroids1.c1.x"].verdict == result.cells["centroids1.c2.x"].verdict == "wrong"


def test_a_negative_distance_is_not_followed():
    result = grade(SPREAD, get_correct_answers(SPREAD) | {"round1.B.d2": "-8", "round1.B.cluster": "2"})
    assert list_uncredited_cells(result) == ["round1.B.d2", "round1.B.cluster"]


def test_a_cell_that_matches_the_key_is_correct_after_any_junk():
    junk = {cell: "77" for cell in LECTURER_ANSWERS if cell.startswith("round1") and not cell.endswith("cluster")}
    assert get_incorrect_cells(grade(classroom, LECTURER_ANSWERS | junk)) == dict.fromkeys(junk, "wrong")


def test_one_cell_that_fits_a_mistake_by_chance_does_not_name_it():
    euclidean_for_a3 = {"round1.A3.d2": "5"}
    assert get_mistake_ids(grade(classroom, LECTURER_ANSWERS | euclidean_for_a3)) == set()


def test_too_few_decimals_is_named_where_the_cell_shows_it():
    assert get_mistake_ids(grade(classroom, LECTURER_ANSWERS | {"centroids3.c1.x": "3.7"})) == {"too-few-decimals"}
    assert get_mistake_ids(grade(classroom, LECTURER_ANSWERS | {"centroids3.c1.x": "4"})) == set()


def test_a_message_holds_no_number_of_the_key():
    result = grade(classroom, dict.fromkeys(LECTURER_ANSWERS, "1"))
    messages = {cell.get("message", "") for cell in result.as_json()["cells"].values()}
    assert messages - {""}
    assert not any(character.isdigit() for message in messages for character in message)


def test_an_unknown_cell_is_an_error_that_names_it():
    with pytest.raises(InputError, match=r"'round1\.A9\.d1'; did you mean"):
        grade(classroom, {"round1.A9.d1": "1"})


def test_a_stored_result_reads_back_the_same():
    result = grade(classroom, LECTURER_ANSWERS | {"centroids3.c1.x": "3.7", "round1.A1.d1": "x", "round1.A2.d1": ""})
    again = Result.from_record(result.score, result.as_record(), result.cells, get_kind(classroom).mistakes)
    assert again == result
