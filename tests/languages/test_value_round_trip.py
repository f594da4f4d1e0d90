import pytest

from exercises import generate, solve
from exercises.catalogue import list_kind_names
from exercises.formats import NO_CLUSTER, Choice, FreeCluster, Number
from exercises.kinds.concepts.stored_text import _parse_label  # noqa: PLC2701
from exercises.languages import LANGUAGES, use_locale
from exercises.marking.answer_parser import as_raw_answers
from exercises.notation import format_position, format_set
from exercises.text import format_list


def iter_cell_values(solution):
    for step in solution.sheet.steps:
        for cell, value in zip(step.cells, solution.get_values(step) if step.cells else (), strict=True):
            if isinstance(cell.format, Choice):
                yield from ((cell, option.value) for option in cell.format.options)
            elif isinstance(cell.format, FreeCluster):
                yield from ((cell, value), (cell, NO_CLUSTER))
            elif not isinstance(cell.format, Number):
                yield cell, value


@pytest.mark.parametrize("kind", list_kind_names())
def test_what_a_cell_shows_in_any_language_reads_back(kind, pseudo):
    for preset in ("easy", "hard"):
        for cell, value in iter_cell_values(solve(generate(kind, "1", preset=preset))):
            meant = cell.format.parse_text(as_raw_answers({"cell": cell.format.to_answer(value)})["cell"], cell.row.id)
            for code in (*LANGUAGES, pseudo):
                with use_locale(code):
                    text = str(cell.format.format_value(value, 2))
                assert cell.format.parse_text(text, cell.row.id) == meant, (code, text)


@pytest.mark.parametrize("kind", list_kind_names())
def test_a_problem_and_its_key_are_the_same_in_every_language(kind, pseudo):
    def generate_solved_problems():
        problems = [generate(kind, str(seed)) for seed in range(30 if kind == "concepts" else 1)]
        return [(problem.as_json(), as_raw_answers(solve(problem).answers)) for problem in problems]

    with use_locale(pseudo):
        translated = generate_solved_problems()
    assert translated == generate_solved_problems()


def test_lists_follow_the_language_and_formulas_do_not(pseudo):
    with use_locale(pseudo):
        assert (format_list("AB"), format_position([1, 2]), format_set([0, 1], "AB")) == ("A、B", "(1, 2)", "{A, B}")


def test_an_instructors_own_words_are_left_alone(pseudo):
    with use_locale(pseudo):
        assert str(_parse_label("Cluster")) == "Cluster" != str(_parse_label({"template": "Cluster"}))
