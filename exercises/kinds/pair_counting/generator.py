"""The settings and generator of the kind `pair-counting`."""

from collections.abc import Iterator

from numpy.random import Generator
from pydantic import Field

from exercises.fields import Integer
from exercises.kinds.pair_counting.problem import PairCounting, has_indices
from exercises.parts.class_counts import MAX_ITEMS, CountsSettings
from exercises.parts.cluster_sampling import MAX_SAMPLES
from exercises.parts.index_steps import differs_visibly
from exercises.parts.sampling import build_problem
from exercises.search import Constraint, Priority, search_candidates
from reference.arrays import Ints
from reference.external import compute_jaccard_index, count_pairs


class PairCountingSettings(CountsSettings):
    n: Integer = Field(36, ge=4, le=MAX_ITEMS // 2, description="Number of items.")
    vary: bool = Field(
        True, description="Whether a random table may have up to a third fewer than `n` items, so that totals differ."
    )


def generate_problem(settings: PairCountingSettings, rng: Generator) -> PairCounting:
    """Sample a problem that satisfies `settings`."""
    min_count = n = settings.item_count
    if settings.vary and not settings.counts:
        min_count = max(n - n // 3, 2 * max(settings.k, settings.class_count))

    def list_constraints(counts: Ints) -> Iterator[Constraint]:
        pairs = count_pairs(counts)
        yield Constraint(Priority.REQUIRED, has_indices(pairs), "n")
        yield Constraint(Priority.STRUCTURE, counts.any(axis=0).all())
        yield Constraint(Priority.DIAGNOSIS, min(pairs) > 1 and pairs.cluster_only != pairs.class_only)
        if has_indices(pairs):
            differs = differs_visibly(pairs.both / sum(pairs), compute_jaccard_index(pairs), settings.decimals, 2)
            yield Constraint(Priority.DIAGNOSIS, differs)

    counts = search_candidates(
        settings,
        lambda: settings.sample_counts(int(rng.integers(min_count, n + 1)), rng),
        list_constraints,
        MAX_SAMPLES,
    )
    return build_problem(PairCounting, settings, **settings.build_data(counts, rng))
