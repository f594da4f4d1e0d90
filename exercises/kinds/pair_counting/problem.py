"""The problem model of the kind `pair-counting`."""

from collections.abc import Sequence
from typing import Literal, Self

from pydantic import model_validator

from exercises.errors import InputError
from exercises.parts.class_counts import CountsProblem
from exercises.text import Text
from reference.external import count_pairs

PairCounts = Sequence[int]  # the four counts as a student has them, in the order of PairAgreement


class PairCounting(CountsProblem):
    kind: Literal["pair-counting"] = "pair-counting"

    @model_validator(mode="after")
    def _validate_pairs(self) -> Self:
        if not has_indices(count_pairs(self.table)):
            raise InputError(Text("no two items share a cluster or a class, so there is no Jaccard coefficient"))
        return self


def has_indices(pairs: PairCounts) -> bool:
    """Return whether the Rand index and the Jaccard coefficient of `pairs` are defined."""
    return min(pairs) >= 0 and sum(pairs[:3]) > 0
