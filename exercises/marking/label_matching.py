"""Match freely numbered clusters under the relabelling that makes the most cells correct."""

from collections.abc import Mapping, Sequence

import numpy as np

from exercises.formats import NO_CLUSTER
from reference.arrays import Ints
from reference.dbscan import NOISE


def match_labels(labels: Mapping[int, int], options: Sequence[Sequence[int]], has_noise: bool) -> dict[int, int]:
    """Map each cell that is correct under the best relabelling to the option that it matches."""
    unclustered = [{NO_CLUSTER, NOISE} if has_noise else {NO_CLUSTER}]
    if has_noise and NO_CLUSTER in labels.values():
        # As scikit-learn writes it: -1 is noise, and 0 is the first cluster.
        unclustered.append({NO_CLUSTER})
    return max((_match_relabelled(labels, options, has_noise, written) for written in unclustered), key=len)


def _match_relabelled(
    labels: Mapping[int, int], options: Sequence[Sequence[int]], has_noise: bool, unclustered: set[int]
) -> dict[int, int]:
    """Return the result of `match_labels` when the student's labels in `unclustered` denote no cluster."""
    student_labels = list(dict.fromkeys(label for label in labels.values() if label not in unclustered))
    key_labels = sorted({label for cell in options for label in cell} - ({NOISE} if has_noise else set()))
    rows = {label: row for row, label in enumerate(student_labels)}
    columns = {label: column for column, label in enumerate(key_labels)}
    agreements = np.zeros((len(rows), len(columns)), dtype=int)
    for cell, label in labels.items():
        for option in options[cell]:
            if label in rows and option in columns:
                agreements[rows[label], columns[option]] += 1
    renaming = {student_labels[row]: key_labels[column] for row, column in solve_assignment(agreements).items()}
    if has_noise:
        renaming |= dict.fromkeys(unclustered, NOISE)
    return {cell: renaming[label] for cell, label in labels.items() if renaming.get(label) in options[cell]}


def solve_assignment(gains: Ints) -> dict[int, int]:
    """Map rows of `gains` to distinct columns, with the greatest total.

    This is the Hungarian method, with one iteration for each element of the shorter axis.
    """
    row_count, size = gains.shape
    if row_count > size:
        return {row: column for column, row in solve_assignment(gains.T).items()}
    best_columns = gains.argmax(axis=1).tolist() if size else []
    if len(set(best_columns)) == row_count:
        return dict(enumerate(best_columns))
    row_price, column_price = np.zeros(row_count), np.zeros(size + 1)
    owner = np.full(size + 1, -1)  # the extra column holds the row being placed
    for row in range(row_count):
        owner[size], column = row, size
        slack, previous = np.full(size, np.inf), np.zeros(size, dtype=int)
        visited = np.zeros(size + 1, dtype=bool)
        while owner[column] >= 0:
            visited[column] = True
            costs = -gains[owner[column]] - row_price[owner[column]] - column_price[:size]
            better = (costs < slack) & ~visited[:size]
            slack[better], previous[better] = costs[better], column
            column = int(np.where(visited[:size], np.inf, slack).argmin())
            step = slack[column]
            row_price[owner[visited]] += step
            column_price[visited] -= step
            slack[~visited[:size]] -= step
        while column != size:
            owner[column], column = owner[previous[column]], int(previous[column])
    return {row: column for column, row in enumerate(owner[:size].tolist()) if row >= 0}
