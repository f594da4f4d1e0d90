"""Deleting an assignment on which no student has work, or one that holds marks from paper."""

import sqlalchemy as sa
from sqlalchemy.orm import Session

from exercises.text import Plural, Text
from grader.assignments.exercise_updates import list_started_exercise_ids
from grader.auth.permissions import Staff
from grader.common.errors import ConflictError
from grader.courses.members import open_course_transaction
from grader.courses.queries import reload_assignment
from grader.progress.class_snapshot import format_mark_change, take_snapshot
from grader.progress.consequences import Confirmation, Consequence, require_confirmation
from grader.site import Site
from grader.storage.models.core import Assignment, ExamSession, Exercise, Extension, IssuedProblem, Override, Person


def list_started_numbers(site: Site, assignment: Assignment) -> set[int]:
    """Return the numbers of the exercises that a student has opened or has a score for."""
    with site.database.open_read_session() as session:
        started_ids = list_started_exercise_ids(session, assignment)
    return {exercise.number for exercise in assignment.exercises if exercise.id in started_ids}


def preview_deletion(site: Site, staff: Staff, assignment: Assignment) -> list[Consequence]:
    """Return the consequences of `delete_assignment`, or raise the ConflictError that it would."""
    staff.require_write_access()
    with site.database.open_read_session() as session:
        return _check_deletion(session, assignment)


def delete_assignment(site: Site, staff: Staff, assignment: Assignment, confirmation: Confirmation = False) -> None:
    """Delete `assignment` with its extensions and the staff's trials.

    Raise ConflictError if a student has started it, unless it holds imported marks.
    """
    staff.require_write_access()
    exercise_ids = sa.select(Exercise.id).filter_by(assignment_id=assignment.id)
    staff_ids = sa.select(Person.id).where(Person.role != "student")
    is_imported = assignment.rules.mode.is_imported
    try:
        with open_course_transaction(site, staff) as session:
            require_confirmation(_check_deletion(session, reload_assignment(session, assignment)), confirmation)
            for table in (IssuedProblem, Override):
                statement = sa.delete(table).where(table.exercise_id.in_(exercise_ids))
                session.execute(statement if is_imported else statement.where(table.person_id.in_(staff_ids)))
            for dependent_table in (Extension, ExamSession, Exercise):
                session.execute(sa.delete(dependent_table).filter_by(assignment_id=assignment.id))
            session.execute(sa.delete(Assignment).filter_by(id=assignment.id))
    except sa.exc.IntegrityError:  # a student started it concurrently
        raise _build_started_error(assignment) from None


def _check_deletion(session: Session, assignment: Assignment) -> list[Consequence]:
    """List the imported marks that deletion would lose, or raise ConflictError if students have work on sheets."""
    if not assignment.rules.mode.is_imported:
        if list_started_exercise_ids(session, assignment):
            raise _build_started_error(assignment)
        return []
    [exercise] = assignment.exercises
    students = take_snapshot(session, assignment).students.values()
    scored = [student for student in students if exercise.id in student.scored_exercise_ids]
    details = [format_mark_change(student.label, student.marks, None) for student in scored]
    if not details:
        return []
    message = Plural(
        "The mark of {n} student is deleted for good.", "The marks of {n} students are deleted for good.", len(details)
    )
    consequences = [Consequence("marks_deleted", message, details)]
    if not assignment.has_unreleased_results:
        released = Text("These marks have been released. An LMS or another system that has received them keeps them.")
        consequences.append(Consequence("marks_released", released))
    return consequences


def _build_started_error(assignment: Assignment) -> ConflictError:
    message = Text("students have begun {id}, so it cannot be deleted; void its exercises instead", id=assignment.code)
    return ConflictError(message)
