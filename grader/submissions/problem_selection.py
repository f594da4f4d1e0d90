"""Selecting a generated problem that repeats none of the person's own and gives away no graded one."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from enum import IntEnum, auto
from typing import Any, NamedTuple

from exercises.catalogue import load_stored_problem
from exercises.equivalence import compute_problem_hash
from exercises.errors import InputError
from exercises.problem import Problem
from exercises.problem_pool import SMALL_POOL_SIZE, is_pool_exhausted, sample_pool
from exercises.simulation.similar_problems import find_seed_for_mistake, infer_settings, list_substitute_settings
from exercises.text import Text
from grader.common import clock
from grader.common.errors import ConflictError
from grader.progress.key_exposure import (
    compute_pool_hashes,
    is_solution_withheld,
    list_related_exercises,
    load_problem_uses,
)
from grader.progress.problem_generation import generate_site_problem, get_site_partition
from grader.site import Site
from grader.storage.models.core import Exercise, IssuedProblem, Person

MAX_GRADED_SAMPLES = 25  # an exam issues a problem to every student at once
MAX_PRACTICE_SAMPLES = SMALL_POOL_SIZE
MAX_MISTAKE_SAMPLES = 3  # each of these generates and marks many problems
SUBSTITUTE_SEED_PREFIX = "substitute/"


class Suitability(IntEnum):
    """How well a candidate problem avoids repeats, from worst to best."""

    EXCLUDED = auto()
    HELD_BY_CLASSMATE = auto()
    USED_IN_OTHER_GRADED_WORK = auto()
    UNUSED = auto()


class Candidate(NamedTuple):
    seed: str
    problem: Problem
    problem_hash: str
    suitability: Suitability


def is_substitute(issued: IssuedProblem) -> bool:
    """Return whether `issued` has random data because its exercise's pool had no suitable problem."""
    return (issued.seed or "").startswith(SUBSTITUTE_SEED_PREFIX)


def select_problem(site: Site, person: Person, exercise: Exercise, variant: int, mistake_id: str = "") -> Candidate:
    """Return the most suitable problem of the exercise's pool, or one with random data if all are excluded."""
    selector = _Selector(site, person, exercise, variant, mistake_id)
    settings = infer_settings(load_stored_problem(exercise.problem)) if exercise.problem else exercise.settings
    best = selector.find_best_candidate(settings)
    if best.suitability is not Suitability.EXCLUDED:
        return best
    for substitute_settings in list_substitute_settings(best.problem, settings):
        with suppress(InputError):  # random data may not fit these settings
            substitute = selector.find_best_candidate(substitute_settings, SUBSTITUTE_SEED_PREFIX)
            if substitute.suitability > Suitability.HELD_BY_CLASSMATE:
                return substitute
    raise ConflictError(Text("This exercise has run out of different problems. Please tell your instructor."))


class _Selector:
    def __init__(self, site: Site, person: Person, exercise: Exercise, variant: int, mistake_id: str) -> None:
        self._site, self._person, self._exercise = site, person, exercise
        self._variant, self._mistake_id = variant, mistake_id
        self._kind, self._is_graded = str(exercise.kind), not exercise.assignment.rules.is_practice
        course, zone, now = person.course, person.course.timezone, clock.now()
        with site.database.open_read_session() as session:
            related = list_related_exercises(session, course, exercise.assignment.code, self._kind)
            if self._is_graded:
                conflicting = [other for other in related if other.assignment.rules.is_practice]
            else:
                conflicting = [other for other in related if is_solution_withheld(session, other.assignment, zone, now)]
        self._related_ids = {other.id for other in related}
        self._conflicting_ids = {other.id for other in conflicting}
        # Where pools overlap, the problems go to the graded exercise. A given problem cannot be replaced.
        reserving = [other for other in conflicting if other.problem or not self._is_graded]
        self._reserved_hashes = frozenset[str]().union(*map(compute_pool_hashes, reserving))

    def find_best_candidate(self, settings: Mapping[str, Any] | None, seed_prefix: str = "") -> Candidate:
        """Sample problems until one is unused or the pool is exhausted, and return the most suitable."""
        candidates: dict[str, Candidate] = {}
        for sample_count, (seed, problem) in enumerate(self._generate_problems(settings, seed_prefix), 1):
            if (problem_hash := compute_problem_hash(problem)) not in candidates:
                candidate = Candidate(seed, problem, problem_hash, self._classify_problem(problem_hash))
                if candidate.suitability is Suitability.UNUSED:
                    return candidate
                candidates[problem_hash] = candidate
            if is_pool_exhausted(sample_count, len(candidates)):
                break
        return max(candidates.values(), key=lambda candidate: candidate.suitability)

    def _generate_problems(self, settings: Mapping[str, Any] | None, seed_prefix: str) -> Iterator[tuple[str, Problem]]:
        site, person, exercise, kind = self._site, self._person, self._exercise, self._kind
        mode = exercise.assignment.rules.mode
        seed_parts = (person.course_id, exercise.assignment.code, exercise.seed_number, person.role, person.code)
        for sample_index in range(MAX_GRADED_SAMPLES if self._is_graded else MAX_PRACTICE_SAMPLES):
            seed = seed_prefix + site.compute_hmac("problem", *seed_parts, self._variant, sample_index)
            if sample_index < MAX_MISTAKE_SAMPLES:
                partition = get_site_partition(site, mode)
                seed = find_seed_for_mistake(self._mistake_id, kind, seed, settings, exercise.preset, partition)
            yield seed, generate_site_problem(site, kind, seed, settings, exercise.preset, mode=mode)

    def _classify_problem(self, problem_hash: str) -> Suitability:
        """Return the suitability of the problem with `problem_hash`, from where it is already issued or reserved."""
        if problem_hash in self._reserved_hashes:
            return Suitability.EXCLUDED
        with self._site.database.open_read_session() as session:
            uses = load_problem_uses(session, problem_hash, self._person.id)
        exercise, use_here = self._exercise, uses.get(self._exercise.id)
        student_exercise_ids = {exercise_id for exercise_id, use in uses.items() if use.by_student}
        if student_exercise_ids & self._conflicting_ids or (use_here and use_here.by_person):
            return Suitability.EXCLUDED
        if not self._is_graded:
            return Suitability.UNUSED
        if use_here:
            # Outside a small pool, the classmate's problem was not treated as shared, so its key may be known.
            is_shareable = not exercise.problem and sample_pool(self._kind, exercise.settings, exercise.preset).is_small
            return Suitability.HELD_BY_CLASSMATE if is_shareable else Suitability.EXCLUDED
        return Suitability.USED_IN_OTHER_GRADED_WORK if student_exercise_ids & self._related_ids else Suitability.UNUSED
