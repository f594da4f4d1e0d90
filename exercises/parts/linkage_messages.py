"""The linkages in words, and the arithmetic of a merge."""

from exercises.notation import format_decimal, format_exact, format_operand, format_set
from exercises.parts.linkage_problem import MergingProblem
from exercises.parts.messages import CONSISTENT_ROUNDING, append_tie_note, format_distance
from exercises.permissive_rules import PermissiveRule
from exercises.text import Label, Text, format_list
from reference import linkage
from reference.arrays import Floats, Group
from reference.linkage import Clusters, Linkage, LinkageName

LINKAGE_NAMES: dict[LinkageName, Text] = {
    "single": Text("single linkage (MIN)"),
    "complete": Text("complete linkage (MAX)"),
    "average": Text("group average linkage"),
    "weighted": Text("weighted linkage (WPGMA)"),
    "centroid": Text("centroid linkage"),
    "ward": Text("Ward's linkage"),
}
MERGE_RULE = Text("Merge the two closest clusters. The height of the merge is their distance. In a tie, take any.")
_DEFINITIONS = {
    Linkage("single"): Text("The distance between two clusters is the smallest distance between a point of each."),
    Linkage("complete"): Text("The distance between two clusters is the largest distance between a point of each."),
    Linkage("average"): Text(
        "The distance between two clusters is the mean distance over all pairs with a point in each."
    ),
    Linkage("weighted"): Text(
        "The new cluster's distance to another is the plain mean of its two parts' distances, whatever their sizes."
    ),
    Linkage("single", True): Text("The similarity of two clusters is the largest similarity between a point of each."),
    Linkage("complete", True): Text(
        "The similarity of two clusters is the smallest similarity between a point of each."
    ),
    Linkage("average", True): Text("The similarity of two clusters is the mean over all pairs with a point in each."),
    Linkage("weighted", True): Text(
        "The new cluster's similarity to another is the plain mean of its two parts' values, whatever their sizes."
    ),
    Linkage("centroid"): Text(
        "The distance between two clusters is the Euclidean distance between their centroids. "
        "A merge may be lower than the one before."
    ),
    Linkage("ward"): Text(
        "The distance between two clusters is the rise in SSE from merging them: "
        "n₁n₂ / (n₁ + n₂) times the squared distance between their centroids, where n₁ and n₂ are their sizes."
    ),
    Linkage("ward", False, "scipy"): Text(
        "The distance between two clusters is the square root of twice the rise in SSE from merging them. "
        "That rise is n₁n₂ / (n₁ + n₂) times the squared distance between their centroids, "
        "where n₁ and n₂ are their sizes."
    ),
}


def get_linkage_rule(rule: Linkage) -> Text:
    """Return the sentence that defines the linkage `rule`."""
    return _DEFINITIONS[rule._replace(leaves=()) if rule.name == "ward" else Linkage(rule.name, rule.is_similarity)]


def list_rounding_rules(problem: MergingProblem) -> list[Text]:
    """Return the rules on rounding inside the update formula, for the linkages that have coefficients."""
    rules: list[Text] = [CONSISTENT_ROUNDING] if problem.linkage in ("centroid", "ward") else []
    if problem.hides_linkages and problem.linkage in ("average", "centroid", "ward"):
        rules.append(PermissiveRule(Text("Keep coefficients such as 2/3 exact.")))
    return rules


def _format_pair(problem: MergingProblem, clusters: Clusters, members: Group) -> Text:
    """Format the two `clusters` that merge into `members` as "{A} with {B, C}"."""
    first, other = (clusters[index] for index in linkage.find_merging_indices(clusters, members))
    names = problem.leaf_names
    return Text("{one} with {other}", one=format_set(first, names), other=format_set(other, names))


def explain_merge(_: int, problem: MergingProblem, clusters: Clusters, matrix: Floats) -> Text:
    """Explain which pair of clusters merges next."""
    closest = linkage.find_closest_pairs(clusters, matrix, problem.rule.is_similarity)
    value = format_decimal(linkage.get_merge_height(clusters, matrix, closest[0]), problem.decimals)
    pairs = format_list(_format_pair(problem, clusters, members) for members in closest[:6])
    if problem.rule.is_similarity:
        reason = Text("The largest value in the matrix is {value}: {pairs}.", value=value, pairs=pairs)
    else:
        reason = Text("The smallest value in the matrix is {value}: {pairs}.", value=value, pairs=pairs)
    return append_tie_note(reason, len(closest) > 1)


def explain_height(_: int, problem: MergingProblem, clusters: Clusters, members: Group) -> Label:
    """Explain the height at which `members` merge."""
    pair = _format_pair(problem, clusters, members)
    two_points = len(members) == 2 and not problem.rule.leaves
    if two_points and problem.linkage == "ward" and problem.ward_height == "sse-increase":
        return f"{pair}: {_format_square(problem.matrix[members])} / 2"
    if two_points and problem.coordinates is not None:
        first, other = problem.coordinates[list(members)]
        return f"{pair}: {format_distance(first, other, problem.metric)}"
    return Text("The matrix value for {pair}", pair=pair)


def _format_square(value: float) -> str:
    """Format `value` as an unevaluated square: `3²` or `(√2)²`."""
    text = format_exact(value)
    return f"{text}²" if text.replace(".", "").isdigit() else f"({text})²"


def explain_update(index: int, problem: MergingProblem, clusters: Clusters, matrix: Floats, members: Group) -> Text:
    """Format the Lance-Williams update for the other cluster `index`."""
    rule = problem.rule
    (i, j), k = linkage.find_merging_indices(clusters, members), linkage.find_other_indices(clusters, members)[index]
    ni, nj, nk = (rule.count_points(clusters[index]) for index in (i, j, k))
    format_value = _format_square if rule.uses_squares else format_operand
    ik, jk, ij = map(format_value, (matrix[i, k], matrix[j, k], matrix[i, j]))
    if rule.name in ("single", "complete"):
        formula = f"{'min' if rule.keeps_smaller else 'max'}({ik}, {jk})"
    elif rule.name == "average":
        formula = f"({ni} × {ik} + {nj} × {jk}) / {ni + nj}"
    elif rule.name == "weighted":
        formula = f"({ik} + {jk}) / 2"
    elif rule.name == "centroid":
        formula = f"({ni} × {ik} + {nj} × {jk}) / {ni + nj} − {ni} × {nj} × {ij} / {ni + nj}²"
    else:
        formula = f"({ni + nk} × {ik} + {nj + nk} × {jk} − {nk} × {ij}) / {ni + nj + nk}"
    other = format_set(clusters[k], problem.leaf_names)
    return Text("To {other}: {formula}", other=other, formula=f"√({formula})" if rule.uses_squares else formula)
