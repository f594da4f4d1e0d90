"""A problem in which a round of k-means leaves clusters empty."""

from functools import cached_property
from typing import Literal, NamedTuple, Self

import numpy as np
from pydantic import model_validator

from exercises.errors import InputError
from exercises.fields import Positions
from exercises.parts.centroid_data import iterate_rounds, validate_centroids
from exercises.parts.data import PointsProblem
from exercises.text import Text
from reference.arrays import Floats, is_minimum
from reference.empty_clusters import Repair


class EmptyRound(NamedTuple):
    round: int
    empty_count: int  # of clusters that the round leaves empty


class KMeansEmpty(PointsProblem):
    kind: Literal["kmeans-empty"] = "kmeans-empty"
    centroids: Positions
    repair: Repair = "farthest-point"

    @cached_property
    def k(self) -> int:
        return len(self.centroids)

    @cached_property
    def first_centroids(self) -> Floats:
        return np.array(self.centroids)

    @cached_property
    def empty_round(self) -> EmptyRound:
        """The first round to leave a cluster empty. The sheet ends with it, so no tie may change it."""
        has_tied = False
        for number, result in enumerate(iterate_rounds(self, self.first_centroids), 1):
            may_join = is_minimum(result.distances)
            is_untied = may_join.sum(axis=1) == 1
            filled = may_join[is_untied].any(axis=0)
            if not filled.all():
                if has_tied or may_join[:, ~filled].any():
                    raise InputError(Text("a tie may decide which clusters are left empty"), "centroids")
                return EmptyRound(number, int((~filled).sum()))
            has_tied = has_tied or not is_untied.all()
            if not result.moved:
                break
        raise InputError(Text("no round leaves a cluster empty"), "centroids")

    @model_validator(mode="after")
    def _validate_start(self) -> Self:
        validate_centroids(self, self.centroids, "centroids")
        if len(set(map(tuple, self.points.values()))) < self.k:
            raise InputError(Text("there are too few different points to fill {k} clusters", k=self.k), "points")
        _ = self.empty_round  # computing it validates it
        return self
