"""The quiz as a sheet: a section and one step for each question."""

from collections.abc import Collection, Sequence

from exercises.formats import NUMBER, Format, Option
from exercises.kinds.concepts.formats import MultipleChoice, SingleChoice, assign_letters
from exercises.kinds.concepts.problem import Concepts, Question
from exercises.kinds.concepts.stored_text import format_english
from exercises.sheet import Sheet
from exercises.steps import Method
from exercises.tables import Cells, Column, Row
from exercises.text import Label, Text

STEP = "question"
ANSWER = Row("answer", Text("Answer"))
INSTRUCTIONS = {
    "single": Text("Choose one."),
    "multiple": Text("Tick all that apply."),
    "matching": Text("Choose a match for each. A match may be used more than once."),
    "ordering": Text("Give each its place, with 1 for the first."),
    "numeric": Text("Give a number."),
}


def walk_quiz(problem: Concepts, sheet: Sheet) -> None:
    """Add a section and a step to `sheet` for each question of `problem`."""
    for number, question in enumerate(problem.questions, 1):
        figure = Method(question.picture.render_figure) if question.picture else None
        sheet.add_section(_format_title(number), question.text, figure)
        if question.type == "numeric":
            _add_numeric_step(sheet, number, question)
        elif question.type in ("single", "multiple"):
            _add_choice_step(sheet, number, question)
        else:
            _add_matching_step(sheet, number, question)


def compute_partial_credit(selected: Collection[str], correct: Collection[str]) -> float:
    """Return half of the fraction of `correct` options that are `selected`, or 0 if any selection is wrong.

    A mark cannot be negative, so a more lenient rule would reward random selections.
    """
    return len(selected) / len(correct) / 2 if set(selected) <= set(correct) else 0.0


def _add_numeric_step(sheet: Sheet, number: int, question: Question) -> None:
    cells = _add_answer_table(sheet, number, question, [ANSWER], NUMBER)
    working = Method(_explain_number, question)
    sheet.add_numbers(STEP, cells, Method(_get_stored_answer, question.answer), number=number, working=working)


def _add_choice_step(sheet: Sheet, number: int, question: Question) -> None:
    options = assign_letters(option.text for option in question.options)
    correct = tuple(option.value for option, item in zip(options, question.options, strict=True) if item.right)
    working = Method(_explain_options, question, options)
    if question.type == "single":
        cells = _add_answer_table(sheet, number, question, [ANSWER], SingleChoice(options))
        sheet.add_choice(STEP, cells, Method(_get_stored_answer, correct), number=number, working=working)
    else:
        cells = _add_answer_table(sheet, number, question, [ANSWER], MultipleChoice(options))
        answer = Method(_get_stored_answer, [correct])
        sheet.add_choice(STEP, cells, answer, number=number, working=working, part_marks=compute_partial_credit)


def _add_matching_step(sheet: Sheet, number: int, question: Question) -> None:
    """Add a matching question, or an ordering question as a matching of rows to ranks."""
    rows = [Row(str(index), option.text) for index, option in enumerate(question.options, 1)]
    if question.type == "matching":
        options = assign_letters(question.matches)
        letters = {format_english(option.label): option.value for option in options}
        correct = [[letters[format_english(option.match or "")]] for option in question.options]
    else:
        options = tuple(Option(row.id, row.id) for row in rows)
        correct = [[str(option.place)] for option in question.options]
    cells = _add_answer_table(sheet, number, question, rows, SingleChoice(options))
    answer, working = Method(_get_stored_answer, correct), Method(_explain_row, question)
    sheet.add_choices(STEP, cells, answer, number=number, working=working, share=1 / len(rows))


def _format_title(number: int) -> Text:
    return Text("Question {number}", number=number)


def _add_answer_table(sheet: Sheet, number: int, question: Question, rows: Sequence[Row], cell_format: Format) -> Cells:
    column = Column("", INSTRUCTIONS[question.type], cell_format)
    return sheet.add_table(f"q{number}", _format_title(number), "", rows, [column]).select_cells()


def _get_stored_answer[T](answer: T) -> T:
    """Return `answer` unchanged, as the method of a step whose answer is stored in the problem."""
    return answer


def _explain_number(_index: int, question: Question) -> str:
    """Return the working for a numeric `question`: its reason, and then the answer's label."""
    return f"{question.reason}\n{ANSWER.label}"  # the solution adds "= 5"


def _explain_options(_index: int, question: Question, options: Sequence[Option]) -> str:
    return "\n\n".join(
        f"{'✓' if option.right else '✗'} {lettered_option.value}. {option.text}\n→ {option.reason}"
        for lettered_option, option in zip(options, question.options, strict=True)
    )


def _explain_row(index: int, question: Question) -> Label:
    return question.options[index].reason
