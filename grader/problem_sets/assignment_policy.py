"""An assignment's mode and policy: its times, its attempts and the score that counts."""

from datetime import datetime
from enum import StrEnum
from typing import Literal, Self

from pydantic import Field, model_validator
from pydantic_core import core_schema

from exercises.errors import InputError
from exercises.fields import FiniteFloat, Integer
from exercises.text import Text
from exercises.validation import Model
from grader.common import clock

MAX_LATE_DAYS = 365


class Mode(StrEnum):
    """The type of an assignment. Other modules use its properties, and never compare it with a member."""

    PRACTICE = "practice"
    HOMEWORK = "homework"
    EXAM = "exam"
    PAPER = "paper"

    @classmethod
    def __get_pydantic_core_schema__(cls, *_: object) -> core_schema.CoreSchema:
        """Validate as a Literal, so that the JSON Schema lists the values inline and errors name them."""
        return core_schema.no_info_after_validator_function(cls, core_schema.literal_schema(list(map(str, cls))))

    @property
    def label(self) -> Text:
        return _MODE_LABELS[self]

    @property
    def is_imported(self) -> bool:
        """Whether the marks come from a file, with no problems or submissions."""
        return self is Mode.PAPER

    @property
    def has_graded_sheets(self) -> bool:
        """Whether students submit problems of their own, whose solutions are withheld until they close."""
        return self in (Mode.HOMEWORK, Mode.EXAM)

    @property
    def is_timed(self) -> bool:
        """Whether each student starts an exam session, and sees no score until it has ended."""
        return self is Mode.EXAM

    @property
    def requires_release(self) -> bool:
        """Whether marks are hidden from students and assistants until an instructor releases them."""
        return self in (Mode.EXAM, Mode.PAPER)

    @property
    def reveals_solutions(self) -> bool:
        """Whether withheld solutions open with no release: at the closing time, or when a student forfeits."""
        return self is Mode.HOMEWORK

    @property
    def follows_lms_due(self) -> bool:
        """Whether an LMS's due time applies. For an exam, it could reopen the copy from a previous term."""
        return self is Mode.HOMEWORK


_MODE_LABELS = dict(zip(Mode, (Text("Practice"), Text("Homework"), Text("Exam"), Text("On paper")), strict=True))
ASSIGNABLE_MODES = tuple(mode for mode in Mode if not mode.is_imported)
MODES_BY_FIELD = {
    "attempts": (Mode.HOMEWORK, Mode.EXAM),
    **dict.fromkeys(("late_penalty", "late_days", "new_problem_per_attempt"), (Mode.HOMEWORK,)),
    **dict.fromkeys(("minutes", "room_code"), (Mode.EXAM,)),
}


class AssignmentPolicy(Model):
    mode: Mode = Mode.HOMEWORK
    opens: datetime | None = None
    due: datetime | None = None
    grace_seconds: Integer = Field(10, ge=0, le=3600)
    attempts: Integer | None = Field(None, ge=1, le=100)
    counts: Literal["best", "last"] | None = None
    follow_through: FiniteFloat = Field(1, ge=0, le=1)
    late_penalty: FiniteFloat | None = Field(None, ge=0, le=100)  # per cent of the score, for each day begun
    late_days: Integer | None = Field(None, ge=1, le=MAX_LATE_DAYS)
    new_problem_per_attempt: bool = False
    minutes: FiniteFloat | None = Field(None, gt=0, le=24 * 60)
    room_code: str | None = Field(None, min_length=1, max_length=40)

    @property
    def is_practice(self) -> bool:
        return self.mode is Mode.PRACTICE

    @property
    def attempt_limit(self) -> int | None:
        """The maximum number of attempts: `attempts`, or else the mode's default. None means unlimited."""
        return self.attempts or {Mode.HOMEWORK: 3, Mode.EXAM: 1}.get(self.mode)

    @property
    def uses_last_attempt(self) -> bool:
        """Whether the last attempt counts. That is an exam's default, as the best would reward guessing."""
        return self.counts == "last" or (self.counts is None and self.mode is Mode.EXAM)

    @property
    def max_late_days(self) -> int:
        """The days for which late work is accepted: `late_days`, or until the penalty reaches 100%."""
        if self.late_days or not self.late_penalty:
            return self.late_days or 0
        return -int(max(-100 // self.late_penalty, -MAX_LATE_DAYS - 1)) - 1  # the quotient may be infinite

    @model_validator(mode="after")
    def _validate_fields(self) -> Self:
        for field, modes in MODES_BY_FIELD.items():
            if getattr(self, field) and self.mode not in modes:
                raise InputError(Text("this does not apply when the mode is {mode}", mode=self.mode), field)
        if self.due is None and (self.mode is Mode.EXAM or self.max_late_days):
            raise InputError(Text("an exam, or work that may be late, needs a due time"), "due")
        if self.opens and self.due and self.opens >= self.due:
            opens, due = (clock.format_time(timestamp, "UTC") for timestamp in (self.opens, self.due))
            raise InputError(Text("must be after the opening time {opens}, got {due}", opens=opens, due=due), "due")
        return self
