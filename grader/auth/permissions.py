"""The permissions of a course's staff."""

from typing import NamedTuple

from exercises.text import Text
from grader.common.errors import ForbiddenError
from grader.storage.models.core import Assignment, Course, Person

ARCHIVED_MESSAGE = Text("This course is archived, so nothing in it can change.")


class Staff(NamedTuple):
    """An instructor or assistant. The command line and API tokens act as instructors."""

    course: Course
    name: str  # recorded in the audit log
    is_instructor: bool = True

    @staticmethod
    def from_person(person: Person) -> Staff:
        """Return the permissions of `person`, or raise ForbiddenError for a student."""
        if person.role == "student":
            raise ForbiddenError(Text("This page is for the course's staff."))
        return Staff(person.course, person.name, person.role == "instructor")

    def can_view_assignment(self, assignment: Assignment) -> bool:
        """Return whether `assignment` is visible. Unreleased exams and imported marks are hidden from assistants."""
        return assignment.course_id == self.course.id and (self.is_instructor or not assignment.has_unreleased_results)

    def require_instructor(self) -> None:
        """Raise ForbiddenError for an assistant."""
        if not self.is_instructor:
            raise ForbiddenError(Text("Only an instructor can do this."))

    def require_write_access(self, *, allow_assistants: bool = False) -> None:
        """Raise ForbiddenError in an archived course, or for an assistant unless `allow_assistants`.

        Every service function that changes a course calls this first.
        """
        if not allow_assistants:
            self.require_instructor()
        if self.course.archived_at:
            raise ForbiddenError(ARCHIVED_MESSAGE)
