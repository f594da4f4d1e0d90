"""The signed reference by which an LMS's link names its assignment, and copying that assignment to a new course.

Teachers can edit a link's parameters, and students can read them. So a reference is signed, and even a valid one copies
an exam or custom problems only for an instructor of the source course.
"""

import hmac
from collections.abc import Collection
from datetime import datetime
from itertools import count
from typing import NamedTuple

import sqlalchemy as sa
from sqlalchemy.orm import Session

from exercises.text import Text
from grader.auth.permissions import ARCHIVED_MESSAGE
from grader.common import clock
from grader.common.errors import ForbiddenError, NotFoundError
from grader.courses.lifecycle import copy_assignment, list_reuse_warnings, unpublish_overdue_copies
from grader.site import Site
from grader.storage.models.core import Assignment, Course, Person
from grader.storage.models.lti import Context, Member, Platform, ResourceLink

_NO_ASSIGNMENT = Text("This link names an assignment that is not here. An instructor can choose one again in the LMS.")


class ResolvedAssignment(NamedTuple):
    """The assignment that a link opens."""

    assignment: Assignment
    notes: list[Text]  # for the instructor, when it has just been copied


def build_reference(site: Site, platform: Platform, course_id: str, code: str) -> str:
    """Return the signed reference to the assignment `code` of `course_id`."""
    signature = site.compute_hmac("lti assignment", platform.issuer, platform.client_id, course_id, code)
    return f"{course_id}~{code}~{signature}"


def generate_unused_code(code: str, used_codes: Collection[str]) -> str:
    """Return the assignment id `code`, with a numeric suffix if it is in `used_codes`."""
    candidates = (f"{code[:35]}-{number}" if number > 1 else code for number in count(1))
    return next(candidate for candidate in candidates if candidate not in used_codes)


def resolve_reference(
    site: Site, session: Session, platform: Platform, member: Member, reference: str, due: datetime | None
) -> ResolvedAssignment:
    """Return the assignment of the member's course that `reference` names, copying it from another course if needed.

    `reference` may also be a bare assignment id. `due` is the due time in the launch.
    """
    course = member.person.course
    course_id, code, *_ = reference.split("~") if "~" in reference else (course.id, reference)
    referenced = session.scalar(sa.select(Assignment).filter_by(course_id=course_id, code=code))
    if course_id == course.id and referenced:
        return ResolvedAssignment(referenced, [])
    if "~" not in reference:
        raise NotFoundError(_NO_ASSIGNMENT)
    is_signed = hmac.compare_digest(reference.encode(), build_reference(site, platform, course_id, code).encode())
    # A stored reference was verified earlier, perhaps under the client id of a previous registration.
    stored_links = sa.select(ResourceLink.id).join(Context).where(Context.platform_id == platform.id)
    if not is_signed and not session.scalar(stored_links.where(ResourceLink.reference == reference).limit(1)):
        raise NotFoundError(_NO_ASSIGNMENT)
    query = sa.select(Assignment).join(ResourceLink).filter_by(reference=reference).order_by(Assignment.id.desc())
    versions = [*session.scalars(query), *filter(None, [referenced])]  # one for each term, the latest first
    if local_version := next((version for version in versions if version.course_id == course.id), None):
        return ResolvedAssignment(local_version, [])
    if course_id == course.id or not versions:
        raise NotFoundError(_NO_ASSIGNMENT)
    if course.archived_at:
        raise ForbiddenError(ARCHIVED_MESSAGE)
    return _copy_assignment(session, _select_source_version(session, platform, member, versions), course, due)


def _select_source_version(
    session: Session, platform: Platform, member: Member, versions: list[Assignment]
) -> Assignment:
    """Return the latest version from a course that this course's instructors teach, or else the original.

    Raise ForbiddenError if it is confidential and `member` is not an instructor of its course.
    """
    instructor_subjects = sa.select(Member.subject).filter_by(context_id=member.context_id, role="instructor")
    teaching_query = (
        sa.select(Context.course_id, Member.subject)
        .select_from(Member)
        .join(Context)
        .join(Person, Person.id == Member.person_id)
        .where(Context.platform_id == platform.id, Member.role == "instructor", Member.subject.in_(instructor_subjects))
        .where(~Person.link_revoked, Person.withdrawn_at.is_(None))
    )
    teaching_pairs = {(course_id, subject) for course_id, subject in session.execute(teaching_query)}
    course_ids = {course_id for course_id, _ in teaching_pairs}
    source = next((version for version in versions if version.course_id in course_ids), versions[-1])
    is_confidential = source.rules.mode.is_timed or any(exercise.problem for exercise in source.exercises)
    if not is_confidential or (member.role == "instructor" and (source.course_id, member.subject) in teaching_pairs):
        return source
    if member.role == "student":
        raise ForbiddenError(Text("This is not ready yet: your instructor must open it first."))
    message = Text(
        "This link was copied from another course, and holds an exam or problems written for that course. "
        "Someone who is an instructor of both courses must open it first."
    )
    raise ForbiddenError(message)


def _copy_assignment(session: Session, source: Assignment, course: Course, due: datetime | None) -> ResolvedAssignment:
    """Copy `source` to `course`. If its due time has passed, it takes a future `due` or becomes a draft."""
    copy = copy_assignment(source, course, days=0)
    used_codes = set(session.scalars(sa.select(Assignment.code).filter_by(course_id=course.id)))
    copy.code = generate_unused_code(source.code, used_codes)
    rules, now = copy.rules, clock.now()
    if rules.mode.follows_lms_due and rules.due and due and rules.due <= now < due:
        copy.rules = rules.model_copy(update={"opens": None, "due": due})
    draft_notes = unpublish_overdue_copies([copy])
    if not used_codes:
        _inherit_settings(*(session.get_one(Course, course_id) for course_id in (course.id, source.course_id)))
    session.add(copy)
    session.flush()
    note = Text("This assignment has been copied from the earlier course, without its students. Check its times.")
    return ResolvedAssignment(copy, [note, *draft_notes, *list_reuse_warnings([copy])])


def _inherit_settings(course: Course, source: Course) -> None:
    """Give `course` each setting of `source` for which it still has the default."""
    for field, default in (("timezone", "UTC"), ("language", "en"), ("conventions", {})):
        if getattr(course, field) == default:
            setattr(course, field, getattr(source, field))
