"""Every reasonable setting generates for every seed, and the others are rejected by name."""

import dataclasses
import os

import numpy as np
import pytest

from exercises import InputError, generate, generation, solve
from exercises.catalogue import get_kind_by_name, validate_sheet
from exercises.generation import build_settings
from tests.exercises.generation.settings_cases import COMPUTATIONAL_KINDS, list_convention_cases, list_single_changes
from tests.independent import harness
from tests.independent.goals import GOALS, Sampling

IS_SLOW_RUN = bool(os.environ.get("TEST_SLOW"))
EXPECTED_REJECTIONS = {
    "kmeans-empty standard {'k': 2}",
    *(f"merge-clusters standard {{'dimensions': {dimensions}}}" for dimensions in (1, 3, 4, 10)),
}
every_kind = pytest.mark.parametrize("kind", COMPUTATIONAL_KINDS, ids=lambda kind: kind.name)


@every_kind
def test_every_single_change_and_every_convention_generates(kind):
    cases = {str(case): case for case in list_single_changes(kind) + list_convention_cases(kind)}
    rejections = set()
    for name, case in cases.items():
        try:
            # `generate` would search twice: with the reference seed, and with its own.
            problem = kind.generate(build_settings(kind, case.preset, case.settings), np.random.default_rng(0))
        except InputError:
            rejections.add(name)
            continue
        validate_sheet(problem)
        fields = problem.model_dump(mode="json", exclude_none=True)
        fields["n"] = len(getattr(problem, "names", ())) or None
        for setting_name in case.settings.keys() & {"n", "decimals", "metric", "eps", "min_pts", "rounds", "core_rule"}:
            assert fields.get(setting_name) in (case.settings[setting_name], None), name
    assert rejections == EXPECTED_REJECTIONS & cases.keys()


@every_kind
def test_presets_need_no_adaptation(kind):
    for preset_name, preset in kind.presets.items():
        resolved, unadapted = vars(build_settings(kind, preset_name)), vars(kind.settings(**preset))
        if preset.get("index") == "entropy":
            unadapted["n"] = 16
        assert resolved == unadapted


@pytest.mark.parametrize(
    ("kind", "settings"),
    [
        (case.kind, case.settings)
        for kind in COMPUTATIONAL_KINDS
        for case in list_single_changes(kind)
        if case.settings in ({"decimals": 0}, {"decimals": 1}, {"grid": 3}, {"metric": "cosine"})
    ],
    ids=str,
)
def test_careful_students_get_full_marks_on_relaxed_problems(kind, settings):
    case = harness.Case(kind, "relaxed", "standard", settings)
    observations = GOALS["careful"].measure(case, Sampling("relaxed", 20 if IS_SLOW_RUN else 1, 4))
    assert [observation.grade.lost_cells for observation in observations if observation.value] == []


@pytest.mark.parametrize(
    ("kind", "settings", "description"),
    [
        ("kmeans", {"n": 5, "rounds": 12}, "rounds = 12, n = 5"),
        ("agglomerative", {"n": 2, "ties": True, "ask": ["heights"]}, "ties = true, n = 2"),
        ("dbscan", {"n": 6, "min_pts": 9}, "min_pts = 9, n = 6"),
    ],
)
def test_a_rejection_names_the_conflicting_settings(kind, settings, description):
    with pytest.raises(InputError, match=f"^settings: no problem satisfies these settings together: {description};"):
        generate(kind, 1, settings)


def _replace_generator(monkeypatch, can_generate):
    """Make the generator of `distances` fail unless `can_generate(is_reference_seed)`."""
    kind = get_kind_by_name("distances")
    reference_state = np.random.default_rng(0).bit_generator.state

    def generate_problem(settings, rng):
        if not can_generate(rng.bit_generator.state == reference_state):
            raise InputError("search failed")
        return kind.generate(settings, rng)

    monkeypatch.setattr(generation, "get_kind_by_name", lambda _: dataclasses.replace(kind, generate=generate_problem))


def test_a_seed_whose_searches_fail_still_gets_a_problem(monkeypatch):
    _replace_generator(monkeypatch, lambda is_reference_seed: is_reference_seed)
    assert len(generate("distances", "student", {"grid": 4321}).points) == 5


def test_a_seed_whose_search_would_succeed_is_rejected_like_every_other(monkeypatch):
    _replace_generator(monkeypatch, lambda is_reference_seed: not is_reference_seed)
    with pytest.raises(InputError, match="search failed"):
        generate("distances", "instructor", {"grid": 4322})


def test_kmeans_restarts_with_one_decimal_gives_every_student_a_different_problem():
    problems = [generate("kmeans-restarts", seed, {"decimals": 1}) for seed in range(20)]
    assert len({problem.model_dump_json() for problem in problems}) == 20


def _list_dbscan_column(problem, column):
    return [value for cell, value in solve(problem).answers.items() if cell.endswith(f".{column}")]


@pytest.mark.parametrize("preset", ["easy", "standard"])
@pytest.mark.parametrize(
    "settings",
    [{"core_rule": ">"}, {"count_self": False}, {"core_rule": ">", "count_self": False}, {"min_pts": 5}, {"n": 7}],
    ids=str,
)
def test_dbscan_keeps_its_structure_under_other_conventions(preset, settings):
    for seed in range(3):
        problem = generate("dbscan", seed, settings, preset)
        assert set(_list_dbscan_column(problem, "type")) == {"core", "border", "noise"}
        assert {1, 2} <= set(_list_dbscan_column(problem, "cluster"))


@pytest.mark.parametrize("scale", [0.001, 1, 37, 10_000])
@pytest.mark.parametrize("preset", ["standard", "hard"])
def test_eps_suits_custom_points(scale, preset):
    group = [(0, 0), (1, 0), (0, 1), (1, 1), (2.2, 1)]
    positions = [*group, *((x + 9, y + 7) for x, y in group), (5, 12), (12, 0)]
    points = {f"P{index}": [round(x * scale, 6), round(y * scale, 6)] for index, (x, y) in enumerate(positions)}
    problem = generate("dbscan", 1, {"points": points}, preset)
    assert set(_list_dbscan_column(problem, "type")) == {"core", "border", "noise"}
    assert {1, 2} <= set(_list_dbscan_column(problem, "cluster"))
    assert generate("dbscan", 1, {"points": points, "eps": 2}, preset).eps == 2


@pytest.mark.parametrize(
    ("kind_name", "settings", "expected_sizes"),
    [
        ("kmeans-seeding", {"ask": ["picks"]}, {"n": 12, "k": 5}),
        ("kmeans-seeding", {"ask": ["picks", "distances"]}, {"n": 6, "k": 3}),
        ("kmeans-seeding", {"ask": ["picks"], "n": 5}, {"n": 5, "k": 3}),
        ("kmeans-seeding", {"ask": ["picks"], "grid": 3}, {"n": 6, "k": 3}),
        ("kmeans-incremental", {"ask": ["clusters"]}, {"n": 9, "k": 4}),
        ("kmeans-incremental", {"ask": ["clusters"], "moves": 1}, {"n": 5, "k": 2}),
        ("kmedoids", {"ask": ["costs", "changes"]}, {"grid_size": 100}),
        ("kmedoids", {"ask": ["costs", "changes"], "grid": 10}, {"grid_size": 10}),
        ("agglomerative", {"ask": ["members"]}, {"n": 6}),
        ("agglomerative", {"ask": ["members", "heights"]}, {"n": 5}),
    ],
    ids=str,
)
def test_default_sizes_grow_if_ask_hides_the_numbers(kind_name, settings, expected_sizes):
    resolved = build_settings(get_kind_by_name(kind_name), "easy", settings)
    assert {name: getattr(resolved, name) for name in expected_sizes} == expected_sizes
