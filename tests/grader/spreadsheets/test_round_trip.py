"""Random tables, written in each layout, read back with the same values and in linear time."""

import csv
import io
import sys
from itertools import combinations
from random import Random

import pytest

from exercises.parts.data import build_full_matrix
from grader.spreadsheets.dataset_parser import read_dataset
from grader.spreadsheets.marks_parser import parse_marks, read_marks_table
from grader.spreadsheets.roster_parser import Entry, parse_roster, read_roster_table
from grader.spreadsheets.table_io import as_xlsx

FIELDS = {"points", "distances", "similarities"}
FORMATS = (",", ";", "\t", "xlsx")
ATTRIBUTES = ["Income", "Sepal length", "อายุ", "身高", "depth (m)"]
NAMES = ["Ana Müller", "Bo O'Neil, Jr.", "สมชาย ใจดี", "王小明", "Max Page", "Li Na", "Dee Total-Smith", "Ed Sum"]
SEEDS = range(25)


def encode_rows(rows, rng, formats=FORMATS):
    """Return `rows` in a random format. Semicolons come with decimal commas."""
    separator = rng.choice(formats)
    if rng.random() < 0.3:
        rows = [["Week 3 data"], [], *rows]
    if separator == "xlsx":
        return as_xlsx(rows, "data")
    if separator == ";":
        rows = [[str(cell).replace(".", ",") if isinstance(cell, float) else cell for cell in row] for row in rows]
    file = io.StringIO()
    csv.writer(file, delimiter=separator, quoting=rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])).writerows(rows)
    return file.getvalue().encode(rng.choice(["utf-8", "utf-8-sig", "utf-16"]))


def insert_column(rows, heading, values, index):
    for row, cell in zip(rows, [heading, *values], strict=True):
        row.insert(index, cell)


@pytest.mark.parametrize("layout", ["plain", "id", "index", "names", "class", "notes", "years", "spaces", "r", "arff"])
def test_points_round_trip(layout):
    for seed in SEEDS:
        rng = Random(f"{layout}/{seed}")
        count, dimensions = rng.randint(3, 12), rng.randint(2, 4)
        points = [[round(rng.uniform(-90, 900), 2) for _ in range(dimensions)] for _ in range(count)]
        rows, index = [rng.sample(ATTRIBUTES, dimensions), *map(list, points)], rng.randint(0, dimensions)
        lines = [" ".join(map(str, point)) for point in points]
        match layout:
            case "id":
                insert_column(rows, rng.choice(["id", "CustomerID", "No."]), rng.sample(range(999), count), index)
            case "index":
                insert_column(rows, rng.choice(["", "Unnamed: 0", "rownames", "X"]), range(count), 0)
            case "names":
                insert_column(rows, rng.choice(["name", "Shop"]), [f"Shop {n}" for n in range(count)], index)
            case "class":
                insert_column(rows, rng.choice(["class", "Species"]), rng.choices(range(3), k=count), index)
            case "notes":
                insert_column(rows, "Comments", rng.choices(["", "ok", "see 2, 3"], k=count), index)
            case "years":
                rows[0] = list(range(2019, 2019 + dimensions))
        if layout == "spaces":
            content = "\n".join(lines).encode()
        elif layout == "r":
            header = " ".join(f'"{heading}"' for heading in rows[0])
            content = "\n".join([header, *(f'"{n}" {line}' for n, line in enumerate(lines, 1))]).encode()
        elif layout == "arff":
            header = [f"@attribute '{heading}' numeric" for heading in rows[0]]
            content = "\n".join(["@relation r", *header, "@data", *(x.replace(" ", ",") for x in lines)]).encode()
        else:
            content = encode_rows(rows, rng)
        assert list(read_dataset(content, FIELDS).settings["points"].values()) == points, seed


@pytest.mark.parametrize("layout", ["full", "lower", "upper", "zero-filled", "unlabelled"])
def test_matrices_round_trip(layout):
    for seed in SEEDS:
        rng = Random(f"{layout}/{seed}")
        size = rng.randint(3, 8)
        matrix = [[0.0] * size for _ in range(size)]
        for i, j in combinations(range(size), 2):
            matrix[i][j] = matrix[j][i] = round(rng.uniform(2, 90), 1)
        diagonal, gap = rng.choice([0, 0, "X", "-", 2e-16]), 0 if layout == "zero-filled" else ""
        is_omitted = {"lower": int.__lt__, "zero-filled": int.__lt__, "upper": int.__gt__}.get(layout, int.__eq__)
        rows = [
            [diagonal if i == j else gap if is_omitted(i, j) else value for j, value in enumerate(row)]
            for i, row in enumerate(matrix)
        ]
        if layout != "unlabelled":
            names = rng.choice([list("ABCDEFGH"), [f"p{n}" for n in range(8)], list(range(1, 9))])[:size]
            rows = [[rng.choice(["", "km"]), *names], *([name, *row] for name, row in zip(names, rows, strict=True))]
        triangle = read_dataset(encode_rows(rows, rng), FIELDS).settings["distances"]
        assert build_full_matrix(triangle, "distances").tolist() == matrix, seed


@pytest.mark.parametrize("margin", [None, "Total", "Grand Total", "All"])
def test_counts_round_trip(margin):
    for seed in SEEDS:
        rng = Random(f"{margin}/{seed}")
        size = rng.randint(2, 5)
        counts = [[rng.randint(1, 30) if i == j else rng.choice([0, 3, 11]) for j in range(size)] for i in range(size)]
        headings = rng.choice([list("abcde"), [1, 2, 3, 4, 5]])[:size]
        rows = [[rng.choice(["cluster", "Row Labels", ""]), *headings]]
        rows += [[f"c{n}", *(count or rng.choice([0, ""]) for count in row)] for n, row in enumerate(counts, 1)]
        if margin:
            insert_column(rows, margin, map(sum, counts), size + 1)
            rows.append([margin, *map(sum, zip(*counts, strict=True)), sum(map(sum, counts))])
        assert read_dataset(encode_rows(rows, rng), {"counts"}).settings["counts"] == counts, seed


def test_rosters_and_marks_round_trip():
    for seed in range(80):
        rng = Random(seed)
        names = rng.sample(NAMES, rng.randint(2, 8))
        students = [Entry(f"0{n}-1", name, f"u{n}@example.edu", "", rng.choice("AB")) for n, name in enumerate(names)]
        marks = {student.code: rng.randint(0, 100) / 2 for student in students}
        rows = [
            [
                rng.choice(["Student ID", "學號"]),
                "Name",
                rng.choice(["Campus Email", "อีเมลนักศึกษา"]),
                "Section",
                "Score",
            ],
            *([s.code, s.name, s.email, s.section, marks[s.code]] for s in students),
        ]
        order = rng.sample(range(5), 5)
        rows = [[row[index] for index in order] for row in rows]
        rows += rng.choice([[], [["Total students:", len(names)]], [["Printed on", "08/01/2027"]], [["รวม 8 คน"]]])
        content = encode_rows(rows, rng)
        assert parse_roster(read_roster_table(content)) == students, seed
        assert parse_marks(read_marks_table(content), students, 50).marks == marks, seed


def count_calls(function):
    """Return the number of function calls that `function` makes, which measures its work without a clock."""
    count = 0

    def record_call(frame, event, argument):
        nonlocal count
        count += event in ("call", "c_call")

    sys.setprofile(record_call)
    try:
        function()
    finally:
        sys.setprofile(None)
    return count


@pytest.mark.parametrize("use", ["points", "roster"])
def test_work_is_linear_in_the_number_of_rows(use):
    def measure_reading(row_count):
        content = ("id,name,a,b\n" + "".join(f"{n},P{n},{n}.5,{n * 7 % 97}\n" for n in range(row_count))).encode()
        if use == "roster":
            return count_calls(lambda: parse_roster(read_roster_table(content)))
        return count_calls(lambda: read_dataset(content, FIELDS, {"n": 8}))

    measure_reading(10)  # imports the libraries
    assert measure_reading(5000) <= 12 * measure_reading(500)
