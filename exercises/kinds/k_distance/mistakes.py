"""Named mistakes in computing the k-distances, sorting them and selecting Eps."""

from collections.abc import Callable

import numpy as np

from exercises.steps import Mistake
from exercises.text import Text
from reference.arrays import Floats
from reference.k_distance import find_nearest_distances

SELF_AS_NEIGHBOUR = Mistake(
    "self-as-neighbour",
    Text("The point as its own neighbour"),
    Text("The point has been counted as its own nearest neighbour: count the other points only."),
)
MEAN_OF_NEIGHBOURS = Mistake(
    "mean-of-neighbours",
    Text("Mean of the k nearest"),
    Text("This is the mean distance to the k nearest points: give the distance to the k-th alone."),
)
SORTED_DESCENDING = Mistake(
    "sorted-descending",
    Text("Largest first"),
    Text("The list runs from largest to smallest, as in some books: this problem asks for the smallest first."),
)
AFTER_THE_JUMP = Mistake(
    "after-the-jump",
    Text("Eps after the jump"),
    Text("This is the value after the jump, which would make an outlier a core point: take the one before it."),
)
CURVE_MISTAKES = (SELF_AS_NEIGHBOUR, MEAN_OF_NEIGHBOURS, SORTED_DESCENDING, AFTER_THE_JUMP)


def list_wrong_methods(k: int) -> list[tuple[Mistake, Callable[[Floats], Floats]]]:
    """Return each named mistake with its function from the distance matrix to the k-distances."""
    methods: list[tuple[Mistake, Callable[[Floats], Floats]]] = [
        (SELF_AS_NEIGHBOUR, lambda distances: np.sort(distances)[..., k - 1]),
        (MEAN_OF_NEIGHBOURS, lambda distances: find_nearest_distances(distances, k).mean(axis=-1)),
    ]
    return methods if k > 1 else methods[:1]  # the mean of one distance is correct
