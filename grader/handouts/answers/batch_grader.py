"""Grading an answer table, and summarizing the class's results."""

from collections.abc import Sequence
from functools import partial
from itertools import chain
from statistics import fmean
from typing import Any, NamedTuple

from exercises.errors import InputError
from exercises.marking.grading import mark_sheet
from exercises.marking.result import SCORE_DECIMALS
from exercises.presentation import feedback
from exercises.text import Text
from grader.common.process_pool import ProgressCallback, map_chunks
from grader.handouts.answers.autoformat_detection import iter_autoformat_warnings
from grader.handouts.answers.table_parser import AnswerRow
from grader.handouts.papers.manifest import Manifest, format_cell_heading, load_problems
from grader.spreadsheets.table_io import Cell, format_line_number

SHEETS_PER_CHUNK = 200


class MarkedSheet(NamedTuple):
    result: dict[str, Any]  # as JSON
    first_step: str  # the name of the first wrong step, if there is one
    mistakes: dict[str, str]  # titles by id


class MarkedRow(NamedTuple):
    """One student's results, with a sheet for each exercise."""

    student_id: str
    name: str
    code: str
    sheets: list[MarkedSheet]  # empty for an absent student
    warnings: list[str]


class ClassMarks(NamedTuple):
    """The results of every student in an answer table."""

    manifest: Manifest
    rows: list[MarkedRow]

    def compute_exercise_marks(self, row: MarkedRow) -> list[float]:
        """Return the marks of `row` for each exercise."""
        pairs = zip(row.sheets, self.manifest.exercises, strict=False)
        return [round(sheet.result["score"] * exercise.marks, SCORE_DECIMALS) for sheet, exercise in pairs]

    def compute_total(self, row: MarkedRow) -> float | None:
        """Return the sum of the marks of `row`, or None for an absent student."""
        total = round(sum(self.compute_exercise_marks(row)), SCORE_DECIMALS)
        return min(total, self.manifest.out_of) if row.sheets else None

    def compute_score(self, row: MarkedRow) -> float | None:
        """Return the total of `row` as a fraction of the maximum, or None for an absent student."""
        total = self.compute_total(row)
        return total and round(total / self.manifest.out_of, SCORE_DECIMALS)

    def as_rows(self) -> list[list[Cell]]:
        """Return the results as a table, whose `student_id` and `mark` columns `grader import-marks` reads."""
        numbers = range(1, len(self.manifest.exercises) + 1)
        headings = [f"{column}_{number}" for column in ("exercise", "first_wrong", "mistakes") for number in numbers]
        table: list[list[Cell]] = [["student_id", "name", "code", "mark", "out_of", *headings]]
        for row in self.rows:
            details = [
                *self.compute_exercise_marks(row),
                *(sheet.result["first_wrong"] for sheet in row.sheets),
                *(" ".join(sheet.mistakes) for sheet in row.sheets),
            ]
            padding = [None] * (len(headings) - len(details))
            table.append([*row[:3], self.compute_total(row), self.manifest.out_of, *details, *padding])
        return table

    def summarize_exercise(self, index: int) -> dict[str, Any]:
        """Return the mean score, first wrong steps and mistakes of exercise `index`, most frequent first.

        A student counts once for a mistake, however many cells it affected.
        """
        sheets = [(row.student_id or row.code, row.sheets[index]) for row in self.rows if row.sheets]
        steps: dict[str, dict[str, Any]] = {}
        mistakes: dict[str, dict[str, Any]] = {}
        for student, sheet in sheets:
            if sheet.first_step:
                steps.setdefault(sheet.first_step, {"title": sheet.first_step, "students": []})["students"] += [student]
            for name, title in sheet.mistakes.items():
                mistakes.setdefault(name, {"id": name, "title": title, "students": []})["students"] += [student]
        return {
            "number": index + 1,
            "kind": self.manifest.exercises[index].kind,
            "sheets": len(sheets),
            "mean": round(fmean(sheet.result["score"] for _, sheet in sheets), SCORE_DECIMALS),
            "first_wrong": _sort_by_frequency(steps),
            "mistakes": _sort_by_frequency(mistakes),
        }

    def as_json(self) -> dict[str, Any]:
        students = [
            {"student_id": row.student_id, "name": row.name, "code": row.code}
            | {"score": self.compute_score(row), "mark": self.compute_total(row)}
            | {"results": [sheet.result for sheet in row.sheets]}
            for row in self.rows
        ]
        exercises = list(map(self.summarize_exercise, range(len(self.manifest.exercises))))
        return {"id": self.manifest.id, "out_of": self.manifest.out_of, "students": students, "exercises": exercises}


def _sort_by_frequency(groups: dict[str, dict[str, Any]]) -> list[dict[str, Any]]:
    """Return the values of `groups`, each with a `count` of its students, in descending order of that count."""
    counted = (group | {"count": len(group["students"])} for group in groups.values())
    return sorted(counted, key=lambda group: -group["count"])


def mark_class(
    manifest: Manifest, rows: list[AnswerRow], follow_through: float, progress: ProgressCallback
) -> ClassMarks:
    """Grade `rows` in worker processes. Students with a paper and no answers come last, with no mark."""
    size = max(1, SHEETS_PER_CHUNK // len(manifest.exercises))
    chunks = map_chunks(partial(_mark_chunk, follow_through), rows, size, progress, use_spawn=False)
    marked = list(chain.from_iterable(chunks))
    present = {row.student_id for row in rows} | {""}
    absent = (MarkedRow(p.student_id, p.name, p.code, [], []) for p in manifest.papers if p.student_id not in present)
    return ClassMarks(manifest, [*marked, *absent])


def _mark_chunk(follow_through: float, rows: Sequence[AnswerRow]) -> list[MarkedRow]:
    return [_mark_row(follow_through, row) for row in rows]


def _mark_row(follow_through: float, row: AnswerRow) -> MarkedRow:
    outcome = MarkedRow(row.student_id, row.name, row.paper.code, [], [])
    for number, (problem, answers) in enumerate(zip(load_problems(row.paper), row.answers, strict=True), 1):
        try:
            marked = mark_sheet(problem, answers, follow_through)
            for cell_id, warning in iter_autoformat_warnings(marked, answers):
                outcome.warnings.append(f"{_format_cell_location(row, number, cell_id)}: {warning}")
        except InputError as error:
            if error.field_path:
                raise InputError(error.message, _format_cell_location(row, number, error.field_path)) from None
            message = Text("exercise {number} of this row's paper: {cause}", number=number, cause=error.message)
            raise InputError(message, format_line_number(row.line)) from None
        step = feedback.find_first_wrong_step(marked.solution.sheet, marked.result)
        mistakes = {mistake.id: str(mistake.title) for mistake in marked.result.mistakes}
        outcome.sheets.append(MarkedSheet(marked.result.as_json(), step.name if step else "", mistakes))
    return outcome


def _format_cell_location(row: AnswerRow, exercise: int, cell_id: str) -> str:
    return f"{format_line_number(row.line)}: {format_cell_heading(exercise, cell_id, len(row.answers))}"
