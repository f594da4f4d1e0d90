"""An instructor's approval of a learner whom the LMS also gives a staff role, such as Open edX's forum moderators."""

from typing import cast

import sqlalchemy as sa
from sqlalchemy.orm import aliased

from exercises.errors import quote_value
from exercises.text import Text
from grader.auth.permissions import Staff
from grader.common.errors import NotFoundError
from grader.lti.members import MemberDirectory
from grader.lti.users import User
from grader.site import Site
from grader.storage.models.core import IS_ACTIVE, Person, Role
from grader.storage.models.lti import Member


def list_staff_requests(site: Site, staff: Staff) -> list[tuple[Person, Role]]:
    """Return each student who waits for approval, with the staff role that the LMS gives them."""
    approved = aliased(Member)
    is_approved = sa.exists().where(
        (approved.context_id == Member.context_id) & (approved.subject == Member.subject),
        (approved.role == Member.requested_role) & approved.is_approved,
    )
    query = sa.select(Person, Member.requested_role).join_from(Person, Member).order_by(Person.code)
    query = query.where(Person.course_id == staff.course.id, IS_ACTIVE, Member.requested_role != "", ~is_approved)
    with site.database.open_read_session() as session:
        return [(person, cast("Role", role)) for person, role in session.execute(query)]


def approve_staff(site: Site, staff: Staff, student: Person, role: Role) -> Text:
    """Let `student` launch in `role`, which must be the role that the LMS asserts for them."""
    staff.require_write_access()
    if (student.id, role) not in [(person.id, requested) for person, requested in list_staff_requests(site, staff)]:
        values = {"id": quote_value(student.code), "role": quote_value(role)}
        raise NotFoundError(Text("student {id} is not waiting for approval as {role}", **values))
    with site.database.open_write_session() as session:
        member = session.get_one(Member, student.id)
        directory = MemberDirectory(site, session, member.context_id, [member.subject])
        directory.provision_member(User(member.subject, (), student.name, student.email), role).is_approved = True
    return Text("{name} is staff from their next launch.", name=student.name)
