"""Detection of answers that a spreadsheet program converted after they were entered."""

import re
from collections.abc import Iterator, Mapping
from datetime import date, timedelta
from itertools import permutations

from exercises.errors import InputError, quote_value
from exercises.formats import Number, PointSet
from exercises.marking.grading import MarkedSheet
from exercises.marking.result import Verdict
from exercises.notation import get_last_digit_unit
from exercises.text import Text

# 1/3 becomes 2027-01-03, 03/01/2027, 3-Jan, Jan-13, 03. Jan, 3-ม.ค. or 1月3日, by program and country.
_MONTH = r"(?!sqrt|and)(?:[^\W\d_]{3,9}\.?|[ก-๎]{1,3}\.[ก-๎]\.)"
_DATE = re.compile(
    rf"\d{{1,4}}([-/.]) ?\d\d?\1 ?\d{{1,4}}\.?(?: [\d:]+(?: [AP]M)?)?|\d\d?(?:[-/]|\. ?){_MONTH}(?:[-/ ]\d+)?"
    rf"|{_MONTH}[-/]\d\d|(?:\d+年)?\d\d?月(?:\d\d?日)?"
)
_ERROR = re.compile(r"#{2,}|#[A-Z/0]+[!?]|#N/A|Err:\d+")
_DATE_EPOCH = date(1899, 12, 30)  # day 0 of Excel and LibreOffice
_DATE_SERIALS = range(36_526, 73_051)  # the years 2000 to 2099


def iter_autoformat_warnings(marked: MarkedSheet, answers: Mapping[str, str]) -> Iterator[tuple[str, Text]]:
    """Yield (cell id, warning) for each answer that is unreadable, or that a spreadsheet may have converted.

    Raises InputError for a date, a formula error or a converted correct answer.
    """
    for cell_id, mark in marked.result.cells.items():
        text = answers.get(cell_id, "")
        if mark.verdict is Verdict.UNREADABLE:
            if _DATE.fullmatch(text) or _ERROR.fullmatch(text):
                message = Text(
                    "a spreadsheet has turned the answer into {text}; format the column as text, and type it again",
                    text=quote_value(text),
                )
                raise InputError(message, cell_id)
            yield cell_id, Text("{text} cannot be read, and earns nothing.", text=quote_value(text))
        elif mark.verdict is Verdict.WRONG and _may_be_converted(marked, cell_id, text):
            if original := _find_correct_original(marked, cell_id, text):
                message = Text(
                    "a spreadsheet may have turned the correct answer {original} into {text}; "
                    "type it again, or type {text}.0 if the student wrote that",
                    original=original,
                    text=text,
                )
                raise InputError(message, cell_id)
            warning = Text("{text} is marked wrong, but a spreadsheet may have changed it.", text=quote_value(text))
            yield cell_id, warning


def _find_correct_original(marked: MarkedSheet, cell_id: str, text: str) -> str | None:
    """Return the correct decimal or fraction, if any, that a spreadsheet would store as the integer `text`."""
    step, cell = marked.solution.sheet.required_cells[cell_id]
    if not isinstance(cell.format, Number):
        return None
    value = int(text)
    originals = {f"{value / 1000:.3f}": value / 1000}
    if value in _DATE_SERIALS:
        day = _DATE_EPOCH + timedelta(days=value)
        for numerator, denominator in permutations((day.day, day.month)):
            originals[f"{numerator}/{denominator}"] = numerator / denominator
    expected = marked.solution.get_values(step)[step.cells.index(cell)]
    tolerance = get_last_digit_unit(marked.solution.sheet.problem.decimals) / 2
    return next((original for original, number in originals.items() if abs(number - expected) <= tolerance), None)


def _may_be_converted(marked: MarkedSheet, cell_id: str, text: str) -> bool:
    """Return whether `text` looks like a spreadsheet's conversion: a date serial, a lost separator or a lost 0."""
    step, cell = marked.solution.sheet.required_cells[cell_id]
    if isinstance(cell.format, PointSet):  # where the comma is a decimal sign, the points 2,10 become 2,1
        pair = re.fullmatch(r"\d+,(\d+)", text)
        return bool(pair and f"{pair[1]}0" in cell.format.names)
    # A date's day number, or 3,667 taken for thousands.
    if isinstance(cell.format, Number) and re.fullmatch(r"-?\d{4,9}", text):
        return bool(abs(int(text)) > 100 * abs(marked.solution.get_values(step)[step.cells.index(cell)]))
    return False
