"""Entropy and purity of a clustering, against known classes.

**Problem:** `counts`, with a row for each cluster and a column for each class, or `clusters` and `classes`
to tally, each a list of lists of names. `base` is 2, 10 or `"e"`.

**Cells:** `clusters.c<j>.entropy`, `clusters.c<j>.purity`, `result.entropy`, `result.purity`.

Both totals weight each cluster by its size, and 0 log 0 is 0. A student may round the proportions, the
logarithms and their products to the decimals asked for. A class may be empty, and a cluster may not.
A generated problem has clusters of unequal size, most of them mixed.
"""

from exercises.formats import NUMBER
from exercises.kind import Kind, Statement, StepKind
from exercises.kinds.entropy.generator import EntropySettings, generate_problem
from exercises.kinds.entropy.problem import Entropy
from exercises.parts import entropy_steps as steps
from exercises.parts.class_counts import build_data_tables
from exercises.parts.index_steps import KEEP_DECIMALS_RULE, add_clusters_table, add_result_table
from exercises.parts.messages import EVALUATION_SETUP, get_decimals_rule
from exercises.sheet import Sheet
from exercises.step_rules import define_steps
from exercises.steps import TOO_FEW_DECIMALS, Method
from exercises.tables import Column
from exercises.text import Text
from reference.external import compute_proportions, compute_purities

TOTAL_PURITY = Text("Total purity")
_PURITY_RULE = Text("The total purity is the mean of the clusters' purities, each weighted by its number of items.")


def build_statement(problem: Entropy) -> Statement:
    """Return the task, rules and data that a student needs for `problem`."""
    rules = [
        *steps.list_entropy_rules(problem.base),
        *define_steps("purities", Text("A cluster's purity is the share of its largest class.")),
        *define_steps("purity", _PURITY_RULE),
        get_decimals_rule(problem.decimals),
        KEEP_DECIMALS_RULE,
    ]
    task = Text("Find the entropy and the purity of each cluster, and of the whole clustering.")
    return Statement(task, rules, build_data_tables(problem), setup=EVALUATION_SETUP)


def walk_problem(problem: Entropy, sheet: Sheet) -> None:
    """Declare the tables and steps of `problem` on `sheet`."""
    counts = problem.table
    sheet.add_section(Text("Entropy and purity"))
    table = add_clusters_table(sheet, [steps.ENTROPY_COLUMN, Column("purity", Text("Purity"), NUMBER)], len(counts))
    entropies = steps.add_entropies(sheet, table.select_cells("entropy"), counts, problem.base)
    class_proportions = steps.list_class_proportions(counts)
    purities = sheet.add_numbers(
        "purities",
        table.select_cells("purity"),
        Method(compute_purities, compute_proportions(counts)),
        min_value=0,
        max_value=1,
        mistakes=[steps.BY_CLASS.bind_method(compute_purities, proportions) for proportions in class_proportions],
        working=Method(lambda cluster: f"{counts[cluster].max()} / {counts[cluster].sum()}"),
    )
    result = add_result_table(sheet, {"entropy": steps.TOTAL_ENTROPY, "purity": TOTAL_PURITY})
    steps.add_weighted_total(sheet, "entropy", result["entropy"], entropies, counts)
    steps.add_weighted_total(sheet, "purity", result["purity"], purities, counts)


KIND = Kind(
    name="entropy",
    title=Text("Entropy and purity"),
    summary=Text("Measure how mixed the known classes are within each cluster."),
    position=170,
    problem=Entropy,
    settings=EntropySettings,
    presets={
        "easy": {"n": 20, "class_count": 2},
        "standard": {},
        "hard": {"n": 30, "k": 4, "class_count": 4, "tally": True},
    },
    generate=generate_problem,
    statement=build_statement,
    walk=walk_problem,
    steps=steps.ENTROPY_STEPS
    | {"purities": StepKind(Text("Each cluster's purity"), 20), "purity": StepKind(TOTAL_PURITY, 15)},
    mistakes=(TOO_FEW_DECIMALS, *steps.ENTROPY_MISTAKES),
)
