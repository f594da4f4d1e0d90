"""Routes that publish, release, regrade, void and delete assignments."""

from datetime import datetime

from pydantic import Field

from exercises.errors import InputError, quote_value
from exercises.text import Text
from exercises.validation import Model
from grader.assignments import deletion, publication
from grader.assignments.publication import build_problem_set, publish_set
from grader.courses import queries
from grader.grades import regrade
from grader.problem_sets.assignment_policy import Mode
from grader.problem_sets.set_file import SetFile, serialize_set
from grader.progress.exercise_progress import compute_max_marks
from grader.storage.models import core
from grader.web.api.paging import Paging, build_page, create_page_model
from grader.web.api.request_context import RequestContext
from grader.web.api.routing import ASSIGNMENT, COURSE, Routes
from grader.web.api.schemas import ConfirmationQuery, Json, UnitInterval

routes = Routes()
VOID = ASSIGNMENT + "/exercises/{number}/void"


class Exercise(Model):
    number: int = Field(description="Its position, which changes when the set is reordered.")
    id: str | None = Field(description="As its set gives it.")
    kind: str | None = Field(description="Null for work on paper.")
    marks: float
    voided: bool


class Assignment(Model):
    id: str
    title: str
    mode: Mode
    opens: datetime | None
    due: datetime | None
    marks: float = Field(description="Less those of void exercises.")
    released: bool = Field(description="False for an exam or paper marks that students cannot see yet.")
    draft: bool = Field(description="True while only staff can see it.")
    needs_regrade: bool = Field(description="Some submissions were marked with another `follow_through`.")
    exercises: list[Exercise]


class WholeAssignment(Assignment):
    set: Json | None = Field(description="A body that publishes it again as it is. Null for work on paper.")


class PublishedAssignment(Assignment):
    is_new: bool
    started: int = Field(description="Students who keep a problem that they were issued before this change.")


class PublicationQuery(ConfirmationQuery):
    draft: bool = Field(False, description="Store it for staff to try. A PUT without this publishes it.")


class RegradeRequest(Model):
    reason: str = ""
    dry_run: bool = Field(False, description="List what would change, and change nothing.")


class RegradeChange(Model):
    student_id: str
    exercise: int
    attempt: int
    old: UnitInterval
    new: UnitInterval
    overridden: bool


class RegradeChanges(Model):
    items: list[RegradeChange]


@routes.add_route("GET", COURSE + "/assignments", create_page_model(Assignment))
def list_assignments(call: RequestContext, query: Paging) -> Json:
    """List the assignments"""
    assignments = queries.list_assignments(call.site, call.staff.course, include_drafts=True)
    return build_page(assignments, query, lambda assignment: assignment.id, _serialize_assignment)


@routes.add_route("PUT", ASSIGNMENT, PublishedAssignment, documented_body_model=SetFile)
def publish_assignment(call: RequestContext, query: PublicationQuery) -> Json:
    """Publish an assignment, or change it

    The body is a set file as JSON, with the `id` that the address has. A time with no offset is in the course's zone.
    An exercise has a `kind`, or else a whole `problem` that is the same for everyone.
    """
    problem_set = publication.read_course_set(call.site, call.staff.course, call.data, _reject_file_name)
    if problem_set.id != (path_id := call.path_parameters["assignment_id"]):
        expected, actual = quote_value(path_id), quote_value(problem_set.id)
        raise InputError(Text("must equal the id in the URL, {expected}, got {id}", expected=expected, id=actual), "id")
    result = publish_set(call.site, call.staff, problem_set, is_draft=query.draft, confirmation=query.confirm)
    return _serialize_assignment(result.assignment) | {"is_new": result.is_new, "started": result.started_count}


@routes.add_route("GET", ASSIGNMENT, WholeAssignment)
def get_assignment(call: RequestContext) -> Json:
    """Get an assignment"""
    assignment, timezone = call.assignment, call.staff.course.timezone
    set_data = None if assignment.rules.mode.is_imported else serialize_set(build_problem_set(assignment), timezone)
    return _serialize_assignment(assignment) | {"set": set_data}


@routes.add_route("DELETE", ASSIGNMENT, None, status=204)
def delete_assignment(call: RequestContext, query: ConfirmationQuery) -> None:
    """Delete an assignment that no student has begun, or one of paper marks"""
    deletion.delete_assignment(call.site, call.staff, call.assignment, query.confirm)


@routes.add_route("POST", ASSIGNMENT + "/release", Assignment)
def release_exam(call: RequestContext, query: ConfirmationQuery) -> Json:
    """Release an exam's results, or paper marks

    A student who still has time sees nothing until theirs is over.
    """
    publication.release_assignment(call.site, call.staff, call.assignment, query.confirm)
    return _serialize_assignment(call.reload_records().assignment)


@routes.add_route("POST", ASSIGNMENT + "/regrade", RegradeChanges, idempotency="stored")
def regrade_assignment(call: RequestContext, body: RegradeRequest) -> Json:
    """Mark the stored submissions again

    It gives all those whose score or verdicts change. Overrides stay.
    """
    changes = regrade.regrade_assignment(call.site, call.staff, call.assignment, body.reason, dry_run=body.dry_run)
    return {"items": [change.as_json() for change in changes]}


@routes.add_route("PUT", VOID, Assignment)
def void_exercise(call: RequestContext, query: ConfirmationQuery) -> Json:
    """Void an exercise

    It leaves everyone's marks and the total. The work is kept.
    """
    publication.set_voided(call.site, call.staff, call.exercise, True, query.confirm)
    return _serialize_assignment(call.reload_records().assignment)


@routes.add_route("DELETE", VOID, Assignment)
def restore_exercise(call: RequestContext, query: ConfirmationQuery) -> Json:
    """Count a void exercise again"""
    publication.set_voided(call.site, call.staff, call.exercise, False, query.confirm)
    return _serialize_assignment(call.reload_records().assignment)


def _reject_file_name(name: str) -> bytes:
    """Raise InputError: a set that is sent to the API cannot refer to a file."""
    raise InputError(Text("must be written out in the request, got the file name {name}", name=quote_value(name)))


def _serialize_assignment(assignment: core.Assignment) -> Json:
    policy = assignment.rules
    return {
        "id": assignment.code,
        "title": assignment.title,
        "mode": policy.mode,
        "opens": policy.opens and policy.opens.isoformat(),
        "due": policy.due and policy.due.isoformat(),
        "marks": compute_max_marks(assignment),
        "released": not assignment.has_unreleased_results,
        "draft": assignment.is_draft,
        "needs_regrade": assignment.needs_regrade,
        "exercises": list(map(_serialize_exercise, assignment.exercises)),
    }


def _serialize_exercise(exercise: core.Exercise) -> Json:
    return {field: getattr(exercise, "code" if field == "id" else field) for field in Exercise.model_fields}
