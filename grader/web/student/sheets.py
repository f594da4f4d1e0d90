"""The pages of an assigned sheet, which its owner saves and submits, and staff read."""

from functools import partial

from flask import Blueprint, Response, g, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from pydantic_core import to_json

from exercises.catalogue import build_layout, load_stored_problem
from exercises.marking.answer_parser import count_blank_cells, find_unreadable_cells
from exercises.marking.grading import MarkedSheet
from exercises.sheet import Sheet
from exercises.text import Text
from grader.common import clock
from grader.common.errors import ForbiddenError, NotFoundError
from grader.progress import feedback_policy
from grader.progress.feedback_policy import FeedbackLevel
from grader.storage.models.core import IssuedProblem
from grader.submissions import attempts, drafts, forfeits, problem_instances, request_time, service
from grader.submissions.auto_submit import refresh_sheet_state
from grader.submissions.cell_merge import PageEdits, get_answers
from grader.submissions.hints import request_hint
from grader.submissions.sheet_access import SheetViewContext, get_own_sheet, require_solution_access
from grader.web.context import ID, get_site
from grader.web.sheets.draft_form import list_conflicts, parse_edits
from grader.web.sheets.form import PostedSheet, read_posted_answers, read_posted_sheet
from grader.web.sheets.pages import render_aided_sheet, render_sheet, render_solution
from grader.web.student import sheet_view
from grader.web.student.sheet_view import TEMPLATE, build_view, load_view, render_attempt, render_draft

blueprint = Blueprint("sheets", __name__, url_prefix=f"/sheets/<{ID}:issued_id>")


@blueprint.get("")
def show_sheet(issued_id: int) -> ResponseReturnValue:
    """Show the last attempt with its marks, or the draft if that has changed since."""
    try:
        view = load_view(issued_id)
    except ForbiddenError:  # the course page says when it opens, or that results are to come
        return redirect(url_for("courses.show_course"))
    if view.attempts and "draft" not in request.args:
        last_attempt = attempts.load_attempt(get_site(), view.issued, view.attempts[-1])
        if view.edit_error or drafts.are_same_answers(last_attempt.answers, get_answers(view.cells)):
            return render_attempt(view, view.attempts[-1], last_attempt)
    return render_draft(view, build_layout(load_stored_problem(view.issued.problem)))


@blueprint.get(f"/attempts/<{ID}:number>")
def show_attempt(issued_id: int, number: int) -> str:
    """Show attempt `number`, read-only."""
    view = load_view(issued_id)
    attempt = attempts.get_attempt_by_number(view.progress, view.issued, number)
    stored_attempt = attempts.load_attempt(get_site(), view.issued, attempt)
    return render_attempt(view, attempt, stored_attempt, read_only=True, conflicts=[])


@blueprint.get("/solution")
def show_solution(issued_id: int) -> str:
    """Show the solution and record that its owner saw it, or ask for confirmation if that would lose credit.

    The solution follows the draft's option at each tie.
    """
    view = load_view(issued_id)
    require_solution_access(get_site(), g.person, view)
    if view.is_owner and feedback_policy.has_credit_to_lose(view.progress, view.issued, view.now):
        return render_template("confirm_solution.html", issued_id=issued_id)
    if view.is_owner and request.method != "HEAD":
        feedback_policy.record_solution_reveal(get_site(), view.issued)
    marked = attempts.mark_answers(view.issued, view.draft.typed if view.draft else {})
    return render_solution(marked.solution, sheet_url=url_for(".show_sheet", issued_id=issued_id))


@blueprint.post("/solution")
def reveal_solution(issued_id: int) -> ResponseReturnValue:
    """Record the confirmed reveal, which ends the problem's credit, and redirect to the solution.

    With action=save, only save the posted edits first, for a page that has no script to autosave them.
    """
    issued = get_own_sheet(get_site(), g.person, issued_id)
    if request.form.get("action") == "save":
        _save_posted_edits(issued)
    else:
        require_solution_access(get_site(), g.person, load_view(issued_id))
        feedback_policy.record_solution_reveal(get_site(), issued)
    return redirect(url_for(".show_solution", issued_id=issued_id), 303)


@blueprint.get("/forfeit")
def confirm_forfeit(issued_id: int) -> ResponseReturnValue:
    """Ask the student to confirm giving up their remaining attempts."""
    issued = get_own_sheet(get_site(), g.person, issued_id)
    view = load_view(issued_id)
    if view.feedback_level is FeedbackLevel.SOLUTION:
        return redirect(url_for(".show_sheet", issued_id=issued_id))
    forfeits.validate_forfeit(get_site(), view.progress, issued, view.now)
    return render_template("confirm_forfeit.html", view=view)


@blueprint.post("/forfeit")
def forfeit_attempts(issued_id: int) -> ResponseReturnValue:
    """Forfeit the remaining attempts if action=forfeit, or else redirect to the confirmation page.

    With action=save, save the posted edits first, for a page that has no script to autosave them.
    """
    issued, action = get_own_sheet(get_site(), g.person, issued_id), request.form.get("action")
    if action == "forfeit":
        forfeits.forfeit_attempts(get_site(), issued)
        return redirect(url_for(".show_sheet", issued_id=issued_id), 303)
    if action == "save":
        _save_posted_edits(issued)
    return redirect(url_for(".confirm_forfeit", issued_id=issued_id), 303)


@blueprint.post("/another")
def issue_next_problem(issued_id: int) -> ResponseReturnValue:
    """Save the posted practice sheet, and redirect to a new problem."""
    issued = get_own_sheet(get_site(), g.person, issued_id)
    _save_posted_edits(issued)
    issued = problem_instances.issue_next_problem(get_site(), issued, request.form.get("mistake", ""))
    return redirect(url_for(".show_sheet", issued_id=issued.id), 303)


@blueprint.post("")
def post_sheet(issued_id: int) -> ResponseReturnValue:
    """Save, check or submit the posted sheet, as its `action` field requests."""
    action = "save" if "choice" in request.form else request.form.get("action", "")
    if action == "autosave":
        return _handle_autosave(issued_id)
    issued, answers = get_own_sheet(get_site(), g.person, issued_id), read_posted_answers()
    # Marking lays the sheet out too.
    marked = attempts.mark_answers(issued, answers) if action in ("", "as-it-is") else None
    sheet = marked.solution.sheet if marked else build_layout(load_stored_problem(issued.problem))
    posted = PostedSheet(sheet, answers, action)
    if action == "read":
        return posted.build_readings_response()
    edits = parse_edits(posted)
    if action == "return":
        return _render_unsaved_edits(load_view(issued_id), posted.sheet, edits)
    try:
        if marked is None:
            return _render_saved_sheet(service.save_edits(get_site(), issued, edits), posted)
        outcome = service.submit_page(get_site(), issued, answers, marked, edits, is_confirmed=action == "as-it-is")
        if isinstance(outcome, service.SubmissionOutcome):
            return _render_submission(outcome, answers, marked)
        return _render_saved_sheet(outcome, posted)
    except service.DraftChangedError as error:
        return render_draft(load_view(issued_id), posted.sheet, notice=error.reason), error.status
    except service.SheetClosedError as error:
        return _render_closed_sheet(issued, posted, error), error.status


def _save_posted_edits(issued: IssuedProblem) -> None:
    service.save_edits(get_site(), issued, parse_edits(read_posted_sheet(load_stored_problem(issued.problem))))


def _handle_autosave(issued_id: int) -> ResponseReturnValue:
    """Merge the posted edits, and respond with the draft. outbox.js keeps them unless it gets one of these bodies."""
    try:
        issued = get_own_sheet(get_site(), g.person, issued_id)
        posted = read_posted_sheet(load_stored_problem(issued.problem))
        _, progress, draft = service.save_edits(get_site(), issued, parse_edits(posted))
    except NotFoundError as error:
        return {"detail": str(error.reason), "is_deleted": True}, error.status
    except service.SheetClosedError as error:
        detail = f"{error.reason} {error.late_message}".strip()
        return {"detail": detail, "late_cell_count": error.late_cell_count}, error.status
    cells, due = draft.cells if draft else {}, progress.exam_session and progress.policy.due
    conflicts = list_conflicts(posted.sheet, cells)
    body = {
        "cells": cells,
        "conflicts_html": render_template("conflicts.html", conflicts=conflicts) if conflicts else "",
        "seconds_left": due and (due - clock.now()).total_seconds(),
    }
    return Response(to_json(body), mimetype="application/json")


def _render_saved_sheet(sheet_state: drafts.SheetState, posted: PostedSheet) -> ResponseReturnValue:
    """Respond after a save: with a redirect, a check or hint, or a request to confirm blank or unreadable cells."""
    issued = sheet_state.issued
    if posted.action == "save":
        if number := request.args.get("exercise", type=int):
            assignment_code = issued.exercise.assignment.code
            return redirect(url_for("courses.open_exercise", assignment=assignment_code, number=number), 303)
        return redirect(url_for(".show_sheet", issued_id=issued.id), 303)
    view = build_view(sheet_state, request_time.get_arrival_time())
    answers = get_answers(view.cells)
    if posted.is_aid_request and view.has_aids:
        marked = attempts.mark_answers(issued, answers)
        get_hint = partial(request_hint, get_site(), view.progress, issued, marked, view.now)
        context = sheet_view.build_template_context(view, posted.sheet)
        return render_aided_sheet(TEMPLATE, marked, answers, posted.action, get_hint, **context)
    blank_count = 0 if view.is_practice else count_blank_cells(posted.sheet, answers)
    return render_draft(view, posted.sheet, find_unreadable_cells(posted.sheet, answers), blank_count=blank_count)


def _render_submission(
    submission: service.SubmissionOutcome, answers: dict[str, str], marked: MarkedSheet
) -> ResponseReturnValue:
    """Render the marked attempt, or redirect to the sheet if `submission` is a repeat or the problem is now hidden.

    Redirecting every submission would double the requests at a deadline. A reload uses no attempt.
    """
    attempt, sheet_state, is_repeat = submission
    now = clock.now()
    if is_repeat or feedback_policy.find_visibility_error(sheet_state.progress, now):
        return redirect(url_for(".show_sheet", issued_id=sheet_state.issued.id), 303)
    stored_attempt = attempts.StoredAttempt(answers, marked.solution.sheet, marked.result)
    return render_attempt(build_view(sheet_state, now), attempt, stored_attempt, marked)


def _render_unsaved_edits(view: SheetViewContext, sheet: Sheet, edits: PageEdits) -> str:
    """Show the draft with `edits` merged into it, and store nothing."""
    view.cells = drafts.merge_edits(view.draft or drafts.DraftRecord(view.now), edits)
    notice = Text("This has not been handed in or saved yet. Check it, and go on.")
    return render_draft(view, sheet, notice=notice, unsaved=True)


def _render_closed_sheet(issued: IssuedProblem, posted: PostedSheet, error: service.SheetClosedError) -> str:
    """Show why the posted sheet was rejected, with its answers read-only unless an exam hides the problem."""
    now = clock.now()
    sheet_state = refresh_sheet_state(get_site(), issued, now)
    if sheet_state.progress.is_closed_by_exam:
        return render_template("error.html", status=error.status, reason=f"{error.reason} {error.late_message}")
    if sheet_state.progress.policy.has_closed(now) and feedback_policy.find_visibility_error(sheet_state.progress, now):
        return render_template("exam_over.html", late_message=error.late_message)
    notice = Text("This was not taken. {reason}", reason=error.reason)
    context = sheet_view.build_template_context(
        build_view(sheet_state, now), posted.sheet, notice=notice, read_only=True
    )
    return render_sheet(TEMPLATE, posted.sheet, posted.answers, **context)
