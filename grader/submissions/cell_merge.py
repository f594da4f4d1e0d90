"""Merge the cells of a sheet that several pages edit.

Each value carries a version vector: for every page that contributed to it, that page's latest edit number. A value
replaces those whose versions it includes. Values that do not include each other conflict, and all are kept. Edits can
therefore arrive late, twice or out of order. static/cell-merge.js applies the same rule in the browser.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

Version = Mapping[str, int]
CellValue = tuple[str, Version]
# By cell id. The first value counts; further values conflict with it.
Cells = Mapping[str, Sequence[CellValue]]

NO_VALUE: Sequence[CellValue] = (("", {}),)


class PageEdits(NamedTuple):
    """What a page sends: versioned `cells`, and the unversioned text of its form `fields`.

    A field that differs from its value in `cells` was edited without a script, by the page `page_id`.
    """

    cells: Cells
    fields: Mapping[str, str]
    page_id: str

    def build_cells(self, edit_number: int) -> Cells:
        """Return `cells` and the edited fields, which get `edit_number` as their version.

        A field with its base text is no edit, even if this page has changed it before: Back resets a form's fields.
        """
        cells, version = dict(self.cells), {self.page_id: edit_number}
        for cell_id, text in self.fields.items():
            base_text, base_version = self.cells.get(cell_id, NO_VALUE)[0]
            if text != base_text:
                cells[cell_id] = [(text, {**base_version, **version} if base_version else version)]
        return cells


def merge_cells(stored: Cells, edits: Cells) -> Cells:
    """Return `stored` with `edits` merged into it."""
    if not edits:
        return stored
    merged = dict(stored)
    for cell_id, values in edits.items():
        for value in values:
            merged[cell_id] = _merge_value(merged[cell_id], value) if cell_id in merged else [value]
    return merged


def _merge_value(stored: Sequence[CellValue], edit: CellValue) -> Sequence[CellValue]:
    """Return one cell's `stored` values with `edit` merged in, or unchanged if they already include its version.

    `edit` takes the index of the first value that it replaces or equals, or else comes last.
    """
    text, version = edit
    # The first test is only a shortcut: a page sends back every cell, and few have changed.
    if stored[0][1] == version or any(_includes_version(other, version) for _, other in stored):
        return stored
    replaced = [value for value in stored if value[0] == text or _includes_version(version, value[1])]
    index = stored.index(replaced[0]) if replaced else len(stored)
    others = [value for value in stored if value not in replaced]
    return [*others[:index], (text, join_versions([edit, *replaced])), *others[index:]]


def _includes_version(newer: Version, older: Version) -> bool:
    """Return whether the version vector `newer` has reached every edit number in `older`."""
    return all(newer.get(page_id, 0) >= edit_number for page_id, edit_number in older.items())


def join_versions(values: Iterable[CellValue]) -> Version:
    """Return the least version that includes the versions of all `values`."""
    joined: dict[str, int] = {}
    for _, version in values:
        for page_id, edit_number in version.items():
            joined[page_id] = max(edit_number, joined.get(page_id, 0))
    return joined


def build_overwrite(stored: Cells, answers: Mapping[str, str], page_id: str) -> PageEdits:
    """Return the edits that replace every value in `stored` with `answers`."""
    base = {cell_id: [(values[0][0], join_versions(values))] for cell_id, values in find_conflicts(stored).items()}
    return PageEdits({**stored, **base}, dict.fromkeys(stored, "") | dict(answers), page_id)


def get_answers(cells: Cells) -> dict[str, str]:
    """Return the text that counts in each cell."""
    return {cell_id: values[0][0] for cell_id, values in cells.items()}


def find_conflicts(cells: Cells) -> Cells:
    """Return the cells that have more than one value."""
    return {cell_id: values for cell_id, values in cells.items() if len(values) > 1}
