"""Looking up a course, its people and its assignments."""

import sqlalchemy as sa
from sqlalchemy.orm import Session, contains_eager, selectinload

from exercises.errors import quote_value
from exercises.text import Text
from grader.auth.permissions import Staff
from grader.common.errors import NotFoundError
from grader.site import Site
from grader.storage.models.core import IS_ACTIVE, Assignment, Course, Exercise, IssuedProblem, Person, Role

_SELECT_PERSON = sa.select(Person).where(Person.id == sa.bindparam("id"))
_SELECT_LATEST_PROBLEM = (
    sa.select(IssuedProblem)
    .join(IssuedProblem.person)
    .join(IssuedProblem.exercise)
    .join(Exercise.assignment)
    .options(contains_eager(IssuedProblem.person))
    .options(contains_eager(IssuedProblem.exercise).contains_eager(Exercise.assignment))
    .where(Person.course_id == sa.bindparam("course_id"), Assignment.course_id == Person.course_id)
    .where(Person.role == "student", Person.code == sa.bindparam("student_id"))
    .where(Assignment.code == sa.bindparam("assignment_id"), Exercise.number == sa.bindparam("number"))
    .order_by(IssuedProblem.variant.desc())
    .limit(1)
)


def get_course_by_id(site: Site, course_id: str) -> Course:
    """Return the course `course_id`, or raise NotFoundError."""
    with site.database.open_read_session() as session:
        course = session.get(Course, course_id) if course_id.isprintable() else None
    if course is None:
        raise NotFoundError(Text("there is no course {course}", course=quote_value(course_id)))
    return course


def list_members(site: Site, course: Course, role: Role, *, include_inactive: bool = False) -> list[Person]:
    """Return the people with `role`, sorted by `code`. `include_inactive` adds withdrawn people and test students."""
    query = sa.select(Person).filter_by(course_id=course.id, role=role)
    with site.database.open_read_session() as session:
        people = session.scalars(query if include_inactive else query.where(IS_ACTIVE))
        return sorted(people, key=lambda person: person.code)  # databases differ in how they sort text


def get_student_by_id(site: Site, course: Course, student_id: str) -> Person:
    """Return the student `student_id` of `course`, or raise NotFoundError."""
    query = sa.select(Person).filter_by(course_id=course.id, role="student", code=student_id)
    with site.database.open_read_session() as session:
        student = session.scalar(query) if student_id.isprintable() else None
    if student is None:
        raise NotFoundError(Text("there is no student {id} in this course", id=quote_value(student_id)))
    return student


def find_person(site: Site, person_id: int) -> Person | None:
    """Return the person with `person_id` in any course. Every signed-in request calls this."""
    with site.database.open_read_session() as session:
        return session.scalar(_SELECT_PERSON, {"id": person_id})


def set_language(site: Site, person: Person, language: str) -> None:
    """Store the language that `person` has selected."""
    with site.database.open_write_session() as session:
        session.execute(sa.update(Person).filter_by(id=person.id).values(language=language))


def get_person(site: Site, course: Course, person_id: int) -> Person:
    """Return the person of `course` with the primary key `person_id`, or raise NotFoundError.

    URLs use the primary key, because a student id may contain a slash.
    """
    with site.database.open_read_session() as session:
        person = session.scalar(sa.select(Person).filter_by(course_id=course.id, id=person_id))
    if person is None:
        raise NotFoundError(Text("There is no such person in this course."))
    return person


def list_assignments(site: Site, course: Course, *, include_drafts: bool = False) -> list[Assignment]:
    """Return the assignments of `course` with their exercises, in order of creation."""
    with site.database.open_read_session() as session:
        return list(session.scalars(_select_assignments(course, include_drafts=include_drafts).order_by(Assignment.id)))


def find_assignment(site: Site, course: Course, code: str, *, include_drafts: bool = False) -> Assignment | None:
    """Return the assignment of `course` with the id `code`, or None."""
    query = _select_assignments(course, include_drafts=include_drafts).filter_by(code=code)
    with site.database.open_read_session() as session:
        return session.scalar(query) if code.isprintable() else None


def get_assignment_by_id(site: Site, course: Course, code: str, *, include_drafts: bool = False) -> Assignment:
    """Return the assignment of `course` with the id `code`, or raise NotFoundError."""
    assignment = find_assignment(site, course, code, include_drafts=include_drafts)
    if assignment is None:
        raise NotFoundError(Text("there is no assignment {id} in this course", id=quote_value(code)))
    return assignment


def get_staff_assignment(site: Site, staff: Staff, code: str) -> Assignment:
    """Return the assignment or draft with the id `code`, or raise ForbiddenError if `staff` may not view it."""
    assignment = get_assignment_by_id(site, staff.course, code, include_drafts=True)
    if not staff.can_view_assignment(assignment):
        staff.require_instructor()
    return assignment


def reload_assignment(session: Session, assignment: Assignment) -> Assignment:
    """Return `assignment` as the transaction of `session` sees it."""
    current = session.scalar(sa.select(Assignment).filter_by(course_id=assignment.course_id, code=assignment.code))
    if current is None or current.id != assignment.id:
        raise NotFoundError(Text("there is no assignment {id} in this course", id=quote_value(assignment.code)))
    return current


def get_exercise_by_number(assignment: Assignment, number: int) -> Exercise:
    """Return the exercise with the one-based `number`, or raise NotFoundError."""
    if not 1 <= number <= len(assignment.exercises):
        raise NotFoundError(Text("{assignment} has no exercise {number}", assignment=assignment.code, number=number))
    return assignment.exercises[number - 1]


def find_latest_problem(
    site: Site, course_id: str, assignment_id: str, student_id: str, number: int
) -> IssuedProblem | None:
    """Return the latest problem issued to `student_id` for exercise `number`, with its related rows, or None.

    It takes one query. `assignment_id` and `student_id` are codes, not primary keys.
    """
    parameters = {"course_id": course_id, "assignment_id": assignment_id, "student_id": student_id, "number": number}
    with site.database.open_read_session() as session:
        return session.scalar(_SELECT_LATEST_PROBLEM, parameters)


def _select_assignments(course: Course, *, include_drafts: bool) -> sa.Select[Assignment]:
    with_exercises = selectinload(Assignment.exercises).joinedload(Exercise.assignment)
    query = sa.select(Assignment).filter_by(course_id=course.id).options(with_exercises)
    return query if include_drafts else query.filter_by(is_draft=False)
