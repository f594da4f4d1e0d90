"""The route that submits a student's answers, which has the highest load during an exam."""

from pydantic import Field

from exercises.errors import prefix_errors
from exercises.fields import Integer
from exercises.marking.answer_parser import as_raw_answers
from exercises.marking.result import Result
from exercises.validation import Model
from grader.auth.api_tokens import Scope
from grader.common import clock
from grader.courses import queries
from grader.progress import feedback_policy
from grader.progress.exercise_progress import Attempt, ExerciseProgress
from grader.storage.models.core import IssuedProblem
from grader.submissions import attempts, problem_instances, service
from grader.submissions.sheet_access import get_own_sheet
from grader.web.api.request_context import RequestContext
from grader.web.api.routing import EXERCISE, Routes
from grader.web.api.schemas import Answers, Json, Submission
from grader.web.workload import Workload

routes = Routes()
MAX_SHEET_ID = 2**31 - 1  # the range of an integer column


class SubmissionRequest(Model):
    answers: Answers
    sheet_id: Integer | None = Field(
        None,
        ge=1,
        le=MAX_SHEET_ID,
        description="As it came with the problem. The answers go to that sheet, whatever its exercise's number is now.",
    )


@routes.add_route(
    "POST",
    EXERCISE + "/submissions",
    Submission,
    status=201,
    required_scope=Scope.GRADING,
    idempotency="view",
    workload=Workload.STUDENT,
)
def submit(call: RequestContext, body: SubmissionRequest) -> Json:
    """Hand in a student's answers

    The reply comes once they are stored and marked. A repeated `Idempotency-Key` uses no attempt.
    No attempts left is 409, and an exercise that is not open is 403.
    """
    issued = _get_answered_problem(call, body.sheet_id)
    with prefix_errors("answers"):
        answers = as_raw_answers(body.answers)
        result = attempts.mark_answers(issued, answers).result
    idempotency_key = call.idempotency_key and attempts.hash_values("api", call.idempotency_key)
    attempt, sheet_state, is_repeat = service.submit_answers(call.site, issued, answers, result, idempotency_key)
    if is_repeat:
        return load_submission(call, sheet_state.progress, attempt)
    return _serialize_submission(call, sheet_state.progress, issued, attempt, answers, result)


def _get_answered_problem(context: RequestContext, sheet_id: int | None) -> IssuedProblem:
    """Return the student's sheet `sheet_id`, or with None the exercise's latest problem, issued on first use."""
    latest = queries.find_latest_problem(context.site, **context.path_parameters)
    if sheet_id is None or (latest and latest.id == sheet_id):
        return latest or problem_instances.issue_problem(context.site, context.student, context.exercise)
    return get_own_sheet(context.site, context.student, sheet_id, context.assignment)


def load_submission(context: RequestContext, progress: ExerciseProgress, attempt: Attempt) -> Json:
    """Load the answers and result of `attempt`, and serialize them."""
    issued = problem_instances.get_visible_problem(context.site, progress.person, attempt.issued_id)
    stored = attempts.load_attempt(context.site, issued, attempt)
    return _serialize_submission(context, progress, issued, attempt, stored.answers, stored.result)


def _serialize_submission(
    context: RequestContext,
    progress: ExerciseProgress,
    issued: IssuedProblem,
    attempt: Attempt,
    answers: dict[str, str],
    result: Result,
) -> Json:
    """Serialize `attempt`, without `answers` for a grading-only token, and without `result` at level NOTHING."""
    max_level = feedback_policy.compute_feedback_level(context.site, progress, issued, clock.now())
    feedback_level = feedback_policy.get_marked_sheet_level(max_level, issued)
    record: Json = {
        "id": attempt.id,
        "attempt": attempt.number,
        "submitted_at": attempt.submitted_at.isoformat(),
        "student_may_see": feedback_level.name.lower(),
    }
    if not context.token.grading_only:  # an answer that was marked correct is a value of the key
        record["answers"] = answers
    return record | (result.as_json() if feedback_level else {})
