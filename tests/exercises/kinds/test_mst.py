from itertools import combinations

import numpy as np
import pytest

from exercises import generate, generate_many, grade, solve
from exercises.catalogue import build_layout
from exercises.errors import InputError
from exercises.marking.grading import mark_sheet
from exercises.presentation.feedback import render_comparisons
from tests.support.helpers import (
    build_problem,
    get_correct_answers,
    get_incorrect_cells,
    get_mistake_ids,
    list_uncredited_cells,
)

# On a line: D 0, A 5, B 8, C 9, E 16, F 18.
LINE = build_problem("mst", points={"A": 5, "B": 8, "C": 9, "D": 0, "E": 16, "F": 18}, k=2)
TREE = "AB 3, BC 1, AD 5, CE 7, EF 2"


def build_answers(tree, clusters):
    answers = {f"cut.{point}.cluster": cluster for point, cluster in zip("ABCDEF", clusters, strict=False)}
    for step, row in enumerate(tree.split(", "), 1):
        answers[f"tree.{step}.edge"], answers[f"tree.{step}.length"] = row.split()
    return answers


def test_a_tree_worked_by_submit_any_numbering():
    assert grade(LINE, build_answers(TREE, "111122")).score == 1
    assert grade(LINE, build_answers("BA 3, C–B 1, da 5, CE 7, EF 2", "222211")).score == 1


def test_a_wrong_length_that_moves_the_cut_costs_one_cell():
    result = grade(LINE, build_answers("AB 3, BC 1, AD 8, CE 7, EF 2", "111211"))
    assert list_uncredited_cells(result) == ["tree.3.length"]
    assert "follow-through" in get_incorrect_cells(result).values()


def test_a_wrong_edge_is_followed_through_on_the_students_own_tree():
    result = grade(LINE, build_answers("AB 3, BC 1, BD 8, CE 7, EF 2", "111211"))
    assert list_uncredited_cells(result) == ["tree.3.edge"]
    assert get_incorrect_cells(result)["tree.3.length"] == "follow-through"


@pytest.mark.parametrize("edge", ["AC", "D", "ABD", "none"])
def test_a_loop_or_no_edge_at_all_is_passed_over(edge):
    assert get_incorrect_cells(grade(LINE, build_answers(TREE, "111122") | {"tree.3.edge": edge})) == {
        "tree.3.edge": "wrong"
    }


def test_any_tied_edge_may_be_added():
    instance = build_problem("mst", points={"A": 0, "B": 2, "C": -2, "D": 7}, k=2)
    for tree in ("AB 2, AC 2, BD 5", "AC 2, AB 2, BD 5"):
        assert grade(instance, build_answers(tree, "1112")).score == 1


def test_any_of_the_equal_longest_edges_may_be_cut_but_no_other():
    instance = build_problem("mst", points={"A": 0, "B": 4, "C": 5, "D": 9, "E": 13}, k=3)
    tree = "AB 4, BC 1, CD 4, DE 4"
    assert [grade(instance, build_answers(tree, cut)).score for cut in ("12233", "12223", "11123")] == [1, 1, 1]
    assert all(list_uncredited_cells(grade(instance, build_answers(tree, cut))) for cut in ("11233", "12234", "11122"))


def test_edges_that_tie_once_rounded_may_be_cut_either_way():
    instance = build_problem("mst", distances={"A": [0], "B": [3.61, 0], "C": [9, 3.64, 0]}, k=2, decimals=1)
    assert [grade(instance, build_answers("AB 3.6, BC 3.6", cut)).score for cut in ("122", "112")] == [1, 1]


def test_the_last_of_the_most_cuts_is_found_on_the_largest_sheet():
    positions = np.cumsum([0, *[5] * 30, *np.linspace(1, 2, 169)]).tolist()
    instance = build_problem("mst", points={f"P{index}": position for index, position in enumerate(positions)}, k=2)
    cut = {f"cut.P{index}.cluster": str(1 + (index >= 30)) for index in range(200)}
    assert grade(instance, get_correct_answers(instance) | cut).score == 1


@pytest.mark.parametrize(
    ("tree", "clusters", "mistake"),
    [
        ("BC 1, EF 2, AB 3, AD 5, CE 7", "111122", "shortest-anywhere"),
        ("AB 3, BC 1, CE 7, EF 2, FD 18", "111211", "from-last-point"),
        (TREE, "112122", "shortest-cut"),
        (TREE, "111233", "one-cut-too-many"),
        ("AB 9, BC 1, AD 25, CE 49, EF 4", "111122", "no-square-root"),
    ],
)
def test_each_mistake_is_named(tree, clusters, mistake):
    assert get_mistake_ids(grade(LINE, build_answers(tree, clusters))) == {mistake}


def test_kruskals_order_keeps_the_marks_for_lengths_and_the_cut():
    result = grade(LINE, build_answers("BC 1, EF 2, AB 3, AD 5, CE 7", "111122"))
    assert all(cell.endswith(".edge") for cell in list_uncredited_cells(result))


def test_a_tree_by_another_metric_is_named():
    instance = build_problem("mst", points={"A": [0, 0], "B": [3, 3], "C": [-5, 0], "D": [4, 5]}, k=2)
    assert get_mistake_ids(grade(instance, build_answers("AC 5, AB 6, BD 3", "1212"))) == {"wrong-metric"}


def test_a_matrix_alone_gives_a_tree_with_every_label_and_one_cut():
    instance = generate("mst", 1, preset="easy")
    key = get_correct_answers(instance)
    ((_, figure),) = render_comparisons(mark_sheet(instance, key))
    lengths = [f"{float(value):g}" for cell, value in key.items() if cell.endswith("length")]
    assert all(f">{label}<" in figure.svg for label in [*instance.names, *lengths])
    assert figure.svg.count("stroke-dasharray") == 1


def count_near_ties(instance):
    """Choices within 0.02 of the best one, in growing and in cutting."""
    reached, lengths, ties = {0}, [], 0
    while len(reached) < len(instance.names):
        pairs = (pair for pair in combinations(range(len(instance.names)), 2) if len(reached.intersection(pair)) == 1)
        (length, edge), *rest = sorted((instance.matrix[pair], pair) for pair in pairs)
        ties += rest[0][0] - length < 0.02
        reached.update(edge)
        lengths.append(length)
    retained, cut, *_ = sorted(lengths)[-instance.k :]
    return ties + (cut - retained < 0.02)


@pytest.mark.parametrize("preset", ["easy", "standard", "hard"])
@pytest.mark.parametrize("ties", [False, True])
def test_generated_problems_tie_only_when_asked_to(preset, ties):
    assert all(
        bool(count_near_ties(instance)) == ties for instance in generate_many("mst", 1, 30, {"ties": ties}, preset)
    )


def test_each_mistake_changes_the_generated_answer():
    for instance in generate_many("mst", 2, 40):
        steps = solve(instance).sheet.steps
        revealed = {
            wrong_method.mistake.id
            for step in steps
            for wrong_method in step.mistakes
            if wrong_method.method() != step.method()
        }
        assert revealed == {
            wrong_method.mistake.id for step in build_layout(instance).steps for wrong_method in step.mistakes
        }


def test_own_data_is_used_even_if_it_ties():
    rows = {"A": [0, 1, 1], "B": [1, 0, 1], "C": [1, 1, 0]}
    assert generate("mst", 1, {"distances": rows, "k": 2}).distances == rows
    assert generate("mst", 1, {"points": LINE.points}).points == LINE.points


@pytest.mark.parametrize(("k", "clusters"), [(1, "111"), (2, "121"), (2, "112"), (3, "123")])
def test_equal_points_with_any_k(k, clusters):
    instance = build_problem("mst", points=dict.fromkeys("ABC", 1), k=k)
    assert grade(instance, build_answers("AC 0, AB 0", clusters)).score == 1


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"points": {"A": 1}, "k": 1}, "at least two"),
        ({"points": {"A": 1, "B": 2}, "k": 3}, "from 1 to the number of points"),
        ({"points": {"A": [0, 0], "B": [1, 2]}, "metric": "cosine", "k": 1}, "zero vector"),
        ({"points": {f"P{index}": index for index in range(200)}, "k": 100}, "over 30 right cuts"),
        ({"points": {f"P{index}": index for index in range(5000)}, "k": 2}, "at most 200"),
    ],
)
def test_what_cannot_be_marked_is_rejected(fields, message):
    with pytest.raises(InputError, match=message):
        build_problem("mst", **fields)


def test_settings_that_cannot_be_met_report_it():
    with pytest.raises(InputError, match="ties = false, n = 9, grid = 3"):
        generate("mst", 1, {"n": 9, "grid": 3, "ties": False})


def test_seventy_points_are_marked():
    instance = generate("mst", 1, {"n": 70})
    assert grade(instance, get_correct_answers(instance)).score == 1
