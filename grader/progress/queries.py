"""Queries that load exercise progress: a whole class's in bulk, or one person's in one query."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Any

import sqlalchemy as sa
from sqlalchemy.orm import Session

from exercises.text import Text
from grader.common import clock
from grader.common.errors import NotFoundError
from grader.progress.effective_policy import compute_effective_policy
from grader.progress.exercise_progress import Attempt, ExerciseProgress
from grader.storage.models.core import (
    Assignment,
    ExamSession,
    Exercise,
    Extension,
    IssuedProblem,
    Mark,
    Override,
    Person,
    Submission,
)

_s = Submission
_ATTEMPT_COLUMNS = (_s.id, _s.attempt, _s.issued_id, _s.key, _s.submitted_at, _s.automatic, _s.for_credit, Mark.score)
_IS_FORFEITED = IssuedProblem.forfeited_at.is_not(None)


def _get_active_override(last_override: Override | None) -> Override | None:
    """Return `last_override`, or None if it withdraws the earlier overrides."""
    return last_override if last_override and last_override.score is not None else None


def load_override_keys(session: Session, exercises: Sequence[Exercise]) -> set[tuple[int, int]]:
    """Return the (exercise id, person id) pairs that have an active override."""
    query = sa.select(Override).where(Override.exercise_id.in_([row.id for row in exercises])).order_by(Override.id)
    last_overrides = {(row.exercise_id, row.person_id): row for row in session.scalars(query)}
    return {key for key, override in last_overrides.items() if _get_active_override(override)}


class ProgressIndex:
    """The progress of any number of people on any number of exercises, loaded in five queries."""

    def __init__(self, session: Session, exercises: Sequence[Exercise], *people: Person) -> None:
        def select_rows(table: Any, column: Any, ids: Iterable[int], *columns: Any) -> Any:
            """Select the key (`column`, person id) and `columns` of the rows whose `column` is in `ids`."""
            query = sa.select(column, table.person_id, *columns).where(column.in_(ids))
            return query.where(table.person_id.in_([person.id for person in people])) if people else query

        def load_by_key(query: Any) -> dict[tuple[int, int], Any]:
            return {(parent_id, person_id): record for parent_id, person_id, record in session.execute(query)}

        self._assignments = {exercise.id: (exercise.assignment_id, exercise.assignment.rules) for exercise in exercises}
        exercise_ids, assignment_ids = list(self._assignments), {exercise.assignment_id for exercise in exercises}
        self._extensions = load_by_key(select_rows(Extension, Extension.assignment_id, assignment_ids, Extension))
        exam_sessions = select_rows(ExamSession, ExamSession.assignment_id, assignment_ids, ExamSession)
        self._exam_sessions = load_by_key(exam_sessions)
        overrides = select_rows(Override, Override.exercise_id, exercise_ids, Override).order_by(Override.id)
        self._last_overrides = load_by_key(overrides)
        forfeits = select_rows(IssuedProblem, IssuedProblem.exercise_id, exercise_ids).where(_IS_FORFEITED)
        self._forfeit_keys = set(map(tuple, session.execute(forfeits)))
        self._attempts: dict[int, dict[int, list[Attempt]]] = {exercise_id: {} for exercise_id in exercise_ids}
        query = select_rows(_s, _s.exercise_id, exercise_ids, *_ATTEMPT_COLUMNS).join(Mark)
        rows = session.connection().execute(query.order_by(_s.exercise_id, _s.person_id, _s.attempt))
        for row in chain.from_iterable(rows.partitions(1000)):
            self._attempts[row[0]].setdefault(row[1], []).append(Attempt._make(row[2:]))

    def get_progress(self, person: Person, exercise: Exercise) -> ExerciseProgress:
        """Return the progress of `person` on `exercise`."""
        exercise_id, person_id = key = exercise.id, person.id
        assignment_id, rules = self._assignments[exercise_id]
        extension = self._extensions.get((assignment_id, person_id))
        exam_session = self._exam_sessions.get((assignment_id, person_id))
        attempts = self._attempts[exercise_id].get(person_id, ())
        override, has_forfeited = _get_active_override(self._last_overrides.get(key)), key in self._forfeit_keys
        return ExerciseProgress(person, exercise, extension, exam_session, attempts, override, rules, has_forfeited)


def _match_person_rows(table: Any, column_name: str) -> sa.ColumnElement[bool]:
    """Return the condition that a row of `table` is the person's, and has the bound value in `column_name`."""
    return sa.and_(table.person_id == Person.id, getattr(table, column_name) == sa.bindparam(column_name))


_COLUMN_NAMES = {model: model.__table__.columns.keys() for model in (Extension, Override, ExamSession)}
_HAS_FORFEITED = sa.exists().where(_match_person_rows(IssuedProblem, "exercise_id"), _IS_FORFEITED)
_LAST_OVERRIDE_ID = (
    sa.select(sa.func.max(Override.id)).where(_match_person_rows(Override, "exercise_id")).correlate(Person)
)
_PERSON_PROGRESS = (
    sa.select(*_ATTEMPT_COLUMNS, _HAS_FORFEITED, Extension, ExamSession, Override)
    .select_from(Person)
    .outerjoin(Extension, _match_person_rows(Extension, "assignment_id"))
    .outerjoin(ExamSession, _match_person_rows(ExamSession, "assignment_id"))
    .outerjoin(Override, Override.id == _LAST_OVERRIDE_ID.scalar_subquery())
    .outerjoin(Submission, _match_person_rows(Submission, "exercise_id"))
    .outerjoin(Mark)
    .where(Person.id == sa.bindparam("person_id"))
    .order_by(Submission.id)
)


def _build_model[M: (Extension, Override, ExamSession)](model: type[M], values: Iterator[Any]) -> M | None:
    """Build a transient `model` from the next of a row's `values`. Return None if its outer join matched nothing."""
    columns = dict(zip(_COLUMN_NAMES[model], values, strict=False))
    return None if columns["person_id"] is None else model(**columns)


def load_progress(connection: sa.Connection, person: Person, exercise: Exercise) -> ExerciseProgress:
    """Load the progress of `person` on `exercise` in one query. Practice needs a second, for the person's exams."""
    parameters = {"person_id": person.id, "exercise_id": exercise.id, "assignment_id": exercise.assignment_id}
    rows = connection.execute(_PERSON_PROGRESS, parameters).all()
    if not rows:
        raise NotFoundError(Text("There is no such person in this course."))  # erased concurrently
    attempts = [Attempt._make(row[: len(_ATTEMPT_COLUMNS)]) for row in rows if row[0]]
    values: Iterator[Any] = iter(rows[0][len(_ATTEMPT_COLUMNS) :])
    has_forfeited = next(values)
    extension, exam_session = _build_model(Extension, values), _build_model(ExamSession, values)
    override = _get_active_override(_build_model(Override, values))
    rules = exercise.assignment.rules
    is_closed_by_exam = rules.is_practice and is_taking_exam(connection, person)
    return ExerciseProgress(
        person, exercise, extension, exam_session, attempts, override, rules, has_forfeited, is_closed_by_exam
    )


_STARTED_EXAMS = (
    sa.select(Assignment.rules, ExamSession, Extension)
    .join_from(ExamSession, Assignment)
    .outerjoin(Extension, (Extension.person_id == ExamSession.person_id) & (Extension.assignment_id == Assignment.id))
    .where(ExamSession.person_id == sa.bindparam("person_id"))
)
_USED_ATTEMPT_COUNTS = (
    sa.select(sa.func.count(Submission.id))
    .select_from(Exercise)
    .outerjoin(_s, sa.and_(_s.exercise_id == Exercise.id, _s.person_id == sa.bindparam("person_id"), ~_s.automatic))
    .where(Exercise.assignment_id == sa.bindparam("assignment_id"), ~Exercise.voided)
    .group_by(Exercise.id)
)


def is_taking_exam(connection: sa.Connection, person: Person) -> bool:
    """Return whether `person` is a student who has started an exam, and has both time and an attempt left in it."""
    if person.role != "student":
        return False
    now = clock.now()
    for values in map(iter, connection.execute(_STARTED_EXAMS, {"person_id": person.id}).all()):
        rules = next(values)
        exam_session, extension = _build_model(ExamSession, values), _build_model(Extension, values)
        policy = compute_effective_policy(rules, person.course.timezone, extension, exam_session)
        if exam_session and policy.attempts and not policy.has_closed(now):
            parameters = {"person_id": person.id, "assignment_id": exam_session.assignment_id}
            if any(count < policy.attempts for count in connection.scalars(_USED_ATTEMPT_COUNTS, parameters).all()):
                return True
    return False
