"""Models and types that several routes share. Response models only document the API, and are never instantiated."""

from datetime import datetime
from typing import Annotated, Any, Literal

from pydantic import Field

from exercises.marking.result import Verdict
from exercises.validation import Model

Json = dict[str, Any]
UnitInterval = Annotated[float, Field(ge=0, le=1)]
Notes = Annotated[list[str], Field(description="Sentences that the instructor should read.")]
Answers = Annotated[
    dict[str, Any],
    Field(description="By cell id: text as typed, a number, or a list of names. A cell left out is blank."),
]


def create_optional_field(description: str | None = None) -> Any:
    """Return a field that a response may omit. It has no default, which a generated client would fill in."""
    return Field(default_factory=lambda: None, description=description)


class ConfirmationQuery(Model):
    confirm: bool = Field(False, description="Accept the consequences that a 409 reply otherwise lists.")


class Consequence(Model):
    code: str = Field(description="Such as `marks_change` or `due_in_past`.")
    message: str
    details: list[str] = Field(description="The students or exercises concerned.")


class Error(Model):
    """Problem details, as in RFC 9457."""

    type: str
    title: str
    status: int
    detail: str = Field(description="The cause, in a sentence.")
    field: str = create_optional_field("The place, like `exercise[2].marks`. Items count from 1.")
    consequences: list[Consequence] = create_optional_field(
        "Of a change that was not made. `?confirm=true` accepts them."
    )


class CellResult(Model):
    verdict: Verdict
    mistake: str | None = create_optional_field("For a wrong cell: the id of the mistake that explains it, if any.")
    reason: str = create_optional_field("Why the cell is unreadable.")
    credit: UnitInterval = create_optional_field(
        "The share that a wrong cell earns all the same; 0 where a hint gave the answer."
    )
    message: str = create_optional_field("A sentence for the student. It holds no value of the key.")


class Result(Model):
    score: UnitInterval
    first_wrong: str | None = Field(description="The first cell that was filled in and earned nothing.")
    cells: dict[str, CellResult] = Field(description="By cell id, in the order of working.")


class Submission(Model):
    """For an exam that is not released, `score`, `first_wrong` and `cells` are left out."""

    id: int
    attempt: int
    submitted_at: datetime
    student_may_see: Literal["nothing", "summary", "verdicts", "solution"] = Field(description="Pass on no more.")
    answers: dict[str, str] = create_optional_field("As typed. Left out for a grading-only token.")
    score: UnitInterval = create_optional_field("Before any late penalty or override.")
    first_wrong: str | None = create_optional_field()
    cells: dict[str, CellResult] = create_optional_field()


class Place(Model):
    """Either the id of a cell to fill in, or given text."""

    cell: str = create_optional_field()
    text: str = create_optional_field()


class Column(Model):
    id: str
    label: str
    note: str


class Row(Model):
    id: str
    label: str
    places: list[Place] = Field(description="One for each column.")


class Table(Model):
    id: str
    title: str
    row_heading: str
    columns: list[Column]
    rows: list[Row]
    section: int = create_optional_field("An index of `sections`, from 0. Given data has none.")


class Section(Model):
    title: str
    text: str
    figure: str | None = Field(description="SVG.")


class Cell(Model):
    step: str = Field(description="The name of its step, as in the kind's `steps`.")
    format: str = Field(
        description="What it takes. `number`: a decimal, a fraction or a root. `count`: a whole number. "
        "`cluster`: a cluster's number, from 1. `free-cluster`: any number or letter that the student gives the "
        "cluster, with 0 for noise. `choice`: one of `choices`. `choices`: any number of them. "
        "`set`: several names. Send several values as a list, or with commas."
    )
    choices: list[str | int] = create_optional_field("The values that it takes, where they can be listed.")
    labels: dict[str, str] = create_optional_field("What to show for each choice.")


class Sheet(Model):
    """The statement and the empty tables, for another system to draw. It holds no answer."""

    title: str
    task: str
    rules: list[str]
    figure: str | None = Field(description="SVG.")
    given: list[Table]
    sections: list[Section]
    tables: list[Table]
    cells: dict[str, Cell]


class ProblemWithSheet(Model):
    problem: Json
    sheet: Sheet


class StudentProblem(ProblemWithSheet):
    sheet_id: int = Field(description="Send it with the answers.")
