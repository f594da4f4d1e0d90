"""The key set, the Canvas configuration and the Dynamic Registration endpoint."""

from typing import Any

from flask import Blueprint, render_template, request

from grader.lti import registration, tool_keys
from grader.web.auth.lms_session import get_public_url
from grader.web.context import get_site
from grader.web.workload import Workload, set_workload

blueprint = Blueprint("registering", __name__)


@blueprint.get("/jwks")
def get_key_set() -> dict[str, Any]:
    """Return the tool's JSON Web Key Set."""
    return tool_keys.build_key_set(get_site())


set_workload(get_key_set, Workload.STUDENT)  # a platform requests it while a SLOW request waits for that platform


@blueprint.get("/canvas.json")
def get_canvas_configuration() -> dict[str, Any]:
    """Return the configuration for a Canvas developer key."""
    return registration.build_canvas_configuration(get_public_url())


@blueprint.get("/register")
@blueprint.get("/register/<code>")
def register_platform(code: str = "") -> str:
    """Run Dynamic Registration with the invitation `code`."""
    configuration_url, token = (request.args.get(name, "") for name in ("openid_configuration", "registration_token"))
    platform = registration.register_platform(get_site(), get_public_url(), code, configuration_url, token)
    return render_template("lti/registered.html", platform=platform)
