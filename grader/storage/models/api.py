"""The tables of the API."""

from datetime import datetime

import sqlalchemy as sa
from sqlalchemy.orm import Mapped, mapped_column

from grader.storage.models.core import Base, get_current_time


class Token(Base):
    """An API token. Only the digest of its secret is stored."""

    __tablename__ = "tokens"

    id: Mapped[int] = mapped_column(primary_key=True)
    name: Mapped[str]
    digest: Mapped[str] = mapped_column(unique=True)
    course_id: Mapped[str | None] = mapped_column(sa.ForeignKey("courses.id"))
    grading_only: Mapped[bool] = mapped_column(default=False)
    created_at: Mapped[datetime] = mapped_column(default=get_current_time)
    revoked_at: Mapped[datetime | None]


class KeyedRequest(Base):
    """A request with an Idempotency-Key, and the response that its retries receive."""

    __tablename__ = "keyed_requests"

    key: Mapped[str] = mapped_column(primary_key=True)  # a hash of the token and the key
    digest: Mapped[str]  # of the path and the body
    response: Mapped[str | None] = mapped_column("reply")  # encrypted; None while the request is running
    expires_at: Mapped[datetime] = mapped_column(index=True)
