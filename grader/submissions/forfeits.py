"""Forfeit the remaining attempts at a homework exercise in exchange for its solution."""

from collections.abc import Mapping
from datetime import datetime

import sqlalchemy as sa

from exercises.marking.result import Result
from exercises.text import Text
from grader.common.errors import ForbiddenError
from grader.progress import feedback_policy
from grader.progress.exercise_progress import ExerciseProgress
from grader.site import Site
from grader.storage.models.core import IssuedProblem
from grader.submissions import attempts, auto_submit, drafts, request_time
from grader.submissions.cell_merge import PageEdits
from grader.submissions.drafts import SheetState


def validate_forfeit(site: Site, progress: ExerciseProgress, issued: IssuedProblem, now: datetime) -> None:
    """Raise RequestError unless the owner of `issued` has attempts to forfeit, and could then see its solution."""
    if not progress.rules.mode.reveals_solutions:
        raise ForbiddenError(Text("You can give up attempts only in homework."))
    if error := progress.find_access_error(now):
        raise error
    if feedback_policy.is_key_withheld(site, progress, issued, now):
        raise ForbiddenError(Text("This solution cannot be shown yet, even if you give up. You keep your attempts."))


def forfeit_attempts(site: Site, issued: IssuedProblem) -> None:
    """Submit any unsubmitted draft of the exercise, close the exercise for good, and reveal the key of `issued`.

    A draft becomes an automatic attempt, which never lowers a homework score. Repeating the call has no effect.
    """
    now = request_time.get_arrival_time()
    progress = auto_submit.refresh_sheet_state(site, issued, now).progress
    if progress.has_forfeited:
        return
    validate_forfeit(site, progress, issued, now)
    # The draft may belong to a later problem than `issued`. It is marked before the write lock is taken.
    with site.database.open_read_session() as session:
        query = sa.select(IssuedProblem).filter_by(person_id=issued.person_id, exercise_id=issued.exercise_id)
        problems = session.scalars(query.order_by(IssuedProblem.variant)).all()
    results = {problem.id: _mark_draft(auto_submit.refresh_sheet_state(site, problem, now)) for problem in problems}
    with site.database.open_write_connection() as connection:
        for problem in problems:
            sheet_state = auto_submit.lock_state_at_arrival(connection, problem, now)
            _submit_draft(connection, sheet_state, results[problem.id], now)
        values = {"forfeited_at": now, "revealed_at": issued.revealed_at or now}
        connection.execute(sa.update(IssuedProblem).filter_by(id=issued.id).values(values))


def _mark_draft(sheet_state: SheetState) -> dict[int, Result]:
    """Mark the draft, and return {draft version: result}, or {} if there is no draft or it can earn no credit."""
    issued, progress, draft = sheet_state
    if draft is None or progress.find_credit_error(issued):
        return {}
    return {draft.version: attempts.mark_answers(issued, draft.typed).result}


def _submit_draft(
    connection: sa.Connection, sheet_state: SheetState, results_by_version: Mapping[int, Result], now: datetime
) -> None:
    """Merge the late cells into an open sheet's draft, and submit it if it has unsubmitted answers."""
    if sheet_state.draft is None or sheet_state.progress.find_access_error(now, sheet_state.issued):
        return
    # An empty edit merges the late cells, which the reopened sheet displays as part of the draft.
    draft = drafts.apply_edits(sheet_state, PageEdits({}, {}, ""), now)._replace(check_at=None)
    drafts.write_draft(connection, sheet_state, draft)
    if auto_submit.has_unsubmitted_answers(connection, sheet_state, draft):
        auto_submit.submit_draft(connection, sheet_state, draft, results_by_version)
