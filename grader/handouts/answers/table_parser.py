"""Parsing an answer table, which has a row for each student. An ambiguous row is rejected."""

import re
from difflib import get_close_matches
from typing import NamedTuple, NoReturn

from exercises.errors import InputError, build_unknown_name_error, quote_value
from exercises.text import Plural, Text, format_list
from grader.handouts.answers.table_template import list_cell_ids
from grader.handouts.papers.manifest import Manifest, ManifestPaper, format_cell_heading
from grader.handouts.papers.variant_codes import normalize_code
from grader.spreadsheets import person_columns
from grader.spreadsheets.headings import HeadingType
from grader.spreadsheets.table import (
    Column,
    ColumnRole,
    Row,
    Selection,
    Table,
    build_unheaded_cell_error,
    format_columns,
    locate_errors,
)
from grader.spreadsheets.table_reader import read_person_table


class AnswerRow(NamedTuple):
    """One student's answers, and the paper that they answer."""

    line: int
    student_id: str
    name: str
    paper: ManifestPaper
    answers: list[dict[str, str]]  # for each exercise, by cell id


class AnswerReader:
    """Parses answer tables for the papers of a manifest, and collects warnings.

    A single problem is a manifest with one paper that has no code. Every row then answers that paper.
    """

    def __init__(self, manifest: Manifest) -> None:
        self.manifest = manifest
        self.warnings: list[Text] = []
        self._by_code = {paper.code: paper for paper in manifest.papers}
        self._by_student = {paper.student_id: paper for paper in manifest.papers if paper.student_id}
        ids = list_cell_ids(manifest)
        self._cells_by_heading = {
            format_cell_heading(index + 1, cell, len(ids)): (index, cell)
            for index, cells in enumerate(ids)
            for cell in cells
        }

    def read_rows(self, content: bytes, encoding: str | None = None) -> list[AnswerRow]:
        """Return the rows of the file `content`, omitting absent students, or raise InputError."""
        table = read_person_table(content, encoding, Selection())
        if (row_count := len(table.list_data_rows())) > len(self.manifest.papers):
            person_columns.validate_student_count(row_count)
        cells = self._assign_answer_columns(table)
        table.assign_role(ColumnRole.VARIANT_CODE, table.list_unassigned_columns(HeadingType.VARIANT_CODE)[:1])
        people, code_column = person_columns.PersonColumns(table), table.find_column(ColumnRole.VARIANT_CODE)
        if not people.id_column and not code_column:
            raise InputError(Text("no column is headed student_id or code; start from `grader template`"))
        self._validate_other_columns(table)
        if not table.is_workbook:  # a workbook's rows end at their last value, and cannot shift
            self._validate_row_lengths(table)
        self.warnings += table.describe_rows(include_titles=False)
        answer_rows: dict[str | int, AnswerRow] = {}
        for row in table.list_data_rows():
            answers: list[dict[str, str]] = [{} for _ in self.manifest.exercises]
            for column, (exercise_index, cell_id) in cells.items():
                if text := row.get_cell(column):
                    answers[exercise_index][cell_id] = text
            with locate_errors(row):
                if answer_row := self._build_answer_row(row, people, row.get_cell(code_column), answers):
                    first = answer_rows.setdefault(answer_row.student_id or row.line, answer_row)
                    if first is not answer_row:
                        duplicate_id = quote_value(first.student_id)
                        raise InputError(Text("student {id} is on line {line} too", id=duplicate_id, line=first.line))
        if not answer_rows:
            raise InputError(Text("it has no answers"))
        return list(answer_rows.values())

    def _assign_answer_columns(self, table: Table) -> dict[Column, tuple[int, str]]:
        """Give the ANSWER role to the columns headed by a cell id, and return each one's exercise index and cell id."""
        missing = dict(self._cells_by_heading)
        spellings = {heading.casefold(): heading for heading in self._cells_by_heading}
        cells = {}
        for column in table.columns:
            heading = column.heading.removeprefix("1:") if len(self.manifest.exercises) == 1 else column.heading
            heading = heading if heading in self._cells_by_heading else spellings.get(heading.casefold(), heading)
            if heading in self._cells_by_heading:
                if heading not in missing:
                    message = Text("two columns are headed {heading}", heading=quote_value(heading))
                    raise InputError(message, table.header_location)
                cells[column] = missing.pop(heading)
        table.assign_role(ColumnRole.ANSWER, list(cells))
        if missing:
            warning = Plural(
                "{n} cell has no column, and counts as blank: {cells}",
                "{n} cells have no column, and count as blank: {cells}",
                len(missing),
                cells=_format_first_items(list(missing)),
            )
            self.warnings.append(warning)
        return cells

    def _validate_other_columns(self, table: Table) -> None:
        """Reject values under no heading or under a misspelled cell id, and report the other unknown columns."""
        columns = [column for column in table.list_unassigned_columns(HeadingType.OTHER) if not column.is_empty]
        for column in columns[:100]:
            row = next((row for row in table.list_data_rows() if row.get_cell(column)), None)
            close_matches = get_close_matches(column.heading[:100], self._cells_by_heading, n=1, cutoff=0.8)
            is_like_cell = close_matches or re.search(r"\w[.:]\w", column.heading)
            if row and (is_like_cell or not column.heading):
                with locate_errors(row):
                    if column.heading:
                        raise build_unknown_name_error(Text("cell"), column.heading, self._cells_by_heading)
                    raise build_unheaded_cell_error(column.index)
        if columns:
            warning = Text("These columns are not cells, and are left out: {columns}", columns=format_columns(columns))
            self.warnings.append(warning)

    def _validate_row_lengths(self, table: Table) -> None:
        """Reject or warn about rows whose length differs from the header's, since their answers may be shifted."""
        rows, width = table.list_data_rows(), len(table.header.cells if table.header else table.columns)
        max_length = max(width, min((len(row.cells) for row in rows), default=0))
        for row in rows:
            if len(row.cells) > max_length:
                with locate_errors(row):
                    raise build_unheaded_cell_error(max_length)
        if lines := [row.line for row in rows if len(row.cells) != width and any(row.cells[3:])]:
            warning = Text(
                "These lines have more or fewer cells than the headings, so check that no answer has moved: {lines}",
                lines=_format_first_items(lines),
            )
            self.warnings.append(warning)

    def _build_answer_row(
        self, row: Row, people: person_columns.PersonColumns, code: str, answers: list[dict[str, str]]
    ) -> AnswerRow | None:
        """Return `answers` with the student and paper of `row`, or None for an absent student's empty row."""
        student_id = people.get_id(row)
        # An empty row of the template is an absent student.
        if not any(answers) and ("" not in self._by_code or not student_id):
            return None
        student_id = student_id and person_columns.validate_student_id(student_id)
        paper, student_id = self._resolve_paper(row.line, student_id, normalize_code(code))
        name = self._by_student[student_id].name if student_id in self._by_student else people.get_name(row)
        return AnswerRow(row.line, student_id, name, paper, answers)

    def _resolve_paper(self, line: int, student_id: str, code: str) -> tuple[ManifestPaper, str]:
        """Return the paper that `code` or else `student_id` selects, and the student id that receives its marks."""
        if "" in self._by_code:
            return self._by_code[""], student_id
        if not code:
            if student_id in self._by_student:
                return self._by_student[student_id], student_id
            if len(self._by_code) == 1 and not self._by_student:
                return self.manifest.papers[0], student_id
            self._reject_missing_paper(student_id)
        if code not in self._by_code:
            raise build_unknown_name_error(Text("variant code"), code, self._by_code)
        paper = self._by_code[code]
        if not paper.student_id:
            return paper, student_id
        if student_id not in self._by_student and student_id in ("", paper.student_id.lstrip("0")):
            return paper, paper.student_id
        if student_id != paper.student_id:
            warning = Text(
                "Line {line}: {id} is marked on paper {code}, which was made for {owner}.",
                line=line,
                id=quote_value(student_id),
                code=code,
                owner=quote_value(paper.student_id),
            )
            self.warnings.append(warning)
        return paper, student_id

    def _reject_missing_paper(self, student_id: str) -> NoReturn:
        if not student_id:
            raise InputError(Text("there are answers with no student id or variant code"))
        person_columns.reject_unpadded_id(student_id, self._by_student)
        message = Text("no paper was made for {id}; give its variant code under `code`", id=quote_value(student_id))
        raise InputError(message)


def _format_first_items(items: list[str] | list[int]) -> str:
    """Format the first five `items` as a list, with an ellipsis if there are more."""
    return format_list(items[:5]) + ("…" if len(items) > 5 else "")
