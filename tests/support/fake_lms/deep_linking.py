"""Deep Linking requests and responses."""

import secrets
from urllib.parse import urlsplit

from flask import abort, render_template, request

from tests.support.fake_lms.keys import BadTokenError, verify_tool_token
from tests.support.fake_lms.names import DL, LTI


def build_settings_claims(lms, launch):
    query = lms.build_return_query(launch, secrets.token_hex(8))
    lms.pickers[frozenset(query.items())] = launch
    settings = {
        "deep_link_return_url": lms.url("picked", **query),
        "accept_types": ["ltiResourceLink"],
        "accept_presentation_document_targets": ["iframe", "window"],
        "accept_multiple": lms.accepts_multiple(launch),
    }
    claims = {DL + "deep_linking_settings": settings | ({} if launch.data is None else {"data": launch.data})}
    if lms.family == "canvas":
        claims["https://www.instructure.com/placement"] = (
            "link_selection" if launch.multiple else "assignment_selection"
        )
    return claims


def receive_response(lms):
    query = frozenset(request.args.items())
    launch = lms.pickers.get(query) or abort(400, "the return URL was changed, or used before")
    course = launch.course
    try:
        claims = verify_tool_token(lms, course.tool, request.form["JWT"])
        lms.check_audience(claims, lms.issuer)
    except (KeyError, BadTokenError) as error:
        abort(400, repr(error))
    expected = {
        LTI + "message_type": "LtiDeepLinkingResponse",
        LTI + "version": "1.3.0",
        LTI + "deployment_id": course.deployment,
        DL + "data": launch.data,
    }
    if invalid_claims := [name for name, value in expected.items() if claims.get(name) != value]:
        abort(400, f"wrong claims: {invalid_claims}")
    if not claims.get("nonce") or (launch.data is None and DL + "data" in claims):
        abort(400, "there is no nonce, or there is data that was never sent")
    items = claims.get(DL + "content_items", [])
    if len(items) > 1 and not lms.accepts_multiple(launch):
        abort(400, "only one item is accepted here")
    for item in items:
        url = item.get("url", course.tool.launch_url)
        if item.get("type") != "ltiResourceLink" or urlsplit(url).netloc != urlsplit(course.tool.launch_url).netloc:
            abort(400, "the item is not a link to the tool")
        lms.add_content_item(course, item).item = item
    if lms.return_url_works_once:
        del lms.pickers[query]
    return render_template("picked.html", items=items, message=claims.get(DL + "msg") or claims.get(DL + "errormsg"))
