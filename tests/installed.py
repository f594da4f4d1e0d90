"""Checks a `grader` that was installed elsewhere: `python -m tests.installed PATH/TO/grader`."""

import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from urllib.parse import urlencode
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener

from exercises.catalogue import list_kind_names
from tests.support.helpers import LECTURER_ANSWERS
from tests.support.pages import CLASSROOM_EXERCISE
from tests.support.server import Server


def check_installation(command):
    browser = build_opener(ProxyHandler({}), HTTPCookieProcessor())
    with tempfile.TemporaryDirectory() as empty, Server(Path(empty), command) as server:
        browser.open(server.student)
        sheet = browser.open(server.url + CLASSROOM_EXERCISE)
        html = sheet.read().decode()
        for url in re.findall(r'"(/static/[^"]+)"', html):
            assert browser.open(server.url + url).read(), url
        hidden = dict(re.findall(r'type="hidden" name="(\w+)" value="([^"]*)"', html))
        marked = browser.open(sheet.url, urlencode(hidden | LECTURER_ANSWERS).encode())
        assert 'data-score="1.0"' in marked.read().decode()
        assert b"<svg" in browser.open(marked.url + "/solution").read()
        kinds = json.loads(subprocess.check_output([command, "kinds", "--format", "json"], cwd=empty))
        assert sorted(kind["kind"] for kind in kinds) == sorted(list_kind_names())
        for line, expected in (("grader roster li", "plain,links"), ("grader generate kme", "plain,kmeans")):
            environment = os.environ | {"_GRADER_COMPLETE": "bash_complete", "COMP_WORDS": line, "COMP_CWORD": "2"}
            assert expected in subprocess.check_output([command], cwd=empty, env=environment, text=True).split()
        arguments = ["generate", "kmeans", "--format", "pdf", "--lang", "th", "--out", "papers"]
        subprocess.run([command, *arguments], cwd=empty, check=True, capture_output=True)
        assert list(Path(empty, "papers", "students").glob("*.pdf"))
    assert not (missing := _list_missing_files(Path(command).parents[1])), f"not in the wheel: {missing}"
    print("The installed copy serves the demo.")


def _list_missing_files(environment):
    (installed,) = environment.glob("lib/*/site-packages")
    package_roots = {"examples": "grader", "migrations": "grader", "exercises": "", "grader": "", "reference": ""}
    files = map(Path, subprocess.check_output(["git", "ls-files", *package_roots], text=True).splitlines())
    return [file for file in files if not (installed / package_roots[file.parts[0]] / file).exists()]


if __name__ == "__main__":
    check_installation(sys.argv[1])
