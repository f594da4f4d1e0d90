"""Issuing each person their own problem, and deciding who may open it."""

from collections.abc import Sequence
from contextlib import suppress

import sqlalchemy as sa
from sqlalchemy.orm import lazyload
from sqlalchemy.orm.attributes import set_committed_value

from exercises.catalogue import get_kind, load_stored_problem
from exercises.equivalence import compute_problem_hash
from exercises.text import Text
from grader.auth.permissions import Staff
from grader.common import clock
from grader.common.errors import ConflictError, ForbiddenError, NotFoundError
from grader.progress.exercise_progress import ExerciseProgress
from grader.progress.queries import load_progress
from grader.site import Site
from grader.storage.models.core import Exercise, IssuedProblem, Person
from grader.storage.models.problem_hashes import ProblemHash
from grader.submissions.drafts import NO_SUCH_SHEET
from grader.submissions.problem_selection import Suitability, select_problem

MAX_INSERT_ATTEMPTS = 25
_BY_ID = sa.select(IssuedProblem).where(IssuedProblem.id == sa.bindparam("id"))
_OWN_BY_ID = _BY_ID.filter_by(person_id=sa.bindparam("person_id")).options(lazyload(IssuedProblem.person))
_EXERCISE_NUMBERS = (
    sa.select(Exercise.number).filter_by(assignment_id=sa.bindparam("id"), voided=False).order_by("number")
)
_LATEST = (
    sa.select(IssuedProblem)
    .filter_by(person_id=sa.bindparam("person_id"), exercise_id=sa.bindparam("exercise_id"))
    .order_by(IssuedProblem.variant.desc())
    .limit(1)
)


def issue_problem(site: Site, person: Person, exercise: Exercise) -> IssuedProblem:
    """Return the person's current problem. Issue one on first use, or when their next attempt needs a new one."""
    last, progress = find_latest_problem(site, person, exercise), load_current_progress(site, person, exercise)
    error = progress.find_access_error(clock.now())
    if last is None:
        if error:
            raise error
        return _insert_problem(site, person, exercise, 1)
    if not exercise.assignment.rules.is_practice and not error and progress.needs_new_problem(last):
        return _insert_problem(site, person, exercise, last.variant + 1)
    return last


def issue_next_problem(site: Site, issued: IssuedProblem, mistake_id: str = "") -> IssuedProblem:
    """Issue a further practice problem, if possible one that tests the mistake `mistake_id`."""
    person, exercise = issued.person, issued.exercise
    if not exercise.assignment.rules.is_practice:
        raise ForbiddenError(Text("Only practice gives a new problem on request."))
    if error := load_current_progress(site, person, exercise).find_access_error(clock.now()):
        raise error
    latest = find_latest_problem(site, person, exercise) or issued
    return _insert_problem(site, person, exercise, latest.variant + 1, mistake_id)


def load_current_progress(site: Site, person: Person, exercise: Exercise) -> ExerciseProgress:
    """Load the progress of `person` on `exercise` in a connection of its own."""
    with site.database.engine.connect() as connection:
        return load_progress(connection, person, exercise)


def find_latest_problem(site: Site, person: Person, exercise: Exercise) -> IssuedProblem | None:
    """Return the last problem issued to `person` for `exercise`, or None."""
    with site.database.open_read_session() as session:
        return session.scalar(_LATEST, {"person_id": person.id, "exercise_id": exercise.id})


def _insert_problem(
    site: Site, person: Person, exercise: Exercise, variant: int, mistake_id: str = ""
) -> IssuedProblem:
    """Generate and insert problem number `variant`, retrying after a conflict with a concurrent insert."""
    for _ in range(MAX_INSERT_ATTEMPTS):
        issued, problem_hash = _build_issued_problem(site, person, exercise, variant, mistake_id)
        # Unique constraints reject a second row for this variant, and a problem that a classmate has just taken.
        with suppress(sa.exc.IntegrityError), site.database.open_write_session() as session:
            session.add(issued)
            session.flush()
            session.add(ProblemHash(issued_id=issued.id, problem_hash=problem_hash))
            if issued.shared and issued.seed:
                # Stored, so that the problem stays shared if the exercise's settings change.
                holders = sa.update(IssuedProblem).filter_by(exercise_id=exercise.id, fingerprint=problem_hash)
                session.execute(holders.values(shared=True))
        if (last := find_latest_problem(site, person, exercise)) and last.variant >= variant:
            return last
    raise ConflictError(Text("This exercise has run out of different problems. Please tell your instructor."))


def _build_issued_problem(
    site: Site, person: Person, exercise: Exercise, variant: int, mistake_id: str
) -> tuple[IssuedProblem, str]:
    """Return the row to insert, and its problem's hash."""
    issued = IssuedProblem(person_id=person.id, exercise_id=exercise.id, variant=variant)
    if exercise.problem and variant == 1:
        issued.problem, issued.shared = exercise.problem, True
        return issued, compute_problem_hash(load_stored_problem(exercise.problem))
    seed, problem, problem_hash, suitability = select_problem(site, person, exercise, variant, mistake_id)
    is_duplicate = suitability is Suitability.HELD_BY_CLASSMATE
    issued.seed, issued.problem = seed, problem.as_json()
    issued.shared = is_duplicate or get_kind(problem).shares_questions
    if not exercise.assignment.rules.is_practice and not is_duplicate:
        issued.fingerprint = problem_hash
    return issued, problem_hash


def list_exercise_numbers(site: Site, exercise: Exercise) -> Sequence[int]:
    """Return the numbers of the exercises that are not void in the assignment of `exercise`."""
    with site.database.engine.connect() as connection:
        return connection.scalars(_EXERCISE_NUMBERS, {"id": exercise.assignment_id}).all()


def get_visible_problem(site: Site, viewer: Person, issued_id: int) -> IssuedProblem:
    """Return problem `issued_id`, or raise NotFoundError unless `viewer` is its student or permitted staff."""
    with site.database.open_read_session() as session:
        if viewer.role != "student":
            issued = session.scalar(_BY_ID, {"id": issued_id})
            if issued and Staff.from_person(viewer).can_view_assignment(issued.exercise.assignment):
                return issued
        elif issued := session.scalar(_OWN_BY_ID, {"id": issued_id, "person_id": viewer.id}):
            set_committed_value(issued, "person", viewer)  # which saves loading the person and the course again
            return issued
    raise NotFoundError(NO_SUCH_SHEET)
