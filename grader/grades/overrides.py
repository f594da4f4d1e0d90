"""Scores that staff set manually."""

import sqlalchemy as sa
from sqlalchemy.orm import Session

from exercises.errors import InputError
from exercises.notation import format_exact
from exercises.text import Text
from grader.auth.permissions import Staff
from grader.common.errors import ConflictError, NotFoundError
from grader.common.validators import validate_line
from grader.courses.members import open_course_transaction
from grader.courses.queries import reload_assignment
from grader.progress.class_snapshot import format_marks, format_student
from grader.progress.grade_sync import enqueue_grade_update
from grader.site import Site
from grader.storage.models.core import Exercise, Override, Person

MAX_REASON_LENGTH = 1000


def set_override(
    site: Site, staff: Staff, student: Person, exercise: Exercise, marks: float | None, reason: str
) -> None:
    """Set the marks of `student` for `exercise` regardless of their submissions, or remove the override if None.

    The student sees `reason`.
    """
    staff.require_write_access(allow_assistants=staff.can_view_assignment(exercise.assignment))
    with open_course_transaction(site, staff) as session:  # so that the exercise's marks cannot change meanwhile
        assignment = reload_assignment(session, exercise.assignment)
        if assignment.is_draft:
            raise ConflictError(Text("{id} is a draft, so students have no marks for it", id=assignment.code))
        if (current := session.get(Exercise, exercise.id)) is None:
            message = Text("{assignment} has no exercise {number}", assignment=assignment.code, number=exercise.number)
            raise NotFoundError(message)
        if marks is not None and not 0 <= marks <= current.marks:
            maximum = format_exact(current.marks)
            message = Text("must be between 0 and {maximum}, got {value}", maximum=maximum, value=f"{marks:g}")
            raise InputError(message, "marks")
        reason = validate_line(reason, "reason", MAX_REASON_LENGTH)
        session.add(build_override(staff, student.id, current, marks, reason))
        enqueue_grade_update(session.connection(), assignment.id, student.id)


def build_override(
    staff: Staff, person_id: int, exercise: Exercise, marks: float | None, reason: str, import_number: int | None = None
) -> Override:
    """Return an unsaved override. `import_number` identifies the import of paper marks that it belongs to."""
    return Override(
        person_id=person_id,
        exercise_id=exercise.id,
        marks=marks,
        score=None if marks is None else compute_override_score(marks, exercise.marks),
        reason=reason,
        made_by=staff.name,
        import_number=import_number,
    )


def list_overrides(session: Session, exercise: Exercise) -> dict[int, list[Override]]:
    """Return each person's overrides by person id, oldest first. The last one is active."""
    overrides: dict[int, list[Override]] = {}
    for record in session.scalars(sa.select(Override).filter_by(exercise_id=exercise.id).order_by(Override.id)):
        overrides.setdefault(record.person_id, []).append(record)
    return overrides


def rescale_overrides(session: Session, exercise: Exercise, new_maximum: float) -> list[str]:
    """Recompute each active override's score for `new_maximum`, keeping its marks, and return a line for each."""
    overrides, details = list_overrides(session, exercise), []
    for student in session.scalars(sa.select(Person).where(Person.id.in_(overrides)).order_by(Person.id)):
        record = overrides[student.id][-1]
        if record.marks is not None:
            record.score = compute_override_score(record.marks, new_maximum)
            old, new = (
                f"{format_marks(min(record.marks, maximum))}/{format_marks(maximum)}"
                for maximum in (exercise.marks, new_maximum)
            )
            details.append(f"{format_student(student)}: {old} → {new}")
    return details


def compute_override_score(marks: float, maximum: float) -> float:
    """Return `marks` as a share of `maximum`, at most 1."""
    return min(marks / maximum, 1) if maximum else 0
