"""Dynamic Registration."""

import secrets
from urllib.parse import urlencode, urlsplit

from flask import abort, request

from tests.support.fake_lms.names import PLATFORM_CONFIGURATION, SCOPES, TOOL_CONFIGURATION
from tests.support.fake_lms.tokens import get_bearer_token

TOKEN_SECONDS = 3600
MESSAGES = ("LtiResourceLinkRequest", "LtiDeepLinkingRequest")


def begin_registration(lms, tool_url):
    lms.registration_tokens[token := secrets.token_hex(16)] = lms.now() + TOKEN_SECONDS
    query = {"openid_configuration": lms.build_configuration_url(token), "registration_token": token}
    return f"{tool_url}{'&' if urlsplit(tool_url).query else '?'}{urlencode(query)}"


def get_configuration(lms):
    if lms.guards_configuration and request.args.get("registration_token") != _validate_token(lms):
        abort(401, "the query of the URL was changed")
    return {
        "issuer": lms.issuer,
        "authorization_endpoint": lms.url("auth"),
        "token_endpoint": lms.url("token"),
        "jwks_uri": lms.url("jwks"),
        "registration_endpoint": lms.url("register"),
        "token_endpoint_auth_methods_supported": ["private_key_jwt"],
        "id_token_signing_alg_values_supported": ["RS256"],
        "response_types_supported": ["id_token"],
        "scopes_supported": ["openid", *SCOPES],
        "claims_supported": ["sub", "iss", "name", "given_name", "family_name", "email"],
        PLATFORM_CONFIGURATION: {
            "product_family_code": lms.family,
            "messages_supported": [{"type": message} for message in MESSAGES],
        },
    } | lms.build_extra_configuration()


def register_tool(lms):
    token, request_body = _validate_token(lms), request.get_json()
    tool = request_body.get(TOOL_CONFIGURATION, {})
    scopes = request_body["scope"].split() if isinstance(request_body.get("scope"), str) else None
    rules = {
        "application_type": request_body.get("application_type") == "web",
        "response_types": request_body.get("response_types") == ["id_token"],
        "grant_types": {"implicit", "client_credentials"} <= set(request_body.get("grant_types", ())),
        "token_endpoint_auth_method": request_body.get("token_endpoint_auth_method") == "private_key_jwt",
        "redirect_uris": isinstance(request_body.get("redirect_uris"), list) and request_body["redirect_uris"],
        "scope": scopes is not None and set(scopes) <= {"openid", *SCOPES},
        **{name: request_body.get(name) for name in ("client_name", "initiate_login_uri", "jwks_uri")},
        **{name: tool.get(name) for name in ("domain", "target_link_uri")},
    }
    if violated_rules := [
        name for name, is_satisfied in (rules | lms.evaluate_registration_rules(tool)).items() if not is_satisfied
    ]:
        lms.reject_registration(violated_rules)
    del lms.registration_tokens[token]
    installed = lms.install_tool(
        login_url=request_body["initiate_login_uri"],
        launch_url=tool["target_link_uri"],
        redirect_uris=request_body["redirect_uris"],
        jwks_url=request_body["jwks_uri"],
        scopes=lms.get_registered_scopes([scope for scope in scopes if scope != "openid"]),
        custom=tool.get("custom_parameters", {}),
        registration=request_body,
        **lms.parse_privacy_settings(tool),
    )
    return lms.build_registration_response(request_body | {"client_id": installed.client_id}, installed.deployments[0])


def _validate_token(lms):
    token = get_bearer_token()
    if lms.registration_tokens.get(token, 0) <= lms.now():
        abort(401, "the registration token is missing, expired or used")
    return token
