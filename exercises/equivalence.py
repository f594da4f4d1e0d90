"""Hashes that are equal for two problems if the solution to one gives the answers to the other."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from typing import Any

from exercises.problem import Problem

# These select how much of the working is asked for, or how it is presented.
_IGNORED_FIELDS = frozenset(
    {"attribute_names", "decimals", "ask", "step_weights", "rounds", "cut", "k", "shuffle", "reason"}
)
_MATRIX_FIELDS = ("distances", "similarities")


def compute_problem_hash(problem: Problem) -> str:
    """Hash `problem`, ignoring `_IGNORED_FIELDS` and the names and order of its points, clusters and questions.

    Hashes are stored, so a change to this function needs a migration that recomputes them.
    """
    fields = problem.model_dump(mode="json", exclude_defaults=True) | {"kind": problem.kind}
    point_signatures = _extract_point_signatures(fields)
    if point_signatures:
        fields["points"] = list(point_signatures)
    elif counts := _extract_counts(fields):
        fields["counts"] = {"rows": _sort_nonzero(counts), "columns": _sort_nonzero(list(zip(*counts, strict=True)))}
    return hashlib.sha256(json.dumps(_canonicalize_value(fields, point_signatures)).encode()).hexdigest()


def _extract_point_signatures(fields: dict[str, Any]) -> dict[str, Any]:
    """Remove the points or the matrix from `fields`, and return a name-independent value for each point name."""
    for field_name in _MATRIX_FIELDS:
        if rows := fields.pop(field_name, None):
            # A full matrix and both triangular forms all contain the entries below the diagonal.
            matrix = list(rows.values())
            return {
                name: [field_name, sorted([*matrix[index][:index], *(row[index] for row in matrix[index + 1 :])])]
                for index, name in enumerate(rows)
            }
    return dict(fields.pop("points", {}))


def _extract_counts(fields: dict[str, Any]) -> list[list[int]]:
    """Remove the contingency table, or the `clusters` and `classes` that define it, from `fields` and return it."""
    if "clusters" in fields and "classes" in fields:
        clusters, classes = fields.pop("clusters"), fields.pop("classes")
        return [[len(set(cluster) & set(members)) for members in classes] for cluster in clusters]
    return list(fields.pop("counts", ()))


def _sort_nonzero(rows: Sequence[Sequence[int]]) -> list[list[int]]:
    """Return the sorted non-zero counts of each of `rows`, omitting rows that are all zero."""
    return [sorted(filter(None, row)) for row in rows if any(row)]


def _canonicalize_value(value: Any, point_signatures: Mapping[str, Any]) -> Any:
    """Replace each point name by its signature, and sort every collection except vectors of numbers."""
    if isinstance(value, str):
        return point_signatures.get(value, value)
    if isinstance(value, dict):
        is_keyed_by_point = value.keys() <= point_signatures.keys()
        pairs = [
            [point_signatures[key] if is_keyed_by_point else key, _canonicalize_value(item, point_signatures)]
            for key, item in value.items()
            if is_keyed_by_point or key not in _IGNORED_FIELDS
        ]
        return sorted(pairs, key=repr)
    if isinstance(value, list) and not all(isinstance(item, int | float) for item in value):
        return sorted((_canonicalize_value(item, point_signatures) for item in value), key=repr)
    return value
