"""The history of overrides and regrades of one student's scores."""

from datetime import datetime
from typing import NamedTuple

import sqlalchemy as sa

from exercises.marking.result import format_percent
from exercises.text import Text
from grader.progress.class_snapshot import format_marks
from grader.site import Site
from grader.storage.models.core import Override, Person, Regrade, Submission


class AuditEntry(NamedTuple):
    """One change that staff made to a score."""

    timestamp: datetime
    exercise_id: int
    author: str
    description: Text
    reason: str


def load_audit_log(site: Site, student: Person) -> list[AuditEntry]:
    """Return the overrides and regrades of `student`, oldest first."""
    regrade_query = sa.select(Regrade, Submission.exercise_id, Submission.attempt).join(Submission)
    entries = []
    with site.database.open_read_session() as session:
        for override in session.scalars(sa.select(Override).filter_by(person_id=student.id).order_by(Override.id)):
            if override.marks is None:
                text = Text("Override taken back")
            else:
                text = Text("Marks set to {marks}", marks=format_marks(override.marks))
            entries.append(AuditEntry(override.made_at, override.exercise_id, override.made_by, text, override.reason))
        for regrade, exercise_id, attempt in session.execute(regrade_query.where(Submission.person_id == student.id)):
            old_score = format_percent(regrade.old_score)
            text = Text("Attempt {number} regraded from {score}", number=attempt, score=old_score)
            entries.append(AuditEntry(regrade.made_at, exercise_id, regrade.made_by, text, regrade.reason))
    return sorted(entries, key=lambda entry: entry.timestamp)
