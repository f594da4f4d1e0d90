"""The k-means sheet: the rounds, and whether the last one shows convergence."""

import numpy as np

from exercises.formats import YES_OR_NO
from exercises.kinds.kmeans.problem import KMeans
from exercises.notation import get_last_digit_unit
from exercises.parts.kmeans_rounds import KMeansRun
from exercises.sheet import Sheet
from exercises.steps import Method
from exercises.tables import Column, Row
from exercises.text import Text, format_list
from reference.arrays import Floats
from reference.kmeans import has_moved


def walk_problem(problem: KMeans, sheet: Sheet) -> None:
    """Declare the tables and steps of `problem` on `sheet`."""
    run = KMeansRun(problem, sheet, problem.first_centroids)
    if problem.first_labels:
        run.add_initial_centroids(problem.first_labels)
    for r in range(1, problem.round_count + 1):
        run.add_round(r)

    sheet.add_section(Text("Result"))
    question = Row("converged", Text("Did the last round leave every centroid where it was?"))
    table = sheet.add_table("result", Text("Convergence"), "", [question], [Column("", Text("Yes or no"), YES_OR_NO)])
    sheet.add_choice(
        "converged",
        table.select_cells(),
        Method(_list_convergence_answers, *run.path[-2:], problem.decimals),
        alternatives=[Method(_confirm_early_stop, *run.repeated_centroids)] if run.repeated_centroids else (),
        unrounded=True,
        working=Method(_explain_convergence, *run.path[-2:]),
    )


def _list_convergence_answers(before: Floats, after: Floats, decimals: int) -> list[str]:
    """Return "yes" if the centroids `before` and `after` are equal, else "no", or both if rounding hides the move."""
    if not has_moved(before, after):
        return ["yes"]
    is_below_precision = np.abs(after - before).max() < get_last_digit_unit(decimals) / 2
    return ["no", "yes"] if is_below_precision else ["no"]


def _confirm_early_stop(before: Floats, after: Floats) -> list[str]:
    """Return ["yes"] if the centroids `before` and `after` are equal, or else no answer.

    This credits a student whose rounds repeat, even if a slip caused that and a further round would move.
    """
    return [] if has_moved(before, after) else ["yes"]


def _explain_convergence(_: int, before: Floats, after: Floats) -> Text:
    if moved := format_list(f"c{j + 1}" for j in range(len(after)) if has_moved(before[[j]], after[[j]])):
        return Text("The last round moved {centroids}, so convergence has not been shown yet.", centroids=moved)
    return Text("The last round moved no centroid, so k-means has converged.")
