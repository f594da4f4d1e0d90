"""The empty answer table for printed papers: a row for each paper, and a column for each cell."""

from collections.abc import Iterable, Sequence
from itertools import chain

from exercises.catalogue import build_layout
from exercises.errors import InputError
from exercises.text import Text
from grader.common.process_pool import map_chunks
from grader.handouts.papers.manifest import Manifest, ManifestPaper, format_cell_heading, load_problems
from grader.spreadsheets.table_io import as_csv, as_xlsx, read_sheet

IDENTITY_HEADINGS = ("student_id", "name", "code")
MAX_WORKBOOK_COLUMNS = 16_384
PAPERS_PER_CHUNK = 100


def list_cell_ids(manifest: Manifest) -> list[list[str]]:
    """Return, for each exercise, the id of every cell that any paper has, in solution order."""
    chunks = map_chunks(_list_distinct_layouts, manifest.papers, PAPERS_PER_CHUNK, lambda _: None, use_spawn=False)
    return [_merge_cell_ids(sheets) for sheets in zip(*chain.from_iterable(chunks), strict=True)]


def _list_distinct_layouts(papers: Sequence[ManifestPaper]) -> list[tuple[tuple[str, ...], ...]]:
    """Return each distinct layout among `papers`, as the cell ids of each exercise."""
    sheets_by_paper = (map(build_layout, load_problems(paper)) for paper in papers)
    return list(dict.fromkeys(tuple(tuple(sheet.required_cells) for sheet in sheets) for sheets in sheets_by_paper))


def _merge_cell_ids(sheets: Iterable[tuple[str, ...]]) -> list[str]:
    """Merge the cell ids of `sheets`. A new id is inserted after its predecessor on its own sheet."""
    following: dict[str, str] = {"": ""}
    for cells in sheets:
        for before, cell in zip(("", *cells), cells, strict=False):
            if cell not in following:
                following[cell], following[before] = following[before], cell
    merged = [following[""]]
    while following[merged[-1]]:
        merged.append(following[merged[-1]])
    return merged


def build_template_rows(manifest: Manifest) -> list[list[str]]:
    """Return the header row, and the identity columns of a row for each paper."""
    ids = list_cell_ids(manifest)
    headings = [format_cell_heading(number, cell, len(ids)) for number, cells in enumerate(ids, 1) for cell in cells]
    return [[*IDENTITY_HEADINGS, *headings], *([paper.student_id, paper.name, paper.code] for paper in manifest.papers)]


def render_template_file(rows: list[list[str]], suffix: str) -> bytes:
    """Return `rows` as a CSV file if `suffix` is "csv", or else as a workbook."""
    if suffix == "csv":
        return as_csv([*row, *[None] * (len(rows[0]) - len(row))] for row in rows)
    if (count := len(rows[0])) > MAX_WORKBOOK_COLUMNS:
        message = Text("a table may have at most {limit} columns, got {count}", limit=MAX_WORKBOOK_COLUMNS, count=count)
        raise InputError(message)
    return as_xlsx(rows, "answers", for_data_entry=True)


def may_contain_answers(content: bytes) -> bool:
    """Return False only if `content` parses as a template with no answers in it."""
    try:
        return any(any(cells[len(IDENTITY_HEADINGS) :]) for _, cells in read_sheet(content).rows[1:])
    except InputError:
        return True
