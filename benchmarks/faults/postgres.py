"""A PostgreSQL server of the benchmark's own, with its default durability."""

import os
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.service import find_free_port


class Postgres:
    def __init__(self, directory: Path) -> None:
        self.directory, self.port = directory, find_free_port()
        self.url = f"postgresql://grader@127.0.0.1:{self.port}/postgres"
        self.programs = max(Path("/usr/lib/postgresql").glob("*/bin"))  # as Debian installs them
        self.owner = "postgres" if os.geteuid() == 0 else None  # it refuses to run as root

    def call(self, program: str, *arguments: str) -> None:
        command = [str(self.programs / program), "-D", "data", *arguments]
        subprocess.run(command, cwd=self.directory, user=self.owner, check=True, stdout=subprocess.DEVNULL)

    def start(self) -> None:
        self.call("pg_ctl", "start", "-l", "log", "-o", f"-p {self.port} -h 127.0.0.1 -k {self.directory}")

    def stop(self, mode: str) -> None:
        self.call("pg_ctl", "stop", "-m", mode)


@contextmanager
def run_postgres() -> Iterator[Postgres]:
    with TemporaryDirectory() as directory:
        server = Postgres(Path(directory))
        if server.owner:
            shutil.chown(directory, server.owner)
        server.call("initdb", "-U", "grader", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync")
        server.start()
        try:
            yield server
        finally:
            server.stop("immediate")
