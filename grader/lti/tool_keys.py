"""The tool's RSA keys. They are stored in the database, so that all servers and backups share them."""

import secrets
from functools import lru_cache
from typing import Any, cast

import jwt
import sqlalchemy as sa
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa
from jwt.algorithms import RSAAlgorithm

from grader.site import Site
from grader.storage.locks import acquire_advisory_lock
from grader.storage.models.lti import SigningKey

ALGORITHM = "RS256"
PUBLISHED_KEY_COUNT = 2  # the key that signs, and the one before it

_NEWEST_FIRST = sa.select(SigningKey).order_by(SigningKey.id.desc())


def sign_claims(site: Site, claims: dict[str, Any]) -> str:
    """Return `claims` as a JWT that is signed with the newest key."""
    key = _load_or_create_keys(site)[0]
    return jwt.encode(claims, jwt.Key.load(_parse_private_key(key.private_pem), ALGORITHM), headers={"kid": key.kid})


def build_key_set(site: Site) -> dict[str, Any]:
    """Return the public keys as a JSON Web Key Set, newest first."""
    public_keys = []
    for key in _load_or_create_keys(site):
        numbers = RSAAlgorithm.to_jwk(_parse_private_key(key.private_pem).public_key(), as_dict=True)
        public_keys.append({name: numbers[name] for name in ("kty", "n", "e")} | {"kid": key.kid})
    return {"keys": [key | {"alg": ALGORITHM, "use": "sig"} for key in public_keys]}


def rotate_signing_key(site: Site) -> str:
    """Create a signing key, and return its id. The previous key stays published, to verify recent tokens."""
    new_key = _generate_key()
    with site.database.open_write_session() as session:
        acquire_advisory_lock(session, "lti keys")
        session.add(new_key)
        for old_key in session.scalars(_NEWEST_FIRST).all()[PUBLISHED_KEY_COUNT:]:
            session.delete(old_key)
    return new_key.kid


def _load_or_create_keys(site: Site) -> list[SigningKey]:
    with site.database.open_read_session() as session:
        if keys := list(session.scalars(_NEWEST_FIRST)):
            return keys
    first_key = _generate_key()
    with site.database.open_write_session() as session:
        acquire_advisory_lock(session, "lti keys")
        if session.scalar(_NEWEST_FIRST) is None:
            session.add(first_key)
        return list(session.scalars(_NEWEST_FIRST))


def _generate_key() -> SigningKey:
    pem = rsa.generate_private_key(public_exponent=65537, key_size=2048).private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    return SigningKey(kid=secrets.token_hex(12), private_pem=pem.decode())


@lru_cache(maxsize=8)  # loading checks the key, which takes far longer than signing
def _parse_private_key(pem: str) -> rsa.RSAPrivateKey:
    return cast(rsa.RSAPrivateKey, serialization.load_pem_private_key(pem.encode(), password=None))
