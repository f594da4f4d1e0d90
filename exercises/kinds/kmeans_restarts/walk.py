"""The sheet: for each start its rounds and its SSE, and then the start to keep."""

import numpy as np

from exercises.formats import NUMBER, Choice, Option
from exercises.kinds.kmeans_restarts.problem import KMeansRestarts
from exercises.notation import format_decimal
from exercises.parts.centroid_data import build_start_figure
from exercises.parts.kmeans_rounds import KMeansRun
from exercises.parts.messages import CLUSTER, explain_sum, format_numbers
from exercises.parts.sse_steps import add_sse
from exercises.sheet import Sheet
from exercises.steps import Method, Mistake, StepOutput
from exercises.tables import Column, Row, build_numbered_rows
from exercises.text import Text, format_list
from reference.arrays import Floats, find_min_indices

LARGEST_SSE = Mistake(
    "largest-sse",
    Text("Largest SSE kept"),
    Text("This start has the largest SSE: a smaller SSE means tighter clusters, so keep the smallest."),
)


def walk_problem(problem: KMeansRestarts, sheet: Sheet) -> None:
    """Declare the tables and steps of `problem` on `sheet`."""
    totals = []
    for start, (centroids, rounds) in enumerate(zip(problem.first_centroids, problem.round_counts, strict=True), 1):
        run = KMeansRun(problem, sheet, centroids, start)
        for r in range(1, rounds + 1):
            run.add_round(r, Method(build_start_figure, problem, centroids) if r == 1 else None)
        totals.append(_add_total_sse(problem, sheet, run))

    sheet.add_section(Text("Result"))
    numbers = map(str, range(1, len(totals) + 1))
    starts = Choice(tuple(Option(s, s, (f"start {s}", f"start{s}", f"s{s}")) for s in numbers))
    question = Row("best", Text("Which start do you keep?"))
    table = sheet.add_table("result", Text("The best start"), "", [question], [Column("", Text("Start"), starts)])
    sheet.add_choice(
        "best",
        table.select_cells(),
        Method(_list_best_starts, *totals),
        # With two starts, a wrong choice is no evidence of this mistake.
        mistakes=[LARGEST_SSE.bind_method(_list_worst_starts, *totals)] if len(totals) > 2 else [],
        working=Method(_explain_best, problem.decimals, *totals),
    )


def _add_total_sse(problem: KMeansRestarts, sheet: Sheet, run: KMeansRun) -> StepOutput:
    title = run.format_title(Text("SSE"))
    sheet.add_section(title)
    rows, total = build_numbered_rows(problem.k, "c"), Row("total", Text("Total"))
    table = sheet.add_table(f"{run.prefix}result", title, CLUSTER, [*rows, total], [Column("sse", Text("SSE"), NUMBER)])
    sses = add_sse(sheet, "sse", table.select_cells(rows=rows), problem.coordinates, run.clusters, run.path[-1])
    cell = table.select_cells(rows=[total])
    return sheet.add_numbers("total", cell, Method(np.sum, sses), min_value=0, working=Method(explain_sum, sses))


def _list_best_starts(*totals: Floats) -> list[str]:
    """Return the numbers, from "1", of the starts with the lowest SSE in `totals`."""
    return [str(start + 1) for start in find_min_indices(np.array(totals))]


def _list_worst_starts(*totals: Floats) -> list[str]:
    return _list_best_starts(*(-total for total in totals))


def _explain_best(_: int, decimals: int, *totals: Floats) -> Text:
    best, sse = _list_best_starts(*totals), np.array(totals)
    values = {"all": format_numbers(sse, decimals), "least": format_decimal(sse.min(), decimals)}
    values["starts"] = format_list(best)
    if len(best) > 1:
        return Text("The least of {all} is {least}, a tie between starts {starts}: any is right.", **values)
    return Text("The least of {all} is {least}, the SSE of start {starts}.", **values)
