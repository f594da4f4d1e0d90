"""Injectable faults. Each receives `call_view`, which processes the request and returns its response."""

import socket
from dataclasses import dataclass
from threading import Event

from flask import Response, request


def respond_with_server_error(call_view):
    return Response(status=500)


def respond_with_error_page(call_view):
    return Response("<html><body><h1>503 Service Unavailable</h1></body></html>", 503)


def respond_with_proxy_403(call_view):
    return Response("<!-- firewall -->\n<html><body><h1>403 Forbidden</h1></body></html>", 403)


def respond_with_proxy_404(call_view):
    return Response("<h1>Not Found</h1>", 404)


def respond_with_maintenance_page(call_view):
    """Return an HTML page with status 200."""
    return Response("<html><body><h1>Back soon</h1></body></html>", 200)


def drop_connection(call_view):
    request.environ["werkzeug.socket"].shutdown(socket.SHUT_RDWR)
    return Response()


def drop_response(call_view):
    call_view()
    return drop_connection(call_view)


def respond_with_rate_limit(call_view):
    return Response("429 Too Many Requests (Rate Limit Exceeded)", 429, {"Retry-After": "120"}, "text/plain")


def respond_with_rate_limit_403(call_view):
    return Response("403 Forbidden (Rate Limit Exceeded)", 403, {"X-Rate-Limit-Remaining": "0.0"}, "text/plain")


class BlockingFault:
    """A fault that blocks until `released` is set, and then processes the request."""

    def __init__(self):
        self.reached, self.released = Event(), Event()

    def __call__(self, call_view):
        self.reached.set()
        self.released.wait(60)
        return call_view()


@dataclass
class PlannedFault:
    fault: object
    service: str | None
    failure_count: float
    skip_count: int

    def consume_call(self, service):
        if self.service not in (None, service) or not self.failure_count:
            return False
        if self.skip_count:
            self.skip_count -= 1
            return False
        self.failure_count -= 1
        return True
