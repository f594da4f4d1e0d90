"""Files that staff upload and download."""

import io
import re
from base64 import b64decode

from flask import Response, request, send_file

from exercises.errors import InputError
from exercises.text import Text

# A previewed file is posted back in base64, a third larger, and must still fit in a request.
MAX_UPLOAD_BYTES = 1_400_000


def read_upload(field: str) -> tuple[str, bytes]:
    """Return the sanitized name and the content of the file uploaded as `field`."""
    file = request.files.get(field)
    if not file or not file.filename:
        raise InputError(Text("Choose a file first."))
    return _sanitize_file_name(file.filename), file.read()


def validate_upload_size(content: bytes, name: str = "") -> None:
    """Raise InputError if `content` exceeds MAX_UPLOAD_BYTES."""
    if len(content) > MAX_UPLOAD_BYTES:
        raise InputError(Text("too large: the limit is {size} MB", size=MAX_UPLOAD_BYTES / 10**6), name)


def read_limited_upload(field: str) -> tuple[str, bytes]:
    """Return the name and content of an upload that is small enough for a preview page to post back."""
    name, content = read_upload(field)
    validate_upload_size(content, name)
    return name, content


def read_previewed_upload(field: str) -> tuple[str, bytes]:
    """Return the upload, or else the file that its preview page posts back as `name` and `encoded_content`."""
    if "encoded_content" not in request.form:
        return read_limited_upload(field)
    try:
        return request.form.get("name", ""), b64decode(request.form["encoded_content"])
    except ValueError:
        raise InputError(Text("Choose a file first.")) from None


def send_download(content: bytes, name: str) -> Response:
    """Return `content` as an attachment, whose media type follows the extension of `name`."""
    return send_file(io.BytesIO(content), as_attachment=True, download_name=_sanitize_file_name(name))


def _sanitize_file_name(name: str) -> str:
    return re.sub(r'[\x00-\x1f\x7f-\x9f\\/:*?"<>|]', "_", name)[-150:]
