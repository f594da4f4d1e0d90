"""The quiz's marking, its problem files and its generator. test_concepts_bank.py has the built-in questions."""

import json
import tomllib
from collections import Counter
from gettext import NullTranslations

import pytest

from exercises import generate, generate_many, grade, read_problem, solve
from exercises.errors import InputError
from exercises.kinds.concepts.bank import BANK, list_templates
from exercises.kinds.concepts.question_builders import RandomTemplate
from exercises.presentation.sheet_layout import serialize_sheet
from exercises.presentation.worked_solution import build_worked_solution
from exercises.text import use_translations
from tests.support.helpers import ROOT, build_problem, get_correct_answers, get_incorrect_cells, get_mistake_ids

CUSTOM_QUESTIONS = tomllib.loads((ROOT / "examples/own-questions.toml").read_text(encoding="utf-8"))["questions"]
SINGLE, MULTIPLE, MATCHING, ORDERING, NUMERIC = CUSTOM_QUESTIONS
QUIZ = build_problem("concepts", questions=CUSTOM_QUESTIONS)
# The matches are lettered in alphabetical order: a linkage, a radius and a count, the number of clusters.
ANSWERS = {
    "q1.answer": "A",
    "q2.answer": "A B C",
    **{"q3.1": "C", "q3.2": "C", "q3.3": "B", "q3.4": "A"},
    **{"q4.1": "1", "q4.2": "2", "q4.3": "3", "q4.4": "4"},
    "q5.answer": "10",
}


def build_quiz(*questions):
    return build_problem("concepts", questions=list(questions))


def map_options(question, change):
    return question | {"options": [change(option) for option in question["options"]]}


def render_question_text(question):
    return serialize_sheet(build_quiz(question))["sections"][0]["text"]


class PrefixTranslations(NullTranslations):
    def gettext(self, message):
        return "!" + message


def test_the_correct_answers_earn_full_marks():
    assert grade(QUIZ, ANSWERS).score == 1


@pytest.mark.parametrize("number", range(1, 6))
def test_every_question_weighs_the_same(number):
    assert grade(QUIZ, {cell: text for cell, text in ANSWERS.items() if cell.startswith(f"q{number}.")}).score == 0.2


def test_the_rows_of_a_question_share_its_mark():
    result = grade(QUIZ, ANSWERS | {"q3.3": "A", "q4.1": "2", "q4.2": "1"})
    assert get_incorrect_cells(result) == {"q3.3": "wrong", "q4.1": "wrong", "q4.2": "wrong"}
    assert result.score == 0.85  # a quarter of one question, and half of another


@pytest.mark.parametrize(
    ("ticks", "score"),
    [("c, a and b", 1), ("ABC", 1), (["B", "C", "A"], 1), ("A C", 0.3333), ("B", 0.1667), ("A B C D", 0), ("{}", 0)],
)
def test_missing_ticks_earn_part_marks_and_a_wrong_tick_earns_none(ticks, score):
    assert grade(build_quiz(MULTIPLE), {"q1.answer": ticks}).score == score


def test_what_is_not_an_option_is_unreadable():
    answers = {"q1.answer": "A B", "q2.answer": "A G", "q4.1": "5"}
    assert get_incorrect_cells(grade(QUIZ, ANSWERS | answers)) == dict.fromkeys(answers, "unreadable")


def test_a_number_is_marked_by_the_usual_rounding_rule():
    thirds = build_quiz(NUMERIC | {"answer": "11/3"})
    assert [grade(thirds, {"q1.answer": text}).score for text in ("3.66", "3.67", "11/3", "3.7")] == [1, 1, 1, 0]
    assert get_mistake_ids(grade(thirds, {"q1.answer": "3.7"})) == {"too-few-decimals"}


def test_the_solution_shows_every_option_with_its_reason():
    for part, question in zip(build_worked_solution(solve(QUIZ)).sections, CUSTOM_QUESTIONS, strict=True):
        text = " ".join(f"{line.position} {line.working}" for line in part.stages[0].lines)
        for option in question.get("options", ()):
            assert option["text"] in text and option["reason"] in text
    assert text.endswith(NUMERIC["reason"] + "\nAnswer = 10")


def test_what_a_student_sees_is_the_same_whatever_the_answers_are():
    other_match = {
        option["text"]: MATCHING["options"][-index - 1]["match"] for index, option in enumerate(MATCHING["options"])
    }
    other = build_quiz(
        map_options(SINGLE, lambda option: option | {"right": option["text"] == "20", "reason": "?"}),
        map_options(MULTIPLE, lambda option: option | {"right": option["text"] == "Squaring every x"}),
        map_options(MATCHING, lambda option: option | {"match": other_match[option["text"]]}),
        map_options(ORDERING, lambda option: option | {"place": 5 - option["place"]}),
        NUMERIC | {"answer": 0.37, "reason": "?"},
    )
    assert grade(other, ANSWERS).score == 0
    assert other.as_public_json() == QUIZ.as_public_json()
    assert serialize_sheet(other) == serialize_sheet(QUIZ)


def test_an_instructors_text_is_neither_formatted_nor_translated():
    text = "Is {A, B} in {0.__class__} or {{ 100%s?"
    with use_translations(PrefixTranslations()):
        assert render_question_text(SINGLE | {"text": text}) == text


def test_a_stored_template_is_translated_when_it_is_shown():
    question = SINGLE | {"text": {"template": "Split {cluster}.", "values": {"cluster": "{A, B}"}}}
    with use_translations(PrefixTranslations()):
        assert render_question_text(question) == "!Split {A, B}."


def test_a_translation_that_needs_other_values_gives_way_to_the_english():
    class Mismatched(NullTranslations):
        def gettext(self, message):
            return "{n} points" if message == "one point" else message

    with use_translations(Mismatched()):
        assert render_question_text(SINGLE | {"text": {"template": "one point"}}) == "one point"


def test_a_problem_is_stored_and_marked_alike_in_every_language():
    english = generate("concepts", 1, {"n": 100})
    key = get_correct_answers(english)
    with use_translations(PrefixTranslations()):
        other = generate("concepts", 1, {"n": 100})
        assert other.as_json() == english.as_json()
        assert grade(read_problem(json.loads(json.dumps(other.as_json(), sort_keys=True))), key).score == 1


@pytest.mark.parametrize(
    "template",
    ["{a.__class__}", "{a[0]}", "{a!r}", "{a:>999999999}", "{a} {0}", "{a} {}", "{a} {b}", "{{a}}", "{a", "a", ""],
)
def test_a_template_with_anything_but_its_plain_placeholders_is_rejected(template):
    with pytest.raises(InputError, match=r"^questions\[1\]\.text: "):
        build_quiz(SINGLE | {"text": {"template": template, "values": {"a": "x"}}})


@pytest.mark.parametrize(
    ("question", "message"),
    [
        (SINGLE | {"type": "essay"}, "type: must be 'single'"),
        (SINGLE | {"text": 3}, "text: must be a string, got a number"),
        (SINGLE | {"text": "a\0b"}, r"printable characters, got 'a\\x00b'"),
        (SINGLE | {"text": "\ud800"}, "printable characters"),
        (SINGLE | {"text": {"template": "{a}", "values": {"a": ["x"]}}}, "must be a string, got a list"),
        (SINGLE | {"text": {"template": "a", "values": "a"}}, "have the keys template and values"),
        (SINGLE | {"options": SINGLE["options"][:1]}, "options: length must be at least 2, got 1"),
        (SINGLE | {"options": SINGLE["options"][1:]}, "exactly one must have right = true, got 0"),
        (SINGLE | {"options": SINGLE["options"] * 2}, "options: .* is given twice"),
        (SINGLE | {"answer": 3}, 'answer: is not allowed for type = "single"'),
        (MULTIPLE | {"type": "single"}, "exactly one must have right = true, got 3"),
        (MULTIPLE | {"options": MULTIPLE["options"][:3]}, "between 1 and 2 must have right = true, got 3"),
        (MATCHING | {"options": MATCHING["options"][:2]}, "at least 2 distinct matches"),
        (MATCHING | {"type": "ordering"}, r"options\[1\].match: is not allowed"),
        (ORDERING | {"options": ORDERING["options"][1:]}, "1 to 3, each once"),
        (NUMERIC | {"answer": None}, 'answer: is required for type = "numeric"'),
        (map_options(SINGLE, lambda option: option | {"rigt": True}), "did you mean 'right'"),
        (NUMERIC | {"picture": {}}, "exactly one of scatter, .*, got 0"),
        (NUMERIC | {"picture": {"scatter": {"points": [[0, 0]], "clusters": [1, 2]}}}, "for each of 1 points, got 2"),
        (
            NUMERIC | {"picture": {"dendrogram": {"names": ["A", "B"], "merges": [["A", "C"]], "heights": [1]}}},
            "exactly two clusters",
        ),
    ],
)
def test_a_faulty_question_is_rejected_with_the_cause(question, message):
    with pytest.raises(InputError, match=message):
        build_quiz(question)


@pytest.mark.parametrize(
    "picture",
    [
        {"scatter": {"points": [[1e9, 1e9], [1e9, 1e9]], "clusters": [0, 200]}},
        {"dendrogram": {"names": ["<", "&"], "merges": [["&", "<"]], "heights": [0]}},
        {"curve": {"values": [0, 0], "x": "{x}", "y": "<y>"}},
        {"silhouettes": {"clusters": [[0]]}},
    ],
)
def test_a_degenerate_picture_is_still_rendered(picture):
    figure = serialize_sheet(build_quiz(NUMERIC | {"picture": picture}))["sections"][0]["figure"]
    assert figure.startswith("<svg") and "nan" not in figure and "<y>" not in figure


def test_everyone_gets_the_same_mix_of_types():
    for item in generate_many("concepts", "mix", 100):
        types = Counter(question.type for question in item.questions)
        assert types == {"single": 4, "multiple": 2, "numeric": 2, "matching": 1, "ordering": 1}


def test_a_quiz_is_spread_evenly_over_its_topics():
    fixed = {
        str(item.text): topic
        for topic in BANK
        for item in list_templates(topic)
        if not isinstance(item, RandomTemplate)
    }
    for item in generate_many("concepts", "topics", 20, {"n": 6, "topics": "dbscan, kmeans", "drawn": "none"}):
        assert Counter(fixed[str(question.text)] for question in item.questions) == {"dbscan": 3, "kmeans": 3}


def test_a_quiz_longer_than_the_bank_asks_nothing_twice():
    questions = generate("concepts", 0, {"n": 200}).as_public_json()["questions"]
    assert len({json.dumps(item | {"options": sorted(item.get("options", ()))}) for item in questions}) == 200


def test_the_correct_option_is_as_likely_at_each_index():
    quizzes = generate_many("concepts", "places", 150, {"types": ["single"]})
    answer_counts = Counter(answer for item in quizzes for answer in solve(item).answers.values())
    assert all(0.21 < answer_counts[letter] / 1500 < 0.29 for letter in "ABCD")


def count_custom_questions(settings, seed=0):
    texts = [question.text for question in generate("concepts", seed, settings).questions]
    return sum(isinstance(text, str) for text in texts), len(texts)


def test_own_questions_come_first_and_the_bank_fills_the_rest():
    assert count_custom_questions({"questions": CUSTOM_QUESTIONS}) == (5, 10)
    assert count_custom_questions({"questions": CUSTOM_QUESTIONS, "bank": False}) == (5, 5)
    assert count_custom_questions({"questions": CUSTOM_QUESTIONS, "n": 3}) == (3, 3)
    assert count_custom_questions({"questions": [NUMERIC | {"text": f"Number {index}?"} for index in range(12)]}) == (
        12,
        12,
    )


def test_own_options_are_shuffled_unless_the_question_says_not():
    def collect_orders(question):
        quizzes = (generate("concepts", seed, {"questions": [question], "bank": False}) for seed in range(200))
        return {tuple(solve(item).answers.values()) for item in quizzes}

    assert len(collect_orders(ORDERING)) == 24
    assert collect_orders(ORDERING | {"shuffle": False}) == {("1", "2", "3", "4")}


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"n": 200, "topics": "linkages", "types": "single"}, "number of distinct questions, got 200"),
        ({"n": 6, "questions": CUSTOM_QUESTIONS, "bank": False}, "at most 5,"),
        ({"topics": "dbscan", "types": "ordering"}, "at most 0,"),
        ({"bank": False}, "questions: is required when bank = false"),
        ({"topics": "dbscn"}, "'dbscan'"),
    ],
)
def test_settings_that_cannot_be_met_are_rejected(settings, message):
    with pytest.raises(InputError, match=message):
        generate("concepts", 0, settings)
