"""The limits on calls to an LMS. Every server here is the test's own, and every name is resolved by a stub."""

import socket
import time
from ipaddress import ip_network
from types import SimpleNamespace

import pytest

from grader.common.config import Config
from grader.lti import http_client
from grader.lti.http_client import CallError, ForbiddenUrlError, parse_origin, send_request
from grader.storage.models.lti import Platform


def build_site(base_url="", networks=()):
    return SimpleNamespace(config=Config(None, base_url=base_url, lms_networks=tuple(map(ip_network, networks))))


def build_platform(url):
    return Platform(id=1, issuer="lms", auth_url=url, token_url=url, jwks_url=url, addresses=[])


@pytest.fixture
def lms(http_server):
    """Answers with its `status`, `headers` and `chunks`, and keeps the requests that it has `seen`."""
    lms = SimpleNamespace(
        url=f"http://127.0.0.1:{http_server.port}", received_requests=[], status="200 OK", headers=[], chunks=[b"ok"]
    )

    def handle_request(environ, start_response):
        lms.received_requests.append(environ)
        start_response(lms.status, lms.headers)
        return lms.chunks

    http_server.app = handle_request
    lms.get = lambda site=None, **options: send_request(
        site or build_site(), build_platform(lms.url), "GET", lms.url, **options
    )
    return lms


def test_a_redirect_is_not_followed(lms):
    lms.status, lms.headers = "302 Moved away", [("Location", f"{lms.url}/next")]
    assert lms.get().reason_phrase == "Moved away"
    assert [environ["HTTP_USER_AGENT"] for environ in lms.received_requests] == [http_client.USER_AGENT]


def test_a_response_that_is_slow_times_out(lms):
    lms.chunks = (time.sleep(0.02) or b"." for _ in range(100))
    with pytest.raises(CallError, match="in time"):
        lms.get(seconds=0.2)


def test_a_large_response_is_cut_off(lms, monkeypatch):
    monkeypatch.setattr(http_client, "MAX_RESPONSE_BYTES", 1)
    with pytest.raises(CallError, match="is over"):
        lms.get()


def test_only_the_platforms_addresses_are_called(lms):
    with pytest.raises(ForbiddenUrlError, match="not a registered address"):
        send_request(build_site(), build_platform("https://lms.example"), "GET", lms.url)
    assert lms.received_requests == []


def test_a_public_site_calls_loopback_only_when_configured_to(lms):
    with pytest.raises(ForbiddenUrlError, match="private address"):
        lms.get(build_site("https://grader.example"))
    assert lms.received_requests == []
    assert lms.get(build_site("https://grader.example", ["127.0.0.0/8"])).text == "ok"


@pytest.mark.parametrize(
    "address", ["127.0.0.1", "10.0.0.1", "169.254.0.1", "100.64.0.1", "fd00::1", "::ffff:10.0.0.1"]
)
def test_a_name_with_a_private_address_is_not_called(monkeypatch, address):
    monkeypatch.setattr(socket, "getaddrinfo", lambda *_: [(0, 0, 0, "", (address, 0))])
    monkeypatch.setattr("httpx.AsyncClient", lambda **_: pytest.fail("it would have called"))
    with pytest.raises(ForbiddenUrlError, match="private address"):
        send_request(build_site(), build_platform("https://lms.example"), "GET", "https://lms.example")


@pytest.mark.parametrize(
    "url", ["", "http://lms.example", "javascript:x", "https://me@lms.example", "https://a;b", "https://a:99999"]
)
def test_addresses_that_are_not_fit(url):
    with pytest.raises(ForbiddenUrlError):
        parse_origin(url)
