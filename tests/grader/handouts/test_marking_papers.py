"""`grader grade` and `grader solve` on a manifest, with answers typed into its table."""

import csv
import io
import json
from datetime import datetime
from pathlib import Path
from random import Random

import openpyxl
import pytest

from exercises import read_problem
from exercises.catalogue import get_kind
from exercises.marking.answer_parser import as_raw_answers
from exercises.simulation.students import StudentProfile, simulate_answers
from grader.handouts.papers.manifest import FORMAT
from tests.support.helpers import CLASSROOM, ROOT, get_correct_answers

# Written by the first release, and never to be changed: every later version must mark it.
MANIFEST = Path(__file__).with_name("manifest-format-1.json")
PROBLEM = ROOT / "examples/classroom.json"


@pytest.fixture(autouse=True)
def empty_working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def parse_rows(text):
    return list(csv.DictReader(io.StringIO(text)))


def write_answers(rows, delimiter=","):
    with Path("answers.csv").open("w", newline="", encoding="utf-8-sig") as file:
        writer = csv.DictWriter(file, list(dict.fromkeys(name for row in rows for name in row)), delimiter=delimiter)
        writer.writeheader()
        writer.writerows(rows)
    return "answers.csv"


@pytest.fixture
def rows(grader):
    """The template, with the key typed into every row."""
    papers = json.loads(MANIFEST.read_text())["papers"]
    filled = parse_rows(grader("template", MANIFEST).stdout)
    for row, paper in zip(filled, papers, strict=True):
        for number, problem in enumerate(paper["problems"], 1):
            row |= {f"{number}:{cell}": text for cell, text in get_correct_answers(read_problem(problem)).items()}
    return filled


def parse_marks(run):
    assert run.exit_code == 0, run.stderr
    return {row["student_id"]: row["mark"] for row in parse_rows(run.stdout)}


def test_from_papers_to_the_gradebook(grader):
    roster = ROOT / "examples/roster.csv"
    grader("generate", ROOT / "examples/midterm.toml", "--roster", roster, "--seed", 1, "--format", "html")
    book = openpyxl.load_workbook("midterm/staff/answers.xlsx")
    sheet, headings = book.active, [cell.value for cell in book.active[1]]
    assert {sheet.column_dimensions[cell.column_letter].number_format for cell in sheet[1]} == {"@"}
    for line, exercises in ((2, "1234"), (3, "13")):  # the third student was absent
        arguments = (
            "solve",
            "midterm/staff/manifest.json",
            "--code",
            sheet.cell(line, 3).value.lower(),
            "--format",
            "json",
        )
        for heading, value in as_raw_answers(json.loads(grader(*arguments).stdout)["answers"]).items():
            if heading[0] in exercises:
                sheet.cell(line, headings.index(heading) + 1, value)
    book.save("typed.xlsx")
    grader("course", "create", "dm")
    grader("roster", "import", "dm", roster)
    for name in ("marks.csv", "marks.xlsx"):
        assert grader("grade", "midterm/staff/manifest.json", "typed.xlsx", "--out", name).stderr == (
            "1 student has no mark.\n"
        )
        assert grader("import-marks", "dm", "midterm", name, "--out-of", 50).exit_code == 0
        assert [row["midterm"] for row in parse_rows(grader("grades", "dm", "--format", "csv").stdout)] == [
            "50",
            "25",
            "",
        ]


def test_first_errors_and_the_classs_mistakes(grader, rows):
    for row, paper in zip(rows[:2], json.loads(MANIFEST.read_text())["papers"], strict=False):
        problem = read_problem(paper["problems"][0])
        mistake = next(candidate for candidate in get_kind(problem).mistakes if candidate.id == "wrong-metric")
        row |= {
            f"1:{cell}": text
            for cell, text in simulate_answers(problem, StudentProfile(mistake=mistake), Random(0)).items()
        }
    report = json.loads(grader("grade", MANIFEST, write_answers(rows), "--format", "json").stdout)
    assert [student["score"] < 1 for student in report["students"]] == [True, True, False]
    first, second = report["exercises"]
    assert [(group["id"], group["students"]) for group in first["mistakes"]] == [("wrong-metric", ["001", "002"])]
    assert ([group["count"] for group in first["first_wrong"]], second["first_wrong"]) == ([2], [])
    output = grader("grade", MANIFEST, "answers.csv").stdout
    assert first["mistakes"][0]["title"] in output and first["first_wrong"][0]["title"] in output


def test_forms_that_change_no_value_change_no_mark(grader, rows):
    def shorten_number(text, comma):
        return f"{float(text):.2f}".rstrip("0").replace(".", comma) if "." in text else text

    for delimiter, comma in ((",", "."), (";", ","), (",", ",")):
        answers = [{name: shorten_number(text, comma) for name, text in reversed(row.items())} for row in rows]
        answers[0]["student_id"] = "1"  # its code says who it is
        run = grader("grade", MANIFEST, write_answers(answers, delimiter), "--format", "csv")
        assert (parse_marks(run), run.stderr) == ({"001": "15", "002": "15", "003": "15"}, "")


DATES = ["3-Jan", "Jan-13", "03/01/2027", "2027/1/3", "03.01.27", "03. Jan", "3-ม.ค.", "1月3日", "#NAME?", "#####"]


@pytest.mark.parametrize("text", DATES)
def test_a_fraction_that_became_a_date_stops_the_marking(grader, rows, text):
    rows[1]["1:centroids1.c1.x"] = text
    run = grader("grade", MANIFEST, write_answers(rows), "--out", "marks.csv")
    assert run.stderr.startswith(
        "Error: answers.csv: line 3: 1:centroids1.c1.x: a spreadsheet has turned the answer into"
    )
    assert not Path("marks.csv").exists()


def test_a_date_in_a_workbook(grader):
    book = openpyxl.Workbook()
    book.active.append(["student_id", "centroids1.c1.x"])
    book.active.append(["s1", datetime(2027, 1, 3)])
    book.save("a.xlsx")
    assert "line 2: centroids1.c1.x: a spreadsheet has turned" in grader("grade", PROBLEM, "a.xlsx").stderr


@pytest.mark.parametrize(
    ("text", "warning"), [("46390", "may have changed it"), ("3667", "may have changed it"), ("3..7", "cannot be read")]
)
def test_a_doubtful_cell_is_named(grader, rows, text, warning):
    rows[0]["1:centroids1.c1.x"] = text
    [line] = grader("grade", MANIFEST, write_answers(rows)).stderr.splitlines()
    assert line.startswith(f"Warning: line 2: 1:centroids1.c1.x: '{text}'") and warning in line


def test_a_comma_that_splits_an_answer_is_rejected_even_if_the_row_ends_blank(grader):
    Path("a.csv").write_text("student_id,centroids1.c1.x,centroids1.c1.y,centroids1.c2.x\ns1,2,10,6\ns2,3,4,5,\n")
    assert "line 3: a cell in column 5 has no heading" in grader("grade", PROBLEM, "a.csv").stderr


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"student_id": "2", "code": ""}, "line 3: '2' may be '002' without its leading zeros"),
        ({"student_id": "009", "code": ""}, "line 3: no paper was made for '009'"),
        ({"student_id": "001"}, "line 3: student '001' is on line 2 too"),
        ({"student_id": "6.4E+09"}, "line 3: a spreadsheet has turned the id into the number"),
        ({"code": "CCCCCD"}, "line 3: unknown variant code 'CCCCCD'"),
        ({"1:round1.A1.dl": "4"}, "line 3: unknown cell '1:round1.A1.dl'; did you mean '1:round1.A1.d"),
    ],
)
def test_rows_that_are_rejected(grader, rows, change, message):
    rows[1] |= change
    run = grader("grade", MANIFEST, write_answers(rows))
    assert (run.exit_code, run.stdout) == (1, "") and message in run.stderr


def test_swapped_papers_are_marked_by_their_codes_and_reported(grader, rows):
    rows[0]["student_id"], rows[1]["student_id"] = "002", "001"
    run = grader("grade", MANIFEST, write_answers(rows), "--format", "csv")
    assert set(parse_marks(run).values()) == {"15"} and run.stderr.count("which was made for") == 2


def test_a_missing_column_is_reported(grader, rows):
    rows = [{name: text for name, text in row.items() if name != "1:centroids1.c1.x"} for row in rows]
    assert (
        "1 cell has no column, and counts as blank: 1:centroids1.c1.x"
        in grader("grade", MANIFEST, write_answers(rows)).stderr
    )


def test_one_problem_for_a_class(grader):
    key = get_correct_answers(read_problem(CLASSROOM))
    answers = write_answers(
        [{"學號": "a", "姓名": "=王", **key}, {"學號": "b", **key, "round1.A3.d2": "8"}, {"學號": "c"}]
    )
    first, second, third = parse_rows(grader("grade", PROBLEM, answers, "--format", "csv").stdout.lstrip("\ufeff"))
    assert (first["mark"], first["name"], second["first_wrong_1"], third["mark"]) == (
        "100",
        "'=王",
        "round1.A3.d2",
        "0",
    )


def test_the_template_has_the_cells_of_every_paper_and_each_paper_takes_only_its_own(grader):
    grader("generate", ROOT / "examples/own-data/set.toml", "--count", 3, "--seed", 1, "--out", "m.json")
    template = parse_rows(grader("template", "m.json").stdout)
    keys = [json.loads(grader("solve", "m.json", "--code", r["code"], "--format", "json").stdout) for r in template]
    assert set(template[0]) == {"student_id", "name", "code"}.union(*(key["answers"] for key in keys))
    stray = min(keys[1]["answers"].keys() - keys[0]["answers"].keys())
    run = grader("grade", "m.json", write_answers([template[0] | {stray: "1"}]))
    assert f"line 2: exercise 1 of this row's paper: unknown cell '{stray[2:]}'" in run.stderr


def test_a_manifest_may_pass_the_limit_on_other_files(grader):
    manifest = json.loads(MANIFEST.read_text())
    manifest["papers"] = [manifest["papers"][0] | {"code": f"C{n}", "student_id": str(n)} for n in range(5000)]
    assert Path("m.json").write_text(json.dumps(manifest)) > 2_000_000
    assert "C4999 · 4999" in grader("solve", "m.json", "--code", "4999").stdout


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda m: {"format": FORMAT + 1, "all": "new"}, "install a newer cluster-grader"),
        (lambda m: m | {"papers": m["papers"] * 2}, "is given twice"),
        (lambda m: m | {"exercises": m["exercises"][:1]}, "papers[1].problems: length must be 1, got 2"),
        (lambda m: m, "select a paper"),
    ],
)
def test_manifests_that_are_rejected(grader, change, message):
    Path("m.json").write_text(json.dumps(change(json.loads(MANIFEST.read_text()))))
    assert message in grader("solve", "m.json").stderr
