"""Adding and removing a course's people, and managing their sign-in links.

A function that returns Text returns a message that describes its change.
"""

import ipaddress
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from itertools import count
from typing import Any
from urllib.parse import urlsplit

import sqlalchemy as sa
from sqlalchemy.orm import Session

from exercises.errors import quote_value
from exercises.text import Text
from grader.auth import sign_in_links
from grader.auth.permissions import Staff
from grader.common import clock
from grader.common.errors import ConflictError, NotFoundError
from grader.common.validators import validate_line
from grader.courses.queries import list_members
from grader.site import Site
from grader.spreadsheets.roster_parser import Entry, validate_entry
from grader.storage.locks import lock_course
from grader.storage.models.core import Course, Person, Role
from grader.storage.models.lti import Member

ROLE_NAMES = {"student": Text("Student"), "assistant": Text("Assistant"), "instructor": Text("Instructor")}
STAFF_ROLES: tuple[Role, ...] = ("instructor", "assistant")
LINK_COLUMNS = ("student_id", "name", "email", "link")
RANDOM_LINK_NUMBERS = range(2**20, 2**30)


@contextmanager
def open_course_transaction(site: Site, staff: Staff) -> Iterator[Session]:
    """Yield a write transaction that holds the course's lock.

    Without it, two instructors could add the same student, or each remove the other.
    """
    with site.database.open_write_session() as session:
        lock_course(session, staff.course)
        yield session


def build_person_values(staff: Staff, role: Role, entry: Entry) -> dict[str, str]:
    """Return the column values of a new person with `role` for a roster `entry`."""
    return entry._asdict() | {"course_id": staff.course.id, "role": role, "name": entry.name or entry.code}


def add_student(site: Site, staff: Staff, student_id: str, name: str, email: str = "") -> Person:
    """Add a student, or raise ConflictError if `student_id` is in use."""
    staff.require_write_access()
    entry = validate_entry(student_id, name, email)
    with open_course_transaction(site, staff) as session:
        if any(student.code == entry.code for student in _list_people(session, staff, "student")):
            raise ConflictError(Text("there is a student {id} in this course already", id=quote_value(entry.code)))
        session.add(student := Person(**build_person_values(staff, "student", entry)))
    return student


def add_staff(site: Site, staff: Staff, role: Role, name: str, email: str = "") -> Person:
    """Add a member of staff, whose id is `role` followed by a number."""
    staff.require_write_access()
    name = validate_line(name, str(Text("name")))
    with open_course_transaction(site, staff) as session:
        used_ids = {member.code for member in _list_people(session, staff, role)}
        code = next(code for number in count(1) if (code := f"{role}{number}") not in used_ids)
        session.add(member := Person(**build_person_values(staff, role, validate_entry(code, name, email))))
    return member


def list_staff_members(site: Site, course: Course) -> list[Person]:
    """Return the instructors and assistants, with those who have left the LMS's course last."""
    staff = [person for role in STAFF_ROLES for person in list_members(site, course, role, include_inactive=True)]
    return sorted(staff, key=lambda person: person.withdrawn_at is not None)


def get_staff_by_id(site: Site, course: Course, code: str) -> Person:
    """Return the instructor or assistant with the id `code`, or raise NotFoundError."""
    for member in list_staff_members(site, course):
        if member.code == code:
            return member
    raise NotFoundError(Text("there is no instructor or assistant {id} in this course", id=quote_value(code)))


def remove_staff(site: Site, staff: Staff, member: Person) -> Text:
    """Delete `member` and their trial work. The overrides that they set remain, under their name."""
    staff.require_write_access()
    if member.role == "student":
        raise NotFoundError(Text("There is no such member of staff in this course."))
    with open_course_transaction(site, staff) as session:
        other_instructors = [other for other in _list_people(session, staff, "instructor") if other.id != member.id]
        if not member.withdrawn_at and not any(map(sign_in_links.can_sign_in, other_instructors)):
            raise ConflictError(Text("A course must keep one instructor who can sign in. Add another first."))
        session.execute(sa.delete(Person).filter_by(id=member.id, course_id=staff.course.id))
    return Text("{name} was removed.", name=member.name)


def describe_status(person: Person) -> Text | None:
    """Return why `person` cannot sign in, or None if they can."""
    if person.withdrawn_at and person.role != "student":
        return Text("No longer has this role in the LMS")
    return Text("Withdrawn") if person.withdrawn_at else Text("Link revoked") if person.link_revoked else None


def find_link_url(site: Site, staff: Staff, person: Person, base_url: str) -> str | None:
    """Return the sign-in URL of `person`, or None if they cannot sign in.

    Only instructors may call it, because a link authenticates its holder as `person`.
    """
    staff.require_instructor()
    return sign_in_links.build_link_url(site, person, base_url) if sign_in_links.can_sign_in(person) else None


def create_temporary_link(site: Site, staff: Staff, student: Person, base_url: str, expires_at: datetime) -> str:
    """Return a sign-in URL for `student` that is valid until `expires_at`.

    Staff get none, because a signed-in instructor can look up permanent links.
    """
    staff.require_instructor()
    if not sign_in_links.can_sign_in(require_student(student)):
        raise ConflictError(Text("{name} is withdrawn, or their link is revoked.", name=student.name))
    return sign_in_links.build_temporary_url(site, student, base_url, expires_at)


def list_link_rows(site: Site, staff: Staff, students: list[Person], base_url: str) -> list[tuple[str, ...]]:
    """Return a row of LINK_COLUMNS for each of `students` who can sign in."""
    staff.require_instructor()
    return [(s.code, s.name, s.email, link) for s in students if (link := find_link_url(site, staff, s, base_url))]


def check_loopback_url(base_url: str) -> Text | None:
    """Return a warning if `base_url` is reachable only from the server itself."""
    host = urlsplit(base_url).hostname or ""
    try:
        address = ipaddress.ip_address(host)
        is_local = address.is_loopback or address.is_unspecified
    except ValueError:
        is_local = host.rpartition(".")[2] == "localhost"
    warning = Text(
        "Links point at {url}, a loopback address that only the server itself can open. "
        "Set GRADER_BASE_URL to the public address before you send them.",
        url=base_url,
    )
    return warning if is_local else None


def reissue_link(site: Site, staff: Staff, person: Person, number: int | None = None) -> Person:
    """Invalidate the link of `person` and its sessions, and return the updated person.

    `number` is a link number from `preview_next_link`; by default the current one is incremented.
    """
    staff.require_write_access()
    if person.withdrawn_at:
        raise ConflictError(Text("{name} is withdrawn. Reinstate them first.", name=person.name))
    return _commit_person_update(site, staff, person, link_number=number or Person.link_number + 1, link_revoked=False)


def preview_next_link(site: Site, staff: Staff, person: Person, base_url: str, nonce: str) -> tuple[int, str]:
    """Return the number and URL of a link to save before it is activated, so that a lost response locks nobody out.

    The same `nonce` gives the same link, so reloading the preview does not replace the link that was saved.
    It must be random, or the holder of a stolen link could preview its replacement.
    """
    staff.require_write_access()
    digest = site.compute_hmac("next link", sign_in_links.compute_link_token(site, person), nonce)
    number = RANDOM_LINK_NUMBERS[int(digest, 36) % len(RANDOM_LINK_NUMBERS)]
    future_person = Person(
        id=person.id, course_id=person.course_id, code=person.code, first_code=person.first_code, link_number=number
    )
    return number, sign_in_links.build_link_url(site, future_person, base_url)


def revoke_link(site: Site, staff: Staff, student: Person) -> Text:
    """Invalidate the link and sessions of `student` until the link is reissued."""
    staff.require_write_access()
    _commit_person_update(site, staff, require_student(student), link_revoked=True)
    return Text("{name} cannot sign in until you reissue their link.", name=student.name)


def withdraw_student(site: Site, staff: Staff, student: Person) -> Text:
    """Block the sign-in of `student` and remove them from the gradebook. Their work is kept."""
    staff.require_write_access()
    with site.database.open_write_session() as session:
        _update_person(session, staff, require_student(student), withdrawn_at=student.withdrawn_at or clock.now())
        # A sync reinstates only those who are `dropped`.
        session.execute(sa.update(Member).filter_by(person_id=student.id).values(dropped=False))
    return Text("{name} was withdrawn. Their work is kept.", name=student.name)


def reinstate_student(site: Site, staff: Staff, student: Person) -> Text:
    """Undo the withdrawal of `student`."""
    staff.require_write_access()
    _commit_person_update(site, staff, require_student(student), withdrawn_at=None)
    return Text("{name} is back in the course.", name=student.name)


def require_student(person: Person) -> Person:
    """Return `person` if they are a student, or raise NotFoundError."""
    if person.role != "student":
        raise NotFoundError(Text("There is no such student in this course."))
    return person


def _list_people(session: Session, staff: Staff, role: Role) -> list[Person]:
    return list(session.scalars(sa.select(Person).filter_by(course_id=staff.course.id, role=role)))


def _commit_person_update(site: Site, staff: Staff, person: Person, **values: Any) -> Person:
    with site.database.open_write_session() as session:
        return _update_person(session, staff, person, **values)


def _update_person(session: Session, staff: Staff, person: Person, **values: Any) -> Person:
    """Set the columns in `values` on `person` and return the updated row, or raise NotFoundError."""
    filters = {"id": person.id, "course_id": staff.course.id}
    session.execute(sa.update(Person).filter_by(**filters).values(values))
    if updated := session.scalar(sa.select(Person).filter_by(**filters)):
        return updated
    raise NotFoundError(Text("There is no such person in this course."))
