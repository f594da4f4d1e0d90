"""Parsers and graders that model Moodle and Canvas. They share no code with the exporter."""

import base64
import html
import re
from io import BytesIO
from typing import NamedTuple
from urllib.parse import unquote
from xml.etree import ElementTree
from zipfile import ZipFile

QTI = {"": "http://www.imsglobal.org/xsd/ims_qtiasiv1p2"}
BOX_TYPES = {"NUMERICAL": "NM", "MULTICHOICE": "MC", "MULTIRESPONSE": "MR", "SHORTANSWER": "SA"}
BLANK = re.compile(r"\{(\d*):(NUMERICAL|NM|MULTICHOICE|MC[VH]?S?|MULTIRESPONSE|MRH?|SHORTANSWER|SAC?):(.*?)(?<!\\)\}")
NUMBER = r"-?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?"


def extract_text(markup):
    """Return the text that a browser displays for `markup`."""
    return html.unescape(re.sub("<[^>]*>", "", markup))


class ClozeBlank(NamedTuple):
    weight: int
    box_type: str
    options: list[tuple[float, str]]  # credit and text

    @property
    def correct_answer(self):
        """The answer that Moodle displays as correct."""
        texts = [text for credit, text in self.options if credit > 0]
        return {"NM": texts[0].partition(":")[0], "MR": texts}.get(self.box_type, texts[0])

    def grade_answer(self, answer):
        if self.box_type == "MR":
            total = sum(credit for credit, _ in self.options if credit > 0)
            return max(0, sum(c / total if c > 0 else c for c, text in self.options if text in answer))
        return next((credit for credit, text in self.options if self._matches_option(answer.strip(), text)), 0)

    def _matches_option(self, answer, option):
        if self.box_type == "SA":
            return re.fullmatch(".*".join(map(re.escape, option.split("*"))), answer, re.IGNORECASE)
        if self.box_type != "NM":
            return option == answer
        # An English site drops commas, and reads whatever follows the number as a unit, which it ignores.
        number, (value, _, tolerance) = re.match(NUMBER, answer.replace(",", "")), option.partition(":")
        return number and abs(float(number[0]) - float(value)) <= float(tolerance or 0) + 1e-12


class CanvasBlank(NamedTuple):
    spellings: list[str]
    weight: int = 1

    @property
    def correct_answer(self):
        return self.spellings[0]

    def grade_answer(self, answer):
        return float(answer.strip().lower() in [spelling.strip().lower() for spelling in self.spellings])


class Question(NamedTuple):
    group: tuple[str, ...]
    name: str
    text: str
    blanks: list
    feedback: str
    figures: list[bytes]
    marks: float


def read_moodle(content):
    root, questions, category = ElementTree.fromstring(content), [], None
    assert root.tag == "quiz"
    for entry in root:
        if entry.get("type") == "category":
            top, *path = map(str.strip, re.split("(?<!/)/(?!/)", entry.findtext("category/text")))
            assert top == "top"
            category = tuple(extract_text(name.replace("//", "/")) for name in path)
            continue
        assert entry.get("type") == "cloze" and category
        text, feedback = entry.findtext("questiontext/text"), entry.findtext("generalfeedback/text")
        blanks = [_parse_cloze_blank(*match) for match in BLANK.findall(text)]
        text = BLANK.sub("", text)
        assert blanks and not re.search(r"\{#\d|\{[\d.]*:", text)
        figures = [
            base64.b64decode(entry.find(f"{field}/file[@name='{name}'][@path='/'][@encoding='base64']").text)
            for field in ("questiontext", "generalfeedback")
            for name in re.findall('src="(?:@@PLUGINFILE@@/)?([^"]*)"', entry.findtext(f"{field}/text"))
        ]
        assert (text + feedback).count('src="@@PLUGINFILE@@/') == len(figures)
        name, marks = extract_text(entry.findtext("name/text")), sum(blank.weight for blank in blanks)
        questions.append(Question(category, name, text, blanks, feedback, figures, marks))
    return questions


def _parse_cloze_blank(weight, box_type, body):
    box_type, options = BOX_TYPES.get(box_type, box_type[:2]), []
    for option in body.split("~"):
        assert not option.endswith(("\\", "&", "&amp;"))
        credit_prefix, percent, text = re.fullmatch(r"(=|%(-?\d+)%|)(.+?)(?:(?<![\\&])#.*)?", option).groups()
        credit = 1.0 if credit_prefix == "=" else int(percent or 0) / 100
        if box_type == "NM":
            assert re.fullmatch(f"{NUMBER}(:{NUMBER})?", text)
        options.append((credit, text if box_type == "NM" else extract_text(html.unescape(text))))
    assert any(credit == 1 for credit, _ in options)
    assert box_type not in ("MC", "MR") or len(options) >= 2
    return ClozeBlank(int(weight or 1), box_type, options)


def read_qti(content):
    package = ZipFile(BytesIO(content))
    resources = ElementTree.fromstring(package.read("imsmanifest.xml")).findall(".//{*}resource")
    resource_types = {resource.find("{*}file").get("href"): resource.get("type") for resource in resources}
    assert {"imsmanifest.xml", *resource_types} == set(package.namelist())
    (path,) = (path for path, box_type in resource_types.items() if box_type == "imsqti_xmlv1p2")
    root, questions = ElementTree.fromstring(package.read(path)), []
    assert root.tag == f"{{{QTI['']}}}questestinterop"
    idents = [element.get("ident") for element in root.iter() if element.tag.endswith(("}item", "}section"))]
    assert len(set(idents)) == len(idents)
    for group in root.iterfind("assessment/section/section", QTI):
        assert group.findtext("selection_ordering/selection/selection_number", namespaces=QTI) == "1"
        marks = float(group.findtext(".//selection_extension/points_per_item", namespaces=QTI))
        titles = root.find("assessment", QTI).get("title"), group.get("title")
        for item in group.iterfind("item", QTI):
            fields = {label.text: entry.text for label, entry in item.iterfind(".//qtimetadatafield", QTI)}
            assert fields["question_type"] == "fill_in_multiple_blanks_question"
            assert float(fields["points_possible"]) == marks
            text = item.findtext("presentation/material/mattext[@texttype='text/html']", namespaces=QTI)
            feedback = item.findtext("itemfeedback[@ident='general_fb']//mattext", "", QTI)
            assert len(text) <= 16_384
            assert len(feedback) <= 5_120  # a longer one imports, but the editor cannot save the question
            sources = re.findall('src="([^"]*)"', text + feedback)
            images = [unquote(source).removeprefix("$IMS-CC-FILEBASE$/") for source in sources]
            assert all(resource_types[image] == "webcontent" for image in images)
            figures = list(map(package.read, images))
            questions.append(
                Question(titles, item.get("title"), text, _parse_canvas_blanks(item, text), feedback, figures, marks)
            )
    return questions


def _parse_canvas_blanks(item, text):
    scored = {element.get("respident"): element.text for element in item.iterfind(".//varequal", QTI)}
    blanks, plain = {}, extract_text(text)
    for response in item.iterfind("presentation/response_lid", QTI):
        marker = f"[{response.get('ident').removeprefix('response_')}]"
        labels = {
            element.get("ident"): "".join(element.itertext()) for element in response.iterfind(".//response_label", QTI)
        }
        assert plain.count(marker) == 1 and scored[response.get("ident")] in labels
        blanks[plain.index(marker)] = CanvasBlank(list(labels.values()))
    return [blank for _, blank in sorted(blanks.items())]


READERS = {"moodle": read_moodle, "qti": read_qti}
