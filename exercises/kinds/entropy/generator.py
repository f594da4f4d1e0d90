"""The settings and generator of the kind `entropy`."""

from collections.abc import Iterator

from numpy.random import Generator
from pydantic import Field

from exercises.kinds.entropy.problem import Entropy
from exercises.parts import entropy_steps as steps
from exercises.parts.class_counts import CountsSettings
from exercises.parts.cluster_sampling import MAX_SAMPLES
from exercises.parts.sampling import build_problem
from exercises.search import Constraint, Priority, search_candidates
from reference.arrays import Ints


class EntropySettings(CountsSettings):
    base: steps.LogBase = Field(2, description="The base of the logarithms.")


def generate_problem(settings: EntropySettings, rng: Generator) -> Entropy:
    """Sample a problem that satisfies `settings`."""

    def list_constraints(counts: Ints) -> Iterator[Constraint]:
        yield Constraint(Priority.STRUCTURE, counts.any(axis=0).all())
        yield Constraint(Priority.VARIETY, steps.is_hard_to_guess(counts, settings.base))
        yield Constraint(Priority.DIAGNOSIS, steps.shows_entropy_mistakes(counts, settings.base, settings.decimals))

    counts = search_candidates(
        settings, lambda: settings.sample_counts(settings.item_count, rng), list_constraints, MAX_SAMPLES
    )
    return build_problem(Entropy, settings, **settings.build_data(counts, rng))
