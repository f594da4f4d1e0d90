"""The marks and policies of an assignment's students at one time, and the consequences of a change to them."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from typing import NamedTuple

import sqlalchemy as sa
from sqlalchemy.orm import Session

from exercises.notation import format_decimal
from exercises.text import Plural, Text
from grader.progress.consequences import Consequence
from grader.progress.effective_policy import EffectivePolicy
from grader.progress.exercise_progress import MARK_DECIMAL_PLACES, ExerciseProgress, compute_marks
from grader.progress.queries import ProgressIndex
from grader.storage.models.core import Assignment, ExamSession, Exercise, IssuedProblem, Override, Person


class StudentSnapshot(NamedTuple):
    """One student's marks and effective policy for an assignment."""

    label: str
    marks: float | None
    policy: EffectivePolicy
    scored_exercise_ids: set[int]
    exhausted_exercise_ids: set[int]  # with no attempt left


class ClassSnapshot(NamedTuple):
    """A class's marks and policies as plain values, which later changes to the session's objects do not affect."""

    exercise_marks: dict[int, float]  # by exercise id, without void exercises
    students: dict[int, StudentSnapshot]  # by person id, of those who have begun


def take_snapshot(session: Session, assignment: Assignment, *people: Person) -> ClassSnapshot:
    """Return a snapshot of the students who have started `assignment`, limited to `people` if any are passed."""
    return build_snapshot(assignment.exercises, load_started_progress(session, assignment, *people))


def load_started_progress(session: Session, assignment: Assignment, *people: Person) -> list[list[ExerciseProgress]]:
    """Return the progress on each exercise, for each student who has started `assignment`."""
    exercises = assignment.exercises
    exercise_ids = [exercise.id for exercise in exercises]
    started_ids = sa.union(
        sa.select(ExamSession.person_id).filter_by(assignment_id=assignment.id),
        *(sa.select(table.person_id).where(table.exercise_id.in_(exercise_ids)) for table in (IssuedProblem, Override)),
    )
    query = sa.select(Person).where(Person.role == "student", ~Person.is_test, Person.id.in_(started_ids))
    if people:
        query = query.where(Person.id.in_([person.id for person in people]))
    progress_index = ProgressIndex(session, exercises, *people)
    students = sorted(session.scalars(query), key=lambda person: person.code)
    return [[progress_index.get_progress(student, exercise) for exercise in exercises] for student in students]


def build_snapshot(exercises: Sequence[Exercise], progress_rows: Iterable[Sequence[ExerciseProgress]]) -> ClassSnapshot:
    """Build a snapshot from one row of `progress_rows` for each student, in the order of `exercises`."""
    students = {}
    for progress_row in progress_rows:
        student = progress_row[0].person
        scores = [progress.score for progress in progress_row]
        students[student.id] = StudentSnapshot(
            format_student(student),
            compute_marks(exercises, scores),
            progress_row[0].policy,
            {exercise.id for exercise, score in zip(exercises, scores, strict=True) if score is not None},
            {progress.exercise.id for progress in progress_row if progress.attempts_left == 0},
        )
    return ClassSnapshot({exercise.id: exercise.marks for exercise in exercises if not exercise.voided}, students)


def format_student(student: Person) -> str:
    """Return the student's id, followed by their name if it differs."""
    return student.code if student.name in ("", student.code) else f"{student.code} ({student.name})"


def format_marks(marks: float | None) -> str:
    """Format `marks`, or return a dash for None."""
    return "–" if marks is None else format_decimal(marks, MARK_DECIMAL_PLACES)


def format_mark_change(student_label: str, old_marks: float | None, new_marks: float | None) -> str:
    """Format one student's marks before and after a change."""
    return f"{student_label}: {format_marks(old_marks)} → {format_marks(new_marks)}"


def describe_mark_changes(details: Sequence[Text | str]) -> list[Consequence]:
    """Return a "marks_change" consequence with `details`, or an empty list if there are none."""
    message = Plural("The marks of {n} student change.", "The marks of {n} students change.", len(details))
    return [Consequence("marks_change", message, details)] if details else []


def list_mark_changes(before: ClassSnapshot, after: ClassSnapshot, *, only_lower: bool = False) -> list[Consequence]:
    """Return a consequence naming the students whose marks change, or with `only_lower` fall. Return [] if none do."""
    return describe_mark_changes(
        [
            format_mark_change(new.label, old.marks, new.marks)
            for old, new in _pair_students(before, after)
            if old.marks != new.marks and not (only_lower and (new.marks or 0) >= (old.marks or 0))
        ]
    )


def list_lost_opportunities(before: ClassSnapshot, after: ClassSnapshot, now: datetime) -> list[Consequence]:
    """Return consequences naming the students who lose their remaining time or attempts, or cannot earn added marks."""
    raised_ids = {id_ for id_, marks in after.exercise_marks.items() if marks > before.exercise_marks.get(id_, 0)}
    closed, exhausted, unreachable = [], [], []
    for old, new in _pair_students(before, after):
        if is_open(old.policy, now) and not is_open(new.policy, now):
            closed.append(new.label)
        if is_open(new.policy, now) and new.exhausted_exercise_ids - old.exhausted_exercise_ids:
            exhausted.append(new.label)
        if new.marks is not None and new.policy.has_closed(now) and raised_ids - new.scored_exercise_ids:
            unreachable.append(new.label)
    closed_message = Plural(
        "It closes at once for {n} student who has begun.",
        "It closes at once for {n} students who have begun.",
        len(closed),
    )
    exhausted_message = Plural(
        "{n} student loses their remaining attempts at an exercise.",
        "{n} students lose their remaining attempts at an exercise.",
        len(exhausted),
    )
    unreachable_message = Plural(
        "It has closed for {n} student, who cannot earn the marks that are added to the total.",
        "It has closed for {n} students, who cannot earn the marks that are added to the total.",
        len(unreachable),
    )
    consequences = [
        Consequence("work_closes", closed_message, closed),
        Consequence("attempts_exhausted", exhausted_message, exhausted),
        Consequence("marks_unreachable", unreachable_message, unreachable),
    ]
    return [consequence for consequence in consequences if consequence.details]


def is_open(policy: EffectivePolicy, now: datetime) -> bool:
    """Return whether `now` is between the opening and closing times of `policy`."""
    return policy.has_opened(now) and not policy.has_closed(now)


def _pair_students(before: ClassSnapshot, after: ClassSnapshot) -> Iterator[tuple[StudentSnapshot, StudentSnapshot]]:
    """Yield the old and the new snapshot of each student who is in both `before` and `after`."""
    return ((old, after.students[id_]) for id_, old in before.students.items() if id_ in after.students)
