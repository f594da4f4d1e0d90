"""Fitting blocks to a page: column widths, splitting large tables, and arranging items side by side.

Sizes are in points, and are upper estimates. Text that is wider still wraps in its cell.
"""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache, partial
from typing import NamedTuple

from exercises.figures.canvas import Figure, estimate_text_width
from grader.handouts.documents import blocks

type RowItem = blocks.TableBlock | Figure

GAP = 10  # between items that are side by side
MAX_ITEM_HEIGHT = 430  # so that a table or figure fits on a page under its headings
TABLE_PART_HEIGHT = 250  # of each part of a table that is taller than MAX_ITEM_HEIGHT
_WORD = re.compile(r"[!-\u0dff\u2000-\u2bff]+")  # Thai and Chinese break without spaces, and are in no word
_CJK_CHARACTER = re.compile("[\u2e80-\u9fff]")


class Style(NamedTuple):
    """The type size and spacing of one part. page.typ reads these fields by name."""

    size: float  # font size
    side: float  # horizontal cell padding; `above` is the vertical padding
    above: float
    widest: float  # the column width above which text wraps
    figure_scale: float  # points per pixel


SPACIOUS = Style(9.5, 5, 7, 230, 0.75)  # a row is over 7 mm high, for handwriting
PLAIN = Style(9, 5, 4, 230, 0.62)
COMPACT = Style(7.5, 2.5, 2.2, 150, 0.62)


def fit_blocks(document_blocks: Iterable[blocks.Block], width: float, style: Style) -> list[blocks.Block]:
    """Return `document_blocks` with each SideBySide split to fit `width`, and each Working's column count set."""
    fitted: list[blocks.Block] = []
    for block in document_blocks:
        if isinstance(block, blocks.SideBySide):
            fitted += [block._replace(items=items) for items in _wrap_items(block.items, width, style)]
        elif isinstance(block, blocks.Working):
            longest = max(_estimate_print_width(f"{position}  {text}", PLAIN.size) for position, text in block.lines)
            fitted.append(block._replace(columns=max(1, min(3, int(width // (longest + GAP))))))
        else:
            fitted.append(block)
    return fitted


def compute_figure_width(figure: Figure, max_width: float, style: Style) -> float:
    """Return the printed width of `figure`, scaled down to fit `max_width` and MAX_ITEM_HEIGHT."""
    return figure.width * min(style.figure_scale, max_width / figure.width, MAX_ITEM_HEIGHT / figure.height)


def _wrap_items(items: Sequence[RowItem], width: float, style: Style) -> Iterator[list[RowItem]]:
    """Yield `items` in rows that fit `width`, splitting large tables."""
    row_items: list[RowItem] = []
    remaining_width = width
    for original in items:
        for item in _split_table(original, width, style) if isinstance(original, blocks.TableBlock) else [original]:
            item_width = compute_figure_width(item, width, style) if isinstance(item, Figure) else sum(item.widths)
            if row_items and item_width > remaining_width:
                yield row_items
                row_items, remaining_width = [], width
            row_items.append(item)
            remaining_width -= item_width + GAP
    if row_items:
        yield row_items


def _split_table(table: blocks.TableBlock, width: float, style: Style) -> Iterator[blocks.TableBlock]:
    """Yield the parts of `table` that fit a page. Each repeats the title and the headings."""
    contents = [set(column) for column in zip(*table.rows, strict=True)]
    # Text wraps only if it must.
    for max_column_width in (width if style is not COMPACT else style.widest, style.widest):
        limited_style = style._replace(widest=max_column_width)
        heading_contents = zip(table.headings, contents, strict=True)
        widths = [_compute_column_width(heading, column, limited_style) for heading, column in heading_contents]
        if sum(widths) <= width:
            break
    else:
        widths[0] = min(widths[0], width / 2)
    for columns in _split_into_ranges(widths[1:], width - widths[0]):
        column_indices = [0, *(column + 1 for column in columns)]
        headings = [table.headings[index] for index in column_indices]
        title_width = 1.08 * _estimate_print_width(table.title, style.size)
        part_widths = _adjust_widths([widths[index] for index in column_indices], title_width, width, style)
        rows = [[row[index] for index in column_indices] for row in table.rows]
        if len(column_indices) < len(widths):  # a part of a triangular matrix has empty rows
            rows = [row for row in rows if any(content != "" for content in row[1:])]
        one_line = all(
            _is_one_line(content, width, style)
            for index, width in zip(column_indices, part_widths, strict=True)
            for content in contents[index]
        )
        count_lines = partial(_count_lines, style=style)
        lines = [1 if one_line else max(map(count_lines, row, part_widths, strict=True)) for row in rows]
        heights = [(1.35 * count - 0.6) * style.size + 2 * style.above for count in lines]
        max_height = MAX_ITEM_HEIGHT if sum(heights) <= MAX_ITEM_HEIGHT else TABLE_PART_HEIGHT
        for row_range in _split_into_ranges(heights, max_height):
            part_rows = rows[row_range.start : row_range.stop]
            yield blocks.TableBlock(table.title, headings, part_rows, part_widths, one_line)


def _adjust_widths(widths: list[float], title_width: float, max_width: float, style: Style) -> list[float]:
    """Widen all columns to fit the title, or narrow the widest to fit `max_width`."""
    total = sum(widths)
    extra_width = max(min(title_width, style.widest) - total, 0) / len(widths)
    adjusted = [width + extra_width for width in widths]
    adjusted[widths.index(max(widths))] -= max(total - max_width, 0)
    return [math.floor(10 * width) / 10 for width in adjusted]


def _split_into_ranges(sizes: Sequence[float], capacity: float) -> list[range]:
    """Return index ranges of similar total size, each within `capacity`. An oversized item is alone."""
    total = sum(sizes)
    target_size = total / math.ceil(total / capacity) if total else 0
    starts, used = [0], 0.0
    for index, size in enumerate(sizes):
        if used and (used + size > capacity or used >= target_size):
            starts.append(index)
            used = 0
        used += size
    return [range(start, stop) for start, stop in zip(starts, [*starts[1:], len(sizes)], strict=True) if sizes]


def _compute_column_width(heading: blocks.ColumnHeading, contents: Iterable[blocks.Content], style: Style) -> float:
    """Return the width for `contents` and a `heading` of up to two lines."""
    two_lines = max(0.6 * _estimate_print_width(heading.label, style.size), 5 * style.size)
    label = _compute_wrapped_width(heading.label, style.size, min(two_lines, style.widest))
    note = _compute_wrapped_width(heading.note, style.size, 7 * style.size)
    return max(label, note, *(_compute_content_width(content, style) for content in contents)) + 2 * style.side


@lru_cache(maxsize=4096)
def _compute_content_width(content: blocks.Content, style: Style) -> float:
    if isinstance(content, blocks.Blank):
        return content.width
    return max(_compute_wrapped_width(line, style.size, style.widest) for line in _split_lines(content))


@lru_cache(maxsize=4096)
def _is_one_line(content: blocks.Content, width: float, style: Style) -> bool:
    """Return whether `content` certainly fits on one line of `width`. Options and unused cells never count."""
    return content != "" and not isinstance(content, blocks.Options) and _count_lines(content, width, style) == 1


def _count_lines(content: blocks.Content, width: float, style: Style) -> float:
    """Estimate the height of `content`, in lines of text, in a column of `width`."""
    if isinstance(content, blocks.Blank):
        return 2 * content.lines - 1
    line_width = width - 2 * style.side + 1
    return sum(_estimate_print_width(line, style.size) // line_width + 1 for line in _split_lines(content))


def _split_lines(content: blocks.Content) -> Sequence[str]:
    """Return the lines of `content` before wrapping, for measurement. Options are padded for their boxes."""
    if isinstance(content, blocks.Options):
        padded = [f"MM{label}" for label in content.labels]  # as wide as a box and the gaps round it
        return padded if content.stacked else ["  ".join(padded)]
    return blocks.get_content_text(content).split("\n")


@lru_cache(maxsize=4096)
def _compute_wrapped_width(text: str, size: float, max_width: float) -> float:
    """Return the width of `text` wrapped at `max_width`, or of its longest word if that is wider."""
    word_widths = (_estimate_print_width(word, size) for word in _WORD.findall(text))
    return max(min(_estimate_print_width(text, size), max_width), *word_widths, 0)


@lru_cache(maxsize=4096)
def _estimate_print_width(text: str, size: float) -> float:
    """Estimate the printed width of `text`. Print fonts are narrower than the browser estimate, except CJK."""
    return estimate_text_width(text, size * (1.02 if _CJK_CHARACTER.search(text) else 0.95))
