"""Verdicts and the score."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import Any, NamedTuple

from exercises.notation import format_decimal
from exercises.number_parser import PARSE_ERROR_MESSAGES
from exercises.steps import Mistake, Step
from exercises.text import Text

SCORE_DECIMALS = 4
_HINTED_FLAG = "hinted"


class Verdict(StrEnum):
    CORRECT = "correct"
    FOLLOW_THROUGH = "follow-through"
    WRONG = "wrong"
    BLANK = "blank"
    UNREADABLE = "unreadable"

    __hash__ = str.__hash__  # an enum's own is written in Python, and each cell is looked up by its mark


class CellMark(NamedTuple):
    """The verdict on one cell, with its diagnosis and credit."""

    verdict: Verdict
    mistake: Mistake | None = None
    reason: str = ""  # why it is unreadable
    partial_credit: float = 0.0  # credit that a wrong cell earns all the same
    is_hinted: bool = False  # a hint gave its answer, so it earns no credit whatever its verdict

    @property
    def credited(self) -> bool:
        """Whether the verdict is correct or follow-through, even if a hint has removed the cell's credit."""
        return self.verdict in (Verdict.CORRECT, Verdict.FOLLOW_THROUGH)

    def has_full_credit(self, is_follow_through_full: bool) -> bool:
        """Return whether the cell earned all its marks, given whether follow-through is paid in full."""
        return not self.is_hinted and (self.credited if is_follow_through_full else self.verdict is Verdict.CORRECT)

    @property
    def message(self) -> Text | None:
        """A sentence for the student. It never holds a value of the key."""
        if self.is_hinted:
            return Text("A hint gave this answer, so the cell earns no marks.")
        if self.partial_credit:
            return Text("Partly right: this earns {share} of its marks.", share=f"{self.partial_credit:.0%}")
        if self.verdict is Verdict.WRONG:
            return self.mistake.advice if self.mistake else Text("This is not right. Check your working here.")
        if self.verdict is Verdict.FOLLOW_THROUGH:
            return Text("Right, given an earlier value of yours that was wrong.")
        return PARSE_ERROR_MESSAGES.get(self.reason)

    def as_json(self) -> dict[str, Any]:
        data: dict[str, Any] = {"verdict": self.verdict.value}
        if self.verdict is Verdict.WRONG:
            data["mistake"] = self.mistake and self.mistake.id
        if self.reason:
            data["reason"] = self.reason
        if self.partial_credit or self.is_hinted:
            data["credit"] = 0 if self.is_hinted else self.partial_credit
        if message := self.message:
            data["message"] = str(message)
        return data


CORRECT = CellMark(Verdict.CORRECT)
FOLLOW_THROUGH = CellMark(Verdict.FOLLOW_THROUGH)
WRONG = CellMark(Verdict.WRONG)
BLANK = CellMark(Verdict.BLANK)


@dataclass(frozen=True)
class Result:
    """The score of a sheet and the mark of each cell."""

    score: float
    cells: dict[str, CellMark]  # in the order of working

    @cached_property
    def _flagged_cells(self) -> dict[str, CellMark]:
        """The marks of the cells that are not correct or were hinted, by cell id."""
        return {cell_id: mark for cell_id, mark in self.cells.items() if mark is not CORRECT and mark != CORRECT}

    @property
    def first_wrong(self) -> str | None:
        """The id of the first wrong or unreadable cell, even if it earned partial credit, or None."""
        filled_in = (Verdict.WRONG, Verdict.UNREADABLE)
        return next((cell_id for cell_id, mark in self._flagged_cells.items() if mark.verdict in filled_in), None)

    @property
    def hinted_cell_ids(self) -> list[str]:
        return [cell_id for cell_id, mark in self._flagged_cells.items() if mark.is_hinted]

    @property
    def mistakes(self) -> Counter[Mistake]:
        """The named mistakes in the order made, with the number of cells that each cost."""
        return Counter(mark.mistake for mark in self._flagged_cells.values() if mark.mistake)

    def count_credited_after(self, cell_id: str, *, is_follow_through_full: bool = True) -> tuple[int, int]:
        """Return how many of the cells after `cell_id` earned all their marks, and how many there are."""
        later = list(self.cells.values())[list(self.cells).index(cell_id) + 1 :]
        return sum(mark.has_full_credit(is_follow_through_full) for mark in later), len(later)

    def as_json(self) -> dict[str, Any]:
        json_by_mark = {mark: mark.as_json() for mark in set(self.cells.values())}  # a sheet has few different ones
        return {
            "score": self.score,
            "first_wrong": self.first_wrong,
            "cells": {cell_id: json_by_mark[mark].copy() for cell_id, mark in self.cells.items()},
        }

    def as_record(self) -> dict[str, list[Any]]:
        """Serialize the marks of the cells that are hinted or not correct, for language-independent storage."""
        return {
            cell_id: [
                mark.verdict.value,
                mark.mistake and [mark.mistake.id, mark.mistake.variant],
                mark.reason,
                mark.partial_credit,
                *([_HINTED_FLAG] if mark.is_hinted else []),
            ]
            for cell_id, mark in self._flagged_cells.items()
        }

    @staticmethod
    def from_record(
        score: float, record: Mapping[str, list[Any]], cell_ids: Iterable[str], mistakes: Iterable[Mistake]
    ) -> Result:
        """Rebuild a result from the output of `as_record`. Each of `cell_ids` that `record` omits is correct."""
        by_id = {(mistake.id, mistake.variant): mistake for mistake in mistakes}
        cells = dict.fromkeys(cell_ids, CORRECT)
        for cell_id, (verdict, mistake, reason, part, *flags) in record.items():
            diagnosed = mistake and by_id.get(tuple(mistake))
            cells[cell_id] = CellMark(Verdict(verdict), diagnosed, reason, part, _HINTED_FLAG in flags)
        return Result(score, cells)


def list_hinted_cell_ids(record: Mapping[str, list[Any]]) -> list[str]:
    """Return the hinted cells of a `record` from Result.as_record."""
    return [cell_id for cell_id, (_, _, _, _, *flags) in record.items() if _HINTED_FLAG in flags]


def compute_score(
    steps: Iterable[Step], cells: Mapping[str, CellMark], weights: Mapping[str, float], follow_through: float
) -> float:
    """Return the fraction of the marks earned. All cells of one step name share that name's weight."""
    credit = {Verdict.CORRECT: 1.0, Verdict.FOLLOW_THROUGH: follow_through}
    lost: dict[str, float] = {}
    possible: dict[str, float] = {}
    for step in steps:
        if step.is_required:
            flagged = [mark for cell in step.cells if (mark := cells[cell.id]) is not CORRECT]
            missed = sum(1 if mark.is_hinted else 1 - credit.get(mark.verdict, mark.partial_credit) for mark in flagged)
            lost[step.name] = lost.get(step.name, 0) + step.share * missed
            possible[step.name] = possible.get(step.name, 0) + step.share * len(step.cells)
    share_lost = sum(weights[name] * lost[name] / possible[name] for name in lost) / sum(weights[name] for name in lost)
    # However small the loss, only a perfect sheet shows 100%.
    return 1.0 if share_lost == 0 else min(round(abs(1 - share_lost), SCORE_DECIMALS), 1 - 10**-SCORE_DECIMALS)


def format_percent(share: float) -> str:
    """Format a score with all its digits, so that only a perfect score reads as 100%."""
    return format_decimal(100 * share, SCORE_DECIMALS - 2) + "%"
