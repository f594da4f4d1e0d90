"""The pool of an exercise: the inequivalent problems that its settings can generate."""

import json
import math
from collections import Counter
from collections.abc import Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from exercises.catalogue import get_kind_by_name
from exercises.equivalence import compute_problem_hash
from exercises.errors import InputError
from exercises.generation import build_settings, sample_problem

SAMPLE_SIZE = 60
SMALL_POOL_SIZE = 400  # a pool of this size gives about 4 equal pairs in the sample
LARGE_SUBSET_COUNT = 10**7  # generators reject many subsets of points, so this is far above SMALL_POOL_SIZE


class ProblemPool(NamedTuple):
    estimated_size: float  # infinite if the sample has no equal pair
    problem_hashes: frozenset[str]  # of the sampled problems; empty unless the pool is small

    @property
    def is_small(self) -> bool:
        """Whether `estimated_size` is at most SMALL_POOL_SIZE."""
        return self.estimated_size <= SMALL_POOL_SIZE


def is_pool_exhausted(sample_count: int, distinct_count: int) -> bool:
    """Return whether `sample_count` samples, `distinct_count` of them distinct, probably cover the whole pool.

    One more equally likely problem would remain unsampled with a probability of at most e⁻⁸.
    """
    return sample_count >= 8 * (distinct_count + 1)


def sample_pool(kind: str, settings: Mapping[str, Any] | None, preset: str) -> ProblemPool:
    """Sample the pool with fixed seeds, so that the result depends only on the arguments."""
    return _sample_pool(kind, json.dumps(settings), preset)


def estimate_pool_size(hash_counts: Counter[str]) -> float:
    """Estimate the pool's size from the share of equal pairs among the sampled hashes."""
    equal_pair_count = sum(math.comb(count, 2) for count in hash_counts.values())
    if not equal_pair_count:
        return math.inf
    return max(math.comb(hash_counts.total(), 2) / equal_pair_count, len(hash_counts))


@lru_cache(maxsize=1024)
def _sample_pool(kind: str, settings_json: str, preset: str) -> ProblemPool:
    if get_kind_by_name(kind).shares_questions:  # such problems are always shared, and are compared by question
        return ProblemPool(math.inf, frozenset())
    settings = build_settings(get_kind_by_name(kind), preset, json.loads(settings_json))
    hash_counts: Counter[str] = Counter()
    sampled_points: set[object] = set()
    for sample_index in range(SAMPLE_SIZE):
        try:
            problem = sample_problem(kind, settings, "pool", sample_index)
        except InputError:  # the settings give no problem, whatever the seed
            continue
        hash_counts[compute_problem_hash(problem)] += 1
        points = _list_points(problem.as_json())
        sampled_points.update(points)
        # Stopping here bounds the time for problems with many points, which are the slowest to generate.
        if math.comb(len(sampled_points), len(points)) > LARGE_SUBSET_COUNT:
            return ProblemPool(math.inf, frozenset())
        if is_pool_exhausted(hash_counts.total(), len(hash_counts)):
            break
    pool = ProblemPool(estimate_pool_size(hash_counts), frozenset(hash_counts))
    return pool if pool.is_small else pool._replace(problem_hashes=frozenset())


def _list_points(fields: Mapping[str, Any]) -> list[object]:
    """Return each point's coordinates, or its name if the problem has only a matrix."""
    if "points" in fields:
        return list(map(tuple, fields["points"].values()))
    return list(fields.get("distances") or fields.get("similarities") or ())
