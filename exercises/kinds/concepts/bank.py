"""The built-in questions, by topic."""

from collections.abc import Mapping, Sequence
from typing import Literal, TypeAlias

from exercises.kinds.concepts.question_builders import BankEntry, Pair, Template
from exercises.kinds.concepts.topics import (
    basics,
    cluster_types,
    dbscan,
    dendrograms,
    hierarchical,
    kmeans,
    kmeans_limits,
    kmeans_variants,
    linkages,
    validity,
)

Topic: TypeAlias = Literal[
    "basics",
    "cluster-types",
    "kmeans",
    "kmeans-limits",
    "kmeans-variants",
    "dendrograms",
    "linkages",
    "hierarchical",
    "dbscan",
    "validity",
]

BANK: Mapping[Topic, Sequence[BankEntry]] = {
    "basics": basics.QUESTIONS,
    "cluster-types": cluster_types.QUESTIONS,
    "kmeans": kmeans.QUESTIONS,
    "kmeans-limits": kmeans_limits.QUESTIONS,
    "kmeans-variants": kmeans_variants.QUESTIONS,
    "dendrograms": dendrograms.QUESTIONS,
    "linkages": linkages.QUESTIONS,
    "hierarchical": hierarchical.QUESTIONS,
    "dbscan": dbscan.QUESTIONS,
    "validity": validity.QUESTIONS,
}


def list_templates(topic: Topic) -> list[Template]:
    """Return every template of `topic`, including both members of each pair."""
    groups = ((entry.first, entry.second) if isinstance(entry, Pair) else (entry,) for entry in BANK[topic])
    return [template for group in groups for template in group]
