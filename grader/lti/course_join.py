"""Joining the course that a launch created to an existing course, and reconnecting after a new registration."""

from collections import Counter

import sqlalchemy as sa
from sqlalchemy.orm import Session, aliased

from exercises.errors import quote_value
from exercises.text import Text
from grader.auth import sign_in_links
from grader.auth.permissions import Staff
from grader.common.errors import ConflictError, ForbiddenError, NotFoundError
from grader.lti.members import PLACEHOLDER_PREFIX, generate_placeholder_id
from grader.lti.resource_links import generate_unused_code
from grader.lti.student_merge import lock_courses, merge_people
from grader.progress.consequences import Confirmation, Consequence, require_confirmation
from grader.progress.grade_sync import republish_grades
from grader.site import Site
from grader.storage.models.api import Token
from grader.storage.models.core import Assignment, Course, Person
from grader.storage.models.lti import Context, Member, Platform, ResourceLink
from grader.storage.models.lti_outbox import RosterSync


def select_same_contexts(platform: Platform, lms_id: str) -> sa.Select[Context]:
    """Select the contexts of one LMS course under any registration of that LMS.

    The issuer is not enough: every self-hosted Canvas has the same one, with its own keys.
    """
    is_same_lms = (Platform.issuer == platform.issuer) & (Platform.jwks_url == platform.jwks_url)
    return sa.select(Context).join(Platform).where(is_same_lms, Context.lms_id == lms_id)


def is_awaiting_reconnection(site: Site, course: Course) -> bool:
    """Return whether `course` has no assignments, and duplicates the course of an earlier registration."""
    with site.database.open_read_session() as session:
        assignments = sa.select(Assignment.id).filter_by(course_id=course.id).limit(1)
        return not session.scalar(assignments) and bool(_list_previous_contexts(session, course))


def find_previous_instructor(site: Site, person: Person) -> Person | None:
    """Return the instructor with the LMS account of `person` in the course of an earlier registration, or None."""
    with site.database.open_read_session() as session:
        context_ids = [context.id for context in _list_previous_contexts(session, person.course)]
        account = aliased(Member)
        query = sa.select(Member).join(account, (account.subject == Member.subject) & (account.person_id == person.id))
        members = session.scalars(query.where(Member.context_id.in_(context_ids), Member.role == "instructor"))
        return next((member.person for member in members if sign_in_links.can_sign_in(member.person)), None)


def authenticate_target(site: Site, person: Person, link: str) -> Staff:
    """Return the staff of the course to join: the owner of the sign-in `link`, or else `find_previous_instructor`."""
    if link:
        return Staff.from_person(sign_in_links.authenticate_link_token(site, link.strip().rpartition("/")[2]))
    if instructor := find_previous_instructor(site, person):
        return Staff.from_person(instructor)
    raise ForbiddenError(Text("Paste your sign-in link as an instructor of the existing course."))


def join_courses(site: Site, source: Staff, target: Staff, confirmation: Confirmation) -> Text:
    """Move the LMS connection, people and assignments of `source.course` to `target.course`, and delete the former."""
    source.require_write_access()
    target.require_write_access()
    source_id, target_id = source.course.id, target.course.id
    with site.database.open_write_session() as session:
        lock_courses(session, [source_id, target_id])
        context, old_context = (_find_context(session, staff.course) for staff in (source, target))
        if not context:
            raise NotFoundError(Text("course {id} is not connected to an LMS", id=quote_value(source_id)))
        if old_context and (old_context is context or _get_identity(old_context) != _get_identity(context)):
            raise ConflictError(Text("course {id} is connected to an LMS course already", id=quote_value(target_id)))
        titles = {"source": f"{source.course.title} ({source_id})", "target": f"{target.course.title} ({target_id})"}
        summary = Text(
            "The LMS's course will open {target}, and its teachers will be instructors there. "
            "The people and work of {source} move there, and that course is deleted with its links and API tokens.",
            **titles,
        )
        consequences = [Consequence("joined", summary), *_move_assignments(session, context, target_id)]
        consequences += _move_people(site, session, source_id, target_id)
        if old_context:
            _replace_registration(session, old_context, context)
        else:
            context.course_id, context.needs_timezone = target_id, False
        session.flush()
        session.execute(sa.delete(RosterSync).filter_by(context_id=(old_context or context).id))  # makes a sync due
        session.execute(sa.delete(Token).filter_by(course_id=source_id))
        session.execute(sa.delete(Course).filter_by(id=source_id))
        require_confirmation(consequences, confirmation)
    return _describe_join(target.course)


def find_completed_join(site: Site, source_id: str, platform_id: int, lms_id: str) -> Text | None:
    """Return the result of the join that deleted the course `source_id`, or None if that course was not joined."""
    with site.database.open_read_session() as session:
        context = session.scalar(sa.select(Context).filter_by(platform_id=platform_id, lms_id=lms_id))
        return _describe_join(context.course) if context and not session.get(Course, source_id) else None


def _describe_join(target: Course) -> Text:
    return Text("The LMS's course now opens {target}.", target=f"{target.title} ({target.id})")


def _find_context(session: Session, course: Course) -> Context | None:
    return session.scalar(sa.select(Context).filter_by(course_id=course.id))


def _get_identity(context: Context) -> tuple[str, str]:
    """Return the issuer and the LMS's course id, which identify `context` across registrations."""
    return context.platform.issuer, context.lms_id


def _list_previous_contexts(session: Session, course: Course) -> list[Context]:
    """Return the older contexts of the same LMS course as `course`, except those of archived courses."""
    if not (context := _find_context(session, course)):
        return []
    query = select_same_contexts(context.platform, context.lms_id).where(Context.id < context.id)
    return [previous for previous in session.scalars(query) if not previous.course.archived_at]


def _move_assignments(session: Session, context: Context, target_id: str) -> list[Consequence]:
    """Move the assignments of the context's course, and record the aliases by which its activities find them."""
    used_codes = set(session.scalars(sa.select(Assignment.code).filter_by(course_id=target_id)))
    query = sa.select(Assignment).filter_by(course_id=context.course_id).order_by(Assignment.id)
    new_codes = {}
    for assignment in session.scalars(query).all():
        code = new_codes[assignment.code] = generate_unused_code(assignment.code, used_codes)
        used_codes.add(code)
        assignment.course_id, assignment.code = target_id, code
    aliases = context.assignment_aliases | {f"{context.course_id}~{code}": code for code in new_codes}
    context.assignment_aliases = {alias: new_codes[code] for alias, code in aliases.items() if code in new_codes}
    details = [old if old == new else f"{old} → {new}" for old, new in new_codes.items()]
    return [Consequence("assignments_moved", Text("These assignments move:"), details)] if details else []


def _move_people(site: Site, session: Session, source_id: str, target_id: str) -> list[Consequence]:
    """Merge each person into the one with their LMS account or else their student id, and move the others."""
    query = sa.select(Person, Member.subject).outerjoin(Member).order_by(Person.code)
    sources, targets = (session.execute(query.where(Person.course_id == id_)).all() for id_ in (source_id, target_id))
    by_account = {(subject, person.role): person for person, subject in targets if subject}
    by_id = {person.code.casefold(): (person, subject) for person, subject in targets if person.role == "student"}
    used_ids = {person.code.casefold() for person, _ in targets}
    asserted_ids = sa.select(Member.asserted_id).join(Person).filter_by(course_id=source_id)
    claim_counts = Counter(student_id.casefold() for student_id in session.scalars(asserted_ids))
    merged_count, new_students, new_staff, restricted_students = 0, [], [], []
    for person, subject in sources:
        is_student = person.role == "student" and not person.is_test
        match = by_account.get((subject, person.role))
        if not match and is_student and not person.code.startswith(PLACEHOLDER_PREFIX):
            holder, holder_subject = by_id.get(person.code.casefold(), (None, None))
            is_contested = (subject and holder_subject) or claim_counts[person.code.casefold()] > 1
            match = None if is_contested else holder
        if match:
            merged_count += is_student
            if is_student and _copy_restrictions(session, person, match):
                restricted_students.append(f"{match.code} {match.name}")
            merge_people(session, person, match)
            continue
        republish_grades(session, person)
        person.course_id = target_id
        if person.code.casefold() in used_ids:
            person.code = generate_placeholder_id(site, person, subject or person.code, used_ids)
        used_ids.add(person.code.casefold())
        if is_student:
            new_students.append(f"{person.code} {person.name}")
        elif person.role != "student":
            new_staff.append(person.name)
    session.flush()
    warning = Text("These students are withdrawn or have a revoked link in the LMS's course, which also applies there:")
    consequences = [
        Consequence("students_added", Text("These students match nobody there, and are added:"), new_students),
        Consequence("staff_added", Text("These staff are added:"), new_staff),
        Consequence("access_ended", warning, restricted_students),
    ]
    matched = Text("Students matched by LMS account or student id: {count}.", count=merged_count)
    return [Consequence("students_matched", matched), *(entry for entry in consequences if entry.details)]


def _copy_restrictions(session: Session, source: Person, target: Person) -> bool:
    """Copy a manual withdrawal or a link revocation from `source` to `target`, and return whether there was one."""
    account = session.get(Member, source.id)
    withdrawn_at = None if account and account.dropped else source.withdrawn_at
    target.withdrawn_at = target.withdrawn_at or withdrawn_at
    target.link_revoked |= source.link_revoked
    return bool(withdrawn_at or source.link_revoked)


def _replace_registration(session: Session, old_context: Context, context: Context) -> None:
    """Give `old_context` the registration, members and activities of `context`, and delete `context`."""
    is_replaced = ResourceLink.lms_id.in_(sa.select(ResourceLink.lms_id).filter_by(context_id=context.id))
    session.execute(sa.delete(ResourceLink).filter_by(context_id=old_context.id).where(is_replaced))
    for model in (Member, ResourceLink):
        session.execute(sa.update(model).filter_by(context_id=context.id).values(context_id=old_context.id))
    session.delete(context)
    session.flush()
    old_context.assignment_aliases = old_context.assignment_aliases | context.assignment_aliases
    for field in ("platform_id", "deployment_id", "memberships_url"):
        setattr(old_context, field, getattr(context, field))
