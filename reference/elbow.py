"""The elbow of a curve of SSE against consecutive values of k, by the two usual rules."""

from typing import Literal, TypeAlias

import numpy as np

from reference.arrays import Floats, find_max_indices

BendRule: TypeAlias = Literal["second-difference", "chord"]


def compute_chord(curve: Floats) -> Floats:
    """Return the values of the straight line from the first value of `curve` to its last."""
    return np.linspace(curve[0], curve[-1], len(curve))


def compute_bends(curve: Floats, rule: BendRule) -> Floats:
    """Return how much `curve` bends at each value except the first and the last.

    The point farthest from the chord is the one deepest below it, however the axes are scaled.
    """
    return np.diff(curve, 2) if rule == "second-difference" else (compute_chord(curve) - curve)[1:-1]


def find_elbows(curve: Floats, rule: BendRule) -> list[int]:
    """Return the indices at which `curve` bends most, including ties."""
    return [index + 1 for index in find_max_indices(compute_bends(curve, rule))]
