"""Summary rows, derived columns and labels that must not be read as data."""

import pytest

from exercises.errors import InputError
from grader.spreadsheets.dataset_parser import build_dataset_selection, read_dataset
from grader.spreadsheets.roster_parser import parse_roster, read_roster_table


def encode_lines(text):
    return text.replace("|", "\n").encode()


def read_field(field, text, **options):
    return read_dataset(encode_lines(text), [field], selection=build_dataset_selection(**options)).settings[field]


@pytest.mark.parametrize(
    "text",
    [
        "name,a,b|A,15,39|B,16,81|C,70,6|Min,15,6|Max,70,81|Std Dev,31.5,37.6",
        "name,a,b|A,15,39|B,16,81|C,70,6|Mean,33.7,42|Variance,990,1413",
        "name,a,b|Ann,15,39|Bob,16,81|Max,70,6",
        "level_0,index,a,b|0,4,15,39|1,9,16,81|2,11,70,6",
        "Channel,a,b,Customer_Segment|2,15,39,1|2,16,81,1|1,70,6,2",
    ],
)
def test_statistics_and_labels_are_not_coordinates(text):
    assert list(read_field("points", text).values()) == [[15, 39], [16, 81], [70, 6]]


def test_space_separated_names_may_contain_spaces():
    points = read_field("points", "         a  b|New York 15 39|Ohio     16 81|Utah     70  6")
    assert points == {"New York": [15, 39], "Ohio": [16, 81], "Utah": [70, 6]}


@pytest.mark.parametrize(
    ("text", "message", "column", "expected"),
    [
        ("from,to,km|A,B,3|A,C,9|B,C,6", "pairs of points", "km", [[3], [9], [6]]),
        ("a,b,c,d|5.1,3.5,0,1|4.9,3.1,1,1|7.5,3.2,0,0", "classes or coordinates", "d", [[1], [1], [0]]),
    ],
)
def test_ambiguous_coordinates_require_a_selection(text, message, column, expected):
    with pytest.raises(InputError, match=message):
        read_field("points", text)
    assert list(read_field("points", text, columns=column).values()) == expected


@pytest.mark.parametrize(
    "text",
    [
        "col_0,0,1|row_0,,|0,6,1|1,0,8",
        "Cluster,a,b,Entropy,Purity|1,6,1,0.59,0.86|2,0,8,0,1|Total,6,9,0.28,0.93",
        ",Var1,Var2,Freq|1,1,a,6|2,2,a,0|3,1,b,1|4,2,b,8",
    ],
)
def test_counts_exclude_labels_and_cluster_statistics(text):
    assert read_field("counts", text) == [[6, 1], [0, 8]]


@pytest.mark.parametrize(
    "text",
    [
        "id,name|001,Ida Moss|002,Raj Vale|ชาย 1 คน,หญิง 1 คน|男生1人,女生1人",
        "學號,姓名,備註|001,Ida Moss,|002,Raj Vale,dropped a quiz|003,Al Roe,停修|004,Cy Poe,W",
        "Name,Login ID,SIS ID|Ida Moss,imoss,001|Raj Vale,rvale,002",
    ],
)
def test_a_roster_gives_the_ids_of_enrolled_students(text):
    assert [student.code for student in parse_roster(read_roster_table(encode_lines(text)))] == [
        "001",
        "002",
    ]
