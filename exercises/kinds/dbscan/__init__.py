"""DBSCAN, worked point by point.

**Problem:** `points` or `distances`, `eps`, `min_pts`, and the conventions `count_self`, `core_rule` and
`eps_rule`. Their defaults are those of the original paper and of scikit-learn.

**Cells:** `points.<p>.neighbours`, `points.<p>.count`, `points.<p>.type`, `points.<p>.cluster`.

A point may list itself among its neighbours. Blank neighbours beside a count are the empty set. Noise is
cluster 0, -1 or `noise`, and a column that has both -1 and 0 may use 0 as a cluster, as scikit-learn does.
A border point in reach of two clusters may join either. A generated problem has two clusters or more,
and every type of point that its MinPts allows.
"""

from exercises.figures.scatter import render_points
from exercises.kind import Kind, Statement, StepKind
from exercises.kinds.dbscan import walk
from exercises.kinds.dbscan.generator import DbscanSettings, generate_problem
from exercises.kinds.dbscan.problem import Dbscan
from exercises.notation import format_exact
from exercises.parts.messages import build_data_table, list_metric_rules
from exercises.permissive_rules import PermissiveRule
from exercises.step_rules import define_steps, tag_instructions
from exercises.text import Text

_EPS_RULES = {
    "<=": Text("A point's neighbours are the other points at most Eps away: exactly Eps counts."),
    "<": Text("A point's neighbours are the other points less than Eps away: exactly Eps does not count."),
}
_COUNT_RULES = {
    True: Text("Its count is its number of neighbours plus 1, for the point itself."),
    False: Text("Its count is its number of neighbours, without the point itself."),
}
_CORE_RULES = {
    ">=": Text("It is core if its count is at least MinPts."),
    ">": Text("It is core if its count is more than MinPts."),
}
_BORDER_RULE = Text("Any other point is border if it has a core neighbour, and noise if it has none.")
_JOIN_RULE = Text("Core points that are neighbours share a cluster. A border point joins that of any core neighbour.")


def build_statement(problem: Dbscan) -> Statement:
    """Return the task, rules and data that a student needs for `problem`."""
    rules = [
        *define_steps("neighbours", *list_metric_rules(problem), _EPS_RULES[problem.eps_rule]),
        *define_steps("counts", _COUNT_RULES[problem.count_self]),
        *define_steps("types", _CORE_RULES[problem.core_rule], _BORDER_RULE),
        *define_steps("clusters", _JOIN_RULE),
        *tag_instructions("clusters", PermissiveRule(Text("Number the clusters in any order, with 0 for noise."))),
        *tag_instructions("neighbours", PermissiveRule(Text("Write neighbours as a list of names, or as none."))),
    ]
    parameters = {"eps": format_exact(problem.eps), "min_pts": problem.min_pts}
    task = Text("Run DBSCAN with Eps = {eps} and MinPts = {min_pts}.", **parameters)
    setup = Text("DBSCAN is run with Eps = {eps} and MinPts = {min_pts}.", **parameters)
    tables = [] if problem.points else [build_data_table(problem)]
    return Statement(task, rules, tables, render_points(problem.coordinates, problem.names), setup=setup)


KIND = Kind(
    name="dbscan",
    title=Text("DBSCAN"),
    summary=Text("Find each point's neighbours, sort the points into core, border and noise, and form the clusters."),
    position=120,
    problem=Dbscan,
    settings=DbscanSettings,
    presets={
        "easy": {"n": 8, "min_pts": 3, "metric": "manhattan"},
        "standard": {},
        "hard": {"n": 14, "eps": 3, "core_rule": ">", "count_self": False, "min_pts": 2},
    },
    generate=generate_problem,
    statement=build_statement,
    walk=walk.walk_problem,
    steps={
        "neighbours": StepKind(Text("Neighbours"), 35),
        "counts": StepKind(Text("Counts"), 10),
        "types": StepKind(Text("Core, border and noise"), 30),
        "clusters": StepKind(Text("Clusters"), 25),
    },
    mistakes=(walk.EPS_BOUNDARY, walk.SELF_COUNT, walk.CORE_THRESHOLD, walk.BORDER_OF_BORDER),
)
