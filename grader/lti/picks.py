"""Assignments that were chosen by Deep Linking, and whose activity nobody has launched yet.

An LMS reports a new activity only at its first launch. Until then its column is found by its `resourceId`.
"""

from collections.abc import Sequence
from contextlib import suppress
from datetime import timedelta

import sqlalchemy as sa

from grader.auth.permissions import Staff
from grader.common import clock
from grader.lti import ags
from grader.lti.errors import LmsError
from grader.lti.outbox_queue import open_outbox_session
from grader.lti.resource_links import build_reference
from grader.lti.service_client import ServiceClient
from grader.site import Site
from grader.storage.locks import acquire_advisory_lock
from grader.storage.models.core import Assignment, Course, Grade
from grader.storage.models.lti import Context, ResourceLink
from grader.storage.models.lti_outbox import Pick

MIN_SEARCH_INTERVAL = timedelta(minutes=1)
MAX_SEARCH_INTERVAL = timedelta(days=1)

_PICKS_WITH_GRADES = (
    sa.select(Pick, Assignment.code, Context)
    .join_from(Pick, Assignment)
    .join(Course)
    .join(Context)
    .where(Course.archived_at.is_(None), sa.exists().where(Grade.assignment_id == Pick.assignment_id))
)


def record_pick(site: Site, assignment: Assignment, line_items_url: str, scopes: Sequence[str]) -> None:
    """Record that `assignment` was sent to the LMS, with the grade service claim of the Deep Linking launch."""
    now = clock.now()
    pick = Pick(assignment_id=assignment.id, line_items_url=line_items_url, scopes=sorted(scopes), picked_at=now)
    pick.due_at = now
    with open_outbox_session(site) as session:
        session.merge(pick)


def delete_pick(site: Site, staff: Staff, assignment: Assignment) -> None:
    """Delete the pick of `assignment`, whose activity was never saved in the LMS or was deleted there."""
    staff.require_write_access()
    with open_outbox_session(site) as session:
        session.execute(sa.delete(Pick).filter_by(assignment_id=assignment.id))


def link_picked_activities(site: Site, course_id: str | None = None) -> None:
    """Find the LMS columns of picks that have grades, and store their links: all of `course_id`, or else those due."""
    now = clock.now()
    query = _PICKS_WITH_GRADES.where(Course.id == course_id if course_id else Pick.due_at <= now)
    with site.database.open_read_session() as session:
        rows = session.execute(query).all()
    for pick, code, context in rows:
        interval = min(max((now - pick.picked_at) / 10, MIN_SEARCH_INTERVAL), MAX_SEARCH_INTERVAL)
        with open_outbox_session(site) as session:
            claim = sa.update(Pick).filter_by(assignment_id=pick.assignment_id, due_at=pick.due_at)
            is_claimed = session.scalar(claim.values(due_at=now + interval).returning(Pick.assignment_id))
        if is_claimed:
            for reference in _list_references(site, context, code):
                _link_activities(site, pick, context, reference)


def _list_references(site: Site, context: Context, code: str) -> list[str]:
    """Return the references to the assignment `code`: the current one, and those from before a course join."""
    aliases = [alias.split("~") for alias, target in context.assignment_aliases.items() if target == code]
    return [build_reference(site, context.platform, *ids) for ids in [[context.course_id, code], *aliases]]


def _link_activities(site: Site, pick: Pick, context: Context, reference: str) -> None:
    """Store a link for each unknown activity whose column's resourceId is `reference`, and delete a resolved `pick`."""
    columns: dict[str, str] = {}
    with suppress(LmsError):  # the pick stays in the staff's report, and the search is repeated
        if scope := ags.get_line_item_scope(pick):
            service = ServiceClient(site, context.platform, scope)
            columns = ags.list_resource_columns(service, pick.line_items_url, reference)
    with site.database.open_write_session() as session:
        acquire_advisory_lock(session, f"lti context {context.id}")
        query = sa.select(ResourceLink.lms_id, ResourceLink.assignment_id).filter_by(context_id=context.id)
        assignment_ids = {link.lms_id: link.assignment_id for link in session.execute(query)}
        new_lms_ids = columns.keys() - assignment_ids.keys()
        for lms_id in new_lms_ids:
            link = ResourceLink(context_id=context.id, lms_id=lms_id, assignment_id=pick.assignment_id)
            link.reference, link.scopes = reference, pick.scopes
            link.line_item_url, link.line_items_url = columns[lms_id], pick.line_items_url
            session.add(link)
        # An existing link may be an older activity, while the form of the new one is not saved yet.
        is_expired = clock.now() > pick.picked_at + MAX_SEARCH_INTERVAL
        if new_lms_ids or (is_expired and pick.assignment_id in assignment_ids.values()):
            session.execute(sa.delete(Pick).filter_by(assignment_id=pick.assignment_id, picked_at=pick.picked_at))
