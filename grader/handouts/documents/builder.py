"""Building the three documents of a paper: the student's copy, the answer key and the worked solution."""

from collections.abc import Callable
from typing import Literal, NamedTuple

from exercises.catalogue import get_kind, solve
from exercises.notation import format_decimal
from exercises.presentation.statement import build_statement
from exercises.text import Label, Plural, Text
from grader.handouts.documents.blocks import Block, Document, Heading
from grader.handouts.documents.key_blocks import build_key_blocks
from grader.handouts.documents.page_layout import COMPACT, PLAIN, SPACIOUS, Style, fit_blocks
from grader.handouts.documents.paper_blocks import build_paper_blocks
from grader.handouts.documents.solution_blocks import build_solution_blocks, build_statement_blocks
from grader.handouts.papers.models import Paper, PaperBatch, Question

Part = Literal["papers", "key", "solutions"]
Page = Literal["a4", "letter"]
MARGIN = 42  # points, as are the widths
TEXT_WIDTHS = {"a4": 595 - 2 * MARGIN, "letter": 612 - 2 * MARGIN}


class Layout(NamedTuple):
    """The settings that the documents in one file share."""

    title: str
    part: Part
    page: Page
    style: Style
    fresh_sheets: bool  # each document is padded to an even number of pages


def _build_worked_blocks(question: Question) -> list[Block]:
    """Return the statement of `question`, followed by its worked solution."""
    problem = question.problem
    return build_statement_blocks(build_statement(problem)) + build_solution_blocks(solve(problem))


_PARTS: dict[Part, tuple[Label, Style, Callable[[Question], list[Block]]]] = {
    "papers": ("", SPACIOUS, lambda question: build_paper_blocks(question.problem)),
    "key": (Text("Key for markers"), COMPACT, build_key_blocks),
    "solutions": (Text("Worked solution"), PLAIN, _build_worked_blocks),
}


def build_document_layout(batch: PaperBatch, part: Part, page: Page, *, file_each: bool) -> Layout:
    """Return the layout for the files of one `part` of `batch`."""
    name, style, _ = _PARTS[part]
    title = " · ".join(filter(None, [batch.course, batch.title, str(name)]))
    return Layout(title, part, page, style, fresh_sheets=part != "key" and not file_each)


def build_document(batch: PaperBatch, paper: Paper, layout: Layout) -> Document:
    """Return the document of `paper` for `layout.part`, fitted to the page."""
    _, style, build_blocks = _PARTS[layout.part]
    blocks: list[Block] = []
    if layout.part != "key":
        total = _format_marks(sum(question.marks for question in paper.questions)) if len(paper.questions) > 1 else ""
        blocks.append(Heading(1, batch.title, total))
    for number, question in enumerate(paper.questions, 1):
        title = f"{number}. {get_kind(question.problem).title}"
        blocks += [Heading(2, title, _format_marks(question.marks)), *build_blocks(question)]
    person = [(str(Text("Name")), paper.name), (str(Text("Student id")), paper.student_id)]
    return Document(
        layout.title,
        str(Text("Variant {code}", code=paper.code)),
        [(label, value) for label, value in person if value or layout.part == "papers"],
        fit_blocks(blocks, TEXT_WIDTHS[layout.page], style),
    )


def _format_marks(marks: float) -> str:
    return str(Plural("{marks} mark", "{marks} marks", n=1 if marks == 1 else 2, marks=format_decimal(marks, 2)))
