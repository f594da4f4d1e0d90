"""Compressing pages, styles and scripts with gzip."""

import secrets

from flask import Blueprint, Response, request
from isal import isal_zlib

blueprint = Blueprint("compression", __name__)

COMPRESSIBLE_TYPES = frozenset(("text/html", "text/css", "text/javascript", "image/svg+xml"))
LEVEL = 1  # a sheet shrinks nearly as much as at the default, in a third of the time
_HAS_NAME = b"\x08"  # a flag of the gzip header, which is ten bytes


@blueprint.after_app_request
def compress_response(response: Response) -> Response:
    """Compress `response` if its type is compressible and the client accepts gzip."""
    if response.mimetype in COMPRESSIBLE_TYPES and response.status_code not in (206, 301, 302, 303, 304):
        response.vary.add("Accept-Encoding")
        if request.accept_encodings["gzip"]:
            response.direct_passthrough = False
            response.set_data(_compress_with_padding(response.get_data()))
            response.headers.add("Content-Encoding", "gzip")
    return response


def _compress_with_padding(content: bytes) -> bytes:
    """Compress `content` with a file name of random length in the header, to mitigate the BREACH attack."""
    compressed = isal_zlib.compress(content, LEVEL, wbits=31)
    return compressed[:3] + _HAS_NAME + compressed[4:10] + b"x" * secrets.randbelow(100) + b"\0" + compressed[10:]
