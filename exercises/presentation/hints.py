"""Selecting a hint, deciding whether it gives its cell's answer, and removing that cell's credit."""

import re
from collections.abc import Collection
from contextlib import suppress
from gettext import NullTranslations
from typing import NamedTuple

from exercises.catalogue import get_kind
from exercises.marking.grading import MarkedSheet
from exercises.marking.propagation import PropagatedValue
from exercises.marking.result import Result, Verdict, compute_score
from exercises.marking.rounding import matches_value
from exercises.notation import get_last_digit_unit
from exercises.number_parser import ParseError, parse_number
from exercises.sheet import Sheet
from exercises.steps import Step, StepType
from exercises.tables import Section
from exercises.text import Label, Text, use_translations

_OPERATORS = frozenset("+−×/÷²")
_UNSIGNED = r"(?:√\(\d+/\d+\)|√?\d+(?:\.\d+)?)"
# What a cell accepts as typed: a decimal, a root or a fraction. The digits of a name such as A1 do not match.
_LITERAL = re.compile(rf"(?<![\w.])−?{_UNSIGNED}(?: ?[/÷] ?{_UNSIGNED})?")


class Hint(NamedTuple):
    """The working of one cell. `gives_answer` is true if no calculation is left to the student."""

    cell_id: str
    cell_name: str
    working: Label
    gives_answer: bool

    @property
    def text(self) -> Text:
        """The message for the student: the cell's name followed by its working."""
        return Text("Hint for {cell}: {working}", cell=self.cell_name, working=self.working)


def find_hint(marked: MarkedSheet, section: Section, *, protect_blank_cells: bool) -> Hint | None:
    """Return the hint for the first cell that is wrong up to `section`, or blank in it.

    Working quotes the key's values of earlier cells. With `protect_blank_cells`, such a hint is replaced by the one
    for the first blank cell of an earlier section.
    """
    sheet = marked.solution.sheet
    tables = [table for previous in sheet.sections[: sheet.sections.index(section) + 1] for table in previous.tables]
    first_uncredited_id = None
    for cell_id, mark in marked.result.cells.items():
        step, _ = sheet.required_cells[cell_id]
        if mark.credited or step.table not in tables:
            continue
        first_uncredited_id = first_uncredited_id or cell_id
        if mark.verdict is not Verdict.BLANK or step.table in section.tables:
            is_protected = protect_blank_cells and _uses_previous_cells(step)
            return build_hint(marked, first_uncredited_id if is_protected else cell_id)
    return None


def _uses_previous_cells(step: Step) -> bool:
    """Return whether the working of `step` has an input that comes from an earlier step."""
    return step.working is not None and any(isinstance(value, PropagatedValue) for value in step.working.inputs)


def build_hint(marked: MarkedSheet, cell_id: str) -> Hint:
    """Return the hint for `cell_id`: its working without the result, and whether that reveals the answer."""
    solution = marked.solution
    step, cell = solution.sheet.required_cells[cell_id]
    index = step.cells.index(cell)
    with use_translations(NullTranslations()):  # the cost must not depend on the student's language
        english_working = str(solution.format_working(step, index, with_value=False))
    value, decimals = solution.get_values(step)[index], solution.sheet.problem.decimals
    leaves_calculation = step.type is StepType.NUMBERS and _is_unevaluated_expression(english_working, value, decimals)
    assert step.table
    working = solution.format_working(step, index, with_value=False)
    return Hint(cell_id, step.table.format_cell_name(cell), working, bool(english_working) and not leaves_calculation)


def _is_unevaluated_expression(working: str, value: float, decimals: int) -> bool:
    """Return whether `working` has arithmetic, and contains `value` only as an operand, if at all."""
    unit = get_last_digit_unit(decimals)
    for literal in _LITERAL.finditer(working):
        neighbours = {working[: literal.start()].rstrip()[-1:], working[literal.end() :].lstrip()[:1]}
        with suppress(ParseError):  # a division by zero
            if not neighbours & _OPERATORS and matches_value(parse_number(literal[0])[0], value, unit):
                return False
    return not _OPERATORS.isdisjoint(working)


def apply_hint_cost(sheet: Sheet, result: Result, hinted_cell_ids: Collection[str], follow_through: float) -> Result:
    """Return `result` with no credit for `hinted_cell_ids`. Their verdicts, and all other cells, are unchanged."""
    if not hinted_cell_ids:
        return result
    cells = {
        cell_id: mark._replace(is_hinted=True) if cell_id in hinted_cell_ids else mark
        for cell_id, mark in result.cells.items()
    }
    weights = get_kind(sheet.problem).get_step_weights(sheet.problem)
    return Result(compute_score(sheet.steps, cells, weights, follow_through), cells)
