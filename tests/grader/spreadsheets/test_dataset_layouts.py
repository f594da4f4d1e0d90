"""Data files in the layouts of R, pandas, Excel, NumPy and Weka, read by the command."""

import json

import pytest

from exercises import all_kinds, read_problem, solve
from exercises.presentation.sheet_layout import serialize_sheet

POINTS = [[2.5, 10], [4, 5.5], [8, -4]]
INTEGER_POINTS = [[25, 10], [40, 55], [80, 4]]
DISTANCES = [[0, 4, 7], [4, 0, 5], [7, 5, 0]]
SIMILARITIES = [[1, 0.4, 0.7], [0.4, 1, 0.5], [0.7, 0.5, 1]]
COUNTS = [[5, 1], [0, 7]]
FLOWERS = "len,wid,species|1,1.5,a|1.2,1,a|1.1,2,b|8,9.5,b|9,8,b|8.5,9,b"


@pytest.fixture
def generate(grader, tmp_path):
    def run_command(kind, text, *options):
        (tmp_path / "data.csv").write_text(text.replace("|", "\n") + "\n", encoding="utf-8")
        return grader("generate", kind, "--data", tmp_path / "data.csv", "--seed", 1, *options)

    return run_command


def parse_field(result, field):
    assert result.exit_code == 0, result.stderr
    value = json.loads(result.stdout)[field]
    return list(value.values()) if isinstance(value, dict) else value


@pytest.mark.parametrize(
    "text",
    [
        "ShopID,a,b|17,2.5,10|4,4,5.5|90,8,-4",
        "shop_id,a,b|17,2.5,10|4,4,5.5|90,8,-4",
        "Unnamed: 0,a,b|0,2.5,10|1,4,5.5|2,8,-4",
        ",Unnamed: 0,a,b|0,7,2.5,10|1,8,4,5.5|2,9,8,-4",
        "rownames,a,b|3,2.5,10|8,4,5.5|9,8,-4",
        "X,a,b|3,2.5,10|8,4,5.5|9,8,-4",
        "X,x,y|1,2.5,10|2,4,5.5|3,8,-4",
        "zip,a,b|02134,2.5,10|02139,4,5.5|10001,8,-4",
        "#,x,y|1,2.5,10|2,4,5.5|3,8,-4",
        "a,b,target|2.5,10,0|4,5.5,1|8,-4,2",
        "Gender,a,b,Notes|F,2.5,10,|M,4,5.5,checked on 3 May|F,8,-4,",
        "a,b,State|2.5,10,New York|4,5.5,Ohio|8,-4,Utah",
        'Country,a,b|"Korea, Rep.",2.5,10|Peru,4,5.5|Chad,8,-4',
        "2.5,10,red|4,5.5,red|8,-4,blue",
        "y,name,x|10,A,2.5|5.5,B,4|-4,C,8",
        "x2,x1|10,2.5|5.5,4|-4,8",
        '"a" "b"|"1" 2.5 10|"2" 4 5.5|"3" 8 -4',
        '"a"\t"b"|"4"\t2.5\t10|"7"\t4\t5.5|"9"\t8\t-4',
        "# a b|2.500000000000000000e+00 1.0e+01|4.0e+00 5.5e+00|8.0e+00 -4.0e+00",
        "# made in 2020, by hand|# a,b|2.5,10|4,5.5|8,-4",
        "   2.5   10|     4  5.5|     8   -4  ",
        "     a    b|0  2.5   10|1    4  5.5|2    8   -4",
        "% note, 1|@ATTRIBUTE 'a a' REAL|@ATTRIBUTE b REAL|@ATTRIBUTE c {0,1}|@DATA|2.5,10,0|4,5.5,1|8,-4,1",
        "firm,2019,2020|Acme,2.5,10|Bolt,4,5.5|Core,8,-4",
        "2019,2020|2.5,10|4,5.5|8,-4",
        "0,1|2.5,10.0|4.0,5.5|8.0,-4.0",
        "Exported,2027-01-08|Rows,3||name,a,b|,(kg),(cm)|A,2.5,10|B,4,5.5|C,8,-4|Mean,4.8,3.8|Source: survey 2020",
        ",Size,|name,a,b|A,2.5,10|B,4,5.5|C,8,-4|Total,14.5,11.5",
        "name,a,b|A,2.5,10|Z,NA,3|B,4,5.5|Y,7,|C,8,-4",
        "name,a,b|Max,2.5,10|Page,4,5.5|Min,8,-4",
    ],
)
def test_points_are_read(generate, text):
    assert parse_field(generate("distances", text), "points") == POINTS


@pytest.mark.parametrize("text", ["25 10|40 55|80 4", "X,Y|25,10|40,55|80,4", "A,25,10|B,40,55|C,80,4"])
def test_integer_coordinates_are_not_ids(generate, text):
    assert parse_field(generate("distances", text), "points") == INTEGER_POINTS


@pytest.mark.parametrize(
    ("text", "field"),
    [
        ("0,1,2|0,4,7|4,0,5|7,5,0", "distances"),
        (",0,1,2|0,0,4,7|1,4,0,5|2,7,5,0", "distances"),
        ("0,4,7|4,1.1e-16,5|7,5,-2e-16", "distances"),
        ("0 4 7|4 0 5|7 5 0", "distances"),
        ("0|4 0|7 5 0", "distances"),
        ("0,0,0|4,0,0|7,5,0", "distances"),
        (",A,B,C|A,0,4,7|B,0,0,5|C,0,0,0", "distances"),
        (",A,B,C|A,X,,|B,4,X,|C,7,5,X", "distances"),
        (",A,B,C|A,x,4,7|B,4,x,5|C,7,5,x", "distances"),
        (",A,B,C|A,0,4,7|B,4,,5|C,7,5,0", "distances"),
        ("3|A,0|B,4,0|C,7,5,0", "distances"),
        ("A,X|B,4,X|C,7,5,X", "distances"),
        (",X,Y,Z|X,0,4,7|Y,4,0,5|Z,7,5,0", "distances"),
        ('"","V1","V2","V3"|"1",0,4,7|"2",4,0,5|"3",7,5,0', "distances"),
        ("  A B|B 4|C 7 5", "distances"),
        (",A,B,C,Notes|A,0,4,7,old|B,4,0,5,|C,7,5,0,", "distances"),
        (",A,B,C|,km,km,km|A,0,4,7|B,4,0,5|C,7,5,0", "distances"),
        ("km,New York,Los Angeles,San Jose|New York,,4,7|Los Angeles,,,5|San Jose,,,", "distances"),
        ("Dissimilarity,A,B,C|A,-|B,4,-|C,7,5,-", "distances"),
        ("Similarity,A,B,C|A,-,,|B,0.4,-,|C,0.7,0.5,-", "similarities"),
        ("Similarity,A,B,C|A,0,0,0|B,0.4,0,0|C,0.7,0.5,0", "similarities"),
        ("Similarity matrix|,A,B,C|A,,,|B,0.4,,|C,0.7,0.5,", "similarities"),
        ("1,0.4,0.7|0.4,0.9999999999999998,0.5|0.7,0.5,1.0000000000000002", "similarities"),
    ],
)
def test_matrices_are_read(generate, text, field):
    assert parse_field(generate("agglomerative", text), field) == (DISTANCES if field == "distances" else SIMILARITIES)


@pytest.mark.parametrize(
    "text",
    [
        "Count of id,Column Labels,,|Row Labels,a,b,Grand Total|c1,5,1,6|c2,,7,7|Grand Total,5,8,13",
        "Count of id,Column Labels,,|Row Labels,1,2,Grand Total|1,5,1,6|2,,7,7|Grand Total,5,8,13",
        "cluster,a,b,All|0,5,1,6|1,0,7,7|All,5,8,13",
        "row_0,0,1|0,5,1|1,0,7",
        "col_0,a,b|row_0,,|0,5,1|1,0,7",
        ",a,b,Gesamt|c1,5,1,6|c2,0,7,7|Gesamt,5,8,13",
        "cluster,1,2|c1,5,1|c2,-,7",
        "k,1,2|c1,5,1|c2,0,7",
        "species,0,1|a,5,0|b,1,7",
        "5 1|0 7",
        "cluster,a,b|1,5,1|2,0,7|,5,8",
        "cluster,class,Freq|1,a,5|2,a,0|1,b,1|2,b,7",
        "cluster,class|" + "1,a|" * 5 + "1,b|" + "2,b|" * 7,
        "class,cluster|" + "p,left|" * 5 + "q,left|" + "q,right|" * 7,
    ],
)
def test_counts_are_read(generate, text):
    assert parse_field(generate("entropy", text), "counts") == COUNTS


def test_a_class_column_gives_the_classes_of_kmeans_clusters(generate):
    result = generate("entropy", FLOWERS)
    assert parse_field(result, "counts") == [[2, 1], [0, 3]]
    assert "classes from species; clusters by k-means on len, wid" in result.stderr


@pytest.mark.parametrize(
    ("kind", "text", "message", "options", "expected"),
    [
        ("distances", "shop,a,b|1,25,10|2,40,55|3,80,4", "'shop' could be names", "--name-column shop", INTEGER_POINTS),
        ("distances", "a,b,k|2.5,10,0|4,5.5,1|8,-4,1", "'k' could be classes", "--columns a,b", POINTS),
        ("distances", "2.5,10,0|4,5.5,1|8,-4,1", "'column 3' could be classes", "--columns 1,2", POINTS),
        ("distances", "x,y,age|2.5,10,31|4,5.5,40|8,-4,22", "'age' may not be", "--columns x,y", POINTS),
        ("distances", "0,1|25,10|40,55|80,4", "could be headings or data", "--header", INTEGER_POINTS),
        ("distances", "0,1|25,10", "could be headings or data", "--no-header", [[0, 1], [25, 10]]),
        ("distances", "b,a,c|10,2.5,|5.5,4,|-4,8,77", "missing value, as under 'c'", "--columns a,b", POINTS),
        ("distances", "x,y,x,y|25,10,1,1|40,55,2,2|80,4,3,9", "headed 'x'", "--columns 1,2", INTEGER_POINTS),
        ("entropy", "cluster,a,b,size|1,5,1,6|2,0,7,7", "'size' could be a class or", "--columns a,b", COUNTS),
        ("entropy", "1,2,3|8,2,1|1,9,4", "could be headings or data", "--header", [[8, 2, 1], [1, 9, 4]]),
        ("entropy", "sex,type,cluster|f,a,1|m,b,2|f,b,2", "'sex', 'type'", "--class-column type", [[1, 0], [0, 2]]),
    ],
)
def test_an_ambiguous_file_names_the_option_that_settles_it(generate, kind, text, message, options, expected):
    result = generate(kind, text)
    assert (result.exit_code, result.stdout) == (1, "")
    assert message in result.stderr and options.split()[0].replace("no-", "") in result.stderr
    assert parse_field(generate(kind, text, *options.split()), "counts" if kind == "entropy" else "points") == expected


@pytest.mark.parametrize(
    ("kind", "text", "message"),
    [
        ("distances", "name,a,b|A,$5,1|B,$7,2", "line 2: '$5' is not a number"),
        ("distances", "a;b|1.250;2,5|3;4", "line 2: '1.250' could be two numbers"),
        ("distances", "shop,a,b|101,2.5,10|102,4,5.5|103,8,-4|104,1,1", "'shop' could be"),
        ("distances", "1,5 2,5|3,5 4,5", "line 1: '5 2' is not a number"),
        ("distances", "900|1 200|1 300", "line 1: expected at least 2 cells, got 1"),
        ("agglomerative", ",A,B,C|Z,0,4,7|B,4,0,5|C,7,5,0", "line 2: the row 'Z' has no column"),
        ("agglomerative", ",A,B,C|Z,0,,|B,4,0,|C,7,5,0", "there is no number for"),
        ("entropy", "cluster,a,b|1,2.5,1|2,0,7", "line 2: '2.5' is not a count"),
    ],
)
def test_an_invalid_file_is_rejected(generate, kind, text, message):
    result = generate(kind, text)
    assert result.exit_code == 1 and message in result.stderr


def test_the_command_reports_what_it_read(generate):
    result = generate("distances", "CustomerID,Gender,Income,Score|14,F,22,61|58,M,30,12|60,M,,3|131,F,74,85")
    assert result.stderr.splitlines() == [
        "3 points; coordinates Income, Score; names from CustomerID; left out Gender",
        "Line 4 is left out (missing value): '60, M, 3'",
    ]
    assert list(json.loads(result.stdout)["points"]) == ["14", "58", "131"]


def test_n_samples_from_all_of_a_large_file(generate):
    text = "a,b|" + "|".join(f"{index}.5,{index * 7 % 101}" for index in range(3000))
    assert "at most 200 points, got 3000; add the setting n" in generate("distances", text).stderr
    result = generate("distances", text, "--set", "n=6", "--count", 20)
    points = [point for line in result.stdout.splitlines() for point in json.loads(line)["points"].items()]
    assert len(points) == 120 and {int(x) // 1000 for _, (x, _) in points} == {0, 1, 2}
    assert all(name == f"A{int(x) + 1}" and y == int(x) * 7 % 101 for name, (x, y) in points)


def test_a_set_file_selects_columns(grader, tmp_path):
    (tmp_path / "shops.csv").write_text("shop,a,b\n1,25,10\n2,40,55\n3,80,4\n")
    exercise = 'id = "a"\n[[exercise]]\nkind = "distances"\ndata = "shops.csv"\n'
    (path := tmp_path / "set.toml").write_text(exercise)
    assert "choose with columns / name_column" in grader("generate", path).stderr
    path.write_text(exercise + 'columns = ["b", "a"]\nname_column = "shop"\nattribute_names = ["east", "north"]')
    result = grader("generate", path)
    [problem] = json.loads(result.stdout)["papers"][0]["problems"]
    assert (problem["points"]["2"], problem["attribute_names"]) == ([55, 40], ["east", "north"])
    assert "shops.csv: 3 points; coordinates b, a; names from shop" in result.stderr


@pytest.mark.parametrize("kind", [kind.name for kind in all_kinds() if "points" in kind.settings.model_fields])
def test_headings_label_the_sheet_and_leave_the_key_unchanged(generate, kind):
    rows = "1,2|2,1|2,4|4,2|3,9|1,11|4,12|5,10|10,3|12,2|11,6|13,5"
    result = generate(kind, "Income,Score|" + rows)
    assert result.exit_code == 0, result.stderr
    data = json.loads(result.stdout)
    with_names, plain = read_problem(data), read_problem({k: v for k, v in data.items() if k != "attribute_names"})
    assert serialize_sheet(with_names)["rules"][0] == "The coordinates are x = Income, y = Score."
    assert solve(with_names).answers == solve(plain).answers
    assert "attribute_names" not in plain.as_json() and "Income" not in json.dumps(serialize_sheet(plain))
