"""One installation: its configuration, database and secret key."""

import hmac
import json
from base64 import b32encode
from functools import lru_cache

from grader.common.config import Config
from grader.storage.database import Database
from grader.storage.secret_check import validate_secret


class Site:
    """The dependencies that every service function receives."""

    def __init__(self, config: Config | None = None) -> None:
        self.config = config or Config.from_environment()
        self.secret = self.config.load_secret()
        self.database = Database(self.config)
        # Each signed-in request needs the same three hashes. Never pass it text that a client controls.
        self.compute_cached_hash = lru_cache(maxsize=10_000, typed=True)(self.compute_hmac)
        validate_secret(self.database, self.compute_hmac("secret check"))

    def compute_hmac(self, purpose: str, *parts: str | int) -> str:
        """Return a 160-bit HMAC of `purpose` and `parts` under the site's secret, in lower-case base 32."""
        digest = hmac.digest(self.secret.encode(), json.dumps([purpose, *parts]).encode(), "sha256")
        return b32encode(digest[:20]).decode().lower()
