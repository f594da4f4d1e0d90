"""The sample course of `grader serve --demo`."""

from contextlib import suppress
from importlib.resources import files

from exercises.validation import parse_toml
from grader.assignments.publication import publish_set, read_course_set
from grader.auth.permissions import Staff
from grader.common.errors import ConflictError
from grader.courses.lifecycle import build_course, create_course
from grader.courses.queries import get_course_by_id, list_assignments, list_members
from grader.site import Site
from grader.storage.models.core import Person

COURSE_ID = "demo"
SET_FILE_NAMES = ("week1.toml", "week2.toml", "hw1.toml")


def ensure_demo_course(site: Site) -> tuple[Person, Person]:
    """Create the demo course if it is missing, and return its first student and its instructor."""
    with suppress(ConflictError):
        create_course(site, build_course(COURSE_ID, "Cluster analysis (demo)", "UTC"), "Demo instructor")
    course = get_course_by_id(site, COURSE_ID)
    if not list_members(site, course, "student"):
        with site.database.open_write_session() as session:
            first_number = len(list_members(site, course, "student", include_inactive=True)) + 1
            numbers = range(first_number, first_number + 3)
            session.add_all(
                Person(course_id=COURSE_ID, role="student", code=f"s{n}", name=f"Demo student {n}") for n in numbers
            )
    for name in () if list_assignments(site, course) else SET_FILE_NAMES:
        problem_set = read_course_set(site, course, parse_toml(_read_example(name)), _read_example)
        publish_set(site, Staff(course, "demo"), problem_set)
    return list_members(site, course, "student")[0], list_members(site, course, "instructor")[0]


def _read_example(name: str) -> bytes:
    return files("grader.examples").joinpath(name).read_bytes()
