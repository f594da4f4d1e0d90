"""The answer key for markers: a problem's answers, with notes where other answers are also correct."""

from collections.abc import Iterator
from itertools import chain

from exercises.catalogue import get_kind, solve
from exercises.notation import format_decimal
from exercises.presentation.sheet_layout import Grid, build_grids
from exercises.solution import Solution
from exercises.steps import Step, StepType
from exercises.tables import Cell
from exercises.text import Text, format_list
from grader.handouts.answer_key import build_fixed_key
from grader.handouts.documents import blocks
from grader.handouts.papers.models import Question

MAX_LISTED_CHOICES = 12  # in the note on one tie
FLAG = " *"
TIE_NOTE = Text("The key goes on from the first choice. After another, later answers may rightly differ.")
HIDDEN_TIE_NOTE = Text("There is a tie in a step that the paper does not ask for, so other answers may be right.")
NEAR_TIE_NOTE = Text("A choice here is so close that rounding can sway it, so other answers may be right.")


def build_key_blocks(question: Question) -> list[blocks.Block]:
    """Return the marks by step, the answer tables and the notes for `question`."""
    solution = solve(question.problem)
    sheet = solution.sheet
    notes = [note for step in sheet.steps for note in _iter_step_notes(step, solution)]
    flagged = {cell for cell, _ in notes}
    has_tie_note = any(cell or note is HIDDEN_TIE_NOTE for cell, note in notes)
    if not has_tie_note and build_fixed_key(question.problem).has_tie:
        notes.append((None, NEAR_TIE_NOTE))
    answers = {
        cell: _format_answer(cell, value, solution) + (FLAG if cell in flagged else "")
        for step in sheet.steps
        if step.is_required
        for cell, value in zip(step.cells, solution.get_values(step), strict=True)
    }
    sections = build_grids(sheet)
    titles = [str(grid.table.title) for _, tables in sections for grid in tables]
    tables = [
        _build_answer_table(grid, answers, section.title if titles.count(str(grid.table.title)) > 1 else "")
        for section, section_grids in sections
        for grid in section_grids
        if any(column.format for column in grid.columns)
    ]
    note_texts = list(dict.fromkeys(str(note) for _, note in notes))
    note_blocks = [blocks.Bullets(note_texts, "*")] if notes else []
    return [blocks.Paragraph(_format_marks_by_step(question, solution)), blocks.SideBySide(tables), *note_blocks]


def _build_answer_table(grid: Grid, answers: dict[Cell, str], section_title: object) -> blocks.TableBlock:
    """Return `grid` with its answers, omitting the given columns and the column notes."""
    input_indices = [index for index, column in enumerate(grid.columns) if column.format]
    columns = [grid.columns[index]._replace(note="") for index in input_indices]
    input_rows = [(row, entries) for row, entries in grid.rows if any(cell for cell, _ in entries)]
    rows = [(row, [entries[index] for index in input_indices]) for row, entries in input_rows]
    table = blocks.build_table_block(Grid(grid.table, columns, rows), lambda cell: blocks.Answer(answers[cell]))
    return table._replace(title=" · ".join(filter(None, dict.fromkeys([str(section_title), table.title]))))


def _format_answer(cell: Cell, value: object, solution: Solution) -> str:
    if cell.format.listed_options and not cell.format.allows_multiple:
        return str(cell.format.to_answer(value))  # the letter is enough
    return str(cell.format.format_value(value, solution.sheet.problem.decimals))


def _format_marks_by_step(question: Question, solution: Solution) -> str:
    kind = get_kind(question.problem)
    weights = kind.get_step_weights(question.problem)
    required_weights = {step.name: weights[step.name] for step in solution.sheet.steps if step.is_required}
    step_marks = (
        f"{kind.steps[name].title} ({format_decimal(question.marks * weight / sum(required_weights.values()), 2)})"
        for name, weight in required_weights.items()
    )
    return str(Text("Marks by step: {steps}", steps=format_list(step_marks)))


def _iter_step_notes(step: Step, solution: Solution) -> Iterator[tuple[Cell | None, Text]]:
    """Yield the notes on other correct answers to `step`, each with its cell or None."""
    if step.type is StepType.RANGE and step.is_required:
        assert step.table
        (cell,) = step.cells
        low, high = (format_decimal(end, solution.sheet.problem.decimals) for end in step.method())
        values = {"place": step.table.format_cell_name(cell), "low": low, "high": high}
        yield cell, Text("{place}: any value from {low} up to, but not including, {high} is right.", **values)
    if step.type is StepType.PARTITION and step.is_required:
        assert step.table
        yield None, Text("{place}: the clusters may be numbered in any way.", place=step.table.title)
    if step.type not in (StepType.NUMBERS, StepType.RANGE):
        yield from _iter_tie_notes(step, solution)


def _list_correct_values(step: Step) -> list[list[object]]:
    """Return each cell's correct values over all methods of a choice `step`, the answer key's first."""
    by_method = (step.list_options(method()) for method in step.methods)
    return [list(dict.fromkeys(chain(*cell_options))) for cell_options in zip(*by_method, strict=True)]


def _iter_tie_notes(step: Step, solution: Solution) -> Iterator[tuple[Cell | None, Text]]:
    """Yield a note for each tied cell of a required `step`, and a general note if a tie precedes required steps."""
    tied = {index: options for index, options in enumerate(_list_correct_values(step)) if len(options) > 1}
    if not tied:
        return
    steps = solution.sheet.steps
    has_later_steps = any(later.is_required for later in steps[steps.index(step) + 1 :])
    if step.is_required:
        assert step.table
        for index, options in tied.items():
            cell = step.cells[index]
            texts = [_format_answer(cell, option, solution) for option in options[:MAX_LISTED_CHOICES]]
            choices = "; ".join(texts) + ("; …" if len(options) > MAX_LISTED_CHOICES else "")
            cell_name = step.table.format_cell_name(cell)
            yield cell, Text("{place}: each of these is right: {choices}.", place=cell_name, choices=choices)
        if has_later_steps:
            yield None, TIE_NOTE
    elif has_later_steps:
        yield None, HIDDEN_TIE_NOTE
