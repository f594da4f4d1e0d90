"""Input at and beyond each limit. `python -m tests.limits.cases NAME...` runs it under resource limits."""

import json
import os
import resource
import sys
import tempfile
from itertools import repeat
from pathlib import Path
from random import Random
from time import process_time

from exercises import all_kinds, generate, read_problem
from tests.limits.interfaces import Interfaces
from tests.limits.workbooks import SHEET, SPACE, build_workbook, format_text_cell, replace_part
from tests.support.helpers import CLASSROOM, get_correct_answers

MEMORY_CAP = 700 * 2**20
SECONDS_CAP = 20  # of CPU, for each try, so that only a runaway meets it

PRACTICE = "/practice/kmeans/hard/1"
SET = 'id = "hw"\ndue = 2030-01-01\n'
MANIFEST = '{"format":1, "id":"a", "title":"a", "seed":"", "exercises":[{"kind":"a", "marks":1}], "papers":[%s]}'
LAUGHS = '<!DOCTYPE a [<!ENTITY e0 "ha">' + "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(10)) + "]>"
# Each once made a pattern backtrack, or grows when it is normalised.
PATHOLOGICAL_ANSWERS = [
    "1" * 1999 + "x",
    "…" * 1999 + "x",
    "1" + ";" * 1998 + "x",
    "ﷺ" * 2000,
    "√(" * 1000,
    "½" * 2000,
    "A1 " * 666,
]


def build_problem(count, dimensions=1):
    points_by_name = {f"P{n}": [n] * dimensions for n in range(count)}
    return {"kind": "kmeans", "points": points_by_name, "centroids": [[0] * dimensions], "rounds": 1}


def build_nested_list(depth):
    return "[" * depth + "]" * depth


def build_batch(count, problem=CLASSROOM, answers=()):
    return {"problem": problem, "items": [{"answers": dict(answers)}] * count}


def build_roster(count):
    return "student_id,name\n" + "".join(f"s{n},N\n" for n in range(count))


def build_api_roster(count):
    return {"students": [{"student_id": f"s{n}", "name": "N"} for n in range(count)]}


def write_huge_manifest():
    with Path("huge.json").open("wb") as file:
        file.write(b'{"format": 1')
        file.truncate(200_000_001)
    return file.name


def grade_pathological_answers(interfaces):
    for kind in all_kinds():
        problem = generate(kind.name, 1, preset="hard")
        answers = {
            cell: PATHOLOGICAL_ANSWERS[index % len(PATHOLOGICAL_ANSWERS)]
            for index, cell in enumerate(get_correct_answers(problem))
        }
        yield interfaces.call_api(
            "/grade", json.dumps({"problem": problem.as_json(), "answers": answers}, ensure_ascii=False)
        )


def grade_max_points(interfaces):
    for kind in all_kinds():
        problem = generate(kind.name, 1, {"n": 200})
        key, random = get_correct_answers(problem), Random(0)
        values = list(key.values())
        yield interfaces.call_api(
            "/grade", {"problem": problem.as_json(), "answers": {cell: random.choice(values) for cell in key}}
        )


# By name: what every refusal must say, or None where the input must be taken; and the tries.
QUICK = {
    "body": (
        "limit is 2 MB",
        lambda interfaces: [
            *interfaces.send_problem(" " * 2_000_001),
            *interfaces.send_set_file(" " * 2_000_001),
            *interfaces.send_roster("a" * 2_000_001),
            *interfaces.send_marks("a" * 2_000_001),
            *interfaces.send_dataset("a" * 2_000_001),
            interfaces.post_form(PRACTICE, {"a.b": "1" * 2_000_000}),
        ],
    ),
    "endless file": (
        "too large: the limit is",
        lambda interfaces: [
            interfaces.run_command(line)
            for line in ("solve /dev/zero", "roster import dm /dev/zero", "grade classroom.json /dev/zero")
        ],
    ),
    "roster on the page": (
        "1.4 MB",
        lambda interfaces: [interfaces.upload_file("/people/import", "roster", "a" * 1_400_001)],
    ),
    "answers' size": ("20 MB", lambda interfaces: interfaces.send_answers("a" * 20_000_001)),
    "JSON nesting": (
        "32 levels",
        lambda interfaces: [
            *interfaces.send_problem(build_nested_list(33)),
            *interfaces.send_problem(build_nested_list(900_000)),
        ],
    ),
    "TOML nesting": (
        "32 levels",
        lambda interfaces: [
            message
            for text in (
                f"a = {build_nested_list(32)}",
                f"a = {build_nested_list(900_000)}",
                "a." * 900_000 + "a = 1",
                "[" + '"a" . ' * 300_000 + "a]",
            )
            for message in interfaces.send_set_file(text)
        ],
    ),
    "manifest nesting": (
        "32 levels",
        lambda interfaces: [
            message
            for depth in (33, 900_000)
            for message in interfaces.send_manifest(
                MANIFEST % f'{{"code": "A", "problems": [{build_nested_list(depth)}]}}'
            )
        ],
    ),
    "points": (
        "at most 200",
        lambda interfaces: [
            *interfaces.send_problem(build_problem(201)),
            *interfaces.send_problem(build_problem(20_000)),
            *interfaces.send_dataset("x,y\n" + "1.5,2\n" * 201),
            *interfaces.send_dataset("x,y\n" + "1.5,2\n" * 20_000),
        ],
    ),
    "points to draw": (
        "at most 200",
        lambda interfaces: [
            message
            for n in (201, 10**12)
            for message in (
                interfaces.run_command(f"generate kmeans --set n={n}"),
                interfaces.call_api("/problems", {"kind": "kmeans", "settings": {"n": n}}),
                *interfaces.send_set_file(f'{SET}[[exercise]]\nkind = "kmeans"\nsettings = {{n = {n}}}'),
            )
        ],
    ),
    "dimensions": (
        "at most 10",
        lambda interfaces: [
            *interfaces.send_problem(build_problem(2, 11)),
            *interfaces.send_problem(build_problem(2, 20_000)),
        ],
    ),
    "name": ("24", lambda interfaces: interfaces.send_problem(build_problem(1) | {"points": {"P" * 25: [1]}})),
    "magnitude": (
        "1,000,000,000",
        lambda interfaces: interfaces.send_problem(build_problem(1) | {"points": {"P": [1_000_000_001]}}),
    ),
    "cells": (
        "25000 cells",
        lambda interfaces: [
            message
            for k, rounds in ((123, 1), (199, 30))
            for message in interfaces.send_problem(
                build_problem(200) | {"centroids": [[n] for n in range(k + 1)], "rounds": rounds}
            )
        ],
    ),
    "form fields": (
        "unknown cell",
        lambda interfaces: [interfaces.post_form(PRACTICE, {f"a.{n}": "" for n in range(50_001)})],
    ),
    "form parts": ("50000 fields", lambda interfaces: [interfaces.post_parts(PRACTICE, 50_001)]),
    "exercises": (
        "at most 50",
        lambda interfaces: interfaces.send_set_file(SET + '[[exercise]]\nkind = "kmeans"\n' * 51),
    ),
    "variants": (
        "100000",
        lambda interfaces: [interfaces.run_command(f"generate kmeans --count {n}") for n in (100_001, 10**12)],
    ),
    "batch": (
        "at most 1000",
        lambda interfaces: [interfaces.call_api("/grade/batch", build_batch(n)) for n in (1001, 20_000)],
    ),
    "batch's cells": (
        "200000 cells",
        lambda interfaces: [
            interfaces.call_api("/grade/batch", build_batch(n, build_problem(200))) for n in (498, 1000)
        ],
    ),
    "batch's unseen cells": (
        "200000 cells",
        lambda interfaces: [
            interfaces.call_api("/grade/batch", build_batch(1000, build_problem(200) | {"ask": ["converged"]}))
        ],
    ),
    "students": (
        "20000",
        lambda interfaces: [
            *interfaces.send_roster(build_roster(20_001)),
            *interfaces.send_roster(build_roster(50_000)),
            interfaces.call_api("/courses/dm/roster", build_api_roster(20_001)),
        ],
    ),
    "lines": ("100000 lines", lambda interfaces: interfaces.send_spreadsheet("a,b\n" * 100_001)),
    "CSV cells": ("4000000 cells", lambda interfaces: interfaces.send_answers("a," * 4_000_001)),
    "columns of marks": ("1000 columns", lambda interfaces: interfaces.send_marks("student_id" + ",a" * 1000)),
    "unpacking": (
        "30 MB",
        lambda interfaces: interfaces.send_spreadsheet(
            replace_part(build_workbook(""), SHEET, repeat(" " * 10**6, 30))
        ),
    ),
    "far-off cells": (
        "100000 rows and 1000000 cells",
        lambda interfaces: [
            *interfaces.send_spreadsheet(build_workbook('<row r="100001"/>')),
            *interfaces.send_roster(build_workbook('<row r="4000000000"/>')),
            *interfaces.send_roster(build_workbook('<row><c r="XFD1"/></row>' * 50_000)),
        ],
    ),
    "one endless row": (
        "100000 styles or other",
        lambda interfaces: interfaces.send_roster(build_workbook(f"<row>{'<c/>' * 2_000_000}</row>")),
    ),
    "styles": (
        "100000 styles",
        lambda interfaces: interfaces.send_roster(
            replace_part(build_workbook(""), "xl/styles.xml", [f"<styleSheet {SPACE}><cellXfs>", "<xf/>" * 2_000_000])
        ),
    ),
    "entities": (
        "XML entities",
        lambda interfaces: interfaces.send_spreadsheet(
            build_workbook(f"<row>{format_text_cell('&e10;')}</row>", LAUGHS)
        ),
    ),
    "one endless tag": (
        "damaged",
        lambda interfaces: interfaces.send_roster(build_workbook(f'<row a="{"a" * 5_000_000}"/>')),
    ),
    "long cell of data": (
        "not a number",
        lambda interfaces: interfaces.send_dataset('x,y\n1,2\n3,"(' + ";" * 130_000 + '"'),
    ),
    "many faults": (
        "validation errors",
        lambda interfaces: [interfaces.run_command("solve given.json", CLASSROOM | {"ask": [0] * 600_000})],
    ),
    "a claim to be huge": (
        None,
        lambda interfaces: interfaces.send_roster(
            build_workbook(
                "".join(
                    f"<row>{format_text_cell(a)}{format_text_cell(b)}</row>"
                    for a, b in (("student_id", "name"), ("s1", "N"))
                ),
                size='<dimension ref="A1:XFD1048576"/>',
            )
        ),
    ),
    "awkward cells": (None, grade_pathological_answers),
}

SLOW = {
    "gigabytes": (
        "30 MB",
        lambda interfaces: interfaces.send_answers(replace_part(build_workbook(""), SHEET, repeat(" " * 10**6, 2000))),
    ),
    "workbook's cells": (
        "1000000 cells",
        lambda interfaces: interfaces.send_spreadsheet(build_workbook(f"<row>{'<c/>' * 100}</row>" * 60_000)),
    ),
    "manifest's size": ("200 MB", lambda interfaces: [interfaces.run_command("template " + write_huge_manifest())]),
    "manifest's papers": (
        "at most 100000",
        lambda interfaces: interfaces.send_manifest(MANIFEST % ("{}," * 1_000_000 + "{}")),
    ),
    "most points": (None, grade_max_points),
    "full batch": (
        None,
        lambda interfaces: [
            interfaces.call_api(
                "/grade/batch",
                build_batch(1000, answers=dict.fromkeys(list(get_correct_answers(read_problem(CLASSROOM)))[:60], "2")),
            ),
            interfaces.call_api("/grade/batch", build_batch(490, build_problem(200))),
        ],
    ),
    "batch of ties": (
        "10 seconds",
        lambda interfaces: [
            interfaces.call_api(
                "/grade/batch",
                build_batch(1000, build_problem(12) | {"centroids": [[3], [3]]}, {"centroids1.c1.x": "99"}),
            )
        ],
    ),
    "full roster": (None, lambda interfaces: interfaces.send_roster(build_roster(20_000))),
    "full workbook": (
        "student_id",
        lambda interfaces: interfaces.send_answers(build_workbook(f"<row>{'<c><v>1</v></c>' * 100}</row>" * 10_000)),
    ),
    "full CSV": (
        "student_id",
        lambda interfaces: interfaces.send_answers(
            (("3.67," * 199 + "1\n") * 20_000).replace("3.67", "é", 1).encode("cp1252")
        ),
    ),
    "awkward CSV": (
        "",
        lambda interfaces: (
            message
            for piece in ('"', '","', "';\t,", '\\",', "a.", 'a"', "a@a.a,")
            for message in interfaces.send_dataset(piece * 100_000)
        ),
    ),
}


def limit_cpu_time():
    resource.setrlimit(resource.RLIMIT_CPU, (int(process_time()) + SECONDS_CAP, resource.RLIM_INFINITY))


def main(names):
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_CAP, MEMORY_CAP))
    interfaces = Interfaces()
    for name in names:
        limit_cpu_time()
        start, outcomes = process_time(), []
        for rejected, message in (QUICK | SLOW)[name][1](interfaces):
            outcomes.append([rejected, message[:5000]])
            limit_cpu_time()
        print(json.dumps({"name": name, "seconds": round(process_time() - start, 1), "tries": outcomes}), flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as directory:
        os.environ |= {"GRADER_DATA": directory + "/data", "GRADER_OPEN_PRACTICE": "1"}
        os.environ.pop("GRADER_DATABASE_URL", None)
        os.chdir(directory)
        main(sys.argv[1:])
