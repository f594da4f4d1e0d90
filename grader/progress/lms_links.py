"""Queries for the assignments that have an activity in an LMS."""

import sqlalchemy as sa
from sqlalchemy.orm import Session

from grader.storage.models.core import Assignment
from grader.storage.models.lti import Context, ResourceLink
from grader.storage.models.lti_outbox import Pick


def list_linked_assignment_ids(session: Session, course_id: str, *link_filters: sa.ColumnElement[bool]) -> set[int]:
    """Return the ids of the assignments that were picked in the LMS, or have a link that meets `link_filters`."""
    has_link = sa.exists().where(ResourceLink.assignment_id == Assignment.id, *link_filters)
    has_pick = sa.exists().where(Pick.assignment_id == Assignment.id)
    query = sa.select(Assignment.id).join(Context, Context.course_id == Assignment.course_id)
    return set(session.scalars(query.where(Assignment.course_id == course_id, has_link | has_pick)))


def list_graded_assignment_ids(session: Session, course_id: str) -> set[int]:
    """Return the ids of the assignments that have a gradebook column in the LMS, or were picked with one."""
    return list_linked_assignment_ids(session, course_id, ResourceLink.line_item_url != "")
