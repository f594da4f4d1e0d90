"""The steps, mistakes and arithmetic of entropy, for each kind that asks for it."""

from functools import partial
from typing import Annotated, Any

import numpy as np
from pydantic import BeforeValidator

from exercises.figures.bars import render_class_counts
from exercises.formats import NUMBER
from exercises.kind import StepKind
from exercises.parts import index_steps
from exercises.parts.index_steps import compute_weighted_mean, differs_visibly
from exercises.sheet import Sheet
from exercises.step_rules import StepRule, define_steps
from exercises.steps import Method, Mistake, RoundedMethod, Roundings, StepOutput
from exercises.tables import Cells, Column
from exercises.text import Text
from reference.arrays import Floats, Ints
from reference.external import Base, compute_entropies, compute_logarithms, compute_proportions

MAX_ROUNDING_UNITS = 10  # last digits by which the roundings inside an entropy may move it
INTEGER_TOLERANCE = 0.02
_CHANGES_OF_BASE = ((10, False), (10, True), ("e", False), ("e", True))
_LOGS: dict[Base, str] = {2: "log₂", 10: "log₁₀", "e": "ln"}
_BASE_RULES: dict[Base, Text] = {
    2: Text("Use logarithms to base 2: log₂ p = ln p / ln 2."),
    10: Text("Use logarithms to base 10."),
    "e": Text("Use natural logarithms, to base e."),
}
_SUM_RULE = Text("A cluster's entropy is −Σ p log p, where p is each class's share of that cluster. Take 0 log 0 as 0.")
_TOTAL_RULE = Text("The total entropy is the mean of the clusters' entropies, each weighted by its number of items.")
WRONG_LOG_BASE = {
    base: Mistake(
        "wrong-log-base",
        Text("Another base of logarithm"),
        Text("This uses logarithms to base {used}: use the base that the problem names.", used=base),
        variant=str(base),
    )
    for base in _LOGS
}
NO_MINUS_SIGN = Mistake(
    "no-minus-sign",
    Text("No minus sign"),
    Text("This is the sum of p log p: change its sign, since an entropy is never negative."),
)
BY_CLASS = Mistake(
    "by-class",
    Text("Classes for clusters"),
    Text("These proportions are taken within a class: divide each of a cluster's counts by that cluster's size."),
)
UNWEIGHTED_MEAN = Mistake(
    "unweighted-mean",
    Text("Sizes left out"),
    Text("This is the plain mean over the clusters: weight each cluster by its share of all the items."),
)
ENTROPY_MISTAKES = (*WRONG_LOG_BASE.values(), NO_MINUS_SIGN, BY_CLASS, UNWEIGHTED_MEAN)
ENTROPY_COLUMN = Column("entropy", Text("Entropy"), NUMBER)
TOTAL_ENTROPY = Text("Total entropy")
ENTROPY_STEPS = {"entropies": StepKind(Text("Each cluster's entropy"), 45), "entropy": StepKind(TOTAL_ENTROPY, 20)}


def _parse_base(value: Any) -> Any:
    """Convert the strings "2" and "10" to integer logarithm bases. Return any other `value` unchanged."""
    return {str(base): base for base in _LOGS}.get(value, value) if isinstance(value, str) else value


LogBase = Annotated[Base, BeforeValidator(_parse_base)]


def list_entropy_rules(base: Base) -> list[StepRule]:
    """Return the statement's rules for entropy with logarithms to `base`."""
    return [*define_steps("entropies", _SUM_RULE, _BASE_RULES[base]), *define_steps("entropy", _TOTAL_RULE)]


def add_entropies(sheet: Sheet, cells: Cells, counts: Ints, base: Base, number: int | None = None) -> StepOutput:
    """Add the step for each cluster's entropy. Proportions, logarithms and products may be rounded."""
    shares, class_shares = compute_proportions(counts), list_class_proportions(counts)
    wrong_bases = [other for other in WRONG_LOG_BASE if other != base]
    values = sheet.add_numbers(
        "entropies",
        cells,
        Method(compute_entropies, shares, base),
        alternatives=[
            RoundedMethod(_compute_rounded, shares, base),
            *(RoundedMethod(_compute_by_base_change, shares, *route) for route in _CHANGES_OF_BASE if base == 2),
        ],
        number=number,
        min_value=0,
        has_hidden_rounding=True,  # a student may divide by log 2 once, after the sum
        mistakes=[
            *(WRONG_LOG_BASE[other].bind_rounded_method(_compute_rounded, shares, other) for other in wrong_bases),
            NO_MINUS_SIGN.bind_rounded_method(lambda roundings: -_compute_rounded(roundings, shares, base)),
            *(BY_CLASS.bind_rounded_method(_compute_rounded, incorrect, base) for incorrect in class_shares),
        ],
        working=Method(_explain_entropy, counts, base),
    )
    caption = Text("The classes in each cluster. The more evenly a bar is shared, the higher its entropy.")
    sheet.add_figure(render_class_counts, counts, caption)
    return values


def _compute_rounded(roundings: Roundings, shares: Floats, base: Base) -> Floats:
    """Return the entropy of each row of `shares`. The stages round each proportion, logarithm and product."""
    shares = roundings.first(shares)
    return _negate_sums(roundings.third(shares * roundings.second(compute_logarithms(shares, base))))


def _compute_by_base_change(roundings: Roundings, shares: Floats, base: Base, rounds_divisor: bool) -> Floats:
    """Return the entropies from log p / log 2 in `base`, for a calculator without log₂."""
    shares = roundings.first(shares)
    exact = np.stack([compute_logarithms(shares, base), compute_logarithms(np.full_like(shares, 2), base)], axis=-1)
    logs = roundings.second(exact)  # one call rounds both in the same way
    quotients = logs[..., 0] / (logs if rounds_divisor else exact)[..., 1]
    return _negate_sums(roundings.third(shares * roundings.second(quotients)))


def _negate_sums(products: Floats) -> Floats:
    """Return −Σ p log p for each row of `products`, whose elements are at most 0."""
    sums: Floats = np.abs(products.sum(axis=-1))  # unlike a minus sign, this never gives −0
    return sums


def add_weighted_total(
    sheet: Sheet, name: str, cells: Cells, values: StepOutput, counts: Ints, number: int | None = None
) -> StepOutput:
    """Add the step for the mean of the clusters' `values`, weighted by cluster size."""
    sizes = counts.sum(axis=1)
    mistakes = [UNWEIGHTED_MEAN.bind_method(np.mean, values)]
    if len(counts) == counts.shape[1]:
        mistakes.append(BY_CLASS.bind_method(compute_weighted_mean, values, counts.sum(axis=0)))
    return sheet.add_numbers(
        name,
        cells,
        Method(compute_weighted_mean, values, sizes),
        number=number,
        min_value=0,
        alternatives=[index_steps.build_shares_method(sheet, values, sizes)],
        mistakes=mistakes,
        working=Method(index_steps.explain_weighted_mean, values, sizes, sheet.problem.decimals),
    )


def list_class_proportions(counts: Ints) -> list[Floats]:
    """Return the proportions from dividing by column totals, and for a square table from transposing it."""
    transposed = compute_proportions(counts.T)
    return [transposed, transposed.T] if len(counts) == counts.shape[1] else [transposed.T]


def _explain_entropy(cluster: int, counts: Ints, base: Base) -> str:
    shares = [f"{count}/{counts[cluster].sum()}" for count in counts[cluster] if count]
    return "−[" + " + ".join(f"{share} × {_LOGS[base]}({share})" for share in shares) + "]"


def shows_entropy_mistakes(counts: Ints, base: Base, decimals: int) -> bool:
    """Return whether UNWEIGHTED_MEAN and BY_CLASS both give visibly incorrect entropies for `counts`."""
    values = compute_entropies(compute_proportions(counts), base)
    differs = partial(differs_visibly, decimals=decimals, unit_count=MAX_ROUNDING_UNITS)
    shows_weights = differs(values.mean(), compute_weighted_mean(values, counts.sum(axis=1)))
    class_entropies = (compute_entropies(shares, base) for shares in list_class_proportions(counts))
    return shows_weights and all(differs(incorrect, values) for incorrect in class_entropies)


def is_hard_to_guess(counts: Ints, base: Base) -> bool:
    """Return whether most clusters need calculation: a pure one has entropy 0, and two even classes have 1."""
    values = compute_entropies(compute_proportions(counts), base)
    return bool(np.mean(np.abs(values - values.round()) < INTEGER_TOLERANCE) < 0.5)
