"""The definition of an exercise kind: the interface between a kind and the rest of the product."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from numpy.random import Generator

from exercises.figures.canvas import Figure
from exercises.partition import Partition
from exercises.problem import Conventions, Problem
from exercises.sheet import Sheet
from exercises.steps import Mistake
from exercises.tables import Table
from exercises.text import Label, Text
from exercises.validation import StandardSchema


class StepKind(NamedTuple):
    """The title and default weight of the steps that share a name."""

    title: Text
    weight: float


class Statement(NamedTuple):
    """The task, rules and data that a student needs to complete the sheet. It reveals no answer."""

    task: Label
    rules: Sequence[Label]  # every convention that changes an answer, in words
    tables: Sequence[Table] = ()  # given data that the sheet's own tables do not show
    figure: Figure | None = None
    setup: Label = ""  # the data in `task` without its request; replaces `task` if `ask` omits a step


@dataclass(frozen=True)
class QuestionBank[P: Problem, S: Conventions]:
    """The operations of a kind whose problems reuse questions, so that one solution can answer part of another.

    Settings that `Kind.generate` accepts must generate a problem in every partition.
    """

    generate: Callable[[S, Generator, Partition], P]
    # The ids of the fixed-answer questions that a problem contains, or that settings can select from the partition.
    list_question_ids: Callable[[P | S, Partition], frozenset[str]]


@dataclass(frozen=True)
class Kind[P: Problem, S: Conventions]:
    """One kind of exercise: its models, generator, statement, walk, steps and mistakes."""

    name: str
    title: Text
    summary: Text
    position: int  # its index in teaching order, which sorts lists of kinds
    problem: type[P]
    settings: type[S]  # its defaults are the standard preset
    presets: Mapping[str, Mapping[str, Any]]
    generate: Callable[[S, Generator], P]
    statement: Callable[[P], Statement]
    walk: Callable[[P, Sheet], None]
    steps: Mapping[str, StepKind]
    mistakes: Sequence[Mistake]
    question_bank: QuestionBank[P, S] | None = None

    @property
    def shares_questions(self) -> bool:
        """Whether one student's solution may answer part of another's problem."""
        return self.question_bank is not None

    def get_step_weights(self, problem: P) -> dict[str, float]:
        """Return each step's weight by name, with the overrides of `problem` applied."""
        return {name: step.weight for name, step in self.steps.items()} | (problem.step_weights or {})

    def as_json(self) -> dict[str, Any]:
        return {
            "kind": self.name,
            "title": str(self.title),
            "summary": str(self.summary),
            "settings": self.settings.model_json_schema(schema_generator=StandardSchema),
            "presets": {name: dict(preset) for name, preset in self.presets.items()},
            "steps": {name: {"title": str(title), "weight": weight} for name, (title, weight) in self.steps.items()},
            "mistakes": {mistake.id: str(mistake.title) for mistake in self.mistakes},
        }
