"""The adapter between granian and Flask: buffers each request, records its arrival, and queues it.

A stalled upload therefore holds no thread, and deadlines apply to the arrival time however long the queue is.
"""

import asyncio
import atexit
import multiprocessing
import os
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from threading import Thread
from typing import Any
from urllib.parse import urlsplit

from flask import Flask
from granian.rsgi import RSGIReadError, Scope

from exercises.limits import MAX_INPUT_BYTES
from grader.common import clock
from grader.common.config import SHUTDOWN_TIMEOUT_SECONDS
from grader.common.cpu_priority import shorten_switch_interval
from grader.server.buffered_request import BufferedRequest, BufferedResponse
from grader.server.request_batcher import RequestBatcher
from grader.server.staff_process import forward_request
from grader.site import Site
from grader.web.app import create_production_app, resolve_workload
from grader.web.workload import Workload

UPLOAD_TIMEOUT_SECONDS = 120
MAX_BUFFERED_BYTES = 50 * MAX_INPUT_BYTES  # of all uploading and queued bodies in one process
SMALL_BODY_BYTES = 50_000  # exceeds a typical sheet; such a body is accepted even when the buffer is full
# Marking holds the GIL, so more threads would add latency. These overlap the waits for PostgreSQL.
STUDENT_THREADS = 4
SLOW_THREADS, STAFF_THREADS = 6, 4


class BufferFullError(Exception):
    """The bodies in this process exceed MAX_BUFFERED_BYTES."""


class RsgiAdapter:
    """An RSGI application that runs a Flask application."""

    def __init__(self, app: Flask) -> None:
        site: Site = app.extensions["site"]
        self.app = app
        base_url = urlsplit(site.config.base_url)
        self.prefix = base_url.path
        # Behind a proxy, a redirect must name the address that browsers use, whatever the proxy calls us.
        public_environ = {"wsgi.url_scheme": base_url.scheme, "HTTP_HOST": base_url.netloc}
        self.public_environ = public_environ if base_url.netloc else {}
        self.batcher = RequestBatcher(app) if site.database.is_sqlite else None
        self.student_pool = ThreadPoolExecutor(STUDENT_THREADS, "students")
        self.slow_pool = ThreadPoolExecutor(SLOW_THREADS, "others")
        self.staff_pool = ThreadPoolExecutor(STAFF_THREADS, "staff")
        self.buffered_bytes = 0

    async def __call__(self, scope: Scope, protocol: Any) -> None:
        chunks: list[bytes] = []
        try:
            await self._receive_body(scope, protocol, chunks)
            path = self._strip_prefix(scope.path)
            body = b"".join(chunks)
            request = BufferedRequest(self._build_environ(scope, path, body), body, clock.now())
            protocol.write_bytes(*await self._dispatch_request(path, request))
        except TimeoutError, RSGIReadError:
            protocol.write(408, [("connection", "close")])
        except BufferFullError:
            protocol.write(503, [("connection", "close"), ("retry-after", "5")])
        finally:
            self.buffered_bytes -= sum(map(len, chunks))

    def _strip_prefix(self, path: str) -> str:
        """Remove the base URL's path from `path`, unless the proxy has already done so."""
        rest = path.removeprefix(self.prefix) or "/"
        return rest if rest.startswith("/") else path

    async def _receive_body(self, scope: Scope, protocol: Any, chunks: list[bytes]) -> None:
        """Append the body to `chunks`. Stop once it is known to be too large, which Flask then reports."""
        if scope.method in ("GET", "HEAD") or int(scope.headers.get("content-length") or 0) > MAX_INPUT_BYTES:
            return
        size = 0
        async with asyncio.timeout(UPLOAD_TIMEOUT_SECONDS):
            async for chunk in protocol.reader():
                chunks.append(chunk)
                size += len(chunk)
                self.buffered_bytes += len(chunk)
                if size > MAX_INPUT_BYTES:
                    return
                if self.buffered_bytes > MAX_BUFFERED_BYTES and size > SMALL_BODY_BYTES:
                    raise BufferFullError

    def _dispatch_request(self, path: str, request: BufferedRequest) -> asyncio.Future[BufferedResponse]:
        """Queue `request` according to its route's workload, and return the future of its response."""
        run_in_executor = asyncio.get_running_loop().run_in_executor
        workload = resolve_workload(self.app, request.environ["REQUEST_METHOD"], path)
        if workload is Workload.CLASS:
            return run_in_executor(self.staff_pool, forward_request, request)
        if workload is Workload.SLOW:
            return run_in_executor(self.slow_pool, self._run_slow_request, request)
        if self.batcher and len(request.body) <= SMALL_BODY_BYTES:  # a large sheet would delay its whole batch
            return self.batcher.enqueue_request(request)
        return run_in_executor(self.student_pool, request.call_app, self.app)

    def _run_slow_request(self, request: BufferedRequest) -> BufferedResponse:
        """Run `request` with a shorter GIL switch interval, so that it delays other threads less."""
        with shorten_switch_interval():
            return request.call_app(self.app)

    def _build_environ(self, scope: Scope, path: str, body: bytes) -> dict[str, Any]:
        host, _, port = scope.server.rpartition(":")
        environ: dict[str, Any] = {}
        for name, value in scope.headers.items():
            if "_" not in name:  # or X_Forwarded_For could pass for X-Forwarded-For
                key = "HTTP_" + name.upper().replace("-", "_")
                environ[key] = f"{environ[key]}{'; ' if name == 'cookie' else ','}{value}" if key in environ else value
        environ.pop("HTTP_TRANSFER_ENCODING", None)  # the body is already buffered
        return environ | {
            "REQUEST_METHOD": scope.method,
            "SCRIPT_NAME": self.prefix,
            "PATH_INFO": path.encode().decode("latin-1"),  # as WSGI requires
            "QUERY_STRING": scope.query_string.encode().decode("latin-1"),
            "CONTENT_TYPE": environ.pop("HTTP_CONTENT_TYPE", ""),
            "CONTENT_LENGTH": environ.pop("HTTP_CONTENT_LENGTH", None) or str(len(body)),
            "REMOTE_ADDR": scope.client.rpartition(":")[0].strip("[]"),
            "SERVER_NAME": host,
            "SERVER_PORT": port,
            "SERVER_PROTOCOL": f"HTTP/{scope.http_version}",
            "wsgi.url_scheme": scope.scheme,
            "wsgi.version": (1, 0),
            "wsgi.multithread": True,
            "wsgi.multiprocess": True,
            "wsgi.run_once": False,
            **self.public_environ,
        }


def _stop_with_parent() -> None:
    """Stop this worker when its parent exits, so that an orphan does not keep the port bound."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os.kill(os.getpid(), signal.SIGTERM)
        time.sleep(SHUTDOWN_TIMEOUT_SECONDS)
        os._exit(1)


def create_adapter() -> RsgiAdapter:
    """Create the RSGI application of one worker process."""
    Thread(target=_stop_with_parent, daemon=True).start()
    adapter = RsgiAdapter(create_production_app())
    # This runs once our threads have ended. granian's may not have, and they panic if the interpreter is torn down.
    atexit.register(os._exit, 0)
    return adapter
