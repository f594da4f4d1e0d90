"""Conversion of one problem to an LMS question: its HTML, and the answers that each box accepts."""

import hashlib
import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from functools import lru_cache
from html import escape
from itertools import repeat
from typing import Any, NamedTuple

from exercises.catalogue import get_kind
from exercises.figures.canvas import Figure
from exercises.figures.scatter import disable_plots
from exercises.formats import Cluster, Format, FreeCluster, Number, PointSet
from exercises.notation import format_decimal
from exercises.permissive_rules import replace_permissive_rules
from exercises.presentation.sheet_layout import build_grids
from exercises.presentation.statement import build_statement
from exercises.sheet import Sheet
from exercises.tables import Cell
from exercises.text import Label, Plural, Text
from grader.handouts.answer_key import FixedKey, Span
from grader.handouts.documents import solution_blocks
from grader.handouts.documents.blocks import Block, Heading, Html, Paragraph, SideBySide, Working, build_table_block
from grader.handouts.documents.html_blocks import render_blocks

NONE_LABEL = Text("none")
EVERY_PART_RULE = Text("Answer every part, also where a value repeats. Each part is marked by itself.")
TRUNCATION_NOTICE = Text("The rest of the worked solution does not fit here.")
_BOX_PLACEHOLDER = "\0"  # no name or title can contain it


class ChoiceOption(NamedTuple):
    """One option of a choice box."""

    code: str  # what is typed for it, where nothing can be ticked
    label: str
    is_correct: bool


@dataclass(frozen=True, eq=False)
class NumericAnswer:
    """The accepted values of a numeric box. Equal instances are interned, so caches can hash them by identity."""

    value: float
    spans: tuple[Span, ...]
    decimals: int


class ChoiceAnswer(NamedTuple):
    """The options of a single-choice or multiple-choice box."""

    options: tuple[ChoiceOption, ...]
    is_multiple: bool
    is_lettered: bool  # the options are sentences, each with a letter for its code


class Box(NamedTuple):
    """One input field of a question."""

    answer: NumericAnswer | ChoiceAnswer
    weight: float  # of the question's marks


class HtmlFragment(NamedTuple):
    """HTML, with the figures that it references."""

    html: str
    figures: dict[str, str]  # SVG, by file name


class Dialect(NamedTuple):
    """The markup conventions of one LMS."""

    figure_prefix: str  # prepended to a figure's file name
    adapt_html: Callable[[str], str]  # escapes text that the LMS would parse as its own markup
    render_fields: Callable[[Sequence[Box]], Sequence[str]]  # the markup of each box
    list_rules: Callable[[Sequence[Box]], Iterable[Label]]  # how to fill in these boxes there
    max_feedback_length: float = math.inf  # characters of HTML


class Question(NamedTuple):
    """A rendered question."""

    text: HtmlFragment
    boxes: list[Box]  # in the order of the text
    feedback: HtmlFragment


class UnsupportedProblemError(Exception):
    """The export format cannot represent a problem. The argument is the reason, as text."""


def build_question(key: FixedKey, dialect: Dialect, *, figures: bool, solutions: bool) -> Question:
    """Render the statement, the boxes and the feedback of `key` in `dialect`."""
    sheet = key.solution.sheet
    boxes_by_cell = _build_boxes(key)
    boxes: list[Box] = []
    placeholder = Html(_BOX_PLACEHOLDER)

    def add_box(cell: Cell) -> Html:
        """Append the box of `cell` to `boxes`, and return the placeholder that its markup later replaces."""
        boxes.append(boxes_by_cell[cell])
        return placeholder

    blocks: list[Block] = []
    for section, tables in build_grids(sheet):
        blocks += solution_blocks.build_section_blocks(section)  # such a figure is given data, so it always stays
        blocks.append(SideBySide([build_table_block(table, add_box, section.title) for table in tables]))
    with nullcontext() if figures else disable_plots():
        statement = build_statement(sheet.problem)
    rules = [
        *replace_permissive_rules(statement.rules, _list_common_rules(key)),
        EVERY_PART_RULE,
        *dialect.list_rules(boxes),
    ]
    statement = statement._replace(rules=rules, figure=statement.figure if figures else None)
    html, statement_figures = _render_blocks([*solution_blocks.build_statement_blocks(statement), *blocks], dialect)
    segments = zip(html.split(_BOX_PLACEHOLDER), [*dialect.render_fields(boxes), ""], strict=True)
    feedback_blocks = solution_blocks.build_solution_blocks(key.solution, with_figures=figures) if solutions else []
    text = HtmlFragment("".join([segment + field for segment, field in segments]), statement_figures)
    return Question(text, boxes, _render_feedback(feedback_blocks, dialect))


def _render_feedback(blocks: list[Block], dialect: Dialect) -> HtmlFragment:
    """Render the worked solution within the dialect's length limit.

    Blocks are omitted by ascending priority, and from the end, because later steps repeat the method.
    """
    page = _render_blocks(blocks, dialect)
    if len(page.html) <= dialect.max_feedback_length:
        return page
    blocks = [*blocks, Paragraph(str(TRUNCATION_NOTICE))]
    lengths = {index: len(_render_blocks([block], dialect).html) for index, block in enumerate(blocks)}
    omission_order = sorted(range(len(blocks) - 1), key=lambda index: (_get_priority(blocks[index]), -index))
    for index in omission_order:
        if sum(lengths.values()) <= dialect.max_feedback_length:
            break
        del lengths[index]
    *retained, notice = (blocks[index] for index, length in lengths.items() if length)
    while retained and isinstance(retained[-1], Heading | Paragraph):  # it introduces an omitted table
        retained.pop()
    return _render_blocks([*retained, notice], dialect)


def _get_priority(block: Block) -> int:
    """Return 0 for working, 1 for figures, and 2 for the tables of answers and their headings."""
    if isinstance(block, SideBySide) and all(isinstance(item, Figure) for item in block.items):
        return 1
    return 0 if isinstance(block, Working) else 2


def _render_blocks(blocks: Sequence[Block], dialect: Dialect) -> HtmlFragment:
    figures: dict[str, str] = {}

    def render_figure(figure: Figure) -> str:
        """Store the SVG of `figure` in `figures`, and return the HTML that references it by file name."""
        name = hashlib.sha256(figure.svg.encode()).hexdigest()[:20] + ".svg"
        figures[name] = figure.svg
        image_html = f'<img src="{name}" alt="{escape(figure.alt_text)}" style="max-width:100%;background:#fff">'
        return f"<p>{image_html}<br>{escape(str(figure.caption))}</p>"

    html = dialect.adapt_html(render_blocks(blocks, render_figure))
    return HtmlFragment(html.replace('<img src="', f'<img src="{dialect.figure_prefix}'), figures)


def _list_common_rules(key: FixedKey) -> Iterator[Label]:
    """Yield the instructions on cluster numbering and decimal places for `key`, which apply in every LMS."""
    sheet = key.solution.sheet
    formats = [step.cells[0].format for step in sheet.steps if step.is_required]
    if free_formats := [cell_format for cell_format in formats if isinstance(cell_format, FreeCluster)]:
        yield Text("Number the clusters 1, 2, 3 and so on, in the order in which they first appear down the table.")
        if any(cell_format.noise for cell_format in free_formats):
            yield Text("Write 0 for noise.")
    if any(step.is_required for step in key.spans):
        if decimals := sheet.problem.decimals:
            yield Plural("Give numbers to {n} decimal place.", "Give numbers to {n} decimal places.", n=decimals)
        else:
            yield Text("Give numbers to the nearest whole number. Fractions and roots cannot be read here.")


def _build_boxes(key: FixedKey) -> dict[Cell, Box]:
    sheet = key.solution.sheet
    decimals = sheet.problem.decimals
    cell_weights = _compute_cell_weights(sheet)
    boxes: dict[Cell, Box] = {}
    for step in sheet.steps:
        if not step.is_required:
            continue
        weight, values = cell_weights[step.name] * step.share, key.solution.get_values(step)
        if step in key.spans:
            step_boxes = map(_create_numeric_box, values, key.spans[step], repeat(decimals), repeat(weight))
            boxes.update(zip(step.cells, step_boxes, strict=True))
            continue
        for cell, value in zip(step.cells, values, strict=True):
            if type(cell.format) is Cluster:
                boxes[cell] = _create_cluster_box(cell.format.k, value, weight)
            elif isinstance(cell.format, PointSet):
                boxes[cell] = Box(_build_set_answer(cell, cell.format, value), weight)
            else:
                boxes[cell] = Box(_build_exact_answer(cell.format, value, decimals), weight)
    return boxes


@lru_cache(maxsize=1 << 14)
def _create_numeric_box(value: float, spans: tuple[Span, ...], decimals: int, weight: float) -> Box:
    return Box(NumericAnswer(value, spans, decimals), weight)


@lru_cache(maxsize=1 << 10)
def _create_cluster_box(k: int, cluster: int, weight: float) -> Box:
    return Box(_build_exact_answer(Cluster(k), cluster, 0), weight)


def _compute_cell_weights(sheet: Sheet) -> dict[str, float]:
    """Return, by step name, the fraction of the marks that one full-weight cell earns."""
    cell_counts: dict[str, float] = defaultdict(float)
    for step in sheet.steps:
        if step.is_required:
            cell_counts[step.name] += step.share * len(step.cells)
    weights = get_kind(sheet.problem).get_step_weights(sheet.problem)
    total = sum(weights[name] for name in cell_counts)
    return {name: weights[name] / total / count for name, count in cell_counts.items()}


def _build_exact_answer(cell_format: Format, value: Any, decimals: int) -> NumericAnswer | ChoiceAnswer:
    """Return an answer that accepts only `value`: numeric with no tolerance, or a choice of the format's options."""
    choices = cell_format.list_choices()
    if isinstance(cell_format, Number) or choices is None:
        return NumericAnswer(value, ((value, value),), 0)
    correct_choices = cell_format.to_answer(value) if cell_format.allows_multiple else [cell_format.to_answer(value)]
    lettered_labels = {
        option.value: f"{option.value}. {option.label}"
        for option in cell_format.listed_options
        if option.label != option.value
    }
    labels = lettered_labels or {
        choice: str(cell_format.format_value(cell_format.parse_text(str(choice), "")[0], decimals))
        for choice in choices
    }
    options = tuple(ChoiceOption(str(choice), label, choice in correct_choices) for choice, label in labels.items())
    return ChoiceAnswer(options, cell_format.allows_multiple, bool(lettered_labels))


def _build_set_answer(cell: Cell, cell_format: PointSet, members: Sequence[int]) -> ChoiceAnswer:
    """Return a multiple-choice answer over the points of `cell_format`, in which `members` are correct."""
    row_id = cell.row.id if cell_format.ignores_row_point else None
    options = [
        ChoiceOption(name, name, index in members) for index, name in enumerate(cell_format.names) if name != row_id
    ]
    if cell.column.empty_if_filled or not members:  # an LMS gives no credit for an empty box
        options.append(ChoiceOption(str(NONE_LABEL), str(NONE_LABEL), not members))
    return ChoiceAnswer(tuple(options), True, False)


def format_exercise_name(number: int, title: Label, marks: float) -> str:
    """Return the name of an exercise's category or question group."""
    values = {"number": number, "title": title, "marks": format_decimal(marks, 4)}
    count = 1 if marks == 1 else 2
    return str(Plural("{number}. {title} ({marks} mark)", "{number}. {title} ({marks} marks)", count, **values))


def format_variant_name(exercise: str, number: int, variant_count: int) -> str:
    """Return a variant's name, with `number` zero-padded because an LMS sorts names as text."""
    padded_number = str(number).zfill(len(str(variant_count)))
    return str(Text("{exercise}, variant {number}", exercise=exercise, number=padded_number))


class Variant(NamedTuple):
    """A question's XML, without its name and the other parts that depend on its index in the bank."""

    fingerprint: str
    xml: bytes
    figures: dict[str, str]  # those that the XML does not hold


class Group(NamedTuple):
    """The variants of one exercise, from which the LMS samples one for each student."""

    name: str
    marks: float
    variants: list[Variant]
