"""Printing kinds, solutions and marks as tables in a terminal."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table

from exercises.kind import Kind
from exercises.marking.grading import MarkedSheet
from exercises.marking.result import format_percent
from exercises.notation import format_decimal
from exercises.presentation import feedback, kind_reference
from exercises.presentation.sheet_layout import Grid, build_grid, build_grids
from exercises.presentation.statement import build_statement
from exercises.presentation.worked_solution import build_worked_solution
from exercises.simulation.invariants import Finding
from exercises.solution import Solution
from exercises.tables import Cell, Section
from exercises.text import Label, Text
from grader.handouts.answers.batch_grader import ClassMarks


def _print_lines(*lines: Label | Table, style: str = "") -> None:
    # Users' text is never read as markup.
    console = Console(markup=False, emoji=False, highlight=False)
    for line in lines:
        console.print(line if isinstance(line, Table) else _replace_unprintable(line), style=style)


def _replace_unprintable(text: object) -> str:
    return "".join(character if character.isprintable() or character == "\n" else " " for character in str(text))


def show_heading(heading: Label) -> None:
    """Print `heading` in bold."""
    _print_lines(heading, style="bold")


def show_table(title: Label, headings: Sequence[Label], rows: Iterable[Sequence[object]]) -> None:
    """Print a table, under `title` unless that is empty."""
    table = Table(box=box.SIMPLE_HEAD, show_edge=False)
    for heading in headings:
        table.add_column(_replace_unprintable(heading), overflow="fold")
    for row in rows:
        table.add_row(*map(_replace_unprintable, row))
    if title:
        show_heading(title)
    _print_lines(table, "")


def show_kinds(kinds: Sequence[Kind[Any, Any]]) -> None:
    """Print the name and summary of each kind."""
    show_table("", [Text("Kind"), Text("What the student does")], [(kind.name, kind.summary) for kind in kinds])


def show_kind(kind: Kind[Any, Any]) -> None:
    """Print the settings, presets, steps and mistakes of `kind`."""
    _print_lines(kind.summary, "")
    for title, (headings, *rows) in (
        (Text("Settings"), kind_reference.build_setting_rows(kind)),
        (Text("Presets"), kind_reference.build_preset_rows(kind)),
        (Text("Steps"), kind_reference.build_step_rows(kind)),
        (Text("Mistakes"), kind_reference.build_mistake_rows(kind)),
    ):
        show_table(title, headings, rows)


def _show_grid(layout: Grid, format_cell: Callable[[Cell], Label]) -> None:
    rows = [
        [row.label, *(format_cell(cell) if cell else given_text for cell, given_text in slots)]
        for row, slots in layout.rows
    ]
    show_table(layout.table.title, [layout.table.row_heading, *(column.label for column in layout.columns)], rows)


def _show_section(section: Section, tables: Sequence[Grid], format_cell: Callable[[Cell], Label]) -> None:
    if section.text:
        show_heading(section.title)
        _print_lines(section.text)
    for layout in tables:
        _show_grid(layout, format_cell)


def show_solution(solution: Solution, with_working: bool) -> None:
    """Print the statement and solved tables, and each cell's arithmetic if `with_working` is true."""
    problem = solution.sheet.problem
    statement, worked = build_statement(problem), build_worked_solution(solution, with_figures=False)
    _print_lines(statement.task, *(f"- {rule}" for rule in statement.rules), "")
    for table in statement.tables:
        _show_grid(build_grid(table), str)
    for part in worked.sections:
        _show_section(part.section, part.grids, lambda cell: worked.values[cell.id])
        for stage in part.stages if with_working else ():
            _print_lines(*(f"  {label}: {working}" if label else f"  {working}" for label, working in stage.lines), "")


def show_marked_sheet(marked: MarkedSheet, answers: Mapping[str, str], follow_through: float) -> None:
    """Print each answer with its verdict, the score, and an explanation of the first wrong cell."""
    result = marked.result

    def format_answer(cell: Cell) -> str:
        return f"{feedback.VERDICTS[result.cells[cell.id].verdict][0]} {answers.get(cell.id, '')[:40]}"

    for section, tables in build_grids(marked.solution.sheet):
        _show_section(section, tables, format_answer)
    _print_lines(Text("Score: {score}", score=format_percent(result.score)), style="bold")
    for verdict, count in feedback.count_verdicts(marked.result).items():
        symbol, name = feedback.VERDICTS[verdict]
        _print_lines(f"  {symbol} {name}: {count}")
    if first_error := feedback.find_first_wrong_cell(marked, answers, is_follow_through_full=follow_through == 1):
        line = Text(
            "The first wrong cell is {cell} ({id}): {written} should be {right}.",
            cell=first_error.name,
            id=first_error.cell_id,
            written=first_error.student_answer[:40],
            right=first_error.correct_answer,
        )
        advice = (f"{mistake.title}. {mistake.advice}" for mistake in result.mistakes)
        _print_lines("", line, f"  {first_error.working}", *advice, first_error.later_cells_summary)


def show_class_marks(marks: ClassMarks) -> None:
    """Print each student's marks, and each exercise's mean score and frequent mistakes."""
    has_several_exercises = len(marks.manifest.exercises) > 1
    rows = []
    for answer_row in marks.rows:
        total = marks.compute_total(answer_row)
        errors = [
            f"{number}: {sheet.first_step}" if has_several_exercises else sheet.first_step
            for number, sheet in enumerate(answer_row.sheets, 1)
            if sheet.first_step
        ]
        rows.append((*answer_row[:3], "" if total is None else format_decimal(total, 2), "\n".join(errors)))
    out_of = Text("Marks out of {max_marks}", max_marks=format_decimal(marks.manifest.out_of, 2))
    show_table("", [Text("Student id"), Text("Name"), Text("Code"), out_of, Text("First wrong step")], rows)
    for summary in map(marks.summarize_exercise, range(len(marks.manifest.exercises))):
        show_heading(Text("Exercise {exercise}: {kind}", exercise=summary["number"], kind=summary["kind"]))
        _print_lines(Text("Mean score: {score}", score=format_percent(summary["mean"])), "")
        for part, title in (("first_wrong", Text("First wrong step")), ("mistakes", Text("Mistake"))):
            if groups := summary[part]:
                show_table("", [title, Text("Students")], [(group["title"], group["count"]) for group in groups])


def show_findings(findings: Sequence[Finding]) -> None:
    """Print whether each simulated student was marked fairly."""
    rows = [("✓" if finding.passed else "✗", finding.student, finding.measurement) for finding in findings]
    show_table("", ["", Text("A student who"), Text("Result")], rows)
