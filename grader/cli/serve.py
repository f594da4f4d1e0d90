"""The command that runs the web server."""

import os
import socket
import sys

import click
from granian import Granian
from granian.constants import HTTPModes, Interfaces
from granian.log import LogLevels

from exercises.text import Text
from grader.auth.sign_in_links import build_link_url
from grader.common.config import SHUTDOWN_TIMEOUT_SECONDS
from grader.operations.demo_course import ensure_demo_course
from grader.server.staff_process import start_staff_listener
from grader.site import Site
from grader.web.app import create_service

MAX_PENDING_REQUESTS = 8192  # requests in one process; more get 503
MAX_CONNECTIONS = 10_240  # the maximum that macOS allows a process


@click.command(epilog="Example: grader serve --demo")
@click.option("--demo", is_flag=True, help="Add a sample course, print links to it, and open practice to all.")
@click.option("--host", default="127.0.0.1", show_default=True)
@click.option("--port", type=click.IntRange(1, 65535), default=8000, show_default=True)
@click.option("--workers", type=click.IntRange(1, 64), default=2, show_default=True, help="Processes.")
def serve(demo: bool, host: str, port: int, workers: int) -> None:
    """Run the web pages and the API."""
    address = _resolve_free_address(host, port)
    if demo:
        os.environ["GRADER_OPEN_PRACTICE"] = "1"  # for the workers
    site = Site()
    display_host = "127.0.0.1" if address in ("0.0.0.0", "::") else f"[{host}]" if ":" in host else host
    base_url = site.config.base_url or f"http://{display_host}:{port}"
    message = Text("Serving {url} with data in {directory}. Ctrl+C stops it.", url=base_url, directory=site.config.data)
    click.echo(message, err=True)
    if demo:
        student, instructor = ensure_demo_course(site)
        click.echo(Text("Student:    {url}", url=build_link_url(site, student, base_url)))
        click.echo(Text("Instructor: {url}", url=build_link_url(site, instructor, base_url)))
        click.echo(Text("Practice:   {url}", url=f"{base_url}/practice/"))
    _configure_allocators()
    _raise_open_file_limit()
    start_staff_listener(create_service(site))

    Granian(
        "grader.server.rsgi_adapter:create_adapter",
        factory=True,
        interface=Interfaces.RSGI,
        http=HTTPModes.http1,
        address=address,
        port=port,
        workers=workers,
        backlog=4096,
        backpressure=MAX_PENDING_REQUESTS,
        backpressure_timeout=10_000,
        respawn_failed_workers=True,
        workers_kill_timeout=SHUTDOWN_TIMEOUT_SECONDS,
        websockets=False,
        log_level=LogLevels.error,
        log_dictconfig={"loggers": {}},  # with no handler of its own, granian's lines go through ours
    ).serve()


def _configure_allocators() -> None:
    """Make the workers' allocators return freed memory to the system.

    By default, glibc retains it for each thread, and granian's jemalloc for closed connections.
    """
    os.environ.setdefault("MALLOC_ARENA_MAX", "2")
    os.environ.setdefault("_RJEM_MALLOC_CONF", "dirty_decay_ms:0")


def _raise_open_file_limit() -> None:
    """Raise the limit on open files, whose default of 1,024 (256 on macOS) is below a large class."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        required = MAX_CONNECTIONS if hard == resource.RLIM_INFINITY else min(MAX_CONNECTIONS, hard)
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, required), hard))


def _resolve_free_address(host: str, port: int) -> str:
    """Return the IP address of `host`, or exit if `port` cannot be bound on it.

    Workers bind with SO_REUSEPORT, so they would otherwise share the port with another server.
    """
    try:
        family, _, _, _, address = socket.getaddrinfo(host, port, socket.AF_INET6 if ":" in host else socket.AF_INET)[0]
        # Bind without listening: a client that connected now would be reset, which a proxy cannot safely retry.
        with socket.socket(family) as probe:
            if os.name == "posix":  # ignore a previous run's connections in TIME_WAIT
                probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            probe.bind(address)
    except OSError as error:
        reason = os.strerror(error.errno) if error.errno and error.errno > 0 else error.strerror
        message = Text("cannot serve on {host}:{port}: {cause}", host=host, port=port, cause=reason)
        raise click.ClickException(str(message)) from None
    return str(address[0])
