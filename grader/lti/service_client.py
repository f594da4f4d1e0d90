"""Calls to an LMS's services with an access token. Every failure raises `LmsError`."""

import secrets
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from threading import Lock
from typing import Any
from urllib.parse import urljoin

import httpx
from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from grader.common import clock
from grader.lti import http_client, tool_keys
from grader.lti.errors import RETRYABLE_CODES, ErrorCode, LmsError, build_lms_error, is_success
from grader.site import Site
from grader.storage.models.lti import Platform

MAX_PAGES = 400  # 20,000 people, at Canvas's 50 to a page


class _TokenResponse(BaseModel):
    access_token: str = Field(pattern=r"^[!-~]+$")
    expires_in: float = Field(3600, ge=0, le=10**9)


@dataclass
class _CachedToken:
    value: str = ""
    expires_at: datetime | None = None
    lock: Lock = field(default_factory=Lock)


_tokens: dict[tuple[str, ...], _CachedToken] = {}  # in memory only, so that no backup holds one


@dataclass(frozen=True)
class ServiceClient:
    """A client for one platform and one scope. Canvas rejects a token request if any scope in it is not granted."""

    site: Site
    platform: Platform
    scope: str

    def fetch_pages[T](self, url: str, media_type: str, adapter: TypeAdapter[T]) -> Iterator[T]:
        """Yield each page at `url`, validated by `adapter`, following `next` links on the same origin."""
        for _ in range(MAX_PAGES):
            response = self._send_authorized("GET", url, {"Accept": media_type})
            yield parse_response(response, adapter)
            if "next" not in response.links:
                return
            try:
                next_url = urljoin(url, response.links["next"]["url"])
                is_same_origin = http_client.parse_origin(next_url) == http_client.parse_origin(url)
            except ValueError, http_client.ForbiddenUrlError:
                is_same_origin = False
            if not is_same_origin:
                raise LmsError(ErrorCode.ADDRESS, response.links["next"]["url"])
            url = next_url
        raise LmsError(ErrorCode.UNREADABLE, f"> {MAX_PAGES} × rel=next")

    def post_json(self, url: str, media_type: str, body: dict[str, Any]) -> httpx.Response:
        """Post `body` as `media_type`, and return the successful response."""
        return self._send_authorized("POST", url, {"Content-Type": media_type}, json=body)

    def get_token(self, rejected_token: str = "") -> str:
        """Return the cached access token, or request one if it has expired or equals `rejected_token`."""
        key = (self.platform.issuer, self.platform.client_id, self.platform.token_url, self.scope)
        cached = _tokens.setdefault(key, _CachedToken())
        with cached.lock:
            if cached.value == rejected_token or not cached.expires_at or cached.expires_at <= clock.now():
                cached.expires_at = None
                grant = self._request_token()
                cached.value = grant.access_token
                cached.expires_at = clock.now() + timedelta(seconds=grant.expires_in - 60)
            return cached.value

    def _send_authorized(self, method: str, url: str, headers: dict[str, str], **body: Any) -> httpx.Response:
        """Send a request with the access token, and retry once with a new token after a 401."""
        token = ""
        for _ in range(2):
            token = self.get_token(rejected_token=token)
            response = self._send_request(method, url, headers=headers | {"Authorization": f"Bearer {token}"}, **body)
            if response.status_code != 401:
                break
        if not is_success(response):
            raise build_lms_error(response)
        return response

    def _request_token(self) -> _TokenResponse:
        platform, now = self.platform, int(clock.now().timestamp())
        claims = {
            "iss": platform.client_id,
            "sub": platform.client_id,
            "aud": platform.token_audience or platform.token_url,
            "iat": now - 30,  # Moodle rejects an iat that is a second ahead of its clock
            "exp": now + 300,
            "jti": secrets.token_urlsafe(24),
        }
        form = {
            "grant_type": "client_credentials",
            "client_assertion_type": "urn:ietf:params:oauth:client-assertion-type:jwt-bearer",
            "client_assertion": tool_keys.sign_claims(self.site, claims),
            "scope": self.scope,
        }
        try:
            response = self._send_request("POST", platform.token_url, data=form)
        except LmsError as error:
            raise LmsError(error.error_code, error.detail) from None  # the request that needed the token was not sent
        if not is_success(response):
            raise _build_token_error(build_lms_error(response), response)
        try:
            return _TokenResponse.model_validate_json(response.content)
        except ValidationError:
            raise LmsError(ErrorCode.NO_TOKEN, str(response.status_code)) from None

    def _send_request(self, method: str, url: str, **options: Any) -> httpx.Response:
        try:
            return http_client.send_request(self.site, self.platform, method, url, **options)
        except http_client.ForbiddenUrlError as error:
            raise LmsError(ErrorCode.ADDRESS, str(error.reason)) from None
        except http_client.CallError as error:
            raise LmsError(ErrorCode.DOWN, str(error.reason), may_have_succeeded=error.is_request_sent) from None


def parse_response[T](response: httpx.Response, adapter: TypeAdapter[T]) -> T:
    """Return the JSON body of `response` as validated by `adapter`, or raise LmsError."""
    try:
        return adapter.validate_json(response.content)
    except ValidationError as error:
        first_error = error.errors()[0]
        raise LmsError(ErrorCode.UNREADABLE, f"{'.'.join(map(str, first_error['loc']))} {first_error['msg']}") from None


def _build_token_error(error: LmsError, response: httpx.Response) -> LmsError:
    """Return the error for a failed token request.

    A rejection is retryable, since an LMS also rejects the request when it cannot fetch the tool's keys.
    """
    if "invalid_scope" in response.text:
        return LmsError(ErrorCode.NOT_ALLOWED, error.detail)
    if error.error_code is ErrorCode.THROTTLED:
        return error
    error_code = ErrorCode.DOWN if error.error_code in RETRYABLE_CODES else ErrorCode.NO_TOKEN
    return LmsError(error_code, error.detail, error.retry_after)
