"""The commands in docs/problem-sets.md run as they stand."""

import shutil
from pathlib import Path

from tests.support.doc_examples import read_code_blocks, run_script
from tests.support.helpers import ROOT


def test_the_commands_on_problem_sets(grader, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    run_script(grader, "".join(read_code_blocks(ROOT / "docs/problem-sets.md", "sh")))
    page = (ROOT / "docs/problem-sets.md").read_text(encoding="utf-8")
    assert all(f"`{path.relative_to('exam').as_posix()}`" in page for path in Path("exam").glob("*/*"))
    assert "2:merges.1.height" in Path("exam/staff/answers.csv").read_text()
    assert len(Path("spare/staff/answers.csv").read_text().splitlines()) == 1 + 4 + 2
    assert Path("quiz.zip").exists() and "midterm" in grader("grades", "dm").stdout
