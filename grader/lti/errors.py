"""Errors of calls to an LMS: their codes, their messages, and whether a retry can succeed."""

import re
from codecs import BOM_UTF8
from contextlib import suppress
from datetime import UTC, timedelta
from email.utils import parsedate_to_datetime
from enum import Enum, auto

import httpx

from exercises.text import Text
from grader.common import clock
from grader.common.validators import sanitize_line

MAX_DETAIL_LENGTH = 300
MAX_RETRY_AFTER = timedelta(hours=1)


class ErrorCode(Enum):
    """The type of an LMS error. The names are stored, so that each reader gets the message in their own language."""

    DOWN = auto()
    INTERCEPTED = auto()
    THROTTLED = auto()
    NO_TOKEN = auto()
    SERVER_ERROR = auto()
    CLOCK = auto()
    ADDRESS = auto()
    NOT_ALLOWED = auto()
    NO_COLUMN = auto()
    NO_ASSIGNMENT = auto()
    NO_RESULTS = auto()
    GONE = auto()
    NOT_A_STUDENT = auto()
    UNPUBLISHED = auto()
    CONCLUDED = auto()
    NO_ATTEMPTS = auto()
    REFUSED = auto()
    UNREADABLE = auto()
    UNFINISHED = auto()


PLATFORM_WIDE_CODES = {ErrorCode.DOWN, ErrorCode.THROTTLED, ErrorCode.NO_TOKEN}
_TRANSIENT_CODES = {ErrorCode.INTERCEPTED, ErrorCode.SERVER_ERROR, ErrorCode.CLOCK, ErrorCode.UNFINISHED}
RETRYABLE_CODES = PLATFORM_WIDE_CODES | _TRANSIENT_CODES

_MESSAGES = {
    ErrorCode.DOWN: Text("The LMS is down, or cannot be reached."),
    ErrorCode.INTERCEPTED: Text(
        "A web page came back in place of the LMS's response. A proxy or firewall in front of the LMS may be "
        "blocking the grader."
    ),
    ErrorCode.THROTTLED: Text("The LMS has asked the grader to slow down."),
    ErrorCode.NO_TOKEN: Text(
        "The LMS does not accept the grader's credentials. Its administrator should check that the tool is "
        "switched on, and that the LMS can reach the grader."
    ),
    ErrorCode.SERVER_ERROR: Text("The LMS had an error of its own. Moodle has one whenever a grade is locked."),
    ErrorCode.CLOCK: Text("The LMS refused the time on the grade. Its clock or the grader's is probably wrong."),
    ErrorCode.ADDRESS: Text("The LMS gave an address that the grader may not call."),
    ErrorCode.NOT_ALLOWED: Text(
        "The LMS does not let the grader do this. Its administrator should check the tool's permissions; "
        "then open the activity once from the LMS."
    ),
    ErrorCode.NO_COLUMN: Text(
        "This activity has no column in the LMS's gradebook. Make it a graded activity there, and open it once."
    ),
    ErrorCode.NO_ASSIGNMENT: Text(
        "Canvas takes no grades for this link, because it is not an assignment there, as with a link that was added "
        "on the Modules page. Create a Canvas assignment whose submission type is External Tool, and choose this "
        "assignment in it."
    ),
    ErrorCode.NO_RESULTS: Text(
        "The LMS does not let the grader read its grades. Its administrator can allow the scope result.readonly; "
        "then open the activity once from the LMS."
    ),
    ErrorCode.GONE: Text("The LMS cannot find the course, the activity or its column. It may be deleted or concluded."),
    ErrorCode.NOT_A_STUDENT: Text("The LMS does not count this person as a student of the course."),
    ErrorCode.UNPUBLISHED: Text("The assignment or its course is not published in the LMS."),
    ErrorCode.CONCLUDED: Text("The course has concluded in the LMS."),
    ErrorCode.NO_ATTEMPTS: Text("The student has used all the attempts that the LMS allows."),
    ErrorCode.REFUSED: Text("The LMS refused the request."),
    ErrorCode.UNREADABLE: Text("The LMS's reply could not be read."),
    ErrorCode.UNFINISHED: Text("It was stopped before it finished."),
}

# The first match applies. Bodies vary between versions, so only a phrase is searched for.
_RESPONSE_PATTERNS = (
    ({429}, "", ErrorCode.THROTTLED),
    ({403}, "rate limit exceeded", ErrorCode.THROTTLED),
    (range(200, 400), "", ErrorCode.DOWN),  # a page that replaces the service's response
    ({408, 502, 503, 504}, "", ErrorCode.DOWN),
    (range(500, 1000), "", ErrorCode.SERVER_ERROR),
    ({401, 403}, "", ErrorCode.NOT_ALLOWED),
    ({404, 410}, "", ErrorCode.GONE),
    ({400}, "incorrect score received", ErrorCode.NOT_A_STUDENT),  # Moodle, which goes on to quote the timestamp
    ({400}, "timestamp", ErrorCode.CLOCK),
    ({409}, "", ErrorCode.CLOCK),
    ({422}, "not a student", ErrorCode.NOT_A_STUDENT),
    ({412, 422}, "unpublished", ErrorCode.UNPUBLISHED),
    ({422}, "concluded", ErrorCode.CONCLUDED),
    ({422}, "attempts", ErrorCode.NO_ATTEMPTS),
)


class LmsError(Exception):
    """A failed call to an LMS."""

    def __init__(
        self,
        error_code: ErrorCode,
        detail: str = "",
        retry_after: timedelta = timedelta(0),
        *,
        may_have_succeeded: bool = False,
    ) -> None:
        super().__init__(error_code, detail)
        self.error_code, self.detail = error_code, sanitize_line(detail, MAX_DETAIL_LENGTH)
        self.retry_after = retry_after  # the minimum delay that the LMS requested
        self.may_have_succeeded = may_have_succeeded


def get_error_message(code_name: str) -> Text:
    """Return the message for the ErrorCode named `code_name`."""
    return _MESSAGES[ErrorCode[code_name]]


def is_success(response: httpx.Response) -> bool:
    """Return whether `response` is a success of the service. A maintenance or sign-in page may have status 200."""
    return response.is_success and not _is_html_page(response)


def build_lms_error(response: httpx.Response) -> LmsError:
    """Classify an unsuccessful `response`, and return it as an LmsError."""
    body = "" if _is_html_page(response) else response.content[:2000].decode(errors="replace")
    status, response_text = response.status_code, f"{response.reason_phrase} {body}".lower()
    matches = (code for statuses, phrase, code in _RESPONSE_PATTERNS if status in statuses and phrase in response_text)
    error_code = next(matches, ErrorCode.REFUSED)
    if _is_html_page(response) and error_code in (ErrorCode.NOT_ALLOWED, ErrorCode.GONE, ErrorCode.REFUSED):
        error_code = ErrorCode.INTERCEPTED  # an LMS's services never reject a request in HTML
    elif status == 412 and not body.strip():
        error_code = ErrorCode.NO_ASSIGNMENT
    message = re.search(r'"(?:message|reason|error_description)"\s*:\s*"((?:[^"\\]|\\.)+)', body)
    # Moodle's body is "[]", with the reason in the status line.
    phrase = message[1] if message else body.strip("[]{} \n") or response.reason_phrase.partition("{")[0]
    detail = f"{status} {phrase.removeprefix(str(status))}"
    return LmsError(error_code, detail, _parse_retry_after(response), may_have_succeeded=status in (500, 502, 504))


def _is_html_page(response: httpx.Response) -> bool:
    """Return whether the body is markup. A success needs a whole document, since PHP may prefix a notice to one."""
    prefix = response.content.removeprefix(BOM_UTF8).lstrip()[:500].lower()
    return prefix.startswith(b"<") and (not response.is_success or b"<html" in prefix or b"<!doctype html" in prefix)


def _parse_retry_after(response: httpx.Response) -> timedelta:
    header, delay = response.headers.get("Retry-After", ""), timedelta(0)
    with suppress(ValueError, OverflowError):
        if header.isdigit():
            delay = timedelta(seconds=int(header))
        else:
            delay = parsedate_to_datetime(header).replace(tzinfo=UTC) - clock.now()
    return min(delay, MAX_RETRY_AFTER)
