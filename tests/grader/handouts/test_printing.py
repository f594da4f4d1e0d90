"""Printed papers, keys and solutions, read back with poppler and with Python's HTML parser."""

import re
import subprocess
from html.parser import HTMLParser
from pathlib import Path

import numpy as np
import pytest
import typst

from exercises.catalogue import all_kinds, read_problem, solve
from exercises.errors import InputError
from exercises.generation import generate
from exercises.languages import use_locale
from grader.handouts.documents import export, pdf_renderer
from grader.handouts.documents.export import PrintOptions, render_files
from grader.handouts.papers.models import Paper, PaperBatch, Question
from tests.grader.handouts import poppler

ALL_PARTS = ("papers", "key", "solutions")
AWKWARD = 'Ann #$*<&}~ "_b_" #panic() <i>'
# By hand: A and B join c1, which moves to (0.5, 1.5). C and D join c2, which moves to (8.5, 7.5).
KMEANS = {
    "kind": "kmeans",
    "points": {"A": [0, 1], "B": [1, 2], "C": [8, 8], "D": [9, 7]},
    "centroids": [[0, 0], [9, 9]],
    "metric": "manhattan",
    "rounds": 2,
}


def build_batch(*problems, name="Ann Lee", title="Midterm", count=1):
    questions = [Question(read_problem(p) if isinstance(p, dict) else p, 10) for p in problems]
    return PaperBatch(
        "m", title, "CS 402", [Paper(f"K7Q{index}", f"650{index}", name, questions) for index in range(count)]
    )


def render_batch(batch, *parts, **options):
    files = render_files(batch, PrintOptions(parts=parts or ("papers",), **options), lambda _: None)
    return [file.content for file in files]


def read_pdf_text(file):
    return "\n".join(poppler.read_pages(file))


def render_key_text(problem):
    return " ".join(read_pdf_text(*render_batch(build_batch(problem), "key")).split())


class Page(HTMLParser):
    def __init__(self, file):
        super().__init__()
        self.tags, self.attributes, self.text = set(), set(), ""
        self.feed(file.decode())

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes.update(name for name, _ in attributes)

    def handle_data(self, data):
        self.text += data + " "


@pytest.fixture(scope="module")
def every_kind():
    return build_batch(*(generate(kind.name, 1, preset="hard") for kind in all_kinds()))


@pytest.mark.parametrize("part", ALL_PARTS)
def test_every_kind_prints_with_nothing_clipped_or_overlapping(every_kind, part):
    [file] = render_batch(every_kind, part)
    assert poppler.find_misplaced_words(file) == []
    full_text = read_pdf_text(file)
    for number, kind in enumerate(all_kinds(), 1):
        assert f"{number}. {kind.title} 10 marks" in full_text
    assert all("Variant K7Q0" in page for page in poppler.read_pages(file))
    assert not re.search(r"\b(click|tap|typed?) (in|on|the|it)\b", full_text)


def test_every_kind_is_one_web_page_that_loads_nothing(every_kind):
    for page in map(Page, render_batch(every_kind, *ALL_PARTS, format="html")):
        assert not page.tags & {"script", "link", "img"}
        assert not page.attributes & {"src", "href"}
        assert "url(" not in page.text
        assert all(str(kind.title) in page.text for kind in all_kinds())


@pytest.mark.parametrize("file_each", [False, True])
def test_large_data_is_cut_into_pieces_that_keep_their_headings(file_each):
    positions = np.random.default_rng(1).random((30, 6)).round(3) * 900
    points = {f"WWMM_a_long_name_{index}": position.round(1).tolist() for index, position in enumerate(positions)}
    [file] = render_batch(build_batch({"kind": "distances", "points": points}), page="letter", file_each=file_each)
    assert poppler.find_misplaced_words(file, 612, 792) == []
    assert "612 x 792" in poppler.run_tool("pdfinfo", file, "-")
    with_rows = [page for page in poppler.read_pages(file) if "WWMM" in page]
    assert len(with_rows) > 5
    assert all(
        page.index("Distances") < page.index("WWMM") and page.count("Distances") == page.count("Point")
        for page in with_rows
    )
    assert read_pdf_text(file).count("WWMM_a_long_name_29") > 10  # the last row has a cell in every piece


def test_each_paper_begins_a_sheet_and_numbers_its_own_pages(monkeypatch):
    monkeypatch.setattr(export, "PAPERS_PER_CHUNK", 2)
    one_page, three_pages = (
        build_batch(generate("distances", 1, preset="hard")),
        build_batch(KMEANS, generate("distances", 1)),
    )
    papers = [(one_page, three_pages)[index % 2].papers[0]._replace(code=f"V{index}") for index in range(5)]
    reported = []
    [file] = render_files(one_page._replace(papers=papers), PrintOptions(parts=("papers",)), reported.append)
    pages = poppler.read_pages(file.content)
    results = [re.search(r"Variant (\w+).*Page (\d+) of (\d+)", page, re.S).groups() for page in pages]
    assert results == [
        (f"V{index}", str(page), str(length))
        for index, length in enumerate([2, 4, 2, 4, 2])
        for page in range(1, length + 1)
    ]
    assert all("CS 402" in page and "Ann Lee" in page and "6500" in page for page in pages)
    assert sum(reported) == 5


def test_a_file_each_holds_one_student_and_the_key_holds_all():
    files = list(render_files(build_batch(KMEANS, count=2), PrintOptions(file_each=True), lambda _: None))
    assert [(file.part, file.paper and file.paper.code) for file in files] == [
        ("papers", "K7Q0"),
        ("papers", "K7Q1"),
        ("key", None),
    ]
    assert [re.findall(r"650\d", poppler.read_pages(file.content)[0]) for file in files] == [
        ["6500"],
        ["6501"],
        ["6500", "6501"],
    ]
    assert re.search(r"Tagged: +yes", poppler.run_tool("pdfinfo", files[0].content, "-"))


def test_the_same_edition_gives_the_same_bytes():
    assert render_batch(build_batch(KMEANS), *ALL_PARTS) == render_batch(build_batch(KMEANS), *ALL_PARTS)


@pytest.mark.parametrize("file_each", [False, True])
def test_only_the_key_and_the_solution_hold_answers(file_each):
    by_size = render_batch(build_batch(KMEANS), *ALL_PARTS, file_each=file_each)
    [paper] = [file for file in by_size if "Room for working" in read_pdf_text(file)]
    for file in by_size:
        assert bool(re.search(r"c2 8\.5 7\.5", read_pdf_text(file))) == (file is not paper)
    assert not re.search(r"[87]\.5", read_pdf_text(paper) + poppler.run_tool("pdfinfo", paper, "-struct-text", "-"))
    [page] = render_batch(build_batch(KMEANS), format="html", file_each=file_each)
    assert not re.search(r"[87]\.5(?!pt)", Page(page).text)


def test_papers_are_made_without_solving(every_kind, monkeypatch):
    monkeypatch.setattr("exercises.solution.SolvingSheet.run_step", None)
    render_batch(every_kind, format="html")
    with pytest.raises(TypeError):
        solve(every_kind.papers[0].questions[0].problem)


def test_steps_that_are_not_asked_are_on_neither_paper_nor_key():
    for file in render_batch(build_batch(KMEANS | {"ask": ["clusters1", "centroids1"]}), "papers", "key"):
        assert "Centroids after round 1" in read_pdf_text(file)
        assert "Round 2" not in read_pdf_text(file)
        assert "Distance to" not in read_pdf_text(file)
    assert "Clusters (5.45), Centroids (4.55)" in read_pdf_text(file)


def test_a_quiz_lists_its_options_and_keeps_its_reasons_back():
    problem = generate("concepts", 1)
    paper = "".join(Page(*render_batch(build_batch(problem), format="html")).text.split())
    in_pdf = "".join(poppler.run_tool("pdftotext", *render_batch(build_batch(problem)), "-raw", "-", "-").split())
    options = [option for question in problem.questions for option in question.options]
    assert len(options) > 20
    for option in options:
        for results in (paper, in_pdf):
            assert "".join(str(option.text).split()) in results
            assert "".join(str(option.reason).split()) not in results


def test_the_key_gives_each_side_of_a_tie():
    assert "*" not in render_key_text(KMEANS)
    tied = KMEANS | {"points": KMEANS["points"] | {"E": [4, 5]}}
    assert "Round 1 · E · Cluster: each of these is right: 1; 2." in render_key_text(tied)
    assert "later answers may rightly differ" in render_key_text(tied)
    assert "a tie in a step that the paper does not ask for" in render_key_text(tied | {"ask": ["centroids1"]})


def test_the_key_warns_of_a_choice_that_rounding_can_sway():
    close = {"kind": "kmeans", "points": {"A": [0], "B": [5.001], "C": [10]}, "centroids": [[0], [10]], "rounds": 1}
    assert "rounding can sway" in render_key_text(close)


def test_the_key_tells_of_free_numbers_ranges_and_either_half():
    points = {"A": [0], "B": [1], "C": [3], "D": [13]}
    assert "any value from 2 up to, but not including, 10" in render_key_text(
        {"kind": "k-distance", "points": points, "k": 1}
    )
    assert "numbered in any way" in render_key_text({"kind": "dbscan", "points": points, "eps": 1, "min_pts": 2})
    bisecting = {
        "kind": "bisecting",
        "decimals": 2,
        "metric": "euclidean",
        "points": {
            "A1": [5, 3],
            "A2": [8, 6],
            "A3": [9, 4],
            "A4": [3, 7],
            "A5": [2, 1],
            "A6": [6, 5],
            "A7": [1, 10],
            "A8": [10, 8],
        },
        "k": 3,
        "split": "largest-sse",
        "trials": ["x", "y"],
        "rounds": 1,
    }
    assert re.search(r"half A: each of these is right: \{.*?\}; \{", render_key_text(bisecting))


def test_names_and_titles_print_as_typed():
    problem = KMEANS | {"points": {"#$*<&~": [0, 1], "B": [1, 2], "C": [8, 8]}}
    awkward = build_batch(problem, name=AWKWARD, title=AWKWARD)
    pages = [Page(file) for file in render_batch(awkward, *ALL_PARTS, format="html")]
    assert all("i" not in page.tags for page in pages)
    for results in [*map(read_pdf_text, render_batch(awkward, *ALL_PARTS)), *(page.text for page in pages)]:
        assert f"CS 402 · {AWKWARD}" in results
        assert re.search(rf"Name +{re.escape(AWKWARD)}", results)
        assert "#$*<&~" in results


THAI_AND_CHINESE = build_batch(KMEANS | {"points": {"ลำดับ1": [0, 1], "骨頭": [1, 2], "C": [8, 8]}}, name="สมชาย 陳美玲")


def test_thai_and_chinese_print_on_an_english_paper_in_taiwans_forms():
    [file] = render_batch(THAI_AND_CHINESE)
    assert "สมชาย 陳美玲" in read_pdf_text(file)
    assert read_pdf_text(file).count("骨頭") == 3  # in the plot and in two rounds
    fonts = poppler.run_tool("pdffonts", file, "-")
    assert "Thai" in fonts
    assert set(re.findall(r"CJK(\w\w)", fonts)) == {"tc"}


def test_a_short_chinese_heading_stays_on_one_line():
    with use_locale("zh-Hant"):
        lines = read_pdf_text(*render_batch(build_batch(KMEANS))).splitlines()
    assert not any(line.split()[:1] == ["心"] for line in lines) and any("群心" in line.split() for line in lines)


def test_thai_lines_break_between_words():
    thai_words = ["ระยะ", "ห่าง", "ของ", "ข้อมูล", "ใน", "แต่ละ", "กลุ่ม"]
    [file] = render_batch(build_batch(KMEANS, title="".join(thai_words) * 5))
    lines = re.findall("[ก-๛]+", poppler.run_tool("pdftotext", file, "-raw", "-l", "1", "-", "-").replace(" ", ""))
    assert len(lines) > 4
    assert all(re.fullmatch(f"({'|'.join(thai_words)})+", line) for line in lines)


@pytest.fixture
def no_system_fonts(monkeypatch):
    real = typst.Compiler
    monkeypatch.setattr(typst, "Compiler", lambda *args, **kwargs: real(*args, **kwargs, ignore_system_fonts=True))
    pdf_renderer._get_compiler.cache_clear()  # noqa: SLF001
    yield
    pdf_renderer._get_compiler.cache_clear()  # noqa: SLF001


@pytest.mark.parametrize(
    ("name", "advice"), [("สมชาย", "Noto Sans Thai .fonts-noto-core"), ("陳", "Noto Sans CJK TC .fonts-noto-cjk")]
)
def test_a_missing_font_is_an_error_that_reports_what_to_install(no_system_fonts, name, advice):
    with pytest.raises(InputError, match=f"no font has .* install {advice}"):
        render_batch(build_batch(KMEANS, name=name))


def test_a_directory_supplies_a_missing_font(no_system_fonts, tmp_path):
    results = subprocess.run(
        ["fc-match", "-f", "%{file}", "Noto Sans Thai"], capture_output=True, check=True, text=True
    )
    (tmp_path / "thai.ttf").write_bytes(Path(results.stdout).read_bytes())
    assert "สมชาย" in read_pdf_text(*render_batch(build_batch(KMEANS, name="สมชาย"), fonts=tmp_path))


def test_every_kind_prints_in_english_with_no_fonts_installed(no_system_fonts, every_kind):
    assert all(render_batch(every_kind, *ALL_PARTS))
