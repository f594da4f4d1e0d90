"""The `generate` workflow, called from a web view with uploaded files and no command line."""

import io
import json
from zipfile import ZipFile

import pytest
from flask import Flask, request

from exercises.errors import InputError
from grader.handouts.generation import GenerateOptions, generate_handouts
from grader.handouts.papers.generator import Recipient
from grader.problem_sets.set_file import ExerciseEntry, build_upload_reader, parse_set, read_standalone_set
from grader.spreadsheets.roster_parser import parse_roster, read_roster_table
from grader.spreadsheets.table import Selection
from tests.support.helpers import ROOT

SET_FILE, ROSTER = ROOT / "examples/midterm.toml", b"student_id,name\n001,Ana\n002,Wei\n"


def download_handouts(output_format):
    problem_set = read_standalone_set(parse_set(request.files["set"].read(), "set.toml"), build_upload_reader({}))
    entries = parse_roster(read_roster_table(request.files["roster"].read(), None, Selection()))
    recipients = [Recipient(entry.code, entry.name) for entry in entries]
    options = GenerateOptions(problem_set, output_format, recipients=recipients, seed="1")
    with ZipFile(buffer := io.BytesIO(), "w") as archive:
        for file in generate_handouts(options, lambda: "site secret").files:
            archive.writestr(file.path.as_posix(), file.content)
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("output_format", "output_path", "compared_paths"),
    [
        ("html", "midterm", ["midterm/students/papers.html", "midterm/staff/key.html", "midterm/staff/manifest.json"]),
        ("moodle", "midterm.xml", ["midterm.xml"]),
        ("json", "midterm.json", ["midterm.json"]),
    ],
)
def test_a_view_gets_the_files_that_the_command_writes(
    grader, tmp_path, monkeypatch, output_format, output_path, compared_paths
):
    (directory := tmp_path / "output").mkdir()
    monkeypatch.chdir(directory)
    app = Flask(__name__)
    app.post("/<output_format>")(download_handouts)
    uploads = {"set": (io.BytesIO(SET_FILE.read_bytes()), "set.toml"), "roster": (io.BytesIO(ROSTER), "roster.csv")}
    archive = ZipFile(io.BytesIO(app.test_client().post(f"/{output_format}", data=uploads).data))
    assert list(directory.iterdir()) == []

    arguments = ("--roster", "-", "--seed", 1, "--format", output_format, "--out", output_path)
    assert grader("generate", SET_FILE, *arguments, stdin=ROSTER).exit_code == 0
    written_paths = {path.relative_to(directory).as_posix() for path in directory.rglob("*") if path.is_file()}
    assert set(archive.namelist()) == written_paths
    for path in compared_paths:
        assert archive.read(path) == (directory / path).read_bytes()


def test_only_the_papers_are_public_and_an_unrecorded_seed_is_reported():
    handouts = generate_handouts(GenerateOptions(ExerciseEntry(kind="sse"), "html", solutions=True), lambda: None)
    assert [file.path.as_posix() for file in handouts.files if not file.is_private] == ["sse/students/papers.html"]
    assert handouts.notes == []
    [file], [note] = generate_handouts(GenerateOptions(ExerciseEntry(kind="sse")), lambda: None)[:2]
    assert json.loads(file.content)["kind"] == "sse" and str(note).startswith("Seed: ")


def test_an_option_without_effect_is_rejected():
    with pytest.raises(InputError, match="--figures: this does not apply when the format is pdf"):
        GenerateOptions(ExerciseEntry(kind="sse"), "pdf", figures=False)
