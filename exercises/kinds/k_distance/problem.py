"""A k-distance problem, whose curve must have a knee."""

from typing import Literal, Self

import numpy as np
from pydantic import Field, model_validator

from exercises.errors import InputError
from exercises.fields import Integer
from exercises.parts.data import MatrixProblem, validate_cluster_count
from exercises.text import Text
from reference.arrays import compute_tolerance
from reference.k_distance import compute_k_distances


class KDistance(MatrixProblem):
    kind: Literal["k-distance"] = "k-distance"
    k: Integer = Field(ge=1)

    @model_validator(mode="after")
    def _validate_fields(self) -> Self:
        validate_cluster_count(self.k, len(self.names))
        distances = compute_k_distances(self.matrix, self.k)
        if np.ptp(distances) <= compute_tolerance(distances.max()):
            raise InputError(Text("every point has the same k-distance, so the curve has no knee"), "k")
        return self
