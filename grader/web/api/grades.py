"""Routes for the gradebook and its change feed."""

from datetime import datetime

from pydantic import Field

from exercises.validation import Model
from grader.grades import change_feed
from grader.grades.gradebook import load_gradebook
from grader.problem_sets.assignment_policy import Mode
from grader.web.api.paging import Limit
from grader.web.api.request_context import RequestContext
from grader.web.api.routing import COURSE, Routes
from grader.web.api.schemas import Json, UnitInterval

routes = Routes()


class GradebookColumn(Model):
    id: str
    title: str
    mode: Mode
    marks: float
    released: bool = Field(description="False for an exam whose marks students must not see yet.")


class GradebookRow(Model):
    student_id: str
    name: str
    marks: dict[str, float | None] = Field(description="By assignment; null where nothing was handed in.")
    scores: dict[str, list[UnitInterval | None]] = Field(description="By assignment, one for each exercise.")


class Gradebook(Model):
    course: str
    assignments: list[GradebookColumn]
    students: list[GradebookRow]


class Following(Model):
    cursor: int = Field(0, ge=0, le=2**53 - 1, description="The `cursor` of the last reply that you dealt with.")
    limit: Limit = 100


class Grade(Model):
    student_id: str
    assignment_id: str
    marks: float | None = Field(description="Null where the marks that they had were taken back.")
    out_of: float
    handed_in_at: datetime | None
    changed_at: datetime


class GradeChanges(Model):
    items: list[Grade]
    cursor: int = Field(description="Keep it, and send it next time.")
    more: bool = Field(description="Whether more changes are waiting already.")


@routes.add_route("GET", COURSE + "/grades", Gradebook)
def get_gradebook(call: RequestContext) -> Json:
    """Get the gradebook

    It is whole, less the students who are withdrawn. Marks are after late penalties and overrides.
    """
    return load_gradebook(call.site, call.staff).as_json()


@routes.add_route("GET", COURSE + "/grade-changes", GradeChanges)
def list_grade_changes(call: RequestContext, query: Following) -> Json:
    """Follow grades as they change

    Each item is one student's marks for one assignment as they now are, oldest change first. An exam's come once it is
    released and that student's time is over. A student who has handed nothing in has none.
    """
    changes = change_feed.list_grade_changes(call.site, call.staff, query.cursor, query.limit + 1)
    page_changes = changes[: query.limit]
    items = [
        {
            "student_id": student_id,
            "assignment_id": assignment_id,
            "marks": grade.marks,
            "out_of": grade.out_of,
            "handed_in_at": grade.handed_in_at and grade.handed_in_at.isoformat(),
            "changed_at": grade.changed_at.isoformat(),
        }
        for grade, student_id, assignment_id in page_changes
    ]
    cursor = page_changes[-1].grade.position if page_changes else query.cursor
    return {"items": items, "cursor": cursor, "more": page_changes != changes}
