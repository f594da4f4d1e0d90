"""Updating an assignment's exercises from a set, keeping work, voids and overrides with their exercise."""

from collections.abc import Sequence
from itertools import count

import sqlalchemy as sa
from sqlalchemy.orm import Session

from exercises.text import Text
from grader.assignments.exercise_matching import Matching, match_exercises
from grader.common import clock
from grader.common.errors import ConflictError
from grader.grades.overrides import rescale_overrides
from grader.problem_sets.set_file import CONTENT_FIELDS, ExerciseEntry
from grader.progress.class_snapshot import format_marks
from grader.progress.consequences import Consequence
from grader.progress.key_exposure import is_open_to_anyone
from grader.storage.models.api import Token
from grader.storage.models.core import Assignment, Course, Exercise, IssuedProblem, Override, Person


def list_started_exercise_ids(session: Session, assignment: Assignment) -> set[int]:
    """Return the ids of the exercises that a student has opened or has a score for."""
    has_work = (
        sa.select(table.id).join(Person).where(table.exercise_id == Exercise.id, Person.role == "student").exists()
        for table in (IssuedProblem, Override)
    )
    return set(session.scalars(sa.select(Exercise.id).filter_by(assignment_id=assignment.id).where(sa.or_(*has_work))))


def match_entries(
    session: Session, assignment: Assignment, entries: list[ExerciseEntry], source_numbers: Sequence[int | None] | None
) -> Matching:
    """Match `entries` to the stored exercises by `source_numbers`, or by id and content if that is None.

    `source_numbers` has the stored exercise number of each entry, or None for a new entry.
    """
    if source_numbers is None:
        return match_exercises(assignment.exercises, entries, list_started_exercise_ids(session, assignment))
    unused = {exercise.number: exercise for exercise in assignment.exercises}
    sources = enumerate(source_numbers, 1)
    return Matching({number: unused.pop(source) for number, source in sources if source in unused}, [])


def update_exercises(
    session: Session, assignment: Assignment, entries: Sequence[ExerciseEntry], matching: Matching
) -> list[Consequence]:
    """Store `entries` as the exercises of `assignment` according to `matching`, and return the consequences.

    Raise ConflictError if a started exercise would be removed or get another kind.
    """
    stored, started_ids = list(assignment.exercises), list_started_exercise_ids(session, assignment)
    new_numbers = {exercise.id: number for number, exercise in matching.exercises.items()}
    for exercise in stored:
        number = new_numbers.get(exercise.id)
        if exercise.id in started_ids and (number is None or entries[number - 1].kind != exercise.kind):
            raise ConflictError(_describe_required_exercise(exercise))
    consequences = _describe_ambiguity(matching.ambiguous, new_numbers)
    started_exercises = [exercise for exercise in stored if exercise.id in started_ids]
    consequences += _check_renumbering(session, assignment, started_exercises, new_numbers)
    seed_numbers = count(max((exercise.seed_number for exercise in stored), default=0) + 1)
    for exercise in stored:
        if exercise.id not in new_numbers:
            session.delete(exercise)
        elif new_numbers[exercise.id] != exercise.number:
            exercise.number = -exercise.number  # numbers are unique after each statement
    session.flush()
    for number, entry in enumerate(entries, 1):
        if number in matching.exercises:
            exercise = matching.exercises[number]
        else:
            exercise = Exercise(assignment_id=assignment.id, seed_number=next(seed_numbers))
        if number in matching.exercises and entry.marks != exercise.marks:
            consequences += _describe_overrides(number, entry.marks, rescale_overrides(session, exercise, entry.marks))
        exercise.number, exercise.code = number, entry.id
        for field in CONTENT_FIELDS:
            setattr(exercise, field, getattr(entry, field))
        session.add(exercise)
    session.flush()
    session.expire(assignment, ["exercises"])
    return consequences


def _describe_required_exercise(exercise: Exercise) -> Text:
    """Return the reason why a started `exercise` must stay in the set."""
    if exercise.voided:
        return Text(
            "exercise {number} ({kind}) is void but holds students' work, so it must stay in the set with its kind "
            "and id; it counts for nobody",
            number=exercise.number,
            kind=exercise.kind,
        )
    return Text(
        "students have begun exercise {number} ({kind}), so it cannot be removed, or given another kind or id; "
        "void it instead",
        number=exercise.number,
        kind=exercise.kind,
    )


def _describe_ambiguity(exercises: Sequence[Exercise], new_numbers: dict[int, int]) -> list[Consequence]:
    message = Text(
        "Several exercises are alike, so they are matched as follows, each with its work and whether it is void. "
        "If that is wrong, first publish the unchanged set with an id on each exercise."
    )
    return [Consequence("ambiguous_match", message, _describe_moves(exercises, new_numbers))] if exercises else []


def _check_renumbering(
    session: Session, assignment: Assignment, started_exercises: Sequence[Exercise], new_numbers: dict[int, int]
) -> list[Consequence]:
    """Report started exercises that get another number while an API client can submit answers by number."""
    moved = [exercise for exercise in started_exercises if new_numbers[exercise.id] != exercise.number]
    has_access = Token.course_id.is_(None) | (Token.course_id == assignment.course_id)
    if not (moved and session.scalar(sa.select(Token.id).where(Token.revoked_at.is_(None), has_access).limit(1))):
        return []
    zone = session.get_one(Course, assignment.course_id).timezone
    if not (assignment.rules.is_practice or is_open_to_anyone(session, assignment, zone, clock.now())):
        return []
    message = Text(
        "Exercises that students have begun get other numbers. A program that fetched one through the API, "
        "and submits its answers with no sheet_id, would send them to the wrong exercise."
    )
    return [Consequence("exercises_renumbered", message, _describe_moves(moved, new_numbers))]


def _describe_moves(exercises: Sequence[Exercise], new_numbers: dict[int, int]) -> list[Text]:
    return [
        Text("Exercise {number} becomes exercise {new_number}.", number=exercise.number, new_number=new_number)
        if (new_number := new_numbers.get(exercise.id))
        else Text("Exercise {number} is removed.", number=exercise.number)
        for exercise in exercises
    ]


def _describe_overrides(number: int, marks: float, details: list[str]) -> list[Consequence]:
    """Report that the overrides in `details` are capped at `marks`, the new maximum of exercise `number`."""
    values = {"number": number, "marks": format_marks(marks)}
    message = Text("Overrides of exercise {number} keep their marks, up to its new maximum of {marks}.", **values)
    return [Consequence("overrides_kept", message, details)] if details else []
