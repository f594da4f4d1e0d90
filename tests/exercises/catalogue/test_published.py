import json

import pytest

from exercises import grade, read_problem, solve
from tests.support.helpers import ROOT, get_incorrect_cells

EXAMPLES = [
    pytest.param(example, id=example["name"])
    for path in sorted((ROOT / "tests/published").glob("*.json"))
    for example in json.loads(path.read_text())
]


@pytest.mark.parametrize("example", EXAMPLES)
def test_it_solves_to_the_recomputed_values(example):
    answers = solve(read_problem(example["problem"])).answers
    assert answers.keys() == example["expect"].keys()
    for cell, value in example["expect"].items():
        assert answers[cell] == (pytest.approx(value, rel=1e-9, abs=1e-9) if isinstance(value, float) else value), cell


@pytest.mark.parametrize("example", EXAMPLES)
def test_what_the_source_prints_is_correct_but_for_its_errors(example):
    result = grade(read_problem(example["problem"]), example["printed"])
    not_correct = get_incorrect_cells(result).keys() & example["printed"].keys()
    assert not_correct == {*example["printed_in_error"], *example.get("printed_too_short", ())}
