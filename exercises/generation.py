"""Problem generation from a kind, its settings and a seed."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import islice
from typing import Any

import numpy as np

from exercises.catalogue import get_kind_by_name, validate_sheet
from exercises.errors import InputError, build_unknown_name_error, prefix_errors
from exercises.kind import Kind
from exercises.limits import MAX_VARIANTS
from exercises.partition import Partition
from exercises.problem import Conventions, Problem
from exercises.settings import GeneratorSettings, resolve_settings
from exercises.text import Plural, Text
from exercises.tie_branches import TieBound, compute_tie_bound, validate_tie_branches
from exercises.validation import validate_model

Seed = int | str
CUSTOM_DATA_FIELDS = {"points", "distances", "similarities", "counts"}
MAX_REPEATS = 100  # consecutive samples that duplicate a previous problem
MAX_SEARCH_COUNT = 4  # for one seed, before it gets the reference problem
MIN_DOUBLETONS = 20  # problems sampled exactly twice, before the pool size is estimated


def build_settings(kind: Kind[Any, Any], preset: str = "standard", overrides: Mapping[str, Any] | None = None) -> Any:
    """Return the validated settings of `preset` with `overrides` applied, or raise InputError."""
    if preset not in kind.presets:
        raise build_unknown_name_error(Text("preset"), preset, kind.presets)
    base = dict(kind.presets[preset])
    if overrides and overrides.keys() & CUSTOM_DATA_FIELDS:
        base.pop("n", None)  # use all of the instructor's data, unless `overrides` sets n
    with prefix_errors("settings"):
        if issubclass(kind.settings, GeneratorSettings):
            return resolve_settings(kind.settings, base, overrides or {})
        return validate_model(kind.settings, base | dict(overrides or {}))


def generate(
    kind: str,
    seed: Seed,
    settings: Mapping[str, Any] | None = None,
    preset: str = "standard",
    *,
    partition: Partition | None = None,
) -> Problem:
    """Generate one problem. The same seed gives the same problem; neighbouring seeds give unrelated ones."""
    return next(generate_many(kind, seed, 1, settings, preset, partition=partition))


def validate_problem_count(count: int) -> None:
    """Raise InputError unless `count` is between 1 and MAX_VARIANTS."""
    if not 1 <= count <= MAX_VARIANTS:
        message = Text("the number of problems must be from 1 to {limit}, got {count}", limit=MAX_VARIANTS, count=count)
        raise InputError(message)


def generate_many(
    kind: str,
    seed: Seed,
    count: int,
    settings: Mapping[str, Any] | None = None,
    preset: str = "standard",
    *,
    partition: Partition | None = None,
) -> Iterator[Problem]:
    """Generate `count` distinct problems. A larger `count` yields the same problems first."""
    validate_problem_count(count)
    resolved_settings, deduplicator = build_settings(get_kind_by_name(kind), preset, settings), Deduplicator(count)
    for variant in range(count):
        problem = deduplicator.select_new_problem(
            sample_problem(kind, resolved_settings, str(seed), variant, repeat, partition=partition)
            for repeat in range(MAX_REPEATS)
        )
        if not variant and get_kind_by_name(kind).question_bank:  # `sample_problem` validates the other kinds
            validate_sheet(problem)
        yield problem


def sample_problem(kind: str, settings: Conventions, *seed: Seed, partition: Partition | None = None) -> Problem:
    """Generate a problem from the result of `build_settings`. Every part of `seed` affects it.

    Whether this raises InputError does not depend on `seed`: settings are rejected only if they give no problem from a
    fixed reference seed. If they do, that problem is the fallback for a seed whose own searches all fail.

    `partition` restricts the built-in questions of a kind that has a question bank. Other kinds ignore it.
    """
    rng = np.random.default_rng(int.from_bytes(hashlib.sha256(json.dumps(seed).encode()).digest()))
    exercise_kind: Kind[Problem, Conventions] = get_kind_by_name(kind)
    if bank := exercise_kind.question_bank:
        return bank.generate(settings, rng, partition) if partition else exercise_kind.generate(settings, rng)
    settings_key = _SettingsKey(settings.model_dump_json(), frozenset(settings.model_fields_set), settings)
    reference_problem, tie_bound = _generate_reference_problem(kind, settings_key)
    for _ in range(MAX_SEARCH_COUNT):
        with suppress(InputError):
            problem = exercise_kind.generate(settings, rng)
            validate_tie_branches(problem, tie_bound, exercise_kind.walk)
            return problem
    return reference_problem


@dataclass(frozen=True)
class _SettingsKey:
    """Makes settings hashable, although they can contain lists."""

    values_json: str
    explicit_names: frozenset[str]
    settings: Conventions = field(compare=False)


@lru_cache(maxsize=128)
def _generate_reference_problem(kind: str, key: _SettingsKey) -> tuple[Problem, TieBound | None]:
    """Return the problem of the fixed reference seed, and the bound on tie branches for all problems of `key`."""
    exercise_kind: Kind[Problem, Conventions] = get_kind_by_name(kind)
    rng = np.random.default_rng(0)
    problem = exercise_kind.generate(key.settings, rng)
    tie_bound = compute_tie_bound(validate_sheet(problem))  # one set of settings gives sheets of one shape
    for _ in range(MAX_SEARCH_COUNT - 1):
        with suppress(InputError):
            validate_tie_branches(problem, tie_bound, exercise_kind.walk)
            return problem, tie_bound
        problem = exercise_kind.generate(key.settings, rng)
    validate_tie_branches(problem, tie_bound, exercise_kind.walk)
    return problem, tie_bound


class TooFewProblemsError(InputError):
    """The settings allow fewer distinct problems than were requested."""


class Deduplicator:
    """Selects distinct problems, and fails early if the settings cannot give `required_count` of them."""

    def __init__(self, required_count: int, existing: Iterable[Problem] = ()) -> None:
        self._required_count = required_count
        self._sample_counts = Counter(dict.fromkeys(map(compute_fingerprint, existing), 1))  # by fingerprint
        self._count_frequencies = Counter(self._sample_counts.values())  # problems sampled once, twice, ...

    def select_new_problem(self, samples: Iterable[Problem]) -> Problem:
        """Return the first of `samples` that was not seen before, or raise TooFewProblemsError."""
        for problem in islice(samples, MAX_REPEATS):
            problem_fingerprint = compute_fingerprint(problem)
            self._sample_counts[problem_fingerprint] = count = self._sample_counts[problem_fingerprint] + 1
            self._count_frequencies[count - 1] -= 1
            self._count_frequencies[count] += 1
            if count == 1:
                return problem
            if (doubletons := self._count_frequencies[2]) >= MIN_DOUBLETONS:
                # The Chao1 estimator. It is biased low when some problems are rare, hence the margin.
                estimate = len(self._sample_counts) + self._count_frequencies[1] ** 2 / (2 * doubletons)
                if estimate * (1.5 + 4 / doubletons**0.5) < self._required_count:
                    raise _build_too_few_error(int(float(f"{estimate:.2g}")))
        raise _build_too_few_error(len(self._sample_counts))


def _build_too_few_error(n: int) -> TooFewProblemsError:
    """Return the error for settings that give only about `n` distinct problems."""
    message = Plural("these settings give only {n} problem", "these settings give only about {n} different problems", n)
    return TooFewProblemsError(message)


def compute_fingerprint(problem: Problem) -> str:
    """Return the SHA-256 digest of all fields of `problem`."""
    return hashlib.sha256(problem.model_dump_json().encode()).hexdigest()
