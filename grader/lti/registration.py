"""Dynamic Registration, and the JSON configuration for a Canvas developer key."""

import secrets
from collections.abc import Iterable
from datetime import timedelta
from typing import Any
from urllib.parse import urlsplit

import sqlalchemy as sa
from pydantic import Field, ValidationError

from exercises.text import Text
from grader.common import clock
from grader.common.errors import ForbiddenError, RequestError
from grader.common.validators import sanitize_line
from grader.lti import ags, roster_sync
from grader.lti.claims import CUSTOM_PARAMETERS, ClaimModel, Id, ToolPlatform, Url
from grader.lti.http_client import CallError, parse_origin, send_unregistered_request
from grader.lti.platforms import add_platform, parse_origins
from grader.site import Site
from grader.storage.models.lti import Invitation, Platform

TOOL_NAME = "cluster-grader"
TOOL_DESCRIPTION = "Cluster analysis exercises, worked by hand and marked step by step."
INVITATION_DAYS = 7
SCOPES = (ags.SCORE_SCOPE, ags.LINE_ITEM_SCOPE, ags.READ_RESULT_SCOPE, roster_sync.SCOPE)
PLACEMENTS = ("assignment_selection", "link_selection")
# Every Canvas has one of these, wherever it is hosted.
CANVAS_ISSUERS = tuple(f"https://canvas.{stage}instructure.com" for stage in ("", "beta.", "test."))
TOOL_CONFIGURATION_CLAIM = "https://purl.imsglobal.org/spec/lti-tool-configuration"


class _OpenIdConfiguration(ClaimModel):
    issuer: Id
    authorization_endpoint: Url
    token_endpoint: Url
    jwks_uri: Url
    registration_endpoint: Url
    authorization_server: Url = ""
    scopes_supported: tuple[str, ...] = ()
    product: ToolPlatform = Field(ToolPlatform(), alias="https://purl.imsglobal.org/spec/lti-platform-configuration")


class _DeploymentFields(ClaimModel):
    deployment_id: str = ""


class _RegistrationResponse(_DeploymentFields):
    client_id: Id
    tool: _DeploymentFields = Field(_DeploymentFields(), alias=TOOL_CONFIGURATION_CLAIM)  # Moodle's deployment is here


def create_invitation(site: Site, base_url: str, addresses: Iterable[str] = ()) -> str:
    """Return a single-use URL with which one LMS can register."""
    parse_origin(base_url)
    token, expires_at = secrets.token_hex(20), clock.now() + timedelta(days=INVITATION_DAYS)
    digest = _hash_invitation_token(site, token)
    with site.database.open_write_session() as session:
        session.add(Invitation(digest=digest, addresses=parse_origins(addresses), expires_at=expires_at))
    return f"{base_url}/lti/register/{token}"


def _hash_invitation_token(site: Site, invitation_token: str) -> str:
    return site.compute_hmac("lti invitation", invitation_token)


def register_platform(site: Site, base_url: str, invitation_token: str, configuration_url: str, token: str) -> Platform:
    """Consume the invitation, and register the LMS at `configuration_url`.

    The invitation is deleted first, so that concurrent requests cannot share it, and is restored on failure.
    """
    digest = _hash_invitation_token(site, invitation_token)
    delete_statement = sa.delete(Invitation).where(Invitation.digest == digest, Invitation.expires_at > clock.now())
    with site.database.open_write_session() as session:
        invitation = session.execute(delete_statement.returning(*Invitation.__table__.columns)).first()
    if invitation is None:
        raise ForbiddenError(Text("This needs an invitation that is still unused. `grader lms invite` makes one."))
    try:
        return _run_registration(site, base_url, configuration_url, token, invitation.addresses)
    except Exception:
        with site.database.open_write_session() as session:
            session.add(Invitation(**invitation._asdict()))
        raise


def _run_registration(site: Site, base_url: str, configuration_url: str, token: str, addresses: list[str]) -> Platform:
    """Fetch the OpenID configuration at `configuration_url`, register the tool with `token`, and store the platform."""
    if not configuration_url or not (token.isascii() and token.isprintable()):
        raise RequestError(Text("Paste this address into your LMS, where it asks for a tool's registration URL."))
    headers = {"Accept": "application/json"} | ({"Authorization": f"Bearer {token}"} if token else {})
    configuration = _request_model(site, _OpenIdConfiguration, "GET", configuration_url, headers=headers)
    origin = parse_origin(configuration_url)
    if configuration.issuer not in CANVAS_ISSUERS and parse_origin(configuration.issuer) != origin:
        values = {"issuer": configuration.issuer, "origin": origin}
        message = Text("openid_configuration must be on the origin of the issuer {issuer}, got {origin}.", **values)
        raise ForbiddenError(message)
    parse_origins([configuration.authorization_endpoint, configuration.token_endpoint, configuration.jwks_uri])
    url, body = configuration.registration_endpoint, _build_registration_request(base_url, configuration)
    response = _request_model(site, _RegistrationResponse, "POST", url, headers=headers, json=body)
    platform = Platform(
        issuer=configuration.issuer,
        client_id=response.client_id,
        auth_url=configuration.authorization_endpoint,
        token_url=configuration.token_endpoint,
        jwks_url=configuration.jwks_uri,
        # Canvas gives a bare host name here, which it would itself reject.
        token_audience=configuration.authorization_server if "://" in configuration.authorization_server else "",
        addresses=[*addresses, configuration_url, configuration.registration_endpoint],
        learns_deployments=True,
    )
    return add_platform(site, platform, filter(None, [response.deployment_id, response.tool.deployment_id]))


def _request_model[S: ClaimModel](site: Site, model: type[S], method: str, url: str, **options: Any) -> S:
    """Send a request to an unregistered LMS, and parse its response as `model`."""
    response = send_unregistered_request(site, method, url, **options)
    if not response.is_success:
        reason = sanitize_line(f"{response.status_code} {response.text[:1000]}")
        raise CallError(Text("The LMS refused the registration: {reason}", reason=reason))
    try:
        return model.model_validate_json(response.content)
    except ValidationError:
        raise CallError(Text("{address} did not answer as an LTI 1.3 platform.", address=parse_origin(url))) from None


def _build_registration_request(base_url: str, configuration: _OpenIdConfiguration) -> dict[str, Any]:
    launch_url = f"{base_url}/lti/launch"
    message: dict[str, Any] = {"type": "LtiDeepLinkingRequest", "target_link_uri": launch_url, "label": TOOL_NAME}
    if configuration.issuer in CANVAS_ISSUERS or configuration.product.product_family_code == "canvas":
        message["placements"] = PLACEMENTS  # Brightspace rejects a registration that has Canvas's placements
    return {
        "application_type": "web",
        "response_types": ["id_token"],
        "grant_types": ["implicit", "client_credentials"],
        "token_endpoint_auth_method": "private_key_jwt",
        "client_name": TOOL_NAME,
        "logo_uri": f"{base_url}/static/icon.svg",
        "initiate_login_uri": f"{base_url}/lti/login",
        "redirect_uris": [launch_url],
        "jwks_uri": f"{base_url}/lti/jwks",
        "scope": " ".join(scope for scope in SCOPES if scope in configuration.scopes_supported),
        TOOL_CONFIGURATION_CLAIM: {
            "domain": urlsplit(base_url).netloc,
            "description": TOOL_DESCRIPTION,
            "target_link_uri": launch_url,
            "claims": ["iss", "sub", "name", "given_name", "family_name", "email"],
            "custom_parameters": CUSTOM_PARAMETERS,
            "https://canvas.instructure.com/lti/privacy_level": "public",
            "messages": [message],
        },
    }


def build_canvas_configuration(base_url: str) -> dict[str, Any]:
    """Return the JSON configuration for an LTI developer key."""
    launch_url = f"{base_url}/lti/launch"
    message = {"message_type": "LtiDeepLinkingRequest", "target_link_uri": launch_url}
    size = {"selection_width": 1000, "selection_height": 700}
    placements = [{"placement": placement, **message, **size} for placement in PLACEMENTS]
    extension = {
        "platform": "canvas.instructure.com",
        "domain": urlsplit(base_url).netloc,
        "privacy_level": "public",
        "settings": {"text": TOOL_NAME, "placements": placements},
    }
    return {
        "title": TOOL_NAME,
        "description": TOOL_DESCRIPTION,
        "oidc_initiation_url": f"{base_url}/lti/login",
        "target_link_uri": launch_url,
        "public_jwk_url": f"{base_url}/lti/jwks",
        "scopes": SCOPES,
        "custom_fields": CUSTOM_PARAMETERS,
        "extensions": [extension],
    }
