"""Rendering blocks as HTML that needs no style sheet, since an LMS removes those. All text is escaped here."""

from collections.abc import Callable, Iterable
from functools import lru_cache
from html import escape
from itertools import starmap
from typing import assert_never

from exercises.figures.canvas import Figure
from grader.handouts.documents import blocks

FigureRenderer = Callable[[Figure], str]
_MARKERS = {"•": "", "*": ' class="notes"', "": ' class="lettered"'}


def render_inline_figure(figure: Figure) -> str:
    """Return `figure` as a <figure> element with inline SVG."""
    return f"<figure>{figure.svg}<figcaption>{escape(str(figure.caption))}</figcaption></figure>"


def render_blocks(document_blocks: Iterable[blocks.Block], render_figure: FigureRenderer = render_inline_figure) -> str:
    """Return `document_blocks` as HTML, using `render_figure` for each figure."""
    return "".join(_render_block(block, render_figure) for block in document_blocks)


def render_table(table: blocks.TableBlock) -> str:
    """Return `table` as a <table> element with inline styles."""
    html = ['<table border="1" cellpadding="4" style="border-collapse:collapse;margin-bottom:1em">']
    if table.title:
        html.append(f'<caption style="caption-side:top">{_escape_text(table.title)}</caption>')
    html += [f'<col style="width:{width:.0f}pt">' for width in table.widths]
    html.append("<thead><tr>")
    html += map(_render_column_heading, table.headings)
    html.append("</tr></thead><tbody>")
    html += starmap(_render_row, table.rows)
    return "".join(html) + "</tbody></table>"


@lru_cache(maxsize=1024)
def _render_column_heading(heading: blocks.ColumnHeading) -> str:
    note_html = f"<br><small>{_escape_text(heading.note)}</small>" if heading.note else ""
    return f'<th scope="col">{_escape_text(heading.label)}{note_html}</th>' if heading.label else "<td></td>"


@lru_cache(maxsize=4096, typed=True)  # as tuples, an Answer and an Html can be equal
def _render_row(label: blocks.Content, *contents: blocks.Content) -> str:
    return f'<tr><th scope="row">{_escape_text(str(label))}</th>{"".join(map(_render_cell, contents))}</tr>'


def _render_block(block: blocks.Block, render_figure: FigureRenderer) -> str:
    match block:
        case blocks.Heading(level, text, aside):
            aside_html = f" <small>{_escape_text(aside)}</small>" if aside else ""
            return f"<h{level}>{_escape_text(text)}{aside_html}</h{level}>"
        case blocks.Paragraph(text):
            return f"<p>{_escape_text(text)}</p>"
        case blocks.Bullets(items, marker):
            list_html = "".join(f"<li>{_escape_text(item)}</li>" for item in items)
            return list_html and f"<ul{_MARKERS[marker]}>{list_html}</ul>"
        case blocks.SideBySide(row_items, keep_with_next):
            row_html = "".join(
                render_table(item) if isinstance(item, blocks.TableBlock) else render_figure(item) for item in row_items
            )
            css_class = "side-by-side keep-with-next" if keep_with_next else "side-by-side"
            return row_html and f'<div class="{css_class}">{row_html}</div>'
        case blocks.Working(title, lines, columns):
            list_html = "".join(
                f"<li>{f'<b>{_escape_text(position)}</b> ' if position else ''}{_escape_text(working)}</li>"
                for position, working in lines
            )
            return f'<h4>{_escape_text(title)}</h4><ul class="working in-{columns}">{list_html}</ul>'
        case blocks.WorkArea(min_height):
            label = _escape_text(str(blocks.WORK_AREA_LABEL))
            return f'<div class="work-area" style="height:{max(min_height, 90):.0f}pt">{label}</div>'
        case _:
            assert_never(block)


def _render_cell(content: blocks.Content) -> str:
    match content:
        case str():
            return f"<td>{_escape_text(content)}</td>" if content else '<td class="unused"></td>'
        case blocks.Blank(_, lines):
            return f'<td class="blank">{"<br>" * (2 * lines - 1) if lines > 1 else ""}</td>'
        case blocks.Answer(text):
            return f'<td class="answer">{_escape_text(text)}</td>'
        case blocks.Options(labels, allows_multiple, stacked):
            options = (f"<span>{'☐' if allows_multiple else '◯'} {_escape_text(label)}</span>" for label in labels)
            return f'<td class="options">{("<br>" if stacked else " ").join(options)}</td>'
        case blocks.Html(markup):
            return f"<td>{markup}</td>"
        case _:
            assert_never(content)


@lru_cache(maxsize=4096)
def _escape_text(text: str) -> str:
    return escape(text, quote=False).replace("\n", "<br>")
