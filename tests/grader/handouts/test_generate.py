"""`grader generate`: who gets which problem, and which files are written."""

import json
import os
import subprocess
import sys
import tomllib
from itertools import combinations
from pathlib import Path

import click
import pytest
from click.shell_completion import ShellComplete

from exercises import generate_many
from exercises.catalogue import build_layout, list_kind_names, load_stored_problem
from exercises.errors import InputError
from exercises.languages import LANGUAGES, get_current_language, use_locale
from grader.cli import COMMANDS, load_command, main
from grader.cli.files import load_set_file
from grader.common.process_pool import map_chunks
from grader.handouts.documents import export
from grader.handouts.papers.variant_codes import SYMBOLS, derive_code
from grader.handouts.question_banks import moodle_xml
from tests.support.helpers import ROOT

EXAMPLES = ROOT / "examples"
MIDTERM = EXAMPLES / "midterm.toml"
SMALL_POOL_OPTIONS = ("distances", "--set", "n=2", "--set", "grid=2")  # four problems in all


@pytest.fixture(autouse=True)
def empty_working_directory(tmp_path, monkeypatch):
    (tmp_path / "here").mkdir()
    monkeypatch.chdir(tmp_path / "here")


def write_roster(*ids):
    Path("roster.csv").write_text(
        "student_id,name\n" + "".join(f"{student_id},Name\n" for student_id in ids), encoding="utf-8"
    )
    return "--roster", "roster.csv"


def parse_papers(text):
    return {paper["student_id"]: paper for paper in json.loads(text)["papers"]}


def list_files(directory):
    return {path.relative_to(directory).as_posix() for path in Path(directory).rglob("*") if path.is_file()}


def test_a_late_student_changes_nobody_elses_paper(grader):
    before = parse_papers(grader("generate", MIDTERM, "--seed", 1, *write_roster("a", "c")).stdout)
    after = parse_papers(grader("generate", MIDTERM, "--seed", 1, *write_roster("c", "b", "a")).stdout)
    other = parse_papers(grader("generate", MIDTERM, "--seed", 2, *write_roster("a", "c")).stdout)
    assert before.items() <= after.items() and before["a"]["problems"] != other["a"]["problems"]


def test_a_kinds_problems_are_the_same_in_the_library_as_json_and_on_paper(grader):
    generated = [problem.as_json() for problem in generate_many("kmeans", 7, 3)]
    assert (
        list(map(json.loads, grader("generate", "kmeans", "--seed", 7, "--count", 3).stdout.splitlines())) == generated
    )
    grader("generate", "kmeans", "--seed", 7, "--count", 3, "--format", "html")
    assert [
        paper["problems"][0] for paper in json.loads(Path("kmeans/staff/manifest.json").read_text())["papers"]
    ] == generated


def test_on_a_collision_the_later_student_draws_again_unless_a_manifest_has_their_paper(grader):
    Path("few.toml").write_text('id = "few"\n[[exercise]]\nkind = "distances"\nsettings = { n = 2, grid = 2 }')

    def generate_problems(*arguments):
        return {
            recipient: p["problems"]
            for recipient, p in parse_papers(grader("generate", "few.toml", *arguments).stdout).items()
        }

    alone = {
        student_id: generate_problems("--seed", 1, *write_roster(student_id))[student_id] for student_id in "abcde"
    }
    first, second = next(pair for pair in combinations(alone, 2) if alone[pair[0]] == alone[pair[1]])
    both = generate_problems("--seed", 1, *write_roster(first, second))
    assert both[first] == alone[first] != both[second]
    grader("generate", "few.toml", "--seed", 1, *write_roster(second), "--out", "m.json")
    both = generate_problems("--manifest", "m.json", *write_roster(first, second))
    assert both[second] == alone[second] != both[first]


def test_a_manifest_keeps_papers_that_the_generator_would_no_longer_draw(grader):
    grader("generate", MIDTERM, *write_roster("a", "gone"), "--course", "DM 101", "--out", "m.json")
    manifest = json.loads(Path("m.json").read_text())
    manifest["papers"][0]["problems"][0]["points"]["A1"] = [77, 77]
    Path("m.json").write_text(json.dumps(manifest, indent=1))
    arguments = (
        "generate",
        MIDTERM,
        "--manifest",
        "m.json",
        *write_roster("late", "a"),
        "--format",
        "html",
        "--file-each",
    )
    grader(*arguments, "--only-new", "--out", "late")
    regenerated = json.loads(Path("late/staff/manifest.json").read_text())
    assert (regenerated["papers"][:2], regenerated["seed"], regenerated["course"]) == (
        manifest["papers"],
        manifest["seed"],
        "DM 101",
    )
    assert list_files("late/students") == {f"late-{regenerated['papers'][2]['code']}.html"}
    assert "another seed" in grader(*arguments, "--seed", 5).stderr
    Path("changed.toml").write_text(MIDTERM.read_text().replace("complete", "single"))
    assert "m.json: exercise 2 has changed" in grader(arguments[0], "changed.toml", *arguments[2:]).stderr


def test_a_paper_and_its_code_are_the_same_in_every_language(grader):
    runs = [grader("generate", EXAMPLES / "quiz.toml", "--seed", 1, "--lang", code).stdout for code in LANGUAGES]
    assert all(parse_papers(run) == parse_papers(runs[0]) for run in runs)


def test_too_few_problems(grader):
    assert len(set(grader("generate", *SMALL_POOL_OPTIONS, "--count", 4, "--seed", 1).stdout.splitlines())) == 4
    assert (
        "only about 4 different problems" in grader("generate", *SMALL_POOL_OPTIONS, "--count", 5, "--seed", 1).stderr
    )
    assert len(grader("generate", *SMALL_POOL_OPTIONS, "--count", 30, "--allow-repeats").stdout.splitlines()) == 30


def test_a_shortage_is_seen_long_before_the_problems_run_out():
    generated = []
    with pytest.raises(InputError, match="only about"):
        generated.extend(generate_many("distances", 1, 100_000, {"n": 2, "grid": 9}))  # at most 81 × 80
    assert len(generated) < 1000


def test_one_error_in_a_code_never_gives_another():
    codes = {derive_code(str(number)) for number in range(60_000)}
    for code in sorted(codes)[::100]:
        mistyped_codes = {code[:index] + symbol + code[index + 1 :] for index in range(6) for symbol in SYMBOLS}
        mistyped_codes |= {code[:index] + code[index + 1] + code[index] + code[index + 2 :] for index in range(5)}
        assert mistyped_codes & codes == {code}


def test_students_files_are_apart_safely_named_and_hold_no_seed(grader):
    ids = ["../x", "..\\x", "ab", "CON", "nul.txt", "c:a*b?", "สมชาย่", "學" * 90]
    run = grader(
        "generate", "sse", *write_roster(*ids), "--format", "html", "--file-each", "--solutions", "--out", "a/b"
    )
    manifest = json.loads(Path("a/b/staff/manifest.json").read_text(encoding="utf-8"))
    stems = ["x", "x", "ab", "CON", "nul_txt", "c_a_b", "สมชาย่", "學" * 33]
    names = [f"{stem}-{paper['code']}.html" for stem, paper in zip(stems, manifest["papers"], strict=True)]
    assert list_files("..") == {
        "here/roster.csv",
        *(f"here/a/b/{directory}/{name}" for name in names for directory in ("students", "staff/solutions")),
        *(f"here/a/b/staff/{name}" for name in ("manifest.json", "key.html", "answers.csv", "answers.xlsx")),
    }
    assert len({name.casefold() for name in names}) == len(ids) and len(manifest["seed"]) == 32
    assert not any(manifest["seed"] in path.read_text(encoding="utf-8") for path in Path("a/b/students").iterdir())
    assert manifest["seed"] not in run.output


def test_the_name_after_out_gives_the_format(grader):
    for name, start in (("a.pdf", b"%PDF"), ("b.xml", b"<?xml"), ("c.zip", b"PK"), ("d.jsonl", b"{")):
        grader("generate", "sse", "--count", 2, "--out", name)
        assert Path(name).read_bytes().startswith(start)
    assert "manifest.json" in list_files("a-staff")


def test_nothing_is_replaced_unasked_and_typed_answers_never_are(grader):
    arguments = ("generate", "sse", "--format", "html", "--out", "out")
    grader(*arguments, "--solutions")
    first = Path("out/staff/manifest.json").read_text()
    assert "exists already" in grader(*arguments).stderr and Path("out/staff/manifest.json").read_text() == first
    warning = grader(*arguments, "--force").stderr.partition("may not match these papers: ")[2]
    assert str(Path("out/staff/solutions.html")) in warning
    assert Path("out/staff/manifest.json").read_text() != first
    table = Path("out/staff/answers.csv")
    table.write_text(table.read_text().rstrip() + "3.5\n")
    assert "answers have been typed into it" in grader(*arguments, "--force").stderr and "3.5" in table.read_text()


def test_force_never_loses_the_record_of_papers_that_may_be_out(grader):
    arguments, manifest = ("generate", "sse", "--format", "html", "--out", "out", "--force"), "out/staff/manifest.json"
    grader(*arguments, *write_roster("a"))
    grader(*arguments, *write_roster("a", "b"), "--manifest", manifest)
    assert not list(Path("out/staff").glob("manifest-*"))
    for number in (1, 2):
        before = Path(manifest).read_bytes()
        assert f"manifest-old-{number}.json" in grader(*arguments, *write_roster("a", "b", "c")).stderr
        assert Path(f"out/staff/manifest-old-{number}.json").read_bytes() == before


def test_a_bank_has_no_place_for_a_course(grader):
    assert "--course: this does not apply" in grader("generate", "sse", "--format", "moodle", "--course", "DM").stderr


def test_parts_left_from_a_larger_bank_are_named(grader, monkeypatch):
    monkeypatch.setattr(moodle_xml, "MAX_BOXES_PER_FILE", 1)
    arguments = ("generate", "sse", "--no-solutions", "--out", "bank.xml", "--force", "--count")
    assert "Warning" not in grader(*arguments, 3).stderr
    assert "papers: bank-3.xml\n" in grader(*arguments, 2).stderr
    assert "papers: bank-1.xml, bank-2.xml, bank-3.xml\n" in grader(*arguments, 1).stderr


def test_a_run_that_fails_part_way_leaves_nothing(grader, monkeypatch):
    def fail_rendering(batch, options, progress):
        yield export.PrintedFile("papers", None, b"%PDF")
        raise InputError("no font")

    monkeypatch.setattr("grader.handouts.generation.render_files", fail_rendering)
    assert grader("generate", "sse", "--format", "pdf", "--out", "a/b").stderr == "Error: no font\n"
    assert list(Path().iterdir()) == []


@pytest.mark.parametrize(
    ("old", "new", "line"),
    [
        ('"dbscan"', '"dbscn"', "exercise[3].kind: unknown kind 'dbscn'; did you mean 'dbscan'?"),
        ("linkage =", "linkge =", "exercise[2].settings: unknown field 'linkge'; did you mean 'linkage'?"),
        ('"complete"', '"compleet"', "exercise[2].settings.linkage: must be"),
        ('"types"', '"type"', "exercise[3].ask: unknown step 'type'; did you mean 'types'?"),
        ("marks = 15", "mark = 15", "exercise[1]: unknown field 'mark'; did you mean 'marks'?"),
        ('"easy"', '"eazy"', "exercise[1].preset: unknown preset 'eazy'; did you mean 'easy'?"),
        ('"paper"', '"papr"', "mode: unknown mode 'papr'; did you mean 'paper'?"),
        (
            "marks = 15",
            'data = "point.csv"',
            "exercise[1].data: point.csv: there is no such file; did you mean 'points",
        ),
        ("marks = 15", 'data = "points.csv"', "exercise[1].data: points.csv: line 2: 'ten' is not a number"),
    ],
)
def test_a_mistake_in_a_set_names_its_field_path(grader, old, new, line):
    Path("points.csv").write_text("A,1,2\nB,3,ten\n")
    Path("set.toml").write_text(MIDTERM.read_text().replace(old, new, 1))
    assert grader("generate", "set.toml").stderr.startswith(f"Error: set.toml: {line}")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--count", 0], "from 1 to 100000"),
        (["--count", 10**12], "from 1 to 100000"),
        (["--count", 2, "--roster", "r.csv"], "only one of these"),
        (["--file-each"], "--file-each: this does not apply when the format is json"),
        (["--format", "pdf", "--only-new"], "needs the earlier run's --manifest"),
        (["--manifest", EXAMPLES / "classroom.json"], "this is not a manifest"),
        (["--out", ".", "--force"], "it is not a file"),
    ],
)
def test_options_that_make_no_sense(grader, arguments, message):
    run = grader("generate", "kmeans", *arguments)
    assert (run.exit_code, run.stdout) == (1, "") and message in run.stderr


def test_the_unit_covers_every_kind_and_each_example_gives_a_class_its_papers(grader):
    weeks = sorted(EXAMPLES.glob("unit/*.toml"))
    kinds = {entry["kind"] for week in weeks for entry in tomllib.loads(week.read_text())["exercise"]}
    assert kinds == set(list_kind_names())
    for path in (*weeks, MIDTERM, EXAMPLES / "quiz.toml", EXAMPLES / "own-data/set.toml"):
        assert len(json.loads(grader("generate", path, "--count", 8, "--seed", 1).stdout)["papers"]) == 8


def test_the_midterm_is_short_enough_to_mark_by_hand():
    problems = [
        load_stored_problem(entry.generate_problem("1").as_json()) for entry in load_set_file(str(MIDTERM)).exercises
    ]
    assert (
        sum(len(build_layout(problem).required_cells) for problem in problems) <= 60
    )  # half of one standard k-means sheet


def test_generating_papers_loads_no_database_or_web_framework():
    code = (
        "import sys; from grader.cli import main; main(sys.argv[1:], standalone_mode=False);"
        "print([name for name in ('flask', 'sqlalchemy') if name in sys.modules])"
    )
    arguments = ["generate", MIDTERM, *write_roster("a"), "--format", "html"]
    assert subprocess.check_output([sys.executable, "-c", code, *arguments], text=True).strip() == "[]"


def get_worker_context(chunk):
    return list(chunk), os.getpid(), get_current_language()


def test_chunks_come_back_in_order_from_workers_that_speak_the_parents_language(monkeypatch):
    monkeypatch.setattr(os, "cpu_count", lambda: 2)
    done = []
    with use_locale(LANGUAGES[-1]):
        outcomes = list(map_chunks(get_worker_context, range(25), 3, done.append))
    chunks, processes, languages = zip(*outcomes, strict=True)
    assert [item for chunk in chunks for item in chunk] == list(range(25))
    assert (os.getpid() in processes, set(languages), sum(done)) == (False, {LANGUAGES[-1]}, 25)


def list_completions(*arguments):
    items = ShellComplete(main, {}, "grader", "").get_completions(list(arguments[:-1]), arguments[-1])
    return [item.value if item.type == "plain" else item.type for item in items]


def test_completion():
    Path("midterm.toml").touch()
    assert list_completions("generate", "m") == ["merge-clusters", "mst", "midterm.toml"]
    assert list_completions("generate", "examples/") == list_completions("solve", "") == ["file"]
    assert list_completions("generate", "kmeans", "--preset", "h") == ["hard"]
    assert list_completions("check", "kmeans", "--set", "metric=ma") == ["metric=manhattan"]
    assert list_completions("generate", "dbscan", "--count", "3", "--set", "count_") == [
        "count_self=true",
        "count_self=false",
    ]


def list_command_paths(commands, path=()):
    for name, command in commands.items():
        yield from (
            list_command_paths(command.commands, (*path, name)) if isinstance(command, click.Group) else [(*path, name)]
        )


def test_every_command_has_an_example(grader):
    for path in list_command_paths({name: load_command(name) for name in COMMANDS}):
        assert f"grader {' '.join(path)}" in " ".join(grader(*path, "--help").stdout.partition("Example")[2].split())
