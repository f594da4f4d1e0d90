"""One JSON line on standard error for each request and each error.

A line names the route and not the URL, which may contain a sign-in token or a student id.
"""

import json
import logging
import re
import secrets
from datetime import UTC, datetime
from traceback import format_tb

from flask import Blueprint, Response, g, has_request_context, request
from sqlalchemy.exc import OperationalError

from grader.common import clock
from grader.submissions import request_time

blueprint = Blueprint("request_log", __name__)
logger = logging.getLogger("grader.requests")
_REQUEST_ID_PATTERN = re.compile(r"[A-Za-z0-9-]{8,64}")


class JsonFormatter(logging.Formatter):
    """Formats a log record as one line of JSON."""

    def format(self, record: logging.LogRecord) -> str:
        time = datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds")
        line = {"time": time, "level": record.levelname.lower(), "message": record.getMessage()}
        if has_request_context():
            line["request_id"] = get_request_id()
        if record.exc_info and (error := record.exc_info[1]):
            line["error"] = _describe_error(error)
        return json.dumps(line | getattr(record, "fields", {}))


def _describe_error(error: BaseException) -> str:
    """Return the type and traceback of `error`. Its message is omitted, since it may quote a token or answers."""
    if isinstance(error, OperationalError):  # a full disk or a lost connection, which the first line tells apart
        return "database: " + str(error.orig).partition("\n")[0]
    cause = f"{_describe_error(error.__cause__)}\n" if error.__cause__ else ""
    return cause + "".join(format_tb(error.__traceback__)) + type(error).__name__


def start_logging() -> None:
    """Send this project's INFO records, and libraries' warnings, to standard error as JSON."""
    handler = logging.StreamHandler()
    handler.setFormatter(JsonFormatter())
    logging.basicConfig(handlers=[handler], level=logging.WARNING)  # at lower levels, libraries log complete URLs
    logging.getLogger("grader").setLevel(logging.INFO)


@blueprint.app_template_global("request_id")
def get_request_id() -> str:
    """Return this request's id: the proxy's if it sent one, so that the two logs can be joined."""
    if "request_id" not in g:
        header = request.environ.get("HTTP_X_REQUEST_ID", "")
        g.request_id = header if _REQUEST_ID_PATTERN.fullmatch(header) else secrets.token_hex(8)
    return str(g.request_id)


@blueprint.after_app_request
def log_response(response: Response) -> Response:
    """Log the request, and add its id to `response`."""
    response.headers["X-Request-Id"] = get_request_id()
    if request.endpoint not in ("static", "healthz") or response.status_code >= 500:
        fields = {
            "method": request.method,
            "route": request.url_rule and request.url_rule.rule,
            "status": response.status_code,
            "ms": round((clock.now() - request_time.get_arrival_time()).total_seconds() * 1000, 1),
            **{name: actor.id for name in ("person", "token") if (actor := g.get(name))},
        }
        logger.info("request", extra={"fields": fields})
    return response
