"""Rejection sampling under prioritized constraints, which are relaxed in order as the sample budget runs out."""

import math
from collections.abc import Callable, Iterable
from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np

from exercises.errors import InputError
from exercises.settings import GeneratorSettings
from exercises.text import Text, join_with_commas
from reference.arrays import Bools


class Priority(IntEnum):
    """The order in which constraints are relaxed, from first to never."""

    VARIETY = 0  # the answers are hard to guess
    DIAGNOSIS = 1  # each named mistake changes the answers
    MARGIN = 2  # no rounding changes a choice
    STRUCTURE = 3  # the problem has the features that its kind and the default settings describe
    REQUIRED = 4  # the instructor set it, or the problem is meaningless without it


class Constraint(NamedTuple):
    priority: Priority
    is_met: bool | np.bool_ | Bools  # for a batch, one element per candidate
    setting_name: str = ""  # for the error message, if a REQUIRED constraint cannot be met


# The share of the sample budget after which a candidate that violates a priority is accepted.
RELAXATION_SHARES = {Priority.VARIETY: 0.3, Priority.DIAGNOSIS: 0.4, Priority.MARGIN: 0.5, Priority.STRUCTURE: 0.6}
STRICT_SHARE = 0.2  # until then, evaluation stops at a candidate's first violation
MAX_CUSTOM_DATA_SAMPLES = 30
_PENALTY_BASE = 1000  # exceeds the number of constraints of one priority, so penalties compare lexicographically


def constrain_setting(settings: GeneratorSettings, name: str, is_met: bool | np.bool_ | Bools) -> Constraint:
    """Return the constraint that the setting `name` states. It can be relaxed unless the instructor set it."""
    return Constraint(Priority.REQUIRED if name in settings.model_fields_set else Priority.STRUCTURE, is_met, name)


def compute_penalty(constraint: Constraint) -> Any:
    """Return 0 where `constraint` is met, and elsewhere a value that increases with its priority."""
    return (1 - constraint.is_met) * _PENALTY_BASE**constraint.priority


def list_best_candidates(constraints: list[Constraint], batch_size: int) -> list[tuple[int, list[Constraint]]]:
    """Return the index and the violated constraints of each candidate that has a batch's least penalty.

    A generator uses this to filter a batch before it evaluates slower constraints on single candidates.
    """
    penalties = sum(map(compute_penalty, constraints), np.zeros(batch_size, dtype=int))
    min_penalty = penalties.min()
    return [
        (index, _list_violations(constraints, index) if min_penalty else [])
        for index in np.flatnonzero(penalties == min_penalty).tolist()
    ]


def _list_violations(constraints: Iterable[Constraint], index: int) -> list[Constraint]:
    """Return the `constraints` that the candidate at `index` of the batch violates."""
    return [
        constraint._replace(is_met=False)
        for constraint in constraints
        if not (constraint.is_met[index] if isinstance(constraint.is_met, np.ndarray) else constraint.is_met)
    ]


def search_candidates[T](
    settings: GeneratorSettings,
    sample: Callable[[], T | None],
    list_constraints: Callable[[T], Iterable[Constraint]],
    max_samples: int,
) -> T:
    """Return the first candidate that meets every constraint, or else the one with the least important violations.

    `sample` returns None if it fails to build a candidate. `list_constraints` is consumed lazily, so it should yield
    cheap and selective constraints first. Raises InputError if no candidate meets the REQUIRED constraints, except
    with the instructor's own data, which is used regardless.
    """
    return search_batches(settings, sample, list_constraints, max_samples)[0]


def search_batches[T](
    settings: GeneratorSettings,
    sample: Callable[[], T | None],
    list_constraints: Callable[[T], Iterable[Constraint]],
    max_samples: int,
) -> tuple[T, int]:
    """Run `search_candidates` on samples that are batches. Return the batch and its best candidate's index."""
    has_custom_data = bool(settings.get_custom_data())
    max_samples = max(1, min(max_samples, MAX_CUSTOM_DATA_SAMPLES) if has_custom_data else max_samples)
    strict_count = 0 if has_custom_data else int(STRICT_SHARE * max_samples)
    best: _Evaluation[T] | None = None
    for sample_index in range(max_samples):
        if (batch := sample()) is not None:
            penalty_limit = 1 if sample_index < strict_count else best.penalty if best else math.inf
            best = _evaluate_batch(batch, list_constraints(batch), penalty_limit) or best
        spent_share = 0 if has_custom_data else (sample_index + 1) / max_samples
        if best and best.penalty < _compute_accepted_penalty(spent_share):
            return best.batch, best.candidate_index
    if best and has_custom_data:
        return best.batch, best.candidate_index
    raise build_conflict_error(settings, best.list_violated_settings() if best else [])


class _Evaluation[T](NamedTuple):
    batch: T
    candidate_index: int
    penalty: int
    constraints: list[Constraint]

    def list_violated_settings(self) -> list[str]:
        """Return the setting names of the REQUIRED constraints that the best candidate violates."""
        violations = _list_violations(self.constraints, self.candidate_index)
        return [violation.setting_name for violation in violations if violation.priority is Priority.REQUIRED]


def _evaluate_batch[T](batch: T, constraints: Iterable[Constraint], penalty_limit: float) -> _Evaluation[T] | None:
    """Return the batch's best candidate, or None as soon as every candidate's penalty reaches `penalty_limit`."""
    penalties: Any = 0
    min_penalty, evaluated = 0, []
    for constraint in constraints:
        evaluated.append(constraint)
        if constraint.is_met is True or constraint.is_met is np.True_:
            continue
        penalties = penalties + compute_penalty(constraint)
        min_penalty = int(penalties.min() if isinstance(penalties, np.ndarray) else penalties)
        if min_penalty >= penalty_limit:
            return None
    return _Evaluation(batch, int(np.argmin(penalties)), min_penalty, evaluated)


def _compute_accepted_penalty(spent_share: float) -> int:
    """Return the exclusive upper bound on an acceptable penalty."""
    relaxed_count = sum(spent_share >= share for share in RELAXATION_SHARES.values())
    return int(_PENALTY_BASE**relaxed_count)


def build_conflict_error(settings: GeneratorSettings, violated_names: list[str]) -> InputError:
    """Return the error for settings that no problem satisfies, listing `violated_names` first."""
    descriptions = join_with_commas(settings.describe_settings(violated_names))
    text = Text("no problem satisfies these settings together: {settings}; change or remove one", settings=descriptions)
    return InputError(text, "settings")
