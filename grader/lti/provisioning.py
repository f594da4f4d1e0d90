"""Finding the course, member and assignment of a launch, and creating each at its first launch."""

import re

import sqlalchemy as sa
from sqlalchemy.orm import Session

from exercises.text import Text
from grader.assignments.extensions import follow_lms_due
from grader.assignments.timezone_check import set_first_timezone
from grader.auth import sign_in_links
from grader.auth.permissions import ARCHIVED_MESSAGE
from grader.common.errors import ForbiddenError
from grader.common.validators import sanitize_line
from grader.courses.lifecycle import list_timezones
from grader.lti.claims import Claims
from grader.lti.course_join import select_same_contexts
from grader.lti.members import MemberDirectory, lock_context
from grader.lti.resource_links import ResolvedAssignment, resolve_reference
from grader.site import Site
from grader.storage.locks import acquire_advisory_lock
from grader.storage.models.core import Assignment, Course
from grader.storage.models.lti import Context, Member, Platform, ResourceLink

MAX_LOCALE_LENGTH = 35


def provision_user(site: Site, platform: Platform, claims: Claims) -> Member:
    """Return the member who is launching, and create their course and person if this is the first launch."""
    user = claims.user
    if claims.is_deep_linking and not user.staff_role:
        raise ForbiddenError(Text("Only the course's staff can choose an assignment."))
    if user.role is None:
        raise ForbiddenError(Text("Only the course's students and staff can open this."))
    with site.database.open_write_session() as session:
        directory = MemberDirectory(site, session, _provision_context(site, session, platform, claims), [user.subject])
        context, role = directory.context, directory.resolve_role(user) or user.role
        if context.course.archived_at and role not in directory.members[user.subject]:
            raise ForbiddenError(ARCHIVED_MESSAGE)
        member = directory.provision_launch(user, role)
        member.person.lms_language = sanitize_line(claims.presentation.locale or claims.locale, MAX_LOCALE_LENGTH)
        context.memberships_url = claims.roster.context_memberships_url or context.memberships_url
        if role == "instructor" and (timezone := claims.get_custom_parameter("timezone")) in list_timezones():
            set_first_timezone(session, context.course, timezone)
        session.flush()
        session.refresh(member)
    if not sign_in_links.can_sign_in(member.person):
        raise ForbiddenError(Text("Your access to this course has been ended. Ask your instructor."))
    if claims.is_deep_linking and role == "student":
        raise ForbiddenError(Text("You are also a learner in this course, so an instructor must approve you as staff."))
    return member


def _provision_context(site: Site, session: Session, platform: Platform, claims: Claims) -> int:
    """Return the id of the launch's context, creating it and its course at the first launch from any deployment."""
    lms_id = claims.context.id
    acquire_advisory_lock(session, f"lti course {platform.id} {lms_id}")
    # Earlier releases created a context for each deployment. Each keeps its launches until they are joined.
    order = (Context.deployment_id != claims.deployment_id, Context.id)
    query = sa.select(Context.id).filter_by(platform_id=platform.id, lms_id=lms_id).order_by(*order)
    if context_id := session.scalar(query):
        return context_id
    if session.scalar(select_same_contexts(platform, lms_id).where(Platform.id > platform.id)):
        message = Text("This activity uses an earlier registration of the grader. An instructor must add it again.")
        raise ForbiddenError(message)
    context = Context(platform_id=platform.id, deployment_id=claims.deployment_id, lms_id=lms_id, needs_timezone=True)
    context.course = _build_course(site, session, platform, claims)
    session.add(context)
    session.flush()
    return context.id


def _build_course(site: Site, session: Session, platform: Platform, claims: Claims) -> Course:
    context = claims.context
    stem = "-".join(re.findall("[a-z0-9]+", context.label.lower()))[:24].rstrip("-") or "course"
    code = ""
    while not code or session.get(Course, code) is not None:
        code = f"{stem}-{site.compute_hmac('lti course', platform.id, claims.deployment_id, context.id, code)[:6]}"
    return Course(id=code, title=sanitize_line(context.title) or sanitize_line(context.label) or code, timezone="UTC")


def resolve_resource_link(site: Site, platform: Platform, member: Member, claims: Claims) -> ResolvedAssignment | None:
    """Record the launched activity and return its assignment, or None if it opens the whole course."""
    reference = sanitize_line(claims.reference)
    if claims.link is None or not reference:
        return None
    link_key = {"context_id": member.context_id, "lms_id": claims.link.id}
    with site.database.open_write_session() as session:
        context = lock_context(session, member.context_id)
        link = session.scalar(sa.select(ResourceLink).filter_by(**link_key))
        if link and link.reference == reference:
            resolved = ResolvedAssignment(session.get_one(Assignment, link.assignment_id), [])
        else:
            alias = context.assignment_aliases.get(reference.rpartition("~")[0])
            resolved = resolve_reference(site, session, platform, member, alias or reference, claims.due)
        if not member.person.course.archived_at:
            _store_link(session, link or ResourceLink(**link_key), resolved.assignment, reference, claims)
            # A second link with no column has no date, and must not undo the one that the graded link gave.
            is_authoritative = claims.due or claims.grades.lineitem
            if is_authoritative and member.role == "student" and resolved.assignment.rules.mode.follows_lms_due:
                follow_lms_due(session, member.person, resolved.assignment, claims.due)
    return resolved


def _store_link(session: Session, link: ResourceLink, assignment: Assignment, reference: str, claims: Claims) -> None:
    """Store `link` with its `assignment`, its `reference`, and the grade service URLs and scopes in `claims`."""
    link.assignment_id, link.reference = assignment.id, reference
    # Moodle leaves the line item out once a link has two.
    link.line_item_url = claims.grades.lineitem or link.line_item_url or ""
    link.line_items_url, link.scopes = claims.grades.lineitems, sorted(claims.grades.scope)
    session.add(link)
