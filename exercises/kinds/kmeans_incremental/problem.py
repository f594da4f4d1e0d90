"""A problem for incremental k-means: clusters to start from, and the order in which points are visited."""

from functools import cached_property
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from exercises.errors import InputError
from exercises.fields import Clusters, FiniteFloat
from exercises.limits import MAX_POINTS
from exercises.parts.data import PointsProblem, parse_labels, validate_known_names
from exercises.text import Text
from reference.arrays import Floats
from reference.incremental import compute_weighted_centroids, iter_point_updates

Order = Annotated[list[str], Field(min_length=1, max_length=MAX_POINTS)]
# Weights further apart than these would cost the running means their precision.
Weight = Annotated[FiniteFloat, Field(ge=0.001, le=100_000)]


class KMeansIncremental(PointsProblem):
    kind: Literal["kmeans-incremental"] = "kmeans-incremental"
    clusters: Clusters
    order: Order | None = None
    second_order: Order | None = None
    weights: dict[str, Weight] | None = None

    @cached_property
    def k(self) -> int:
        return len(self.clusters)

    @cached_property
    def first_labels(self) -> tuple[int, ...]:
        return parse_labels(self.clusters, self.names)

    @cached_property
    def point_weights(self) -> Floats:
        return np.array([(self.weights or {}).get(name, 1.0) for name in self.names])

    @cached_property
    def first_centroids(self) -> Floats:
        return compute_weighted_centroids(self.coordinates, self.point_weights, self.first_labels, self.k)

    @cached_property
    def orders(self) -> list[list[int]]:
        """The one or two visiting orders, as point indices."""
        name_lists = [self.order or self.names, *([self.second_order] if self.second_order else [])]
        return [[self.names.index(name) for name in order] for order in name_lists]

    @model_validator(mode="after")
    def _validate_visits(self) -> Self:
        """Validate the names in the orders and `weights`, and that no centroid becomes a zero vector under cosine."""
        for field in ("order", "second_order", "weights"):
            validate_known_names(getattr(self, field) or (), self.names, field)
        labels = np.array(self.first_labels)
        for order in self.orders if self.metric == "cosine" else ():
            with np.errstate(invalid="ignore"):
                run = list(iter_point_updates(self.coordinates, self.point_weights, labels, order, self.metric))
            if any(np.isnan(visit.distances).any() for visit in run):
                raise InputError(Text("a centroid becomes a zero vector, which has no cosine distance"))
        return self
