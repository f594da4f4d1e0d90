"""The tables of the LMS grade outbox and of roster synchronization."""

from datetime import datetime
from typing import Any, Literal

import sqlalchemy as sa
from sqlalchemy.orm import Mapped, mapped_column

from grader.storage.models.core import Base, define_assignment_column, define_person_column

State = Literal["waiting", "sent", "failed"]


def _define_key_column(table: str) -> Mapped[int]:
    """Return a primary key column that is also a foreign key to a row of `table`, whose deletion cascades."""
    return mapped_column(sa.ForeignKey(f"{table}.id", ondelete="CASCADE"), primary_key=True)


class Delivery(Base):
    """The delivery state of one student's grade for one resource link. The marks are in `Grade`."""

    __tablename__ = "lti_deliveries"

    link_id: Mapped[int] = _define_key_column("lti_links")
    person_id: Mapped[int] = define_person_column(primary_key=True, index=True)
    position: Mapped[int] = mapped_column(sa.BigInteger)  # of the grade that this is about
    state: Mapped[State] = mapped_column(sa.Text)
    due_at: Mapped[datetime | None] = mapped_column(index=True)  # set while it is waiting
    retry_count: Mapped[int] = mapped_column("tries", default=0)
    conflicts: Mapped[int] = mapped_column(default=0)  # attempts that the LMS rejected for their timestamp
    failing_since: Mapped[datetime | None]
    cause: Mapped[str] = mapped_column(default="")  # the name of an error code in lti/errors.py
    detail: Mapped[str] = mapped_column(default="")  # the LMS's error message
    tried_at: Mapped[datetime | None]
    line_item_url: Mapped[str] = mapped_column(default="")  # where it was last tried
    # The latest submission that the LMS may have counted as an attempt.
    reported_submission_at: Mapped[datetime | None] = mapped_column("hand_in_told")
    # The score of that hand-in as a share of the maximum, while it is unknown whether its request arrived.
    unconfirmed_fraction: Mapped[float | None]


class LmsResult(Base):
    """One student's grade in one activity's column, as it was last read from the LMS."""

    __tablename__ = "lti_results"

    link_id: Mapped[int] = _define_key_column("lti_links")
    person_id: Mapped[int] = define_person_column(primary_key=True, index=True)
    sent_at: Mapped[datetime | None]  # `tried_at` of the delivery that it was compared with; stale once that differs
    fraction: Mapped[float | None]  # of the column's maximum
    difference: Mapped[str]  # a name in `lti.result_checks.Difference`, or "" if the grades are equal


class ResultCheck(Base):
    """When an activity's column was last read from the LMS, and when it is next."""

    __tablename__ = "lti_result_checks"

    link_id: Mapped[int] = _define_key_column("lti_links")
    due_at: Mapped[datetime]
    checked_at: Mapped[datetime | None]
    cause: Mapped[str] = mapped_column(default="")  # of the last read's error
    detail: Mapped[str] = mapped_column(default="")


class Pick(Base):
    """An assignment that was chosen in the LMS by Deep Linking, until the activity that it made is known."""

    __tablename__ = "lti_picks"

    assignment_id: Mapped[int] = define_assignment_column(primary_key=True)
    line_items_url: Mapped[str]
    scopes: Mapped[list[str]] = mapped_column(sa.JSON)
    picked_at: Mapped[datetime]
    due_at: Mapped[datetime]  # of the next search for its column


class SupersededDueTime(Base):
    """A due time that the LMS may still report, and that a later change by staff has replaced."""

    __tablename__ = "lti_superseded_due_times"

    assignment_id: Mapped[int] = define_assignment_column(primary_key=True)
    due: Mapped[datetime] = mapped_column(primary_key=True)


class QueuedLink(Base):
    """The state of a resource link when all its grades were last queued."""

    __tablename__ = "lti_queued_links"

    link_id: Mapped[int] = _define_key_column("lti_links")
    description: Mapped[str]


class Sender(Base):
    """The lease of the process that sends to a platform, or the platform's back-off."""

    __tablename__ = "lti_senders"

    platform_id: Mapped[int] = _define_key_column("lti_platforms")
    holder: Mapped[str]
    free_at: Mapped[datetime]  # the end of the holder's lease, or of the pause
    consecutive_failures: Mapped[int] = mapped_column("strikes", default=0)
    cause: Mapped[str] = mapped_column(default="")  # of the pause
    detail: Mapped[str] = mapped_column(default="")


class RosterSync(Base):
    """The latest fetch of a course's roster."""

    __tablename__ = "lti_roster_syncs"

    context_id: Mapped[int] = _define_key_column("lti_contexts")
    started_at: Mapped[datetime]
    finished_at: Mapped[datetime | None]
    cause: Mapped[str] = mapped_column(default="")
    detail: Mapped[str] = mapped_column(default="")
    changes: Mapped[dict[str, Any]] = mapped_column(default=dict)  # ids of people, by what happened to them
