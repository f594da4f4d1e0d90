from math import dist

import pytest

from exercises import generate, generate_many, grade, solve
from exercises.errors import InputError
from tests.support.helpers import (
    CLASSROOM,
    build_problem,
    get_correct_answers,
    get_incorrect_cells,
    get_mistake_ids,
    list_uncredited_cells,
)

LINE = {"points": {"A": 0, "B": 1, "C": 4, "D": 8, "E": 10}, "k": 3, "first": "B"}
PLUS_PLUS = {"method": "kmeans++", "drawn": ["D", "C"], "decimals": 3}


def build_seeding(**fields):
    return build_problem("kmeans-seeding", **(LINE | fields))


def get_column(answers, table, name):
    return [answers[f"{table}.{point}.{name}"] for point in "ABCDE"]


def solve_manually(instance, distance=dist, nearest=min, pick=max, power=2):
    """A sheet in plain Python, carrying every value as rounded."""
    points, picks, answers, decimal_places = instance.points, [instance.first], {}, instance.decimals
    for i in range(2, instance.k + 1):
        rows = {name: [round(distance(p, points[c]), decimal_places) for c in picks] for name, p in points.items()}
        d = {name: nearest(row) for name, row in rows.items()}
        columns = {"distance": {name: row[-1] for name, row in rows.items()}} | ({"nearest": d} if i > 2 else {})
        if instance.drawn:
            columns["squared"] = {name: round(value**2, decimal_places) for name, value in d.items()}
            answers[f"pick{i}.total"] = round(sum(columns["squared"].values()), decimal_places)
            shares = columns["squared"] if power == 2 else d
            columns["probability"] = {
                name: round(v / sum(shares.values()), decimal_places) for name, v in shares.items()
            }
            picks.append(instance.drawn[i - 2])
        else:
            picks.append(pick((name for name in points if name not in picks), key=d.get))
            answers[f"pick{i}.point"] = picks[-1]
        answers |= {f"candidates{i}.{name}.{c}": v for c, values in columns.items() for name, v in values.items()}
    return answers


def test_farthest_first():
    answers = solve(build_seeding()).answers
    assert get_column(answers, "candidates2", "distance") == [1, 0, 3, 7, 9]
    assert get_column(answers, "candidates3", "nearest") == [1, 0, 3, 2, 0]
    assert (answers["pick2.point"], answers["pick3.point"]) == ("E", "C")


@pytest.mark.parametrize("metric", ["euclidean", "squared"])
def test_kmeans_plus_plus_squares_a_distance_once(metric):
    answers = solve(build_seeding(**PLUS_PLUS, metric=metric)).answers
    assert (answers["pick2.total"], answers["pick3.total"]) == (140, 14)
    assert get_column(answers, "candidates3", "probability") == pytest.approx([1 / 14, 0, 9 / 14, 0, 4 / 14])


def test_the_key_goes_on_from_either_side_of_a_tie():
    instance = build_seeding(points={"A": 0, "B": 5, "C": 10, "D": 6})
    assert (get_correct_answers(instance)["pick2.point"], get_correct_answers(instance)["pick3.point"]) == ("A", "C")
    other_side = solve_manually(instance, pick=lambda names, key: max(reversed(list(names)), key=key))
    assert (other_side["pick2.point"], other_side["pick3.point"]) == ("C", "A")
    assert not get_incorrect_cells(grade(instance, other_side))


def test_a_wrong_pick_costs_one_cell():
    picks = iter("DC")
    assert list_uncredited_cells(
        grade(build_seeding(), solve_manually(build_seeding(), pick=lambda names, key: next(picks)))
    ) == ["pick2.point"]


def test_picking_a_centroid_again_is_not_followed():
    picks = iter("BE")
    result = grade(build_seeding(), solve_manually(build_seeding(), pick=lambda names, key: next(picks)))
    assert set(get_incorrect_cells(result)) >= {"pick2.point", "candidates3.E.distance"}
    assert not result.cells["candidates3.E.distance"].credited


@pytest.mark.parametrize("preset", ["standard", "hard"])
def test_carrying_rounded_values_is_correct(preset):
    for instance in generate_many("kmeans-seeding", "paper", 30, preset=preset):
        assert not get_incorrect_cells(grade(instance, solve_manually(instance)))


@pytest.mark.parametrize(
    ("mistake", "preset", "variation"),
    [
        ("no-square-root", "standard", {"distance": lambda p, c: dist(p, c) ** 2}),
        ("last-centroid-only", "standard", {"nearest": lambda row: row[-1]}),
        ("largest-for-nearest", "standard", {"nearest": max}),
        ("sum-for-nearest", "standard", {"nearest": sum}),
        ("nearest-picked", "standard", {"pick": min}),
        ("not-squared", "hard", {"power": 1}),
    ],
)
def test_a_mistake_made_by_hand_is_diagnosed(mistake, preset, variation):
    for instance in generate_many("kmeans-seeding", "mistakes", 10, preset=preset):
        assert get_mistake_ids(grade(instance, solve_manually(instance, **variation))) == {mistake}


@pytest.mark.parametrize("settings", [{"ties": False}, {"ties": True}, {"ties": False, "n": 80}])
def test_a_pick_is_tied_only_when_asked(settings):
    for instance in generate_many("kmeans-seeding", "promise", 15, settings):
        answers = solve(instance).answers
        columns = (("candidates2", "distance"), ("candidates3", "nearest"))
        ordered = [sorted(answers[f"{table}.{point}.{name}"] for point in instance.names) for table, name in columns]
        lead = min(values[-1] - values[-2] for values in ordered)
        assert lead == 0 if settings["ties"] else lead > 0.02


def test_own_points_are_used_whole_unless_they_are_all_alike():
    assert generate("kmeans-seeding", 1, {"points": CLASSROOM["points"]}, "hard").points == CLASSROOM["points"]
    with pytest.raises(InputError, match="too few different points"):
        generate("kmeans-seeding", 1, {"points": dict.fromkeys("ABCD", 1)})


def test_duplicate_points_tie():
    instance = build_seeding(points={"A": 0, "B": 1, "C": 9, "D": 9}, k=2)
    assert not get_incorrect_cells(grade(instance, get_correct_answers(instance) | {"pick2.point": "D"}))


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"k": 1}, "k: must be at least 2"),
        ({"k": 5}, "k: must be less than the number of points"),
        ({"first": "Z"}, "first: unknown point"),
        ({"points": {"A": 1, "B": 1, "C": 2, "D": 2}}, "too few different points"),
        ({"metric": "cosine"}, "zero vector"),
        ({"drawn": ["D", "C"]}, "drawn: only kmeans"),
        ({"method": "kmeans++"}, "drawn: must name the point drawn"),
        (PLUS_PLUS | {"drawn": ["D", "B"]}, "'B' is on an earlier centroid"),
    ],
)
def test_a_bad_problem_is_rejected(fields, message):
    with pytest.raises(InputError, match=message):
        build_seeding(**fields)
