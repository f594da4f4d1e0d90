"""Names and Roles."""

from flask import request

from tests.support.fake_lms.names import MEMBERS_TYPE, READ_MEMBERS
from tests.support.fake_lms.paging import build_page_response
from tests.support.fake_lms.tokens import authorize_course


def list_members(lms, course, **_):
    lms.check_media_type(MEMBERS_TYPE)
    course = authorize_course(lms, course, READ_MEMBERS)
    members = [_serialize_member(lms, course, user) for user in course.roles if course.roles[user] in lms.roster_roles]
    if role := request.args.get("role"):
        members = [member for member in members if role in member["roles"]]
    context = {"id": course.id, "label": course.label, "title": course.title}
    return build_page_response(
        lms, members, MEMBERS_TYPE, lambda page: {"id": request.url, "context": context, "members": page}
    )


def _serialize_member(lms, course, user):
    status = course.statuses.get(user, "Active")
    member = {"user_id": user.sub, "roles": lms.roster_roles[course.roles[user]] + course.extra_roles.get(user, [])}
    return member | ({"status": status} if status else {}) | lms.build_user_claims(course.tool, user)
