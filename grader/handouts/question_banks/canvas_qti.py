"""A QTI 1.2 package for Canvas: one quiz, with a question group for each exercise.

Canvas samples each group independently, so a sheet must be one question. The only question type with several input
boxes compares text, so each box lists every spelling of every correct answer.
"""

import hashlib
import re
from collections.abc import Iterator, Sequence
from html import escape
from io import BytesIO
from itertools import permutations
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from exercises.notation import format_decimal
from exercises.text import Label, Text
from grader.handouts.answer_key import FixedKey
from grader.handouts.question_banks import question
from grader.handouts.question_banks.question import Box, ChoiceAnswer, Dialect, Group, NumericAnswer, Variant
from grader.handouts.question_banks.spellings import SPELLING_RULE, list_spellings

MAX_TEXT_LENGTH = 15_000  # Canvas discards text over 16,384 characters, counted after it rewrites links
MAX_FEEDBACK_LENGTH = 4_600  # Canvas's editor rejects over 5,120 characters, after rewriting the HTML and its links
MAX_PERMUTED_SET_SIZE = 3  # a larger set has too many orders to list
_XML_DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>\n'


def build_variant(key: FixedKey, fingerprint: str, marks: float, *, figures: bool, solutions: bool) -> Variant:
    """Render `key` as a question with multiple blanks."""
    dialect = Dialect("%24IMS-CC-FILEBASE%24/images/", _escape_markup, _render_fields, _list_rules, MAX_FEEDBACK_LENGTH)
    text, boxes, feedback = question.build_question(key, dialect, figures=figures, solutions=solutions)
    if len(text.html) > MAX_TEXT_LENGTH:
        reason = Text("the sheet is too long for a Canvas question; ask for fewer steps or points")
        raise question.UnsupportedProblemError(reason)
    weighted_boxes = [(number, box) for number, box in enumerate(boxes, 1) if box.weight]
    xml = [
        "<itemmetadata><qtimetadata>",
        _render_metadata("question_type", "fill_in_multiple_blanks_question"),
        _render_metadata("points_possible", format_decimal(marks, 4)),
        f"</qtimetadata></itemmetadata><presentation>{_render_material(text.html)}",
        *(_render_response(number, box.answer) for number, box in weighted_boxes),
        "</presentation><resprocessing><outcomes>",
        '<decvar maxvalue="100" minvalue="0" varname="SCORE" vartype="Decimal"/></outcomes>',
    ]
    if feedback.html:
        xml.append('<respcondition continue="Yes"><conditionvar><other/></conditionvar>')
        xml.append('<displayfeedback feedbacktype="Response" linkrefid="general_fb"/></respcondition>')
    xml += [
        f'<respcondition><conditionvar><varequal respident="response_box{number}">{number * 10**5}</varequal>'
        f'</conditionvar><setvar varname="SCORE" action="Add">{100 / len(weighted_boxes):.2f}</setvar></respcondition>'
        for number, _ in weighted_boxes
    ]
    xml.append("</resprocessing>")
    if feedback.html:
        material = _render_material(feedback.html)
        xml.append(f'<itemfeedback ident="general_fb"><flow_mat>{material}</flow_mat></itemfeedback>')
    return Variant(fingerprint, "".join(xml).encode(), text.figures | feedback.figures)


def build_files(set_id: str, title: str, groups: Sequence[Group]) -> list[bytes]:
    """Return a list with one zip file, since Canvas cannot import a quiz in parts."""
    variants = [variant for group in groups for variant in group.variants]
    # Canvas overwrites whatever it has imported before under the same identifier.
    content_id = " ".join([set_id, *(variant.fingerprint for variant in variants)])
    quiz_id = "q" + hashlib.sha256(content_id.encode()).hexdigest()[:24]
    figures = {f"images/{name}": svg.encode() for variant in variants for name, svg in variant.figures.items()}
    entries = {
        "imsmanifest.xml": _render_manifest(quiz_id, list(figures)),
        f"{quiz_id}/{quiz_id}.xml": _render_quiz(quiz_id, title, groups),
    }
    package = BytesIO()
    with ZipFile(package, "w") as archive:
        for path, content in (entries | figures).items():
            archive.writestr(ZipInfo(path), content, ZIP_DEFLATED)  # undated, so a seed gives the same bytes again
    return [package.getvalue()]


def _render_manifest(quiz_id: str, figures: Sequence[str]) -> bytes:
    images = "".join(
        f'<resource identifier="{quiz_id}_f{number}" type="webcontent" href="{path}"><file href="{path}"/></resource>\n'
        for number, path in enumerate(figures, 1)
    )
    return (
        f'{_XML_DECLARATION}<manifest identifier="{quiz_id}_manifest" xmlns="http://www.imsglobal.org/xsd/imsccv1p1/imscp_v1p1">\n'
        "<metadata><schema>IMS Content</schema><schemaversion>1.1.3</schemaversion></metadata><organizations/>\n"
        f'<resources><resource identifier="{quiz_id}" type="imsqti_xmlv1p2">'
        f'<file href="{quiz_id}/{quiz_id}.xml"/></resource>\n'
        f"{images}</resources></manifest>\n"
    ).encode()


def _render_quiz(quiz_id: str, title: str, groups: Sequence[Group]) -> bytes:
    xml = [
        f'{_XML_DECLARATION}<questestinterop xmlns="http://www.imsglobal.org/xsd/ims_qtiasiv1p2">\n'
        f'<assessment ident="{quiz_id}" title="{escape(title)}"><section ident="root_section">\n'.encode()
    ]
    for group_number, group in enumerate(groups, 1):
        xml.append(
            f'<section ident="{quiz_id}_{group_number}" title="{escape(group.name)}"><selection_ordering><selection>'
            "<selection_number>1</selection_number><selection_extension>"
            f"<points_per_item>{format_decimal(group.marks, 4)}</points_per_item>"
            "</selection_extension></selection></selection_ordering>\n".encode()
        )
        for number, variant in enumerate(group.variants, 1):
            name = escape(question.format_variant_name(group.name, number, len(group.variants)))
            start_tag = f'<item ident="{quiz_id}_{group_number}_{number}" title="{name}">'
            xml += [start_tag.encode(), variant.xml, b"</item>\n"]
        xml.append(b"</section>\n")
    return b"".join([*xml, b"</section></assessment></questestinterop>\n"])


def _render_metadata(label: str, entry: str) -> str:
    return f"<qtimetadatafield><fieldlabel>{label}</fieldlabel><fieldentry>{entry}</fieldentry></qtimetadatafield>"


def _render_material(html: str) -> str:
    """Return `html` escaped inside a QTI <material> element."""
    return f'<material><mattext texttype="text/html">{escape(f"<div>{html}</div>", quote=False)}</mattext></material>'


def _escape_markup(html: str) -> str:
    """Insert a word joiner in text that resembles a box. Entities would not work, since Canvas decodes them first."""
    return re.sub(r"\[(?=box\d)", "[\N{WORD JOINER}", html)


def _list_rules(boxes: Sequence[Box]) -> Iterator[Label]:
    """Yield the instructions for typing answers into `boxes` in Canvas."""
    choice_answers = [box.answer for box in boxes if type(box.answer) is ChoiceAnswer]
    if any(answer.is_lettered for answer in choice_answers):
        yield Text("Where options are listed, type the letter of your choice.")
    multiple_answers = [answer for answer in choice_answers if answer.is_multiple]
    if any(option.label == str(question.NONE_LABEL) for answer in multiple_answers for option in answer.options):
        yield Text("Where there is no name to give, type: {none}", none=question.NONE_LABEL)
    if multiple_answers:
        yield Text("Type several names or letters in the order in which they are given, with commas between them.")
    if any(box.answer.decimals for box in boxes if type(box.answer) is NumericAnswer):
        yield SPELLING_RULE
        yield Text("Canvas compares what you type as text, so give no more decimal places than are asked for.")


def _render_fields(boxes: Sequence[Box]) -> list[str]:
    """Return each box's markup. Canvas weights all boxes equally, so a cell of weight 0 gets no input."""
    return [
        _render_prompt(box.answer) + (f"[box{number}]" if box.weight else "") for number, box in enumerate(boxes, 1)
    ]


def _render_prompt(answer: NumericAnswer | ChoiceAnswer) -> str:
    """Return the HTML that lists the options of `answer` above its box, or "" if they need no list."""
    if isinstance(answer, NumericAnswer):
        return ""
    if answer.is_lettered:
        return _escape_markup("".join(f"{escape(option.label)}<br>" for option in answer.options))
    if answer.is_multiple or all(option.label.isdigit() for option in answer.options):
        return ""
    return _escape_markup(f"<small>{escape(' / '.join(option.label for option in answer.options))}</small><br>")


def _render_response(number: int, answer: NumericAnswer | ChoiceAnswer) -> str:
    """Return the QTI <response_lid> element that lists every accepted spelling of `answer` for box `number`."""
    spellings = list_spellings(answer) if isinstance(answer, NumericAnswer) else _list_choice_spellings(answer)
    labels = "".join(
        f'<response_label ident="{ident}"><material><mattext texttype="text/plain">{escape(text)}</mattext>'
        "</material></response_label>"
        for ident, text in enumerate(spellings, number * 10**5)
    )
    return (
        f'<response_lid ident="response_box{number}"><material><mattext>box{number}</mattext></material>'
        f"<render_choice>{labels}</render_choice></response_lid>"
    )


def _list_choice_spellings(answer: ChoiceAnswer) -> list[str]:
    correct_options = [option for option in answer.options if option.is_correct]
    if not answer.is_multiple:
        code, label, _ = correct_options[0]
        return [code] if answer.is_lettered or label == code else [label, code]
    names = [option.code for option in correct_options]
    orders = permutations(names) if len(names) <= MAX_PERMUTED_SET_SIZE else [names]
    spellings = [separator.join(order) for order in orders for separator in (", ", ",", " ")]
    return list(dict.fromkeys([*spellings, "".join(names) if answer.is_lettered else f"{{{spellings[0]}}}"]))
