"""The problem model of the kind `sse`."""

from functools import cached_property
from typing import Literal, Self

import numpy as np
from pydantic import model_validator

from exercises.fields import Clusters
from exercises.parts.data import PointsProblem, parse_labels
from reference.arrays import Ints


class Sse(PointsProblem):
    kind: Literal["sse"] = "sse"
    clusters: Clusters

    @cached_property
    def labels(self) -> tuple[int, ...]:
        return parse_labels(self.clusters, self.names)

    @cached_property
    def sizes(self) -> Ints:
        return np.bincount(self.labels)

    @model_validator(mode="after")
    def _validate_clusters(self) -> Self:
        _ = self.labels  # computing them validates them
        return self
