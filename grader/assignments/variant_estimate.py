"""Estimating whether an assignment's settings give each student a distinct problem."""

import math
import time
from collections import Counter
from functools import lru_cache

from exercises.equivalence import compute_problem_hash
from exercises.errors import InputError
from exercises.problem_pool import estimate_pool_size, sample_pool
from exercises.text import Text
from grader.assignments.publication import build_problem_set
from grader.problem_sets.set_file import ExerciseEntry
from grader.storage.models.core import Assignment

MIN_CLASS_SIZE = 30  # the roster may not have been imported yet
SAFETY_FACTOR = 1.5  # the count is an estimate, and the last few problems are rarely sampled
MAX_SECONDS = 5


def list_variant_shortages(assignment: Assignment, student_count: int) -> list[Text]:
    """Return a warning for each exercise that fails to generate, or has too few problems for `student_count`."""
    rules = assignment.rules
    if not rules.mode.has_graded_sheets:
        return []
    needed = max(student_count, MIN_CLASS_SIZE) * ((rules.attempt_limit or 1) if rules.new_problem_per_attempt else 1)
    # With exactly `needed` problems, a sample of this size has about 18 colliding pairs.
    sample_size, timeout = round(6 * math.sqrt(needed)), MAX_SECONDS / len(assignment.exercises)
    warnings: list[Text] = []
    for exercise, entry in zip(assignment.exercises, build_problem_set(assignment).exercises, strict=True):
        number = exercise.number
        if entry.problem or exercise.voided:
            continue
        try:
            variant_count = _estimate_variant_count(entry.model_dump_json(), sample_size, timeout)
        except InputError as error:
            warnings.append(Text("Exercise {number} will fail for some students: {cause}", number=number, cause=error))
            continue
        pool = sample_pool(str(entry.kind), entry.settings, entry.preset)
        if pool.is_small or variant_count < SAFETY_FACTOR * needed:
            pool_size = round(pool.estimated_size if pool.is_small else variant_count)
            warnings.append(_describe_shortage(number, pool_size, needed, is_shared=pool.is_small))
    return warnings


def _describe_shortage(number: int, pool_size: int, needed: int, *, is_shared: bool) -> Text:
    values = {"number": number, "pool_size": pool_size, "needed": needed}
    if not is_shared:
        return Text(
            "Exercise {number} gives about {pool_size} different problems, and the class may need {needed}. "
            "If they run out, students get problems with random data.",
            **values,
        )
    if pool_size == 1:
        return Text(
            "Exercise {number} gives only 1 problem, so the whole class shares it. "
            "Cell verdicts and the solution wait until it has closed for everyone.",
            number=number,
        )
    return Text(
        "Exercise {number} gives only about {pool_size} different problems, and the class may need {needed}. "
        "They count as shared, so cell verdicts and solutions wait until it has closed for everyone.",
        **values,
    )


@lru_cache(maxsize=1024)
def _estimate_variant_count(entry_json: str, sample_size: int, timeout: float) -> float:
    """Estimate the number of distinct problems from the collisions in a sample.

    Generating one problem for each student of a large class would take too long.
    """
    entry, deadline = ExerciseEntry.model_validate_json(entry_json), time.monotonic() + timeout
    hash_counts: Counter[str] = Counter()
    while hash_counts.total() < sample_size and (hash_counts.total() < 2 or time.monotonic() < deadline):
        hash_counts[compute_problem_hash(entry.generate_problem(f"variety/{hash_counts.total()}"))] += 1
    return estimate_pool_size(hash_counts)
