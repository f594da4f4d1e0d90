"""Debian's nginx, with the configuration in docs/deploying.md and a certificate made for the occasion."""

import re
import shutil
import ssl
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks.faults.crowd import wait_until

MANUAL = Path(__file__).parents[2] / "docs" / "deploying.md"
CONFIG_TEMPLATE = """daemon off; pid pid; error_log error.log; worker_rlimit_nofile 16384;
events {{ worker_connections 8192; }}
http {{ access_log off; client_body_temp_path bodies; proxy_temp_path replies;
fastcgi_temp_path unused; uwsgi_temp_path unused; scgi_temp_path unused; {} }}"""


def create_certificate(directory: Path) -> ssl.SSLContext:
    """Create a self-signed certificate in `directory`, and return a context that trusts it."""
    arguments = "openssl req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out fullchain.pem -subj /CN=127.0.0.1"
    subprocess.run(
        [*arguments.split(), "-addext", "subjectAltName=IP:127.0.0.1"], cwd=directory, check=True, capture_output=True
    )
    return ssl.create_default_context(cafile=directory / "fullchain.pem")


@contextmanager
def run_proxy(directory: Path, port: int, upstream: list[int]) -> Iterator[None]:
    (site,) = re.findall(r"```nginx\n(.*?)```", MANUAL.read_text(encoding="utf-8"), re.S)
    for original, replacement in {
        "server 127.0.0.1:8000;": " ".join(f"server 127.0.0.1:{upstream_port};" for upstream_port in upstream),
        "listen 443": f"listen 127.0.0.1:{port}",
        "/etc/ssl/grader": str(directory),
        "/var/log/nginx": str(directory),
    }.items():
        assert original in site
        site = site.replace(original, replacement)
    (directory / "nginx.conf").write_text(CONFIG_TEMPLATE.format(site))
    directory.chmod(0o711)  # started by root, its workers are another user
    executable = shutil.which("nginx") or "/usr/sbin/nginx"
    with subprocess.Popen([executable, "-p", directory, "-e", "error.log", "-c", "nginx.conf"]) as nginx:
        try:
            wait_until((directory / "pid").exists, 20)
            yield
        finally:
            nginx.terminate()
