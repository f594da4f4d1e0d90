"""Running class-wide requests in the parent process of `grader serve`, so that they cannot slow the workers.

A gradebook or a regrade holds the GIL for up to seconds. Workers forward such requests over a private socket.
"""

import os
import sys
from contextlib import suppress
from multiprocessing import AuthenticationError, current_process
from multiprocessing.connection import Client, Connection, Listener
from threading import Thread

from flask import Flask

from grader.common.cpu_priority import lower_priority, shorten_switch_interval
from grader.server.buffered_request import BufferedRequest, BufferedResponse

ADDRESS_VARIABLE = "CLUSTER_GRADER_STAFF_PROCESS"


def start_staff_listener(app: Flask) -> None:
    """Start accepting forwarded requests. Call it before starting the workers, which inherit the address."""
    listener = Listener(backlog=128, authkey=current_process().authkey)
    os.environ[ADDRESS_VARIABLE] = listener.address
    Thread(target=_accept_connections, args=(listener, app), name="staff process", daemon=True).start()


def forward_request(request: BufferedRequest) -> BufferedResponse:
    """Run `request` in the parent process, and return its response."""
    try:
        with Client(os.environ[ADDRESS_VARIABLE], authkey=current_process().authkey) as connection:
            connection.send(request)
            response: BufferedResponse = connection.recv()
    except EOFError, OSError:  # the parent has died, and this worker is about to stop
        return 503, [("retry-after", "5")], b""
    return response


def _accept_connections(listener: Listener, app: Flask) -> None:
    while True:
        with suppress(AuthenticationError, EOFError, ConnectionError):
            Thread(target=_handle_connection, args=(listener.accept(), app), daemon=True).start()


def _handle_connection(connection: Connection, app: Flask) -> None:
    if sys.platform == "linux":  # where the priority applies to this thread only, and not to workers started later
        lower_priority()
    with suppress(EOFError, OSError), connection, shorten_switch_interval():
        connection.send(connection.recv().call_app(app))
