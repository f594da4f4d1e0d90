"""Deep Linking requests and their signed responses."""

import secrets
from collections.abc import Sequence
from typing import Any, NamedTuple
from urllib.parse import urlencode

from exercises.text import Text
from grader.common import clock
from grader.common.errors import NotFoundError, RequestError
from grader.lti import tool_keys
from grader.lti.claims import DEEP_LINKING, LTI, REFERENCE_PARAMETER, VERSION, Claims
from grader.lti.http_client import parse_origin
from grader.lti.picks import record_pick
from grader.lti.resource_links import build_reference
from grader.progress.exercise_progress import compute_max_marks
from grader.progress.lms_links import list_graded_assignment_ids
from grader.site import Site
from grader.storage.models.core import Assignment
from grader.storage.models.lti import Platform

RESOURCE_LINK_TYPE = "ltiResourceLink"
MOODLE_MAX_MARKS = 100
NO_SECOND_COLUMN = Text(
    "This assignment is in the gradebook already, so the link adds no column. For another, add it under Assignments."
)


class DeepLinkRequest(NamedTuple):
    """The fields of a Deep Linking launch that its response needs. The picker's forms hold them, signed."""

    platform_id: int
    deployment_id: str
    return_url: str
    data: Any
    is_moodle: bool
    is_module_item: bool = False  # Canvas's Modules page, where a line item creates another graded assignment
    line_items_url: str = ""
    scopes: Sequence[str] = ()
    linked_assignment_ids: Sequence[int] = ()  # those that get no line item

    @staticmethod
    def from_claims(platform: Platform, claims: Claims) -> DeepLinkRequest:
        """Extract the request from `claims`, and validate its accepted types and return URL."""
        if claims.picking is None or RESOURCE_LINK_TYPE not in claims.picking.accept_types:
            raise RequestError(Text("The LMS does not take an assignment in this place."))
        url = claims.picking.deep_link_return_url
        parse_origin(url)
        return DeepLinkRequest(
            platform.id,
            claims.deployment_id,
            url,
            claims.picking.data,
            is_moodle=claims.product.product_family_code == "moodle",
            is_module_item=claims.placement == "link_selection",
            line_items_url=claims.grades.lineitems,
            scopes=claims.grades.scope,
        )


def exclude_existing_columns(site: Site, request: DeepLinkRequest, course_id: str) -> DeepLinkRequest:
    """Return `request` with `linked_assignment_ids` set to the assignments that must not get a second column.

    They are read when the picker opens, so that a form posted twice gets the same response both times.
    """
    if not request.is_module_item:
        return request
    with site.database.open_read_session() as session:
        return request._replace(linked_assignment_ids=sorted(list_graded_assignment_ids(session, course_id)))


def get_requesting_platform(site: Site, request: DeepLinkRequest) -> Platform:
    """Return the platform that sent `request`, or raise NotFoundError if it has been removed."""
    with site.database.open_read_session() as session:
        if platform := session.get(Platform, request.platform_id):
            return platform
    raise NotFoundError(Text("This LMS is no longer registered here."))


def create_response_token(
    site: Site, platform: Platform, request: DeepLinkRequest, assignment: Assignment | None, launch_url: str
) -> str:
    """Record the pick, and return the signed response. With `assignment` None, the response cancels."""
    now = int(clock.now().timestamp())
    items = [_build_content_item(site, platform, request, assignment, launch_url)] if assignment else []
    claims = {
        "iss": platform.client_id,
        "aud": platform.issuer,
        "iat": now - 30,  # Moodle rejects an iat that is ahead of its clock
        "exp": now + 300,
        "nonce": secrets.token_hex(16),
        "jti": secrets.token_hex(16),
        f"{LTI}deployment_id": request.deployment_id,
        f"{LTI}message_type": "LtiDeepLinkingResponse",
        f"{LTI}version": VERSION,
        f"{DEEP_LINKING}content_items": items,
    }
    if assignment and assignment.id in request.linked_assignment_ids:
        claims[f"{DEEP_LINKING}msg"] = str(NO_SECOND_COLUMN)
    elif assignment:
        record_pick(site, assignment, request.line_items_url, request.scopes)
    return tool_keys.sign_claims(site, claims | ({} if request.data is None else {f"{DEEP_LINKING}data": request.data}))


def _build_content_item(
    site: Site, platform: Platform, request: DeepLinkRequest, assignment: Assignment, launch_url: str
) -> dict[str, Any]:
    reference = build_reference(site, platform, assignment.course_id, assignment.code)
    parameters = {REFERENCE_PARAMETER: reference}
    max_score = float(compute_max_marks(assignment)) or 1.0
    if request.is_moodle and not (max_score.is_integer() and max_score <= MOODLE_MAX_MARKS):
        max_score = MOODLE_MAX_MARKS  # its form accepts only integers up to 100, and it scales the scores
    item: dict[str, Any] = {
        "type": RESOURCE_LINK_TYPE,
        "title": assignment.title,
        "url": f"{launch_url}?{urlencode(parameters)}",
        "custom": parameters,
    }
    if assignment.id in request.linked_assignment_ids:
        return item
    item["lineItem"] = {"scoreMaximum": max_score, "label": assignment.title, "resourceId": reference, "tag": "grade"}
    # No closing time: the LMS would then keep students from their marks and solutions.
    if opens := assignment.rules.opens:
        item["available"] = {"startDateTime": opens.isoformat()}
    if due := assignment.rules.due:
        item["submission"] = {"endDateTime": due.isoformat()}
    return item
