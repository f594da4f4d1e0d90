"""Load the recorded fixtures, and compare later outputs with them."""

import json
from math import isclose
from pathlib import Path

FIXTURE_DIRECTORY = Path(__file__).with_name("5d46d69")


def load_fixture(name):
    return json.loads((FIXTURE_DIRECTORY / name).read_text(encoding="utf-8"))


def list_differences(expected, actual, path=""):
    """Describe each value of `expected` that `actual` lacks or changes. Objects in `actual` may have more fields."""
    if isinstance(expected, dict) and isinstance(actual, dict):
        return [
            difference
            for key, value in expected.items()
            for difference in (
                list_differences(value, actual[key], f"{path}.{key}") if key in actual else [f"{path}.{key}: missing"]
            )
        ]
    if isinstance(expected, list) and isinstance(actual, list) and len(expected) == len(actual):
        return [
            difference
            for index, value in enumerate(expected)
            for difference in list_differences(value, actual[index], f"{path}[{index}]")
        ]
    if isinstance(expected, float) and isinstance(actual, float) and isclose(expected, actual, abs_tol=1e-12):
        return []
    return [] if expected == actual else [f"{path}: expected {expected!r}, got {actual!r}"]
