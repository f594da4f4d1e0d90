"""A user as an LMS describes them, in a launch or a roster."""

from collections.abc import Collection
from typing import NamedTuple

from grader.common.validators import sanitize_line
from grader.spreadsheets.person_columns import MAX_ID_LENGTH
from grader.storage.models.core import Role

_MEMBERSHIP = "http://purl.imsglobal.org/vocab/lis/v2/membership"
_TEST_USER = "http://purl.imsglobal.org/vocab/lti/system/person#TestUser"
_LEARNER_ROLES = (f"{_MEMBERSHIP}#Learner", "Learner")
# The first match applies: Canvas sends Instructor for an assistant too. Institution roles grant nothing.
_STAFF_ROLES: dict[str, Role] = {
    f"{_MEMBERSHIP}/Instructor#TeachingAssistant": "assistant",
    f"{_MEMBERSHIP}#Instructor": "instructor",
    "Instructor": "instructor",
    f"{_MEMBERSHIP}#ContentDeveloper": "assistant",
    "ContentDeveloper": "assistant",
}


class User(NamedTuple):
    """The claims about one user. An empty field was not sent, and leaves the stored value unchanged."""

    subject: str
    roles: Collection[str]
    name: str = ""
    email: str = ""
    sourced_id: str = ""

    @property
    def staff_role(self) -> Role | None:
        """The staff role that the LMS's `roles` map to, or None."""
        return next((role for name, role in _STAFF_ROLES.items() if name in self.roles), None)

    @property
    def is_learner(self) -> bool:
        return any(name in self.roles for name in _LEARNER_ROLES)

    @property
    def role(self) -> Role | None:
        """Their role without an instructor's approval. None for an observer, and for a user outside the course."""
        return "student" if self.is_learner else self.staff_role

    @property
    def student_id(self) -> str:
        """The student id from `sourced_id`, or "" for a non-learner, a test user, or an LMS that has none.

        Canvas then sends the variable `$Person.sourcedId` unexpanded.
        """
        student_id = sanitize_line(self.sourced_id, MAX_ID_LENGTH)
        return student_id if self.is_learner and not self.is_test and not student_id.startswith("$") else ""

    @property
    def is_test(self) -> bool:
        """Whether the LMS's `roles` include TestUser, as for Canvas's Student View."""
        return _TEST_USER in self.roles

    @property
    def is_administrator(self) -> bool:
        return any(name.endswith("#Administrator") for name in self.roles)
