"""A merging problem: the many small clusters that k-means gave, a linkage, and how many clusters to end with."""

from functools import cached_property
from typing import Literal, Self, TypeAlias

from pydantic import Field, model_validator

from exercises.errors import InputError
from exercises.fields import Clusters, Integer
from exercises.parts.data import parse_labels
from exercises.parts.linkage_problem import MergingProblem, validate_linkage
from exercises.text import Text
from reference.arrays import Floats
from reference.linkage import Linkage
from reference.sse import compute_cluster_means

MAX_CLUSTERS = 30
# Weighted linkage is left out: it is defined by earlier merges, and given clusters have none.
DefinedLinkage: TypeAlias = Literal["single", "complete", "average", "centroid", "ward"]


class MergeClusters(MergingProblem):
    kind: Literal["merge-clusters"] = "merge-clusters"
    linkage: DefinedLinkage = "single"
    clusters: Clusters = Field(max_length=MAX_CLUSTERS)
    k: Integer = Field(ge=1)

    @cached_property
    def labels(self) -> tuple[int, ...]:
        return parse_labels(self.clusters, self.names)

    @cached_property
    def rule(self) -> Linkage:
        """The linkage, with the initial clusters as its leaves."""
        leaves = tuple(tuple(sorted(map(self.names.index, members))) for members in self.clusters)
        return Linkage(self.linkage, ward_height=self.ward_height, leaves=leaves)

    @cached_property
    def leaf_names(self) -> list[str]:
        """The names of the initial clusters: c1, c2, ..."""
        return [f"c{number}" for number in range(1, len(self.clusters) + 1)]

    @cached_property
    def merge_count(self) -> int:
        return len(self.clusters) - self.k

    @cached_property
    def centroids(self) -> Floats | None:
        """The centroids of the initial clusters, or None if the problem gives only distances."""
        points = self.coordinates
        return None if points is None else compute_cluster_means(points, self.labels, len(self.clusters))

    @property
    def uses_centroids(self) -> bool:
        return self.linkage in ("centroid", "ward")

    @model_validator(mode="after")
    def _validate_fields(self) -> Self:
        _ = self.labels  # computing them validates them
        validate_linkage(self.linkage, self.metric)
        if self.uses_centroids and not self.points:
            raise InputError(Text("{linkage} linkage needs points, to find centroids", linkage=self.linkage), "linkage")
        validate_k(self.k, len(self.clusters))
        return self


def validate_k(k: int, start: int) -> None:
    """Raise InputError unless `k` is less than `start`, the number of initial clusters."""
    if k >= start:
        values = {"start": start, "value": k}
        message = Text("must be less than the number of clusters to start from, {start}; got {value}", **values)
        raise InputError(message, "k")
