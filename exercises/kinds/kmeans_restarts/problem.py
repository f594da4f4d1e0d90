"""A problem with several starts for k-means on the same points."""

from functools import cached_property
from typing import Literal, Self

import numpy as np
from pydantic import Field, model_validator

from exercises.errors import InputError
from exercises.fields import Integer, Positions
from exercises.parts.centroid_data import MAX_ROUNDS, count_rounds, validate_centroids
from exercises.parts.data import PointsProblem
from exercises.text import Text
from reference.arrays import Floats

MAX_STARTS = 10


class KMeansRestarts(PointsProblem):
    kind: Literal["kmeans-restarts"] = "kmeans-restarts"
    starts: list[Positions] = Field(min_length=2, max_length=MAX_STARTS)
    rounds: Integer | None = Field(None, ge=1, le=MAX_ROUNDS)

    @cached_property
    def k(self) -> int:
        return len(self.starts[0])

    @cached_property
    def first_centroids(self) -> Floats:
        """The initial centroids, with the shape (starts, k, d)."""
        return np.array(self.starts)

    @cached_property
    def round_counts(self) -> list[int]:
        return [count_rounds(self, centroids, self.rounds) for centroids in self.first_centroids]

    @model_validator(mode="after")
    def _validate_starts(self) -> Self:
        for number, centroids in enumerate(self.starts, 1):
            validate_centroids(self, centroids, f"starts[{number}]")
            if (count := len(centroids)) != self.k:
                message = Text("the number of centroids is {count}, but the first start has {k}", count=count, k=self.k)
                raise InputError(message, f"starts[{number}]")
        _ = self.round_counts  # computing them validates them
        return self
