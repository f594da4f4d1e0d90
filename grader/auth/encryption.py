"""Authenticated encryption of JSON values, and of problems that contain their own answers."""

import hashlib
import json
from base64 import urlsafe_b64decode, urlsafe_b64encode
from typing import Any

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESSIV

from exercises.catalogue import read_problem
from exercises.errors import InputError
from exercises.problem import Problem
from exercises.text import Text
from grader.site import Site


def encrypt_json(site: Site, purpose: str, value: Any) -> str:
    """Encrypt `value` deterministically, so that one seed always gives the same problem JSON."""
    return urlsafe_b64encode(_create_cipher(site, purpose).encrypt(json.dumps(value).encode(), None)).decode()


def decrypt_json(site: Site, purpose: str, ciphertext: Any) -> Any:
    """Decrypt the result of `encrypt_json`, or raise InputError."""
    try:
        return json.loads(_create_cipher(site, purpose).decrypt(urlsafe_b64decode(ciphertext), None))
    except InvalidTag, TypeError, ValueError:
        message = Text("decryption failed; the value was modified, or encrypted with a different GRADER_SECRET_KEY")
        raise InputError(message, "sealed") from None


def serialize_public_problem(site: Site, problem: Problem) -> dict[str, Any]:
    """Return JSON for `problem` in which any answers are encrypted, for `parse_public_problem`."""
    complete_json, public_json = problem.as_json(), problem.as_public_json()
    if public_json == complete_json:
        return complete_json
    return public_json | {"sealed": encrypt_json(site, "problem", complete_json)}


def parse_public_problem(site: Site, data: dict[str, Any]) -> Problem:
    """Parse a problem, and decrypt it first if `data` has a `sealed` field."""
    return read_problem(decrypt_json(site, "problem", data["sealed"]) if "sealed" in data else data)


def _create_cipher(site: Site, purpose: str) -> AESSIV:
    return AESSIV(hashlib.sha512(site.compute_hmac("seal", purpose).encode()).digest())
