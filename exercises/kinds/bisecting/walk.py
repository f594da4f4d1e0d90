"""The bisecting sheet: for each split the cluster, its trials and the trial to keep; then the final clusters."""

from collections.abc import Sequence

import numpy as np

from exercises.formats import Choice, FreeCluster, Option, PointSet
from exercises.kinds.bisecting import explanations
from exercises.kinds.bisecting.mistakes import OTHER_SPLIT_RULE, WORST_TRIAL, WRONG_SPLIT_RULE
from exercises.kinds.bisecting.problem import Bisecting
from exercises.kinds.bisecting.trial import Trial, walk_trial
from exercises.parts.messages import CLUSTER, POINT
from exercises.sheet import Sheet
from exercises.steps import Method, StepOutput
from exercises.tables import Cells, Column, build_named_rows
from exercises.text import Text
from reference.arrays import Floats, Group, find_min_indices
from reference.bisecting import can_split_cluster, find_clusters_to_split, split_cluster, update_sses
from reference.linkage import label_points


def walk_problem(problem: Bisecting, sheet: Sheet) -> None:
    """Declare the tables and steps of `problem` on `sheet`."""
    cluster: StepOutput = tuple(range(len(problem.names)))
    clusters: StepOutput = (cluster,)
    sses: StepOutput = np.zeros(1)  # the first split has no choice to make, so this one is never read

    for split in range(1, problem.k):
        if split > 1:
            cluster = _add_cluster(problem, sheet, split, clusters, sses)
        trials = [walk_trial(problem, sheet, split, t, cluster) for t in range(1, len(problem.trials) + 1)]
        best_trial = _add_best_trial(problem, sheet, split, trials) if len(trials) > 1 else "1"
        half = sheet.derive_value(_select_by_trial, best_trial, *(trial.half for trial in trials))
        half_sses = sheet.derive_value(_select_by_trial, best_trial, *(trial.sses for trial in trials))
        sses = sheet.derive_value(update_sses, clusters, sses, cluster, half_sses)
        clusters = sheet.derive_value(split_cluster, clusters, cluster, half)

    sheet.add_section(Text("Result"))
    columns = [Column("cluster", CLUSTER, FreeCluster())]
    table = sheet.add_table("final", Text("Final clusters"), POINT, build_named_rows(problem.names), columns)
    working = Method(explanations.explain_final_cluster, problem, clusters)
    sheet.add_partition("final", table.select_cells(), Method(_list_final_labels, clusters), working=working)
    sheet.add_figure(explanations.plot_final_clusters, problem, clusters, compare=True)


def _add_split_cell(sheet: Sheet, split: int, title: Text, column: Column) -> Cells:
    """Add a section and a one-cell table for a decision of `split`, and return the cell."""
    sheet.add_section(title)
    return sheet.add_table("splits", title, Text("Split"), build_named_rows([str(split)]), [column]).select_cells()


def _add_cluster(problem: Bisecting, sheet: Sheet, split: int, clusters: StepOutput, sses: StepOutput) -> StepOutput:
    """Add the step that selects which of `clusters` to split, and return that cluster."""
    points, rule, mistake = problem.coordinates, problem.split, WRONG_SPLIT_RULE[problem.split]
    column = Column("members", Text("All its points"), PointSet(problem.names))
    cell = _add_split_cell(sheet, split, Text("Split {split}: the cluster to split", split=split), column)
    # A choice by size does not depend on the SSEs.
    measures = sses if rule == "largest-sse" else np.zeros(split)
    return sheet.add_choice(
        "cluster",
        cell,
        Method(find_clusters_to_split, points, clusters, measures, rule),
        number=split,
        is_usable=Method(lambda group, groups: group in groups and can_split_cluster(points, group), clusters),
        mistakes=[mistake.bind_method(find_clusters_to_split, points, clusters, sses, OTHER_SPLIT_RULE[rule])],
        working=Method(explanations.explain_cluster, problem, clusters, sses),
    )


def _add_best_trial(problem: Bisecting, sheet: Sheet, split: int, trials: Sequence[Trial]) -> StepOutput:
    """Add the step that selects the trial with the lowest total SSE, and return its number as a string."""
    options = (Option(str(t), str(t), (f"t{t}", f"trial {t}", f"trial{t}")) for t in range(1, len(trials) + 1))
    column = Column("trial", Text("Trial number"), Choice(tuple(options)))
    cell = _add_split_cell(sheet, split, Text("Split {split}: the trial to keep", split=split), column)
    totals = sheet.derive_value(lambda *totals: np.array(totals), *(trial.total for trial in trials))
    return sheet.add_choice(
        "trial",
        cell,
        Method(_list_best_trials, totals),
        number=split,
        # Three splits are needed to distinguish this from a slip, since wrong splits often tie.
        mistakes=[WORST_TRIAL.bind_method(lambda totals: _list_best_trials(-totals), totals)] if problem.k > 3 else [],
        working=Method(explanations.explain_trial, totals, problem.decimals),
    )


def _list_best_trials(totals: Floats) -> list[str]:
    """Return the numbers, from "1", of the trials with the lowest of `totals`."""
    return [str(index + 1) for index in find_min_indices(totals)]


def _select_by_trial(trial: str, *values: StepOutput) -> StepOutput:
    """Return the element of `values` for the trial number `trial`, counted from "1"."""
    return values[int(trial) - 1]


def _list_final_labels(clusters: Sequence[Group]) -> list[list[int]]:
    """Return each point's label in `clusters`, as a list of one option."""
    return [[label] for label in label_points(tuple(sorted(clusters)))]
