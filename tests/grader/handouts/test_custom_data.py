"""Points and matrices as people save them."""

import io
import json

import numpy as np
import openpyxl
import pytest
from scipy.spatial.distance import pdist, squareform

from exercises import InputError
from grader.problem_sets.set_file import build_upload_reader, read_standalone_set, serialize_set
from grader.spreadsheets.dataset_parser import read_dataset

ANY = {"points", "distances", "similarities"}
POINTS_BY_NAME = {"A": [2, 10], "B": [2.5, 5], "C": [8, -4]}
NUMBERED = dict(zip(["A1", "A2", "A3"], POINTS_BY_NAME.values(), strict=True))
TRIANGLE = {"A": [0], "B": [4, 0], "C": [7, 5, 0]}
BARE_TRIANGLE = {"A": [], "B": [4], "C": [7, 5]}


def read_settings(text, fields=ANY):
    settings = read_dataset(text.replace("|", "\r\n").encode(), fields).settings
    return {name: value for name, value in settings.items() if name != "attribute_names"}


@pytest.mark.parametrize(
    ("text", "points"),
    [
        ("name,x,y|A,2,10|B,2.5,5|C,8,-4", POINTS_BY_NAME),
        ("A,2,10|B,2.5,5|C,8,-4", POINTS_BY_NAME),
        ("x,y,name|2,10,A|2.5,5,B|8,-4,C|12.5,11,Total", POINTS_BY_NAME),
        ("Towns|name,x,y|A,2,10|B,2.5,5|C,8,-4", POINTS_BY_NAME),
        ("Towns|A,2,10|B,2.5,5|C,8,-4", POINTS_BY_NAME),
        ("\ufeffจุด;x;y|A;2;10|B;2,5;5|C;8;−4", POINTS_BY_NAME),
        ("Week 3 data,,,|,,,|,Point,x,y|,A,2,10|,B,2.5,5|,C,8,-4|,Source: notes,,", POINTS_BY_NAME),
        ('"x","y"|"A",2,10|"B",2.5,5|"C",8,-4', POINTS_BY_NAME),
        ('A,"(2, 10)"|B,"(2.5, 5)"|C,"(8, -4)"', POINTS_BY_NAME),
        ('point,position|A,"(2, 10)"|B,"(2.5, 5)"|C,"(8, -4)"', POINTS_BY_NAME),
        (",A,B,C|x,2,2.5,8|y,10,5,-4", POINTS_BY_NAME),
        ("x\ty|2\t10|2.5\t5|8\t-4", NUMBERED),
        ("2,10|2.5,5|8,-4", NUMBERED),
        (",x,y|0,2,10|1,2.5,5", {"0": [2, 10], "1": [2.5, 5]}),
        (",0,1|0,2,10|1,2.5,5|2,8,-4", {"0": [2, 10], "1": [2.5, 5], "2": [8, -4]}),
        ("id,age,income|1,30,5|2,41,6|3,28,2", {"1": [30, 5], "2": [41, 6], "3": [28, 2]}),
        ("x,y,z|1,5,2|2,0,3|3,1,1", {"A1": [1, 5, 2], "A2": [2, 0, 3], "A3": [3, 1, 1]}),
        ("x|1|4|9", {"A1": [1], "A2": [4], "A3": [9]}),
    ],
)
def test_points(text, points):
    assert read_settings(text) == {"points": points}


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        (",A,B,C|A,0,4,7|B,4,0,5|C,7,5,0", TRIANGLE),
        ("km,A,B,C|A,0,,|B,4,0,|C,7,5,0", TRIANGLE),
        (",A,B,C|A,0,4,7|B,,0,5|C,,,0", TRIANGLE),
        (",C,A,B|A,7,0,4|B,5,4,0|C,0,7,5", TRIANGLE),
        (",X1,X2,X3|A,0,4,7|B,4,0,5|C,7,5,0", TRIANGLE),
        ("A,B,C|0,4,7|4,0,5|7,5,0", TRIANGLE),
        ("A,0|B,4,0|C,7,5,0", TRIANGLE),
        (",A,B,C|A,-,4,7|B,4,-,5|C,7,5,-", BARE_TRIANGLE),
        ("A|B,4|C,7,5", BARE_TRIANGLE),
        (",A,B,C|A,,,|B,4,,|C,7,5,", BARE_TRIANGLE),
        (",A,B|B,4,|C,7,5", BARE_TRIANGLE),
        (",B,C|A,4,7|B,,5", BARE_TRIANGLE),
        (",1,2,3|1,0,4,7|2,4,0,5|3,7,5,0", dict(zip("123", TRIANGLE.values(), strict=True))),
    ],
)
def test_matrices(text, rows):
    assert read_settings(text) == {"distances": rows}


def test_a_matrix_that_numpy_saved():
    matrix, file = squareform(pdist([[0, 0], [3, 4], [1, 7], [9, 2]])), io.BytesIO()
    np.savetxt(file, matrix, delimiter=",")
    rows = read_dataset(file.getvalue(), ANY).settings["distances"]
    assert list(rows.values()) == [row[: index + 1] for index, row in enumerate(matrix.tolist())]


def test_similarities_and_counts():
    assert read_settings(",A,B|A,1,0.3|B,0.3,1") == {"similarities": {"A": [1], "B": [0.3, 1]}}
    assert list(read_settings(",A,B,C|A,-,.4,.7|B,.4,-,.5|C,.7,.5,-", {"similarities"})) == ["similarities"]
    assert read_settings("cluster,a,b,Total|1,5,1,6|2,0,7,7|Total,5,8,13", {"counts"}) == {"counts": [[5, 1], [0, 7]]}
    assert read_settings("cluster,a,b|1,5,1|2,0,7", {"counts"}) == {"counts": [[5, 1], [0, 7]]}


@pytest.mark.parametrize(
    ("text", "fields", "message"),
    [
        ("name,x,y|A,2,10|B,3-Jan,5", ANY, "line 3: '3-Jan' is not a number"),
        ("name,x,y|A,2,(10)|B,3,5", ANY, "line 2: '(10)' is not a number"),
        ("A,2,l0|B,3,5|C,1,1", ANY, "line 1: 'l0' is not a number"),
        ("name,x,y|A,2,10|B,3,5|C", ANY, "line 4: expected at least 3 cells, got 1"),
        ('name,x,y|A,2,10|B,"1,250",5', ANY, "line 3: '1,250' could be two numbers"),
        ("name,x,y|A,2,10|B,2,5,5|C,1,1", ANY, "line 3: a cell in column 4 has no heading"),
        ("name,x,y|A,2,10|A,3,5", ANY, "line 3: 'A' is given twice"),
        ("customer,age,income|1,30,5|2,41,6|3,28,2", ANY, "could be names or coordinates"),
        (",A,B,C|A,0,4,7|B,4,0,5|C,7,6,0", ANY, "line 4: the matrix is not symmetric"),
        (",A,B,C|A,0,,|B,4,0,|C,,5,0", ANY, "no number for 'A' and 'C'"),
        (",A,B,C|A,0,4,7|B,4,0,5|C,7,5,0", {"points"}, "a matrix of distances, which this kind does not take"),
        ("0,4,7|4,0,5|7,5,0", {"points"}, "a matrix of distances, which this kind does not take"),
        ("just,some|words,here", ANY, "it has no numbers"),
        ("|".join(["1,2"] * 5000), ANY, "at most 200 points, got 5000"),
    ],
    ids=lambda value: str(value)[:30] if isinstance(value, str) else "",
)
def test_what_is_rejected(text, fields, message):
    with pytest.raises(InputError) as error:
        read_settings(text, fields)
    assert message in str(error.value)


def test_the_command_takes_a_workbook(grader, tmp_path):
    book = openpyxl.Workbook()
    for row in [["Towns"], [], ["name", "x", "y"], *([name, *position] for name, position in POINTS_BY_NAME.items())]:
        book.active.append(row)
    book.save(path := tmp_path / "towns.xlsx")
    for arguments in (["--data", path], ["--set", f"points=@{path}"]):
        assert json.loads(grader("generate", "distances", *arguments).stdout)["points"] == POINTS_BY_NAME
    assert "kind concepts takes no points" in grader("generate", "concepts", "--data", path).stderr


@pytest.mark.parametrize("entry", [{"data": "m.csv"}, {"settings": {"distances": "m.csv"}}])
def test_a_set_keeps_the_data_and_not_the_files_name(entry):
    files = build_upload_reader({"m.csv": b",A,B,C\nA,0\nB,4,0\nC,7,5,0\n"})
    problem_set = read_standalone_set({"id": "a", "exercise": [{"kind": "agglomerative", **entry}]}, files)
    [exercise] = serialize_set(problem_set, "UTC")["exercise"]
    assert "data" not in exercise and exercise["settings"] == {"distances": TRIANGLE}
