"""The base Sheet, which records the layout that a walk declares. Subclasses solve, mark or simulate it."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, TypedDict, Unpack

from exercises.attribute_names import label_columns
from exercises.errors import InputError
from exercises.limits import MAX_CELLS
from exercises.steps import Method, Step, StepOutput, StepType, WrongMethod
from exercises.tables import Cell, Cells, Column, RemainingGroups, Row, Section, Table
from exercises.text import Label, Text

if TYPE_CHECKING:
    from exercises.problem import Problem


class StepOptions(TypedDict, total=False):
    """The optional fields of Step, as keyword arguments."""

    number: int | None
    alternatives: Sequence[Method]
    mistakes: Iterable[WrongMethod]
    working: Method
    share: float
    is_optional: bool
    is_guessable: bool
    min_value: float
    max_value: float
    has_hidden_rounding: bool
    consistent_rounding: bool
    is_usable: Method
    unrounded: bool
    conditional_method: Method
    part_marks: Callable[[Any, Any], float]


class StepFigure(NamedTuple):
    """A figure of the worked solution, shown after the step `after`."""

    after: Step
    render: Method
    compare: bool
    interim: bool


class Sheet:
    """The sections, tables and steps of one problem, in the order in which its walk declares them."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.sections: list[Section] = []
        self.steps: list[Step] = []
        self.figures: list[StepFigure] = []
        self._cell_count = 0

    @cached_property
    def required_cells(self) -> dict[str, tuple[Step, Cell]]:
        """The cells to fill in, by id, in solution order. Valid only after the walk."""
        return {cell.id: (step, cell) for step in self.steps if step.is_required for cell in step.cells}

    def add_section(self, title: Label, text: Label = "", figure: Method | None = None) -> None:
        """Start a section, such as a round. Its `text` and `figure` must not depend on a step's output."""
        self.sections.append(Section(title, text, figure))

    def add_table(
        self,
        table_id: str,
        title: Label,
        row_heading: Label,
        rows: Sequence[Row],
        columns: Sequence[Column],
        remaining: RemainingGroups | None = None,
    ) -> Table:
        """Add a table to the current section, and return it."""
        columns = label_columns(columns, self.problem.get_attribute_names())
        table = Table(table_id, title, row_heading, rows, columns, remaining)
        self.sections[-1].tables.append(table)
        return table

    def add_numbers(self, name: str, cells: Cells | None, method: Method, **options: Unpack[StepOptions]) -> StepOutput:
        """Add a step of numbers, marked within a rounding tolerance. Its output is an array.

        If `cells` is None, this or any other step is hidden working that the sheet does not show.
        """
        return self._add_step(StepType.NUMBERS, name, cells, method, options)

    def add_choices(self, name: str, cells: Cells | None, method: Method, **options: Unpack[StepOptions]) -> StepOutput:
        """Add a step of exact values: clusters, counts, options or sets. Its output is a tuple."""
        return self._add_step(StepType.CHOICES, name, cells, method, options)

    def add_choice(self, name: str, cells: Cells | None, method: Method, **options: Unpack[StepOptions]) -> StepOutput:
        """Add a step of one exact value, which is its output."""
        return self._add_step(StepType.CHOICE, name, cells, method, options)

    def add_partition(self, name: str, cells: Cells, method: Method, **options: Unpack[StepOptions]) -> StepOutput:
        """Add a step for a clustering with arbitrary cluster numbers. Its output is a tuple of labels."""
        return self._add_step(StepType.PARTITION, name, cells, method, options)

    def add_range(self, name: str, cells: Cells, method: Method, **options: Unpack[StepOptions]) -> StepOutput:
        """Add a step of one number that may be anywhere in a range. The answer key has the lower bound."""
        return self._add_step(StepType.RANGE, name, cells, method, options)

    def derive_value(self, function: Callable[..., Any], *inputs: Any) -> StepOutput:
        """Return the output of `function(*inputs)`, which has no cells and involves no rounding or choice."""
        return None

    def is_repeated(self, before: StepOutput, after: StepOutput) -> bool:
        """Return whether the student's valid work gave equal `before` and `after`, so that they may stop."""
        return False

    def add_figure(
        self, render: Callable[..., Any], *inputs: Any, compare: bool = False, interim: bool = False
    ) -> None:
        """Add the figure `render(*inputs)` to the worked solution of the last step.

        With `compare`, a marked sheet shows it twice: from the student's values and from the key's. An `interim` figure
        is shown only while the solution is revealed step by step.
        """
        last = next(step for step in reversed(self.steps) if step.cells)
        self.figures.append(StepFigure(last, Method(render, *inputs), compare, interim))

    def run_step(self, step: Step) -> StepOutput:
        """Return the output of `step`. Subclasses override this to solve, mark or simulate it."""
        return None

    def _add_step(
        self, step_type: StepType, name: str, cells: Cells | None, method: Method, options: StepOptions
    ) -> StepOutput:
        table, step_cells = cells or (None, ())
        is_required = bool(step_cells) and self.problem.requires_step(name, options.get("number"))
        self._cell_count += len(step_cells)
        if self._cell_count > MAX_CELLS:
            raise InputError(Text("the sheet would have more than {limit} cells", limit=MAX_CELLS))
        step = Step(step_type, name, table, step_cells, method, is_required, **options)
        self.steps.append(step)
        return self.run_step(step)
