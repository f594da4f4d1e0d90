"""A comparison: two clusterings of the same points, and the index to score them by."""

from functools import cached_property
from typing import Annotated, Any, Literal, Self, TypeAlias

from pydantic import Field, model_validator

from exercises.errors import InputError
from exercises.fields import Clusters, Integer
from exercises.parts.class_counts import list_item_names
from exercises.parts.data import MatrixProblem, parse_labels
from exercises.parts.entropy_steps import LogBase
from exercises.parts.index_steps import INDEX_DECIMALS
from exercises.parts.silhouette_steps import require_two_clusters
from exercises.problem import Conventions
from exercises.text import Text
from reference.arrays import Ints
from reference.external import build_contingency_table

Index: TypeAlias = Literal["sse", "silhouette", "entropy"]


class CompareConventions(Conventions):
    index: Index = Field("sse", description="What to score the clusterings by.")
    base: LogBase = Field(2, description="The base of the logarithms, for entropy.")
    decimals: Integer = Field(2, ge=0, le=6, description="Decimal places asked for: by default 3, or 2 for SSE.")

    @model_validator(mode="before")
    @classmethod
    def _set_default_decimals(cls, fields: Any) -> Any:
        is_near_one = isinstance(fields, dict) and fields.get("index", "sse") != "sse"
        return {"decimals": INDEX_DECIMALS} | fields if is_near_one else fields


class Compare(CompareConventions, MatrixProblem):
    kind: Literal["compare"] = "compare"
    clusterings: Annotated[list[Clusters], Field(min_length=2, max_length=2)]
    classes: Clusters | None = None

    @cached_property
    def names(self) -> list[str]:
        """The point names, from `points`, `distances` or else `classes`."""
        return list(self.points or self.distances or list_item_names(self.classes or ()))

    @cached_property
    def labels(self) -> list[tuple[int, ...]]:
        """Each point's cluster, in each clustering."""
        numbered = enumerate(self.clusterings, 1)
        return [parse_labels(clusters, self.names, f"clusterings[{number}]") for number, clusters in numbered]

    @cached_property
    def counts(self) -> list[Ints]:
        """For entropy: each clustering's table of clusters by classes."""
        classes = parse_labels(self.classes or (), self.names, "classes")
        return [build_contingency_table(labels, classes) for labels in self.labels]

    @model_validator(mode="after")
    def _validate_data(self) -> Self:
        """Validate the points or distances, unless the index is entropy and neither is given."""
        if self.index != "entropy" or self.points or self.distances:
            super()._validate_data()  # type: ignore[operator]
        return self

    @model_validator(mode="after")
    def _validate_index(self) -> Self:
        """Validate the clusterings, and that the problem has the data that `index` requires."""
        if self.index == "sse" and not self.points:
            raise InputError(Text("SSE needs the points themselves, not their distances"), "distances")
        if (self.index == "entropy") != bool(self.classes):
            raise InputError(Text("give this field when the index is entropy, and only then"), "classes")
        _ = self.labels, self.classes and self.counts  # computing them validates them
        for index, clusters in enumerate(self.clusterings, 1) if self.index == "silhouette" else ():
            require_two_clusters(clusters, f"clusterings[{index}]")
        return self
