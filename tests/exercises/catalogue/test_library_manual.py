"""The library calls in docs/problems.md work with the parameter names that it shows."""

import re

import pytest

import exercises
from tests.support.helpers import ROOT

MANUAL = (ROOT / "docs/problems.md").read_text(encoding="utf-8")
CALLS = re.findall(r"`(\w+)\(([\w, ]+)\)`", MANUAL)


def test_generate_many_accepts_count():
    first, second = exercises.generate_many("kmeans", seed=7, count=2)
    assert first != second


@pytest.mark.parametrize(("function_name", "parameters"), CALLS)
def test_documented_parameters_are_accepted_as_keywords(function_name, parameters):
    arguments = {"kind": "kmeans", "seed": 7, "count": 2, "data": exercises.generate("kmeans", 7).as_json()}
    assert list(getattr(exercises, function_name)(**{name: arguments[name] for name in parameters.split(", ")}))
