"""The Rand index and the Jaccard coefficient, from the pairs on which clusters and classes agree.

**Problem:** `counts`, with a row for each cluster and a column for each class, or `clusters` and `classes`
to tally, each a list of lists of names.

**Cells:** `pairs.both`, `pairs.cluster_only`, `pairs.class_only`, `pairs.neither`, `result.rand`, `result.jaccard`.

A pair is two different items, in either order. Students find the last three counts by subtraction, so those
follow through from the counts before them. A table in which no two items share a cluster or a class has no
Jaccard coefficient, and is rejected.
"""

from exercises.figures.bars import render_class_counts
from exercises.formats import COUNT
from exercises.kind import Kind, Statement, StepKind
from exercises.kinds.pair_counting.generator import PairCountingSettings, generate_problem
from exercises.kinds.pair_counting.problem import PairCounting, PairCounts, has_indices
from exercises.notation import format_exact, format_sum
from exercises.parts.class_counts import build_data_tables
from exercises.parts.index_steps import add_result_table
from exercises.parts.messages import EVALUATION_SETUP, get_decimals_rule
from exercises.sheet import Sheet
from exercises.step_rules import define_steps
from exercises.steps import TOO_FEW_DECIMALS, Method, Mistake, WrongMethod
from exercises.tables import Column, Row
from exercises.text import Text
from reference.arrays import Ints
from reference.external import PairAgreement, compute_jaccard_index, compute_rand_index, count_pairs

ORDERED_PAIRS = Mistake(
    "ordered-pairs",
    Text("Each pair counted twice"),
    Text("Each pair has been counted in both orders: m items make m(m − 1)/2 pairs."),
)
SWAPPED_PAIRS = Mistake(
    "swapped-pairs",
    Text("Clusters and classes swapped"),
    Text("Two counts have changed places: the pairs that share only a cluster come from the clusters' sizes."),
)
BOTH_NOT_SUBTRACTED = Mistake(
    "both-not-subtracted",
    Text("Shared pairs left in"),
    Text("The pairs that share both a cluster and a class have been counted again: take them away."),
)
RAND_WITHOUT_NEITHER = Mistake(
    "rand-without-neither",
    Text("Agreements left out of Rand"),
    Text("Pairs that are apart in both are agreements too: add them to the top of the Rand index."),
)
JACCARD_WITH_NEITHER = Mistake(
    "jaccard-with-neither",
    Text("All pairs in Jaccard"),
    Text("This divides by all the pairs: Jaccard leaves out those that share neither a cluster nor a class."),
)
COUNT_MISTAKES = (ORDERED_PAIRS, SWAPPED_PAIRS, BOTH_NOT_SUBTRACTED)
RAND, JACCARD = Text("Rand index"), Text("Jaccard coefficient")
PAIR_ROWS = (
    Row("both", Text("Same cluster, same class")),
    Row("cluster_only", Text("Same cluster, different classes")),
    Row("class_only", Text("Different clusters, same class")),
    Row("neither", Text("Different clusters, different classes")),
)
_RULES = {
    "pairs": Text("A pair is two different items, and their order does not matter: m items make m(m − 1)/2 pairs."),
    "rand": Text("The Rand index is the pairs that share both a cluster and a class, or neither, over all the pairs."),
    "jaccard": Text("The Jaccard coefficient is the pairs that share both, over the pairs that share at least one."),
}


def build_statement(problem: PairCounting) -> Statement:
    """Return the task, rules and data that a student needs for `problem`."""
    rules = [rule for step_name, text in _RULES.items() for rule in define_steps(step_name, text)]
    task = Text("Sort the pairs of items by whether they share a cluster and a class, and find the two indices.")
    tables = build_data_tables(problem)
    return Statement(task, [*rules, get_decimals_rule(problem.decimals)], tables, setup=EVALUATION_SETUP)


def walk_problem(problem: PairCounting, sheet: Sheet) -> None:
    """Declare the tables and steps of `problem` on `sheet`."""
    counts = problem.table
    key = count_pairs(counts)
    sheet.add_section(Text("Pairs and indices"))
    table = sheet.add_table("pairs", Text("Pairs of items"), "", PAIR_ROWS, [Column("", Text("Pairs"), COUNT)])
    swapped = key._replace(cluster_only=key.class_only, class_only=key.cluster_only)
    pairs = sheet.add_choices(
        "pairs",
        table.select_cells(),
        Method(_list_options, key),
        conditional_method=Method(_subtract_counts, key),
        is_usable=Method(_can_follow_counts, key),
        mistakes=[
            ORDERED_PAIRS.bind_method(_list_options, [2 * count for count in key]),
            SWAPPED_PAIRS.bind_method(_list_options, swapped),
            BOTH_NOT_SUBTRACTED.bind_method(_list_unsubtracted, key),
        ],
        working=Method(_explain_pairs, counts, key),
    )
    caption = Text("Two items in one bar share a cluster, and two of one colour share a class.")
    sheet.add_figure(render_class_counts, counts, caption)

    result = add_result_table(sheet, {"rand": RAND, "jaccard": JACCARD})
    pair_count = sum(key)
    over_all_pairs = [
        Method(lambda counted: counted[0] / sum(counted), pairs),
        Method(lambda counted: counted[0] / pair_count, pairs),
    ]
    sheet.add_numbers(
        "rand",
        result["rand"],
        Method(lambda counted: compute_rand_index(PairAgreement(*counted)), pairs),
        alternatives=[
            Method(lambda counted: (counted[0] + counted[3]) / pair_count, pairs),
            Method(lambda counted: 1 - (counted[1] + counted[2]) / pair_count, pairs),
        ],
        mistakes=[WrongMethod(RAND_WITHOUT_NEITHER, method) for method in over_all_pairs],
        working=Method(
            lambda _, counted: f"({format_sum([counted[0], counted[3]])}) / {format_exact(sum(counted))}", pairs
        ),
    )
    sheet.add_numbers(
        "jaccard",
        result["jaccard"],
        Method(lambda counted: compute_jaccard_index(PairAgreement(*counted)), pairs),
        mistakes=[WrongMethod(JACCARD_WITH_NEITHER, method) for method in over_all_pairs],
        working=Method(lambda _, counted: f"{format_exact(counted[0])} / ({format_sum(counted[:3])})", pairs),
    )


def _list_options(pairs: PairCounts) -> list[list[int]]:
    """Return each count in `pairs` as a list of one option."""
    return [[count] for count in pairs]


def _is_near_key(count: int, expected: int) -> bool:
    """Return whether a slip in one column of a sum explains `count`: its error has one nonzero digit, as 3 or 20."""
    return len(f"{abs(count - expected):.15g}".rstrip("0")) <= 1


def _can_follow_counts(pairs: PairCounts, key: PairAgreement) -> bool:
    """Return whether the student's `pairs` can be followed through to the Rand index and Jaccard coefficient.

    They cannot if those are undefined, or if three counts are far from `key` and no total or known mistake fits.
    """
    far_count = sum(not _is_near_key(count, expected) for count, expected in zip(pairs, key, strict=True))
    has_known_mistake = pairs[0] == 2 * key.both or pairs[1] == key.cluster_only + key.both
    return has_indices(pairs) and (far_count < 3 or sum(pairs) == sum(key) or has_known_mistake)


def _subtract_counts(student_counts: PairCounts, key: PairAgreement) -> list[list[int]]:
    """Return each count's correct options, given the previous counts in `student_counts`."""
    counted = PairAgreement(*student_counts)
    excess = counted.both - key.both
    cluster_only, class_only = key.cluster_only - excess, key.class_only - excess
    neither = [key.neither + excess]
    # Any three numbers leave a remainder. It earns credit if one of the three does, or if none is far from the key.
    has_credit = (
        not excess
        or counted.cluster_only in (key.cluster_only, cluster_only)
        or counted.class_only in (key.class_only, class_only)
    )
    if has_credit or all(_is_near_key(count, expected) for count, expected in zip(counted[:3], key[:3], strict=True)):
        neither.append(sum(key) - sum(student_counts[:3]))
    return [[key.both], [cluster_only], [class_only], neither]


def _list_unsubtracted(key: PairAgreement) -> list[list[int]]:
    """Return each count's mistaken options if `key.both` is not subtracted from the cluster and class pairs."""
    neither = [key.neither, key.neither - key.both, key.neither - 2 * key.both]
    return [[key.both], [key.cluster_only + key.both], [key.class_only + key.both], neither]


def _format_pair_sum(sizes: Ints) -> str:
    """Format the number of pairs within groups of `sizes`, as in "3×2/2 + 4×3/2"."""
    return " + ".join(f"{size}×{size - 1}/2" for size in sizes.flat if size > 1) or "0"


def _explain_pairs(index: int, counts: Ints, key: PairAgreement) -> Text:
    both = f"{_format_pair_sum(counts)} = {key.both}"
    cluster_only = f"{_format_pair_sum(counts.sum(axis=1))} − {key.both} = {key.cluster_only}"
    class_only = f"{_format_pair_sum(counts.sum(axis=0))} − {key.both} = {key.class_only}"
    neither = f"{_format_pair_sum(counts.sum(keepdims=True))} − ({format_sum(key[:3])}) = {key.neither}"
    lines = (
        Text("The pairs within each count of the table: {sum}", sum=both),
        Text("The pairs within each cluster, less those that share a class too: {sum}", sum=cluster_only),
        Text("The pairs within each class, less those that share a cluster too: {sum}", sum=class_only),
        Text("All the pairs, less the other three counts: {sum}", sum=neither),
    )
    return lines[index]


KIND = Kind(
    name="pair-counting",
    title=Text("Rand and Jaccard"),
    summary=Text("Count the pairs of items on which the clusters and the known classes agree."),
    position=180,
    problem=PairCounting,
    settings=PairCountingSettings,
    presets={"easy": {"k": 2, "class_count": 2}, "standard": {}, "hard": {"k": 4, "class_count": 4, "tally": True}},
    generate=generate_problem,
    statement=build_statement,
    walk=walk_problem,
    steps={"pairs": StepKind(Text("Pairs"), 60), "rand": StepKind(RAND, 20), "jaccard": StepKind(JACCARD, 20)},
    mistakes=(TOO_FEW_DECIMALS, *COUNT_MISTAKES, RAND_WITHOUT_NEITHER, JACCARD_WITH_NEITHER),
)
