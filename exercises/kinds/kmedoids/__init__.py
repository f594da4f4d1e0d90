"""One swap step of k-medoids (PAM).

**Problem:** `points` or `distances`; `metric`; `medoids`, a list of point names; and `swaps`, each a pair
`[medoid, point to take its place]`. Without `swaps`, every possible swap is on offer, medoid by medoid.

**Cells:** `distances.<point>.<medoid or candidate>` (with `points` only), `current.<point>.distance`,
`costs.current.cost`, `swap<s>.<point>.distance`, `costs.s<s>.cost`, `costs.s<s>.change`, `result.swap`
(a swap's number, or `none`). A point has no cell for its distance to itself, and a medoid none for its nearest.

The cost is the sum, not squared, of each point's distance to its nearest medoid. Every swap starts from the current
medoids, and its change is the new cost minus the current one. The swap with the most negative change is made;
a change of 0 is no gain. In `ask`, `nearest0` and `costs0` are the current medoids' steps. In generated problems
`none` is the answer as often as any one swap, and some swaps move points to other clusters.

If `ask` has `costs` and `changes` but not `nearest`, the default `grid` is ten times as large, so that a
classmate's costs rarely fit.
"""

from exercises.kind import Kind, Statement, StepKind
from exercises.kinds.kmedoids.explanations import plot_medoids
from exercises.kinds.kmedoids.generator import KMedoidsSettings, generate_problem
from exercises.kinds.kmedoids.mistakes import MEDOID_MISTAKES
from exercises.kinds.kmedoids.problem import KMedoids
from exercises.kinds.kmedoids.walk import walk_problem
from exercises.notation import format_set
from exercises.parts.distance_mistakes import DISTANCE_MISTAKES
from exercises.parts.messages import build_data_table, get_decimals_rule, list_metric_rules
from exercises.step_rules import define_steps
from exercises.steps import TOO_FEW_DECIMALS
from exercises.tables import Column, Table, build_numbered_rows
from exercises.text import Text

_COST_RULE = Text("The cost of a set of medoids is the sum of every other point's distance to its nearest medoid.")
_SWAP_RULE = Text("Each swap starts from the current medoids. The medoid that it replaces becomes an ordinary point.")
_BEST_RULE = Text("Make the swap that lowers the cost most; in a tie, take any. If no swap lowers it, answer none.")


def build_statement(problem: KMedoids) -> Statement:
    """Return the task, rules and data that a student needs for `problem`."""
    medoids = format_set(problem.current, problem.names)
    task = Text(
        "In k-medoids, the current medoids are {medoids}. Cost each swap on offer, and decide which to make.",
        medoids=medoids,
    )
    rules = [
        *define_steps("distances nearest costs", *list_metric_rules(problem)),
        *define_steps("nearest costs", _COST_RULE, _SWAP_RULE),
        *define_steps("changes", Text("A swap's change is the cost after it minus the current cost.")),
        *define_steps("swap", _BEST_RULE),
        get_decimals_rule(problem.decimals),
    ]
    # The table of distances to work out shows the positions.
    data = [] if problem.points and problem.requires_step("distances") else [build_data_table(problem)]
    setup = Text("In k-medoids, the current medoids are {medoids}.", medoids=medoids)
    return Statement(task, rules, [*data, _build_swaps_table(problem)], plot_medoids(problem), setup=setup)


def _build_swaps_table(problem: KMedoids) -> Table:
    columns = [
        Column("out", Text("Replace"), given=[problem.names[out] for out, _ in problem.offered]),
        Column("in", Text("By"), given=[problem.names[into] for _, into in problem.offered]),
    ]
    return Table("swaps", Text("Swaps on offer"), Text("Swap"), build_numbered_rows(len(problem.offered)), columns)


KIND = Kind(
    name="kmedoids",
    title=Text("k-medoids"),
    summary=Text("Cost the current medoids and each swap on offer, and make the best swap."),
    position=90,
    problem=KMedoids,
    settings=KMedoidsSettings,
    presets={
        "easy": {"n": 6, "offers": 2},
        "standard": {},
        "hard": {"n": 9, "k": 3, "offers": 4, "metric": "euclidean"},
    },
    generate=generate_problem,
    statement=build_statement,
    walk=walk_problem,
    steps={
        "distances": StepKind(Text("Distances"), 25),
        "nearest": StepKind(Text("Nearest medoids"), 30),
        "costs": StepKind(Text("Cost"), 20),
        "changes": StepKind(Text("Change in cost"), 10),
        "swap": StepKind(Text("The swap to make"), 15),
    },
    mistakes=(TOO_FEW_DECIMALS, *DISTANCE_MISTAKES, *MEDOID_MISTAKES),
)
