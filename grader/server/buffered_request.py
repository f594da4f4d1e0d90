"""A request and its response as plain values, which can be queued or sent to another process."""

import sys
from datetime import datetime
from io import BytesIO
from typing import Any, NamedTuple

from flask import Flask

from grader.submissions import request_time

BufferedResponse = tuple[int, list[tuple[str, str]], bytes]


class BufferedRequest(NamedTuple):
    """A request whose body has been read completely."""

    environ: dict[str, Any]  # the WSGI environment without its streams
    body: bytes
    arrived_at: datetime

    def call_app(self, app: Flask) -> BufferedResponse:
        """Run this request through the WSGI application `app`, and return the complete response."""
        request_time.ARRIVAL_TIME.set(self.arrived_at)
        status_and_headers: list[Any] = []

        def start_response(status: str, headers: list[tuple[str, str]], _error: Any = None) -> Any:
            status_and_headers[:] = int(status[:3]), headers

        chunks: Any = app(self.environ | {"wsgi.input": BytesIO(self.body), "wsgi.errors": sys.stderr}, start_response)
        try:
            content = b"".join(chunks)
        finally:
            if hasattr(chunks, "close"):
                chunks.close()
        return status_and_headers[0], status_and_headers[1], content
