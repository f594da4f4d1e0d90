"""The comparison sheet: each clustering's score, by the steps of that index, and then the choice."""

from collections.abc import Callable

import numpy as np

from exercises.figures.scatter import render_points
from exercises.formats import Choice, Option
from exercises.kinds.compare.problem import Compare, Index
from exercises.notation import format_decimal
from exercises.parts import entropy_steps, sse_steps
from exercises.parts.index_steps import add_clusters_table, add_result_table
from exercises.parts.silhouette_steps import add_silhouette
from exercises.sheet import Sheet
from exercises.steps import Method, StepOutput
from exercises.tables import Column, Row
from exercises.text import Text
from reference.arrays import Floats, find_min_indices

CLUSTERING = Choice(
    (
        Option("1", Text("clustering 1"), ("1.0", "clustering 1", "first", "แบบที่ 1", "分群 1")),
        Option("2", Text("clustering 2"), ("2.0", "clustering 2", "second", "แบบที่ 2", "分群 2")),
    )
)


def format_clustering_title(number: int) -> Text:
    """Return the title of clustering `number`, counted from 1."""
    return Text("Clustering {number}", number=number)


def walk_problem(problem: Compare, sheet: Sheet) -> None:
    """Declare the tables and steps of `problem` on `sheet`."""
    scores = []
    for number, labels in enumerate(problem.labels, 1):
        figure = Method(render_points, problem.coordinates, problem.names, labels)
        sheet.add_section(format_clustering_title(number), figure=figure)
        scores.append(_SCORINGS[problem.index](problem, sheet, number))

    sheet.add_section(Text("Result"))
    question = Row("better", Text("Which clustering is better by this index?"))
    table = sheet.add_table("result", Text("The choice"), "", [question], [Column("", Text("1 or 2"), CLUSTERING)])
    working = Method(_explain_best, problem, *scores)
    sheet.add_choice("better", table.select_cells(), Method(_list_best, problem.index, *scores), working=working)


def _add_sse_score(problem: Compare, sheet: Sheet, number: int) -> StepOutput:
    points, labels = problem.coordinates, problem.labels[number - 1]
    assert points is not None
    table = sse_steps.add_centroids_table(sheet, points, labels, number)
    centroids = sse_steps.add_centroids(sheet, table.select_cells(), points, labels, number)
    cohesion = sse_steps.add_cohesion(sheet, points, problem.names, labels, centroids, number)
    return sse_steps.add_wss(sheet, add_result_table(sheet, {"wss": sse_steps.WSS}, number)["wss"], cohesion, number)


def _add_silhouette_score(problem: Compare, sheet: Sheet, number: int) -> StepOutput:
    return add_silhouette(problem, sheet, problem.labels[number - 1], number)


def _add_entropy_score(problem: Compare, sheet: Sheet, number: int) -> StepOutput:
    counts = problem.counts[number - 1]
    table = add_clusters_table(sheet, [entropy_steps.ENTROPY_COLUMN], len(counts), number)
    entropies = entropy_steps.add_entropies(sheet, table.select_cells(), counts, problem.base, number)
    result = add_result_table(sheet, {"entropy": entropy_steps.TOTAL_ENTROPY}, number)
    return entropy_steps.add_weighted_total(sheet, "entropy", result["entropy"], entropies, counts, number)


_SCORINGS: dict[Index, Callable[[Compare, Sheet, int], StepOutput]] = {
    "sse": _add_sse_score,
    "silhouette": _add_silhouette_score,
    "entropy": _add_entropy_score,
}


def _list_best(index: Index, *scores: Floats) -> list[str]:
    """Return the numbers of the clusterings with the best of `scores` by `index`."""
    costs = -np.array(scores) if index == "silhouette" else np.array(scores)
    return [str(position + 1) for position in find_min_indices(costs)]


def _explain_best(_: int, problem: Compare, *scores: Floats) -> Text:
    first, second = (format_decimal(float(score), problem.decimals).replace("-", "−") for score in scores)
    best = _list_best(problem.index, *scores)
    if len(best) > 1:
        return Text("Both score {score}, so either is right.", score=first)
    values = {"first": first, "second": second, "best": best[0]}
    if problem.index == "silhouette":
        return Text("The scores are {first} and {second}. Higher is better, so clustering {best} wins.", **values)
    return Text("The scores are {first} and {second}. Lower is better, so clustering {best} wins.", **values)
