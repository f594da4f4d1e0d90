import math
from collections import Counter

import pytest

from exercises import InputError, generate, generate_many, grade, solve
from tests.support.helpers import (
    build_problem,
    get_correct_answers,
    get_incorrect_cells,
    get_mistake_ids,
    list_uncredited_cells,
)

POINTS = {"A": [1, 1], "B": [2, 1], "C": [2, 3], "D": [7, 1], "E": [8, 2], "F": [9, 4]}
SWAPS = [["A", "E"], ["B", "D"], ["A", "C"]]
MATRIX = {"A": [], "B": [2], "C": [9, 3], "D": [8, 7, 1]}


def build_kmedoids(**fields):
    usual = {"points": POINTS, "metric": "manhattan", "medoids": ["A", "B"], "swaps": SWAPS}
    return build_problem("kmedoids", **usual | fields)


def compute_manhattan(first, second):
    return sum(abs(a - b) for a, b in zip(first, second, strict=True))


def find_nearest(distance, now, before):
    return min(map(distance, now))


def solve_manually(instance, *, measure=None, pick=find_nearest, total=sum, sign=1):
    """A student who rounds each distance and carries it on."""
    points, sheet, costs = instance.points, {}, []
    measure = measure or {"manhattan": compute_manhattan, "euclidean": math.dist}[instance.metric]
    columns = {*instance.medoids, *(into for _, into in instance.swaps)}
    table = {p: {m: round(measure(points[p], points[m]), 2) for m in columns} for p in points}
    sheet |= {f"distances.{p}.{m}": table[p][m] for p in points for m in columns - {p}}
    for s, (out, into) in enumerate([(None, None), *instance.swaps]):
        now = [into if medoid == out else medoid for medoid in instance.medoids]
        values = {p: pick(table[p].get, now, instance.medoids) for p in points if p not in now}
        costs.append(round(total(values.values()), 2))
        sheet |= {f"{f'swap{s}' if s else 'current'}.{p}.distance": value for p, value in values.items()}
        sheet[f"costs.{f's{s}' if s else 'current'}.cost"] = costs[s]
        sheet |= {f"costs.s{s}.change": round(sign * (costs[s] - costs[0]), 2)} if s else {}
    return sheet | {"result.swap": costs.index(min(costs)) or "none"}


def test_the_key_of_a_small_example():
    key = solve(build_kmedoids()).answers
    assert [key[f"current.{name}.distance"] for name in "CDEF"] == [2, 5, 7, 10]
    assert [key[f"swap1.{name}.distance"] for name in "ACDF"] == [1, 2, 2, 3]
    assert [key[f"costs.{row}.cost"] for row in ("current", "s1", "s2", "s3")] == [24, 8, 11, 21]
    assert [key[f"costs.s{s}.change"] for s in (1, 2, 3)] == [-16, -13, -3]
    assert key["result.swap"] == "1"


def test_a_matrix_needs_no_distance_cells_and_without_a_list_every_swap_is_offered():
    key = solve(build_problem("kmedoids", distances=MATRIX, medoids=["A"])).answers
    assert [key[f"costs.{row}.cost"] for row in ("current", "s1", "s2", "s3")] == [19, 12, 13, 16]
    assert not any(cell.startswith("distances") for cell in key)


@pytest.mark.parametrize("preset", ["easy", "standard", "hard"])
def test_a_student_who_rounds_on_the_way_is_correct(preset):
    for instance in generate_many("kmedoids", 1, 20, preset=preset):
        assert not get_incorrect_cells(grade(instance, solve_manually(instance)))


def test_an_error_that_changes_the_swap_costs_one_cell():
    with_error = {"distances.F.E": "8", "swap1.F.distance": "8", "costs.s1.cost": "13", "costs.s1.change": "-11"}
    assert list_uncredited_cells(
        grade(build_kmedoids(), get_correct_answers(build_kmedoids()) | with_error | {"result.swap": "swap 2"})
    ) == ["distances.F.E"]


@pytest.mark.parametrize(("medoid", "correct"), [("A", {"1", "2"}), ("B", {"none"})])
def test_tied_swaps_are_both_correct_and_no_change_is_no_gain(medoid, correct):
    instance = build_problem("kmedoids", points={"A": 0, "B": 1, "C": 2, "D": 3}, medoids=[medoid])
    answers = {"1", "2", "3", "none"}
    assert {
        answer
        for answer in answers
        if grade(instance, get_correct_answers(instance) | {"result.swap": answer}).score == 1
    } == correct


@pytest.mark.parametrize(
    ("mistake", "variation"),
    [
        ("wrong-metric", {"measure": math.dist}),
        ("farthest-medoid", {"pick": lambda distance, now, before: max(map(distance, now))}),
        ("old-medoid-kept", {"pick": lambda distance, now, before: min(map(distance, now + before))}),
        (
            "not-reassigned",
            {"pick": lambda distance, now, before: distance(now[before.index(min(before, key=distance))])},
        ),
        ("squared-cost", {"total": lambda values: sum(value**2 for value in values)}),
        ("mean-cost", {"total": lambda values: sum(values) / len(values)}),
        ("change-reversed", {"sign": -1}),
    ],
)
def test_a_systematic_mistake_is_diagnosed_on_generated_problems(mistake, variation):
    for instance in generate_many("kmedoids", 2, 10):
        assert mistake in get_mistake_ids(grade(instance, solve_manually(instance, **variation)))


def test_generated_problems_take_the_same_work_and_no_answer_is_a_safe_guess():
    sheets = [solve_manually(instance) for instance in generate_many("kmedoids", 3, 200)]
    assert {len(sheet) for sheet in sheets} == {58}
    answers = Counter(sheet["result.swap"] for sheet in sheets)
    assert all(30 < answers[answer] < 70 for answer in (1, 2, 3, "none"))


@pytest.mark.parametrize("ties", [False, True])
def test_the_best_swap_ties_only_when_asked_to(ties):
    for instance in generate_many("kmedoids", 4, 30, {"ties": ties}):
        best, second, _ = sorted(solve_manually(instance)[f"costs.s{s}.change"] for s in (1, 2, 3))
        assert best != 0
        assert (best == second < 0) == ties


def test_own_data_is_used():
    assert generate("kmedoids", 1, {"points": POINTS}).points == POINTS
    assert generate("kmedoids", 1, {"distances": MATRIX}).distances["C"] == [9, 3, 0, 1]
    assert generate("kmedoids", 1, {"given": "distances"}).points is None


def test_points_all_at_one_position_leave_nothing_to_gain():
    instance = build_kmedoids(points=dict.fromkeys(POINTS, (3, 3)))
    assert get_correct_answers(instance)["result.swap"] == "none"
    assert grade(instance, get_correct_answers(instance)).score == 1


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"medoids": list(POINTS), "swaps": None}, "every point is a medoid"),
        ({"medoids": ["A", "A"]}, "medoids: 'A' is given twice"),
        ({"medoids": ["A", "Z"]}, "medoids: unknown point"),
        ({"swaps": [["E", "A"]]}, r"swaps\[1\]: a swap names a medoid"),
        ({"swaps": [["A", "E"], ["A", "E"]]}, r"swaps\[2\]: this swap is given twice"),
        ({"points": POINTS | {"A": [0, 0]}, "metric": "cosine"}, "zero vector"),
        ({"points": POINTS | {f"P{i}": [i, 0] for i in range(190)}, "swaps": None}, "388 possible swaps"),
    ],
)
def test_what_cannot_be_worked_is_rejected(fields, message):
    with pytest.raises(InputError, match=message):
        build_kmedoids(**fields)


def test_ten_times_the_points_work_and_impossible_settings_end():
    instance = generate("kmedoids", 1, {"n": 70})
    assert grade(instance, solve_manually(instance)).score == 1
    with pytest.raises(InputError, match="possible swaps, 10"):
        generate("kmedoids", 1, {"n": 7, "offers": 11, "k": 2})
