"""Loading the records of `g.staff`'s course that a URL or a form identifies."""

from flask import g, request

from exercises.text import Text
from grader.common.errors import ConflictError
from grader.courses import queries
from grader.storage.models.core import Assignment, Exercise, Person
from grader.web.context import get_site


def get_person(person_id: int) -> Person:
    """Return the course's member `person_id`, or raise NotFoundError."""
    return queries.get_person(get_site(), g.staff.course, person_id)


def get_assignment(code: str) -> Assignment:
    """Return the assignment or draft with the id `code`, if `g.staff` may view it."""
    return queries.get_staff_assignment(get_site(), g.staff, code)


def list_visible_assignments() -> list[Assignment]:
    """Return the published assignments that `g.staff` may view."""
    return list(filter(g.staff.can_view_assignment, queries.list_assignments(get_site(), g.staff.course)))


def get_posted_exercise(code: str, number: int) -> Exercise:
    """Return exercise `number` of the assignment `code`, unless the posted page showed another under that number."""
    assignment = get_assignment(code)
    exercise = queries.get_exercise_by_number(assignment, number)
    if request.form.get("exercise_id", exercise.id, type=int) != exercise.id:
        message = Text(
            "The exercises of {id} were reordered after that page was opened, so nothing was changed. Reload it.",
            id=assignment.code,
        )
        raise ConflictError(message)
    return exercise
