"""Run the examples of a manual: the current one, or a released one."""

import json
import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path

from tests.support.helpers import ROOT, require_posix, skip_outside_ci
from tests.support.server import GRADER, Server


def read_code_blocks(path, language):
    """Return the fenced blocks whose info string is `language`, which may be empty."""
    code_blocks = re.findall(r"^```(\w*)\n(.*?)^```", path.read_text(encoding="utf-8"), re.S | re.M)
    return [code for block_language, code in code_blocks if block_language == language]


def run_shell(script, working_directory=ROOT, **variables):
    """Run `script` in `sh` with `grader` on PATH, and return its standard output."""
    require_posix()
    environment = os.environ | variables | {"PATH": f"{GRADER.parent}{os.pathsep}{os.environ['PATH']}", "no_proxy": "*"}
    return subprocess.check_output(["sh", "-ec", script], cwd=working_directory, env=environment, text=True)


def run_script(grader, script):
    """Run `script` in the current directory, and return its standard output.

    `grader` commands run in this process, which is faster and uses the test's clock.
    """
    output = ""
    for line in script.replace("\\\n", "").replace(" && ", "\n").splitlines():
        if not line.startswith("grader "):
            output += run_shell(line, Path.cwd())
            continue
        command, _, output_path = line.partition(" > ")
        result = grader(*shlex.split(command, comments=True)[1:])
        assert result.exit_code == 0, f"{line}: {result.stderr}"
        if output_path:
            Path(output_path).write_bytes(result.stdout_bytes)
        else:
            output += result.stdout
    return output


def check_curl_examples(page_path, server_directory, working_directory=ROOT):
    """Run the API page's examples against a real server, and check its responses."""
    require_posix()
    if not shutil.which("curl"):
        skip_outside_ci("curl is not installed")
    with Server(server_directory, prefix="/grader") as server:
        script = "".join(read_code_blocks(page_path, "sh")).replace("http://127.0.0.1:8000", server.url)
        responses = list(map(json.loads, run_shell(script, working_directory, **server.environment).splitlines()))
    generated, result, batch, _, _, _, link, _, submission, gradebook, changes = responses
    assert (generated["problem"]["rounds"], result["first_wrong"]) == (2, "round1.A3.d2")
    assert [(item["id"], item["score"]) for item in batch["items"]] == [("first", 1), ("second", 0)]
    assert link["url"].startswith(server.url + "/enter/")
    assert (submission["score"], gradebook["students"][0]["marks"]) == (1, {"hw1": 10})
    assert [(item["student_id"], item["marks"]) for item in changes["items"]] == [("001", 10)]
