"""API tokens and their scopes. Only a hash of each token is stored."""

import hashlib
import secrets
from enum import Enum, auto
from typing import Any, NamedTuple

import sqlalchemy as sa

from exercises.errors import quote_value
from exercises.text import Text
from grader.common import clock
from grader.common.errors import ForbiddenError, NotFoundError, NotSignedInError, RequestError
from grader.site import Site
from grader.storage.models.api import Token
from grader.storage.models.core import Course

MAX_NAME_LENGTH = 100


class Scope(Enum):
    """The access that a request requires of its token."""

    GRADING = auto()  # problems without their keys, and the marking of answers
    COURSE = auto()  # keys, and all that an instructor does
    SITE = auto()  # new courses


class AuthenticatedToken(NamedTuple):
    """A token that exists and is not revoked."""

    id: int
    name: str
    course_id: str | None
    grading_only: bool


_SELECT_TOKEN = sa.select(*(Token.__table__.c[field] for field in AuthenticatedToken._fields)).filter_by(
    digest=sa.bindparam("digest"), revoked_at=None
)


def create_token(site: Site, name: str, course: Course | None = None, *, grading_only: bool = False) -> str:
    """Generate an API token, store its hash, and return its secret. With `course` None, it is site-wide."""
    if not (name.strip() and name.isprintable() and len(name) <= MAX_NAME_LENGTH):
        values = {"limit": MAX_NAME_LENGTH, "name": quote_value(name)}
        raise RequestError(Text("name: must be one line of 1 to {limit} characters, got {name}", **values))
    secret = "cg_" + secrets.token_urlsafe(32)
    token = Token(name=name, digest=_hash_secret(secret), course_id=course and course.id, grading_only=grading_only)
    with site.database.open_write_session() as session:
        session.add(token)
    return secret


def authenticate_token(site: Site, secret: str) -> AuthenticatedToken:
    """Return the token for `secret`, or raise NotSignedInError."""
    with site.database.engine.connect() as connection:
        row = connection.execute(_SELECT_TOKEN, {"digest": _hash_secret(secret)}).first()
    if not row:
        raise NotSignedInError(Text("Send a valid API token, as `Authorization: Bearer TOKEN`."))
    return AuthenticatedToken(*row)


def can_access_course(token: AuthenticatedToken, course_id: str) -> bool:
    """Return whether `token` is site-wide or limited to `course_id`."""
    return token.course_id in (None, course_id)


def require_scope(token: AuthenticatedToken, scope: Scope, course_id: str | None = None) -> None:
    """Raise ForbiddenError unless `token` has `scope`, in the course `course_id` if that is given."""
    if token.grading_only and scope is not Scope.GRADING:
        raise ForbiddenError(Text("This token is for grading only."))
    if token.course_id and scope is Scope.SITE:
        raise ForbiddenError(Text("This token is for one course."))
    if course_id is not None and not can_access_course(token, course_id):
        raise ForbiddenError(Text("This token is for another course."))


def list_api_tokens(site: Site, course_id: str | None = None) -> list[Token]:
    """Return all tokens, including revoked ones, or only those limited to `course_id`."""
    query = sa.select(Token).order_by(Token.id)
    with site.database.open_read_session() as session:
        return list(session.scalars(query if course_id is None else query.filter_by(course_id=course_id)))


def revoke_token(site: Site, token_id: int, course_id: str | None = None) -> Token:
    """Revoke the token `token_id`, which must be limited to `course_id` if that is given."""
    with site.database.open_write_session() as session:
        token = session.get(Token, token_id)
        if token is None or course_id not in (None, token.course_id):
            raise NotFoundError(Text("there is no token {id}", id=token_id))
        token.revoked_at = token.revoked_at or clock.now()
    return token


def serialize_token(token: Token) -> dict[str, Any]:
    """Return the JSON representation of `token`, which has no secret."""
    return {
        "id": token.id,
        "name": token.name,
        "course": token.course_id,
        "grading_only": token.grading_only,
        "created_at": token.created_at.isoformat(),
        "revoked_at": token.revoked_at and token.revoked_at.isoformat(),
    }


def _hash_secret(secret: str) -> str:
    # A token is random and long, so a slow password hash would add nothing.
    return hashlib.sha256(secret.encode()).hexdigest()
