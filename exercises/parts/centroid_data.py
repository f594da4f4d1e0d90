"""Validate and display the initial centroids of a problem."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from exercises.errors import InputError
from exercises.figures.canvas import Figure
from exercises.figures.scatter import Scatter, can_plot_points
from exercises.notation import format_position, make_non_breaking
from exercises.parts.data import PointsProblem
from exercises.text import Text, format_list, join_with_commas
from reference import kmeans
from reference.arrays import Floats

MAX_ROUNDS = 30


def validate_centroids(problem: PointsProblem, centroids: Sequence[Sequence[float]], field: str) -> None:
    """Raise InputError if `centroids` outnumber the points or have another dimension."""
    n, dimensions = problem.coordinates.shape
    if len(centroids) > n:
        raise InputError(Text("there are more centroids ({k}) than points ({n})", k=len(centroids), n=n), field)
    for number, centroid in enumerate(centroids, 1):
        if len(centroid) != dimensions:
            values = {"count": len(centroid), "expected": dimensions}
            message = Text("the number of coordinates is {count}, but the points have {expected}", **values)
            raise InputError(message, f"{field}[{number}]")


def iterate_rounds(problem: PointsProblem, centroids: Floats, count: int = MAX_ROUNDS) -> Iterator[kmeans.Round]:
    """Yield `count` k-means rounds from `centroids`, or raise InputError at one whose distances are undefined."""
    rounds = kmeans.iter_rounds(problem.coordinates, centroids, problem.metric)
    for number in range(1, count + 1):
        with np.errstate(invalid="ignore"):
            result = next(rounds)
        if np.isnan(result.distances).any():
            message = Text("a centroid in round {round} is a zero vector, which has no cosine distance", round=number)
            raise InputError(message)
        yield result


def count_rounds(problem: PointsProblem, centroids: Floats, requested: int | None) -> int:
    """Return `requested`, or else the number of the first round in which no centroid moves."""
    if requested:
        if problem.metric == "cosine":
            list(iterate_rounds(problem, centroids, requested))
        return requested
    for number, result in enumerate(iterate_rounds(problem, centroids), 1):
        if not result.moved:
            return number
    message = Text("the centroids still move after {limit} rounds: give the number to work", limit=MAX_ROUNDS)
    raise InputError(message, "rounds")


def format_centroids(centroids: Iterable[Iterable[float]]) -> str:
    """Format `centroids` as "c1 = (1, 2), c2 = (3, 4)"."""
    positions = map(format_position, centroids)
    return format_list(make_non_breaking(f"c{j} = {position}") for j, position in enumerate(positions, 1))


def format_clusters(clusters: Iterable[Iterable[str]]) -> str:
    """Format `clusters` as "c1 = {A, B}, c2 = {C}"."""
    return format_list(f"c{j} = {{{join_with_commas(names)}}}" for j, names in enumerate(clusters, 1))


def build_start_figure(problem: PointsProblem, centroids: Floats) -> Figure | None:
    """Plot the points and the initial `centroids`, or return None if they cannot be plotted."""
    if not can_plot_points(problem.coordinates):
        return None
    plot = Scatter(problem.coordinates, centroids)
    plot.add_points(problem.coordinates, problem.names)
    plot.add_centroids(centroids)
    return plot.render_figure(Text("The points, with a cross on each starting centroid."))
