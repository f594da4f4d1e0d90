"""Routes for a course's students and their sign-in links."""

from datetime import datetime, timedelta
from typing import Annotated

from pydantic import AfterValidator, Field, ValidationInfo

from exercises.errors import InputError, quote_value
from exercises.fields import Integer
from exercises.text import Text
from exercises.validation import Model
from grader.common import clock
from grader.courses import members, queries, roster_import
from grader.spreadsheets.person_columns import MAX_STUDENTS
from grader.spreadsheets.roster_parser import Entry, validate_entry
from grader.storage.models.core import Person
from grader.web.api.paging import Paging, build_page, create_page_model
from grader.web.api.request_context import RequestContext, set_default_error_field
from grader.web.api.routing import COURSE, STUDENT, Routes
from grader.web.api.schemas import Json
from grader.web.auth.lms_session import get_public_url

routes = Routes()


def _validate_roster_field(text: str, info: ValidationInfo) -> str:
    """Validate one field as a roster import would, without the import's translated column name in the error."""
    field = str(info.field_name)
    try:
        entry = validate_entry(**{"student_id": "x", "name": "", field: text})
    except InputError as error:
        raise InputError(error.message) from None
    return entry.code if field == "student_id" else str(getattr(entry, field))


RosterText = Annotated[str, AfterValidator(_validate_roster_field)]


class StudentRequest(Model):
    student_id: RosterText = Field(description="Text, so that leading zeros are kept.", examples=["0042"])
    name: RosterText = ""
    email: RosterText = ""


class RosterRequest(Model):
    students: list[StudentRequest] = Field(max_length=MAX_STUDENTS)


class Student(Model):
    student_id: str
    name: str
    email: str
    withdrawn: bool


class RosterChanges(Model):
    added: list[str]
    updated: list[str]
    unchanged: int
    absent: list[str] = Field(description="In the course but not in the list. They stay in the course.")
    withdrawn: list[str] = Field(description="In the list, and still withdrawn.")


class LinkRequest(Model):
    minutes: Integer = Field(10, ge=1, le=60, description="How long the link works.")


class SignInLink(Model):
    url: str
    expires_at: datetime


@routes.add_route("GET", COURSE + "/students", create_page_model(Student))
def list_students(call: RequestContext, query: Paging) -> Json:
    """List the students

    They come in the order added, with those who are withdrawn.
    """
    students = queries.list_members(call.site, call.staff.course, "student", include_inactive=True)
    return build_page(students, query, lambda student: student.id, _serialize_student)


@routes.add_route("POST", COURSE + "/students", Student, status=201, idempotency="stored")
def add_student(call: RequestContext, body: StudentRequest) -> Json:
    """Add a student"""
    return _serialize_student(members.add_student(call.site, call.staff, body.student_id, body.name, body.email))


@routes.add_route("POST", COURSE + "/roster", RosterChanges, idempotency="stored")
def import_roster(call: RequestContext, body: RosterRequest) -> Json:
    """Add and update many students

    Nobody is taken out, and an empty name or e-mail address leaves the stored one alone.
    """
    entries: dict[str, Entry] = {}
    for number, student in enumerate(body.students, 1):
        if student.student_id in entries:
            message = Text("{name} is given twice", name=quote_value(student.student_id))
            raise InputError(message, f"students[{number}].student_id")
        entries[student.student_id] = Entry(student.student_id, student.name, student.email)
    with set_default_error_field("students"):
        changes = roster_import.import_roster(call.site, call.staff, list(entries.values()))
    return {
        "added": [entry.code for entry in changes.added],
        "updated": [student.code for student, _ in changes.updated],
        "unchanged": changes.unchanged,
        "absent": [student.code for student in changes.absent],
        "withdrawn": [student.code for student in changes.withdrawn],
    }


@routes.add_route("GET", STUDENT, Student)
def get_student(call: RequestContext) -> Json:
    """Get a student"""
    return _serialize_student(call.student)


@routes.add_route("PUT", STUDENT + "/withdrawal", Student)
def withdraw_student(call: RequestContext) -> Json:
    """Withdraw a student

    They cannot sign in, and leave the gradebook. Their work is kept.
    """
    members.withdraw_student(call.site, call.staff, call.student)
    return get_student(call.reload_records())


@routes.add_route("DELETE", STUDENT + "/withdrawal", Student)
def reinstate_student(call: RequestContext) -> Json:
    """Reinstate a student"""
    members.reinstate_student(call.site, call.staff, call.student)
    return get_student(call.reload_records())


@routes.add_route("POST", STUDENT + "/sign-in-links", SignInLink, status=201, idempotency="stored")
def make_sign_in_link(call: RequestContext, body: LinkRequest) -> Json:
    """Make a short-lived link that signs a student in

    Send their browser to it. Opening it does not use it up, and it does not reveal their lasting link.
    """
    expires_at = clock.now().replace(microsecond=0) + timedelta(minutes=body.minutes)
    url = members.create_temporary_link(call.site, call.staff, call.student, get_public_url(), expires_at)
    return {"url": url, "expires_at": expires_at.isoformat()}


def _serialize_student(student: Person) -> Json:
    is_withdrawn = bool(student.withdrawn_at)
    return {"student_id": student.code, "name": student.name, "email": student.email, "withdrawn": is_withdrawn}
