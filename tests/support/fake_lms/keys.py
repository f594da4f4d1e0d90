"""Signing of a platform's tokens, and verification of a tool's."""

import json
from functools import cache
from urllib.request import ProxyHandler, build_opener

import jwt
from cryptography.hazmat.primitives.asymmetric import rsa
from jwt.algorithms import RSAAlgorithm

UNTRUSTED_KEY_NAME = "stranger"
SIGNATURE_ONLY_OPTIONS = {f"verify_{claim}": False for claim in ("exp", "iat", "nbf", "aud")}
_fetch = build_opener(ProxyHandler({})).open


class BadTokenError(Exception):
    pass


@cache
def get_private_key(name):
    return rsa.generate_private_key(public_exponent=65537, key_size=2048)


class Keys:
    """Platforms with different names have different keys under the same ids."""

    def __init__(self, name):
        self.name, self.published = name, ["key-1"]
        self.includes_algorithm = True  # Brightspace has left `alg` out

    def rotate_key(self, *, keep_old=True):
        new_kid = f"key-{int(self.published[-1].removeprefix('key-')) + 1}"
        self.published = [*self.published, new_kid] if keep_old else [new_kid]

    def build_key_set(self):
        extra = {"use": "sig"} | ({"alg": "RS256"} if self.includes_algorithm else {})
        return {"keys": [_serialize_public_key(self._get_key(kid)) | {"kid": kid} | extra for kid in self.published]}

    def sign_claims(self, claims, signing="RS256"):
        header = {"kid": self.published[-1]}
        match signing:
            case "RS256":
                return _encode_token(claims, self._get_key(header["kid"]), "RS256", header)
            case "none":
                return jwt.encode(claims, None, "none", header)
            case "HS256":
                return _encode_token(claims, _serialize_public_key(self._get_key(header["kid"]))["n"], "HS256", header)
            case "wrong key":
                return _encode_token(claims, get_private_key(UNTRUSTED_KEY_NAME), "RS256", header)
            case "unknown kid":
                return _encode_token(claims, get_private_key(UNTRUSTED_KEY_NAME), "RS256", {"kid": UNTRUSTED_KEY_NAME})
            case "key in header":
                return _encode_token(
                    claims,
                    get_private_key(UNTRUSTED_KEY_NAME),
                    "RS256",
                    header | {"jwk": _serialize_public_key(get_private_key(UNTRUSTED_KEY_NAME))},
                )
        raise ValueError(signing)

    def _get_key(self, kid):
        return get_private_key(f"{self.name} {kid}")


def _encode_token(claims, key, algorithm, header):
    return jwt.encode(claims, jwt.Key.load(key, algorithm), headers=header)


def _serialize_public_key(key):
    return {part: RSAAlgorithm.to_jwk(key.public_key(), as_dict=True)[part] for part in ("kty", "n", "e")}


def verify_tool_token(lms, tool, token):
    """Fetch the tool's keys during its request, as real platforms do, and verify `token` by the platform's clock."""
    try:
        with _fetch(tool.jwks_url, timeout=20) as response:
            keys_by_id = {key["kid"]: key for key in json.load(response)["keys"]}
        key = keys_by_id[jwt.get_unverified_header(token)["kid"]]
        if not {"kty", "n", "e", "alg", "use"} <= key.keys() or "d" in key:
            raise BadTokenError("the key set is incomplete, or holds a private key")
        claims = jwt.decode(token, jwt.PyJWK(key), ["RS256"], SIGNATURE_ONLY_OPTIONS)
        issuer, issued, expires = claims["iss"], claims["iat"], claims["exp"]
    except (OSError, KeyError, ValueError, jwt.PyJWTError) as error:
        raise BadTokenError(repr(error)) from error
    if issuer != tool.client_id:
        raise BadTokenError("iss is not the client id")
    if expires <= lms.now():
        raise BadTokenError("expired")
    if not -lms.oldest_iat <= issued - lms.now() <= lms.iat_leeway:
        raise BadTokenError("iat is too old, or in the future")
    return claims


def has_audience(claims, expected):
    audience = claims.get("aud")
    return expected in audience if isinstance(audience, list) else expected == audience
