"""A spanning tree problem: the data, and the number of clusters to leave."""

from typing import Literal, Self

import numpy as np
from pydantic import Field, model_validator

from exercises.errors import InputError
from exercises.fields import Integer
from exercises.parts.data import MatrixProblem
from exercises.text import Text
from reference import mst
from reference.arrays import Floats, Group, TiedOptions

MAX_CUTS = 30  # the marker tries each, and has time for this many on the largest sheet


def list_correct_cuts(lengths: Floats, k: int) -> list[Group]:
    """Return each set of longest edges whose removal leaves `k` clusters, up to slightly more than MAX_CUTS sets."""
    # A cut has no cell, so the membership test is never needed.
    return TiedOptions(mst.iter_longest_edge_sets(lengths, k - 1), lambda _: False)


def validate_k(k: int, n: int) -> None:
    """Raise InputError unless `n` points can be cut into `k` clusters."""
    if n < 2:
        raise InputError(Text("there must be at least two points; got {value}", value=n))
    if k > n:
        raise InputError(Text("must be from 1 to the number of points, {n}; got {value}", value=k, n=n), "k")


class Mst(MatrixProblem):
    kind: Literal["mst"] = "mst"
    k: Integer = Field(ge=1)

    @model_validator(mode="after")
    def _validate_fields(self) -> Self:
        validate_k(self.k, len(self.names))
        # Every minimum spanning tree has the same lengths, so any one will do.
        lengths = np.array([self.matrix[edge] for edge, _ in mst.iter_tree_edges(self.matrix)])
        if len(list_correct_cuts(lengths, self.k)) > MAX_CUTS:
            message = Text("so many edges are equally long that there are over {limit} right cuts", limit=MAX_CUTS)
            raise InputError(message, "k")
        return self
