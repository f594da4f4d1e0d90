"""An instructor's data file, as the settings of an exercise: points, a matrix or counts."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

from exercises.errors import InputError
from exercises.text import Label, Plural, Text
from grader.spreadsheets.counts_parser import parse_counts
from grader.spreadsheets.dataset_columns import assign_name_column, sample_pool
from grader.spreadsheets.matrix_parser import is_matrix, parse_matrix
from grader.spreadsheets.points_parser import NO_NUMBERS, parse_points
from grader.spreadsheets.table import ColumnRole, Selection, Table
from grader.spreadsheets.table_reader import read_numeric_table

_NAMES_CLAUSE = Text("names from {columns}")
_MATRIX_SUMMARIES = {
    "distances": Plural("distances between {n} point", "distances between {n} points", 0),
    "similarities": Plural("similarities between {n} point", "similarities between {n} points", 0),
}


class Dataset(NamedTuple):
    settings: dict[str, Any]  # one of `points`, `distances`, `similarities` and `counts`, and any `attribute_names`
    report: list[Label]


def build_dataset_selection(
    columns: Sequence[str | int] | str | None = None,
    name_column: str | int | None = None,
    class_column: str | int | None = None,
    cluster_column: str | int | None = None,
    has_header: bool | None = None,
) -> Selection:
    """Build the selection for the options of these names. `columns` may be comma-separated text."""
    columns = columns.split(",") if isinstance(columns, str) else columns or ()
    references = {
        ColumnRole.VALUE: [str(column).strip() for column in columns],
        ColumnRole.NAME: [str(name_column or "")],
        ColumnRole.CLASS: [str(class_column or "")],
        ColumnRole.CLUSTER: [str(cluster_column or "")],
    }
    return Selection(references, has_header=has_header)


def read_dataset(
    content: bytes,
    fields: Collection[str],
    settings: Mapping[str, Any] | None = None,
    selection: Selection | None = None,
    encoding: str | None = None,
) -> Dataset:
    """Read a file as `parse_dataset` does, and add the rows that were left out or changed to the report."""
    table = read_numeric_table(content, encoding, selection or Selection())
    dataset = parse_dataset(table, fields, settings or {})
    return dataset._replace(report=[*dataset.report, *table.describe_rows()])


def parse_dataset(table: Table, fields: Collection[str], settings: Mapping[str, Any]) -> Dataset:
    """Assign the roles of `table`, and return it as whichever of `fields` it fits.

    Of the exercise's other `settings`, `n` allows more points than a problem can have, and `k` counts clusters.
    """
    if not table.list_data_rows():
        raise InputError(NO_NUMBERS)
    if "counts" in fields:
        counts, report = parse_counts(table, settings["k"] if isinstance(settings.get("k"), int) else None)
        return Dataset({"counts": counts}, report)
    name_column = assign_name_column(table)
    rows: Mapping[str, Sequence[float | None]]
    if "points" in fields and not is_matrix(table, name_column):
        rows, attribute_names = parse_points(table, name_column)
        items = list(rows.items())
        pool = sample_pool(len(rows), "n" in settings)
        data: dict[str, Any] = {"points": dict(items[index] for index in pool)}
        if attribute_names and "attribute_names" not in settings:
            data["attribute_names"] = attribute_names
        clauses = {ColumnRole.VALUE: Text("coordinates {columns}"), ColumnRole.NAME: _NAMES_CLAUSE}
        report = [table.describe_columns(Plural("{n} point", "{n} points", len(rows)), clauses)]
    else:
        field, rows = parse_matrix(table, name_column)
        if len(fields) == 1 and "points" not in fields:
            [field] = fields
        if field not in fields:
            raise InputError(Text("it holds a matrix of {field}, which this kind does not take", field=field))
        pool = sample_pool(len(rows), "n" in settings)
        data = {field: _select_triangle(rows, pool, field)}
        template = _MATRIX_SUMMARIES[field]
        summary = Plural(template.template, template.plural_template, len(rows))
        report = [table.describe_columns(summary, {ColumnRole.NAME: _NAMES_CLAUSE})]
    if len(pool) < len(rows):
        note = Text("Problems are sampled from {count} of them, chosen at random from the whole file.", count=len(pool))
        report.append(note)
    return Dataset(data, report)


def _select_triangle(rows: Mapping[str, Sequence[float | None]], pool: list[int], field: str) -> dict[str, list[float]]:
    """Return the lower triangle of the points in `pool`, with the diagonal's gaps filled or the diagonal omitted."""
    items = list(rows.items())
    diagonal = {values[-1] for values in rows.values()}
    has_diagonal = bool(diagonal - ({None, 0} if field == "similarities" else {None}))
    default = int(field == "similarities")
    triangle = {}
    for position, index in enumerate(pool):
        name, values = items[index]
        selected = (values[other] for other in pool[: position + has_diagonal])
        triangle[name] = [default if value is None else value for value in selected]
    return triangle
