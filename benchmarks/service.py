"""Real servers on loopback, started and stopped by a benchmark."""

import os
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from http.client import HTTPConnection
from pathlib import Path
from typing import NamedTuple

import psutil


class ServerProcess(NamedTuple):
    port: int
    process: psutil.Popen

    @property
    def processes(self) -> list[psutil.Process]:
        return [self.process, *self.process.children(recursive=True)]

    def measure_memory(self) -> float:
        """Return the proportional set size of all its processes in MB, which counts shared memory once."""
        total = 0
        for process in self.processes:
            with suppress(psutil.NoSuchProcess):
                total += process.memory_full_info().pss
        return total / 1e6


def has_ended(process: psutil.Process) -> bool:
    """Return whether `process` has exited, or is a zombie whose last thread has closed its sockets."""
    try:
        return process.status() == psutil.STATUS_ZOMBIE and process.num_threads() == 1
    except psutil.NoSuchProcess:
        return True


def get_script_path(name: str) -> str:
    return str(Path(sys.executable).with_name(name))


def find_free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as free:
        return int(free.getsockname()[1])


def build_environment(settings: Mapping[str, str]) -> dict[str, str]:
    """Return the current environment with `settings` in place of all GRADER_ variables."""
    return {name: value for name, value in os.environ.items() if not name.startswith("GRADER_")} | dict(settings)


@contextmanager
def run_server(arguments: list[str], settings: Mapping[str, str], log: Path, port: int = 0) -> Iterator[ServerProcess]:
    port = port or find_free_port()
    with log.open("ab") as errors:
        process = psutil.Popen(
            [*arguments, "--port", str(port)], env=build_environment(settings), stdout=errors, stderr=errors
        )
    try:
        while not _is_healthy(port):
            if process.poll() is not None:
                raise subprocess.CalledProcessError(process.returncode, arguments, log.read_text())
            time.sleep(0.05)
        yield ServerProcess(port, process)
    finally:
        with suppress(psutil.NoSuchProcess):
            process.terminate()
        process.wait()


def _is_healthy(port: int) -> bool:
    with suppress(OSError), closing(HTTPConnection("127.0.0.1", port, timeout=5)) as connection:
        connection.request("GET", "/healthz")
        return connection.getresponse().status == 200
    return False
