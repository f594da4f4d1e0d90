"""The elbow method: the SSE for each k, and the k where the curve bends.

**Problem:** `points`; `clusterings`, a list of three or more, each a list of clusters with one cluster more
than the one before; and `bend`, which is `second-difference` (the default) or `chord`.

**Cells:** `centroids.c<j>.x`, `clusters.c<j>.sse`, `curve.<k>.sse`, `result.k`.

Clusters are numbered c1, c2, ... through all the clusterings, and one that several share is worked once.
The elbow is the k with the largest second difference, or the one farthest below the chord from the curve's
first point to its last; in a tie, any is correct. A generated problem takes its clusterings from Ward's linkage,
and both rules give its elbow. That can be any k from 2 to `max_k` − 1, up to `dimensions` + 2.
The marked sheet shows the student's own curve beside the correct one.
"""

from exercises.kind import Kind, Statement, StepKind
from exercises.kinds.elbow.generator import ElbowSettings, generate_problem
from exercises.kinds.elbow.problem import Elbow
from exercises.kinds.elbow.walk import LOWEST_SSE, MEAN_OF_CLUSTERS, walk_problem
from exercises.notation import format_set
from exercises.parts.centroid_steps import MEDIAN_FOR_MEAN
from exercises.parts.messages import CONSISTENT_ROUNDING, build_points_table, get_decimals_rule
from exercises.parts.sse_steps import SSE_MISTAKES, SSE_RULE
from exercises.step_rules import define_steps
from exercises.steps import TOO_FEW_DECIMALS
from exercises.tables import Column, Table, build_named_rows
from exercises.text import Text, format_list

_BEND_RULES = {
    "second-difference": Text(
        "The elbow is the k at which the curve bends most: where the drop in SSE from k − 1 to k, "
        "minus the drop from k to k + 1, is largest. In a tie, take any."
    ),
    "chord": Text(
        "Draw a straight line from the first point of the curve of SSE against k to its last. "
        "Of the points between them, the elbow is the one farthest below that line. In a tie, take any."
    ),
}


def build_statement(problem: Elbow) -> Statement:
    """Return the task, rules and data that a student needs for `problem`."""
    k_range = {"first": problem.ks[0], "last": problem.ks[-1]}
    task = Text(
        "The points have been clustered for each k from {first} to {last}. Find each SSE, and the k at the elbow.",
        **k_range,
    )
    rules = [
        *define_steps("centroids", Text("A cluster's centroid is the mean of its points.")),
        *define_steps("clusters", SSE_RULE),
        *define_steps("curve", Text("The SSE for a k is the sum over its clusters.")),
        *define_steps("elbow", _BEND_RULES[problem.bend]),
        CONSISTENT_ROUNDING,
        get_decimals_rule(problem.decimals),
    ]
    # The sheet's own tables show the clusterings, unless some are not asked for. A plot would show the elbow.
    tables = [build_points_table(problem.names, problem.coordinates)]
    if problem.ask:
        tables.append(_build_clusterings_table(problem))
    setup = Text("The points have been clustered for each k from {first} to {last}.", **k_range)
    return Statement(task, rules, tables, setup=setup)


def _build_clusterings_table(problem: Elbow) -> Table:
    descriptions = [f"c{j} = {format_set(cluster, problem.names)}" for j, cluster in enumerate(problem.clusters, 1)]
    clusterings = [format_list(descriptions[j] for j in indices) for indices in problem.cluster_indices]
    column = Column("clusters", Text("Clusters"), given=clusterings)
    return Table("given", Text("Clusterings"), "k", build_named_rows(map(str, problem.ks)), [column])


KIND = Kind(
    name="elbow",
    title=Text("The elbow method"),
    summary=Text("Work out the SSE for each number of clusters, and choose the k where the curve bends."),
    position=150,
    problem=Elbow,
    settings=ElbowSettings,
    presets={"easy": {"n": 7}, "standard": {}, "hard": {"n": 12, "max_k": 6, "dimensions": 3}},
    generate=generate_problem,
    statement=build_statement,
    walk=walk_problem,
    steps={
        "centroids": StepKind(Text("Centroids"), 20),
        "clusters": StepKind(Text("SSE of each cluster"), 40),
        "curve": StepKind(Text("SSE for each k"), 20),
        "elbow": StepKind(Text("The elbow"), 20),
    },
    mistakes=(TOO_FEW_DECIMALS, MEDIAN_FOR_MEAN, *SSE_MISTAKES, MEAN_OF_CLUSTERS, LOWEST_SSE),
)
