"""The cache of each LMS's public keys. A launch fetches them only for an unknown key id."""

import logging
from datetime import timedelta
from typing import Any

import jwt
import sqlalchemy as sa

from exercises.text import Text
from grader.common import clock
from grader.common.errors import NotSignedInError
from grader.lti.http_client import CallError, send_request
from grader.lti.tool_keys import ALGORITHM
from grader.site import Site
from grader.storage.models.lti import Platform

CACHE_TTL = timedelta(hours=1)
MIN_REFETCH_INTERVAL = timedelta(seconds=10)  # limits the requests that unknown key ids can trigger
TIMEOUT_SECONDS = 5


def get_key_by_id(site: Site, platform: Platform, kid: str) -> jwt.PyJWK:
    """Return the platform's key `kid`, fetching the key set if needed, or raise NotSignedInError."""
    keys, missed_at = platform.keys, platform.keys_missed_at
    if kid not in keys and not (missed_at and clock.now() < missed_at + MIN_REFETCH_INTERVAL):
        try:
            keys = fetch_keys(site, platform)
        finally:
            if kid not in keys:
                _update_platform(site, platform, keys_missed_at=clock.now())
    if kid not in keys:
        raise NotSignedInError(Text("The launch is signed with a key that the LMS does not list."))
    return jwt.PyJWK(keys[kid], ALGORITHM)


def refresh_keys(site: Site) -> None:
    """Refetch each key set that is older than CACHE_TTL, so that a withdrawn key stops being accepted."""
    query = sa.select(Platform).where(Platform.keys_fetched_at < clock.now() - CACHE_TTL)
    with site.database.open_read_session() as session:
        stale_platforms = session.scalars(query).all()
    for platform in stale_platforms:
        _update_platform(site, platform, keys_fetched_at=clock.now())
        try:
            fetch_keys(site, platform)
        except CallError as error:
            logging.getLogger(__name__).warning("keys of LMS %s: %s", platform.id, error)


def fetch_keys(site: Site, platform: Platform) -> dict[str, Any]:
    """Download and store the platform's RSA keys, and return them by key id."""
    headers = {"Accept": "application/json"}
    response = send_request(site, platform, "GET", platform.jwks_url, headers=headers, seconds=TIMEOUT_SECONDS)
    try:
        keys = {
            str(key["kid"]): {name: key[name] for name in ("kty", "n", "e")}
            for key in response.json()["keys"]
            if key["kty"] == "RSA" and "kid" in key
        }
    except ValueError, KeyError, TypeError, RecursionError:
        values = {"url": platform.jwks_url, "status": response.status_code}
        message = Text("{url} must return a JSON Web Key Set, got another response with status {status}.", **values)
        raise CallError(message) from None
    _update_platform(site, platform, keys=keys, keys_fetched_at=clock.now())
    return keys


def _update_platform(site: Site, platform: Platform, **values: Any) -> None:
    with site.database.open_write_session() as session:
        session.execute(sa.update(Platform).filter_by(id=platform.id).values(values))
