"""What the validity indices share: their decimals, their result cells, and the mean weighted by cluster size."""

from collections.abc import Sequence

import numpy as np
from pydantic import Field

from exercises.fields import Integer
from exercises.formats import NUMBER
from exercises.notation import format_decimal, get_last_digit_unit
from exercises.parts.messages import CLUSTER
from exercises.problem import Conventions
from exercises.sheet import Sheet
from exercises.steps import Method, StepOutput
from exercises.tables import Cells, Column, Row, Table, build_numbered_rows
from exercises.text import Label, Text
from reference.arrays import Floats, Ints

INDEX_DECIMALS = 3
KEEP_DECIMALS_RULE = Text("Keep at least that many places in any value that you work out on the way.")
VALUE = Column("", Text("Value"), NUMBER)


class IndexDecimals(Conventions):
    """For the problem and the settings of an index that lies near 0 to 1."""

    decimals: Integer = Field(INDEX_DECIMALS, ge=0, le=6, description="Decimal places asked for.")


def format_table_id(table_id: str, number: int | None) -> str:
    """Return `table_id` with the clustering's `number`, for a sheet with several clusterings."""
    return f"{table_id}{number or ''}"


def add_clusters_table(sheet: Sheet, columns: Sequence[Column], k: int, number: int | None = None) -> Table:
    """Add a table with a row for each of `k` clusters."""
    rows = build_numbered_rows(k, "c")
    return sheet.add_table(format_table_id("clusters", number), Text("Each cluster"), CLUSTER, rows, columns)


def add_result_table(sheet: Sheet, rows: dict[str, Label], number: int | None = None) -> dict[str, Cells]:
    """Add a table of single values, and return each row's cell by id."""
    table_rows = [Row(*row) for row in rows.items()]
    table = sheet.add_table(format_table_id("result", number), Text("The whole clustering"), "", table_rows, [VALUE])
    return {row.id: table.select_cells(rows=[row]) for row in table_rows}


def compute_weighted_mean(values: Floats, sizes: Ints) -> Floats:
    """Return the mean of `values`, which has a value or row for each cluster, weighted by `sizes`."""
    mean: Floats = sizes @ values / sizes.sum()
    return mean


def build_shares_method(sheet: Sheet, values: StepOutput, sizes: Ints) -> Method:
    """Return the route to the weighted mean on which each share and each product may be rounded."""
    shares = sheet.add_numbers("", None, Method(np.divide, sizes, sizes.sum()))
    return Method(np.sum, sheet.add_numbers("", None, Method(np.multiply, shares, values)))


def explain_weighted_mean(_: int, values: Floats, sizes: Ints, decimals: int) -> str:
    """Format the calculation of the mean of `values` weighted by `sizes`."""
    products = (f"{size} × {format_intermediate(value, decimals)}" for size, value in zip(sizes, values, strict=True))
    return f"({' + '.join(products)}) / {sizes.sum()}"


def format_intermediate(value: float, decimals: int) -> str:
    """Format an earlier result with one extra digit, so that the printed calculation adds up."""
    text = format_decimal(value, decimals + 1)
    return f"(−{text[1:]})" if text.startswith("-") else text


def differs_visibly(incorrect: Floats | float, expected: Floats | float, decimals: int, unit_count: int = 4) -> bool:
    """Return whether any of `incorrect` differs from `expected` by more than `unit_count` units.

    A unit is one in the last of `decimals` places, and at most 0.01.
    """
    return bool(np.abs(np.subtract(incorrect, expected)).max() > unit_count * get_last_digit_unit(max(decimals, 2)))
