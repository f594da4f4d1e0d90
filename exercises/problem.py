"""The base models of problems. A problem holds all that is needed to display, solve and mark it."""

from typing import Annotated, Any

from pydantic import Field

from exercises.fields import SPLIT_STRING, FiniteFloat, Integer
from exercises.validation import Model

StepWeights = dict[str, Annotated[FiniteFloat, Field(ge=0)]]


class Conventions(Model):
    """Fields of a problem that are also settings of its generator."""

    decimals: Integer = Field(2, ge=0, le=6, description="Decimal places asked for.")
    ask: Annotated[list[str], SPLIT_STRING] | None = Field(
        None, min_length=1, description="The steps to ask for, when not all. A number picks one round or merge."
    )
    step_weights: StepWeights | None = Field(None, description="Weights to use in place of the kind's own, by step.")

    def requires_step(self, step: str, number: int | None = None) -> bool:
        """Return whether `ask` includes the step called `step`, or its instance `number`."""
        return self.ask is None or step in self.ask or f"{step}{number}" in self.ask


class Problem(Conventions):
    kind: str

    def __eq__(self, other: object) -> bool:
        """Compare the fields alone. pydantic would also compare cached NumPy arrays, which raises ValueError."""
        return isinstance(other, Problem) and self.model_dump_json() == other.model_dump_json()

    def as_json(self) -> dict[str, Any]:
        """Return every field that is not None, including defaults, so that a stored problem keeps its meaning.

        The order of `points` is significant.
        """
        return {"kind": self.kind} | self.model_dump(mode="json", exclude_none=True)

    def get_attribute_names(self) -> list[str] | None:
        """Return the names of the coordinates, if the problem has points with named coordinates."""
        return getattr(self, "attribute_names", None) if getattr(self, "points", None) else None

    def as_public_json(self) -> dict[str, Any]:
        """Return the fields that a student may see. A problem that stores its answers omits them."""
        return self.as_json()
