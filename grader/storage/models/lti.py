"""The tables of LTI platforms and launches."""

from datetime import datetime
from typing import Any

import sqlalchemy as sa
from sqlalchemy.orm import Mapped, mapped_column, relationship

from grader.storage.models.core import (
    Base,
    Course,
    Person,
    Role,
    define_assignment_column,
    define_person_column,
    get_current_time,
)


def _define_parent_column(table: str, **options: Any) -> Mapped[int]:
    """Return a foreign key to a row of `table`, whose deletion cascades."""
    return mapped_column(sa.ForeignKey(f"{table}.id", ondelete="CASCADE"), **options)


class Platform(Base):
    """One registration with an LMS. Many institutions may share an issuer."""

    __tablename__ = "lti_platforms"
    __table_args__ = (sa.UniqueConstraint("issuer", "client_id"), {"sqlite_autoincrement": True})

    id: Mapped[int] = mapped_column(primary_key=True)
    name: Mapped[str] = mapped_column(default="")
    issuer: Mapped[str]
    client_id: Mapped[str]
    auth_url: Mapped[str]
    token_url: Mapped[str]
    jwks_url: Mapped[str]
    token_audience: Mapped[str] = mapped_column(default="")  # the token URL, when empty
    addresses: Mapped[list[str]] = mapped_column(sa.JSON, default=list)  # origins beyond those of the URLs above
    framed_by: Mapped[list[str]] = mapped_column(sa.JSON, default=list)  # any HTTPS site, when empty
    learns_deployments: Mapped[bool] = mapped_column(default=False)
    keys: Mapped[dict[str, Any]] = mapped_column(default=dict)  # its public keys by id, as last fetched
    keys_fetched_at: Mapped[datetime | None]
    keys_missed_at: Mapped[datetime | None]  # when a fetch last lacked the requested key
    created_at: Mapped[datetime] = mapped_column(default=get_current_time)


class Deployment(Base):
    __tablename__ = "lti_deployments"

    platform_id: Mapped[int] = _define_parent_column("lti_platforms", primary_key=True)
    deployment_id: Mapped[str] = mapped_column(primary_key=True)


class Context(Base):
    """A course in an LMS, linked to a course of this site."""

    __tablename__ = "lti_contexts"
    __table_args__ = (sa.UniqueConstraint("platform_id", "deployment_id", "lms_id"),)

    id: Mapped[int] = mapped_column(primary_key=True)
    platform_id: Mapped[int] = _define_parent_column("lti_platforms")
    deployment_id: Mapped[str]  # of its first launch; other deployments open the same context
    lms_id: Mapped[str]
    course_id: Mapped[str] = mapped_column(sa.ForeignKey("courses.id", ondelete="CASCADE"), unique=True)
    memberships_url: Mapped[str] = mapped_column(default="")  # for Names and Roles
    needs_timezone: Mapped[bool] = mapped_column(default=False)  # no instructor's time zone is known yet
    # "course id~assignment id" in a course that was joined to this one, to that assignment's id here.
    assignment_aliases: Mapped[dict[str, Any]] = mapped_column(default=dict)

    platform: Mapped[Platform] = relationship(lazy="joined", innerjoin=True)
    course: Mapped[Course] = relationship(lazy="joined", innerjoin=True)


class Member(Base):
    """The link between an LMS user, in one role and context, and a person of this site."""

    __tablename__ = "lti_members"
    __table_args__ = (sa.UniqueConstraint("context_id", "subject", "role"),)

    person_id: Mapped[int] = define_person_column(primary_key=True)
    context_id: Mapped[int] = _define_parent_column("lti_contexts")
    subject: Mapped[str]
    role: Mapped[Role]
    dropped: Mapped[bool] = mapped_column(default=False)  # withdrawn by the LMS; a manual reinstatement keeps it set
    asserted_id: Mapped[str] = mapped_column(default="")  # the student id that the LMS last sent
    roster_role: Mapped[str] = mapped_column(default="")  # of staff, in the last roster; empty if not listed
    requested_role: Mapped[str] = mapped_column(default="")  # a staff role that the LMS gives this student
    is_approved: Mapped[bool] = mapped_column(default=False)  # staff even if the LMS also says Learner
    is_administrator: Mapped[bool] = mapped_column(default=False)  # can launch without being in the roster
    launched_at: Mapped[datetime | None]

    person: Mapped[Person] = relationship(lazy="joined", innerjoin=True)


class ResourceLink(Base):
    """An activity in an LMS's course, and the assignment that it opens. Several may open one assignment."""

    __tablename__ = "lti_links"
    __table_args__ = (sa.UniqueConstraint("context_id", "lms_id"), {"sqlite_autoincrement": True})

    id: Mapped[int] = mapped_column(primary_key=True)
    context_id: Mapped[int] = _define_parent_column("lti_contexts")
    lms_id: Mapped[str]
    assignment_id: Mapped[int] = define_assignment_column(index=True)
    reference: Mapped[str] = mapped_column(default="")  # the parameter that named the assignment
    # The Assignment and Grade Services claim of the latest launch.
    line_item_url: Mapped[str] = mapped_column(default="")
    line_items_url: Mapped[str] = mapped_column(default="")
    scopes: Mapped[list[str]] = mapped_column(sa.JSON, default=list)

    context: Mapped[Context] = relationship(lazy="joined", innerjoin=True)


class LaunchState(Base):
    """A pending OIDC login. Its launch deletes it, which prevents a replay."""

    __tablename__ = "lti_states"

    state: Mapped[str] = mapped_column(primary_key=True)
    nonce: Mapped[str]
    platform_id: Mapped[int] = _define_parent_column("lti_platforms")
    storage_target: Mapped[str] = mapped_column(default="")  # the LMS's frame that keeps values for us
    expires_at: Mapped[datetime] = mapped_column(index=True)

    platform: Mapped[Platform] = relationship(lazy="joined", innerjoin=True)


class Invitation(Base):
    """A permission for one LMS to register dynamically."""

    __tablename__ = "lti_invitations"

    digest: Mapped[str] = mapped_column(primary_key=True)
    addresses: Mapped[list[str]] = mapped_column(sa.JSON, default=list)  # for the platform that it makes
    expires_at: Mapped[datetime]


class SigningKey(Base):
    """One of our own RSA keys. The newest signs."""

    __tablename__ = "lti_keys"

    id: Mapped[int] = mapped_column(primary_key=True)
    kid: Mapped[str] = mapped_column(unique=True)
    private_pem: Mapped[str]
    created_at: Mapped[datetime] = mapped_column(default=get_current_time)
