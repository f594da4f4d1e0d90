"""The parts of a cell's ARIA label, such as "Round 2, A3, distance to centroid 1"."""

import re

from exercises.tables import Column, Table
from exercises.text import Label, Text

_SQUARE = re.compile(r"(\w)²")


def format_table_label(table: Table, section_title: Label) -> str:
    """Return the table's title, prefixed by `section_title` unless the title already contains it."""
    title, section = str(table.title), str(section_title)
    return _normalize_symbols(title if section.casefold() in title.casefold() else f"{section}, {title}")


def format_row_label(table: Table, label: str) -> str:
    """Return `label`, prefixed by the row heading if it is a number or one letter. A sole numbered row has none."""
    if not label.isalnum():
        return _normalize_symbols(label)
    if label.isdigit() and len(table.rows) == 1:
        return ""
    return f"{table.row_heading} {label}".strip() if label.isdigit() or len(label) == 1 else label


def format_column_label(column: Column) -> str:
    """Return the column's label for a screen reader."""
    return _normalize_symbols(column.aria_label or column.label)


def _normalize_symbols(label: Label) -> str:
    """Remove or spell out braces, dots and squares, which screen readers pronounce inconsistently."""
    text = str(label).replace("{", "").replace("}", "").replace(" ·", "")
    return _SQUARE.sub(lambda match: str(Text("{name} squared", name=match[1])), text) if "²" in text else text
