"""The problem model of the kind `silhouette`."""

from functools import cached_property
from typing import Literal, Self

from pydantic import model_validator

from exercises.fields import Clusters
from exercises.parts import silhouette_steps as steps
from exercises.parts.data import MatrixProblem, parse_labels
from exercises.parts.index_steps import IndexDecimals


class Silhouette(IndexDecimals, MatrixProblem):
    kind: Literal["silhouette"] = "silhouette"
    clusters: Clusters

    @cached_property
    def labels(self) -> tuple[int, ...]:
        return parse_labels(self.clusters, self.names)

    @model_validator(mode="after")
    def _validate_clusters(self) -> Self:
        _ = self.labels  # computing them validates them
        steps.require_two_clusters(self.clusters, "clusters")
        return self
