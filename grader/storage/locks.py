"""Locks that serialize transactions on PostgreSQL until they end. SQLite already serializes all writes."""

from zlib import crc32

import sqlalchemy as sa
from sqlalchemy.orm import Session

from grader.storage.models.core import Course, Person

_LOCK_PERSON = sa.select(Person.id).where(Person.id == sa.bindparam("person_id")).with_for_update(key_share=True)


def lock_person(connection: sa.Connection, person: Person) -> None:
    """Lock the row of `person`, to serialize changes to their work."""
    if connection.dialect.name == "postgresql":
        connection.execute(_LOCK_PERSON, {"person_id": person.id})


def lock_course(session: Session, course: Course) -> None:
    """Lock the row of `course`, to serialize changes to its members and assignments."""
    session.execute(sa.select(Course.id).filter_by(id=course.id).with_for_update(key_share=True))


def acquire_advisory_lock(session: Session, name: str) -> None:
    """Acquire the advisory lock `name`."""
    if session.get_bind().dialect.name == "postgresql":
        session.execute(sa.select(sa.func.pg_advisory_xact_lock(crc32(name.encode()))))
