"""The token endpoint, and the check of a bearer token."""

import secrets
from typing import NamedTuple

import jwt
from flask import abort, make_response, request

from tests.support.fake_lms.keys import BadTokenError, verify_tool_token
from tests.support.fake_lms.records import Tool

ASSERTION_TYPE = "urn:ietf:params:oauth:client-assertion-type:jwt-bearer"
LIFETIME = 3600


class Grant(NamedTuple):
    tool: Tool
    scopes: list[str]
    expires: float


def grant_token(lms):
    form = request.form
    if request.mimetype != "application/x-www-form-urlencoded" or form.get("client_assertion_type") != ASSERTION_TYPE:
        _reject_request("invalid_request")
    if form.get("grant_type") != "client_credentials":
        _reject_request("unsupported_grant_type")
    try:
        client_id = jwt.decode(form["client_assertion"], options={"verify_signature": False})["sub"]
        tool = {tool.client_id: tool for tool in lms.tools}[client_id]
        claims = verify_tool_token(lms, tool, form["client_assertion"])
        lms.check_audience(claims, lms.url("token"))
        if claims["jti"] in lms.used_assertions:
            raise BadTokenError("jti was used before")
    except (KeyError, jwt.PyJWTError, BadTokenError) as error:
        _reject_request("invalid_client", repr(error))
    lms.used_assertions.add(claims["jti"])
    scopes = lms.get_granted_scopes(form.get("scope", "").split(), tool) or _reject_request("invalid_scope")
    lms.access_tokens[token := secrets.token_hex(16)] = Grant(tool, scopes, lms.now() + LIFETIME)
    return {"access_token": token, "token_type": "Bearer", "expires_in": LIFETIME, "scope": " ".join(scopes)}


def authorize_course(lms, number, *scopes):
    """Return the course `number` if the bearer token is valid for it and has one of `scopes`."""
    grant = lms.access_tokens.get(get_bearer_token())
    if not grant or grant.expires <= lms.now() or grant.tool not in lms.tools or not set(scopes) & set(grant.scopes):
        lms.reject_request(401, "Invalid access token")
    matches = (course for course in lms.courses if course.number == number and course.tool is grant.tool)
    return next(matches, None) or lms.reject_request(404, "Context not found")


def get_bearer_token():
    scheme, _, token = request.headers.get("Authorization", "").partition(" ")
    return token if scheme == "Bearer" else None


def _reject_request(error, description=""):
    abort(make_response({"error": error, "error_description": description}, 400))
