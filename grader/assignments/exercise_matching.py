"""Matching the entries of a changed set to the stored exercises."""

import json
from collections import defaultdict
from collections.abc import Collection, Sequence
from functools import partial
from itertools import product
from typing import Any, NamedTuple

from grader.problem_sets.conventions import CONVENTIONS
from grader.problem_sets.set_file import ExerciseEntry
from grader.storage.models.core import Exercise


class Matching(NamedTuple):
    """The stored exercise that each entry of a set replaces."""

    exercises: dict[int, Exercise]  # by the entry's number; an absent entry is a new exercise
    ambiguous: list[Exercise]  # those for which another matching is plausible


def match_exercises(
    stored: Sequence[Exercise], entries: Sequence[ExerciseEntry], started_ids: Collection[int]
) -> Matching:
    """Match by `id`, then by content, then by content apart from conventions, and then by kind.

    `started_ids` are the exercises with students' work. A match is reported as ambiguous only where work or a void
    depends on it.
    """
    by_code = {exercise.code: exercise for exercise in stored if exercise.code}
    matched = {number: by_code[entry.id] for number, entry in enumerate(entries, 1) if entry.id in by_code}
    ambiguous: list[Exercise] = []
    content_keys = (_get_content, partial(_get_content, ignored=CONVENTIONS))
    for get_key in (*content_keys, _get_kind_and_source, _get_kind):
        groups: dict[str, tuple[list[Exercise], dict[int, ExerciseEntry]]] = defaultdict(lambda: ([], {}))
        for exercise in stored:
            if exercise not in matched.values():
                groups[get_key(exercise)][0].append(exercise)
        for number, entry in enumerate(entries, 1):
            if number not in matched:
                groups[get_key(entry)][1][number] = entry
        for exercises, candidates in groups.values():
            pairs = _match_group(exercises, candidates, started_ids)
            matched |= pairs
            has_state = any(exercise.voided or exercise.id in started_ids for exercise in exercises)
            is_certain = _is_certain(exercises, candidates, pairs, is_identical=get_key in content_keys)
            if pairs and has_state and not is_certain:
                ambiguous += exercises
    return Matching(matched, sorted(set(ambiguous), key=lambda exercise: exercise.number))


def _match_group(
    exercises: list[Exercise], candidates: dict[int, ExerciseEntry], started_ids: Collection[int]
) -> dict[int, Exercise]:
    """Pair `exercises` with `candidates` by marks and order.

    If some must be removed, void exercises go first, and then those with no work.
    """
    has_removal = len(exercises) > len(candidates)

    def rank_pair(pair: tuple[Exercise, int]) -> tuple[Any, ...]:
        """Return the sort key of `pair`: equal marks first, then exercises to retain, then by number."""
        exercise, number = pair
        removal_rank = (exercise.voided, exercise.id not in started_ids) if has_removal else ()
        return exercise.marks != candidates[number].marks, removal_rank, exercise.number, number

    pairs: dict[int, Exercise] = {}
    for exercise, number in sorted(product(exercises, candidates), key=rank_pair):
        has_other_id = exercise.code and candidates[number].id
        if number not in pairs and exercise not in pairs.values() and not has_other_id:
            pairs[number] = exercise
    in_place = {exercise.number: exercise for exercise in pairs.values()}
    stored_marks = sorted(exercise.marks for exercise in pairs.values())
    # Changed marks alone are no evidence of a move, unless they are the same marks in another order.
    is_edit = in_place.keys() == pairs.keys() and stored_marks != sorted(candidates[number].marks for number in pairs)
    return in_place if is_edit and not any(exercise.code for exercise in exercises) else pairs


def _is_certain(
    exercises: list[Exercise], candidates: dict[int, ExerciseEntry], pairs: dict[int, Exercise], *, is_identical: bool
) -> bool:
    """Return whether `pairs` is the only plausible matching of `exercises` to `candidates`."""
    is_only_pair = len(exercises) == len(candidates) == 1
    is_in_place = all(exercise.number == number for number, exercise in pairs.items())
    if not is_identical:
        return is_only_pair and is_in_place
    distinct_marks = {exercise.marks for exercise in exercises} | {entry.marks for entry in candidates.values()}
    return is_only_pair or (len(pairs) == len(exercises) and (is_in_place or len(distinct_marks) == 1))


def _get_content(exercise: Exercise | ExerciseEntry, ignored: Collection[str] = ()) -> str:
    """Return a key that is equal for exercises that differ only in `ignored` fields."""
    content = exercise.problem or exercise.settings or {}
    fields = {name: value for name, value in content.items() if name not in ignored}
    return json.dumps([exercise.kind, exercise.preset, bool(exercise.problem), fields], sort_keys=True)


def _get_kind_and_source(exercise: Exercise | ExerciseEntry) -> str:
    return f"{exercise.kind} {'given' if exercise.problem else 'generated'}"


def _get_kind(exercise: Exercise | ExerciseEntry) -> str:
    return str(exercise.kind)
