"""Grouped decimals, powers of ten, and unreadable counts."""

import pytest

from exercises import generate, grade
from exercises.number_parser import ParseError, parse_number


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("4.333 333 333", 4.333333333),
        ("-0,666\u2009666\u202f7", -0.6666667),
        ("4.333 33", 4.33333),
        ("4.333 333…", 4.333333),
        ("1 234.567 89", 1234.56789),
        ("2.67*10^0", 2.67),
        ("2,67 × 10^-3", 0.00267),
        ("1.2x10^1", 12),
        ("5·10⁻³", 0.005),
        ("−1.5×10¹²", -1.5e12),
        ("2.5*10**(-1)", 0.25),
        ("2.5 X 10^{+2}", 250),
        ("8/3 = 2.666 667×10⁰", 2.666667),
        ("4 1/3", 4 + 1 / 3),
        ("4 100/300", 4 + 1 / 3),
        ("10 200", 10200),
    ],
)
def test_notation_has_one_reading(text, expected):
    assert parse_number(text) == (expected,)


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("3.125 4", "two-numbers"),
        ("3.12 400", "two-numbers"),
        ("3.125 4.250", "two-numbers"),
        ("1.5 2.333 333", "two-numbers"),
        ("4.333 10/3", "two-numbers"),
        ("2*10", "not-worked-out"),
        ("2*100^2", "not-worked-out"),
        ("2×10^1^2", "not-worked-out"),
        ("2*10^0.5", "not-worked-out"),
        ("10²", "not-worked-out"),
        ("1×10^999", "too-large"),
    ],
)
def test_similar_text_is_unreadable(text, reason):
    with pytest.raises(ParseError) as raised:
        parse_number(text)
    assert raised.value.reason == reason


def test_unreadable_count_requests_a_whole_number():
    problem = generate("dbscan", seed=1)
    cell_id = next(cell_id for cell_id in grade(problem, {}).cells if "count" in cell_id)
    cell = grade(problem, {cell_id: "three"}).as_json()["cells"][cell_id]
    assert cell["reason"] == "not-a-count" and "whole number" in cell["message"] and "fraction" not in cell["message"]
