"""Invariants for any text in any cell, shared by the property tests and the fuzzer."""

import json
import math
from functools import cache

from exercises import generate
from exercises.catalogue import build_layout, get_kind
from exercises.formats import Number
from exercises.marking.answer_parser import as_raw_answers, describe_readings, find_unreadable_cells
from exercises.marking.grading import grade
from exercises.marking.result import Result
from exercises.number_parser import PARSE_ERROR_MESSAGES, ParseError
from tests.support.helpers import get_correct_answers

PRESETS = ("easy", "standard", "hard")


@cache
def generate_sample(kind, preset):
    """Return a problem, its sheet and its answer key."""
    problem = generate(kind, "properties", preset=preset)
    return problem, build_layout(problem), get_correct_answers(problem)


def check_parsing(cell, text):
    """Assert that `text` is rejected with a reason, or that its values survive storage and display."""
    try:
        values = cell.format.parse_text(text, cell.row.id)
    except ParseError as error:
        reason = error.reason
    else:
        reason = None
    if reason:
        assert reason in PARSE_ERROR_MESSAGES
        return
    assert values
    for value in values:
        stored = as_raw_answers({cell.id: cell.format.to_answer(value)})[cell.id]
        assert cell.format.parse_text(stored, cell.row.id) == (value,)
        (displayed_value,) = cell.format.parse_text(str(cell.format.format_value(value, 4)), cell.row.id)
        assert (
            math.isclose(displayed_value, value, abs_tol=1e-4)
            if isinstance(cell.format, Number)
            else displayed_value == value
        )


def check_marking(problem, sheet, answers):
    result = grade(problem, answers)
    assert 0 <= grade(problem, answers, follow_through=0).score <= result.score <= 1
    assert grade(problem, dict(reversed(answers.items()))) == result
    assert result.cells.keys() == sheet.required_cells.keys()
    assert result.score < 1 or all(mark.credited for mark in result.cells.values())
    unreadable = {cell_id for cell_id, mark in result.cells.items() if mark.verdict == "unreadable"}
    assert unreadable == find_unreadable_cells(sheet, answers).keys()
    assert unreadable.isdisjoint(describe_readings(sheet, answers))
    record = json.loads(json.dumps(result.as_record(), allow_nan=False))
    assert Result.from_record(result.score, record, result.cells, get_kind(problem).mistakes) == result
    return result
