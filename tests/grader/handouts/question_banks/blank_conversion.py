"""Conversion between a sheet's cells and the blanks of an exported question."""

from exercises.catalogue import build_layout
from exercises.formats import FreeCluster, Number
from exercises.notation import format_decimal
from exercises.presentation.sheet_layout import build_grids
from grader.handouts.question_banks.export import BankExercise, export_bank
from tests.grader.handouts.question_banks.readers import READERS, CanvasBlank


def export_question(bank_format, problem, marks=10, title="Week 1", **options):
    (content,) = export_bank(
        bank_format, "week1", title, [BankExercise(marks, lambda _: problem)], "s", 1, **options
    ).files
    (question,) = READERS[bank_format](content)
    return question


def list_cells(problem):
    """Return the cells of `problem` in reading order."""
    tables = (table for _, section in build_grids(build_layout(problem)) for table in section)
    return [cell for table in tables for _, entries in table.rows for cell, _ in entries if cell]


def convert_for_marker(cell, answer):
    selected_options = answer if isinstance(answer, list) else [answer]
    return ", ".join(text.partition(". ")[0] if cell.format.listed_options else text for text in selected_options)


def convert_for_lms(problem, raw_answers, blanks):
    """Yield a student's answers, spelled as the question's rules require."""
    numbers = {}
    for cell, blank in zip(list_cells(problem), blanks, strict=True):
        cell_format = cell.format
        (value, *_) = cell_format.parse_text(raw_answers[cell.id], cell.row.id)
        if isinstance(cell_format, FreeCluster):
            yield "0" if cell_format.noise and value == 0 else str(numbers.setdefault(value, len(numbers) + 1))
        elif isinstance(cell_format, Number):
            yield format_decimal(value, problem.decimals) if isinstance(blank, CanvasBlank) else raw_answers[cell.id]
        elif isinstance(value, tuple) and isinstance(blank, CanvasBlank):
            yield ", ".join(cell_format.to_answer(value)) or "none"
        elif isinstance(value, tuple):
            labels = {option.value: f"{option.value}. {option.label}" for option in cell_format.listed_options}
            yield [labels.get(name, name) for name in cell_format.to_answer(value)] or ["none"]
        else:
            yield (
                value
                if cell_format.listed_options and isinstance(blank, CanvasBlank)
                else str(cell_format.format_value(value, 0))
            )
