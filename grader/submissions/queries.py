"""Queries for the pages that list sheets."""

from datetime import datetime
from typing import NamedTuple

import sqlalchemy as sa

from grader.site import Site
from grader.storage.models.core import Assignment, Exercise, IssuedProblem, Person
from grader.storage.models.drafts import Draft
from grader.submissions.drafts import get_late_answers


class DraftNotice(NamedTuple):
    """A graded draft with work that is not in any mark."""

    issued_id: int
    person: Person
    exercise: Exercise
    late_cell_count: int
    late_at: datetime | None
    has_failed: bool


def list_draft_notices(site: Site, students: list[Person], assignments: list[Assignment]) -> list[DraftNotice]:
    """List the drafts of `students` in `assignments` that have late cells or could not be marked."""
    people = {person.id: person for person in students}
    graded_assignments = [assignment for assignment in assignments if not assignment.rules.is_practice]
    exercises = {exercise.id: exercise for assignment in graded_assignments for exercise in assignment.exercises}
    query = (
        sa.select(IssuedProblem.person_id, IssuedProblem.exercise_id, Draft)
        .join(Draft)
        .where(Draft.late_at.is_not(None) | Draft.failed_at.is_not(None), IssuedProblem.exercise_id.in_(exercises))
        .order_by(Draft.issued_id)
    )
    if len(people) == 1:
        query = query.where(IssuedProblem.person_id.in_(people))
    with site.database.open_read_session() as session:
        rows = session.execute(query).all()
    notices = []
    for person_id, exercise_id, draft in rows:
        late_count, has_failed = len(get_late_answers(draft.typed, draft.late_cells)), draft.failed_at is not None
        if person_id in people and (late_count or has_failed):
            person, exercise = people[person_id], exercises[exercise_id]
            notices.append(DraftNotice(draft.issued_id, person, exercise, late_count, draft.late_at, has_failed))
    return notices


def list_opened_exercises(site: Site, person: Person) -> list[Exercise]:
    """List the exercises for which `person` has been issued a problem."""
    exercise_ids = sa.select(IssuedProblem.exercise_id).filter_by(person_id=person.id)
    with site.database.open_read_session() as session:
        return list(session.scalars(sa.select(Exercise).where(Exercise.id.in_(exercise_ids))))


def map_latest_sheet_ids(site: Site, scope: Person | Assignment) -> dict[tuple[int, int], int]:
    """Return the id of each latest sheet of one person or one assignment, by person id and exercise id."""
    column = IssuedProblem.person_id if isinstance(scope, Person) else Exercise.assignment_id
    query = sa.select(IssuedProblem.person_id, IssuedProblem.exercise_id, IssuedProblem.id).join(Exercise)
    with site.database.open_read_session() as session:
        rows = session.execute(query.where(column == scope.id).order_by(IssuedProblem.variant))
        return {(person_id, exercise_id): issued_id for person_id, exercise_id, issued_id in rows}
