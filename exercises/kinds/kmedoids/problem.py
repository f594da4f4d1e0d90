"""A k-medoids problem: the data, the current medoids, and the swaps on offer."""

from functools import cached_property
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from exercises.errors import InputError, prefix_errors, quote_value
from exercises.limits import MAX_POINTS
from exercises.parts.data import MatrixProblem, validate_known_names
from exercises.text import Text
from reference.arrays import Group
from reference.kmedoids import list_swaps, swap_medoid

MAX_SWAPS = 40
Swap = Annotated[list[str], Field(min_length=2, max_length=2)]


class KMedoids(MatrixProblem):
    kind: Literal["kmedoids"] = "kmedoids"
    medoids: list[str] = Field(min_length=1, max_length=MAX_POINTS)
    swaps: list[Swap] | None = Field(None, min_length=1, max_length=MAX_SWAPS)

    @cached_property
    def current(self) -> Group:
        """The point indices of the current medoids."""
        with prefix_errors("medoids"):
            return self._parse_names(self.medoids)

    @cached_property
    def offered(self) -> list[tuple[int, int]]:
        """For each swap, the indices of the medoid and of the point that replaces it."""
        if self.swaps is None:
            return list_swaps(self.current, len(self.names))
        offered: list[tuple[int, int]] = []
        for number, names in enumerate(self.swaps, 1):
            with prefix_errors(f"swaps[{number}]"):
                out, into = self._parse_names(names)
                if out not in self.current or into in self.current:
                    raise InputError(Text("a swap names a medoid, and then a point that is not one"))
                if (out, into) in offered:
                    raise InputError(Text("this swap is given twice"))
            offered.append((out, into))
        return offered

    @cached_property
    def after_swaps(self) -> list[Group]:
        """The medoids after each offered swap, each applied separately to the current medoids."""
        return [swap_medoid(self.current, *swap) for swap in self.offered]

    @cached_property
    def candidates(self) -> Group:
        """Every point that is or may become a medoid, the current ones first."""
        return tuple(dict.fromkeys([*self.current, *(into for _, into in self.offered)]))

    def _parse_names(self, names: list[str]) -> Group:
        """Return the point indices of `names`, or raise InputError for an unknown or repeated name."""
        for index, name in enumerate(names):
            validate_known_names([name], self.names)
            if name in names[:index]:
                raise InputError(Text("{name} is given twice", name=quote_value(name)))
        return tuple(map(self.names.index, names))

    @model_validator(mode="after")
    def _validate_fields(self) -> Self:
        if len(self.current) == len(self.names):
            raise InputError(Text("every point is a medoid, so there is none to swap in"), "medoids")
        if (count := len(self.offered)) > MAX_SWAPS:
            message = Text("there are {count} possible swaps: list at most {limit}", count=count, limit=MAX_SWAPS)
            raise InputError(message, "swaps")
        return self
