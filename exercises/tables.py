"""The tables of a sheet, as a walk declares them. Pages and the API render them for any kind."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from exercises.figures.canvas import Figure
from exercises.formats import Format
from exercises.text import Label


class Row(NamedTuple):
    id: str
    label: Label


class Column(NamedTuple):
    """A column to fill in, with a `format`, or of `given` text. With no id, cell ids are `table.row`."""

    id: str
    label: Label
    format: Format | None = None
    given: Sequence[Label] = ()
    note: Label = ""  # shown under the label
    echoes: Sequence[str] = ()  # cells whose answers the page shows as the note
    empty_if_filled: str = ""  # a blank here is the empty set when that column of its row is filled in
    aria_label: Label = ""  # read by a screen reader instead of an abbreviated label


@dataclass(slots=True, eq=False)
class Cell:
    id: str
    row: Row
    column: Column
    format: Format


class RemainingGroups(NamedTuple):
    """Declares that a table's rows are the groups of `names` other than the last set entered in `cells`."""

    names: Sequence[str]
    cells: Sequence[str]


@dataclass(eq=False)
class Table:
    """A table of a sheet. Its id prefixes its cell ids, and may be shared, as by the rows of `merges`."""

    id: str
    title: Label
    row_heading: Label
    rows: Sequence[Row]
    columns: Sequence[Column]
    remaining: RemainingGroups | None = None

    def get_cell_id(self, row: str, column: str) -> str:
        """Return the id of the cell with these `row` and `column` ids."""
        return _format_cell_id(self.id, row, column)

    def build_cell(self, row: Row, column: Column) -> Cell:
        """Return the cell at `row` and `column`, which must have a format."""
        assert column.format, "a given column has no cells"
        return Cell(self.get_cell_id(row.id, column.id), row, column, column.format)

    def select_cells(self, *column_ids: str, rows: Iterable[Row] | None = None) -> Cells:
        """Return the cells of `column_ids` in `rows`, row by row. The default is every input cell."""
        columns = [c for c in self.columns if (c.id in column_ids if column_ids else c.format)]
        selected_rows = self.rows if rows is None else rows
        cells = [
            Cell(_format_cell_id(self.id, row.id, column.id), row, column, column.format)
            for row in selected_rows
            for column in columns
            if column.format
        ]
        return Cells(self, cells)

    def format_cell_name(self, cell: Cell) -> str:
        """Return the display name of `cell`: "Round 2 · A3 · Distance to c1"."""
        return " · ".join(str(part) for part in (self.title, self.format_cell_position(cell)) if part)

    def format_cell_position(self, cell: Cell, *, with_column: bool = True) -> str:
        """Return the row and column labels of `cell`, omitting the row if the table has only one."""
        with_column = with_column and bool(cell.column.id)
        row = cell.row.label if len(self.rows) > 1 or not with_column else ""
        return " · ".join(str(part) for part in (row, cell.column.label if with_column else "") if part)


class Cells(NamedTuple):
    """The cells of one step, all in one table. A cell that is in no step is omitted from the sheet."""

    table: Table
    cells: Sequence[Cell]


@dataclass(eq=False)
class Section:
    """A titled part of a sheet, such as one round."""

    title: Label
    text: Label
    figure: Callable[[], Figure | None] | None
    tables: list[Table] = field(default_factory=list)


@lru_cache(maxsize=4096)  # sheets share their ids, so each string is hashed only once
def _format_cell_id(table: str, row: str, column: str) -> str:
    return f"{table}.{row}.{column}" if column else f"{table}.{row}"


@lru_cache(maxsize=1024)
def _build_row(name: str) -> Row:
    return Row(name, name)


def build_named_rows(names: Iterable[str]) -> list[Row]:
    """Return a row for each of `names`, which is both its id and its label."""
    return list(map(_build_row, names))


def build_numbered_rows(count: int, prefix: str = "") -> list[Row]:
    """Return `count` rows numbered from 1, each with `prefix`: c1, c2, ..."""
    return [_build_row(f"{prefix}{number}") for number in range(1, count + 1)]
