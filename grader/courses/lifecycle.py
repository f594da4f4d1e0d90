"""Creating, changing, archiving and copying a course."""

import secrets
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from typing import Any, NamedTuple
from zoneinfo import available_timezones

import sqlalchemy as sa
from sqlalchemy.orm import Session

from exercises.errors import InputError, build_unknown_name_error, quote_value
from exercises.generation import CUSTOM_DATA_FIELDS
from exercises.languages import LANGUAGES
from exercises.text import Text, format_list
from exercises.validation import validate_model
from grader.auth.permissions import Staff
from grader.common import clock
from grader.common.errors import ConflictError
from grader.common.validators import validate_id, validate_line
from grader.courses.queries import list_assignments, list_members
from grader.problem_sets.assignment_policy import AssignmentPolicy
from grader.problem_sets.conventions import validate_conventions
from grader.site import Site
from grader.storage.models.core import IS_ACTIVE, Assignment, Course, Exercise, Person

list_timezones = cache(available_timezones)  # it opens some 600 files
MAX_SHIFT_DAYS = 3660
ROOM_CODE_ALPHABET = "ACDEFHJKMNPRTUVWXY3479"  # no two are easily confused on a whiteboard
ROOM_CODE_LENGTH = 6


class CourseCopy(NamedTuple):
    """The staff of a copied course, and notes for its instructor."""

    staff: list[Person]
    notes: list[Text]


def validate_timezone(name: str) -> str:
    """Return `name` if it is an IANA time zone, or raise InputError."""
    if name not in list_timezones():
        raise build_unknown_name_error(Text("time zone"), name, sorted(list_timezones()))
    return name


def build_course(
    course_id: str, title: str, timezone: str, language: str = "en", conventions: Mapping[str, Any] | None = None
) -> Course:
    """Return a validated course that is not stored yet."""
    validate_timezone(timezone)
    if language not in LANGUAGES:
        raise build_unknown_name_error(Text("language"), language, LANGUAGES)
    conventions = dict(conventions or {})
    validate_conventions(conventions)
    title = validate_line(title or course_id, "title")
    return Course(id=validate_id(course_id), title=title, timezone=timezone, language=language, conventions=conventions)


def create_course(site: Site, course: Course, instructor_name: str = "") -> Person:
    """Store `course`, and return its first instructor."""
    name = validate_line(instructor_name or str(Text("Instructor")), "name")
    instructor = Person(course=course, role="instructor", code="instructor", name=name)
    with insert_course(site, course) as session:
        session.add(instructor)
    return instructor


@contextmanager
def insert_course(site: Site, course: Course) -> Iterator[Session]:
    """Insert `course`, and yield the transaction so that its other rows commit with it."""
    try:
        with site.database.open_write_session() as session:
            session.add(course)
            session.flush()
            yield session
    except sa.exc.IntegrityError:
        raise ConflictError(Text("there is a course {course} already", course=quote_value(course.id))) from None


def list_course_sizes(site: Site) -> list[tuple[Course, int]]:
    """Return every course with its student count. Only the command line may list other courses."""
    is_enrolled = sa.and_(Person.course_id == Course.id, Person.role == "student", IS_ACTIVE)
    query = sa.select(Course, sa.select(sa.func.count()).where(is_enrolled).scalar_subquery())
    with site.database.open_read_session() as session:
        return sorted(((course, count) for course, count in session.execute(query)), key=lambda row: row[0].id)


def update_course(site: Site, staff: Staff, title: str, timezone: str, conventions: Mapping[str, Any]) -> list[Text]:
    """Set the title, time zone and conventions, and return notes for the instructor."""
    staff.require_write_access()
    old_settings = staff.course
    new_settings = build_course(old_settings.id, title, timezone, old_settings.language, conventions)
    with site.database.open_write_session() as session:
        values = {field: getattr(new_settings, field) for field in ("title", "timezone", "conventions")}
        session.execute(sa.update(Course).filter_by(id=old_settings.id).values(values))
    notes, assignments = [], list_assignments(site, old_settings)
    if new_settings.timezone != old_settings.timezone and any(a.rules.opens or a.rules.due for a in assignments):
        notes.append(Text("Deadlines stay at the same moments, which read differently in the new zone. Check them."))
    if new_settings.conventions != old_settings.conventions and assignments:
        notes.append(Text("Assignments already published keep the conventions that they have."))
    return notes


def set_archived(site: Site, staff: Staff, is_archived: bool) -> None:
    """Archive or reopen the course. An archived course is read-only."""
    staff.require_instructor()
    archived_at = (staff.course.archived_at or clock.now()) if is_archived else None
    with site.database.open_write_session() as session:
        session.execute(sa.update(Course).filter_by(id=staff.course.id).values(archived_at=archived_at))


def copy_course(site: Site, staff: Staff, new_id: str, days: int, title: str = "") -> CourseCopy:
    """Copy the course's staff and assignments, with dates shifted by `days`.

    Problems and links derive from the course id, so all are new.
    """
    staff.require_instructor()
    if abs(days) > MAX_SHIFT_DAYS:
        message = Text("must be between -{limit} and {limit}, got {days}", limit=MAX_SHIFT_DAYS, days=days)
        raise InputError(message, "days")
    source = staff.course
    course = build_course(new_id, title or source.title, source.timezone, source.language, source.conventions)
    members = list_members(site, source, "instructor") + list_members(site, source, "assistant")
    people = [_copy_row(person, ("role", "code", "name", "email", "link_revoked"), course=course) for person in members]
    originals = list_assignments(site, source, include_drafts=True)
    assignments = [copy_assignment(original, course, days) for original in originals]
    notes = [*unpublish_overdue_copies(assignments), *list_reuse_warnings(assignments)]
    with insert_course(site, course) as session:
        session.add_all([*people, *assignments])
    return CourseCopy(people, notes)


def unpublish_overdue_copies(assignments: list[Assignment]) -> list[Text]:
    """Make a draft of each copy that is already due: new students would miss it, and could see its solutions."""
    overdue = [a for a in assignments if a.rules.due and a.rules.due <= clock.now()]
    for assignment in overdue:
        assignment.is_draft = True
    codes = format_list(assignment.code for assignment in overdue)
    return [Text("These are drafts, because their due times have passed: {ids}.", ids=codes)] if overdue else []


def copy_assignment(assignment: Assignment, course: Course, days: int) -> Assignment:
    """Return an unsaved copy of `assignment` for `course`, with dates shifted by `days`."""
    rules = assignment.rules.model_dump()
    for field in ("opens", "due"):
        rules[field] = rules[field] and clock.add_local_days(rules[field], days, course.timezone)
    if rules["room_code"]:  # the source course's students know it
        rules["room_code"] = "".join(secrets.choice(ROOM_CODE_ALPHABET) for _ in range(ROOM_CODE_LENGTH))
    fields = ("number", "code", "marks", "kind", "preset", "settings", "problem", "voided")
    exercises = [_copy_row(exercise, fields) for exercise in assignment.exercises]
    overrides = {"course_id": course.id, "rules": validate_model(AssignmentPolicy, rules), "exercises": exercises}
    return _copy_row(assignment, ("code", "title", "is_draft", "conventions"), **overrides)


def _copy_row[R: (Person, Assignment, Exercise)](row: R, fields: tuple[str, ...], **overrides: Any) -> R:
    """Return an unsaved row of the type of `row`, with its values of `fields` and with `overrides`."""
    return type(row)(**{field: getattr(row, field) for field in fields}, **overrides)


def list_reuse_warnings(assignments: list[Assignment]) -> list[Text]:
    """Return warnings about copied `assignments` that reuse custom content, or that have a new room code."""
    notes = []
    if ids := [a.code for a in assignments if any(map(_has_custom_content, a.exercises))]:
        notes.append(
            Text("Your own problems, data or questions are the same as before, in {ids}.", ids=format_list(ids))
        )
    if ids := [a.code for a in assignments if a.rules.room_code]:
        notes.append(Text("The room code is new in {ids}. Each exam's page shows its code.", ids=format_list(ids)))
    return notes


def _has_custom_content(exercise: Exercise) -> bool:
    """Return whether `exercise` has a given problem, data or questions, which a new seed does not change."""
    return bool(exercise.problem) or any(map((exercise.settings or {}).get, (*CUSTOM_DATA_FIELDS, "questions")))
