"""The two steps of an LTI sign-in: the OIDC login initiation, and the launch that completes it."""

import hmac
import secrets
from datetime import timedelta
from typing import Any

import httpx
import jwt
import sqlalchemy as sa
from jwt.types import Options
from pydantic import ValidationError

from exercises.errors import quote_value
from exercises.text import Text
from grader.common import clock
from grader.common.errors import ForbiddenError, NotSignedInError, RequestError
from grader.common.validators import sanitize_line
from grader.lti.claims import LTI, Claims
from grader.lti.platform_keys import get_key_by_id
from grader.lti.tool_keys import ALGORITHM
from grader.site import Site
from grader.storage.models.lti import Deployment, LaunchState, Platform

LOGIN_LIFETIME = timedelta(minutes=10)
LEEWAY_SECONDS = 60

_LOGIN_EXPIRED = Text("This launch has been used already, or is too old. Open the activity again from your LMS.")
_LAUNCH_EXPIRED = Text("The launch has expired, or a clock is wrong. Open the activity again from your LMS.")
_WRONG_AUDIENCE = Text("The launch is meant for another tool.")
_JWT_ERROR_MESSAGES: dict[type[Exception], Text] = {
    jwt.InvalidAudienceError: _WRONG_AUDIENCE,
    jwt.InvalidIssuerError: Text("The launch comes from another LMS than the one that began it."),
    jwt.InvalidAlgorithmError: Text("The launch is not signed with RS256."),
    jwt.InvalidSignatureError: Text("The launch's signature is wrong."),
}


def begin_login(site: Site, issuer: str, client_id: str, storage_target: str) -> LaunchState:
    """Store and return the state and nonce of a new login with the platform that `issuer` identifies."""
    query = sa.select(Platform).filter_by(issuer=sanitize_line(issuer, len(issuer)))
    with site.database.open_read_session() as session:
        platforms = [platform for platform in session.scalars(query) if client_id in ("", platform.client_id)]
    if len(platforms) != 1:
        identity = {"issuer": quote_value(issuer), "id": quote_value(client_id)}
        raise RequestError(Text("This LMS is not registered here (issuer {issuer}, client id {id}).", **identity))
    login = LaunchState(
        state=secrets.token_hex(16),
        nonce=secrets.token_hex(16),
        platform_id=platforms[0].id,
        storage_target=sanitize_line(storage_target),
        expires_at=clock.now() + LOGIN_LIFETIME,
    )
    with site.database.open_write_session() as session:
        session.execute(sa.delete(LaunchState).where(LaunchState.expires_at < clock.now()))
        session.add(login)
    login.platform = platforms[0]
    return login


def build_authorization_url(login: LaunchState, redirect_uri: str, hints: dict[str, str]) -> str:
    """Return the URL of the platform's authentication request for `login`."""
    fixed_parameters = {"scope": "openid", "response_type": "id_token", "response_mode": "form_post", "prompt": "none"}
    tool_parameters = {"client_id": login.platform.client_id, "redirect_uri": redirect_uri, "state": login.state}
    parameters = fixed_parameters | tool_parameters | {"nonce": login.nonce} | hints
    return str(httpx.URL(login.platform.auth_url).copy_merge_params(parameters))


def get_login_by_state(site: Site, state: str) -> LaunchState:
    """Return the unexpired login for `state`, or raise NotSignedInError."""
    with site.database.open_read_session() as session:
        login = session.get(LaunchState, state) if state.isprintable() else None
    if login is None or login.expires_at < clock.now():
        raise NotSignedInError(_LOGIN_EXPIRED)
    return login


def compute_state_signature(site: Site, login: LaunchState) -> str:
    """Return the signature that binds `login` to the browser that began it."""
    return site.compute_hmac("lti state", login.state)


def is_state_signature_valid(site: Site, login: LaunchState, signature: str) -> bool:
    """Return whether `signature` is that of `login`."""
    return hmac.compare_digest(signature.encode(), compute_state_signature(site, login).encode())


def accept_launch(site: Site, login: LaunchState, id_token: str) -> Claims:
    """Verify `id_token`, consume `login`, and return the claims."""
    platform = login.platform
    payload = _verify_id_token(site, platform, id_token)
    has_several_audiences = isinstance(payload["aud"], list) and len(payload["aud"]) > 1
    if payload.get("azp", None if has_several_audiences else platform.client_id) != platform.client_id:
        raise NotSignedInError(_WRONG_AUDIENCE)
    if payload["nonce"] != login.nonce:
        raise NotSignedInError(Text("The launch answers another login than this one."))
    claims = _parse_claims(payload)
    if not max(claims.iat, claims.nbf) - LEEWAY_SECONDS <= clock.now().timestamp() < claims.exp + LEEWAY_SECONDS:
        raise NotSignedInError(_LAUNCH_EXPIRED)
    with site.database.open_write_session() as session:
        if session.scalar(sa.delete(LaunchState).filter_by(state=login.state).returning(LaunchState.state)) is None:
            raise NotSignedInError(_LOGIN_EXPIRED)
        if session.get(Deployment, (platform.id, claims.deployment_id)) is None:
            if not platform.learns_deployments:
                message = Text("The deployment {id} is not registered here.", id=quote_value(claims.deployment_id))
                raise ForbiddenError(message)
            session.execute(sa.select(Platform.id).filter_by(id=platform.id).with_for_update(key_share=True))
            session.merge(Deployment(platform_id=platform.id, deployment_id=claims.deployment_id))
    return claims


def _verify_id_token(site: Site, platform: Platform, id_token: str) -> dict[str, Any]:
    # Times are checked against the site's one clock, and the subject is read with the other claims.
    options: Options = {"verify_exp": False, "verify_iat": False, "verify_nbf": False, "verify_sub": False}
    options["require"] = ["nonce"]
    try:
        header = jwt.get_unverified_header(id_token)
        if header.get("alg") != ALGORITHM:
            raise jwt.InvalidAlgorithmError
        key = get_key_by_id(site, platform, header.get("kid", ""))
        return jwt.decode(id_token, key, [ALGORITHM], options, audience=platform.client_id, issuer=[platform.issuer])
    except jwt.PyJWTError as error:
        raise NotSignedInError(_JWT_ERROR_MESSAGES.get(type(error), Text("The launch could not be read."))) from None


def _parse_claims(payload: dict[str, Any]) -> Claims:
    if not payload.get("sub"):
        raise ForbiddenError(Text("Sign in to your LMS first, so that your work can be kept."))
    if not payload.get(f"{LTI}context"):
        raise ForbiddenError(Text("Open this from inside a course in your LMS."))
    try:
        claims = Claims.model_validate(payload)
    except ValidationError as error:
        raise _build_claim_error(str(error.errors()[0]["loc"][0])) from None
    if (claims.picking if claims.is_deep_linking else claims.link) is None:
        raise _build_claim_error("deep_linking_settings" if claims.is_deep_linking else "resource_link")
    return claims


def _build_claim_error(claim: str) -> RequestError:
    return RequestError(Text("The launch's {claim} is missing or not supported.", claim=claim.rpartition("/")[2]))
