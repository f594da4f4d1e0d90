"""Rendering an assigned sheet for the signed-in person."""

from datetime import datetime
from typing import Any, NamedTuple

from flask import g

from exercises.marking.grading import MarkedSheet
from exercises.sheet import Sheet
from exercises.text import Text
from grader.common import clock
from grader.progress import feedback_policy
from grader.progress.exercise_progress import Attempt
from grader.progress.feedback_policy import FeedbackLevel
from grader.submissions import attempts, drafts, problem_instances
from grader.submissions.attempts import StoredAttempt
from grader.submissions.auto_submit import refresh_sheet_state
from grader.submissions.cell_merge import get_answers
from grader.submissions.problem_selection import is_substitute
from grader.submissions.queries import list_opened_exercises
from grader.submissions.sheet_access import SheetViewContext, build_view_context
from grader.web.auth.session import get_device_id
from grader.web.context import get_site
from grader.web.sheets.draft_form import create_page_id, get_cell_label, list_conflicts, serialize_cells
from grader.web.sheets.pages import render_marked_sheet, render_result, render_sheet

TEMPLATE = "assigned.html"


def load_view(issued_id: int) -> SheetViewContext:
    """Return the signed-in person's view of sheet `issued_id`, after submitting its draft if that is overdue."""
    now = clock.now()
    issued = problem_instances.get_visible_problem(get_site(), g.person, issued_id)
    return build_view(refresh_sheet_state(get_site(), issued, now), now)


def build_view(state: drafts.SheetState, now: datetime) -> SheetViewContext:
    """Return the signed-in person's view of a sheet whose `state` is already loaded."""
    return build_view_context(get_site(), g.person, state, now, get_device_id())


def build_template_context(view: SheetViewContext, sheet: Sheet, **extra: Any) -> dict[str, Any]:
    """Return the variables of TEMPLATE, overridden by `extra`."""
    draft, exercise = view.draft, view.issued.exercise
    numbers = problem_instances.list_exercise_numbers(get_site(), exercise)
    if view.is_owner and view.edit_error and view.progress.policy.has_closed(view.now):
        opened_keys = {(other.assignment_id, other.number) for other in list_opened_exercises(get_site(), g.person)}
        numbers = [number for number in numbers if (exercise.assignment_id, number) in opened_keys]
    return {
        "view": view,
        "assignment": exercise.assignment,
        "exercise_numbers": numbers,
        "draft": draft,
        "is_substitute": is_substitute(view.issued),
        "page_id": create_page_id(),
        "cells_json": serialize_cells(view.cells),
        "conflicts": list_conflicts(sheet, view.cells),
        "late_work": _describe_late_work(view, sheet),
        "read_only": view.edit_error is not None,
        **extra,
    }


class LateWork(NamedTuple):
    """Answers that arrived after the deadline, as the page lists them."""

    message: Text
    answers: list[tuple[str, str]]  # each late cell's label and text
    score: float | None  # for staff: the score that the draft would have with them


def _describe_late_work(view: SheetViewContext, sheet: Sheet) -> LateWork | None:
    """Return the answers that arrived after the sheet closed, or None if there are none or the viewer can edit it."""
    draft = view.draft
    if not (draft and view.edit_error and (answers := drafts.get_late_answers(draft.typed, draft.late_cells))):
        return None
    score = None if view.is_owner else attempts.mark_answers(view.issued, {**draft.typed, **answers}).result.score
    labelled = [
        (get_cell_label(sheet, cell_id), answers[cell_id]) for cell_id in sheet.required_cells if cell_id in answers
    ]
    return LateWork(drafts.describe_late_cells(len(answers)), labelled, score)


def render_draft(
    view: SheetViewContext, sheet: Sheet, unreadable: dict[str, Text] | None = None, **context: Any
) -> str:
    """Render the sheet with its saved answers and no marks."""
    context = build_template_context(view, sheet, **context)
    return render_sheet(TEMPLATE, sheet, get_answers(view.cells), unreadable, **context)


def render_attempt(
    view: SheetViewContext, attempt: Attempt, stored: StoredAttempt, marked: MarkedSheet | None = None, **extra: Any
) -> str:
    """Render `attempt` with as much feedback as the viewer may see."""
    context = build_template_context(view, stored.sheet, attempt=attempt, **extra)
    feedback_level = view.feedback_level
    if view.is_owner:
        feedback_level = feedback_policy.get_marked_sheet_level(feedback_level, view.issued)
    assignment = view.issued.exercise.assignment
    context["is_follow_through_full"] = assignment.rules.follow_through == 1 and not assignment.needs_regrade
    if feedback_level is FeedbackLevel.SOLUTION or view.has_aids:
        marked = marked or attempts.attach_answer_key(view.issued, stored)
        return render_marked_sheet(TEMPLATE, marked, stored.answers, feedback_level, **context)
    context["may_offer_forfeit"] = feedback_level > FeedbackLevel.NOTHING and view.may_offer_forfeit(get_site())
    return render_result(TEMPLATE, stored.sheet, stored.result, stored.answers, feedback_level, **context)
