"""The context of one API request."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any

from flask import request

from exercises.errors import InputError
from exercises.validation import parse_json
from grader.auth import api_tokens
from grader.auth.permissions import Staff
from grader.common.errors import RequestError
from grader.courses import queries
from grader.site import Site
from grader.storage.models.core import Assignment, Exercise, Person


class RequestContext:
    """One request's token and JSON body, and the records that its path parameters identify."""

    def __init__(self, site: Site, path_parameters: dict[str, Any]) -> None:
        """Authenticate the request's bearer token, and read its Idempotency-Key header."""
        scheme, _, secret = request.headers.get("Authorization", "").partition(" ")
        self.site, self.path_parameters = site, path_parameters
        self.token = api_tokens.authenticate_token(site, secret.strip() if scheme.lower() == "bearer" else "")
        self.idempotency_key = request.headers.get("Idempotency-Key", "")

    @cached_property
    def data(self) -> Any:
        """The request's parsed JSON body, or {} if the body is empty."""
        try:
            return parse_json(request.get_data() or b"{}")
        except InputError as error:
            raise RequestError(str(error)) from None

    @cached_property
    def staff(self) -> Staff:
        """An instructor's permissions for the course in the path, under the token's name."""
        return Staff(queries.get_course_by_id(self.site, self.path_parameters["course_id"]), self.token.name)

    @cached_property
    def student(self) -> Person:
        return queries.get_student_by_id(self.site, self.staff.course, self.path_parameters["student_id"])

    @cached_property
    def assignment(self) -> Assignment:
        if "student_id" in self.path_parameters:  # a draft does not exist for a student
            return queries.get_assignment_by_id(self.site, self.staff.course, self.path_parameters["assignment_id"])
        return queries.get_staff_assignment(self.site, self.staff, self.path_parameters["assignment_id"])

    @property
    def exercise(self) -> Exercise:
        return queries.get_exercise_by_number(self.assignment, self.path_parameters["number"])

    def reload_records(self) -> RequestContext:
        """Return a context with no cached records, for reading after a write."""
        return RequestContext(self.site, self.path_parameters)


@contextmanager
def set_default_error_field(field: str) -> Iterator[None]:
    """Attribute each InputError that has no field path to `field`."""
    try:
        yield
    except InputError as error:
        raise InputError(error.message, error.field_path or field) from None
