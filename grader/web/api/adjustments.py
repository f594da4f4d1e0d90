"""Routes for extensions and overrides."""

from datetime import datetime

from pydantic import Field

from exercises.errors import prefix_errors
from exercises.fields import FiniteFloat, Integer
from exercises.validation import Model
from grader.assignments import extensions
from grader.common import clock
from grader.grades import overrides
from grader.grades.gradebook import load_gradebook
from grader.progress.effective_policy import is_extension
from grader.progress.exercise_progress import ExerciseProgress, compute_marks
from grader.submissions import problem_instances
from grader.web.api.paging import Paging, build_page, create_page_model
from grader.web.api.request_context import RequestContext
from grader.web.api.routing import ASSIGNMENT, EXERCISE, Routes
from grader.web.api.schemas import ConfirmationQuery, Json, Notes

routes = Routes()
EXTENSION = ASSIGNMENT + "/students/{student_id}/extension"


class ExtensionRequest(Model):
    due: str | None = Field(None, description="In the course's zone, unless it has an offset.", examples=["2027-03-08"])
    extra_minutes: FiniteFloat = Field(0, ge=0, le=extensions.MAX_EXTRA_MINUTES, description="For an exam.")
    extra_attempts: Integer = Field(0, ge=0, le=extensions.MAX_EXTRA_ATTEMPTS)


class Extension(Model):
    student_id: str
    due: datetime | None
    extra_minutes: float
    extra_attempts: int


class GivenExtension(Extension):
    notes: Notes


class OverrideRequest(Model):
    marks: FiniteFloat | None = Field(description="From 0 to the exercise's marks. Null takes the override back.")
    reason: str = Field(description="The student sees it.", examples=["Marked by hand"])


class ExerciseMarks(Model):
    student_id: str
    exercise: int
    marks: float | None = Field(description="What they now have. Null with no work, or for a void exercise.")
    reason: str | None = Field(description="Null with no override, like the two fields that follow.")
    made_by: str | None
    made_at: datetime | None


@routes.add_route("GET", ASSIGNMENT + "/extensions", create_page_model(Extension))
def list_extensions(call: RequestContext, query: Paging) -> Json:
    """List an assignment's extensions

    A due time that came from a student's LMS is not one.
    """
    rows = (row for row in _list_progress(call) if row.exercise.number == 1 and is_extension(row.extension))
    return build_page(rows, query, lambda row: row.person.id, _serialize_extension)


@routes.add_route("PUT", EXTENSION, GivenExtension)
def extend(call: RequestContext, body: ExtensionRequest, query: ConfirmationQuery) -> Json:
    """Set a student's extension

    It replaces the one that they had. One given afterwards forgives a late penalty.
    """
    with prefix_errors("due"):
        due = None if body.due is None else clock.parse_local_time(body.due, call.staff.course.timezone)
    options: Json = body.model_dump() | {"due": due, "confirmation": query.confirm}
    warnings = extensions.set_extension(call.site, call.staff, call.student, call.assignment, **options)
    progress = problem_instances.load_current_progress(call.site, call.student, call.assignment.exercises[0])
    return _serialize_extension(progress) | {"notes": list(map(str, warnings))}


@routes.add_route("DELETE", EXTENSION, None, status=204)
def end_extension(call: RequestContext, query: ConfirmationQuery) -> None:
    """Take a student's extension back"""
    extensions.set_extension(call.site, call.staff, call.student, call.assignment, confirmation=query.confirm)


@routes.add_route("GET", ASSIGNMENT + "/overrides", create_page_model(ExerciseMarks))
def list_overrides(call: RequestContext, query: Paging) -> Json:
    """List the overrides that hold in an assignment"""
    rows = (row for row in _list_progress(call) if row.override)
    return build_page(rows, query, lambda row: f"{row.person.id:010}-{row.exercise.number:05}", _serialize_marks)


@routes.add_route("POST", EXERCISE + "/overrides", ExerciseMarks, status=201, idempotency="stored")
def override_marks(call: RequestContext, body: OverrideRequest) -> Json:
    """Set a student's marks for an exercise

    They hold whatever the student hands in. Each override is recorded under the token's name.
    """
    overrides.set_override(call.site, call.staff, call.student, call.exercise, body.marks, body.reason)
    return _serialize_marks(problem_instances.load_current_progress(call.site, call.student, call.exercise))


def _list_progress(context: RequestContext) -> list[ExerciseProgress]:
    """Return the progress of each student in the gradebook on each exercise of the request's assignment."""
    gradebook = load_gradebook(context.site, context.staff, assignment=context.assignment)
    exercises = context.assignment.exercises
    return [gradebook.get_progress(person, exercise) for person in gradebook.people for exercise in exercises]


def _serialize_extension(progress: ExerciseProgress) -> Json:
    extension = progress.extension
    return {
        "student_id": progress.person.code,
        "due": extension.due.isoformat() if extension and extension.due else None,
        "extra_minutes": extension.extra_minutes if extension else 0,
        "extra_attempts": extension.extra_attempts if extension else 0,
    }


def _serialize_marks(progress: ExerciseProgress) -> Json:
    """Serialize a student's current marks for an exercise, with the details of any override."""
    override = progress.override
    return {
        "student_id": progress.person.code,
        "exercise": progress.exercise.number,
        "marks": compute_marks([progress.exercise], [progress.score]),
        "reason": override and override.reason,
        "made_by": override and override.made_by,
        "made_at": override and override.made_at.isoformat(),
    }
