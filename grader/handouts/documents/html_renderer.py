"""Rendering documents as one self-contained HTML page."""

from collections.abc import Iterable, Sequence
from html import escape
from pathlib import Path

from exercises.languages import get_current_language
from exercises.text import Text
from grader.handouts.documents.blocks import Document
from grader.handouts.documents.builder import MARGIN, TEXT_WIDTHS, Layout
from grader.handouts.documents.fonts import FAMILIES
from grader.handouts.documents.html_blocks import render_blocks

STYLE_SHEET = Path(__file__).with_name("page.css")


def render_articles(documents: Sequence[Document]) -> bytes:
    """Return an <article> element for each of `documents`, encoded as UTF-8."""
    return "".join(map(_render_article, documents)).encode()


def render_html_page(fragments: Iterable[bytes], layout: Layout) -> bytes:
    """Return a complete page that contains `fragments`, each a result of `render_articles`."""
    style = layout.style
    fonts = ",".join(f'"{family}"' for family in FAMILIES)
    # A browser counts pages from the start of the file, which is of use only with one paper in it.
    footer = "" if layout.fresh_sheets else f"@bottom-center{{font:9pt {fonts};content:{_format_page_number_css()}}}"
    css = (
        f"@page{{size:{layout.page};margin:{MARGIN}pt;{footer}}}"
        f":root{{--fonts:{fonts};--width:{TEXT_WIDTHS[layout.page]}pt;"
        f"--size:{style.size}pt;--side:{style.side}pt;--above:{style.above}pt;--zoom:{style.figure_scale / 0.75:.2f}}}"
    )
    head = (
        f'<!doctype html>\n<html lang="{get_current_language()}"><head><meta charset="utf-8">'
        f'<meta name="viewport" content="width=device-width, initial-scale=1"><title>{escape(layout.title)}</title>'
        f'<style>{css}\n{STYLE_SHEET.read_text(encoding="utf-8")}</style></head><body><main class="{layout.part}">\n'
    )
    if layout.part == "key":  # the other documents have headings of their own
        head += f"<h1>{escape(layout.title)}</h1>"
    return b"".join([head.encode(), *fragments, b"</main></body></html>\n"])


def _render_article(document: Document) -> str:
    """Render `document` inside a table, whose <thead> is the only element that browsers repeat on each page."""
    person = "".join(
        f'<span class="field">{escape(label)} <b>{escape(value)}</b></span>' for label, value in document.person
    )
    header = f"<header><span>{escape(document.title)}</span><b>{escape(document.variant)}</b>{person}</header>"
    return (
        f'<article><table class="frame" role="presentation"><thead><tr><td>{header}</td></tr></thead>'
        f"<tbody><tr><td>{render_blocks(document.blocks)}</td></tr></tbody></table></article>\n"
    )


def _format_page_number_css() -> str:
    """Return the translated "Page N of M" as the value of a CSS `content` property."""
    return f'"{Text("Page {page} of {pages}", page=_format_css_counter("page"), pages=_format_css_counter("pages"))}"'


def _format_css_counter(name: str) -> str:
    """Return the CSS counter `name` for insertion into a CSS string, which it closes and reopens."""
    return f'" counter({name}) "'
