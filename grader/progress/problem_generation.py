"""Generating the problems that this site shows to students."""

from collections.abc import Mapping
from typing import Any

from exercises.catalogue import get_kind_by_name, load_stored_problem
from exercises.generation import build_settings, generate
from exercises.partition import Partition
from exercises.problem import Problem
from grader.problem_sets.partitioning import build_partition
from grader.site import Site


def get_site_partition(site: Site, mode: str) -> Partition:
    """Return this site's part of the built-in questions for an assignment `mode`."""
    return build_partition(site.secret, mode)


def generate_site_problem(
    site: Site, kind: str, seed: str, settings: Mapping[str, Any] | None, preset: str, *, mode: str
) -> Problem:
    """Generate a problem from this site's partition for an assignment `mode`."""
    return generate(kind, seed, settings, preset, partition=get_site_partition(site, mode))


def list_question_ids(
    site: Site,
    kind: str,
    settings: Mapping[str, Any] | None,
    preset: str,
    *,
    mode: str,
    problem: dict[str, Any] | None = None,
) -> frozenset[str]:
    """Return the ids of the questions that an exercise can ask with a fixed answer.

    If the results for two exercises intersect, a solution to one can answer part of the other. The result is empty
    for a kind without a question bank. `problem` is the exercise's given problem, if it has one.
    """
    exercise_kind = get_kind_by_name(kind)
    if exercise_kind.question_bank is None:
        return frozenset()
    source = load_stored_problem(problem) if problem else build_settings(exercise_kind, preset, settings)
    return exercise_kind.question_bank.list_question_ids(source, get_site_partition(site, mode))
