"""A k-means problem: points, and the centroids or clusters to start from."""

from functools import cached_property
from typing import Literal, Self

import numpy as np
from pydantic import Field, model_validator

from exercises.errors import InputError
from exercises.fields import Clusters, Integer, Positions
from exercises.parts.centroid_data import MAX_ROUNDS, count_rounds, validate_centroids
from exercises.parts.data import PointsProblem, parse_labels
from exercises.text import Text
from reference.arrays import Floats
from reference.sse import compute_cluster_means


class KMeans(PointsProblem):
    kind: Literal["kmeans"] = "kmeans"
    centroids: Positions | None = None
    clusters: Clusters | None = None
    rounds: Integer | None = Field(None, ge=1, le=MAX_ROUNDS)

    @cached_property
    def k(self) -> int:
        return len(self.centroids or self.clusters or ())

    @cached_property
    def first_labels(self) -> tuple[int, ...] | None:
        """Each point's initial cluster index, or None if the problem starts from centroids."""
        return parse_labels(self.clusters, self.names) if self.clusters else None

    @cached_property
    def first_centroids(self) -> Floats:
        """The initial centroids: `centroids`, or else the means of `clusters`."""
        if self.first_labels is None:
            return np.array(self.centroids)
        return compute_cluster_means(self.coordinates, self.first_labels, self.k)

    @cached_property
    def round_count(self) -> int:
        return count_rounds(self, self.first_centroids, self.rounds)

    @model_validator(mode="after")
    def _validate_start(self) -> Self:
        if (self.centroids is None) == (self.clusters is None):
            raise InputError(Text("give exactly one of these fields: {fields}", fields="centroids, clusters"))
        validate_centroids(self, self.centroids or (), "centroids")
        _ = self.first_labels, self.round_count  # computing them validates them
        return self
