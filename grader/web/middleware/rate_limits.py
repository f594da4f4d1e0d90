"""Rate limits for each person, token and anonymous browser, counted in each process."""

import secrets
from collections.abc import Hashable
from threading import Lock
from time import monotonic
from typing import NamedTuple

from flask import current_app, request, session

from exercises.text import Text
from grader.common.errors import RequestError


class Rate(NamedTuple):
    """The sustained rate and the burst size of a limit."""

    requests_per_second: int
    burst_size: int


PERSON_RATE = Rate(requests_per_second=10, burst_size=300)  # quick typing sends about four a second
TOKEN_RATE = Rate(requests_per_second=200, burst_size=5000)
# One address can be a whole campus, or every client of a reverse proxy, so these two allow for a large class.
COOKIELESS_ADDRESS_RATE = Rate(requests_per_second=10, burst_size=600)
ADDRESS_RATE = Rate(requests_per_second=200, burst_size=5000)
PRUNE_THRESHOLD = 50_000  # tracked clients


class TooManyRequestsError(RequestError):
    status = 429


class RateLimiter:
    """A leaky bucket for each client."""

    def __init__(self) -> None:
        self._empty_at: dict[Hashable, float] = {}  # the time at which each client's bucket will be empty
        self._lock = Lock()

    def admit_request(self, client_key: Hashable, rate: Rate, now: float) -> bool:
        """Count a request of `client_key` and return True, or return False if it would exceed `rate`."""
        with self._lock:
            backlog_seconds = max(self._empty_at.get(client_key, now) - now, 0) + 1 / rate.requests_per_second
            if backlog_seconds * rate.requests_per_second > rate.burst_size + 0.5:
                return False
            self._empty_at[client_key] = now + backlog_seconds
            if len(self._empty_at) > PRUNE_THRESHOLD:
                self._empty_at = {key: empty_at for key, empty_at in self._empty_at.items() if empty_at > now}
            return True


def enforce_rate_limit(rate: Rate, *client_key: Hashable) -> None:
    """Count a request of `client_key`, or raise TooManyRequestsError if it would exceed `rate`."""
    limiter: RateLimiter = current_app.extensions["limiter"]
    if not limiter.admit_request(client_key, rate, monotonic()):
        raise TooManyRequestsError(
            Text(
                "Too many requests: the limit is {count} a second. Wait a moment, and try again.",
                count=rate.requests_per_second,
            )
        )


def limit_anonymous_request() -> None:
    """Apply the browser's limit, and then its address's, which bounds a client that collects cookies.

    A rejected request uses none of the address's allowance, and a 429 response sets the cookie too,
    so one client that floods the site does not lock out the browsers that share its address.
    """
    if "device" in session:
        enforce_rate_limit(PERSON_RATE, "browser", session["device"])
    else:
        session["device"] = secrets.token_hex(8)
        enforce_rate_limit(COOKIELESS_ADDRESS_RATE, "cookieless address", request.remote_addr)
    enforce_rate_limit(ADDRESS_RATE, "address", request.remote_addr)
