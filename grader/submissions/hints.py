"""Hints on assigned practice. Where the problem counts, one that gives a cell's answer costs that cell."""

from datetime import datetime
from typing import NamedTuple

import sqlalchemy as sa

from exercises.marking.grading import MarkedSheet
from exercises.presentation.hints import Hint, find_hint
from exercises.tables import Section
from grader.progress.exercise_progress import ExerciseProgress
from grader.progress.feedback_policy import has_credit_to_lose
from grader.progress.queries import load_progress
from grader.site import Site
from grader.storage.locks import lock_person
from grader.storage.models.core import IssuedProblem
from grader.submissions.attempts import reload_hinted_cells


class HintResponse(NamedTuple):
    hint: Hint | None  # None if no cell needs one
    needs_confirmation: bool = False  # if so, only the hint's cell may be shown


def request_hint(
    site: Site,
    progress: ExerciseProgress,
    issued: IssuedProblem,
    marked: MarkedSheet,
    now: datetime,
    section: Section,
    confirmed_cell_id: str = "",
) -> HintResponse:
    """Return the hint for `section`, and record its cost if `confirmed_cell_id` is the cell that it costs."""
    is_counted = has_credit_to_lose(progress, issued, now)
    hint = find_hint(marked, section, protect_blank_cells=is_counted)
    if not (hint and hint.gives_answer and is_counted) or hint.cell_id in (issued.hinted_cells or {}):
        return HintResponse(hint)
    if hint.cell_id != confirmed_cell_id:
        return HintResponse(hint, needs_confirmation=True)
    _record_hinted_cell(site, issued, hint.cell_id)
    return HintResponse(hint)


def _record_hinted_cell(site: Site, issued: IssuedProblem, cell_id: str) -> None:
    with site.database.open_write_connection() as connection:
        lock_person(connection, issued.person)
        next_attempt_number = len(load_progress(connection, issued.person, issued.exercise).attempts) + 1
        hinted_cells = {cell_id: next_attempt_number} | reload_hinted_cells(connection, issued)
        connection.execute(sa.update(IssuedProblem).filter_by(id=issued.id).values(hinted_cells=hinted_cells))
