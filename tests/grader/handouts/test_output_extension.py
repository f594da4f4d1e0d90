"""`--out` never receives one format under another format's extension."""

import pytest

from tests.support.helpers import ROOT

PROBLEM, ANSWERS = ROOT / "examples/classroom.json", ROOT / "examples/classroom-answers.json"
GRADE_TABLE = ["grade", PROBLEM, "answers.csv"]


@pytest.fixture
def output_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "answers.csv").write_text("student_id,round1.A1.d1\n001,0\n")
    (tmp_path / "output").mkdir()
    return tmp_path / "output"


@pytest.mark.parametrize(
    ("arguments", "file_name", "expected_extension"),
    [
        (GRADE_TABLE, "x.pdf", ".csv"),
        (GRADE_TABLE, "x.XLS", ".csv"),
        ([*GRADE_TABLE, "--format", "csv"], "x.xlsx", ".csv"),
        (["grade", PROBLEM, ANSWERS, "--format", "json"], "x.csv", ".json"),
        (["template", PROBLEM], "x.pdf", ".csv"),
        (["generate", "kmeans"], "x.csv", ".json"),
        (["generate", "kmeans", "--format", "json"], "x.pdf", ".json"),
        (["generate", "kmeans", "--format", "html"], "x.pdf", ".html"),
        (["generate", "kmeans", "--count", 1, "--format", "qti"], "x.xml", ".zip"),
    ],
)
def test_a_contradicting_extension_is_rejected(grader, output_directory, arguments, file_name, expected_extension):
    result = grader(*arguments, "--out", output_directory / file_name)
    assert result.exit_code == 1 and file_name in result.stderr and f"requires {expected_extension}" in result.stderr
    assert list(output_directory.iterdir()) == []


@pytest.mark.parametrize(
    ("file_name", "prefix"),
    [("x.CSV", b"student_id"), ("x.txt", b"student_id"), ("x", b"student_id"), ("x.xlsx", b"PK")],
)
def test_a_matching_or_neutral_extension_is_accepted(grader, output_directory, file_name, prefix):
    assert grader(*GRADE_TABLE, "--out", output_directory / file_name).exit_code == 0
    assert (output_directory / file_name).read_bytes().startswith(prefix)
