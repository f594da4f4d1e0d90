"""A sheet arranged in rows and columns, independent of the output format."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from exercises.catalogue import build_layout, get_kind
from exercises.presentation.statement import build_statement
from exercises.problem import Problem
from exercises.sheet import Sheet
from exercises.tables import Cell, Column, Row, Section, Table
from exercises.text import Label

GridEntry = tuple[Cell | None, Label]  # an input cell, fixed text, or neither


class Grid(NamedTuple):
    """The visible columns and rows of a table."""

    table: Table
    columns: list[Column]
    rows: list[tuple[Row, list[GridEntry]]]


def build_grid(table: Table, cells: Mapping[tuple[str, str], Cell] | None = None) -> Grid:
    """Arrange `cells`, keyed by row and column id, in `table`. Empty input columns and rows are dropped."""
    cells = cells or {}
    used_rows, used_columns = {row for row, _ in cells}, {column for _, column in cells}
    columns = [column for column in table.columns if not column.format or column.id in used_columns]
    has_given = any(column.given for column in columns)
    sources = [(column.id, column.given) for column in columns]
    rows: list[tuple[Row, list[GridEntry]]] = [
        (row, [(None, texts[index]) if texts else (cells.get((row.id, name)), "") for name, texts in sources])
        for index, row in enumerate(table.rows)
        if has_given or row.id in used_rows
    ]
    return Grid(table, columns, rows)


def build_grids(sheet: Sheet, *, include_hidden: bool = False) -> list[tuple[Section, list[Grid]]]:
    """Return each section that has input cells, with its grids. `include_hidden` ignores `ask`."""
    cells: dict[Table, dict[tuple[str, str], Cell]] = {}
    for step in sheet.steps:
        if step.table and step.cells and (step.is_required or include_hidden):
            cells.setdefault(step.table, {}).update({(cell.row.id, cell.column.id): cell for cell in step.cells})
    sections = []
    for section in sheet.sections:
        if any(table in cells for table in section.tables):
            tables = [table for table in section.tables if table in cells or not any(c.format for c in table.columns)]
            sections.append((section, [build_grid(table, cells.get(table)) for table in tables]))
    return sections


def serialize_sheet(problem: Problem) -> dict[str, Any]:
    """Return the statement and the empty tables of `problem` as JSON for an API client. It has no answers."""
    statement, sheet = build_statement(problem), build_layout(problem)
    sections = build_grids(sheet)
    return {
        "title": str(get_kind(problem).title),
        "task": str(statement.task),
        "rules": list(map(str, statement.rules)),
        "figure": statement.figure and statement.figure.svg,
        "given": [_serialize_grid(build_grid(table)) for table in statement.tables],
        "sections": [
            {
                "title": str(section.title),
                "text": str(section.text),
                "figure": figure.svg if section.figure and (figure := section.figure()) else None,
            }
            for section, _ in sections
        ],
        "tables": [
            _serialize_grid(grid) | {"section": index} for index, (_, grids) in enumerate(sections) for grid in grids
        ],
        "cells": {cell.id: {"step": step.name} | cell.format.as_json() for step, cell in sheet.required_cells.values()},
    }


def _serialize_grid(grid: Grid) -> dict[str, Any]:
    return {
        "id": grid.table.id,
        "title": str(grid.table.title),
        "row_heading": str(grid.table.row_heading),
        "columns": [{"id": column.id, "label": str(column.label), "note": str(column.note)} for column in grid.columns],
        "rows": [
            {
                "id": row.id,
                "label": str(row.label),
                "places": [{"cell": cell.id} if cell else {"text": str(text)} for cell, text in entries],
            }
            for row, entries in grid.rows
        ],
    }
