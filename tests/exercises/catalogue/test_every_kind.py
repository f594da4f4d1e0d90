"""What must hold for every kind and preset. A new kind gets these tests by existing."""

import json
import os
from functools import cache
from itertools import product
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from exercises import generate, generate_many, grade, read_problem, solve
from exercises.catalogue import build_layout, get_kind_by_name, list_kind_names
from exercises.marking.grading import mark_sheet
from exercises.marking.rounding import round_half_up, truncate_values
from exercises.marking.rounding_strategies import list_strategies
from exercises.notation import get_last_digit_unit
from exercises.presentation.feedback import find_first_wrong_cell, render_comparisons
from exercises.presentation.sheet_layout import serialize_sheet
from exercises.presentation.worked_solution import build_worked_solution
from exercises.simulation.invariants import check_invariants
from exercises.steps import TOO_FEW_DECIMALS, RoundedMethod, StepType
from tests.support.helpers import get_correct_answers

PRESETS = ("easy", "standard", "hard")
every_kind = pytest.mark.parametrize("kind", list_kind_names())
every_preset = pytest.mark.parametrize("preset", PRESETS)


@cache
def generate_problems(kind, preset):
    count = 24 if preset == "hard" and not os.environ.get("TEST_SLOW") else 60
    return list(generate_many(kind, "suite", count, preset=preset))


@every_kind
@every_preset
def test_simulated_students_are_marked_fairly(kind, preset):
    broken = [
        f"{finding.student}: {finding.measurement}"
        for finding in check_invariants(generate_problems(kind, preset))
        if not finding.passed
    ]
    assert not broken


def list_incorrect_values(value, decimals):
    """Return errors of at least 10 units. Only validity indices are asked to three decimals."""
    sizes = [1] + [0.1] * (abs(value) < 10) + [0.02] * (abs(value) < 10 and decimals > 2)
    return [value + sign * size for size in sizes for sign in (1, -1)]


def is_strategy_result(solution, step, index, number):
    """A student who truncates three roots and squares them gets 3.23 for 3.33, and must not lose the mark."""
    decimals = solution.sheet.problem.decimals
    for route, rounder in product(
        (route for route in step.alternatives if isinstance(route, RoundedMethod)), (round_half_up, truncate_values)
    ):
        written = [
            rounder(v, decimals) if any(v is h for h in list_number_outputs(solution)) else v for v in route.inputs
        ]
        for roundings, inputs in product(list_strategies(decimals, rounder), (route.inputs, written)):
            if abs(np.ravel(route.rounding(roundings, *inputs))[index] - number) < get_last_digit_unit(decimals):
                return True
    return False


def list_number_outputs(solution):
    return [value for step, value in solution.step_outputs.items() if step.type is StepType.NUMBERS]


@every_kind
@every_preset
def test_an_error_in_arithmetic_is_not_taken_for_rounding(kind, preset):
    tried, accepted = 0, 0
    for problem in generate_problems(kind, preset)[:3]:
        solution = solve(problem)
        steps = [step for step in solution.sheet.steps if step.is_required and step.type is StepType.NUMBERS]
        sheet = get_correct_answers(problem) | {
            cell.id: float(round_half_up(value, problem.decimals))
            for step in steps
            for cell, value in zip(step.cells, solution.get_values(step), strict=True)
        }
        # Rounding has had most effect by the last step of each name, and has most on its largest value.
        for step in {step.name: step for step in steps}.values():
            index = int(np.argmax(np.abs(solution.get_values(step))))
            cell = step.cells[index].id
            for incorrect_value in np.round(
                list_incorrect_values(sheet[cell], problem.decimals), problem.decimals
            ).tolist():
                tried += 1
                if grade(problem, sheet | {cell: incorrect_value}).cells[cell].credited:
                    accepted += 1
                    assert is_strategy_result(solution, step, index, incorrect_value), (
                        f"{cell}: {incorrect_value} for {sheet[cell]}"
                    )
    assert accepted <= tried / 10


@every_kind
def test_it_is_registered_under_its_own_name_with_three_presets(kind):
    assert get_kind_by_name(kind).name == kind
    assert tuple(get_kind_by_name(kind).presets) == PRESETS


@every_kind
@every_preset
def test_a_problem_and_its_key_survive_json(kind, preset):
    for problem in generate_problems(kind, preset)[:5]:
        again = read_problem(json.loads(json.dumps(problem.as_json())))
        assert again.as_json() == problem.as_json()
        assert grade(again, json.loads(json.dumps(solve(problem).answers, allow_nan=False))).score == 1


@every_kind
def test_a_seed_always_gives_the_same_problem(kind):
    assert generate(kind, 7).as_json() == generate(kind, "7").as_json() != generate(kind, 8).as_json()


@every_kind
@every_preset
def test_the_walk_uses_only_the_steps_and_mistakes_that_its_kind_lists(kind, preset):
    steps = [
        step for problem in generate_problems(kind, preset)[:10] for step in build_layout(problem).steps if step.cells
    ]
    assert {step.name for step in steps} <= get_kind_by_name(kind).steps.keys()
    used = {variant.mistake for step in steps for variant in step.mistakes}
    assert used <= set(get_kind_by_name(kind).mistakes)
    if any(step.type.name == "NUMBERS" for step in steps):
        assert TOO_FEW_DECIMALS in get_kind_by_name(kind).mistakes


@every_kind
@every_preset
def test_every_cell_is_on_the_sheet_once_and_has_its_working(kind, preset):
    for problem in generate_problems(kind, preset)[:5]:
        solution, sheet = solve(problem), serialize_sheet(problem)
        rendered = [slot.get("cell") for table in sheet["tables"] for row in table["rows"] for slot in row["places"]]
        assert sorted(filter(None, rendered)) == sorted(solution.answers)
        assert sum(len(step.cells) for step in solution.sheet.steps if step.is_required) == len(solution.answers)
        for step in solution.sheet.steps:
            assert all(str(solution.format_working(step, index)) for index in range(len(step.cells))), step.name
        for part in build_worked_solution(solution).sections:
            for figure, _ in (rendered for stage in part.stages for rendered in stage.figures):
                assert ElementTree.fromstring(figure.svg).tag.endswith("svg")
                assert "nan" not in figure.svg


@every_kind
def test_any_one_step_can_be_asked_for_alone(kind):
    full_problem = generate_problems(kind, "standard")[0]
    for name in {step.name for step in build_layout(full_problem).steps if step.cells}:
        problem = read_problem(full_problem.as_json() | {"ask": [name]})
        assert {step.name for step, _ in build_layout(problem).required_cells.values()} == {name}
        assert grade(problem, solve(problem).answers).score == 1
        assert serialize_sheet(problem)["tables"]


CELL_TEXT = st.one_of(
    st.text(max_size=12),
    st.text("0123456789.,-/ √e()A{}", max_size=8),
    st.floats().map(str),
    st.integers(-3, 12).map(str),
    st.lists(st.sampled_from(["A1", "A2", "A3", "A4", "A5", "core", "noise", "a", "b", "yes"]), max_size=4).map(
        " ".join
    ),
)


@every_kind
@settings(max_examples=40, derandomize=True, deadline=None, database=None)
@given(data=st.data())
def test_any_text_in_any_cell_gives_a_marked_sheet(kind, data):
    problem = generate_problems(kind, data.draw(st.sampled_from(PRESETS)))[0]
    key = get_correct_answers(problem)
    answers = key | data.draw(st.dictionaries(st.sampled_from(list(key)), CELL_TEXT, min_size=1, max_size=25))
    marked = mark_sheet(problem, answers)
    assert 0 <= marked.result.score <= 1
    assert marked.result.cells.keys() == key.keys()
    assert (find_first_wrong_cell(marked, answers) is None) == (marked.result.first_wrong is None)
    assert all(student_figure.svg for student_figure, _ in render_comparisons(marked))


@pytest.mark.parametrize("kind", ["kmeans", "agglomerative", "dbscan", "mst", "silhouette"])
def test_a_points_name_stays_text_in_figures(kind):
    name = '<b a="1">&'
    data = json.dumps(generate(kind, 1).as_json()).replace('"A1"', json.dumps(name))
    parts = build_worked_solution(solve(read_problem(json.loads(data)))).sections
    figure, _ = [rendered for part in parts for stage in part.stages for rendered in stage.figures][-1]
    assert name in ElementTree.fromstring(figure.svg).itertext()
