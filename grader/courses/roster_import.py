"""Importing a roster, which adds and updates students and never removes any."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

import sqlalchemy as sa
from sqlalchemy.orm import Session

from exercises.errors import InputError, quote_value
from exercises.text import Plural, Text
from grader.auth.permissions import Staff
from grader.courses.members import build_person_values, open_course_transaction
from grader.site import Site
from grader.spreadsheets.roster_parser import Entry
from grader.storage.models.core import Person


@dataclass
class RosterChanges:
    """The differences between a roster file and the course."""

    added: list[Entry] = field(default_factory=list)
    updated: list[tuple[Person, dict[str, str]]] = field(default_factory=list)
    unchanged: int = 0
    absent: list[Person] = field(default_factory=list)  # in the course, but not in the file
    withdrawn: list[Person] = field(default_factory=list)  # in the file, and still withdrawn

    @property
    def summary(self) -> Text:
        counts = {"added": len(self.added), "updated": len(self.updated), "unchanged": self.unchanged}
        return Text("Added: {added}. Updated: {updated}. Unchanged: {unchanged}.", **counts)


def preview_roster(site: Site, staff: Staff, roster: Sequence[Entry]) -> RosterChanges:
    """Return the changes that importing `roster` would make."""
    staff.require_write_access()
    with site.database.open_read_session() as session:
        return _compute_changes(session, staff, roster)


def import_roster(site: Site, staff: Staff, roster: Sequence[Entry]) -> RosterChanges:
    """Add and update the students of `roster`, and return the changes."""
    staff.require_write_access()
    with open_course_transaction(site, staff) as session:
        changes = _compute_changes(session, staff, roster)
        if changes.added:
            rows = [build_person_values(staff, "student", entry) for entry in changes.added]
            session.execute(sa.insert(Person), rows)
        if changes.updated:
            session.execute(sa.update(Person), [{"id": person.id, **values} for person, values in changes.updated])
    return changes


def list_warnings(changes: RosterChanges) -> list[tuple[Text, Sequence[Person]]]:
    """Return a warning, with the students concerned, for absent and for withdrawn students."""
    absent = Plural(
        "{n} student is in the course but not in the file, and stays in the course:",
        "{n} students are in the course but not in the file, and stay in the course:",
        len(changes.absent),
    )
    withdrawn = Plural(
        "{n} student in the file was withdrawn, and stays so until you reinstate them:",
        "{n} students in the file were withdrawn, and stay so until you reinstate them:",
        len(changes.withdrawn),
    )
    return [(text, people) for text, people in ((absent, changes.absent), (withdrawn, changes.withdrawn)) if people]


def _compute_changes(session: Session, staff: Staff, roster: Sequence[Entry]) -> RosterChanges:
    """Compare `roster` with the course's students without writing, or raise InputError for a reformatted id."""
    students = session.scalars(sa.select(Person).filter_by(course_id=staff.course.id, role="student"))
    unlisted, changes = {student.code: student for student in students}, RosterChanges()
    for entry in roster:
        if not (student := unlisted.pop(entry.code, None)):
            changes.added.append(entry)
            continue
        if values := {key: text for key, text in entry._asdict().items() if text and text != getattr(student, key)}:
            changes.updated.append((student, values))
        else:
            changes.unchanged += 1
        if student.withdrawn_at:
            changes.withdrawn.append(student)
    _reject_reformatted_ids(changes.added, list(unlisted.values()))
    changes.absent = [student for _, student in sorted(unlisted.items()) if not student.withdrawn_at]
    return changes


def _reject_reformatted_ids(added: list[Entry], unlisted: list[Person]) -> None:
    """Raise InputError if an added id is a stored one in another format.

    Excel drops leading zeros when it saves a CSV file, which would duplicate the whole class.
    """

    def build_match_key(record: Entry | Person) -> tuple[str, str]:
        """Return the case-folded id of `record` without spaces, hyphens or leading zeros, and its name."""
        return re.sub(r"[\s-]", "", record.code).lstrip("0").casefold(), record.name

    by_match_key = {build_match_key(student): student for student in unlisted}
    by_folded_id = {student.code.casefold(): student for student in unlisted}
    for entry in added:
        if student := by_match_key.get(build_match_key(entry)) or by_folded_id.get(entry.code.casefold()):
            values = {"name": quote_value(entry.name), "new": quote_value(entry.code), "old": quote_value(student.code)}
            raise InputError(
                Text(
                    "{name} has the id {new} here but {old} in the course; write the ids as the course has them",
                    **values,
                )
            )
