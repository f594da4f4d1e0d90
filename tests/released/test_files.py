"""Released problems, manifests and set files have the same keys and marks."""

import json
import shutil
from pathlib import Path

import pytest

from tests.released.comparison import FIXTURE_DIRECTORY, list_differences, load_fixture

PROBLEMS = load_fixture("problems.json")


@pytest.fixture(autouse=True)
def copy_files(tmp_path, monkeypatch):
    shutil.copytree(FIXTURE_DIRECTORY / "examples", tmp_path / "examples")
    for name in ("manifest.json", "answers.csv"):
        shutil.copy(FIXTURE_DIRECTORY / name, tmp_path)
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("kind", PROBLEMS)
def test_a_problem_has_the_same_key_and_marks(kind, run_command):
    recorded = PROBLEMS[kind]
    for name in ("problem", "answers"):
        Path(f"{name}.json").write_text(json.dumps(recorded[name]))
    key = json.loads(run_command("solve problem.json --format json"))["answers"]
    assert list(key) == list(recorded["key"])
    assert list_differences(recorded["key"], key) == []
    result = json.loads(run_command("grade problem.json answers.json --format json"))
    assert list_differences(recorded["result"], result) == []


def test_the_manifest_marks_the_answer_table_the_same(run_command):
    expected = (FIXTURE_DIRECTORY / "marks.csv").read_text(encoding="utf-8")
    assert run_command("grade manifest.json answers.csv --format csv").splitlines() == expected.splitlines()


def test_the_set_file_adds_a_paper_to_its_manifest(run_command):
    run_command("generate examples/midterm.toml --manifest manifest.json --count 1 --only-new --format html --out late")
    papers = json.loads(Path("late/staff/manifest.json").read_text(encoding="utf-8"))["papers"]
    assert papers[:-1] == load_fixture("manifest.json")["papers"]
