"""The versioned cells that an assigned sheet posts and receives."""

import secrets
from collections.abc import Sequence
from typing import Annotated, NamedTuple

from flask import request
from pydantic import Field, TypeAdapter, ValidationError
from pydantic_core import to_json

from exercises.errors import InputError
from exercises.marking.answer_parser import validate_cell_ids
from exercises.sheet import Sheet
from exercises.text import Text
from grader.submissions.cell_merge import Cells, CellValue, PageEdits, find_conflicts, join_versions, merge_cells
from grader.web.sheets.form import PostedSheet

MAX_VALUES_PER_CELL = 100  # in one request
MAX_PAGE_ID_LENGTH = 32
_EditNumber = Annotated[int, Field(ge=1, le=2**53 - 1)]  # JavaScript's largest exact integer
_Values = Annotated[list[tuple[str, dict[str, _EditNumber]]], Field(min_length=1, max_length=MAX_VALUES_PER_CELL)]
_CELLS = TypeAdapter(dict[str, _Values])


class Conflict(NamedTuple):
    """A cell with conflicting values, as the page offers them to the student."""

    cell_id: str
    label: str
    choices: list[tuple[str, str]]  # each text, and the serialized edit that resolves the conflict with it


def create_page_id() -> str:
    """Return a random id for a rendered page, which keys its edits in version vectors."""
    return secrets.token_urlsafe(6)


def parse_edits(posted: PostedSheet) -> PageEdits:
    """Parse the posted `cells`, the `choice` that resolves a conflict, and the form's fields.

    A script versions every edit itself and sends no `page`, so its fields hold no further edit.
    """
    cells = _parse_cells("cells")
    page_id = request.form.get("page", create_page_id())[:MAX_PAGE_ID_LENGTH]
    # A browser omits an option cell with nothing selected. An autosave omits any cell that it does not change.
    fields = posted.answers if posted.action == "autosave" else dict.fromkeys(cells, "") | posted.answers
    if choice := _parse_cells("choice"):
        cells = merge_cells(cells, choice)
        fields = {cell_id: text for cell_id, text in fields.items() if cell_id not in choice}
    validate_cell_ids(posted.sheet, dict.fromkeys(cells, ""))
    return PageEdits(cells, fields if page_id else {}, page_id)


def _parse_cells(field: str) -> Cells:
    """Parse the versioned cells in the form field named `field`, or raise InputError."""
    try:
        return _CELLS.validate_json(request.form.get(field) or "{}")
    except ValidationError:
        raise InputError(Text("must be a JSON object of cell id to a list of [text, version] pairs"), field) from None


def serialize_cells(cells: Cells) -> str:
    """Return `cells` as JSON."""
    return to_json(cells).decode()


def list_conflicts(sheet: Sheet, cells: Cells) -> list[Conflict]:
    """List the conflicting `cells`, with the edit that selects each value."""
    conflicts = []
    for cell_id, values in find_conflicts(cells).items():
        choices = [(text, _serialize_choice(cell_id, text, values)) for text, _ in values]
        conflicts.append(Conflict(cell_id, get_cell_label(sheet, cell_id), choices))
    return conflicts


def _serialize_choice(cell_id: str, text: str, values: Sequence[CellValue]) -> str:
    """Return the JSON edit that resolves the conflict between `values` in `cell_id` by selecting `text`."""
    return serialize_cells({cell_id: [(text, {**join_versions(values), create_page_id(): 1})]})


def get_cell_label(sheet: Sheet, cell_id: str) -> str:
    """Return the name by which a student knows the cell `cell_id`."""
    step, cell = sheet.required_cells[cell_id]
    assert step.table
    return step.table.format_cell_name(cell)
