"""The problem model of the kind `distances`."""

from collections import Counter
from functools import cached_property
from typing import Literal, Self

from pydantic import model_validator

from exercises.errors import InputError, quote_value
from exercises.parts.data import PointsProblem
from exercises.text import Text


class Distances(PointsProblem):
    kind: Literal["distances"] = "distances"

    @cached_property
    def pairs(self) -> list[tuple[int, int]]:
        """Each point with each earlier one, in the order of the cells."""
        return [(point, previous) for point in range(len(self.names)) for previous in range(point)]

    @model_validator(mode="after")
    def _validate_fields(self) -> Self:
        if len(self.names) < 2:
            raise InputError(Text("there must be at least two points; got {value}", value=len(self.names)), "points")
        # 1.5 with 2 and 1 with 5.2 would share a cell.
        cells = Counter(f"{self.names[point]}.{self.names[previous]}" for point, previous in self.pairs)
        if len(cells) < len(self.pairs):
            cell = quote_value(cells.most_common(1)[0][0])
            raise InputError(Text("two pairs are both {cell}; use names without dots", cell=cell), "points")
        return self
