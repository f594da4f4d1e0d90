"""Agglomerative clustering, worked merge by merge.

**Problem:** `points`, `distances` or `similarities`; `linkage`; `ward_height`; and an optional `cut`.
Centroid and Ward linkage need Euclidean distances, and read a given matrix as such.

**Cells:** `merges.<s>.members`, `merges.<s>.height`, `update<s>.<i>.distance`, `cut.<point>.cluster`.
Row i of an update is the i-th other cluster, in order of first points.

An update may be worked from the old matrix or from the points. Ward's height is the rise in SSE, or with
`scipy` the root of twice that. A cut by height stops at the first merge past it. The marked sheet shows the
student's own dendrogram beside the correct one.

If `ask` has `members` but neither `heights` nor `updates`, there are at least 6 points, so that guesses rarely
fit. Setting `n`, `grid` or your own data turns this off.
"""

from exercises.figures.scatter import render_points
from exercises.kind import Kind, Statement, StepKind
from exercises.kinds.agglomerative.generator import AgglomerativeSettings, generate_problem
from exercises.kinds.agglomerative.problem import Agglomerative, Cut
from exercises.kinds.agglomerative.walk import walk_problem
from exercises.notation import format_exact
from exercises.parts import messages
from exercises.parts.linkage_messages import LINKAGE_NAMES, MERGE_RULE, get_linkage_rule, list_rounding_rules
from exercises.parts.linkage_mistakes import LINKAGE_MISTAKES
from exercises.parts.linkage_steps import MERGE_STEPS
from exercises.step_rules import define_steps, tag_instructions
from exercises.steps import TOO_FEW_DECIMALS
from exercises.text import Plural, Text

_MATRIX_RULE = Text("Read the matrix as Euclidean distances, and update it by the Lance–Williams formula.")
_SIMILARITY_MERGE_RULE = Text("Merge the two most similar clusters, at their similarity. In a tie, take any.")
_UPDATE_INSTRUCTION = Text(
    "After each merge, give the new cluster's value to each other cluster, in the order of their first points."
)


def build_statement(problem: Agglomerative) -> Statement:
    """Return the task, rules and data that a student needs for `problem`."""
    rule, linkage_name = problem.rule, LINKAGE_NAMES[problem.linkage]
    distance_rules = [*messages.list_metric_rules(problem), get_linkage_rule(rule)]
    if rule.name in ("centroid", "ward") and not problem.points:
        distance_rules.append(_MATRIX_RULE)
    rules = [
        *define_steps("members heights updates", *distance_rules),
        *define_steps("members heights", _SIMILARITY_MERGE_RULE if rule.is_similarity else MERGE_RULE),
        *tag_instructions("updates", _UPDATE_INSTRUCTION),
        *(define_steps("cut", _describe_cut(problem.cut, rule.is_similarity)) if problem.cut else ()),
        *(tag_instructions("cut", messages.FREE_NUMBERING) if problem.cut else ()),
        *list_rounding_rules(problem),
        messages.get_decimals_rule(problem.decimals),
    ]
    if rule.is_similarity:
        table = messages.build_matrix_table(Text("Similarities"), problem.names, problem.matrix)
    else:
        table = messages.build_data_table(problem)
    task = Text("Build the whole hierarchy by agglomerative clustering with {linkage}.", linkage=linkage_name)
    setup = Text("The hierarchy is built by agglomerative clustering with {linkage}.", linkage=linkage_name)
    return Statement(task, rules, [table], render_points(problem.coordinates, problem.names), setup=setup)


def _describe_cut(cut: Cut, is_similarity: bool) -> Text:
    if cut.height is None:
        count = cut.clusters or 1
        return Plural("Then cut the tree to leave {n} cluster.", "Then cut the tree to leave {n} clusters.", n=count)
    height = format_exact(cut.height)
    if is_similarity:
        return Text("Then cut the tree at {height}: stop at the first merge whose similarity is less.", height=height)
    return Text("Then cut the tree at height {height}: stop at the first merge that is higher.", height=height)


KIND = Kind(
    name="agglomerative",
    title=Text("Agglomerative clustering"),
    summary=Text("Merge the closest clusters and update the matrix, by any of six linkages; then cut the tree."),
    position=100,
    problem=Agglomerative,
    settings=AgglomerativeSettings,
    presets={
        "easy": {"n": 5},
        "standard": {},
        "hard": {"n": 7, "linkage": "average", "given": "points", "cut": {"clusters": 3}},
    },
    generate=generate_problem,
    statement=build_statement,
    walk=walk_problem,
    steps=MERGE_STEPS | {"cut": StepKind(Text("The cut"), 15)},
    mistakes=(TOO_FEW_DECIMALS, *LINKAGE_MISTAKES),
)
