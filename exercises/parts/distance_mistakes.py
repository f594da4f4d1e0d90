"""Incorrect distance measures, for every kind that asks for a distance."""

from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import Any

import numpy as np

from exercises.steps import Mistake, WrongMethod
from exercises.text import Text
from reference.arrays import Floats
from reference.distances import Metric, compute_differences, compute_distances

Measure = Callable[[Floats, Floats], Floats]

_METRIC_NAMES: dict[Metric, Text] = {
    "euclidean": Text("Euclidean"),
    "manhattan": Text("Manhattan"),
    "squared": Text("squared Euclidean"),
    "chebyshev": Text("Chebyshev"),
}
WRONG_METRIC = {
    metric: Mistake(
        "wrong-metric",
        Text("Another distance measure"),
        Text("This is the {used} distance: use the measure that the problem names.", used=name),
        variant=metric,
    )
    for metric, name in _METRIC_NAMES.items()
}
NO_SQUARE_ROOT = Mistake(
    "no-square-root",
    Text("No square root"),
    Text("This is the sum of the squares: take its square root to get the Euclidean distance."),
)
NO_ABSOLUTE_VALUE = Mistake(
    "no-absolute-value",
    Text("No absolute values"),
    Text("A negative difference has been kept: make each difference positive before you combine them."),
)
DISTANCE_MISTAKES = (*WRONG_METRIC.values(), NO_SQUARE_ROOT, NO_ABSOLUTE_VALUE)
_DIFFERENT_ON_A_LINE = {("squared", "manhattan"), ("squared", "chebyshev"), ("euclidean", "squared")}


def get_confused_metric(metric: Metric) -> Metric:
    """Return the metric that students most often use instead of `metric`."""
    return "manhattan" if metric in ("euclidean", "squared") else "euclidean"


def _sum_differences(points: Floats, others: Floats) -> Floats:
    """Return the (n, k) sums of the signed coordinate differences between `points` and `others`."""
    total: Floats = compute_differences(points, others).sum(axis=0)
    return total


_SIGNED: tuple[Measure, ...] = (
    _sum_differences,
    lambda points, others: -_sum_differences(points, others),
    lambda points, others: np.abs(_sum_differences(points, others)),
)


@cache
def list_incorrect_measures(metric: Metric, dimensions: int) -> Sequence[tuple[Mistake, Measure]]:
    """Return each mistake with its function from two arrays of positions to (n, k) distances."""
    variants: list[tuple[Mistake, Measure]] = []
    if metric == "euclidean":
        variants.append((NO_SQUARE_ROOT, partial(compute_distances, metric="squared")))
    if metric == "manhattan" or (dimensions == 1 and metric != "squared"):
        variants += [(NO_ABSOLUTE_VALUE, measure) for measure in _SIGNED]
    for other, mistake in WRONG_METRIC.items():
        # On a line, all the measures but the squared one agree.
        differs = other != metric and (dimensions > 1 or (other, metric) in _DIFFERENT_ON_A_LINE)
        if differs and (other, metric) != ("squared", "euclidean"):
            variants.append((mistake, partial(compute_distances, metric=other)))
    return tuple(variants)


def list_distance_mistakes(metric: Metric, dimensions: int, points: Any, others: Any) -> list[WrongMethod]:
    """Return the incorrect methods of computing the distances from `points` to `others`."""
    measures = list_incorrect_measures(metric, dimensions)
    return [mistake.bind_method(measure, points, others) for mistake, measure in measures]
