"""Comparing a class's marks and deadlines under two marking schemes, without writing."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from sqlalchemy.orm import Session

from grader.common import clock
from grader.grades.overrides import compute_override_score
from grader.problem_sets.assignment_policy import AssignmentPolicy
from grader.progress import class_snapshot
from grader.progress.consequences import Consequence
from grader.progress.exercise_progress import ExerciseProgress
from grader.storage.models.core import Assignment, Exercise, Extension, Override


class ExerciseWeight(NamedTuple):
    """The part that one exercise has in an assignment's total."""

    id: int  # negative for an exercise that is not stored yet
    marks: float
    voided: bool


class MarkingScheme(NamedTuple):
    """The values of an assignment that its students' marks and deadlines depend on."""

    rules: AssignmentPolicy
    weights: list[ExerciseWeight]


class ClassComparison(NamedTuple):
    """The effects on a class of replacing the stored marking scheme with a proposed one."""

    schemes: tuple[MarkingScheme, MarkingScheme]  # stored and proposed
    started_count: int
    mark_changes: list[Consequence]
    lost_opportunities: list[Consequence]


def get_marking_scheme(assignment: Assignment) -> MarkingScheme:
    """Return the stored marking scheme of `assignment`."""
    weights = [ExerciseWeight(exercise.id, exercise.marks, exercise.voided) for exercise in assignment.exercises]
    return MarkingScheme(assignment.rules, weights)


def compare_class(
    session: Session, assignment: Assignment, proposed: MarkingScheme, previous: ClassComparison | None = None
) -> ClassComparison:
    """Compare the stored scheme with `proposed`, or return `previous` if it compared the same two schemes.

    It takes time in proportion to the class. Call it before the write transaction, and again inside with that result.
    Work that is submitted between the two calls is treated as submitted after the change.
    """
    schemes = get_marking_scheme(assignment), proposed
    if previous and previous.schemes == schemes:
        return previous
    progress_rows = class_snapshot.load_started_progress(session, assignment)
    exercises = [Exercise(**weight._asdict()) for weight in proposed.weights]  # never added to the session
    projected = ([_project_progress(row, exercise, proposed.rules) for exercise in exercises] for row in progress_rows)
    before = class_snapshot.build_snapshot(assignment.exercises, progress_rows)
    after = class_snapshot.build_snapshot(exercises, projected)
    losses = class_snapshot.list_lost_opportunities(before, after, clock.now())
    return ClassComparison(schemes, len(progress_rows), class_snapshot.list_mark_changes(before, after), losses)


def _project_progress(
    progress_row: Sequence[ExerciseProgress], exercise: Exercise, rules: AssignmentPolicy
) -> ExerciseProgress:
    """Return the progress that the student of `progress_row` would have on `exercise` under `rules`."""
    stored = next((progress for progress in progress_row if progress.exercise.id == exercise.id), None)
    extension = progress_row[0].extension
    if extension and rules.due != progress_row[0].rules.due:  # which supersedes `lms_due`
        extension = Extension(
            due=extension.due, extra_minutes=extension.extra_minutes, extra_attempts=extension.extra_attempts
        )
    if stored is None:
        return replace(progress_row[0], exercise=exercise, rules=rules, extension=extension, attempts=(), override=None)
    override = stored.override
    if override and override.marks is not None and exercise.marks != stored.exercise.marks:
        override = Override(score=compute_override_score(override.marks, exercise.marks))
    return replace(stored, exercise=exercise, rules=rules, extension=extension, override=override)
