"""Choosing DBSCAN's Eps from the sorted k-distance curve.

**Problem:** `points` or `distances`, and `k`. Data whose k-distances are all equal has no knee, and is rejected.

**Cells:** `points.<p>.kdist`, `sorted.<i>.kdist` (ascending), `result.eps`.

A point's k-distance is to its k-th nearest other point, and points at equal distances count one each.
Eps is any value from the last k-distance before the largest jump up to, not including, the next; of equal
jumps, any may be taken. In a generated problem the largest jump is at least twice the next, and lies in
the upper half of the list. The marked sheet shows the student's own curve beside the correct one.
"""

from exercises.figures.scatter import render_points
from exercises.kind import Kind, Statement, StepKind
from exercises.kinds.k_distance.generator import KDistanceSettings, generate_problem
from exercises.kinds.k_distance.mistakes import CURVE_MISTAKES
from exercises.kinds.k_distance.problem import KDistance
from exercises.kinds.k_distance.walk import walk_problem
from exercises.parts.messages import build_data_table, get_decimals_rule, list_metric_rules
from exercises.parts.pair_steps import METRIC_MISTAKES
from exercises.step_rules import define_steps
from exercises.steps import TOO_FEW_DECIMALS
from exercises.text import Text

_K_DISTANCE_RULE = Text(
    "A point's k-distance is its distance to its k-th nearest other point. "
    "The point itself does not count, and points at equal distances count one each."
)
_KNEE_RULE = Text(
    "The knee is at the largest jump from one sorted value to the next. In a tie, take any. "
    "Eps is the value just before that jump, or any larger one that is less than the value after it."
)


def build_statement(problem: KDistance) -> Statement:
    """Return the task, rules and data that a student needs for `problem`."""
    rules = [
        *define_steps("k-distances", *list_metric_rules(problem), _K_DISTANCE_RULE),
        *define_steps("sorted", Text("Sort the k-distances from smallest to largest, keeping repeats.")),
        *define_steps("eps", _KNEE_RULE),
        get_decimals_rule(problem.decimals),
    ]
    task = Text("Choose Eps for DBSCAN from the k-distance curve, with k = {k}.", k=problem.k)
    setup = Text("Eps for DBSCAN is chosen from the k-distance curve, with k = {k}.", k=problem.k)
    figure = render_points(problem.coordinates, problem.names)
    return Statement(task, rules, [build_data_table(problem)], figure, setup=setup)


KIND = Kind(
    name="k-distance",
    title=Text("k-distance curve"),
    summary=Text("Find each point's distance to its k-th neighbour, sort them, and read DBSCAN's Eps at the knee."),
    position=130,
    problem=KDistance,
    settings=KDistanceSettings,
    presets={"easy": {"n": 7, "k": 2, "metric": "manhattan"}, "standard": {}, "hard": {"n": 12, "k": 4}},
    generate=generate_problem,
    statement=build_statement,
    walk=walk_problem,
    steps={
        "k-distances": StepKind(Text("The k-distances"), 60),
        "sorted": StepKind(Text("The sorted list"), 15),
        "eps": StepKind(Text("Eps"), 25),
    },
    mistakes=(TOO_FEW_DECIMALS, *METRIC_MISTAKES, *CURVE_MISTAKES),
)
