"""Routes that read a student's problem and submissions."""

from functools import partial
from typing import Literal

from pydantic import Field

from exercises.catalogue import load_stored_problem
from exercises.presentation.sheet_layout import serialize_sheet
from exercises.validation import Model
from grader.auth.api_tokens import Scope
from grader.submissions import exam_sessions, forfeits, problem_instances
from grader.submissions.auto_submit import submit_overdue_drafts
from grader.submissions.sheet_access import open_exercise
from grader.web.api.paging import Paging, build_page, create_page_model
from grader.web.api.request_context import RequestContext
from grader.web.api.routing import EXERCISE, Routes
from grader.web.api.schemas import Json, StudentProblem, Submission
from grader.web.api.submissions import load_submission
from grader.web.workload import Workload

routes = Routes()


class Opening(Model):
    room_code: str = Field("", description="To start an exam that has one.")


@routes.add_route("GET", EXERCISE, StudentProblem, required_scope=Scope.GRADING, workload=Workload.STUDENT)
def get_problem(call: RequestContext, query: Opening) -> Json:
    """Get a student's problem

    It is issued on first use, and is the one that their own page shows. A quiz comes without its answers.
    For an exam, this starts the student's clock.
    """
    site, student, exercise = call.site, call.student, call.exercise
    exam_sessions.start_exam(site, student, exercise.assignment, query.room_code, device="api")
    issued_problem = open_exercise(site, student, exercise)
    problem = load_stored_problem(issued_problem.problem)
    return {"problem": problem.as_public_json(), "sheet": serialize_sheet(problem), "sheet_id": issued_problem.id}


class ForfeitRequest(Model):
    confirm: Literal[True] = Field(description="The student has confirmed that this cannot be undone.")


@routes.add_route("POST", EXERCISE + "/forfeit", None, status=204, required_scope=Scope.GRADING)
def forfeit_attempts(call: RequestContext, body: ForfeitRequest) -> None:
    """Give up a student's remaining attempts

    For homework only. Their saved draft is handed in, and they may then see the solution to their latest problem.
    No extension undoes it. While that solution is withheld, this is 403 and changes nothing.
    """
    site, student, exercise = call.site, call.student, call.exercise
    latest = problem_instances.find_latest_problem(site, student, exercise)
    forfeits.forfeit_attempts(site, latest or problem_instances.issue_problem(site, student, exercise))


@routes.add_route(
    "GET",
    EXERCISE + "/submissions",
    create_page_model(Submission),
    required_scope=Scope.GRADING,
    workload=Workload.STUDENT,
)
def list_submissions(call: RequestContext, query: Paging) -> Json:
    """List a student's submissions"""
    submit_overdue_drafts(call.site, call.student)
    progress = problem_instances.load_current_progress(call.site, call.student, call.exercise)
    serialize_attempt = partial(load_submission, call, progress)
    return build_page(progress.attempts, query, lambda attempt: attempt.number, serialize_attempt)
