"""The builder's data table for one exercise: its text, its column roles and its starting centroids."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

from exercises.errors import InputError
from exercises.generation import CUSTOM_DATA_FIELDS, build_settings
from exercises.kind import Kind
from exercises.notation import list_axis_names
from exercises.problem import Conventions
from exercises.text import Label, Text
from grader.spreadsheets.dataset_parser import parse_dataset
from grader.spreadsheets.table import ColumnRole, Selection, Table
from grader.spreadsheets.table_io import format_tsv
from grader.spreadsheets.table_reader import read_numeric_table
from grader.web.staff import table_preview
from grader.web.staff.table_preview import COUNT_ROLES, POINT_ROLES, TablePreview


def list_data_fields(kind: Kind[Any, Any]) -> set[str]:
    """Return the settings of `kind` that a data table can supply."""
    return CUSTOM_DATA_FIELDS.intersection(kind.settings.model_fields)


def takes_centroids(kind: Kind[Any, Any]) -> bool:
    """Return whether a problem of `kind` can start from given centroids."""
    return "centroids" in kind.problem.model_fields and "k" in kind.settings.model_fields


@dataclass
class DataTable:
    """One exercise's pasted or uploaded data, with the selections made in its preview."""

    text: str = ""
    selection: Selection = field(default_factory=Selection)
    centroid_names: Sequence[str] = ()
    # The results of `parse_settings`. The table is set even if parsing fails.
    table: Table | None = None
    report: Sequence[Label] = ()
    point_names: Sequence[str] = ()

    @classmethod
    def parse_form(cls, form: Mapping[str, str], field_prefix: str) -> Self:
        """Read the table from the fields of `form` that begin with `field_prefix`.

        Discard the roles and centroids if they were selected for a table with another first line.
        """
        data = cls(form.get(f"{field_prefix}text", ""))
        if form.get(f"{field_prefix}digest") == data.digest:
            data.selection = table_preview.parse_selection(form, COUNT_ROLES, field_prefix)
            data.centroid_names = [form[name] for name in form if name.startswith(f"{field_prefix}centroid-")]
        return data

    @classmethod
    def convert_settings(cls, settings: Mapping[str, Any], kind: Kind[Any, Any]) -> Self | None:
        """Return the data in `settings` as a table, or None unless reading that table gives the same data."""
        data = {name: settings[name] for name in (*list_data_fields(kind), "attribute_names") if settings.get(name)}
        try:
            table = cls(format_tsv(_build_rows(data)))
            result = table.parse_settings(kind, {})
        except InputError, TypeError, AttributeError:  # TOML may hold a point as a bare number or as text
            return None
        is_same = result == data and all(list(result[name]) == list(data[name]) for name in data)
        return table if is_same else None

    @property
    def is_empty(self) -> bool:
        return not self.text.strip()

    @property
    def digest(self) -> str:
        """A hash of the first line of `text` only, which ties the posted selections to their table."""
        return table_preview.compute_text_digest("".join(self.text.strip().splitlines()[:1]))

    def parse_settings(self, kind: Kind[Any, Any], settings: Mapping[str, Any]) -> dict[str, Any]:
        """Parse `text`, and return the settings that it supplies, given the exercise's other `settings`.

        It also sets `table`, `report` and `point_names`.
        """
        try:
            self.table = read_numeric_table(self.text.encode(errors="replace"), "utf-8", self.selection)
            dataset = parse_dataset(self.table, list_data_fields(kind), settings)
        except InputError as error:
            raise InputError(table_preview.format_table_error(error), "data") from None
        self.report, self.point_names = dataset.report, list(dataset.settings.get("points", ()))
        return dataset.settings

    def list_centroid_names(self) -> list[str]:
        """Return the selected centroids that are points of the parsed table."""
        return [name for name in self.centroid_names if name in self.point_names]

    def build_problem(self, kind: Kind[Any, Any], preset: str, settings: Mapping[str, Any]) -> dict[str, Any]:
        """Return the one problem that has all the points of `settings` and starts from the selected centroids."""
        names = self.list_centroid_names()
        if "n" in settings:
            raise InputError(Text("clear the setting n or the starting centroids, which need all the points"), "data")
        if len(names) < 2:
            raise InputError(Text("select at least two starting centroids, or none"), "data")
        values = build_settings(kind, preset, {**settings, "k": len(names)}).model_dump(mode="json", exclude_none=True)
        # A convention that the form does not set is left for the course to supply.
        fields = kind.problem.model_fields.keys() - (Conventions.model_fields.keys() - settings.keys())
        problem = {name: value for name, value in values.items() if name in fields}
        return {"kind": kind.name, **problem, "centroids": [problem["points"][name] for name in names]}

    def build_preview(self, kind: Kind[Any, Any], field_prefix: str) -> TablePreview | None:
        """Return the preview of the parsed table, or None if there is no table."""
        roles = COUNT_ROLES if "counts" in list_data_fields(kind) else POINT_ROLES
        return TablePreview(self.table, roles, self.selection, field_prefix) if self.table else None

    def map_lines_to_points(self, kind: Kind[Any, Any]) -> dict[int, str]:
        """Return the name of each point that can be a starting centroid, by the line that holds it."""
        rows = self.table.list_data_rows() if self.table and takes_centroids(kind) else []
        if len(rows) != len(self.point_names):  # a sample of the rows, or a point in each column
            return {}
        return {row.line: name for row, name in zip(rows, self.point_names, strict=True)}


def _build_rows(data: Mapping[str, Any]) -> list[list[object]]:
    """Return the counts, points or matrix in `data` as rows, with a header."""
    if counts := data.get("counts"):
        header = [ColumnRole.CLUSTER, *(f"class {number}" for number in range(1, len(counts[0]) + 1))]
        return [[*header], *([f"c{number}", *row] for number, row in enumerate(counts, 1))]
    if points := data.get("points"):
        headings = data.get("attribute_names") or list_axis_names(len(next(iter(points.values()))))
        return [["name", *headings], *([name, *values] for name, values in points.items())]
    rows: list[list[object]] = []
    for corner, matrix in data.items():
        rows += [[corner, *matrix], *([name, *values] for name, values in matrix.items())]
    return rows
