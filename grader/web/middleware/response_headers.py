"""The security and cache headers of every response."""

from flask import Blueprint, Response, g, request

from grader.web.auth import lms_session

blueprint = Blueprint("headers", __name__)

_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "form-action {forms}; base-uri 'none'; frame-ancestors {frames}"
)
SECURITY_HEADERS = {
    "Content-Security-Policy": _POLICY.format(forms="'self'", frames="'none'"),
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


@blueprint.after_app_request
def add_headers(response: Response) -> Response:
    """Add the security and cache headers to `response`."""
    response.headers.extend(SECURITY_HEADERS)
    if lms_session.get_role() or request.path.startswith("/lti/"):
        response.headers["Content-Security-Policy"] = _build_lms_policy()
    if request.endpoint != "static":
        # Not no-store: with that, Back would lose what a student has typed.
        response.headers["Cache-Control"] = "private, no-cache"
    return response


def _build_lms_policy() -> str:
    """Return the content security policy of a page that an LMS may frame.

    An institution's domain is often not its LMS's issuer, so any secure site may frame it unless some are listed. Under
    another site's page, the frame has neither the cookie nor the storage that holds a session token.
    """
    default_ancestors = "https:" if lms_session.get_public_url().startswith("https:") else "https: http:"
    # An LMS may redirect the form that answers it, and browsers check each step.
    forms = f"{g.posts_to} https:" if "posts_to" in g else "'self'"
    return _POLICY.format(forms=forms, frames=" ".join(g.get("framed_by", ())) or default_ancestors)
