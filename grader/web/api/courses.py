"""Routes that create, change and archive courses."""

from typing import Annotated

from pydantic import AfterValidator, Field

from exercises.languages import LANGUAGES
from exercises.validation import Model
from grader.auth import api_tokens, sign_in_links
from grader.auth.api_tokens import Scope
from grader.common.validators import validate_id
from grader.courses import lifecycle
from grader.storage.models import core
from grader.web.api.paging import Paging, build_page, create_page_model
from grader.web.api.request_context import RequestContext, set_default_error_field
from grader.web.api.routing import COURSE, Routes
from grader.web.api.schemas import Json, Notes
from grader.web.auth.lms_session import get_public_url

routes = Routes()
TimezoneName = Annotated[str, AfterValidator(lifecycle.validate_timezone), Field(examples=["Asia/Bangkok"])]


class CourseRequest(Model):
    id: Annotated[str, AfterValidator(validate_id)] = Field(
        description="Up to 40 letters, digits, dots, dashes and underscores.", examples=["dm-2027"]
    )
    title: str = ""
    timezone: TimezoneName = "UTC"
    language: str = Field("en", json_schema_extra={"enum": list(LANGUAGES)})
    conventions: Json = Field({}, description="Settings for every exercise that has them, like `decimals`.")


class CourseChange(Model):
    """What is left out stays as it is."""

    title: str | None = None
    timezone: TimezoneName | None = None
    conventions: Json | None = None


class Course(Model):
    id: str
    title: str
    timezone: str
    language: str
    conventions: Json
    archived: bool


class NewCourse(Course):
    instructor_link: str = Field(description="It signs the instructor in, and the API gives it this once.")


class ChangedCourse(Course):
    notes: Notes


@routes.add_route("GET", "/courses", create_page_model(Course))
def list_courses(call: RequestContext, query: Paging) -> Json:
    """List the courses that this token reaches"""
    all_courses = (course for course, _ in lifecycle.list_course_sizes(call.site))
    courses = (course for course in all_courses if api_tokens.can_access_course(call.token, course.id))
    return build_page(courses, query, lambda course: course.id, _serialize_course)


@routes.add_route("POST", "/courses", NewCourse, status=201, required_scope=Scope.SITE, idempotency="stored")
def create_course(call: RequestContext, body: CourseRequest) -> Json:
    """Make a course"""
    with set_default_error_field("language"):
        course = lifecycle.build_course(body.id, body.title, body.timezone, body.language, body.conventions)
    instructor = lifecycle.create_course(call.site, course)
    link_url = sign_in_links.build_link_url(call.site, instructor, get_public_url())
    return _serialize_course(course) | {"instructor_link": link_url}


@routes.add_route("GET", COURSE, Course)
def get_course(call: RequestContext) -> Json:
    """Get a course"""
    return _serialize_course(call.staff.course)


@routes.add_route("PATCH", COURSE, ChangedCourse)
def change_course(call: RequestContext, body: CourseChange) -> Json:
    """Change a course"""
    fields = _serialize_course(call.staff.course) | body.model_dump(exclude_none=True)
    notes = lifecycle.update_course(call.site, call.staff, fields["title"], fields["timezone"], fields["conventions"])
    return get_course(call.reload_records()) | {"notes": list(map(str, notes))}


@routes.add_route("PUT", COURSE + "/archive", Course)
def archive_course(call: RequestContext) -> Json:
    """Archive a course

    It can still be read, and nothing in it can change.
    """
    lifecycle.set_archived(call.site, call.staff, True)
    return get_course(call.reload_records())


@routes.add_route("DELETE", COURSE + "/archive", Course)
def reopen_course(call: RequestContext) -> Json:
    """Open an archived course again"""
    lifecycle.set_archived(call.site, call.staff, False)
    return get_course(call.reload_records())


def _serialize_course(course: core.Course) -> Json:
    fields = ("id", "title", "timezone", "language", "conventions")
    return {field: getattr(course, field) for field in fields} | {"archived": bool(course.archived_at)}
