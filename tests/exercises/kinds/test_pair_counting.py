import pytest

from exercises import generate, generate_many, grade, solve
from exercises.errors import InputError
from tests.support.helpers import (
    build_problem,
    get_correct_answers,
    get_incorrect_cells,
    get_mistake_ids,
    list_uncredited_cells,
)

# 17 items make 136 pairs: 40 within clusters, 44 within classes, and 20 within both.
COUNTS = [[5, 1, 0], [1, 4, 1], [2, 0, 3]]
PROBLEM = build_problem("pair-counting", counts=COUNTS)
CELLS = ("pairs.both", "pairs.cluster_only", "pairs.class_only", "pairs.neither", "result.rand", "result.jaccard")


def grade_values(*values):
    return grade(PROBLEM, dict(zip(CELLS, values, strict=True)))


def test_a_table_worked_by_hand():
    assert grade_values(20, 20, 24, 72, "92/136", 0.312).score == 1


def test_counts_are_exact():
    assert list_uncredited_cells(grade_values(20, 20, 24.001, 72, 0.676, 0.313)) == ["pairs.class_only"]


@pytest.mark.parametrize(
    ("values", "injected_error"),
    [
        ((19, 21, 25, 71, "90/136", "19/65"), "pairs.both"),
        ((19, 20, 24, 73, "92/136", "19/63"), "pairs.both"),
        ((20, 23, 24, 69, "89/136", "20/67"), "pairs.cluster_only"),
        ((20, 20, 24, 70, "90/136", "20/64"), "pairs.neither"),
        ((20, 20, 24, 70, "90/134", "20/64"), "pairs.neither"),
    ],
)
def test_one_error_costs_one_cell(values, injected_error):
    assert list_uncredited_cells(grade_values(*values)) == [injected_error]


@pytest.mark.parametrize("values", [(1, 2, 3, 130, "131/136", "1/6"), (0, 0, 0, 0, 0, 0), (-4, 44, 48, 48, 0.324, 0)])
def test_nonsense_earns_nothing(values):
    assert grade_values(*values).score == 0


@pytest.mark.parametrize(
    ("mistake", "values", "cost"),
    [
        ("ordered-pairs", (40, 40, 48, 144, 0.676, 0.313), 4),
        ("swapped-pairs", (20, 24, 20, 72, 0.676, 0.313), 2),
        ("both-not-subtracted", (20, 40, 44, 32, "52/136", "20/104"), 2),
        ("rand-without-neither", (20, 20, 24, 72, "20/136", 0.313), 1),
        ("jaccard-with-neither", (20, 20, 24, 72, 0.676, "20/136"), 1),
    ],
)
def test_a_mistake_is_named(mistake, values, cost):
    result = grade_values(*values)
    assert get_mistake_ids(result) == {mistake}
    assert len(list_uncredited_cells(result)) == cost


@pytest.mark.parametrize(
    ("counts", "key"), [([[4]], [6, 0, 0, 0, 1, 1]), ([[1, 1]], [0, 1, 0, 0, 0, 0]), ([[1], [1]], [0, 0, 1, 0, 0, 0])]
)
def test_degenerate_tables_are_solved(counts, key):
    instance = build_problem("pair-counting", counts=counts)
    assert list(solve(instance).answers.values()) == key
    assert not get_incorrect_cells(grade(instance, get_correct_answers(instance)))


@pytest.mark.parametrize("counts", [[[1]], [[1, 0], [0, 1]]])
def test_a_table_with_no_pair_together_is_rejected(counts):
    with pytest.raises(InputError, match="no Jaccard coefficient"):
        build_problem("pair-counting", counts=counts)


def test_a_million_items_are_counted_exactly():
    instance = build_problem("pair-counting", counts=[[500_000], [500_000]])
    assert solve(instance).answers["pairs.class_only"] == 500_000**2
    assert grade(instance, get_correct_answers(instance)).score == 1


def test_generated_tables_have_every_sort_of_pair_and_vary_in_size():
    problems = list(generate_many("pair-counting", 1, 100))
    assert {instance.table.sum() for instance in problems} == set(range(24, 37))
    for instance in problems:
        both, cluster_only, class_only, neither, *_ = solve(instance).answers.values()
        assert min(both, cluster_only, class_only, neither) > 0 and cluster_only != class_only


def test_it_takes_an_own_table_or_an_exact_size():
    assert generate("pair-counting", 1, {"counts": COUNTS}).counts == COUNTS
    assert generate("pair-counting", 1, {"n": 360, "vary": False}).table.sum() == 360
