"""Error responses: HTML pages for browsers, and RFC 9457 problem details for programs."""

from flask import Blueprint, Response, current_app, jsonify, make_response, render_template, request
from sqlalchemy.exc import OperationalError
from sqlalchemy.exc import TimeoutError as NoFreeConnectionError
from werkzeug.exceptions import HTTPException, MethodNotAllowed
from werkzeug.http import HTTP_STATUS_CODES

from exercises.errors import InputError
from exercises.limits import MAX_FORM_FIELDS, MAX_INPUT_BYTES
from exercises.text import Label, Text
from grader.common.errors import RequestError

blueprint = Blueprint("errors", __name__)

SHEET_ENDPOINTS = ("courses.sheets.post_sheet", "practice.show_sheet")
_REASONS = {
    404: Text("There is nothing at this address."),
    405: Text("This address does not take that sort of request."),
    413: Text("The request is too large: the limit is {size} MB.", size=MAX_INPUT_BYTES // 10**6),
    500: Text("Something went wrong on our side. Please try again."),
}


@blueprint.app_errorhandler(RequestError)
def handle_request_error(error: RequestError) -> Response:
    """Respond with the status and the message of `error`."""
    return _build_error_response(error.status, error.reason)


@blueprint.app_errorhandler(InputError)
def handle_input_error(error: InputError) -> Response:
    """Respond with 422, naming the invalid field."""
    return _build_error_response(422, str(error), field=error.field_path)


@blueprint.app_errorhandler(OperationalError)
@blueprint.app_errorhandler(NoFreeConnectionError)
def handle_database_error(error: Exception) -> Response:
    """Log `error`, and respond with 503."""
    current_app.logger.error("the database failed", exc_info=error)
    return _build_error_response(503, Text("The database is unavailable, and nothing was saved. Please try again."))


@blueprint.app_errorhandler(HTTPException)
def handle_http_error(error: HTTPException) -> Response:
    """Respond to a Werkzeug error with a translated message."""
    status = error.code or 500
    reason = _REASONS.get(status, Text("The request could not be understood."))
    is_multipart = request.mimetype == "multipart/form-data"
    if status == 413 and is_multipart and 0 < (request.content_length or 0) < MAX_INPUT_BYTES:
        reason = Text("The form is too large: the limit is {count} fields.", count=MAX_FORM_FIELDS)
    response = _build_error_response(status, reason)
    if isinstance(error, MethodNotAllowed):
        response.allow.update(error.valid_methods or ())
    return response


def _build_error_response(status: int, reason: Label, field: str = "") -> Response:
    if not request.path.startswith(("/api/", "/healthz")) and request.accept_mimetypes.best != "application/json":
        # Return a rejected sheet's values, so that the student can resend them.
        fields = request.form.items(multi=True) if request.endpoint in SHEET_ENDPOINTS and status != 413 else ()
        retained_fields = [(name, text) for name, text in fields if name not in ("action", "csrf_token")]
        page = render_template("error.html", status=status, reason=reason, posted_fields=retained_fields)
        response = make_response(page, status)
    else:
        response = _build_problem_response(status, reason, field)
    if status in (429, 503):
        response.headers["Retry-After"] = "2"
    return response


def _build_problem_response(status: int, reason: Label, field: str) -> Response:
    """Return an RFC 9457 problem details response with `status`, `reason` and any invalid `field`."""
    details = {"type": "about:blank", "title": HTTP_STATUS_CODES[status], "status": status, "detail": str(reason)}
    response = jsonify(details | ({"field": field} if field else {}))
    response.status_code, response.mimetype = status, "application/problem+json"
    if status == 401:
        response.headers["WWW-Authenticate"] = "Bearer"
    return response
