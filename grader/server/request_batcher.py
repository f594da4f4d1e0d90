"""Batching students' requests on SQLite, so that they share a commit. Without load, a batch is one request."""

import asyncio
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial

from flask import Flask

from grader.server.buffered_request import BufferedRequest, BufferedResponse

MAX_BATCH_SIZE = 8  # a larger batch saves little, and each request waits for the whole batch
# One batch runs at a time, because two threads would contend for the GIL.
BATCH_TIMEOUT_SECONDS = 0.2  # the next batch then starts, so that a slow sheet delays only its own batch
SPARE_THREAD_COUNT = 2

Outcome = tuple[asyncio.Future[BufferedResponse], BufferedResponse | Exception]


class RequestBatcher:
    """Queues requests on the event loop, and runs them in batches in a worker thread."""

    def __init__(self, app: Flask) -> None:
        self._app = app
        self._pending: deque[tuple[BufferedRequest, asyncio.Future[BufferedResponse]]] = deque()
        self._main_executor = ThreadPoolExecutor(1, "students")
        self._spare_executor = ThreadPoolExecutor(SPARE_THREAD_COUNT, "students-spare")
        self._main_batch: asyncio.Future[list[Outcome]] | None = None
        self._dispatcher: asyncio.Task[None] | None = None

    def enqueue_request(self, request: BufferedRequest) -> asyncio.Future[BufferedResponse]:
        """Queue `request`, and return the future of its response."""
        future: asyncio.Future[BufferedResponse] = asyncio.get_running_loop().create_future()
        self._pending.append((request, future))
        if self._dispatcher is None or self._dispatcher.done():
            self._dispatcher = asyncio.create_task(self._dispatch_batches())
        return future

    async def _dispatch_batches(self) -> None:
        """Run batches until the queue is empty, starting the next on a spare thread if one exceeds its timeout."""
        run_in_executor = asyncio.get_running_loop().run_in_executor
        while self._pending:
            if self._main_batch is None or self._main_batch.done():
                batch = self._main_batch = run_in_executor(self._main_executor, self._run_batch)
            else:
                batch = run_in_executor(self._spare_executor, self._run_batch)
            batch.add_done_callback(_resolve_futures)
            await asyncio.wait([batch], timeout=BATCH_TIMEOUT_SECONDS)

    def _run_batch(self) -> list[Outcome]:
        outcomes: list[Outcome] = []
        self._app.extensions["site"].database.run_batch(self._iter_jobs(outcomes))
        return outcomes

    def _iter_jobs(self, outcomes: list[Outcome]) -> Iterator[Callable[[], None]]:
        """Yield the jobs of a batch lazily, so that requests that arrive while it starts can join it."""
        with suppress(IndexError):
            for _ in range(MAX_BATCH_SIZE):
                yield partial(self._run_request, *self._pending.popleft(), outcomes)

    def _run_request(
        self, request: BufferedRequest, future: asyncio.Future[BufferedResponse], outcomes: list[Outcome]
    ) -> None:
        """Run `request`, and append its `future` and its response or exception to `outcomes`."""
        try:
            outcomes.append((future, request.call_app(self._app)))
        except Exception as error:
            outcomes.append((future, error))


def _resolve_futures(batch: asyncio.Future[list[Outcome]]) -> None:
    for future, outcome in batch.result():
        if future.cancelled():
            continue
        if isinstance(outcome, Exception):
            future.set_exception(outcome)
        else:
            future.set_result(outcome)
