"""The errors of the service layer, which pages, the API and the command line each translate."""

from collections.abc import Iterator
from contextlib import contextmanager

from exercises.errors import InputError
from exercises.text import Label, Text


class RequestError(Exception):
    """A rejected request, with a translatable `reason` and an HTTP `status`."""

    status = 400

    def __init__(self, reason: Label) -> None:
        super().__init__(reason)
        self.reason = reason


class NotSignedInError(RequestError):
    """The request has no valid credentials."""

    status = 401


class ForbiddenError(RequestError):
    """The caller lacks the permission for the request."""

    status = 403


class NotFoundError(RequestError):
    """The resource does not exist, or belongs to someone else."""

    status = 404


class ConflictError(RequestError):
    """The request conflicts with the stored state."""

    status = 409


@contextmanager
def prefix_errors_with_path(path: str) -> Iterator[None]:
    """Prefix an InputError raised in the block with the file name `path`, unless it already has that prefix."""
    name = str(Text("standard input")) if path == "-" else path
    try:
        yield
    except InputError as error:
        raise (error if name in (error.field_path, "") else InputError(str(error), name)) from None
