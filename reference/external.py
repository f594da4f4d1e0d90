"""External indices, from a (k, m) table of counts with a row for each cluster and a column for each class.

Entropy and purity follow Tan, Steinbach and Kumar, Introduction to Data Mining.
"""

import math
from typing import Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from reference.arrays import Floats, Ints

Base: TypeAlias = Literal[2, 10, "e"]


class PairAgreement(NamedTuple):
    """The numbers of item pairs that share both a cluster and a class, only one, or neither."""

    both: int
    cluster_only: int
    class_only: int
    neither: int


def build_contingency_table(clusters: ArrayLike, classes: ArrayLike) -> Ints:
    """Return the (k, m) counts from each item's cluster and class, both numbered from 0."""
    rows, columns = np.asarray(clusters), np.asarray(classes)
    counts = np.zeros((rows.max() + 1, columns.max() + 1), dtype=np.int64)
    np.add.at(counts, (rows, columns), 1)
    return counts


def compute_proportions(counts: Ints) -> Floats:
    """Divide each count by its row total. An empty row gives zeros."""
    proportions: Floats = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    return proportions


def compute_logarithms(proportions: Floats, base: Base) -> Floats:
    """Return the logarithms of `proportions`, with 0 for log 0 so that 0 log 0 is 0."""
    logs: Floats = np.log(np.where(proportions > 0, proportions, 1)) / (1 if base == "e" else math.log(base))
    return logs


def compute_entropies(proportions: Floats, base: Base = 2) -> Floats:
    """Return −Σ p log p for each row of `proportions`."""
    sums: Floats = (proportions * compute_logarithms(proportions, base)).sum(axis=1)
    return np.abs(sums)


def compute_purities(proportions: Floats) -> Floats:
    """Return the maximum of each row of `proportions`."""
    maxima: Floats = proportions.max(axis=1)
    return maxima


def count_pairs_within(sizes: ArrayLike) -> int:
    """Return the number of item pairs that share a group, from the `sizes` of the groups."""
    group_sizes = np.asarray(sizes)
    return int((group_sizes * (group_sizes - 1) // 2).sum())


def count_pairs(counts: Ints) -> PairAgreement:
    """Count the item pairs by whether they share a cluster and a class, from a contingency table."""
    both, in_clusters, in_classes = map(count_pairs_within, (counts, counts.sum(axis=1), counts.sum(axis=0)))
    neither = count_pairs_within(counts.sum()) - in_clusters - in_classes + both
    return PairAgreement(both, in_clusters - both, in_classes - both, neither)


def compute_rand_index(pairs: PairAgreement) -> float:
    """Return the fraction of all pairs on which clusters and classes agree (Rand, 1971)."""
    return (pairs.both + pairs.neither) / sum(pairs)


def compute_jaccard_index(pairs: PairAgreement) -> float:
    """Return the Rand index without the pairs that share neither a cluster nor a class."""
    return pairs.both / (pairs.both + pairs.cluster_only + pairs.class_only)
