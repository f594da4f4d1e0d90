"""Sentences, columns and lines of arithmetic that many kinds share."""

from collections.abc import Sequence

import numpy as np

from exercises.notation import format_decimal, format_exact, format_operand, format_position, format_sum
from exercises.parts.data import MatrixProblem
from exercises.permissive_rules import PermissiveRule
from exercises.tables import Column, Table, build_named_rows
from exercises.text import Label, Plural, Text, format_list
from reference.arrays import Floats
from reference.distances import Metric

METRIC_RULES: dict[Metric, Text] = {
    "euclidean": Text("Use Euclidean distance: the square root of the sum of the squared differences."),
    "manhattan": Text("Use Manhattan distance: the sum of the absolute differences."),
    "squared": Text("Use squared Euclidean distance: the sum of the squared differences, with no square root."),
    "chebyshev": Text("Use Chebyshev distance: the largest of the absolute differences."),
    "cosine": Text("Use cosine distance: 1 minus the cosine of the angle between the two vectors."),
}
POINT = Text("Point")
CLUSTER = Text("Cluster")
EVALUATION_SETUP = Text("Evaluate the given clustering.")
FREE_NUMBERING = PermissiveRule(Text("Number the clusters in any order."))
CONSISTENT_ROUNDING = PermissiveRule(
    Text("If you round inside a formula, use the same method and rounding throughout.")
)


def get_decimals_rule(decimals: int) -> Text:
    """Return the rule that asks for `decimals` decimal places."""
    if not decimals:
        return PermissiveRule(Text("Give numbers to the nearest whole number, or exactly, as a fraction or a root."))
    rule = Plural(
        "Give numbers to {n} decimal place, or exactly, as a fraction or a root.",
        "Give numbers to {n} decimal places, or exactly, as a fraction or a root.",
        n=decimals,
    )
    return PermissiveRule(rule)


def build_positions_column(points: Floats) -> Column:
    """Return the column that shows each point's position."""
    return Column("position", Text("Position"), given=[format_position(row) for row in points.tolist()])


def build_points_table(names: Sequence[str], points: Floats) -> Table:
    """Return the table of each point's position."""
    return Table("given", Text("Points"), POINT, build_named_rows(names), [build_positions_column(points)])


def build_matrix_table(title: Label, names: Sequence[str], matrix: Floats) -> Table:
    """Return the table of a square `matrix` whose rows and columns are `names`."""
    rows = zip(names, matrix.tolist(), strict=True)
    columns = [Column(name, name, given=list(map(format_exact, row))) for name, row in rows]
    return Table("given", title, "", build_named_rows(names), columns)


def build_data_table(problem: MatrixProblem) -> Table:
    """Return the table of the problem's points, or of its distances."""
    if problem.coordinates is None:
        return build_matrix_table(Text("Distances"), problem.names, problem.matrix)
    return build_points_table(problem.names, problem.coordinates)


def list_metric_rules(problem: MatrixProblem) -> list[Text]:
    """Return the rule that defines the metric, or none if the problem has a matrix."""
    return [METRIC_RULES[problem.metric]] if problem.points else []


def format_distance(first: Floats, other: Floats, metric: Metric) -> str:
    """Format the calculation of a distance, such as |2 − 5| + |10 − 8|."""
    pairs = list(zip(first.tolist(), other.tolist(), strict=True))
    if metric == "cosine":
        products = " + ".join(f"{format_operand(a)} × {format_operand(b)}" for a, b in pairs)
        norms = " × ".join(format_exact(float(np.linalg.norm(point))) for point in (first, other))
        return f"1 − ({products}) / ({norms})"
    differences = [f"{format_exact(a)} − {format_operand(b)}" for a, b in pairs]
    if metric == "manhattan":
        return " + ".join(f"|{difference}|" for difference in differences)
    if metric == "chebyshev":
        return "max(" + ", ".join(f"|{difference}|" for difference in differences) + ")"
    squares = " + ".join(f"({difference})²" for difference in differences)
    return f"√({squares})" if metric == "euclidean" else squares


def format_numbers(values: Floats, decimals: int) -> str:
    """Format `values` as a list, rounded to `decimals` places."""
    return format_list(format_decimal(value, decimals) for value in values.tolist())


def explain_sum(_: int, values: Floats) -> str:
    """Format the sum of `values`, as the working of a step with one cell."""
    return format_sum(values.tolist())


def explain_largest(values: Floats, winners: Sequence[int], names: Sequence[str], decimals: int) -> Text:
    """Explain that `winners` are the indices of the largest of `values`."""
    value, winner_names = format_decimal(values[winners[0]], decimals), format_list(names[winner] for winner in winners)
    if len(winners) > 1:
        return Text("The largest is {value}, a tie between {names}: any is right.", value=value, names=winner_names)
    return Text("The largest is {value}, that of {name}.", value=value, name=winner_names)


def append_tie_note(reason: Text, is_tie: bool) -> Text:
    """Return `reason`, followed by a sentence about the tie if `is_tie`."""
    return Text("{reason} It is a tie, so any is right.", reason=reason) if is_tie else reason
