"""Maintaining a `Delivery` for each grade of each linked assignment, whether the grade or the link came first."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

import sqlalchemy as sa
from sqlalchemy.orm import Session

from grader.common import clock
from grader.lti.ags import has_marks
from grader.site import Site
from grader.storage.locks import acquire_advisory_lock
from grader.storage.models.core import Counter, Grade
from grader.storage.models.lti import ResourceLink
from grader.storage.models.lti_outbox import Delivery, QueuedLink

BATCH_SIZE = 200  # for each transaction, so that students are not kept waiting for the write lock
CURSOR_COUNTER = "grades queued"  # holds the position of the last queued grade
MIN_POST_INTERVAL = timedelta(seconds=1)  # of one grade: Moodle compares times in whole seconds

_COLUMN_URLS = ResourceLink.line_items_url + " " + ResourceLink.line_item_url
_DESCRIPTION = sa.cast(ResourceLink.assignment_id, sa.Text) + sa.cast(ResourceLink.scopes, sa.Text) + _COLUMN_URLS
_HAS_LINK_CHANGED = QueuedLink.description.is_distinct_from(_DESCRIPTION)
_CHANGED_LINK = sa.select(ResourceLink.id, _DESCRIPTION).outerjoin(QueuedLink).where(_HAS_LINK_CHANGED).limit(1)
_CURSOR_POSITION = sa.func.coalesce(sa.select(Counter.value).filter_by(name=CURSOR_COUNTER).scalar_subquery(), 0)
_IS_UNQUEUED = Grade.position > _CURSOR_POSITION
_NEW_POSITIONS = sa.select(Grade.position).where(_IS_UNQUEUED).order_by(Grade.position).limit(BATCH_SIZE)
_HAS_UNQUEUED_CHANGES = sa.select(_CHANGED_LINK.exists() | _NEW_POSITIONS.exists())
_LINK_GRADES = (
    sa.select(ResourceLink.id, Grade, Delivery)
    .join(Grade, Grade.assignment_id == ResourceLink.assignment_id)
    .outerjoin(Delivery, (Delivery.link_id == ResourceLink.id) & (Delivery.person_id == Grade.person_id))
)


@contextmanager
def open_outbox_session(site: Site) -> Iterator[Session]:
    """Yield a write session that holds the outbox's lock."""
    with site.database.open_write_session() as session:
        acquire_advisory_lock(session, "outbox")
        yield session


def queue_changes(site: Site) -> None:
    """Create or reset the deliveries of all grades and links that changed since the last call."""
    while True:
        with site.database.open_read_session() as session:
            if not session.scalar(_HAS_UNQUEUED_CHANGES):
                return
        with site.database.throttle_writes(), open_outbox_session(site) as session:
            if changed := session.execute(_CHANGED_LINK).first():
                _queue_link(session, *changed)
            elif positions := session.scalars(_NEW_POSITIONS).all():
                _queue_grades(session, Grade.position.between(positions[0], positions[-1]))
                session.merge(Counter(name=CURSOR_COUNTER, value=positions[-1]))


def reset_delivery(delivery: Delivery) -> None:
    """Make `delivery` due as soon as possible, and clear its errors and retry counts."""
    due_at = clock.now()
    if delivery.tried_at:
        due_at = max(due_at, delivery.tried_at + MIN_POST_INTERVAL)
    delivery.state, delivery.due_at = "waiting", due_at
    delivery.retry_count = delivery.conflicts = 0
    delivery.cause = delivery.detail = ""
    delivery.failing_since = None


def has_column_changed(link: ResourceLink, delivery: Delivery) -> bool:
    """Return whether `link` has another column than `delivery` was sent to.

    Only the path and query are compared, since one Canvas has several host names.
    """
    current_path, delivered_path = (url.split("/", 3)[-1] for url in (link.line_item_url, delivery.line_item_url))
    return bool(current_path) and current_path != delivered_path


def _queue_grades(session: Session, condition: sa.ColumnElement[bool]) -> None:
    """Create or reset the delivery of each new or changed grade, for the links and grades that match `condition`."""
    for link_id, grade, delivery in session.execute(_LINK_GRADES.where(condition)).all():
        if delivery is None:
            if not has_marks(grade):
                continue  # no score was sent, so there is none to erase
            session.add(delivery := Delivery(link_id=link_id, person_id=grade.person_id))
        if delivery.position != grade.position:
            delivery.position = grade.position
            reset_delivery(delivery)


def _queue_link(session: Session, link_id: int, description: str) -> None:
    """Update the deliveries of a link that is new, or whose assignment, column or scopes changed."""
    link = session.get_one(ResourceLink, link_id)
    graded_ids = sa.select(Grade.person_id).filter_by(assignment_id=link.assignment_id)
    session.execute(sa.delete(Delivery).where(Delivery.link_id == link_id, Delivery.person_id.not_in(graded_ids)))
    for delivery in session.scalars(sa.select(Delivery).where(Delivery.link_id == link_id)).all():
        if delivery.state == "failed" or (delivery.state == "sent" and has_column_changed(link, delivery)):
            reset_delivery(delivery)
    _queue_grades(session, ResourceLink.id == link_id)
    session.merge(QueuedLink(link_id=link_id, description=description))
