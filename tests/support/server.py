"""A real `grader serve --demo` on a free port."""

import os
import socket
import subprocess
import sys
import time
from pathlib import Path
from urllib.error import URLError
from urllib.request import ProxyHandler, build_opener

GRADER = Path(sys.executable).with_name("grader")
SECRET = "fixed, so that each run draws the same problems"
fetch = build_opener(ProxyHandler({})).open


class Server:
    def __init__(self, directory, command=GRADER, prefix=""):
        with socket.create_server(("127.0.0.1", 0)) as free_socket:
            self.port = free_socket.getsockname()[1]
        self.url = f"http://127.0.0.1:{self.port}{prefix}"
        self.directory, self.command = directory, command
        self.environment = {name: value for name, value in os.environ.items() if not name.startswith("GRADER_")}
        self.environment |= {
            "GRADER_SECRET_KEY": SECRET,
            "GRADER_DATA": str(directory / "data"),
            "GRADER_BASE_URL": self.url if prefix else "",
        }

    def __enter__(self):
        arguments = [self.command, "serve", "--demo", "--port", str(self.port)]
        self.process = subprocess.Popen(
            arguments, cwd=self.directory, env=self.environment, stdout=subprocess.PIPE, text=True
        )
        try:
            self.student, self.instructor = (self.process.stdout.readline().split()[-1] for _ in range(2))
            self._wait_until_ready()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self.process.terminate()
        self.process.communicate(timeout=30)

    def _wait_until_ready(self):
        deadline = time.monotonic() + 60
        while True:
            try:
                return fetch(f"{self.url}/healthz", timeout=30).close()
            except URLError:
                if time.monotonic() > deadline or self.process.poll() is not None:
                    raise
                time.sleep(0.05)
