"""Parsing a posted sheet."""

from dataclasses import dataclass
from functools import cached_property

from flask import Response, jsonify, request

from exercises.catalogue import build_layout
from exercises.formats import PointSet
from exercises.marking.answer_parser import describe_readings, find_unreadable_cells, parse_step, validate_cell_ids
from exercises.problem import Problem
from exercises.sheet import Sheet
from exercises.text import Text


@dataclass
class PostedSheet:
    """A sheet's layout, with the posted raw answers and the form's action."""

    sheet: Sheet
    answers: dict[str, str]
    action: str

    def __post_init__(self) -> None:
        validate_cell_ids(self.sheet, self.answers)

    @cached_property
    def unreadable(self) -> dict[str, Text]:
        """The reason why each unreadable cell cannot be parsed, by cell id."""
        return find_unreadable_cells(self.sheet, self.answers)

    @property
    def is_aid_request(self) -> bool:
        """Whether the action requests a check or a hint."""
        return self.action.startswith(("check-", "hint-"))

    @property
    def needs_repair(self) -> bool:
        """Whether a cell is unreadable, and the student has not confirmed submitting the sheet as it is."""
        return self.action != "as-it-is" and bool(self.unreadable)

    def build_readings_response(self) -> Response:
        """Return, as JSON, how each cell was parsed. It reveals nothing about correctness."""
        notes = {
            cell_id: {"read_as": str(note)} for cell_id, note in describe_readings(self.sheet, self.answers).items()
        }
        notes |= {cell_id: {"unreadable": str(reason)} for cell_id, reason in self.unreadable.items()}
        sets = {
            cell.id: cell.format.to_answer(readings[0])
            for step in self.sheet.steps
            for index, readings in parse_step(step, self.answers).readings.items()
            if isinstance((cell := step.cells[index]).format, PointSet)
        }
        return jsonify(notes=notes, sets=sets)


def read_posted_answers() -> dict[str, str]:
    """Return the raw text of each cell in the request's form."""
    # Only cell ids contain a dot. The checkboxes of one cell share a name.
    return {name: " ".join(texts) for name, texts in request.form.lists() if "." in name}


def read_posted_sheet(problem: Problem) -> PostedSheet:
    """Lay out `problem`, and pair it with the request's answers and action."""
    return PostedSheet(build_layout(problem), read_posted_answers(), request.form.get("action", ""))
