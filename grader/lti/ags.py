"""Assignment and Grade Services: finding an activity's column, posting a score to it, and reading its results."""

from datetime import datetime
from typing import Any
from urllib.parse import urlencode

import sqlalchemy as sa
from pydantic import BaseModel, Field, TypeAdapter

from grader.lti.errors import ErrorCode, LmsError
from grader.lti.service_client import ServiceClient, parse_response
from grader.progress.exercise_progress import compute_max_marks
from grader.site import Site
from grader.storage.models.core import Assignment, Grade
from grader.storage.models.lti import ResourceLink
from grader.storage.models.lti_outbox import Pick

SCORE_SCOPE = "https://purl.imsglobal.org/spec/lti-ags/scope/score"
LINE_ITEM_SCOPE = "https://purl.imsglobal.org/spec/lti-ags/scope/lineitem"
READ_LINE_ITEM_SCOPE = "https://purl.imsglobal.org/spec/lti-ags/scope/lineitem.readonly"
READ_RESULT_SCOPE = "https://purl.imsglobal.org/spec/lti-ags/scope/result.readonly"
CANVAS_SUBMISSION = "https://canvas.instructure.com/lti/submission"
RESULT_TOLERANCE = 0.00501  # in the column's points: an LMS may round a score to two decimals


class _LineItem(BaseModel, coerce_numbers_to_str=True):
    id: str = Field(pattern=r"^[!-~]+$")
    link_id: str | None = Field(None, alias="resourceLinkId")
    resource_id: str | None = Field(None, alias="resourceId")


class Result(BaseModel, coerce_numbers_to_str=True, allow_inf_nan=False):
    """One user's grade as the LMS shows it."""

    subject: str = Field(alias="userId")
    score: float | None = Field(None, alias="resultScore")
    maximum: float | None = Field(None, alias="resultMaximum")

    @property
    def fraction(self) -> float:
        """The score as a fraction of the maximum, or 0 if there is no score."""
        return (self.score or 0) / (self.maximum or 1)


_LINE_ITEM, _LINE_ITEMS, _RESULTS = TypeAdapter(_LineItem), TypeAdapter(list[_LineItem]), TypeAdapter(list[Result])


def get_line_item_scope(link: ResourceLink | Pick) -> str | None:
    """Return the broadest line item scope that `link` was granted, or None if it has none or no container URL."""
    granted = [scope for scope in (LINE_ITEM_SCOPE, READ_LINE_ITEM_SCOPE) if scope in link.scopes]
    return granted[0] if granted and link.line_items_url else None


def resolve_line_item_url(site: Site, link: ResourceLink) -> str:
    """Return the URL of the column of `link`, searching for it or creating it if it is not stored.

    A column is created only if there is none, since a second one removes the line item from Moodle's launches.
    """
    if SCORE_SCOPE not in link.scopes:
        raise LmsError(ErrorCode.NOT_ALLOWED)
    if link.line_item_url:
        return link.line_item_url
    if not (scope := get_line_item_scope(link)):
        raise LmsError(ErrorCode.NO_COLUMN)
    service = ServiceClient(site, link.context.platform, scope)
    url = _find_line_item(service, link) or _create_line_item(service, link)
    with site.database.open_write_session() as session:
        session.execute(sa.update(ResourceLink).filter_by(id=link.id, line_item_url="").values(line_item_url=url))
    return url


def build_score(grade: Grade, subject: str, now: datetime, *, is_new_attempt: bool) -> dict[str, Any]:
    """Return the score request for `grade`.

    Its timestamp is `now`, since an LMS rejects one before its last change. Lateness depends on `submittedAt`.
    """
    score: dict[str, Any] = {
        "userId": subject,
        "timestamp": _format_timestamp(now),
        CANVAS_SUBMISSION: {"new_submission": is_new_attempt},
    }
    if not has_marks(grade):
        return score | {"activityProgress": "Initialized", "gradingProgress": "NotReady"}  # which erases the grade
    if grade.handed_in_at:
        score["submission"] = {"submittedAt": _format_timestamp(grade.handed_in_at)}
    progress_fields = {"activityProgress": "Completed", "gradingProgress": "FullyGraded"}
    return score | progress_fields | {"scoreGiven": grade.marks, "scoreMaximum": grade.out_of}


def has_marks(grade: Grade) -> bool:
    """Return whether `grade` has marks and a positive maximum."""
    return grade.marks is not None and grade.out_of > 0


def compute_fraction(grade: Grade | None) -> float | None:
    """Return the marks of `grade` as a share of the maximum, or None if it has no marks."""
    return (grade.marks or 0) / grade.out_of if grade and has_marks(grade) else None


def is_same_grade(result: Result | None, fraction: float | None) -> bool:
    """Return whether `result` is `fraction` of its column's maximum. None on either side means no grade."""
    if result is None or fraction is None:
        return result is None and fraction is None
    maximum = 1 if result.maximum is None else result.maximum
    return not maximum or abs((result.score or 0) - fraction * maximum) <= RESULT_TOLERANCE


def post_score(service: ServiceClient, line_item_url: str, score: dict[str, Any]) -> None:
    """Post `score` to the column at `line_item_url`, or raise LmsError."""
    service.post_json(_build_url(line_item_url, "/scores"), "application/vnd.ims.lis.v1.score+json", score)


def fetch_results(service: ServiceClient, line_item_url: str, **filters: str) -> dict[str, Result]:
    """Return the column's results that have a score, by the LMS's user id."""
    url = _build_url(line_item_url, "/results", **filters)
    pages = service.fetch_pages(url, "application/vnd.ims.lis.v2.resultcontainer+json", _RESULTS)
    return {result.subject: result for page in pages for result in page if result.score is not None}


def list_resource_columns(service: ServiceClient, line_items_url: str, resource_id: str) -> dict[str, str]:
    """Return the URL of each activity's first column that has `resource_id`, by the LMS's id of the activity."""
    items = reversed(_fetch_line_items(service, line_items_url, resource_id=resource_id))
    return {item.link_id: item.id for item in items if item.link_id and item.resource_id == resource_id}


def _build_url(url: str, path_suffix: str = "", **filters: str) -> str:
    """Append `path_suffix` to the path of `url`, and `filters` to its query, which Moodle needs unchanged."""
    path, _, query = url.partition("?")
    query = "&".join(filter(None, (query, urlencode(filters))))
    return (path.rstrip("/") + path_suffix if path_suffix else path) + (f"?{query}" if query else "")


def _fetch_line_items(service: ServiceClient, line_items_url: str, **filters: str) -> list[_LineItem]:
    """Return the listed columns. Callers apply `filters` again, since an LMS may ignore them."""
    url = _build_url(line_items_url, **filters)
    pages = service.fetch_pages(url, "application/vnd.ims.lis.v2.lineitemcontainer+json", _LINE_ITEMS)
    return [item for page in pages for item in page]


def _find_line_item(service: ServiceClient, link: ResourceLink) -> str | None:
    """Return the URL of the first column that the LMS lists for `link`, or None."""
    items = _fetch_line_items(service, link.line_items_url, resource_link_id=link.lms_id)
    return next((item.id for item in items if item.link_id == link.lms_id), None)


def _create_line_item(service: ServiceClient, link: ResourceLink) -> str:
    """Create a column for `link` and return its URL. Raise LmsError without the scope, or if it would be a second."""
    if service.scope != LINE_ITEM_SCOPE:
        raise LmsError(ErrorCode.NO_COLUMN)
    other_columns = sa.select(ResourceLink.id).where(ResourceLink.line_item_url != "", ResourceLink.id != link.id)
    with service.site.database.open_read_session() as session:
        if session.scalar(other_columns.filter_by(assignment_id=link.assignment_id).limit(1)):
            raise LmsError(ErrorCode.NO_COLUMN)  # a second column would count the assignment twice
        assignment = session.get_one(Assignment, link.assignment_id)
        max_score = compute_max_marks(assignment) or 1
    item = {"label": assignment.title, "scoreMaximum": max_score, "resourceLinkId": link.lms_id}
    response = service.post_json(link.line_items_url, "application/vnd.ims.lis.v2.lineitem+json", item)
    return parse_response(response, _LINE_ITEM).id


def _format_timestamp(timestamp: datetime) -> str:
    return timestamp.isoformat(timespec="milliseconds")
