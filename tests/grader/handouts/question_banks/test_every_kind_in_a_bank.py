from functools import cache
from random import Random
from xml.etree import ElementTree

import pytest

from exercises import generate, grade
from exercises.catalogue import build_layout, list_kind_names
from exercises.formats import Count, Number
from exercises.notation import format_decimal, get_last_digit_unit
from exercises.simulation.students import StudentProfile, simulate_answers
from tests.grader.handouts.question_banks.blank_conversion import (
    convert_for_lms,
    convert_for_marker,
    export_question,
    list_cells,
)
from tests.grader.handouts.question_banks.readers import extract_text
from tests.support.helpers import list_uncredited_cells

VALID_PROFILES = [
    StudentProfile(writes, carries, varies_methods=True)
    for writes in ("rounded", "truncated")
    for carries in ("calculator", "written", "either")
]
every_kind = pytest.mark.parametrize("kind", list_kind_names())
both_formats = pytest.mark.parametrize("form", ["moodle", "qti"])


@cache
def export_sample(form, kind, preset="standard"):
    problem = generate(kind, "banks", None, preset)
    return problem, export_question(form, problem, solutions=preset == "standard")


def get_hardest_preset(kind):
    return "easy" if kind == "kmeans-empty" else "hard"  # two empty clusters may be repaired in either order


def get_correct_answers(problem, question):
    pairs = zip(list_cells(problem), question.blanks, strict=True)
    return {cell.id: convert_for_marker(cell, blank.correct_answer) for cell, blank in pairs}


@every_kind
@both_formats
def test_our_marker_gives_the_exported_answers_full_marks(form, kind):
    for problem, question in (export_sample(form, kind), export_sample(form, kind, get_hardest_preset(kind))):
        result = grade(problem, get_correct_answers(problem, question), follow_through=0)
        assert result.score == 1
        assert all(blank.grade_answer(blank.correct_answer) == pytest.approx(1) for blank in question.blanks)
        assert all(ElementTree.fromstring(figure).tag.endswith("}svg") for figure in question.figures)


@every_kind
@both_formats
def test_a_student_who_rounds_or_truncates_honestly_loses_nothing(form, kind):
    problem, question = export_sample(form, kind, get_hardest_preset(kind))
    random = Random(kind)
    for profile in [StudentProfile("in full"), *VALID_PROFILES, *VALID_PROFILES]:
        answers = convert_for_lms(problem, simulate_answers(problem, profile, random), question.blanks)
        for cell, blank, answer in zip(list_cells(problem), question.blanks, answers, strict=True):
            assert blank.grade_answer(answer) == pytest.approx(1), (cell.id, answer, profile)


@every_kind
@both_formats
def test_an_error_is_wrong_unless_our_marker_takes_it_for_rounding(form, kind):
    problem, question = export_sample(form, kind)
    numbers = [
        pair for pair in zip(list_cells(problem), question.blanks, strict=True) if isinstance(pair[0].format, Number)
    ]
    for cell, blank in Random(kind).sample(numbers, min(len(numbers), 6)):
        for error in (
            (1, -1) if isinstance(cell.format, Count) else (1, -1, 0.1, -0.1, 2 * get_last_digit_unit(problem.decimals))
        ):
            answer = format_decimal(float(blank.correct_answer) + error, problem.decimals)
            if blank.grade_answer(answer):
                assert cell.id not in list_uncredited_cells(grade(problem, {cell.id: answer})), (cell.id, answer)


@every_kind
def test_moodle_takes_as_much_for_a_missing_step_as_our_marker(kind):
    problem, question = export_sample("moodle", kind)
    steps = {cell_id: step.name for cell_id, (step, _) in build_layout(problem).required_cells.items()}
    weights = {cell.id: blank.weight for cell, blank in zip(list_cells(problem), question.blanks, strict=True)}
    for name in set(steps.values()):
        answers = {cell: text for cell, text in get_correct_answers(problem, question).items() if steps[cell] == name}
        # A blank cell can earn marks, as an empty set or as a skipped round, so the other cells are unreadable.
        score = grade(problem, dict.fromkeys(steps, "?") | answers).score
        assert sum(map(weights.get, answers)) / question.marks == pytest.approx(score, abs=0.002)


@every_kind
def test_neither_widths_nor_ticking_everything_pay_in_moodle(kind):
    _, question = export_sample("moodle", kind)
    numbers = [blank for blank in question.blanks if blank.box_type in ("NM", "SA")]
    assert len({max(len(text.partition(":")[0]) for _, text in blank.options) for blank in numbers}) <= 1
    for blank in question.blanks:
        all_options = [text for _, text in blank.options]
        assert blank.box_type != "MR" or blank.correct_answer == all_options or blank.grade_answer(all_options) < 1e-9


@every_kind
@both_formats
def test_the_statement_offers_nothing_that_the_lms_would_mark_wrong(form, kind):
    text = extract_text(export_sample(form, kind)[1].text)
    for phrase in ("may skip", "as a fraction", "in any order", "either half", "half their share"):
        assert phrase not in text
