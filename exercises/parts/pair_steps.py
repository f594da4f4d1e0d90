"""Helpers for kinds whose cells hold the distance between two of the problem's points."""

from exercises.notation import get_last_digit_unit
from exercises.parts import distance_mistakes
from exercises.parts.data import MatrixProblem
from exercises.parts.distance_mistakes import NO_ABSOLUTE_VALUE, NO_SQUARE_ROOT, WRONG_METRIC, Measure
from exercises.parts.messages import format_distance
from exercises.steps import Mistake
from reference.arrays import Floats
from reference.distances import Metric

METRIC_MISTAKES = (*WRONG_METRIC.values(), NO_SQUARE_ROOT)


def list_ranking_measures(metric: Metric, dimensions: int) -> list[tuple[Mistake, Measure]]:
    """Return the incorrect measures that can rank neighbours, which excludes those that can be negative."""
    variants = distance_mistakes.list_incorrect_measures(metric, dimensions)
    return [(mistake, measure) for mistake, measure in variants if mistake is not NO_ABSOLUTE_VALUE]


def list_problem_measures(problem: MatrixProblem) -> list[tuple[Mistake, Measure]]:
    """Return the incorrect distance measures that can rank the points of `problem`, or [] if it has a matrix."""
    return [] if problem.coordinates is None else list_ranking_measures(problem.metric, problem.coordinates.shape[1])


def compute_rounding_margin(distances: Floats, decimals: int) -> float:
    """Return how far rounding can move two of `distances` toward each other: 0 if all are integers."""
    return 0 if (distances == distances.round()).all() else 2 * get_last_digit_unit(decimals)


def format_pair_distance(problem: MatrixProblem, first: int, other: int) -> str:
    """Format d(A, B), with its calculation if the problem has points."""
    pair = f"d({problem.names[first]}, {problem.names[other]})"
    if problem.coordinates is None:
        return pair
    return f"{pair} = {format_distance(problem.coordinates[first], problem.coordinates[other], problem.metric)}"
