"""Detecting an edit that began from an older version of an assignment."""

from collections.abc import Sequence
from datetime import datetime
from itertools import zip_longest
from typing import NamedTuple

from exercises.text import Label, Text
from grader.common import clock
from grader.problem_sets.set_file import ProblemSet, serialize_set
from grader.progress.consequences import Consequence, compute_digest


class EditBase(NamedTuple):
    """The version of an assignment that a form was filled from."""

    revision: str  # empty for a new assignment, whose id must be unused
    source_numbers: Sequence[int | None] | None = None  # each entry's exercise number in that revision, if known


def compute_revision(problem_set: ProblemSet) -> str:
    """Return a digest that changes whenever the content of `problem_set` does."""
    return compute_digest(serialize_set(problem_set, "UTC"))


def check_overwrite(stored_set: ProblemSet, edited_set: ProblemSet, zone: str) -> list[Consequence]:
    """List what an edit of an older revision would replace in `stored_set`."""

    def format_value(value: object) -> str:
        return clock.format_time(value, zone) if isinstance(value, datetime) else "–" if value is None else str(value)

    stored_fields = {"title": stored_set.title, **dict(stored_set.rules)}
    edited_fields = {"title": edited_set.title, **dict(edited_set.rules)}
    details: list[Label] = [
        f"{name}: {format_value(value)} → {format_value(edited_fields[name])}"
        for name, value in stored_fields.items()
        if value != edited_fields[name]
    ]
    for number, (stored, edited) in enumerate(zip_longest(stored_set.exercises, edited_set.exercises), 1):
        if stored is None:
            details.append(Text("Exercise {number} ({kind}) is added.", number=number, kind=edited.kind))
        elif edited is None:
            details.append(Text("Exercise {number} ({kind}) is removed.", number=number, kind=stored.kind))
        elif stored != edited:
            details.append(Text("Exercise {number} ({kind}) is replaced.", number=number, kind=stored.kind))
    message = Text(
        "{id} was changed after this form was opened. Saving the form would replace the newer version:",
        id=stored_set.id,
    )
    return [Consequence("stale_edit", message, details)] if details else []
