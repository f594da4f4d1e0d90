import math
from statistics import mean, median

import pytest

from exercises import InputError, generate, generate_many, grade, solve
from exercises.presentation.sheet_layout import serialize_sheet
from tests.support.helpers import (
    build_problem,
    get_correct_answers,
    get_incorrect_cells,
    get_mistake_ids,
    list_uncredited_cells,
)

POINTS = {"P": [1, 2], "Q": [2, 1], "R": [2, 3], "S": [3, 2], "T": [8, 0], "U": [12, 4], "V": [9, 9]}


def build_bisecting(**fields):
    return build_problem("bisecting", **{"points": POINTS, "k": 3, "trials": ["x", "y"]} | fields)


def sum_squares(distances):
    return sum(distance**2 for distance in distances)


def solve_manually(instance, *, rule=None, side=0, centre=mean, error=sum_squares, keep=min, rounds=None):
    """A student who rounds every centroid and distance, and writes the half of the low (0) or high (1) seed."""
    points, sheet = instance.points, {}
    sses = {tuple(points): 0}
    for s in range(1, instance.k):
        cluster = max(sses, key=sses.get if (rule or instance.split) == "largest-sse" else len)
        sheet |= {f"splits.{s}.members": cluster} if s > 1 else {}
        trials = {}
        for t in (1, 2):
            ends = [pick(cluster, key=lambda name: points[name][t - 1]) for pick in (min, max)]
            centroids = [points[ends[side]], points[ends[1 - side]]]
            for _ in range(rounds or instance.rounds):
                a = tuple(
                    p for p in cluster if math.dist(points[p], centroids[0]) <= math.dist(points[p], centroids[1])
                )
                halves = [a, tuple(p for p in cluster if p not in a)]
                centroids = [[round(centre([points[p][axis] for p in half]), 2) for axis in (0, 1)] for half in halves]
            trials[t] = {}
            for letter, half, (x, y) in zip("ab", halves, centroids, strict=True):
                trials[t][half] = sse = round(error([round(math.dist(points[p], (x, y)), 2) for p in half]), 2)
                sheet |= {
                    f"split{s}.t{t}{letter}.{name}": value for name, value in {"x": x, "y": y, "sse": sse}.items()
                }
            row = f"split{s}.t{t}"
            sheet |= {f"{row}.seeds": ends, f"{row}.half": a, f"{row}.sse": round(sum(trials[t].values()), 2)}
        sheet[f"splits.{s}.trial"] = selected = keep(trials, key=lambda t: sum(trials[t].values()))
        del sses[cluster]
        sses |= trials[selected]
    return sheet | {f"final.{p}.cluster": number for number, cluster in enumerate(sses, 1) for p in cluster}


def test_the_key_of_a_small_example():
    expected = {
        "split1.t1.seeds": ["P", "U"],
        "split1.t1.half": ["P", "Q", "R", "S"],
        "split1.t1a.sse": 4,
        "split1.t1b.x": pytest.approx(29 / 3),
        "split1.t1b.sse": pytest.approx(148 / 3),
        "split1.t2.seeds": ["T", "V"],
        "split1.t2.sse": pytest.approx(316 / 3),
        "splits.1.trial": "1",
        "splits.2.members": ["T", "U", "V"],
        "split2.t1.sse": 17,
        "split2.t2.sse": 16,
        "splits.2.trial": "2",
    }
    key = solve(build_bisecting()).answers
    assert {cell: key[cell] for cell in expected} == expected
    assert [key[f"final.{name}.cluster"] for name in POINTS] == [1, 1, 1, 1, 2, 2, 3]
    assert solve(build_bisecting(split="largest-size")).answers["splits.2.members"] == ["P", "Q", "R", "S"]


@pytest.mark.parametrize("preset", ["easy", "standard", "hard"])
@pytest.mark.parametrize("side", [0, 1])
def test_a_student_who_rounds_on_the_way_and_writes_either_half_is_correct(preset, side):
    for instance in generate_many("bisecting", side, 8, preset=preset):
        assert not get_incorrect_cells(grade(instance, solve_manually(instance, side=side)))


def test_the_sheet_is_the_same_whichever_cluster_and_trial_win():
    first, second = (serialize_sheet(instance) for instance in generate_many("bisecting", 1, 2))
    assert all(first[part] == second[part] for part in ("task", "rules", "sections", "tables", "cells"))


def test_trials_on_the_wrong_cluster_are_followed_through():
    result = grade(build_bisecting(), solve_manually(build_bisecting(), rule="largest-size"))
    assert list_uncredited_cells(result) == ["splits.2.members"]
    assert get_mistake_ids(result) == {"size-for-sse"}
    assert get_incorrect_cells(result)["split2.t2.half"] == "follow-through"


def test_a_set_that_is_no_cluster_costs_its_own_cell():
    assert get_incorrect_cells(
        grade(build_bisecting(), get_correct_answers(build_bisecting()) | {"splits.2.members": "P V"})
    ) == {"splits.2.members": "wrong"}


def test_an_error_in_an_sse_may_change_the_trial_kept():
    with_error = {"split2.t2a.sse": "18", "split2.t2.sse": "18", "splits.2.trial": "trial 1", "final.U.cluster": "3"}
    assert list_uncredited_cells(grade(build_bisecting(), get_correct_answers(build_bisecting()) | with_error)) == [
        "split2.t2a.sse"
    ]


@pytest.mark.parametrize("side", [0, 1])
def test_tied_points_and_tied_trials_may_go_either_way(side):
    instance = build_bisecting(
        split="largest-size"
    )  # in the diamond P Q R S, two points are level between any two seeds
    for keep in (min, lambda trials, key: min(reversed(trials), key=key)):
        assert not get_incorrect_cells(grade(instance, solve_manually(instance, side=side, keep=keep)))


@pytest.mark.parametrize(
    ("mistake", "variation"),
    [
        ("not-squared", {"error": sum}),
        ("mean-for-sum", {"error": lambda distances: sum_squares(distances) / len(distances)}),
        ("median-for-mean", {"centre": median}),
        ("wrong-divisor", {"centre": lambda values: sum(values) / 2}),
    ],
)
def test_a_systematic_mistake_is_diagnosed(mistake, variation):
    assert get_mistake_ids(grade(build_bisecting(), solve_manually(build_bisecting(), **variation))) == {mistake}


def test_wrong_choices_are_named():
    instance = build_bisecting(split="largest-size")
    assert get_mistake_ids(grade(instance, solve_manually(instance, rule="largest-sse"))) == {"sse-for-size"}
    instance = generate("bisecting", 1, preset="hard")
    assert get_mistake_ids(grade(instance, solve_manually(instance, keep=max))) == {"worst-trial"}


def test_seeds_written_as_centroids_are_named():
    instance = build_bisecting(k=2, trials=["x"], ask=["centroids"])
    seeds = {"split1.t1a.x": 1, "split1.t1a.y": 2, "split1.t1b.x": 12, "split1.t1b.y": 4}
    assert get_mistake_ids(grade(instance, seeds)) == {"seed-as-centroid"}


def test_generated_trials_are_finished_and_the_two_rules_differ_about_half_the_time():
    selected, differing_count = set(), 0
    for instance in generate_many("bisecting", 2, 30):
        sheet = solve_manually(instance)
        assert solve_manually(instance, rounds=9) == sheet
        differing_count += (
            solve_manually(instance, rule="largest-size")["splits.2.members"] != sheet["splits.2.members"]
        )
        assert all(abs(sheet[f"split{s}.t1.sse"] - sheet[f"split{s}.t2.sse"]) > 0.1 for s in (1, 2))
        selected |= {(s, sheet[f"splits.{s}.trial"]) for s in (1, 2)}
    assert selected == {(1, 1), (1, 2), (2, 1), (2, 2)}  # at each split, either trial may win
    assert 8 <= differing_count <= 22


def test_every_sequence_of_winning_trials_occurs_at_the_hard_preset():
    keys = [solve(problem).answers for problem in generate_many("bisecting", 0, 48, preset="hard")]
    assert len({tuple(key[f"splits.{split}.trial"] for split in (1, 2, 3)) for key in keys}) == 8
    assert 14 <= sum(key["splits.2.trial"] == key["splits.3.trial"] for key in keys) <= 34


@pytest.mark.parametrize(("ties", "expected"), [(False, {False}), (True, {True})])
def test_a_choice_ties_only_when_asked_to(ties, expected):
    def has_tie(instance):
        return any(len(step.method()) > 1 for step in solve(instance).sheet.steps if step.type.name == "CHOICE")

    assert set(map(has_tie, generate_many("bisecting", 3, 15, {"ties": ties}))) == expected


def test_own_points_are_used():
    assert generate("bisecting", 1, {"points": POINTS}).points == POINTS
    assert generate("bisecting", 1, {"points": POINTS, "n": 6}).points.keys() < POINTS.keys()


@pytest.mark.parametrize(
    "fields",
    [
        {"k": 7},
        {"points": {"A": [0, 0], "B": [0, 0], "C": [0, 0], "D": [5, 1], "E": [6, 1]}, "split": "largest-size"},
        {"points": {"A": 1, "B": 2, "C": 4, "D": 9}, "trials": ["first", "farthest", "x"], "rounds": 3},
        {"points": {"A": [1, 1], "B": [1, 2], "C": [1, 5]}},
    ],
)
def test_degenerate_data_ends_in_k_clusters(fields):
    instance = build_bisecting(**fields)
    key = get_correct_answers(instance)
    assert len({key[f"final.{name}.cluster"] for name in instance.names}) == instance.k
    assert grade(instance, key).score == 1


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"k": 1}, "at least 2"),
        ({"points": {"A": [1, 1], "B": [1, 1], "C": [1, 1]}, "k": 2}, "different points, 1"),
        ({"trials": ["x", "z"]}, r"trials\[2\]: unknown rule"),
        ({"trials": ["x", "x"]}, "given twice"),
        ({"metric": "manhattan"}, "euclidean"),
        ({"points": {f"A{i}": [i, i] for i in range(5000)}}, "at most 200"),
    ],
)
def test_what_cannot_be_worked_is_rejected(fields, message):
    with pytest.raises(InputError, match=message):
        build_bisecting(**fields)


def test_ten_times_the_points_work_and_impossible_settings_end():
    instance = generate("bisecting", 1, {"n": 80})
    assert grade(instance, solve_manually(instance)).score == 1
    with pytest.raises(InputError, match="k: must be at most the number of different points, 8"):
        generate("bisecting", 1, {"n": 8, "k": 9})


def test_any_half_earns_its_marks_however_many_points_tie():
    points = {"L": [-1, 0], "R": [1, 0]} | {f"M{index}": [0, index] for index in range(1, 16)}
    instance = build_problem("bisecting", points=points, k=2, trials=["x"])
    marks = [
        grade(instance, {"split1.t1.half": half}).cells["split1.t1.half"] for half in ("L M2 M9", "R M1 M3", "L R")
    ]
    assert [mark.credited for mark in marks] == [True, True, False]


@pytest.mark.parametrize("preset", ["easy", "standard"])
def test_guessed_trials_earn_no_follow_through_when_the_totals_are_hidden(preset):
    keys = set()
    for problem in generate_many("bisecting", 0, 20, {"ask": ["trial"]}, preset):
        keys.add(tuple(solve(problem).answers.values()))
        for first, second in ("11", "12", "21", "22"):
            answers = {"splits.1.trial": first, "splits.2.trial": second}
            assert grade(problem, answers).score == grade(problem, answers, follow_through=0).score
    assert len(keys) == 4
