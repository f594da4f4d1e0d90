"""Rosters and data files named on the command line. How each was read is printed on standard error."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from exercises.text import Label
from grader.cli.files import print_report, read_bytes
from grader.common.errors import prefix_errors_with_path
from grader.spreadsheets.dataset_parser import read_dataset
from grader.spreadsheets.roster_parser import Entry, describe_roster, parse_roster, read_roster_table
from grader.spreadsheets.table import ColumnRole, Selection


def load_roster(
    path: str,
    encoding: str | None,
    id_column: str,
    name_columns: Sequence[str],
    section_column: str = "",
    ignored_columns: Sequence[str] = (),
) -> tuple[list[Entry], list[Label]]:
    """Return the students in the roster at `path`, and a report for the caller to print once it accepts them."""
    references = {
        ColumnRole.ID: [id_column],
        ColumnRole.NAME: name_columns,
        ColumnRole.SECTION: [section_column],
        ColumnRole.IGNORED: ignored_columns,
    }
    with prefix_errors_with_path(path):
        table = read_roster_table(read_bytes(path), encoding, Selection(references))
        entries = parse_roster(table)
    return entries, [*describe_roster(table, entries), *table.describe_rows()]


def load_dataset(
    path: str,
    fields: Collection[str],
    settings: Mapping[str, Any],
    selection: Selection | None = None,
    encoding: str | None = None,
) -> dict[str, Any]:
    """Return the settings among `fields` that the data file at `path` supplies, and print how it was read."""
    with prefix_errors_with_path(path):
        dataset = read_dataset(read_bytes(path), fields, settings, selection, encoding)
    print_report(dataset.report)
    return dataset.settings
