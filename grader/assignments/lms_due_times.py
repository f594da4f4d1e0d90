"""Reconciling the due times that an LMS reports at launches with those that staff set. The latest change wins."""

from datetime import datetime

import sqlalchemy as sa
from sqlalchemy.orm import Session

from exercises.text import Plural
from grader.common import clock
from grader.problem_sets.assignment_policy import AssignmentPolicy
from grader.progress.class_snapshot import format_student
from grader.progress.consequences import Consequence
from grader.progress.lms_links import list_linked_assignment_ids
from grader.storage.models.core import IS_ACTIVE, Assignment, Extension, Person
from grader.storage.models.lti_outbox import SupersededDueTime


def is_superseded(session: Session, assignment: Assignment, lms_due: datetime) -> bool:
    """Return whether staff changed the due time of `assignment` after the LMS had `lms_due`."""
    return session.get(SupersededDueTime, {"assignment_id": assignment.id, "due": lms_due}) is not None


def supersede_lms_due_times(
    session: Session, assignment: Assignment, rules: AssignmentPolicy, zone: str
) -> list[Consequence]:
    """Record every known LMS due time as superseded and clear it, if `rules` change the due time of `assignment`.

    Return the students who lose a later due time that only the LMS gave them. `assignment` still has its old rules.
    """
    old_due, new_due = assignment.rules.due, rules.due
    if old_due == new_due or assignment.id not in list_linked_assignment_ids(session, assignment.course_id):
        return []
    has_lms_due = (Extension.assignment_id == assignment.id) & Extension.lms_due.is_not(None)
    for due in {old_due, *session.scalars(sa.select(Extension.lms_due).where(has_lms_due).distinct())} - {None}:
        session.merge(SupersededDueTime(assignment_id=assignment.id, due=due))
    query = sa.select(Person, Extension.lms_due).join(Extension).where(has_lms_due, IS_ACTIVE).order_by(Person.code)
    details = [
        f"{format_student(student)}: {clock.format_time(lms_due, zone)}"
        for student, lms_due in session.execute(query)
        if new_due and lms_due and lms_due != old_due and lms_due > new_due
    ]
    session.execute(sa.update(Extension).where(has_lms_due).values(lms_due=None))
    message = Plural(
        "{n} student has a later due time in the LMS, which this replaces. An extension here can restore it.",
        "{n} students have a later due time in the LMS, which this replaces. An extension here can restore it.",
        len(details),
    )
    return [Consequence("lms_due_replaced", message, details)] if details else []
