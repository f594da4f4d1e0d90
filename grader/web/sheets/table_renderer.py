"""Rendering a sheet's tables as HTML.

This is the only HTML written outside a template: a sheet has a hundred cells or more, and Jinja is several times slower
for them. Everything that is not a literal must go through `escape`.
"""

import html
import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from flask import render_template
from markupsafe import Markup

from exercises.formats import PointSet
from exercises.marking.result import CellMark
from exercises.presentation.feedback import VERDICTS
from exercises.presentation.sheet_layout import Grid, build_grid
from exercises.presentation.worked_solution import WorkedSolution
from exercises.tables import Cell, Column, Section, Table
from exercises.text import Plural, Text
from grader.web.sheets import aria_labels

MAX_PHONE_COLUMNS = 5  # numeric columns that fit on a phone beside the row label
SET_COLUMN_WIDTH = 4  # the width of a set of names, in numeric columns

# The same few ids and labels come up on every sheet.
escape = lru_cache(maxsize=4096)(html.escape)


@dataclass(slots=True)
class Heading:
    """A column's heading and the fragments that its cells repeat, already escaped."""

    html: str
    td: str  # the start of a cell's tag, up to its classes
    aria_label: str
    note_id: str


RenderCell = Callable[[Cell, str, Heading], str]  # takes the cell, its row's ARIA label and its column's heading


def render_given_table(table: Table) -> Markup:
    """Render a table that has only given data."""
    return _render_table(build_grid(table), lambda *_: "")


def render_empty_table(layout: Grid, section: Section) -> Markup:
    """Render a table with empty cells and no inputs, for a preview."""

    def render_options(cell: Cell, _: str, heading: Heading) -> str:
        options_html = "".join(f"<div>{escape(str(option.label))}</div>" for option in cell.format.listed_options)
        return f'{heading.td} empty">{options_html}</td>'

    return _render_table(layout, render_options, section)


def render_solved_table(layout: Grid, section: Section, worked: WorkedSolution) -> Markup:
    """Render a table with the values of the worked solution."""

    def render_value(cell: Cell, _: str, heading: Heading) -> str:
        text = escape(str(worked.values[cell.id]))
        return f'{heading.td} value"><span data-stage="{worked.stage_by_cell[cell.id]}">{text}</span></td>'

    return _render_table(layout, render_value, section)


def _render_table(
    layout: Grid, render_cell: RenderCell, section: Section | None = None, id_prefix: str = "", aria_label: str = ""
) -> Markup:
    """Render `layout`, with `render_cell` for its answer cells. Only a table with inputs has an `id_prefix`."""
    table, title = layout.table, str(layout.table.title)
    formats = [column.format for column in layout.columns]
    has_answers = any(formats)
    width = sum([SET_COLUMN_WIDTH if type(cell_format) is PointSet else 1 for cell_format in formats])
    is_wide = has_answers and width > MAX_PHONE_COLUMNS
    headings = [
        _build_heading(column, id_prefix and f"{id_prefix}-{index}-note", is_wide)
        for index, column in enumerate(layout.columns)
    ]
    # Without an input to focus, keyboard users need a tab stop to scroll the table.
    needs_tab_stop = not has_answers or (is_wide and not id_prefix)
    tab_stop = f' tabindex="0" role="group" aria-label="{escape(title)}"' if needs_tab_stop else ""
    remaining = _format_data_attribute("remaining", table.remaining) if id_prefix else ""
    repeats = ' class="duplicate"' if section and str(section.title) == title else ""
    row_heading = escape(str(table.row_heading))
    corner = f'<th scope="col">{row_heading}</th>' if table.row_heading else "<td></td>"
    parts = [
        f'<div class="scroll"{tab_stop}>'
        f'<table class="working{" fillable" * has_answers}{" wide" * is_wide}"{remaining}>',
        f"<caption{repeats}>{escape(title)}</caption><thead><tr>{corner}",
        *(heading.html for heading in headings),
        "</tr></thead><tbody>\n",
    ]
    row_start = f'<tr><th scope="row" data-heading="{row_heading}">' if is_wide else '<tr><th scope="row">'
    for row, entries in layout.rows:
        label = str(row.label)
        row_name = id_prefix and aria_labels.format_row_label(table, label)
        label_prefix = escape(f"{aria_label}, {row_name}" if row_name else aria_label)
        parts.append(f"{row_start}{escape(label)}</th>")
        parts += [
            render_cell(cell, label_prefix, heading) if cell else f'<td class="given">{escape(str(value))}</td>'
            for heading, (cell, value) in zip(headings, entries, strict=True)
        ]
        parts.append("</tr>\n")
    return Markup("".join(parts) + "</tbody></table></div>")


def _build_heading(column: Column, note_id: str, is_wide: bool) -> Heading:
    """Build a column's heading. With a `note_id`, it includes the data for scripts and screen readers."""
    label, note, cell_format = str(column.label), str(column.note), column.format
    if not (note_id and cell_format):
        return _build_plain_heading(label, note, cell_format.name if cell_format else "", is_wide)
    keys = () if cell_format.listed_options else tuple(cell_format.list_key_labels())
    aria_label, echoes = aria_labels.format_column_label(column), tuple(column.echoes)
    return _build_input_heading(label, note, cell_format.name, is_wide, note_id, aria_label, keys, echoes)


@lru_cache(maxsize=1024)
def _build_plain_heading(label: str, note: str, format_name: str, is_wide: bool) -> Heading:
    label, note = escape(label), escape(note)
    # A phone shows a wide table's headings in its cells.
    repeated = f' data-heading="{label}\n{note}"' if is_wide else ""
    small = note and f"<small>{note}</small>"
    return Heading(f'<th scope="col">{label}{small}</th>', f'<td{repeated} class="{format_name}', "", "")


@lru_cache(maxsize=1024)
def _build_input_heading(
    label: str,
    note: str,
    format_name: str,
    is_wide: bool,
    note_id: str,
    aria_label: str,
    keys: Sequence[str],
    echoes: Sequence[str],
) -> Heading:
    echoes_attribute = _format_data_attribute("echoes", echoes)
    small = f'<small id="{note_id}"{echoes_attribute}>{escape(note)}</small>' if note or echoes else ""
    head = f'<th scope="col"{_format_data_attribute("choices", keys)}>{escape(label)}{small}</th>'
    td = _build_plain_heading(label, note, format_name, is_wide).td
    return Heading(head, td, aria_label and f", {escape(aria_label)}", small and note_id)


def _format_data_attribute(name: str, value: object) -> str:
    return f' data-{name}="{escape(json.dumps(value))}"' if value else ""


class CellFeedback(NamedTuple):
    """The feedback on a cell. Cells with equal feedback share one instance, which the page describes once."""

    state: str = ""
    html: str = ""
    id: str = ""  # after a space, to be added to a list of ids
    description: str = ""


NO_FEEDBACK = CellFeedback()


@dataclass
class InputRenderer:
    """Renders the tables of one sheet, with its answers and their feedback."""

    answers: Mapping[str, str]
    readings: Mapping[str, Text]
    unreadable: Mapping[str, Text]
    marks: Mapping[str, CellMark]
    read_only: bool
    mistake_counts: Mapping[str, int]  # by the id of each cell that displays its mistake's title
    highlighted_table: Table | None = None
    _feedback: dict[CellMark | Text, CellFeedback] = field(default_factory=dict)

    def render_table(self, layout: Grid, section: Section, id_prefix: str, has_other_sections: bool) -> Markup:
        """Render one table of inputs, highlighted if it has the first wrong step."""
        name = aria_labels.format_table_label(layout.table, section.title if has_other_sections else "")
        table_html = _render_table(layout, self._render_cell, section, id_prefix, name)
        if layout.table is not self.highlighted_table:
            return table_html
        return Markup('<div class="highlighted" id="first-wrong-table" tabindex="-1"><p>{}</p>{}</div>').format(
            str(Text("The first wrong step is in this table.")), table_html
        )

    def render_descriptions(self) -> Markup:
        """Render the hidden descriptions to which the cells rendered so far refer."""
        paragraphs = "".join(
            f'<p id="{feedback.id.lstrip()}">{feedback.description}</p>' for feedback in self._feedback.values()
        )
        return Markup(f"<div hidden>{paragraphs}</div>")

    def _render_cell(self, cell: Cell, row_name: str, heading: Heading) -> str:
        cell_id = cell.id
        outcome = self.marks.get(cell_id) or self.unreadable.get(cell_id)
        state, notes, description_ids, _ = (
            (self._feedback.get(outcome) or self._build_feedback(outcome)) if outcome else NO_FEEDBACK
        )
        name = escape(cell_id)
        if (cell_count := self.mistake_counts.get(cell_id)) and (mistake := self.marks[cell_id].mistake):
            suffix = f" {Plural('({n} cell)', '({n} cells)', cell_count)}" if cell_count > 1 else ""
            notes += f'<small class="feedback">{escape(f"{mistake.title}{suffix}")}</small>'
        if reading := self.readings.get(cell_id):
            notes += f'<small class="reading" id="{name}-reading">{escape(str(reading))}</small>'
            description_ids += f" {name}-reading"
        aria_attributes = f'aria-label="{row_name}{heading.aria_label}"'
        if description_ids or heading.note_id:
            aria_attributes += f' aria-describedby="{(heading.note_id + description_ids).lstrip()}"'
        if cell.format.listed_options:
            context = {"cell": cell, "cell_id": cell_id, "aria_attributes": Markup(aria_attributes)}
            control = render_template("options.html", answers=self.answers, read_only=self.read_only, **context)
        else:
            text = self.answers.get(cell_id, "")
            # Most are plain numbers. The rest may be of any length, so they are kept out of the cache.
            value = text if text.replace(".", "").isdigit() else html.escape(text)
            flags = " readonly" if self.read_only else ' aria-invalid="true"' if state == "unreadable" else ""
            control = f'<input name="{name}" id="{name}" value="{value}" {aria_attributes}{flags}>'
        return f'{heading.td} cell {state}">{control}{notes}</td>'

    def _build_feedback(self, outcome: CellMark | Text) -> CellFeedback:
        """Build and cache the feedback for `outcome`, which is a cell's mark or the reason why it is unreadable."""
        if isinstance(outcome, Text):
            state, symbol, name, message, note = "unreadable", "?", escape(str(outcome)), "", ""
        else:
            symbol, verdict = VERDICTS[outcome.verdict]
            state, name, message = str(outcome.verdict), escape(str(verdict)), escape(str(outcome.message or ""))
            note = message if not outcome.mistake and (outcome.partial_credit or outcome.is_hinted) else ""
            if outcome.mistake:
                message = f"{escape(str(outcome.mistake.title))}. {message}"
        badge = f'<b class="verdict" role="img" aria-label="{name}" title="{message or name}">{symbol}</b>'
        badge += note and f'<small class="feedback">{note}</small>'
        description = f"{name}: {message}" if message else name
        self._feedback[outcome] = feedback = CellFeedback(state, badge, f" said{len(self._feedback)}", description)
        return feedback
