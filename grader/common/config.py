"""The settings of an installation, read from environment variables, and its secret key."""

import os
import secrets
import tempfile
from contextlib import suppress
from dataclasses import dataclass, field
from ipaddress import IPv4Network, IPv6Network, ip_network
from pathlib import Path

from platformdirs import user_data_path

from exercises.errors import quote_value
from exercises.text import Text
from grader.common.errors import RequestError

MIN_SECRET_LENGTH = 32
SHUTDOWN_TIMEOUT_SECONDS = 20  # for a worker to finish its current requests


@dataclass(frozen=True)
class Config:
    """The settings of one installation."""

    data: Path
    database_url: str = field(default="", repr=False)  # SQLite in the data directory, when empty
    secret_key: str = field(default="", repr=False)  # read from the data directory, when empty
    base_url: str = ""
    open_practice: bool = False
    lms_networks: tuple[IPv4Network | IPv6Network, ...] = ()  # private addresses at which an LMS may be called

    @staticmethod
    def from_environment() -> Config:
        """Read the settings from the GRADER_* environment variables."""
        data_directory = Path(os.environ.get("GRADER_DATA") or user_data_path("cluster-grader", appauthor=False))
        return Config(
            data=data_directory.expanduser().absolute(),
            database_url=os.environ.get("GRADER_DATABASE_URL", ""),
            secret_key=os.environ.get("GRADER_SECRET_KEY", ""),
            base_url=os.environ.get("GRADER_BASE_URL", "").rstrip("/"),
            open_practice=os.environ.get("GRADER_OPEN_PRACTICE", "").lower() in ("1", "true", "yes", "on"),
            lms_networks=_parse_networks(os.environ.get("GRADER_LMS_NETWORKS", "")),
        )

    def prepare_data_path(self, name: str) -> Path:
        """Create the data directory if necessary, and return the path of the file `name` in it."""
        self.data.mkdir(mode=0o700, parents=True, exist_ok=True)
        return self.data / name

    def load_secret(self) -> str:
        """Return the secret key, and generate and store one on first use."""
        secret = self.secret_key or self._read_or_create_secret()
        if len(secret) < MIN_SECRET_LENGTH:
            lengths = {"count": MIN_SECRET_LENGTH, "length": len(secret)}
            raise RequestError(Text("the secret key must have at least {count} characters, got {length}", **lengths))
        return secret

    def find_secret(self) -> str | None:
        """Return the secret, or None if this machine has no site. Unlike `load_secret`, create no file."""
        return self.load_secret() if self.secret_key or (self.data / "secret").exists() else None

    def _read_or_create_secret(self) -> str:
        path = self.prepare_data_path("secret")
        if not path.exists():
            # Written to a temporary file and then linked, so that concurrent processes read the same secret.
            with tempfile.NamedTemporaryFile("w", dir=self.data) as temporary_file:
                temporary_file.write(secrets.token_hex(32))
                temporary_file.flush()
                os.fsync(temporary_file.fileno())
                with suppress(FileExistsError):
                    os.link(temporary_file.name, path)
        return path.read_text().strip()


def _parse_networks(text: str) -> tuple[IPv4Network | IPv6Network, ...]:
    """Parse the comma- or space-separated IP networks in `text`, or raise RequestError."""
    try:
        return tuple(ip_network(network, strict=False) for network in text.replace(",", " ").split())
    except ValueError:
        value = quote_value(text)
        message = Text("GRADER_LMS_NETWORKS must list networks such as 10.1.0.0/16, got {value}", value=value)
        raise RequestError(message) from None
