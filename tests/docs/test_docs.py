"""The manual's generated pages are current, and its examples run."""

import json
import re
import shutil
import sys

import pytest

import exercises.kinds
from docs.build import DOCS, render_pages
from exercises import catalogue, generate, read_problem
from exercises.simulation.invariants import check_settings
from grader.web.app import create_app
from tests.support.doc_examples import read_code_blocks, run_shell
from tests.support.helpers import ROOT, get_correct_answers
from tests.support.pages import get_page, submit_form


def test_generated_pages_are_current():
    for name, text in render_pages().items():
        assert (DOCS / name).read_text(encoding="utf-8") == text, "run `make docs`"


def test_every_link_leads_somewhere():
    for page in (ROOT / "README.md", *DOCS.glob("*.md")):
        for target in re.findall(r"\]\((?!http|#)([^)#]+)", page.read_text(encoding="utf-8")):
            assert (page.parent / target).exists(), f"{page.name}: {target}"


def test_every_source_path_exists():
    created_by_reader = {"exercises/kinds/medoid.py", "exercises/locales/vi.po"}
    for page in DOCS.glob("*.md"):
        text = page.read_text(encoding="utf-8")
        paths = re.findall(r"`((?:benchmarks|exercises|grader|reference|tests)/[\w/.]+)`", text)
        for path in set(paths) - created_by_reader:
            assert (ROOT / path).exists() or (ROOT / "tests" / path).exists(), f"{page.name}: {path}"


def test_every_setting_is_documented():
    settings = set(re.findall(r"GRADER_[A-Z_]+", (ROOT / "grader/common/config.py").read_text()))
    assert set(re.findall(r"`(GRADER_[A-Z_]+)`", (DOCS / "running.md").read_text())) == settings


def test_the_examples_on_problems():
    assert read_problem(json.loads(read_code_blocks(DOCS / "problems.md", "json")[0])).kind == "kmeans"
    assert len(run_shell(read_code_blocks(DOCS / "problems.md", "sh")[0]).splitlines()) == 30 + 1 + 5
    exec(read_code_blocks(DOCS / "problems.md", "python")[0], {})


def test_the_teaching_guide_leads_from_a_roster_to_grades(tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    printed = run_shell("".join(read_code_blocks(DOCS / "teaching.md", "sh")), tmp_path)
    assert printed.splitlines()[-4:] == [
        "student_id,name,week1,hw1",
        "001,Sample student 1,,",
        "002,Sample student 2,,",
        "003,Sample student 3,,8",
    ]
    assert (tmp_path / "links.csv").read_text().count("/go/") == 3


@pytest.fixture
def with_example_kind(tmp_path, monkeypatch):
    (tmp_path / "medoid.py").write_text(read_code_blocks(DOCS / "adding-an-exercise.md", "python")[0], encoding="utf-8")
    monkeypatch.setattr(exercises.kinds, "__path__", [*exercises.kinds.__path__, str(tmp_path)])
    catalogue.discover_kind_modules.cache_clear()
    yield
    catalogue.discover_kind_modules.cache_clear()
    sys.modules.pop("exercises.kinds.medoid", None)


def test_the_example_kind_works_with_no_other_change(with_example_kind, monkeypatch):
    for preset in ("easy", "standard", "hard"):
        assert [finding for finding in check_settings("medoid", preset, {}, 30, 0) if not finding.passed] == []
    monkeypatch.setenv("GRADER_OPEN_PRACTICE", "1")
    app = create_app()
    page = get_page(app.test_client(), "/practice/medoid/standard/1")
    problem = generate("medoid", app.extensions["site"].compute_hmac("practice", "1"))
    assert submit_form(app.test_client(), page, get_correct_answers(problem)).score == 1
    assert "Its total is least." in get_page(app.test_client(), page.url + "/solution").text
