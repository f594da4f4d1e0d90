"""The ordered log of changed grades, for the API's feed and for an LMS. An exam's are withheld until its release.

Code that may change a grade calls `enqueue_grade_update` in its own transaction, and `recompute_grades` applies it.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from datetime import datetime, timedelta

import sqlalchemy as sa
from sqlalchemy.orm import Session

from grader.common import clock
from grader.progress.exercise_progress import ExerciseProgress, compute_marks, compute_max_marks
from grader.progress.feedback_policy import is_score_visible
from grader.progress.queries import ProgressIndex
from grader.site import Site
from grader.storage.database import allocate_numbers
from grader.storage.locks import acquire_advisory_lock
from grader.storage.models.core import Assignment, Grade, GradeCheck, Person

BATCH_SIZE = 100  # for each transaction, so that students are not kept waiting for the write lock
_NEW_CHECK = sa.insert(GradeCheck)


def enqueue_grade_update(connection: sa.Connection, assignment_id: int, person_id: int | None = None) -> None:
    """Schedule the recomputation of one person's grade, or of every student's if `person_id` is None."""
    if person_id is not None:
        check = {"person_id": person_id, "assignment_id": assignment_id, "check_at": clock.now()}
        connection.execute(_NEW_CHECK, check)
        return
    students = (
        sa.select(Person.id, Assignment.id, sa.literal(clock.now(), GradeCheck.check_at.type))
        .join(Assignment, Assignment.course_id == Person.course_id)
        .where(Assignment.id == assignment_id, Person.role == "student")
    )
    connection.execute(sa.insert(GradeCheck).from_select(["person_id", "assignment_id", "check_at"], students))


def recompute_grades(
    site: Site, before_each_batch: Callable[[], None] = lambda: None, *, course_id: str | None = None
) -> None:
    """Recompute the grades whose updates are due, in `course_id` or in every course.

    It runs in the background and before changes are read, and is safe in several processes at once.
    """
    now = clock.now()
    due_checks = (
        sa.select(GradeCheck.__table__).where(GradeCheck.check_at <= now).order_by(GradeCheck.id).limit(BATCH_SIZE)
    )
    if course_id:
        assignment_ids = sa.select(Assignment.id).filter_by(course_id=course_id)
        due_checks = due_checks.where(GradeCheck.assignment_id.in_(assignment_ids))
    while True:
        with site.database.open_read_session() as session:
            if session.scalar(due_checks.limit(1)) is None:
                return
        before_each_batch()
        with site.database.throttle_writes(), site.database.open_write_session() as session:
            acquire_advisory_lock(session, "grades")
            checks = session.execute(due_checks).all()
            person_ids_by_assignment: dict[int, set[int]] = defaultdict(set)
            for check in checks:
                person_ids_by_assignment[check.assignment_id].add(check.person_id)
            session.connection().execute(sa.delete(GradeCheck).where(GradeCheck.id.in_([check.id for check in checks])))
            for assignment_id, person_ids in person_ids_by_assignment.items():
                _recompute_assignment_grades(session, session.get_one(Assignment, assignment_id), person_ids, now)


def _recompute_assignment_grades(session: Session, assignment: Assignment, person_ids: set[int], now: datetime) -> None:
    query = sa.select(Person).where(Person.id.in_(person_ids), Person.role == "student")
    # The lock blocks a concurrent erasure.
    students = session.scalars(query.with_for_update(read=True, key_share=True, of=Person)).all()
    if assignment.has_unreleased_results or not students:
        return  # the release enqueues every student again
    progress_index = ProgressIndex(session, assignment.exercises, *students)
    stored_grades = sa.select(Grade).where(Grade.assignment_id == assignment.id, Grade.person_id.in_(person_ids))
    grades = {grade.person_id: grade for grade in session.scalars(stored_grades)}
    max_marks, changed = compute_max_marks(assignment), []
    for student in students:
        progress_row = [progress_index.get_progress(student, exercise) for exercise in assignment.exercises]
        if not is_score_visible(progress_row[0], now):
            _schedule_check_after_closing(session, progress_row[0])
            continue
        marks = compute_marks(assignment.exercises, [progress.score for progress in progress_row])
        grade = grades.get(student.id) or Grade(person_id=student.id, assignment_id=assignment.id)
        if grade.marks != marks or (marks is not None and grade.out_of != max_marks):
            counted_attempts = (progress.counted_attempt for progress in progress_row)
            submitted_at = max((attempt.submitted_at for attempt in counted_attempts if attempt), default=None)
            grade.marks, grade.out_of, grade.handed_in_at, grade.changed_at = marks, max_marks, submitted_at, now
            changed.append(grade)
    _append_to_feed(session, changed)


def republish_grades(session: Session, student: Person) -> None:
    """Move the grades of `student` to the end of the feed. Call it before their id changes."""
    acquire_advisory_lock(session, "grades")
    _append_to_feed(session, session.scalars(sa.select(Grade).filter_by(person_id=student.id)).all())


def _append_to_feed(session: Session, grades: Sequence[Grade]) -> None:
    """Give `grades` the next positions in the feed."""
    with session.no_autoflush:
        for grade, position in zip(grades, allocate_numbers(session, "grades", len(grades)), strict=True):
            grade.position = position
    session.add_all(grades)


def _schedule_check_after_closing(session: Session, progress: ExerciseProgress) -> None:
    """Schedule a recomputation for a student who still has time in a released exam."""
    if closes := progress.policy.closes:
        grade_key = {"person_id": progress.person.id, "assignment_id": progress.exercise.assignment_id}
        session.add(GradeCheck(**grade_key, check_at=closes + progress.policy.grace + timedelta(seconds=1)))
