"""Read, edit and write the draft of a sheet."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any, NamedTuple

import sqlalchemy as sa
from pydantic_core import to_json
from sqlalchemy.orm.attributes import set_committed_value

from exercises.errors import InputError
from exercises.limits import MAX_INPUT_BYTES
from exercises.text import Plural, Text
from grader.common.errors import NotFoundError
from grader.progress.exercise_progress import ExerciseProgress
from grader.progress.queries import load_progress
from grader.storage.locks import lock_person
from grader.storage.models.core import IssuedProblem
from grader.storage.models.drafts import Draft
from grader.submissions.cell_merge import Cells, PageEdits, get_answers, merge_cells

MAX_DRAFT_BYTES = 2 * MAX_INPUT_BYTES  # the largest answers that one request can hold, with their versions
NO_CELLS: Mapping[str, Any] = {}
NO_SUCH_SHEET = Text("There is no such sheet, or it is not yours.")


class DraftRecord(NamedTuple):
    """A row of `Draft`."""

    saved_at: datetime
    typed: Mapping[str, str] = NO_CELLS
    cells: Cells = NO_CELLS
    version: int = 0
    check_at: datetime | None = None
    late_cells: Cells = NO_CELLS
    late_at: datetime | None = None
    failed_at: datetime | None = None

    def needs_deadline_check(self, now: datetime) -> bool:
        """Return whether the time to check this draft's deadline has come."""
        return self.check_at is not None and self.check_at <= now


class SheetState(NamedTuple):
    """An issued problem, with its owner's progress and draft."""

    issued: IssuedProblem
    progress: ExerciseProgress
    draft: DraftRecord | None


_SELECT_DRAFT = (
    sa.select(IssuedProblem.revealed_at, *(getattr(Draft, field) for field in DraftRecord._fields))
    .outerjoin(Draft)
    .where(IssuedProblem.id == sa.bindparam("sheet"))
)
_INSERT_DRAFT = sa.insert(Draft)
_UPDATE_DRAFT = sa.update(Draft).where(Draft.issued_id == sa.bindparam("sheet"))


def drop_blank_cells(answers: Mapping[str, str]) -> dict[str, str]:
    """Return the `answers` that are not blank."""
    return {cell_id: text for cell_id, text in answers.items() if text.strip()}


def are_same_answers(first: Mapping[str, str], second: Mapping[str, str]) -> bool:
    """Return whether two sheets have the same text in every cell that is not blank."""
    return first == second or drop_blank_cells(first) == drop_blank_cells(second)


def load_sheet_state(connection: sa.Connection, issued: IssuedProblem) -> SheetState:
    """Load the draft of `issued` and its owner's progress, or raise NotFoundError if it was deleted."""
    if not (row := connection.execute(_SELECT_DRAFT, {"sheet": issued.id}).first()):
        raise NotFoundError(NO_SUCH_SHEET)
    revealed_at, *values = row
    set_committed_value(issued, "revealed_at", revealed_at)  # another request may have set it since `issued` was loaded
    draft = None if values[0] is None else DraftRecord._make(values)
    return SheetState(issued, load_progress(connection, issued.person, issued.exercise), draft)


def lock_sheet_state(connection: sa.Connection, issued: IssuedProblem) -> SheetState:
    """Lock the owner of `issued`, and load a state that cannot change before the commit."""
    lock_person(connection, issued.person)
    return load_sheet_state(connection, issued)


def merge_edits(draft: DraftRecord, edits: PageEdits | None = None) -> Cells:
    """Return the cells of `draft` merged with its late cells and `edits`."""
    cells = merge_cells(draft.cells, draft.late_cells)
    return merge_cells(cells, edits.build_cells(draft.version + 1)) if edits else cells


def apply_edits(sheet_state: SheetState, edits: PageEdits, timestamp: datetime) -> DraftRecord:
    """Return the draft of an open sheet after `edits`."""
    draft = sheet_state.draft or DraftRecord(timestamp)
    cells = merge_edits(draft, edits)
    if cells == draft.cells:
        return draft
    answers = get_answers(cells)
    if not are_same_answers(answers, draft.typed):
        check_at = sheet_state.progress.get_auto_submit_time(timestamp)
        draft = draft._replace(saved_at=timestamp, check_at=check_at, failed_at=None)
    return draft._replace(typed=answers, cells=cells, version=draft.version + 1, late_cells={}, late_at=None)


def apply_late_edits(sheet_state: SheetState, edits: PageEdits, timestamp: datetime) -> DraftRecord:
    """Return the draft of a closed sheet with `edits` as late cells, or as answers in practice mode.

    A practice draft is never submitted automatically, so no edit to it is late.
    """
    if sheet_state.progress.rules.is_practice:
        return apply_edits(sheet_state, edits, timestamp)
    draft = sheet_state.draft or DraftRecord(timestamp)
    cells = merge_edits(draft, edits)
    if cells == merge_edits(draft):
        return draft
    late_cells = {cell_id: values for cell_id, values in cells.items() if values != draft.cells.get(cell_id)}
    return draft._replace(late_cells=late_cells, late_at=timestamp, version=draft.version + 1)


def get_late_answers(answers: Mapping[str, str], late_cells: Cells) -> dict[str, str]:
    """Return the newest text of each late cell, where it differs from `answers`."""
    return {
        cell_id: values[-1][0] for cell_id, values in late_cells.items() if values[-1][0] != answers.get(cell_id, "")
    }


def describe_late_cells(cell_count: int) -> Text:
    """Return the notice that tells a student how many cells arrived late."""
    return Plural(
        "{n} cell arrived after the sheet had closed, and does not count. It is kept for your instructor to see.",
        "{n} cells arrived after the sheet had closed, and do not count. They are kept for your instructor to see.",
        n=cell_count,
    )


def _serialize_cells(cells: Cells) -> bytes:
    """Return `cells` as JSON, or raise InputError if that exceeds MAX_DRAFT_BYTES."""
    if (size := len(content := to_json(cells))) > MAX_DRAFT_BYTES:
        raise InputError(Text("a draft may hold at most {limit} bytes, got {size}", limit=MAX_DRAFT_BYTES, size=size))
    return content


def write_draft(connection: sa.Connection, sheet_state: SheetState, draft: DraftRecord) -> None:
    """Store the fields of `draft` that differ from the stored draft. One that was never edited gets no row."""
    changes = {
        field: _serialize_cells(value) if field in ("cells", "late_cells") else value
        for field, value in draft._asdict().items()
        if sheet_state.draft is None or value != getattr(sheet_state.draft, field)
    }
    if sheet_state.draft and changes:
        connection.execute(_UPDATE_DRAFT, {"sheet": sheet_state.issued.id, **changes})
    elif not sheet_state.draft and draft.version:
        connection.execute(_INSERT_DRAFT, {"issued_id": sheet_state.issued.id, **changes})
