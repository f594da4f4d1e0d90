"""A light HTTP client for making load. It shares the cores with the server, so requests are built beforehand."""

import asyncio
import re
from collections.abc import Awaitable, Callable, Iterator, Mapping
from time import perf_counter
from typing import NamedTuple


class Response(NamedTuple):
    status: int
    head: bytes
    body: bytes


def build_request(path: str, headers: Mapping[str, str], body: str | None = None) -> bytes:
    """Return the bytes of a GET request, or of a POST if there is a `body`."""
    content = (body or "").encode()
    lines = [f"{'GET' if body is None else 'POST'} {path} HTTP/1.1", "Host: 127.0.0.1"]
    lines += [f"{name}: {value}" for name, value in {**headers, "Content-Length": len(content)}.items()]
    return "\r\n".join([*lines, "", ""]).encode() + content


class Connection:
    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self.reader, self.writer = reader, writer

    @staticmethod
    async def open_connection(port: int) -> Connection:
        return Connection(*await asyncio.open_connection("127.0.0.1", port))

    async def send(self, message: bytes) -> Response:
        self.writer.write(message)
        head = await self.reader.readuntil(b"\r\n\r\n")
        length = re.search(rb"(?i)\r\ncontent-length: ([0-9]+)", head)
        return Response(int(head[9:12]), head, await self.reader.readexactly(int(length[1]) if length else 0))

    def close(self) -> None:
        self.writer.close()


async def measure_rate[T](
    port: int, work: Callable[[Connection, T], Awaitable[object]], jobs: Iterator[T], seconds: float, connections: int
) -> float:
    """Return the jobs completed per second by `connections` connections, each with one job at a time."""
    start, done = perf_counter(), 0

    async def send_jobs() -> None:
        nonlocal done
        connection = await Connection.open_connection(port)
        for job in jobs:
            await work(connection, job)
            done += 1
            if perf_counter() - start > seconds:
                break
        connection.close()

    await asyncio.gather(*(send_jobs() for _ in range(connections)))
    return done / (perf_counter() - start)
