"""The examples of the released manual still run, on the released example files."""

import json
import shutil
from datetime import UTC, datetime
from pathlib import Path

import pytest
from openpyxl import Workbook

import exercises
from tests.released.comparison import FIXTURE_DIRECTORY, load_fixture
from tests.support.doc_examples import check_curl_examples, read_code_blocks, run_script

DOCS = FIXTURE_DIRECTORY / "docs"


@pytest.fixture(autouse=True)
def copy_examples(tmp_path, monkeypatch):
    shutil.copytree(FIXTURE_DIRECTORY / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(
        "grader.common.clock.now", lambda: datetime(2027, 2, 15, tzinfo=UTC)
    )  # before the examples' due time


@pytest.fixture
def run_page(grader):
    """Run a page's commands, and return their standard output as lines."""
    return lambda page, language="sh": run_script(grader, "".join(read_code_blocks(DOCS / page, language))).splitlines()


def write_workbook(path, *rows):
    workbook = Workbook()
    for row in rows:
        workbook.active.append(row)
    workbook.save(path)


def test_every_command_and_option_still_exists(run_command):
    for command, options in load_fixture("commands.json").items():
        help_words = run_command(f"{command} --help").split()
        assert [option for option in options if option not in help_words] == [], command


def test_teaching_reports_rosters_and_exports(run_page):
    assert run_page("teaching.md")[-4:] == [
        "student_id,name,week1,hw1",
        "001,Sample student 1,,",
        "002,Sample student 2,,",
        "003,Sample student 3,,8",
    ]
    run_page("reports.md")
    write_workbook("students.xlsx", ["student_id", "name"], ["6501234", "Ann Example"])
    Path("liste.csv").write_text("Nachname;Vorname;Matrikel\nBeispiel;Bea;6501235\n")
    run_page("rosters.md")
    assert Path("links.csv").read_text().count("/go/") == 4


def test_courses(run_page, run_command):
    run_page("courses.md", "")
    assert "dm-2028" in run_command("course list")


def test_importing_and_exporting_marks(grader, run_command):
    run_command("course create dm")
    run_command("roster import dm -", "student_id,name\n6501234,Ann Example\n6501235,Bea Example\n")
    (marks,) = read_code_blocks(DOCS / "exports.md", "csv")
    write_workbook("marks.xlsx", *(line.split(",") for line in marks.splitlines()))
    export_script, import_script = read_code_blocks(DOCS / "exports.md", "")
    run_script(grader, import_script + export_script)
    assert "42.5" in Path("canvas.csv").read_text(encoding="utf-8")


def test_the_set_file(run_command):
    Path("examples/set.toml").write_text(read_code_blocks(DOCS / "assignments.md", "toml")[0])
    run_command("course create dm")
    run_command("assign dm examples/set.toml")
    assert "Homework 1" in run_command("assignments dm")


@pytest.mark.parametrize("name", ["quiz.toml", "own-data/set.toml", "unit/unit2.toml"])
def test_an_example_set_is_published(run_command, name):
    run_command("course create dm")
    run_command(f"assign dm examples/{name}")


def test_problem_sets(run_page, run_command):
    run_page("problem-sets.md")
    assert len(Path("spare/staff/answers.csv").read_text().splitlines()) == 1 + 4 + 2
    assert Path("quiz.zip").exists() and "midterm" in run_command("grades dm")


@pytest.mark.parametrize(
    ("page", "output_path"), [("printing.md", "midterm/staff/manifest.json"), ("question-banks.md", "unit2.zip")]
)
def test_papers_and_question_banks(run_page, page, output_path):
    run_page(page)
    assert Path(output_path).stat().st_size


def test_registering_an_lms(run_page, run_command):
    """Registration only stores the URLs, and requests none of them."""
    run_page("lms.md")
    assert "10000000000001" in run_command("lms list --format json")


def test_problems_and_the_library(run_page):
    assert len(run_page("problems.md")) == 30 + 1 + 5
    exec(read_code_blocks(DOCS / "problems.md", "python")[0], {})
    problem = exercises.read_problem(json.loads(read_code_blocks(DOCS / "problems.md", "json")[0]))
    assert exercises.read_problem(problem.as_json()).as_json() == problem.as_json()
    assert len(list(exercises.generate_many("kmeans", 7, 2))) == 2
    with pytest.raises(exercises.InputError):
        exercises.read_problem({"kind": "unknown"})


def test_the_curl_examples(tmp_path):
    check_curl_examples(DOCS / "api.md", tmp_path, FIXTURE_DIRECTORY)
