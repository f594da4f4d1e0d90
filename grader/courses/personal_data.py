"""Exporting and erasing all the data that is stored about one student."""

import json
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from exercises.text import Text
from grader.auth.permissions import Staff
from grader.common import clock
from grader.courses.members import require_student
from grader.courses.queries import list_assignments
from grader.site import Site
from grader.storage.models import METADATA
from grader.storage.models.core import Person
from grader.storage.purging import run_pending_purge, schedule_purge


def export_student(site: Site, staff: Staff, student: Person) -> bytes:
    """Return every row about `student` as JSON. It needs an instructor: it can hold an unreleased exam."""
    staff.require_instructor()
    data: dict[str, Any] = {"course": staff.course.id, "exported_at": clock.now()}
    with site.database.open_read_session() as session:
        for table, condition in _build_student_filters(staff, require_student(student)).items():
            rows = session.execute(sa.select(table).where(condition).order_by(*table.primary_key))
            data[table.name] = list(map(dict, rows.mappings()))
    data["student"] = next(iter(data.pop(Person.__tablename__)), None)
    # Not about the student, but it says what `assignment_id` and `exercise_id` stand for.
    data["assignments"] = [
        {
            "id": assignment.id,
            "code": assignment.code,
            "title": assignment.title,
            "exercises": [{"id": e.id, "number": e.number, "marks": e.marks} for e in assignment.exercises],
        }
        for assignment in list_assignments(site, staff.course)
    ]
    text = json.dumps(data, ensure_ascii=False, indent=2, default=datetime.isoformat) + "\n"
    return text.encode(errors="backslashreplace")  # escapes a lone surrogate as JSON does


def erase_student(site: Site, staff: Staff, student: Person) -> Text:
    """Delete `student`, whose other rows cascade, and purge their bytes from SQLite's files."""
    staff.require_write_access()
    with site.database.open_write_session() as session:
        session.execute(sa.delete(Person).filter_by(id=require_student(student).id, course_id=staff.course.id))
        schedule_purge(site.database, session)
    if not run_pending_purge(site.database):
        return Text(
            "The student and all their work were erased, but the database is busy or its disk is full, "
            "so its files still hold copies. The running service retries until they are removed."
        )
    return Text("The student and all their work were erased.")


def _build_student_filters(staff: Staff, student: Person) -> dict[sa.Table, sa.ColumnElement[bool]]:
    """Return, for each table, a condition for the rows whose foreign keys lead to `student`."""
    people = METADATA.tables[Person.__tablename__]
    filters = {people: sa.and_(people.c.id == student.id, people.c.course_id == staff.course.id)}
    for table in METADATA.sorted_tables:
        conditions = [
            foreign_key.parent.in_(sa.select(foreign_key.column).where(filters[foreign_key.column.table]))
            for foreign_key in table.foreign_keys
            if foreign_key.column.table in filters
        ]
        if conditions:
            filters[table] = sa.or_(*conditions)
    return filters
