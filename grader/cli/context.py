"""The site and course that a command acts on."""

from grader.auth.permissions import Staff
from grader.courses.queries import get_course_by_id
from grader.grades.audit_messages import THE_INSTRUCTOR
from grader.site import Site


def load_course_context(course_id: str) -> tuple[Site, Staff]:
    """Return the site, and the permissions of an instructor of `course_id`.

    Anyone who can run commands on the server acts as an instructor.
    """
    site = Site()
    return site, Staff(get_course_by_id(site, course_id), THE_INSTRUCTOR.template)
