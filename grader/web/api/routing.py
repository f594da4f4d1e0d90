"""Route declarations, which drive both request validation and the OpenAPI document."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, Literal

from flask import Response, g, request
from pydantic import BaseModel
from pydantic_core import to_json
from werkzeug.routing import IntegerConverter

from exercises.validation import validate_model
from grader.auth import api_tokens
from grader.auth.api_tokens import Scope
from grader.progress.consequences import ConfirmationRequiredError
from grader.web.api.idempotency import run_idempotently
from grader.web.api.request_context import RequestContext
from grader.web.context import get_site
from grader.web.middleware.error_handlers import handle_request_error
from grader.web.middleware.rate_limits import PERSON_RATE, TOKEN_RATE, enforce_rate_limit
from grader.web.workload import Workload

PREFIX = "/api/v1"
COURSE = "/courses/{course_id}"
STUDENT = COURSE + "/students/{student_id}"
ASSIGNMENT = COURSE + "/assignments/{assignment_id}"
EXERCISE = ASSIGNMENT + "/students/{student_id}/exercises/{number}"
CONVERTERS = {"student_id": "path", "number": "counted", "token_id": "counted"}  # a student id may have a slash in it


class PositiveIntegerConverter(IntegerConverter):
    """A URL converter for integers from 1 to 999,999,999.

    It uses a pattern, because with `min` or `max` Werkzeug returns 405 for a URL that has two methods.
    """

    regex = "[1-9][0-9]{0,8}"


@dataclass(frozen=True)
class Route:
    """One operation of the API.

    Its view takes the request's context, then optionally `body` and `query`, whose annotations are their models.
    """

    view: Callable[..., Any]
    method: str
    path: str
    response_type: Any  # None for no content. Validated by tests, not at run time
    workload: Workload
    status: int = 200
    required_scope: Scope = Scope.COURSE
    idempotency: Literal["stored", "view"] | None = None  # how an Idempotency-Key is honoured
    documented_body_model: type[BaseModel] | None = None  # for a body that the service layer validates

    @property
    def name(self) -> str:
        return self.view.__name__

    @property
    def rule(self) -> str:
        """The path as a Flask URL rule, with a converter for each parameter."""
        return re.sub(r"\{(\w+)\}", lambda part: f"<{CONVERTERS.get(part[1], 'string')}:{part[1]}>", self.path)

    @cached_property
    def body_model(self) -> type[BaseModel] | None:
        return self.view.__annotations__.get("body")

    @cached_property
    def query_model(self) -> type[BaseModel] | None:
        return self.view.__annotations__.get("query")

    def __call__(self, **path_parameters: Any) -> Response:
        """Authorize and validate the request, call the view, and serialize its result."""
        context = RequestContext(get_site(), path_parameters)
        g.token = context.token
        # The rate limit is per student, because one token may relay a whole class.
        student_id = path_parameters.get("student_id")
        enforce_rate_limit(PERSON_RATE if student_id else TOKEN_RATE, "token", context.token.id, student_id)
        api_tokens.require_scope(context.token, self.required_scope, path_parameters.get("course_id"))
        arguments = [validate_model(self.body_model, context.data)] if self.body_model else []
        if self.query_model:
            query = {name: value for name, value in request.args.items() if name != "lang"}
            arguments.append(validate_model(self.query_model, query))
        run_view = partial(self.view, context, *arguments)
        if self.idempotency == "stored" and (key := context.idempotency_key):
            result = run_idempotently(context.site, context.token, key, [request.path, context.data], run_view)
        else:
            result = run_view()
        if not self.response_type:
            return Response(status=self.status)
        return Response(to_json(result) + b"\n", self.status, content_type="application/json")


def render_consequences(error: ConfirmationRequiredError) -> Response:
    """Return the 409 response for `error`, with its list of consequences."""
    response = handle_request_error(error)
    consequences = [consequence.as_json() for consequence in error.consequences]
    response.data = to_json(response.get_json() | {"consequences": consequences})
    return response


class Routes(list[Route]):
    """The routes of one section of the API."""

    def add_route[View: Callable[..., Any]](
        self, method: str, path: str, response_type: Any, **options: Any
    ) -> Callable[[View], View]:
        """Return a decorator that registers a view. Its docstring becomes the OpenAPI summary and description."""
        is_class_wide = path.startswith(COURSE + "/") and "{student_id}" not in path
        options.setdefault("workload", Workload.CLASS if is_class_wide else Workload.SLOW)

        def register_view(view: View) -> View:
            self.append(Route(view, method, path, response_type, **options))
            return view

        return register_view
