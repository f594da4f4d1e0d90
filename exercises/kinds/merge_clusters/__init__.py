"""Merging the clusters of a k-means run that had too many, to recover shapes that k-means cannot find.

**Problem:** `points` or `distances`; `clusters`, the result of k-means; `k`, the number to end with; `linkage`
(any but `weighted`); `ward_height`; `metric`. Centroid and Ward linkage need points and Euclidean distance.

**Cells:** `start.c<j>.c<i>` for each earlier cluster i, `merges.<s>.members`, `merges.<s>.height`,
`update<s>.<i>.distance`, `final.c<j>.cluster`. Members are given clusters, such as `c1 c4`.
Row i of an update is the i-th other cluster, in order of their lowest numbers. The last merge has no update.

A cluster's size is its number of points, however many given clusters it is made of. An update may be worked
from the old matrix or from the points. A generated problem holds a finished run of Euclidean k-means on bands,
nested arcs or clusters of unequal size. None of its clusters straddles two shapes, k-means with k clusters can
reach a lower SSE than the shapes have, and single linkage recovers them. The other linkages need not.
"""

from dataclasses import replace

from exercises.kind import Kind, Statement, StepKind
from exercises.kinds.merge_clusters.explanations import plot_initial_clusters
from exercises.kinds.merge_clusters.generator import MergeClustersSettings, generate_problem
from exercises.kinds.merge_clusters.problem import MergeClusters
from exercises.kinds.merge_clusters.walk import walk_problem
from exercises.parts.distance_mistakes import NO_SQUARE_ROOT, WRONG_METRIC
from exercises.parts.linkage_messages import LINKAGE_NAMES, MERGE_RULE, get_linkage_rule, list_rounding_rules
from exercises.parts.linkage_mistakes import UNWEIGHTED_SIZES, WARD_SCALE, WRONG_LINKAGE
from exercises.parts.linkage_steps import MERGE_STEPS
from exercises.parts.messages import CLUSTER, FREE_NUMBERING, build_data_table, get_decimals_rule, list_metric_rules
from exercises.step_rules import define_steps, tag_instructions
from exercises.steps import TOO_FEW_DECIMALS
from exercises.tables import Column, Table
from exercises.text import Text

_LINKAGE_MISTAKES = (*WRONG_LINKAGE.values(), UNWEIGHTED_SIZES, WARD_SCALE)
_CENTROID_RULE = Text("A centroid is the mean of all the points in its cluster.")
_UPDATE_INSTRUCTION = Text(
    "After each merge but the last, give the new cluster's distance to each other cluster, "
    "in the order of the lowest number in each."
)


def build_statement(problem: MergeClusters) -> Statement:
    """Return the task, rules and data that a student needs for `problem`."""
    values = {"start": len(problem.clusters), "k": problem.k, "linkage": LINKAGE_NAMES[problem.linkage]}
    task = Text(
        "k-means was run with too many clusters. Merge its {start} clusters down to {k} by {linkage}.", **values
    )
    rules = [
        *define_steps("start", *list_metric_rules(problem)),
        *define_steps("start updates", get_linkage_rule(problem.rule)),
        *(define_steps("start updates", _CENTROID_RULE) if problem.uses_centroids else ()),
        *tag_instructions("start", Text("First give the distance between each two of the given clusters.")),
        *define_steps("members heights final", MERGE_RULE),
        *tag_instructions("members", Text("Write a new cluster as the names of all the given clusters in it.")),
        *tag_instructions("updates", _UPDATE_INSTRUCTION),
        *tag_instructions("final", FREE_NUMBERING),
        *list_rounding_rules(problem),
        get_decimals_rule(problem.decimals),
    ]
    setup = Text(
        "k-means was run with too many clusters. Its {start} clusters are merged down to {k} by {linkage}.", **values
    )
    return Statement(task, rules, [_build_data_table(problem)], plot_initial_clusters(problem), setup=setup)


def _build_data_table(problem: MergeClusters) -> Table:
    clusters = Column("cluster", CLUSTER, given=[problem.leaf_names[label] for label in problem.labels])
    data = build_data_table(problem)
    return replace(data, columns=[*data.columns, clusters])


KIND = Kind(
    name="merge-clusters",
    title=Text("Merging k-means clusters"),
    summary=Text("Recover an awkward shape by merging the many small clusters that k-means cut it into."),
    position=80,
    problem=MergeClusters,
    settings=MergeClustersSettings,
    presets={
        "easy": {"n": 11, "start": 4, "metric": "manhattan"},
        "standard": {},
        "hard": {"n": 20, "start": 7, "shape": "curved"},
    },
    generate=generate_problem,
    statement=build_statement,
    walk=walk_problem,
    steps={
        "start": StepKind(Text("Distances between the given clusters"), 55),
        **MERGE_STEPS,
        "final": StepKind(Text("The final clusters"), 15),
    },
    mistakes=(TOO_FEW_DECIMALS, *_LINKAGE_MISTAKES, *WRONG_METRIC.values(), NO_SQUARE_ROOT),
)
