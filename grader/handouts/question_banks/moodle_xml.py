"""Moodle XML: a category for each exercise, and a cloze question for each variant."""

import re
from base64 import b64encode
from collections.abc import Iterator, Sequence
from functools import lru_cache
from html import escape

from exercises.notation import format_decimal
from exercises.text import Label, Text
from grader.handouts.answer_key import FixedKey
from grader.handouts.question_banks import question
from grader.handouts.question_banks.question import Box, ChoiceAnswer, Dialect, Group, NumericAnswer, Variant
from grader.handouts.question_banks.spellings import SPELLING_RULE, list_patterns

MAX_FILE_BYTES = 2_000_000  # PHP's default limit on an upload is 2 MiB
MAX_BOXES_PER_FILE = 5_000  # Moodle stores each as a question, and a long import can time out
MAX_FORM_FIELDS = 900  # PHP silently drops fields past max_input_vars, which is 1,000 on older sites
MAX_TOTAL_WEIGHT = 50_000  # Moodle keeps a question's mark in five digits
MIN_BOX_WIDTH = 7  # so that the width of a single box does not reveal its answer
WEIGHT_TOLERANCE = 0.002  # relative to a box's weight
POINT_RULE = Text("Type numbers with a decimal point, as in 1.25. Commas, fractions and roots cannot be read here.")
_START, _END = b'<?xml version="1.0" encoding="UTF-8"?>\n<quiz>\n', b"</quiz>\n"
_OPTION_ESCAPES = {ord(character): f"&#{ord(character)};" for character in "{}~#=%\\$@"}


def build_variant(key: FixedKey, fingerprint: str, marks: float, *, figures: bool, solutions: bool) -> Variant:
    """Render `key` as a cloze question."""
    dialect = Dialect("@@PLUGINFILE@@/", _convert_html, lambda boxes: _render_fields(boxes, marks), _list_rules)
    text, _, feedback = question.build_question(key, dialect, figures=figures, solutions=solutions)
    xml = _render_text_element("questiontext", text) + _render_text_element("generalfeedback", feedback)
    return Variant(fingerprint, xml.encode(), {})


def build_files(set_id: str, title: str, groups: Sequence[Group]) -> list[bytes]:
    """Return XML files within the size limits. Each repeats its categories, so they import in any order."""
    parts: list[list[bytes]] = []
    size, box_count = MAX_FILE_BYTES, 0
    for group in groups:
        # With $course$ before it, Moodle 5 would use the course's shared bank in place of the teacher's choice.
        path = _escape_name(" / ".join(name.replace("/", "//") for name in ("top", f"{title} ({set_id})", group.name)))
        category = f'<question type="category"><category><text>{path}</text></category></question>\n'.encode()
        for number, entry in enumerate(_render_questions(group)):
            entry_size, entry_box_count = len(entry) + len(category), entry.count(b"{")  # all other braces are escaped
            if is_full := size + entry_size > MAX_FILE_BYTES or box_count + entry_box_count > MAX_BOXES_PER_FILE:
                parts.append([])
                size = box_count = 0
            size, box_count = size + entry_size, box_count + entry_box_count
            parts[-1] += [category, entry] if is_full or not number else [entry]
    return [b"".join([_START, *part, _END]) for part in parts]


def _render_questions(group: Group) -> Iterator[bytes]:
    for number, variant in enumerate(group.variants, 1):
        name = _escape_name(question.format_variant_name(group.name, number, len(group.variants)))
        yield b'<question type="cloze"><name><text>%s</text></name>%s</question>\n' % (name.encode(), variant.xml)


def _escape_name(text: str) -> str:
    """Return `text` as CDATA that Moodle displays unchanged.

    Moodle strips tags from a name and renders the rest as HTML, and its parser drops a space between two entities.
    """
    html = re.sub(r"&(?=#?\w+;)", "&amp;", text).replace("<", "&lt;").replace("]]>", "]]&gt;")
    return f"<![CDATA[{html}]]>"


def _render_text_element(tag: str, fragment: question.HtmlFragment) -> str:
    file_elements = "".join(
        f'<file name="{name}" path="/" encoding="base64">{b64encode(svg.encode()).decode()}</file>'
        for name, svg in fragment.figures.items()
    )
    # The HTML's own text has > escaped, so nothing in it ends the CDATA.
    return f'<{tag} format="html"><text><![CDATA[{fragment.html}]]></text>{file_elements}</{tag}>'


def _convert_html(html: str) -> str:
    """Escape `html`, and restore the table borders and caption size that Moodle's themes override."""
    html = html.replace('<div class="side-by-side">', '<div class="table-responsive">')
    html = re.sub("<table[^>]*>", '<table class="table table-bordered table-sm w-auto bg-white align-middle">', html)
    html = re.sub("<caption[^>]*>", '<caption style="caption-side:top;font-size:1rem;line-height:1.3">', html)
    return _escape_markup(html)


def _escape_markup(html: str) -> str:
    """Escape the characters that start a box, a file URL, a formula or an emoticon in Moodle."""
    for character in "{@$\\":
        html = html.replace(character, _OPTION_ESCAPES[ord(character)])
    return re.sub(r"\)(?<=[ynh :;-]\))", "&#41;", html)


def _list_rules(boxes: Sequence[Box]) -> Iterator[Label]:
    """Yield the instructions for entering answers into `boxes` in Moodle."""
    if numeric_answers := [box.answer for box in boxes if type(box.answer) is NumericAnswer and box.answer.decimals]:
        yield SPELLING_RULE if all(map(list_patterns, numeric_answers)) else POINT_RULE
    if any(type(box.answer) is ChoiceAnswer and box.answer.is_multiple for box in boxes):
        yield Text("Where there are boxes to tick, each right tick earns its share, and one wrong tick loses them all.")


def _render_fields(boxes: Sequence[Box], marks: float) -> list[str]:
    """Return the cloze markup of each of `boxes`, or raise UnsupportedProblemError above MAX_FORM_FIELDS."""
    answers = [
        _render_numeric_options(answer) if type(answer) is NumericAnswer else _render_choice_options(answer)
        for answer, _ in boxes
    ]
    if sum(field_count for _, field_count, _ in answers) > MAX_FORM_FIELDS:
        reason = Text("the sheet has more than {limit} answers, which Moodle may lose", limit=MAX_FORM_FIELDS)
        raise question.UnsupportedProblemError(reason)
    weights = _compute_integer_weights(frozenset(weight for _, weight in boxes), marks)
    # A box is as wide as its longest option, so all get the same long incorrect option.
    padding_option = "~" + "9" * max(MIN_BOX_WIDTH, 1 + max(width for _, _, width in answers))
    return [
        f"{{{weights[box.weight]}:{options}{padding_option if width else ''}}}"
        for box, (options, _, width) in zip(boxes, answers, strict=True)
    ]


@lru_cache(maxsize=64)
def _compute_integer_weights(weights: frozenset[float], marks: float) -> dict[float, int]:
    """Scale `weights` to integers: by `marks` if that is exact, or else by the smallest factor within tolerance."""
    for total in (marks or 1, *range(1, MAX_TOTAL_WEIGHT)):
        tolerance = 1e-9 if total == marks else WEIGHT_TOLERANCE
        if all(abs(round(weight * total) - weight * total) <= tolerance * weight * total for weight in weights):
            break
    return {weight: round(weight * total) for weight in weights}


@lru_cache(maxsize=1 << 14)
def _render_numeric_options(answer: NumericAnswer) -> tuple[str, int, int]:
    """Return the box's options, the number of form fields that they take, and the length of the longest.

    A decimal gets a short-answer box where possible. A numerical box reads `3,67` as 367 and `11/3` as 11, and
    listing those values in it would give credit to 367 and 11.
    """
    if answer.decimals and (patterns := list_patterns(answer)):
        return "SA:" + "~".join(f"={pattern}" for pattern in patterns), 1, max(map(len, patterns))
    decimal_places = answer.decimals + 4
    options = [
        (format_decimal((low + high) / 2, decimal_places), format_decimal((high - low) / 2, decimal_places))
        for low, high in answer.spans
    ]
    displayed_value = format_decimal(answer.value, answer.decimals)
    if options[0][0] != displayed_value:  # Moodle displays the first as the correct answer
        options.insert(0, (displayed_value, "0"))
    markup = "~".join(f"={value}:{tolerance}" for value, tolerance in options)
    return f"NM:{markup}", 1, max(len(value) for value, _ in options)


@lru_cache(maxsize=1 << 10)
def _render_choice_options(answer: ChoiceAnswer) -> tuple[str, int, int]:
    """Return the box's options, the number of form fields that a correct answer takes, and a text width of 0."""
    penalty = "%-100%" if answer.is_multiple else ""
    options = [("=" if is_correct else penalty) + _escape_option(label) for _, label, is_correct in answer.options]
    if len(options) < 2:  # Moodle requires two
        options.append(f"{penalty}–")
    box_type = ("MR" if answer.is_lettered else "MRH") if answer.is_multiple else "MCV" if answer.is_lettered else "MC"
    return f"{box_type}:{'~'.join(options)}", sum(option.is_correct for option in answer.options), 0


def _escape_option(label: str) -> str:
    """Escape `label` twice, because Moodle decodes entities on import and renders the result as HTML."""
    html = _escape_markup(escape(label, quote=False))
    return html.replace("&", "&amp;").translate(_OPTION_ESCAPES)
