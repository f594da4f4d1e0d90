"""Read-only checks of a registration: both key sets, the token endpoint, and each service."""

import re
from collections.abc import Iterator
from functools import partial
from typing import Literal, NamedTuple

import sqlalchemy as sa
from pydantic import TypeAdapter

from exercises.text import Label, Text
from grader.lti import ags, roster_sync, tool_keys
from grader.lti.errors import ErrorCode, LmsError, get_error_message
from grader.lti.http_client import CallError, ForbiddenUrlError, send_unregistered_request
from grader.lti.platform_keys import fetch_keys
from grader.lti.registration import SCOPES
from grader.lti.service_client import ServiceClient
from grader.site import Site
from grader.storage.models.lti import Context, Platform, ResourceLink


class Check(NamedTuple):
    name: str
    status: Literal["ok", "failed", "skipped"]
    detail: Label = ""  # what was observed
    advice: Label = ""  # what to change


def check_tool_keys(site: Site, base_url: str) -> Check:
    """Check that `base_url` serves the key that signs our requests, since every LMS fetches it from there."""
    url, signing_key = f"{base_url}/lti/jwks", tool_keys.build_key_set(site)["keys"][0]
    try:
        response = send_unregistered_request(site, "GET", url)
    except ForbiddenUrlError as error:  # the public name may resolve to a private address on this machine
        return Check("grader keys", "skipped", error.reason, Text("Open {url} from another network.", url=url))
    except CallError as error:
        detail: Label = error.reason
    else:
        if response.is_success and signing_key["n"] in response.text:
            return Check("grader keys", "ok")
        detail = Text("{url} returned {status} without the signing key.", url=url, status=response.status_code)
    advice = Text("Start `grader serve` on this database, and set GRADER_BASE_URL to its public address.")
    return Check("grader keys", "failed", detail, advice)


def check_platform(site: Site, platform: Platform) -> Iterator[Check]:
    """Check the platform's keys, a token for each scope, and each service in its most recently linked course."""
    yield _check_platform_keys(site, platform)
    granted_scopes = set()
    for scope in SCOPES:
        name = f"token: {scope.rpartition('/')[2]}"
        try:
            ServiceClient(site, platform, scope).get_token()
        except LmsError as error:
            yield Check(name, "failed", error.detail, _explain_token_error(platform, scope, error))
            if error.error_code is not ErrorCode.NOT_ALLOWED:
                return  # the cause is not the scope, so every other request would fail too
        else:
            granted_scopes.add(scope)
            yield Check(name, "ok")
    yield from _check_services(site, platform, granted_scopes)


def _check_platform_keys(site: Site, platform: Platform) -> Check:
    try:
        fetch_keys(site, platform)
    except CallError as error:
        return Check("LMS keys", "failed", error.reason, _suggest_option(platform, "--jwks-url", platform.jwks_url))
    return Check("LMS keys", "ok")


def _suggest_option(platform: Platform, option: str, value: str) -> Text:
    """Return advice to check `value` against the LMS, and to correct it with the command-line `option`."""
    values = {"value": value, "id": platform.id, "option": option}
    return Text("Compare {value} with the LMS's settings. To correct it: grader lms change {id} {option} URL", **values)


def _explain_token_error(platform: Platform, scope: str, error: LmsError) -> Label:
    if error.error_code is ErrorCode.NOT_ALLOWED:
        return Text("In the LMS's settings for this tool, enable the service with the scope {scope}", scope=scope)
    if re.search(r"\baud(ience)?\b", error.detail, re.IGNORECASE):
        return _suggest_option(platform, "--token-audience", platform.token_audience or platform.token_url)
    if re.search(r"\b(iat|expired)\b", error.detail, re.IGNORECASE):
        return Text("The clocks of the grader and the LMS differ by over 30 seconds. Synchronize both.")
    if error.error_code is ErrorCode.THROTTLED:
        return get_error_message(error.error_code.name)
    url_advice = _suggest_option(platform, "--token-url", platform.token_url)
    if not error.detail[:3].isdigit():  # no HTTP status, so no response
        return url_advice
    return Text(
        "Check that the tool with client id {client_id} is enabled in the LMS, and that the LMS may fetch /lti/jwks "
        "(in Moodle, under HTTP security). Brightspace also needs --token-audience. {url_advice}",
        client_id=platform.client_id,
        url_advice=url_advice,
    )


def _check_services(site: Site, platform: Platform, granted_scopes: set[str]) -> Iterator[Check]:
    """Yield a check of the roster, line item and result services, for those in `granted_scopes`."""
    with site.database.open_read_session() as session:
        context = session.scalar(sa.select(Context).filter_by(platform_id=platform.id).order_by(Context.id.desc()))
        links = sa.select(ResourceLink).join(Context).filter_by(platform_id=platform.id)
        link = session.scalar(links.where(ResourceLink.line_item_url != "").order_by(ResourceLink.id.desc()))
    fetch_columns = partial(ags.list_resource_columns, resource_id="check")
    for name, scope, url, fetch in (
        ("roster", roster_sync.SCOPE, context.memberships_url if context else "", _fetch_roster_page),
        ("line items", ags.LINE_ITEM_SCOPE, link.line_items_url if link else "", fetch_columns),
        ("results", ags.READ_RESULT_SCOPE, link.line_item_url if link else "", ags.fetch_results),
    ):
        if scope not in granted_scopes:
            continue
        if not url:
            yield Check(name, "skipped", advice=Text("Open a graded activity from the LMS, then check again."))
            continue
        try:
            fetch(ServiceClient(site, platform, scope), url)
        except LmsError as error:
            yield Check(name, "failed", f"{url} {error.detail}", get_error_message(error.error_code.name))
        else:
            yield Check(name, "ok", url)


def _fetch_roster_page(service: ServiceClient, url: str) -> object:
    return next(service.fetch_pages(url, roster_sync.MEDIA_TYPE, TypeAdapter(dict[str, object])))
