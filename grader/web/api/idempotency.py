"""Idempotency keys for POST requests. Submissions store their key with the attempt instead."""

import json
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta
from typing import Any

import sqlalchemy as sa

from exercises.text import Text
from grader.auth.api_tokens import AuthenticatedToken
from grader.auth.encryption import decrypt_json, encrypt_json
from grader.common import clock
from grader.common.errors import ConflictError
from grader.site import Site
from grader.storage.models.api import KeyedRequest

RESPONSE_TTL = timedelta(hours=24)
CLAIM_TIMEOUT = timedelta(minutes=10)  # after this, the claiming process is assumed dead
WAIT_TIMEOUT_SECONDS = 20


def run_idempotently(
    site: Site, token: AuthenticatedToken, idempotency_key: str, request: Any, run_request: Callable[[], Any]
) -> Any:
    """Call `run_request` once for `idempotency_key`, and return its stored result on a retry.

    A request that raises leaves the key unused.
    """
    key_hash = site.compute_hmac("request key", token.id, idempotency_key)
    digest = site.compute_hmac("request", json.dumps(request, sort_keys=True))
    # A response may hold names or a link, so decrypting it needs the client's key, which is not stored.
    purpose = f"reply {token.id} {idempotency_key}"
    deadline = time.monotonic() + WAIT_TIMEOUT_SECONDS
    while not _acquire_key(site, key_hash, digest):
        if sealed_response := _wait_for_response(site, key_hash, digest, deadline):
            return decrypt_json(site, purpose, sealed_response)
    try:
        result = run_request()
    except Exception:
        with site.database.open_write_session() as session:
            session.execute(sa.delete(KeyedRequest).filter_by(key=key_hash))
        raise
    values = {"response": encrypt_json(site, purpose, result), "expires_at": clock.now() + RESPONSE_TTL}
    with site.database.open_write_session() as session:
        session.execute(sa.update(KeyedRequest).filter_by(key=key_hash).values(values))
    return result


def _acquire_key(site: Site, key_hash: str, digest: str) -> bool:
    """Insert the row for `key_hash`, and return False if another request already holds it."""
    now = clock.now()
    with suppress(sa.exc.IntegrityError):
        with site.database.open_write_session() as session:
            session.execute(sa.delete(KeyedRequest).where(KeyedRequest.expires_at <= now))
            session.add(KeyedRequest(key=key_hash, digest=digest, expires_at=now + CLAIM_TIMEOUT))
        return True
    return False


def _wait_for_response(site: Site, key_hash: str, digest: str, deadline: float) -> str | None:
    """Return the first request's encrypted response, or None if that request failed."""
    while time.monotonic() < deadline:
        with site.database.open_read_session() as session:
            stored_request = session.get(KeyedRequest, key_hash)
        if stored_request and stored_request.digest != digest:
            raise ConflictError(Text("This key has been used for another request."))
        if stored_request is None or stored_request.response:
            return stored_request.response if stored_request else None
        time.sleep(0.05)
    raise ConflictError(Text("The first request with this key has not finished. Please try again."))
