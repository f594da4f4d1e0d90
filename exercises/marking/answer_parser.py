"""Parse a student's raw answers into values, keeping unreadable cells apart from incorrect ones."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from exercises.errors import InputError, build_unknown_name_error, quote_value
from exercises.limits import MAX_CELL_LENGTH
from exercises.number_parser import PARSE_ERROR_MESSAGES, PLAIN_NUMBER, ParseError, normalize_text
from exercises.sheet import Sheet
from exercises.steps import Step
from exercises.tables import Cell
from exercises.text import Text, join_with_commas


def as_raw_answers(answers: object) -> dict[str, str]:
    """Return `answers`, which may hold text or JSON values, with every value as text."""
    if not isinstance(answers, Mapping):
        raise InputError(Text("answers must be an object of cell id to value"))
    return {
        cell_id: value if type(value) is str and value.isascii() else _to_text(cell_id, value)
        for cell_id, value in answers.items()
    }


def _to_text(cell_id: str, value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, list | tuple | set) and all(isinstance(name, str | int) for name in value):
        value = join_with_commas(value) or "{}"
    elif isinstance(value, list | tuple | set | Mapping):
        raise InputError(Text("cell {cell} must hold text, a number or a list of names", cell=quote_value(cell_id)))
    return str(value).encode(errors="replace").decode()  # JSON can hold half a character, which cannot be stored


def validate_cell_ids(sheet: Sheet, answers: Mapping[str, str]) -> None:
    """Raise InputError if `answers` has a cell id that `sheet` does not ask for."""
    if not answers.keys() <= sheet.required_cells.keys():
        unknown_id = next(cell_id for cell_id in answers if cell_id not in sheet.required_cells)
        raise build_unknown_name_error(Text("cell"), unknown_id, sheet.required_cells)


class ParsedCells(NamedTuple):
    """The parsed cells of one step, by index. A blank cell is in neither field."""

    readings: dict[int, tuple[Any, ...]]
    unreadable: dict[int, str]  # the reasons


def parse_step(step: Step, answers: Mapping[str, str]) -> ParsedCells:
    """Parse the cells of `step` in `answers`."""
    readings, unreadable = parsed = ParsedCells({}, {})
    for index, cell in enumerate(step.cells if step.is_required else ()):
        text = answers.get(cell.id, "")
        if len(text) > MAX_CELL_LENGTH:
            unreadable[index] = "too-long"
        elif _is_filled(text):
            try:
                readings[index] = cell.format.parse_text(text, cell.row.id)
            except ParseError as error:
                unreadable[index] = error.reason
        elif _has_filled_partner(step, cell, answers):
            readings[index] = ((),)
    return parsed


def _has_filled_partner(step: Step, cell: Cell, answers: Mapping[str, str]) -> bool:
    """Return whether the row of `cell` has text in the `empty_if_filled` column, which makes a blank an empty set."""
    table, column_id = step.table, cell.column.empty_if_filled
    return _is_filled(answers.get(table.get_cell_id(cell.row.id, column_id), "")) if column_id and table else False


def _is_filled(text: str) -> bool:
    return bool(text.strip() if text.isascii() else normalize_text(text))


def find_unreadable_cells(sheet: Sheet, answers: Mapping[str, str]) -> dict[str, Text]:
    """Map the id of each unreadable cell to the reason."""
    return {
        step.cells[index].id: PARSE_ERROR_MESSAGES[reason]
        for step in sheet.steps
        for index, reason in parse_step(step, answers).unreadable.items()
    }


def count_blank_cells(sheet: Sheet, answers: Mapping[str, str]) -> int:
    """Count the empty cells, except those that a filled partner cell makes an empty set."""
    return sum(
        not (_is_filled(answers.get(cell_id, "")) or _has_filled_partner(step, cell, answers))
        for cell_id, (step, cell) in sheet.required_cells.items()
    )


def describe_readings(sheet: Sheet, answers: Mapping[str, str]) -> dict[str, Text]:
    """Describe how each cell was parsed, where its text does not make that obvious."""
    descriptions = {}
    irregular = {cell_id: text for cell_id, text in answers.items() if text and not PLAIN_NUMBER.fullmatch(text)}
    for step in dict.fromkeys(sheet.required_cells[cell_id][0] for cell_id in irregular):
        for index, readings in parse_step(step, irregular).readings.items():
            cell = step.cells[index]
            texts = [cell.format.format_value(value, 4) for value in readings]
            if len(texts) > 1:
                descriptions[cell.id] = Text("read as {one} or {other}", one=texts[0], other=texts[1])
            elif (
                cell.id in irregular
                and not cell.format.listed_options
                and _split_tokens(str(texts[0])) != _split_tokens(irregular[cell.id])
            ):
                descriptions[cell.id] = Text("read as {value}", value=texts[0])
    return descriptions


def _split_tokens(text: str) -> list[str]:
    return sorted(re.findall(r"[^ ,{}]+", text.casefold()))
