"""The HTTP client for all calls to an LMS."""

import asyncio
import socket
import ssl
from collections.abc import Awaitable, Callable
from functools import cache
from ipaddress import ip_address
from typing import Any

import httpx

from exercises.errors import quote_value
from exercises.text import Text
from grader.common.errors import RequestError
from grader.site import Site
from grader.storage.models.lti import Platform

USER_AGENT = "cluster-grader (LTI 1.3 tool)"
TIMEOUT_SECONDS = 15.0  # for the whole call, including a slowly streamed body
MAX_RESPONSE_BYTES = 8 * 10**6

type _TraceCallback = Callable[[str, object], Awaitable[None]]


class CallError(RequestError):
    """No complete response was received. A retry may succeed."""

    status = 502
    is_request_sent = True  # False if the call failed before any of the request was written


class ForbiddenUrlError(CallError):
    """The URL may not be called until the registration or the settings change. Nothing was sent."""

    status = 400


def send_request(site: Site, platform: Platform, method: str, url: str, **options: Any) -> httpx.Response:
    """Send a request to a registered origin of `platform`, and return the response whatever its status.

    `options` are `seconds`, and httpx's `headers`, `data` and `json`.
    """
    if (origin := parse_origin(url)) not in list_platform_origins(platform):
        message = Text(
            "{address} is not a registered address of this LMS. If it should be, the grader's administrator "
            "can add it: grader lms change {id} --address {address}",
            address=origin,
            id=platform.id,
        )
        raise ForbiddenUrlError(message)
    return send_unregistered_request(site, method, url, **options)


def send_unregistered_request(
    site: Site, method: str, url: str, *, seconds: float = TIMEOUT_SECONDS, **options: Any
) -> httpx.Response:
    """Send a request without checking that its origin is registered, with a total timeout of `seconds`.

    Apart from `send_request`, only a registration by invitation and the check of the tool's own key set may call it.
    """
    origin, events = parse_origin(url), set()

    async def record_event(name: str, _details: object) -> None:
        """Record the trace event `name`, to determine after a failure whether the request was sent."""
        events.add(name)

    try:
        request = _send_to_host(site, method, httpx.URL(url), record_event, **options)
        return asyncio.run(asyncio.wait_for(request, seconds))
    except TimeoutError:
        call_error = CallError(Text("{address} did not answer in time.", address=origin))
    except (httpx.HTTPError, OSError, UnicodeError) as error:
        # A protocol error may quote a header, and so a token.
        detail = str(error) if isinstance(error, httpx.ConnectError | OSError) else type(error).__name__
        call_error = CallError(Text("{address} could not be reached: {cause}", address=origin, cause=detail))
    call_error.is_request_sent = "http11.send_request_headers.started" in events
    raise call_error


def list_platform_origins(platform: Platform) -> set[str]:
    """Return the origins that may be called for `platform`."""
    issuer = [platform.issuer] if platform.issuer.startswith("https://") else []  # it need not be a URL
    urls = [*issuer, platform.auth_url, platform.token_url, platform.jwks_url, *platform.addresses]
    return set(map(parse_origin, urls))


def parse_origin(url: str) -> str:
    """Return the scheme, host and port of `url`, or raise ForbiddenUrlError unless it is HTTPS or loopback."""
    try:
        parts = httpx.URL(url)
        host = parts.raw_host.decode()
        is_plain = host and not host.strip("abcdefghijklmnopqrstuvwxyz0123456789.-_:") and not parts.userinfo
        is_safe = parts.scheme == "https" or (parts.scheme == "http" and _is_loopback_host(host))
        if is_plain and is_safe and (parts.port or 0) < 2**16:
            return f"{parts.scheme}://{parts.netloc.decode()}"
    except httpx.InvalidURL, UnicodeError:
        pass
    raise ForbiddenUrlError(Text("{address} is not an HTTPS address.", address=quote_value(url)))


def _is_loopback_host(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


async def _send_to_host(
    site: Site, method: str, url: httpx.URL, trace: _TraceCallback, headers: dict[str, str] | None = None, **body: Any
) -> httpx.Response:
    """Send the request to the first allowed IP address of the host of `url` that accepts a connection."""
    host = url.raw_host.decode()
    fixed_headers = {"Host": url.netloc.decode(), "User-Agent": USER_AGENT, "Accept-Encoding": "identity"}
    *other_addresses, last_address = await _resolve_allowed_addresses(site, host)
    async with httpx.AsyncClient(verify=_create_ssl_context(), trust_env=False, timeout=None) as client:

        async def send_to_address(address: str, connect_seconds: float | None = None) -> httpx.Response:
            # Connect to the validated address: a second DNS lookup might return another.
            request = client.build_request(
                method,
                url.copy_with(host=address),
                headers=(headers or {}) | fixed_headers,
                extensions={"sni_hostname": host, "trace": trace},
                timeout=httpx.Timeout(None, connect=connect_seconds),
                **body,
            )
            return await _read_response(await client.send(request, stream=True), httpx.Request(method, url))

        for address in other_addresses:
            try:
                return await send_to_address(address, connect_seconds=3)
            except httpx.ConnectError, httpx.ConnectTimeout:
                continue
        return await send_to_address(last_address)


async def _read_response(response: httpx.Response, request: httpx.Request) -> httpx.Response:
    """Read the body of `response` up to MAX_RESPONSE_BYTES, and return a buffered copy."""
    content = bytearray()
    async for chunk in response.aiter_raw():
        content += chunk
        if len(content) > MAX_RESPONSE_BYTES:
            raise CallError(Text("The LMS's reply is over {size} MB.", size=MAX_RESPONSE_BYTES // 10**6))
    response.headers.pop("Content-Encoding", None)  # decompression would bypass the size limit
    reason = {"reason_phrase": response.reason_phrase.encode()}
    return httpx.Response(
        response.status_code, headers=response.headers, content=bytes(content), request=request, extensions=reason
    )


async def _resolve_allowed_addresses(site: Site, host: str) -> list[str]:
    """Resolve `host`, or raise ForbiddenUrlError if it has a private address that is not allowed."""
    address_records = await asyncio.get_running_loop().getaddrinfo(host, None, type=socket.SOCK_STREAM)
    addresses = list(dict.fromkeys(str(entry[4][0]) for entry in address_records))
    # A site without a public address may use an LMS on the same machine.
    is_local_site = _is_loopback_host(host) and _is_loopback_host(httpx.URL(site.config.base_url).host or "localhost")
    for address in map(ip_address, addresses):
        is_public = address.is_global and not address.is_multicast
        if not (is_public or is_local_site or any(address in network for network in site.config.lms_networks)):
            values = {"host": host, "address": str(address)}
            message = Text(
                "{host} has the private address {address}. To allow it, list it in GRADER_LMS_NETWORKS.", **values
            )
            raise ForbiddenUrlError(message)
    return addresses


@cache
def _create_ssl_context() -> ssl.SSLContext:
    return httpx.create_ssl_context()
