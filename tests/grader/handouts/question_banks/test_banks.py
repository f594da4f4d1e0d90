from functools import partial

import pytest

from exercises import generate
from exercises.errors import InputError
from grader.handouts.answer_key import build_fixed_key
from grader.handouts.question_banks import moodle_xml
from grader.handouts.question_banks.export import BankExercise, export_bank
from tests.grader.handouts.question_banks.blank_conversion import export_question, list_cells
from tests.grader.handouts.question_banks.readers import READERS, extract_text, read_moodle
from tests.support.helpers import build_problem

both_formats = pytest.mark.parametrize("form", ["moodle", "qti"])
DISTANCES = BankExercise(10, partial(generate, "distances"))
SPECIAL_TITLE = "/#$*<b>&}~ ]]> a/b {1:SA:=x} {#1} &amp; @@PLUGINFILE@@"
SPECIAL_NAMES = ["#$*<b>&~", "]]>", "=x%", "a\\", "%50%&", "[box1]"]


def build_fixed_exercise(kind, **fields):
    sheet_problem = build_problem(kind, **fields)
    return BankExercise(10, lambda _: sheet_problem)


def map_cells_to_blanks(form, sheet_problem):
    return dict(
        zip((cell.id for cell in list_cells(sheet_problem)), export_question(form, sheet_problem).blanks, strict=True)
    )


def build_kmeans_fields(points, centroids, **fields):
    named_points = {name: [x, 0] for name, x in zip("ABCDEF", points, strict=False)}
    return {"points": named_points, "centroids": [[x, 0] for x in centroids], "rounds": 2, **fields}


@both_formats
def test_each_exercise_is_a_group_of_different_variants_and_a_seed_repeats_them(form):
    increments = []
    exercises = [DISTANCES, BankExercise(2.5, partial(generate, "pair-counting"))]
    bank = export_bank(form, "w1", "Week 1", exercises, "seed", 12, report_progress=increments.append)
    questions = READERS[form](bank.files[0])
    groups = [question.group[-1] for question in questions]
    assert groups == ["1. Distance matrix (10 marks)"] * 12 + ["2. Rand and Jaccard (2.5 marks)"] * 12
    assert questions[0].name == "1. Distance matrix (10 marks), variant 01"
    assert questions[0].marks == 10
    assert len({question.text for question in questions}) == sum(increments) == 24
    assert export_bank(form, "w1", "Week 1", exercises, "seed", 12).files == bank.files
    assert export_bank(form, "w1", "Week 1", exercises, "other", 12).files != bank.files


@both_formats
def test_figures_and_the_worked_solution_can_be_left_out(form):
    sheet_problem = build_problem("kmeans", **build_kmeans_fields([0, 1, 9], [0, 9], rounds=1))
    complete, minimal = (
        export_question(form, sheet_problem),
        export_question(form, sheet_problem, figures=False, solutions=False),
    )
    assert len(complete.figures) > 1 and "Centroids after round 1" in complete.feedback
    assert (minimal.figures, minimal.feedback, minimal.blanks) == ([], "", complete.blanks)


@both_formats
def test_odd_titles_and_names_come_out_as_typed(form):
    points = {name: [x, 0] for name, x in zip(SPECIAL_NAMES, (0, 1, 2, 10, 11, 20), strict=True)}
    question = export_question(form, build_problem("dbscan", points=points, eps=2.5, min_pts=2), title=SPECIAL_TITLE)
    assert question.group[0].startswith(SPECIAL_TITLE)
    for page in (question.text, question.feedback):
        assert all(name in extract_text(page).replace("\N{WORD JOINER}", "") for name in SPECIAL_NAMES)
    assert question.blanks[0].grade_answer(SPECIAL_NAMES[1:3] if form == "moodle" else "]]>, =x%") == 1
    assert form == "qti" or [text for _, text in question.blanks[0].options] == [*SPECIAL_NAMES[1:], "none"]


@both_formats
def test_a_number_may_be_rounded_or_truncated_and_no_more(form):
    blanks = map_cells_to_blanks(
        form, build_problem("kmeans", **build_kmeans_fields([2, 4, 5, 20, 21, 23], [2, 20], metric="manhattan"))
    )

    def list_accepted_answers(cell, *answers):
        return [answer for answer in answers if blanks[cell].grade_answer(answer)]

    assert list_accepted_answers("centroids1.c1.x", "3.65", "3.66", "3.667", "3.67", "3.68", "3.7") == [
        "3.66",
        "3.667",
        "3.67",
    ]
    assert list_accepted_answers("centroids1.c2.x", "21.32", "21.33", "21.34") == ["21.33"]
    assert list_accepted_answers("round1.B.d1", "1.99", "2", "2.0", "2.00", "2.01") == ["2", "2.0", "2.00"]
    # 4 - 11/3 is 0.33, but from a truncated centroid it is 0.34.
    assert list_accepted_answers("round2.B.d1", "0.32", "0.33", ".33", "0.34", "0.35") == ["0.33", ".33", "0.34"]


@both_formats
def test_decimal_commas_and_fractions_count_but_their_misreadings_do_not(form):
    sheet = build_problem("kmeans", **build_kmeans_fields([2, 4, 5, -20, -21, -23], [2, -20], metric="manhattan"))
    blanks = map_cells_to_blanks(form, sheet)
    for cell_id, correct, incorrect in [
        ("centroids1.c1.x", ["3,67", "3,66", "3,667", "11/3"], ["367", "11", "11/4", "3,68", "-3,67", "13,67"]),
        ("centroids1.c2.x", ["-21,33", "-64/3"], ["21,33", "-2133", "-64"]),
        ("round1.B.d1", ["2", "2,0", "2,00"], ["200", "20", "2,01", "2/3"]),
        ("round2.B.d1", ["0,33", "1/3"], ["33", "1"]),
    ]:
        assert [answer for answer in correct + incorrect if blanks[cell_id].grade_answer(answer)] == correct
    assert "with a decimal point or comma" in export_question(form, sheet).text


def test_a_range_too_wide_for_patterns_keeps_a_tolerance_and_the_statement_reports_it():
    points = {name: [x, 0] for name, x in zip("ABCD", (0, 100, 300, 1000), strict=True)}
    sheet = build_problem("k-distance", points=points, k=1)
    eps = map_cells_to_blanks("moodle", sheet)["result.eps"]
    assert [eps.grade_answer(answer) for answer in ("199.99", "200", "456.789", "700")] == [0, 1, 1, 0]
    assert "Commas, fractions and roots cannot be read" in export_question("moodle", sheet).text


def test_canvas_feedback_loses_working_before_tables_and_reports_it():
    sheet = generate("elbow", "banks")
    complete, shortened = (export_question(form, sheet).feedback for form in ("moodle", "qti"))
    assert len(complete) > 5_120 > len(shortened)
    assert shortened.count('class="answer"') == complete.count('class="answer"') > 0
    assert "does not fit" in shortened and "does not fit" not in complete
    assert "does not fit" not in export_question("qti", generate("distances", 1, {"n": 3})).feedback


@both_formats
def test_a_euclidean_distance_may_come_from_a_rounded_square_and_no_more(form):
    blank = map_cells_to_blanks(form, build_problem("kmeans", **build_kmeans_fields([2, 4, 5, 20, 21, 23], [2, 20])))[
        "round2.B.d1"
    ]
    # 0.33² may be written 0.10, whose root rounds to 0.32, and 0.34² may be written 0.12, whose root rounds to 0.35.
    answers = ["0.30", "0.31", "0.32", "0.33", "0.34", "0.35", "0.36"]
    assert [answer for answer in answers if blank.grade_answer(answer)] == ["0.32", "0.33", "0.34", "0.35"]


@both_formats
def test_a_range_takes_its_low_end_but_not_its_high_end(form):
    points = {name: [x, 0] for name, x in zip("ABCD", (0, 1, 3, 10), strict=True)}
    eps = map_cells_to_blanks(form, build_problem("k-distance", points=points, k=1))["result.eps"]
    assert [eps.grade_answer(answer) for answer in ("1.99", "2", "4.5", "6.99", "7")] == [0, 1, 1, 1, 0]


@both_formats
def test_free_clusters_are_numbered_as_they_first_appear(form):
    # B is a border point of the cluster whose core comes last.
    points = {name: [x, 0] for name, x in zip("ABCDEFG", (50, 12, 0, 1, 2, 10, 11), strict=True)}
    sheet_problem = build_problem("dbscan", points=points, eps=1, min_pts=3)
    blanks = map_cells_to_blanks(form, sheet_problem)
    assert [blanks[f"points.{name}.cluster"].correct_answer for name in "ABCDEFG"] == list("0122211")
    assert "in the order in which they first appear" in export_question(form, sheet_problem).text
    assert blanks["points.A.neighbours"].correct_answer in ("none", ["none"])


@pytest.mark.parametrize(
    ("fields", "tied"),
    [
        (build_kmeans_fields([0, 1, 5, 9, 10], [0, 9]), False),
        (build_kmeans_fields([0, 1, 5, 9, 10], [0, 10]), True),
        (build_kmeans_fields([0, 1, 5, 9, 10], [0, 10], ask=["centroids"]), True),  # the tie has no cell
        (build_kmeans_fields([0, 1, 5, 9, 10], [0, 10], ask=["distances1"]), False),  # nothing asked comes after it
        (build_kmeans_fields([0, 1, 5, 9, 10], [0, 10.004]), True),  # 5 and 5.004 are written alike
    ],
)
def test_ties_are_found_wherever_they_change_an_answer(fields, tied):
    assert build_fixed_key(build_problem("kmeans", **fields)).has_tie is tied


@both_formats
def test_tied_draws_are_passed_over_and_a_given_tie_is_named(form):
    tied = build_fixed_exercise("kmeans", **build_kmeans_fields([0, 1, 5, 9, 10], [0, 10]))
    mixed = BankExercise(1, lambda seed: generate("distances", seed) if seed[-1] in "05" else tied.sample_problem(seed))
    fixed = build_fixed_exercise("kmeans", **build_kmeans_fields([0, 1, 5, 9, 10], [0, 9]))
    bank = export_bank(form, "w1", "Week 1", [tied, mixed, fixed], "s", 5)
    assert [question.group[-1][0] for question in READERS[form](bank.files[0])] == list("222223")
    assert str(bank.warnings[0]).startswith("1. k-means (10 marks) is left out: a tie")
    assert str(bank.warnings[1]).startswith("3. k-means (10 marks) has only 1 variant")
    with pytest.raises(InputError, match=r"nothing can be exported.* a tie"):
        export_bank(form, "w1", "Week 1", [tied], "s", 5)


@pytest.mark.parametrize(("form", "reason"), [("moodle", "more than 900 answers"), ("qti", "too long")])
def test_a_sheet_that_the_lms_would_cut_short_is_left_out(form, reason):
    large = build_fixed_exercise("distances", points={f"P{x}": [x, 0] for x in range(45)})
    bank = export_bank(form, "w1", "Week 1", [large, DISTANCES], "s", 1, solutions=False)
    assert reason in str(bank.warnings[0])


def test_moodle_files_are_split_to_be_uploaded_and_each_names_its_categories(monkeypatch):
    complete = export_bank("moodle", "w1", "Week 1", [DISTANCES] * 2, "s", 5).files
    monkeypatch.setattr(moodle_xml, "MAX_FILE_BYTES", max_bytes := len(complete[0]) // 3)
    parts = export_bank("moodle", "w1", "Week 1", [DISTANCES] * 2, "s", 5).files
    assert len(parts) > 2 and max(map(len, parts)) < max_bytes + 100
    assert [question for part in parts for question in read_moodle(part)] == read_moodle(*complete)


def test_moodle_files_are_split_so_that_no_import_takes_long(monkeypatch):
    monkeypatch.setattr(moodle_xml, "MAX_BOXES_PER_FILE", 25)
    parts = export_bank("moodle", "w1", "Week 1", [DISTANCES], "s", 5).files
    assert [sum(len(question.blanks) for question in read_moodle(part)) for part in parts] == [20, 20, 10]


def test_the_decimal_places_are_given_before_the_rule_that_refers_to_them():
    text = export_question("moodle", generate("silhouette", 1), solutions=False).text
    assert text.index("Give numbers to 3 decimal places.") < text.index("that many places")


def test_a_choice_of_one_is_still_a_question_that_moodle_imports():
    assert (
        export_question("moodle", build_problem("kmeans", **build_kmeans_fields([0, 1, 5], [0])))
        .blanks[1]
        .correct_answer
        == "1"
    )


def test_a_step_that_carries_no_marks_earns_none():
    sheet_problem = generate("kmeans", 1, {"ask": ["distances1", "clusters1"], "step_weights": {"distances": 0}})
    assert [blank.box_type for blank in export_question("moodle", sheet_problem).blanks if blank.weight] == ["MC"] * 8
    assert len(export_question("qti", sheet_problem).blanks) == 8
