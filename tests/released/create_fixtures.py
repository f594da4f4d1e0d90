"""Create the fixtures of a release. It runs under that release's code and test helpers: see README.md."""

import csv
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from urllib.parse import urlsplit

import sqlalchemy as sa
from click.testing import CliRunner
from reports import collect_reports

from exercises.catalogue import list_kind_names, load_stored_problem
from grader.cli import main
from grader.common import clock
from grader.storage.models.core import IssuedProblem
from grader.web.app import create_app
from tests.grader.lti.launch_fixture import HOMEWORK, KMEANS
from tests.support.databases import create_empty_database
from tests.support.fake_lms import BrowserClient, Moodle
from tests.support.fake_lms.serving import LoopbackServer
from tests.support.helpers import ROOT, get_correct_answers
from tests.support.pages import Page, get_page, submit_form

SECRET = "the public secret of the released test fixtures"
ISSUER = "https://moodle.example.edu"
ROSTER = """student_id,name,email
001,Ann Example,ann@example.edu
002,สมชาย ตัวอย่าง,somchai@example.edu
003,陳範例,
004,Dee Withdrawn,dee@example.edu
"""
EASY_KMEANS = '[[exercise]]\nkind = "kmeans"\npreset = "easy"\n'
SET_FILES = {
    "week1": 'mode = "practice"\n[[exercise]]\nproblem = "classroom.json"\n' + EASY_KMEANS,
    "hw1": f"""title = "Homework 1"
due = 2027-03-05T23:59:00
late_penalty = 10
follow_through = 0.5
{EASY_KMEANS}
[[exercise]]
kind = "agglomerative"
preset = "easy"
settings = {{ linkage = "complete" }}
marks = 5
[[exercise]]
kind = "dbscan"
preset = "easy"
marks = 5
""",
    "hw2": f'due = 2027-04-01\n{EASY_KMEANS}[[exercise]]\nkind = "concepts"\nsettings = {{ n = 4 }}\nmarks = 4\n',
    "exam1": f'mode = "exam"\ndue = 2027-03-03T12:00:00\nminutes = 30\n{EASY_KMEANS}',
    "exam2": f'mode = "exam"\ndue = 2027-03-10T15:00:00\nminutes = 60\nroom_code = "otter"\n{EASY_KMEANS}',
}
DOCUMENTED_EXAMPLES = (
    "api assignments courses exports lms lms-grades printing problem-sets problems question-banks "
    "reports rosters teaching"
)


class NamedMoodle(Moodle):
    issuer = ISSUER


def set_clock(local_time):
    timestamp = clock.parse_local_time(local_time, "Asia/Bangkok")
    clock.now = lambda: timestamp


def run_command(line, stdin=None):
    result = CliRunner().invoke(main, shlex.split(line), stdin, catch_exceptions=False)
    assert result.exit_code == 0, f"{line}: {result.stderr}"
    return result.stdout


def remove_messages(value):
    """Return `value` without its `message` fields, which later versions may reword."""
    if isinstance(value, dict):
        return {key: remove_messages(item) for key, item in value.items() if key != "message"}
    return [remove_messages(item) for item in value] if isinstance(value, list) else value


def write_json(path, entries):
    """Write an object with one entry on each line."""
    lines = (f"{json.dumps(key)}: {json.dumps(value, ensure_ascii=False)}" for key, value in entries.items())
    path.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")


def inject_error(answers):
    """Add 1 to the first numeric cell, and leave the last cell blank."""
    answers = dict(list(answers.items())[:-1])
    for cell_id, value in answers.items():
        if re.fullmatch(r"[\d.]+", value):
            return answers | {cell_id: f"{float(value) + 1:g}"}
    return answers


class SiteBuilder:
    def __init__(self):
        self.app = create_app()
        self.site = self.app.extensions["site"]
        self.clients, self.inputs = {}, {"drafts": {}}

    def call_api(self, path, body=None, token="token", **headers):
        headers["Authorization"] = f"Bearer {self.inputs[token]}"
        method = "GET" if body is None else "POST"
        response = self.app.test_client().open(f"/api/v1{path}", method=method, json=body, headers=headers)
        assert response.status_code < 300, response.text
        return response.json

    def get_correct_answers(self, sheet_url):
        with self.site.database.open_read_session() as session:
            return get_correct_answers(
                load_stored_problem(session.get(IssuedProblem, int(sheet_url.rpartition("/")[2])).problem)
            )

    def open_sheet(self, student_id, assignment_id, exercise_number=1):
        path = f"/courses/dm/assignments/{assignment_id}/exercises/{exercise_number}"
        page = get_page(self.clients[student_id], path)
        return page, self.get_correct_answers(page.url)

    def submit_sheet(self, student_id, assignment_id, exercise_number=1, *, is_correct=True):
        page, answers = self.open_sheet(student_id, assignment_id, exercise_number)
        answers = answers if is_correct else inject_error(answers)
        assert submit_form(self.clients[student_id], page, answers | {"action": "as-it-is"}).status == 200

    def save_draft(self, student_id, assignment_id):
        page, answers = self.open_sheet(student_id, assignment_id)
        cell_ids = list(page.cells)[:6]
        cells = {cell_id: answers[cell_id] for cell_id in cell_ids} | {cell_ids[-1]: "๗/"}  # an unfinished value
        assert submit_form(self.clients[student_id], page, cells | {"action": "autosave", "saves": 1}).status == 200
        return {"student_id": student_id, "path": page.url, "cells": cells, "correct_answers": answers}

    def start_exam(self, student_id, assignment_id, room_code=""):
        client = self.clients[student_id]
        fields = {"csrf_token": get_page(client, "/courses/dm/").fields["csrf_token"], "room_code": room_code}
        response = client.post(f"/courses/dm/assignments/{assignment_id}/start", data=fields, follow_redirects=True)
        assert Page(response).cells

    def create_course(self):
        run_command('course create dm --title "Data mining" --timezone Asia/Bangkok --convention decimals=3')
        run_command("roster import dm -", ROSTER)
        run_command('staff add dm "Tao Assistant"')
        self.inputs["token"] = run_command("token create registrar").strip()
        self.inputs["grading_token"] = run_command("token create marker --course dm --grading-only").strip()
        self.inputs["revoked_token"] = run_command("token create retired").strip()
        run_command("token revoke 3")
        shutil.copy(ROOT / "examples/classroom.json", ".")
        for assignment_id, text in SET_FILES.items():
            Path("set.toml").write_text(f'id = "{assignment_id}"\n{text}')
            run_command("assign dm set.toml")
        self.inputs["links"] = {}
        for student_id, *_, url in list(csv.reader(run_command("roster links dm --format csv").splitlines()))[1:]:
            self.inputs["links"][student_id] = path = urlsplit(url).path
            self.clients[student_id] = client = self.app.test_client()
            client.get(path)
        self.inputs["instructor_link"] = urlsplit(run_command("staff link dm").split()[-1]).path

    def add_coursework(self):
        self.submit_sheet("001", "week1", is_correct=False)
        page, _ = self.open_sheet("002", "week1", 2)
        assert get_page(self.clients["002"], page.url + "/solution").status == 200
        self.submit_sheet("002", "week1", 2)
        self.submit_sheet("001", "hw1", is_correct=False)
        self.submit_sheet("001", "hw1")
        self.submit_sheet("001", "hw1", 2, is_correct=False)
        self.submit_sheet("001", "hw1", 3)
        self.submit_sheet("004", "hw1")
        run_command("roster withdraw dm 004")
        run_command("void dm hw1 3")
        run_command('extend dm hw1 003 --due "2027-03-20 23:59" --attempts 1')
        run_command('override dm hw1 003 2 --marks 4 --reason "Handed in on paper"')
        self.inputs["drafts"]["hw1"] = self.save_draft("003", "hw1")
        self.submit_sheet("001", "hw2", 2, is_correct=False)

        set_clock("2027-03-03 10:00")
        for student_id in ("001", "002"):
            self.start_exam(student_id, "exam1")
        self.submit_sheet("001", "exam1", is_correct=False)
        self.save_draft("002", "exam1")  # submitted automatically at the time limit
        set_clock("2027-03-04 09:00")
        run_command("release dm exam1")
        marks = "student_id,mark\n001,42.5\n002,31\n003,\n"
        run_command('import-marks dm midterm - --out-of 50 --title "Paper midterm"', marks)

        set_clock("2027-03-07 09:00")
        self.submit_sheet("002", "hw1")  # two days late
        _, answers = self.open_sheet("002", "hw2")
        path, body = "/courses/dm/assignments/hw2/students/002/exercises/1/submissions", {"answers": answers}
        response = self.call_api(path, body, **{"Idempotency-Key": "first"})
        self.inputs["idempotent_request"] = {"path": path, "body": body, "key": "first", "id": response["id"]}
        request = {"kind": "concepts", "seed": 1, "settings": {"n": 3}}
        self.inputs["sealed_quiz"] = {
            "problem": self.call_api("/problems", request, "grading_token")["problem"],
            "answers": self.call_api("/solve", {"problem": self.call_api("/problems", request)["problem"]})["answers"],
        }
        assert self.call_api("/grade", self.inputs["sealed_quiz"], "grading_token")["score"] == 1

        set_clock("2027-03-10 11:50")
        run_command("extend dm exam2 002 --minutes 15")
        self.start_exam("002", "exam2", "otter")
        self.inputs["drafts"]["exam2"] = self.save_draft("002", "exam2")

    def connect_lms(self):
        server = LoopbackServer(self.app)
        with NamedMoodle(clock=lambda: clock.now().timestamp()) as lms:
            lms.add_tool(f"http://127.0.0.1:{server.port}")
            options = (f"--{name.replace('_', '-')}={value}" for name, value in lms.get_registration_details().items())
            run_command(f"lms add {' '.join(options)}")
            course = lms.add_course()
            teacher = lms.enrol_user(course, "teacher", name="Tess Teacher")
            student = lms.enrol_user(course, "student", name="Lee Learner", student_id="6601")
            browser = BrowserClient()
            builder = browser.submit(browser.open(lms.create_picker_url(teacher, course)), {"action": "new"})
            browser.submit(builder, KMEANS | HOMEWORK | {"action": "save"})
            (link,) = course.links
            browser = BrowserClient()
            sheet = browser.open(lms.create_launch_url(student, link))
            answers = self.get_correct_answers(sheet.url.path)
            browser.submit(sheet, inject_error(answers) | {"action": "as-it-is"})
            run_command("lms sync --roster")
            assert 0 < link.get_score(student) < 10
            self.inputs["lms"] = {
                "issuer": ISSUER,
                "origin": lms.origin,
                "course_id": self.call_api("/courses")["items"][-1]["id"],
                "client_id": lms.tool.client_id,
                "link_path": urlsplit(link.url).path,
                "link_custom": link.custom,
                "sent_marks": link.get_score(student),
                "correct_answers": answers,
                "public_keys": self.app.test_client().get("/lti/jwks").json,
            }
        server.close()


def create_site(output_directory):
    set_clock("2027-03-01 12:00")
    builder = SiteBuilder()
    builder.create_course()
    builder.connect_lms()
    builder.add_coursework()
    set_clock("2027-03-10 12:00")
    run_command("lms sync")
    write_json(output_directory / "reports.json", remove_messages(collect_reports(run_command, builder.call_api)))
    write_json(output_directory / "inputs.json", builder.inputs | {"secret": SECRET, "now": clock.now().isoformat()})
    run_command(f"backup {output_directory / 'site.backup'}")
    builder.site.database.close()
    with sa.create_engine("sqlite:///data/grader.db").connect() as connection:
        connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")
    shutil.copy("data/grader.db", output_directory)


def dump_postgresql(output_directory):
    """Restore the backup into PostgreSQL, and dump it as plain SQL that loads into any schema."""
    with create_empty_database("postgresql") as url:
        os.environ["GRADER_DATABASE_URL"] = url
        run_command(f"restore {output_directory / 'site.backup'}")
        schema = re.search(r"test_\w+", url)[0]
        options = ["--inserts", "--no-owner", "--no-privileges", f"--schema={schema}"]
        dump = subprocess.check_output(["pg_dump", *options, os.environ["TEST_POSTGRES_URL"]], text=True)
    del os.environ["GRADER_DATABASE_URL"]
    dump = re.sub(r"(?m)^(--( .*)?|SET .*|SELECT pg_catalog.set_config.*|CREATE SCHEMA .*|\\.*|)\n", "", dump)
    (output_directory / "postgresql.sql").write_text(dump.replace(f"{schema}.", ""), encoding="utf-8")


def create_problems(output_directory):
    problems = {}
    for kind in list_kind_names():
        problem = run_command(f"generate {kind} --seed released --preset easy")
        answers = inject_error(get_correct_answers(load_stored_problem(json.loads(problem))))
        Path("answers.json").write_text(json.dumps(answers))
        problems[kind] = {
            "problem": json.loads(problem),
            "key": json.loads(run_command("solve - --format json", problem))["answers"],
            "answers": answers,
            "result": remove_messages(json.loads(run_command("grade - answers.json --format json", problem))),
        }
    write_json(output_directory / "problems.json", problems)


def create_papers(output_directory):
    set_path, roster_path = ROOT / "examples/midterm.toml", ROOT / "examples/roster.csv"
    run_command(f"generate {set_path} --roster {roster_path} --seed released --format html --out papers")
    manifest = shutil.copy("papers/staff/manifest.json", output_directory)
    papers = json.loads(Path(manifest).read_text())["papers"]
    template = csv.DictReader(run_command(f"template {manifest}").splitlines())
    with (output_directory / "answers.csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, template.fieldnames, lineterminator="\n")
        writer.writeheader()
        for index, (row, paper) in enumerate(zip(template, papers, strict=True)):
            for number, problem in enumerate(paper["problems"], 1):
                answers = get_correct_answers(load_stored_problem(problem))
                answers = inject_error(answers) if number <= 2 * index else answers
                row |= {f"{number}:{cell_id}": value for cell_id, value in answers.items()}
            writer.writerow(row)
    marks = run_command(f"grade {manifest} {output_directory / 'answers.csv'} --format csv")
    (output_directory / "marks.csv").write_text(marks)


def copy_documentation(output_directory):
    """Copy the manual's code blocks, its list of commands and options, and the files that the examples read."""
    (output_directory / "docs").mkdir()
    for name in DOCUMENTED_EXAMPLES.split():
        code_blocks = re.findall(r"(?ms)^```.*?^```\n", (ROOT / f"docs/{name}.md").read_text())
        (output_directory / f"docs/{name}.md").write_text("\n".join(code_blocks))
    usages = re.findall(r"(?ms)^## grader (.*?)\n.*?^```\n(.*?)^```", (ROOT / "docs/commands.md").read_text())
    options = {command: re.findall(r"(?m)(?:^  |^  -\w, | / )(--[\w-]+)", usage) for command, usage in usages}
    write_json(output_directory / "commands.json", options)
    unused = shutil.ignore_patterns("*.py", "__pycache__", "unit[!2].toml", "week2.toml")
    shutil.copytree(ROOT / "examples", output_directory / "examples", ignore=unused)


def create_fixtures(output_directory):
    output_directory.mkdir()
    with tempfile.TemporaryDirectory() as working_directory:
        os.chdir(working_directory)
        os.environ |= {"GRADER_DATA": "data", "GRADER_SECRET_KEY": SECRET}
        for create in (create_site, dump_postgresql, create_problems, create_papers, copy_documentation):
            create(output_directory)


if __name__ == "__main__":
    create_fixtures(Path(sys.argv[1]).absolute())
