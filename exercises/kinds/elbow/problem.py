"""An elbow problem: points, and a clustering of them for each k."""

from functools import cached_property
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from exercises.errors import InputError
from exercises.fields import Clusters
from exercises.parts.data import PointsProblem, parse_labels
from exercises.text import Text
from reference.arrays import Floats, Group
from reference.elbow import BendRule

MAX_CLUSTERINGS = 20


class Elbow(PointsProblem):
    kind: Literal["elbow"] = "elbow"
    metric: Literal["euclidean"] = "euclidean"
    clusterings: Annotated[list[Clusters], Field(max_length=MAX_CLUSTERINGS)]
    bend: BendRule = "second-difference"

    @cached_property
    def ks(self) -> list[int]:
        """The number of clusters in each clustering."""
        return [len(clustering) for clustering in self.clusterings]

    @cached_property
    def groups(self) -> list[list[Group]]:
        """The clusterings, by the indices of their points."""
        index = {name: position for position, name in enumerate(self.names)}
        return [[tuple(sorted(map(index.__getitem__, names))) for names in clusters] for clusters in self.clusterings]

    @cached_property
    def clusters(self) -> list[Group]:
        """The distinct clusters of all the clusterings, in the order c1, c2, ... A shared one is worked once."""
        return list(dict.fromkeys(cluster for clustering in self.groups for cluster in clustering))

    @cached_property
    def cluster_indices(self) -> list[list[int]]:
        """For each k, the indices of its clusters in `clusters`."""
        return [sorted(map(self.clusters.index, clustering)) for clustering in self.groups]

    @cached_property
    def members(self) -> tuple[Floats, tuple[int, ...]]:
        """The concatenated points of `clusters` and their labels, to compute them as one clustering."""
        labels = tuple(label for label, cluster in enumerate(self.clusters) for _ in cluster)
        return self.coordinates[np.concatenate(self.clusters)], labels

    @model_validator(mode="after")
    def _validate_fields(self) -> Self:
        if (count := len(self.clusterings)) < 3:
            message = Text("a curve needs at least three clusterings to have a bend; got {value}", value=count)
            raise InputError(message, "clusterings")
        for index, clustering in enumerate(self.clusterings):
            field_path = f"clusterings[{index + 1}]"
            parse_labels(clustering, self.names, field_path)
            if (k := len(clustering)) != self.ks[0] + index:
                message = Text("each clustering must have one cluster more than the one before; got {value}", value=k)
                raise InputError(message, field_path)
        return self
