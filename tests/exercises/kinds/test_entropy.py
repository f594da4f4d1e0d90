import math

import pytest

from exercises import generate, generate_many, grade, solve
from exercises.errors import InputError
from tests.exercises.kinds.manual_solutions import make_rounder, make_truncator, solve_entropy
from tests.support.helpers import build_problem, get_correct_answers, get_incorrect_cells, get_mistake_ids

COUNTS = [[4, 2, 2], [0, 2, 2], [0, 0, 4]]
SMALL = build_problem("entropy", counts=COUNTS)


def build_column(name, *values):
    return {f"clusters.c{j}.{name}": value for j, value in enumerate(values, 1)}


def test_a_table_worked_by_hand():
    manual = build_column("entropy", 1.5, 1, 0) | build_column("purity", 0.5, 0.5, 1)
    assert solve(SMALL).answers == pytest.approx(manual | {"result.entropy": 1, "result.purity": 10 / 16})


@pytest.mark.parametrize(("base", "value"), [(10, 0.30103), ("10", 0.30103), ("e", 0.693147)])
def test_other_bases(base, value):
    assert solve(build_problem("entropy", counts=[[3, 3]], base=base)).answers["result.entropy"] == pytest.approx(
        value, 1e-5
    )


def test_clusters_and_classes_are_tallied():
    instance = build_problem("entropy", clusters=[["a", "b", "c"], ["d"]], classes=[["c", "d"], ["b", "a"]])
    assert solve(instance).answers == solve(build_problem("entropy", counts=[[1, 2], [1, 0]])).answers


@pytest.mark.parametrize("short", [make_rounder(3), make_truncator(3), make_rounder(4)])
@pytest.mark.parametrize("change_of_base", [False, True])
def test_rounding_proportions_and_logarithms_gets_full_marks(short, change_of_base):
    log = (lambda p: short(math.log10(p)) / 0.301) if change_of_base else math.log2
    for instance in generate_many("entropy", "paper", 100):
        assert not get_incorrect_cells(
            grade(instance, get_correct_answers(instance) | solve_entropy(instance.counts, short, log))
        )


def test_a_wrong_entropy_costs_one_cell():
    result = grade(SMALL, get_correct_answers(SMALL) | {"clusters.c1.entropy": 1.25, "result.entropy": 0.875})
    assert get_incorrect_cells(result) == {"clusters.c1.entropy": "wrong", "result.entropy": "follow-through"}


@pytest.mark.parametrize(
    ("mistake", "custom_data"),
    [
        ("wrong-log-base", solve_entropy(COUNTS, make_rounder(3), math.log)),
        ("wrong-log-base", solve_entropy(COUNTS, make_rounder(3), math.log10)),
        ("no-minus-sign", build_column("entropy", -1.5, -1)),
        ("unweighted-mean", {"result.entropy": "5/6", "result.purity": "2/3"}),
        ("by-class", build_column("entropy", 0, 1, 1.5) | build_column("purity", 1, 0.5, 0.5)),
    ],
)
def test_a_mistake_is_named(mistake, custom_data):
    assert get_mistake_ids(grade(SMALL, get_correct_answers(SMALL) | custom_data)) == {mistake}


@pytest.mark.parametrize(
    ("counts", "totals"), [([[1]], [0, 1]), ([[3], [4]], [0, 1]), ([[2, 0, 2]], [1, 0.5]), ([[1, 0], [0, 1]], [0, 1])]
)
def test_degenerate_tables_are_solved(counts, totals):
    instance = build_problem("entropy", counts=counts)
    assert list(solve(instance).answers.values())[-2:] == totals
    assert grade(instance, get_correct_answers(instance)).score == 1


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"counts": [[1, 2], [0, 0]]}, r"counts\[2\]: this cluster has no items"),
        ({"counts": [[1, 2], [3]]}, "row 2 is 1, and should be 2"),
        ({"counts": [[1, -2]]}, "at least 0"),
        ({"counts": [[1, 2.5]]}, "must be an integer, got 2.5"),
        ({"counts": [[10**30]]}, "at most 1,000,000 items"),
        ({"counts": [[1] * 1000] * 1000}, "length must be at most"),
        ({"counts": [[1]], "base": 3}, "base"),
        ({}, "either counts"),
        ({"clusters": [["a"]]}, "either counts"),
        ({"counts": [[1]], "clusters": [["a"]], "classes": [["a"]]}, "either counts"),
        ({"clusters": [["a"]], "classes": [["a", "b"]]}, "'b' is left out"),
    ],
)
def test_bad_data_is_rejected(fields, message):
    with pytest.raises(InputError, match=message):
        build_problem("entropy", **fields)


def test_generated_tables_have_every_class_and_unequal_clusters():
    for instance in generate_many("entropy", 1, 100):
        sizes = list(map(sum, instance.counts))
        assert sum(sizes) == 24 and len(set(sizes)) > 1
        assert all(map(any, zip(*instance.counts, strict=True)))


def test_it_takes_an_own_table_whole_or_in_part():
    assert generate("entropy", 1, {"counts": COUNTS}, "easy").counts == COUNTS
    assert generate("entropy", 1, {"counts": COUNTS, "n": 12}).table.sum() == 12
    assert generate("entropy", 1, {"counts": COUNTS, "tally": True}).table.tolist() == COUNTS


@pytest.mark.parametrize(
    ("settings", "message"),
    [({"n": 5, "k": 3}, "at least 6"), ({"n": 500, "tally": True}, "can be listed")],
)
def test_settings_that_cannot_be_met_are_rejected(settings, message):
    with pytest.raises(InputError, match=message):
        generate("entropy", 1, settings)
