"""Exercises of one course that have a problem in common, so that one's solution gives away the other's."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from functools import partial
from typing import Any, NamedTuple

import sqlalchemy as sa
from sqlalchemy.orm import Session

from exercises.catalogue import get_kind_by_name, load_stored_problem
from exercises.equivalence import compute_problem_hash
from exercises.problem_pool import sample_pool
from exercises.text import Text
from grader.common import clock
from grader.problem_sets.assignment_policy import AssignmentPolicy
from grader.problem_sets.set_file import ExerciseEntry, ProblemSet
from grader.progress.consequences import Consequence
from grader.progress.effective_policy import compute_effective_policy
from grader.progress.problem_generation import list_question_ids
from grader.site import Site
from grader.storage.models.core import Assignment, Course, ExamSession, Exercise, Extension, IssuedProblem, Person
from grader.storage.models.problem_hashes import ProblemHash


class ProblemUse(NamedTuple):
    """Who has been issued a problem in one exercise."""

    by_student: bool
    by_person: bool  # the person for whom it was looked up


def _flag_any(condition: sa.ColumnElement[bool]) -> sa.ColumnElement[int]:
    """Return an SQL aggregate that is 1 if any row meets `condition`, and 0 otherwise."""
    return sa.func.max(sa.case((condition, 1), else_=0))


_USES = (
    sa.select(IssuedProblem.exercise_id)
    .add_columns(_flag_any(Person.role == "student"), _flag_any(Person.id == sa.bindparam("person_id")))
    .join_from(ProblemHash, IssuedProblem)
    .join(Person)
    .where(ProblemHash.problem_hash == sa.bindparam("problem_hash"))
    .group_by(IssuedProblem.exercise_id)
)
_RELATED_EXERCISES = (
    sa.select(Exercise)
    .join(Assignment)
    .where(Assignment.course_id == sa.bindparam("course_id"), Assignment.code != sa.bindparam("assignment_code"))
    .where(Exercise.kind == sa.bindparam("kind"), ~Exercise.voided)
    .order_by(Exercise.assignment_id, Exercise.number)
)
_STORED_HASH = sa.select(ProblemHash.problem_hash).filter_by(issued_id=sa.bindparam("issued_id")).label("problem_hash")
_RELATED_ROWS = _RELATED_EXERCISES.with_only_columns(Exercise.__table__, Assignment.rules, _STORED_HASH)


def load_problem_uses(session: Session, problem_hash: str, person_id: int = 0) -> dict[int, ProblemUse]:
    """Return the uses of a problem, by exercise id."""
    rows = session.connection().execute(_USES, {"problem_hash": problem_hash, "person_id": person_id})
    return {exercise_id: ProblemUse(bool(by_student), bool(by_person)) for exercise_id, by_student, by_person in rows}


def list_related_exercises(session: Session, course: Course, assignment_code: str, kind: str) -> Sequence[Exercise]:
    """Return the exercises of `kind` in the other assignments of `course`. Draft practice exposes nothing."""
    parameters = {"course_id": course.id, "assignment_code": assignment_code, "kind": kind}
    return [
        exercise
        for exercise in session.scalars(_RELATED_EXERCISES, parameters)
        if not (exercise.assignment.is_draft and exercise.assignment.rules.is_practice)
    ]


def _hash_stored_problem(problem: dict[str, Any]) -> str:
    return compute_problem_hash(load_stored_problem(problem))


def compute_pool_hashes(exercise: Exercise | ExerciseEntry) -> frozenset[str]:
    """Return the hashes of the problems that `exercise` is likely to issue. A large pool has none."""
    if exercise.problem:
        return frozenset([_hash_stored_problem(exercise.problem)])
    return sample_pool(str(exercise.kind), exercise.settings, exercise.preset).problem_hashes


def _compute_content_ids(site: Site, exercise: Exercise | ExerciseEntry, mode: str) -> frozenset[str]:
    """Return the pool's problem hashes and quiz question ids. Exercises with one in common share answers."""
    kind, settings, preset = str(exercise.kind), exercise.settings, exercise.preset
    question_ids = list_question_ids(site, kind, settings, preset, mode=mode, problem=exercise.problem)
    return compute_pool_hashes(exercise) | question_ids


def is_problem_shared(issued: IssuedProblem) -> bool:
    """Return whether another student has an equivalent problem, or may be issued one later."""
    exercise = issued.exercise
    if issued.shared or exercise.problem:
        return issued.shared
    return sample_pool(str(exercise.kind), exercise.settings, exercise.preset).is_small


def is_open_to_anyone(session: Session, assignment: Assignment, zone: str, now: datetime) -> bool:
    """Return whether the class, or a student with an extension, can submit at `now` or later."""
    if not compute_effective_policy(assignment.rules, zone, None, None).has_closed(now):
        return True
    is_matching_session = sa.and_(
        ExamSession.person_id == Extension.person_id, ExamSession.assignment_id == Extension.assignment_id
    )
    query = sa.select(Extension, ExamSession).join_from(Extension, Person).outerjoin(ExamSession, is_matching_session)
    rows = session.execute(query.where(Extension.assignment_id == assignment.id, Person.withdrawn_at.is_(None))).all()
    return not all(compute_effective_policy(assignment.rules, zone, *row).has_closed(now) for row in rows)


def is_solution_withheld(session: Session, assignment: Assignment, zone: str, now: datetime) -> bool:
    """Return whether `assignment` is graded work whose solutions must not yet reach the whole class."""
    if assignment.rules.is_practice:
        return False
    return assignment.has_unreleased_results or is_open_to_anyone(session, assignment, zone, now)


def is_key_withheld_elsewhere(site: Site, session: Session, issued: IssuedProblem, now: datetime) -> bool:
    """Return whether another assignment has, or is likely to issue, this problem and withholds its solution."""
    course, assignment, kind = issued.person.course, issued.exercise.assignment, str(issued.exercise.kind)
    parameters = {"course_id": course.id, "assignment_code": assignment.code, "kind": kind, "issued_id": issued.id}
    # Each marked homework page runs this, so it reads rows, and loads an assignment only if that has the problem.
    rows: Sequence[Any] = session.connection().execute(_RELATED_ROWS, parameters).all()
    if not (graded_rows := [row for row in rows if not row.rules.is_practice]):
        return False
    # No hash is stored for a problem whose kind was not installed when the hashes were added.
    problem_hash = rows[0].problem_hash or _hash_stored_problem(issued.problem)
    question_ids = list_question_ids(site, kind, None, "standard", mode=assignment.rules.mode, problem=issued.problem)
    content_ids, issuer_ids = question_ids | {problem_hash}, _load_issuer_ids(session, problem_hash)
    return any(
        (row.id in issuer_ids or content_ids & _compute_content_ids(site, row, row.rules.mode))
        and (other := session.get(Assignment, row.assignment_id))
        and is_solution_withheld(session, other, course.timezone, now)
        for row in graded_rows
    )


def _load_issuer_ids(session: Session, problem_hash: str) -> set[int]:
    """Return the ids of the exercises that have issued the problem with `problem_hash` to a student."""
    return {exercise_id for exercise_id, use in load_problem_uses(session, problem_hash).items() if use.by_student}


class _Exposure(NamedTuple):
    number: int
    entry: Exercise | ExerciseEntry
    content_ids: frozenset[str]
    other: Exercise | None  # None for open practice

    @property
    def identity(self) -> tuple[int | None, frozenset[str]]:
        """The other exercise's id and `content_ids`, by which exposures are compared across versions of a set."""
        return self.other.id if self.other else None, self.content_ids


def check_key_exposures(site: Site, course: Course, problem_set: ProblemSet) -> list[Consequence]:
    """Report each problem that publishing `problem_set` would newly share with another assignment.

    Call it before the write transaction: it generates problems, and omits exposures that the stored assignment has.
    """
    code, rules = problem_set.id, problem_set.rules
    with site.database.open_read_session() as session:
        stored = session.scalar(sa.select(Assignment).filter_by(course_id=course.id, code=code))
        if stored and (stored.is_draft or stored.rules.mode != rules.mode):
            stored = None
        find_exposures = partial(_find_exposures, site, session, course, code)
        is_withheld = _is_withheld_from_class(rules, course, stored.released_at if stored else None)
        exposures = list(find_exposures(rules, problem_set.exercises, is_withheld))
        if exposures and stored:
            was_withheld = _is_withheld_from_class(stored.rules, course, stored.released_at)
            accepted = {old.identity for old in find_exposures(stored.rules, stored.exercises, was_withheld)}
            exposures = [exposure for exposure in exposures if exposure.identity not in accepted]
        return [Consequence("key_exposed", _describe_exposure(exposure, code, rules)) for exposure in exposures]


def check_reopening(site: Site, course: Course, assignment: Assignment) -> list[Consequence]:
    """Report the problems of graded work that others may have shown since it stopped withholding its solutions.

    Call it before the write transaction: it generates problems.
    """
    code, rules = assignment.code, assignment.rules
    if not rules.mode.has_graded_sheets or _is_withheld_from_class(rules, course, assignment.released_at):
        return []
    with site.database.open_read_session() as session:
        exposures = _find_exposures(site, session, course, code, rules, assignment.exercises, is_withheld=True)
        return [Consequence("key_exposed", _describe_exposure(exposure, code, rules)) for exposure in exposures]


def _is_withheld_from_class(rules: AssignmentPolicy, course: Course, released_at: datetime | None) -> bool:
    """Return whether work with `rules` withholds its solutions, whatever extensions it has."""
    is_open = not compute_effective_policy(rules, course.timezone, None, None).has_closed(clock.now())
    return (rules.mode.is_timed and not released_at) or (rules.mode.has_graded_sheets and is_open)


def _find_exposures(
    site: Site,
    session: Session,
    course: Course,
    code: str,
    rules: AssignmentPolicy,
    entries: Sequence[Exercise | ExerciseEntry],
    is_withheld: bool,
) -> Iterator[_Exposure]:
    """Yield each overlap of `entries` with another assignment or open practice, where either withholds solutions."""
    now, zone = clock.now(), course.timezone
    for number, entry in enumerate(entries, 1):
        issuer_ids = _load_issuer_ids(session, _hash_stored_problem(entry.problem)) if entry.problem else set()
        for other in list_related_exercises(session, course, code, str(entry.kind)):
            if is_withheld or is_solution_withheld(session, other.assignment, zone, now):
                content_ids = _compute_content_ids(site, entry, rules.mode)
                other_ids = _compute_content_ids(site, other, other.assignment.rules.mode)
                if other.id in issuer_ids or content_ids & other_ids:
                    yield _Exposure(number, entry, content_ids, other)
        if is_withheld and entry.problem and site.config.open_practice:
            content_ids, kind = _compute_content_ids(site, entry, rules.mode), get_kind_by_name(entry.kind)
            open_ids = (list_question_ids(site, kind.name, None, preset, mode="practice") for preset in kind.presets)
            if any(content_ids & question_ids for question_ids in open_ids):
                yield _Exposure(number, entry, content_ids, None)


def _describe_exposure(exposure: _Exposure, code: str, rules: AssignmentPolicy) -> Text:
    number, entry, _, other = exposure
    if other is None:
        return Text(
            "Exercise {number} has a built-in question that open practice shows with its answer. "
            "Use a generated quiz or your own questions.",
            number=number,
        )
    values = {"number": number, "other_number": other.number, "other_id": other.assignment.code}
    if get_kind_by_name(entry.kind).shares_questions:
        return Text(
            "Exercise {number} and exercise {other_number} of {other_id} can ask the same question. Its answer is "
            "withheld in both while graded work needs it, but students may already have seen it in {other_id}. "
            "To avoid this, use different topics or questions.",
            **values,
        )
    if not rules.is_practice and not other.assignment.rules.is_practice:
        return Text(
            "Exercise {number} and exercise {other_number} of {other_id} can have the same problem. Its solution is "
            "withheld in both until both may show it, but students may already have seen it in {other_id}.",
            **values,
        )
    practice_entry, graded_entry = (entry, other) if rules.is_practice else (other, entry)
    values |= {"practice_id": code, "graded_id": other.assignment.code}
    if not rules.is_practice:
        values |= {"practice_id": other.assignment.code, "graded_id": code}
    if not graded_entry.problem:
        return Text(
            "Exercise {number} and exercise {other_number} of {other_id} can have the same problem. {practice_id} "
            "gives away no solution to {graded_id}, and {graded_id} issues no problem of {practice_id}. "
            "An exercise with no other problem left uses random data instead.",
            **values,
        )
    if not practice_entry.problem:
        return Text(
            "Exercise {number} and exercise {other_number} of {other_id} can have the same problem. {practice_id} "
            "does not issue it until {graded_id} may show its solution, but students who have practised it "
            "may already have seen the solution.",
            **values,
        )
    return Text(
        "Exercise {number} and exercise {other_number} of {other_id} have the same problem. Students can practise "
        "it for a score in {practice_id}, and may already have seen its solution there. {practice_id} withholds "
        "its solution, hints and cell verdicts until {graded_id} may show them.",
        **values,
    )
