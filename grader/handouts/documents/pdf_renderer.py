"""Rendering documents as PDF. Typst receives them as JSON for `page.typ`, so no text is parsed as markup."""

import json
import re
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from functools import cache
from io import BytesIO
from pathlib import Path
from typing import Any

import typst

from exercises.figures.canvas import Figure, extract_non_ascii_text
from exercises.languages import get_current_language
from exercises.text import Text
from grader.handouts.documents import blocks
from grader.handouts.documents.builder import MARGIN, TEXT_WIDTHS, Layout
from grader.handouts.documents.fonts import FAMILIES, build_missing_font_error
from grader.handouts.documents.page_layout import GAP, compute_figure_width

TEMPLATE = Path(__file__).with_name("page.typ")
_NO_GLYPH = re.compile(r'the text `?"(.+)"`? could not be displayed')
_ESCAPE = re.compile(r"\\u\{([0-9a-f]+)\}")


def render_pdf(documents: Sequence[blocks.Document], layout: Layout, fonts: Path | None, *, tagged: bool) -> bytes:
    """Return `documents` as one PDF, or raise InputError if no font has a required character.

    With `tagged`, screen readers can read its tables and figures. `merge_pdfs` loses the tags.
    """
    language, _, script = get_current_language().partition("-")
    data = layout._asdict() | {
        "style": layout.style._asdict(),
        "margin": MARGIN,
        "gap": GAP,
        "fonts": FAMILIES,
        "language": language,
        "region": "TW" if script == "Hant" else None,
        "work_area_label": str(blocks.WORK_AREA_LABEL),
        "blank": str(Text("This page is blank on purpose.")),
        "footer": str(Text("Page {page} of {pages}", page="{page}", pages="{pages}")),
        "documents": [
            document._asdict() | {"blocks": [_serialize_block(block, layout, tagged) for block in document.blocks]}
            for document in documents
        ],
    }
    try:
        # Only for PDF/A does Typst reject a character that no font has, instead of printing a box.
        # That standard needs a date, and a fixed one keeps the same run giving the same bytes.
        content = _get_compiler(fonts).compile(
            sys_inputs={"data": json.dumps(data)}, pdf_standards="a-2b", pdf_tags=tagged, timestamp=0
        )
    except typst.TypstError as error:
        if match := _NO_GLYPH.search(error.diagnostic):
            raise build_missing_font_error(_ESCAPE.sub(lambda code: chr(int(code[1], 16)), match[1])) from None
        raise
    assert isinstance(content, bytes)
    return content


def merge_pdfs(files: Iterable[bytes], layout: Layout) -> bytes:
    """Concatenate the PDF `files`, with the title of `layout`."""
    import pikepdf

    buffer = BytesIO()
    with ExitStack() as open_files, pikepdf.new() as merged:
        for file in files:
            merged.pages.extend(open_files.enter_context(pikepdf.open(BytesIO(file))).pages)
        merged.docinfo["/Title"] = layout.title
        merged.save(buffer, min_version="1.7", deterministic_id=True)
    return buffer.getvalue()


@cache
def _get_compiler(fonts: Path | None) -> typst.Compiler:
    """Return this process's cached compiler, since creating one scans the system's fonts."""
    return typst.Compiler(TEMPLATE, font_paths=[fonts] if fonts else [])


def _serialize_block(block: blocks.Block, layout: Layout, tagged: bool) -> tuple[Any, ...]:
    if isinstance(block, blocks.SideBySide):
        items = [
            _serialize_table(item, tagged) if isinstance(item, blocks.TableBlock) else _serialize_figure(item, layout)
            for item in block.items
        ]
        return ("SideBySide", items, block.keep_with_next)
    return (type(block).__name__, *block)


def _serialize_table(table: blocks.TableBlock, tagged: bool) -> dict[str, Any]:
    """Serialize `table` by column if possible, which renders much faster. Tags need separate cells."""
    body: dict[str, Any]
    if table.one_line_rows and not tagged:
        columns = zip(*table.rows, strict=True)
        body = {"count": len(table.rows), "columns": [_serialize_column(column) for column in columns]}
    else:
        body = {"cells": [_serialize_content(content) for row in table.rows for content in row]}
    return {"width": sum(table.widths), "table": (table.title, table.widths, table.headings, body)}


def _serialize_column(column: Sequence[blocks.Content]) -> tuple[bool, str]:
    """Return whether `column` contains an Answer, and its cells' text joined by newlines."""
    has_answers = any(isinstance(content, blocks.Answer) for content in column)
    return has_answers, "\n".join(map(blocks.get_content_text, column))


def _serialize_content(content: blocks.Content) -> Any:
    return content if isinstance(content, str) else (type(content).__name__, *content)


def _serialize_figure(figure: Figure, layout: Layout) -> dict[str, Any]:
    """Serialize `figure` with its non-ASCII text as an overlay, since Typst garbles Thai inside an SVG."""
    width = compute_figure_width(figure, TEXT_WIDTHS[layout.page], layout.style)
    svg, texts = extract_non_ascii_text(figure)
    return {"width": width, "figure": (svg, texts, width / figure.width, str(figure.caption), figure.alt_text)}
