"""The problem model of the kind `entropy`."""

from typing import Literal

from exercises.parts import entropy_steps as steps
from exercises.parts.class_counts import CountsProblem


class Entropy(CountsProblem):
    kind: Literal["entropy"] = "entropy"
    base: steps.LogBase = 2
