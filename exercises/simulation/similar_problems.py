"""Generating a problem that is similar to another, optionally one that exposes a given mistake."""

from collections.abc import Mapping
from random import Random
from typing import Any

from exercises.catalogue import get_kind, get_kind_by_name
from exercises.errors import InputError
from exercises.generation import CUSTOM_DATA_FIELDS, generate
from exercises.marking.grading import grade
from exercises.partition import Partition
from exercises.problem import Problem
from exercises.simulation.students import StudentProfile, simulate_answers

MAX_SAMPLES = 30
_DATA_FIELDS = CUSTOM_DATA_FIELDS | {"questions"}


def infer_settings(problem: Problem) -> dict[str, Any]:
    """Return settings with the conventions of `problem` and random data, or {} if they generate no problem."""
    fields = get_kind(problem).settings.model_fields
    settings = {name: value for name, value in problem.as_json().items() if name in fields.keys() - _DATA_FIELDS}
    try:
        generate(problem.kind, "trial", settings)
    except InputError:
        return {}
    return settings


def list_substitute_settings(problem: Problem, settings: Mapping[str, Any] | None) -> list[dict[str, Any]]:
    """Return settings that replace the data of `settings` by random data, the closest to `problem` first."""
    fields = problem.as_json()
    same_size = {name: value for name, value in (settings or {}).items() if name not in {*_DATA_FIELDS, "grid"}}
    for name in fields.keys() & (_DATA_FIELDS - {"counts"}):
        same_size["n"] = len(fields[name])
    return [same_size, infer_settings(problem)]


def find_seed_for_mistake(
    mistake_id: str,
    kind: str,
    seed: str,
    settings: Mapping[str, Any] | None,
    preset: str,
    partition: Partition | None = None,
) -> str:
    """Return a seed whose problem reveals the mistake `mistake_id`, or `seed` if none is found."""
    mistakes = [mistake for mistake in get_kind_by_name(kind).mistakes if mistake.id == mistake_id]
    for attempt in range(MAX_SAMPLES if mistakes else 0):
        problem = generate(kind, f"{seed}-{attempt}", settings, preset, partition=partition)
        results = (
            grade(problem, simulate_answers(problem, StudentProfile(mistake=mistake), Random(0)))
            for mistake in mistakes
        )
        if any(diagnosed.id == mistake_id for result in results for diagnosed in result.mistakes):
            return f"{seed}-{attempt}"
    return seed
