"""Rendering a PaperBatch to printable files: papers, the answer key and worked solutions."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Literal, NamedTuple

from grader.common.process_pool import ProgressCallback, map_chunks
from grader.handouts.documents.blocks import Document
from grader.handouts.documents.builder import Layout, Page, Part, build_document, build_document_layout
from grader.handouts.documents.html_renderer import render_articles, render_html_page
from grader.handouts.documents.pdf_renderer import merge_pdfs, render_pdf
from grader.handouts.papers.models import Paper, PaperBatch

PAPERS_PER_CHUNK = 10  # enough to share the cost of embedding fonts, and few enough to keep memory low


class PrintOptions(NamedTuple):
    format: Literal["pdf", "html"] = "pdf"
    page: Page = "a4"
    file_each: bool = False  # for papers and solutions; the key is never split by paper
    fonts: Path | None = None  # a font directory to search as well as the system's
    parts: tuple[Part, ...] = ("papers", "key")


class PrintedFile(NamedTuple):
    part: Part  # only "papers" may reach students
    paper: Paper | None  # None for a file that holds them all
    content: bytes


def render_files(batch: PaperBatch, options: PrintOptions, progress: ProgressCallback) -> Iterator[PrintedFile]:
    """Yield each part in the current language: one file, or with `file_each` one for each paper.

    Parts are interleaved. `progress` counts each paper once for each part. Raises InputError, possibly after some files
    have been yielded, if no font has a required character.
    """
    layouts = [build_document_layout(batch, part, options.page, file_each=options.file_each) for part in options.parts]
    render = partial(_render_chunk, batch._replace(papers=[]), options, layouts)
    fragments: dict[Part, list[bytes]] = {}
    for files in map_chunks(render, batch.papers, PAPERS_PER_CHUNK, lambda done: progress(done * len(layouts))):
        for file in files:
            if file.paper:
                yield file
            else:
                fragments.setdefault(file.part, []).append(file.content)
    join = merge_pdfs if options.format == "pdf" else render_html_page
    for layout in layouts:
        if layout.part in fragments:
            yield PrintedFile(layout.part, None, join(fragments.pop(layout.part), layout))


def _render_chunk(
    batch: PaperBatch, options: PrintOptions, layouts: Sequence[Layout], papers: Sequence[Paper]
) -> list[PrintedFile]:
    """Render each part of `papers`, as one file for each paper or as a fragment of the combined file."""
    files = []
    for layout in layouts:
        documents = [build_document(batch, paper, layout) for paper in papers]
        if options.file_each and layout.part != "key":
            for paper, document in zip(papers, documents, strict=True):
                files.append(PrintedFile(layout.part, paper, _render_single_file(document, layout, options)))
        elif options.format == "pdf":
            files.append(PrintedFile(layout.part, None, render_pdf(documents, layout, options.fonts, tagged=False)))
        else:
            files.append(PrintedFile(layout.part, None, render_articles(documents)))
    return files


def _render_single_file(document: Document, layout: Layout, options: PrintOptions) -> bytes:
    if options.format == "pdf":
        return render_pdf([document], layout, options.fonts, tagged=True)
    return render_html_page([render_articles([document])], layout)
