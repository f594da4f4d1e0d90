"""An agglomerative problem: the data, a linkage, and perhaps a cut."""

from collections.abc import Sequence
from functools import cached_property
from typing import Literal, Self

from pydantic import model_validator

from exercises.errors import InputError
from exercises.fields import FiniteFloat, Integer, MatrixRows
from exercises.parts.linkage_problem import MergingProblem, validate_linkage
from exercises.text import Text
from exercises.validation import Model
from reference.arrays import Floats, Group
from reference.distances import Metric
from reference.linkage import Clusters, Linkage, LinkageName, count_merges_within


class Cut(Model):
    clusters: Integer | None = None
    height: FiniteFloat | None = None

    @model_validator(mode="after")
    def _validate_fields(self) -> Self:
        if (self.clusters is None) == (self.height is None):
            raise InputError(Text("give exactly one of these fields: {fields}", fields="clusters, height"))
        return self


def validate_options(linkage: LinkageName, metric: Metric, is_similarity: bool, cut: Cut | None, n: int) -> None:
    """Raise InputError unless `linkage`, `metric` and `cut` suit each other and `n` points."""
    validate_linkage(linkage, metric, is_similarity)
    if n < 2:
        raise InputError(Text("there must be at least two points to merge; got {value}", value=n))
    if cut and cut.clusters is not None and not 1 <= cut.clusters <= n:
        message = Text("must be from 1 to the number of points, {n}; got {value}", value=cut.clusters, n=n)
        raise InputError(message, "cut.clusters")


class Agglomerative(MergingProblem):
    kind: Literal["agglomerative"] = "agglomerative"
    similarities: MatrixRows | None = None
    cut: Cut | None = None

    def get_data_fields(self) -> dict[str, dict[str, list[float]] | None]:
        return super().get_data_fields() | {"similarities": self.similarities}

    @cached_property
    def rule(self) -> Linkage:
        """The linkage, with its Ward height scale and whether the matrix holds similarities."""
        return Linkage(self.linkage, self.similarities is not None, self.ward_height)

    def compute_cut_clusters(self, tree: Sequence[Group], heights: Floats | None) -> Clusters:
        """Return the clusters at the cut. `heights` is needed only for a cut by height."""
        assert self.cut
        if self.cut.height is None or heights is None:
            merge_count = len(self.names) - (self.cut.clusters or 1)
        else:
            merge_count = count_merges_within(heights.tolist(), self.cut.height, self.rule.is_similarity)
        return self.apply_merges(tree[:merge_count])

    @model_validator(mode="after")
    def _validate_fields(self) -> Self:
        validate_options(self.linkage, self.metric, self.rule.is_similarity, self.cut, len(self.names))
        return self
