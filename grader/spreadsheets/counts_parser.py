"""The counts of each class in each cluster: from a contingency table, or tallied from a list of items."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import islice

import numpy as np

from exercises.errors import InputError, quote_value
from exercises.text import Label, Plural, Text, format_list
from grader.spreadsheets import dataset_columns
from grader.spreadsheets.cell_values import is_missing, is_number, is_sequence
from grader.spreadsheets.dataset_columns import GROUP_HEADINGS, is_key_column, is_numeric_column, parse_values
from grader.spreadsheets.header_detection import create_header_error
from grader.spreadsheets.headings import HeadingType, normalize_label
from grader.spreadsheets.points_parser import NO_NUMBERS, assign_coordinate_columns, parse_coordinates
from grader.spreadsheets.table import Column, ColumnRole, Row, RowRole, Table, format_columns
from reference import kmeans

MAX_GROUP_COUNT = 50
MAX_KMEANS_ROUNDS = 100

_CLUSTER_LABEL = re.compile(r"(c|k|cluster)[ _]?\d+", re.IGNORECASE)
_CLUSTER_STATISTIC = re.compile("(cluster)?(entropy|purity)|precision|recall|f(1|measure|score)|gini")


def parse_counts(table: Table, cluster_count: int | None) -> tuple[list[list[int]], list[Label]]:
    """Return a row of counts for each cluster, and the report.

    Items with no cluster column are divided by k-means into `cluster_count` clusters, by default one per class.
    """
    if _is_item_list(table):
        return _tally_items(table, cluster_count)
    label_column = table.find_column(ColumnRole.NAME) or _assign_label_column(table)
    candidates = dataset_columns.list_value_candidates(table)
    candidates = [column for column in candidates if not _CLUSTER_STATISTIC.fullmatch(normalize_label(column.heading))]
    table.assign_role(ColumnRole.VALUE, candidates)
    columns, rows = table.list_columns(ColumnRole.VALUE), table.list_data_rows()
    if not columns:
        raise InputError(NO_NUMBERS)
    dataset_columns.reject_unheaded_values(table, columns)
    if not label_column:
        if not table.header and not table.is_header_selected and len(columns) > 2 and is_sequence(rows[0].cells):
            raise create_header_error(rows[0])
        dataset_columns.reject_row_numbers(table, columns)
    counts = _parse_integers(rows, columns)
    if _has_margins(counts) and not columns[-1].is_selected:
        columns.pop().role, rows.pop().role = ColumnRole.IGNORED, RowRole.NOTE
        counts = [row[:-1] for row in counts[:-1]]
    elif label_column and not rows[-1].get_cell(label_column) and _ends_with_sums(zip(*counts, strict=True)):
        rows.pop().role = RowRole.NOTE
        counts.pop()
    elif len(columns) > 2 and len(rows) > 1 and _ends_with_sums(counts) and not columns[-1].is_selected:
        reason = Text("{column} could be a class or the total of each row", column=quote_value(columns[-1].label))
        raise table.create_ambiguity_error(columns[-1:], reason, "columns")
    if label_column and _has_cluster_columns(rows, label_column, columns):
        counts = [list(column) for column in zip(*counts, strict=True)]
        clauses = {ColumnRole.VALUE: Text("clusters {columns}"), ColumnRole.NAME: Text("classes from {columns}")}
    else:
        clauses = {ColumnRole.VALUE: Text("classes {columns}"), ColumnRole.NAME: Text("clusters from {columns}")}
    return counts, [table.describe_columns(_summarize_counts(counts), clauses)]


def _summarize_counts(counts: list[list[int]]) -> Text:
    items = Plural("{n} item", "{n} items", sum(map(sum, counts)))
    return Plural("{items} in {n} cluster", "{items} in {n} clusters", len(counts), items=items)


def _assign_label_column(table: Table) -> Column | None:
    """Give the NAME role to the first unassigned column that can label the rows, and return it or None."""
    for column in table.list_unassigned_columns():
        if column.is_empty or column.heading_type is HeadingType.NOTE:
            continue
        if (
            column.heading_type in GROUP_HEADINGS
            or is_key_column(table, column)
            or not is_numeric_column(table, column)
        ):
            table.assign_role(ColumnRole.NAME, [column])
            return column
    return None


def _parse_integers(rows: Sequence[Row], columns: Sequence[Column]) -> list[list[int]]:
    """Return the counts in `rows` under `columns`, reading an empty cell as 0, or raise InputError."""
    counts = []
    for row, values in zip(rows, parse_values(rows, columns, default_separator="."), strict=True):
        for column, value in zip(columns, values, strict=True):
            cell = row.get_cell(column)
            if (value is None and cell.strip("-–—.")) or (value and (value < 0 or value != int(value))):
                raise row.create_error(Text("{text} is not a count", text=quote_value(cell)))
        if columns and all(value is None for value in values):
            raise row.create_error(Text("there are no counts under {columns}", columns=format_columns(columns)))
        if None in values:
            row.remark = Text("an empty cell is read as 0")
        counts.append([int(value or 0) for value in values])
    return counts


def _has_margins(counts: list[list[int]]) -> bool:
    """Return whether the last row and the last column hold the sums of the others, whatever their labels."""
    return min(len(counts), len(counts[0])) > 2 and _ends_with_sums([*counts, *zip(*counts, strict=True)])


def _ends_with_sums(lines: Iterable[Sequence[int]]) -> bool:
    """Return whether the last value of each of `lines` is the sum of its other values."""
    return all(sum(line[:-1]) == line[-1] for line in lines)


def _has_cluster_columns(rows: Sequence[Row], label_column: Column, columns: Sequence[Column]) -> bool:
    """Return whether the table is transposed, with clusters as `columns` and classes as `rows`."""
    if any(_CLUSTER_LABEL.fullmatch(row.get_cell(label_column)) for row in rows):
        return False
    if label_column.heading_type is HeadingType.CLUSTER:
        return False
    headings = [column.heading for column in columns]
    has_named_classes = label_column.heading_type is HeadingType.CLASS and not is_number(rows[0].get_cell(label_column))
    return all(heading.casefold().startswith("cluster") for heading in headings) or (
        has_named_classes and all(heading.isdecimal() or _CLUSTER_LABEL.fullmatch(heading) for heading in headings)
    )


def _list_category_columns(table: Table) -> list[Column]:
    """Return the unassigned class, cluster or text columns that have several values, one of which repeats."""
    return [
        column
        for column in table.list_unassigned_columns(*GROUP_HEADINGS, HeadingType.OTHER)
        if (column.heading_type in GROUP_HEADINGS or not is_numeric_column(table, column))
        and 1 < len(set(values := table.sample_values(column))) < len(values)
    ]


def _is_item_list(table: Table) -> bool:
    """Return whether the rows of `table` are items to tally, as opposed to the rows of a contingency table."""
    if table.list_columns(ColumnRole.CLASS) or table.list_columns(ColumnRole.CLUSTER):
        return True
    if all(table.list_unassigned_columns(heading_type) for heading_type in GROUP_HEADINGS):
        return True
    labels = [column for column in table.columns if not column.is_empty][:1]
    is_labelled = any(c.heading_type is HeadingType.CLUSTER and c not in _list_category_columns(table) for c in labels)
    return bool(_list_category_columns(table)) and not is_labelled and not table.list_columns(ColumnRole.NAME)


def _assign_frequency_clusters(table: Table) -> None:
    """Give the CLUSTER role to the only column beside the classes and the counts, as in R's `Var1,Var2,Freq`."""
    if table.list_columns(ColumnRole.CLUSTER) or table.list_columns(ColumnRole.VALUE):
        return
    if not table.list_unassigned_columns(HeadingType.COUNT):
        return
    others = [
        column
        for column in table.list_unassigned_columns()
        if column.heading and not column.is_empty and column.heading_type not in (HeadingType.COUNT, HeadingType.NOTE)
    ]
    if len(others) == 1 and len(set(values := table.sample_values(others[0]))) < len(values):
        table.assign_role(ColumnRole.CLUSTER, others)


def _tally_items(table: Table, cluster_count: int | None) -> tuple[list[list[int]], list[Label]]:
    """Return the row counts by cluster and class, and the report. With no cluster column, run k-means."""
    table.assign_role(ColumnRole.CLUSTER, table.list_unassigned_columns(HeadingType.CLUSTER)[:1])
    if not table.list_columns(ColumnRole.CLASS):
        candidates = table.list_unassigned_columns(HeadingType.CLASS) or _list_category_columns(table)
        if len(candidates) != 1:
            columns_text = format_columns(candidates or table.columns)
            reason = Text("it is not clear which column has the classes: {columns}", columns=columns_text)
            raise table.create_ambiguity_error(candidates, reason, "class_column", "cluster_column")
        table.assign_role(ColumnRole.CLASS, candidates)
    _assign_frequency_clusters(table)
    class_column, cluster_column = table.find_column(ColumnRole.CLASS), table.find_column(ColumnRole.CLUSTER)
    for row in table.list_data_rows():
        if any(is_missing(row.get_cell(column)) for column in (class_column, cluster_column) if column):
            row.role = RowRole.INCOMPLETE
    clauses = {ColumnRole.CLASS: Text("classes from {columns}"), ColumnRole.CLUSTER: Text("clusters from {columns}")}
    if cluster_column:
        rows = table.list_data_rows()
        clusters = [row.get_cell(cluster_column) for row in rows]
        table.assign_role(ColumnRole.VALUE, table.list_unassigned_columns(HeadingType.COUNT)[:1])
        count_columns = [c for c in table.list_columns(ColumnRole.VALUE) if c.heading_type is HeadingType.COUNT][:1]
        weights = [sum(values) if values else 1 for values in _parse_integers(rows, count_columns)]
        clauses[ColumnRole.VALUE] = Text("counts from {columns}")
    else:
        coordinates = parse_coordinates(table, assign_coordinate_columns(table))
        rows, weights = list(coordinates), [1] * len(coordinates)
        class_count = len({row.get_cell(class_column) for row in rows})
        clusters = _run_kmeans(list(coordinates.values()), min(cluster_count or class_count, MAX_GROUP_COUNT))
        clauses[ColumnRole.VALUE] = Text("clusters by k-means on {columns}")
    tally: Counter[tuple[str, str]] = Counter()
    for row, cluster, weight in zip(rows, clusters, weights, strict=True):
        tally[cluster, row.get_cell(class_column)] += weight
    cluster_labels, class_labels = (sorted({key[axis] for key in tally}, key=_get_natural_key) for axis in (0, 1))
    if not 0 < max(len(cluster_labels), len(class_labels)) <= MAX_GROUP_COUNT:
        reason = Text(
            "it has {clusters} clusters and {classes} classes, and each must be from 1 to {limit}",
            clusters=len(cluster_labels),
            classes=len(class_labels),
            limit=MAX_GROUP_COUNT,
        )
        raise table.create_ambiguity_error([], reason, "class_column", "cluster_column")
    counts = [[tally[cluster, label] for label in class_labels] for cluster in cluster_labels]
    order = Text("The classes, in order: {names}", names=format_list(label[:40] for label in class_labels))
    return counts, [table.describe_columns(_summarize_counts(counts), clauses), order]


def _get_natural_key(label: str) -> str:
    """Return a key that sorts c2 before c10."""
    return re.sub(r"\d+", lambda match: match[0].zfill(10), label)


def _run_kmeans(coordinates: list[list[float]], cluster_count: int) -> list[str]:
    """Return each point's cluster. The starting centroids are evenly spaced in sorted order, so runs agree."""
    points = np.array(coordinates, dtype=float)
    distinct = np.unique(points, axis=0)
    count = max(1, min(cluster_count, len(distinct)))
    centroids = distinct[((np.arange(count) + 0.5) * len(distinct) / count).astype(int)]
    for result in islice(kmeans.iter_rounds(points, centroids, "euclidean"), MAX_KMEANS_ROUNDS):
        if not result.moved:
            break
    return [str(label) for label in np.asarray(result.labels).tolist()]
