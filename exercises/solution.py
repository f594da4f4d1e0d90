"""The solution of a sheet: the answer key and its working."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from exercises.figures.canvas import Figure
from exercises.notation import format_result
from exercises.sheet import Sheet, StepFigure
from exercises.steps import Method, Step, StepOutput, StepType
from exercises.text import Label


@dataclass(frozen=True)
class Solution:
    """A sheet with the output of each step."""

    sheet: Sheet
    step_outputs: dict[Step, StepOutput]
    unwrap: Callable[[StepOutput], Any]  # converts a step's output to a plain value

    def get_values(self, step: Step) -> Sequence[Any]:
        """Return the value of each cell of `step`."""
        return step.unpack_value(self.unwrap(self.step_outputs[step]))

    @property
    def answers(self) -> dict[str, Any]:
        """Each required cell's answer as JSON, by cell id. Numbers are not rounded."""
        return {
            cell.id: cell.format.to_answer(value)
            for step in self.sheet.steps
            if step.is_required
            for cell, value in zip(step.cells, self.get_values(step), strict=True)
        }

    def format_working(self, step: Step, index: int, *, with_value: bool = True) -> Label:
        """Return the calculation or the reason for cell `index` of `step`, or "" if it has none."""
        if step.working is None:
            return ""
        line: Label = self._call_method(step.working, index)
        if step.type is not StepType.NUMBERS or not with_value:
            return line
        value = self.unwrap(self.step_outputs[step]).flat[index]
        return f"{line} {format_result(value, self.sheet.problem.decimals)}"

    def render_figure(self, step_figure: StepFigure) -> Figure | None:
        """Render `step_figure` from this solution's values."""
        figure: Figure | None = self._call_method(step_figure.render)
        return figure

    def _call_method(self, method: Method, *leading_args: Any) -> Any:
        return method.function(*leading_args, *map(self.unwrap, method.inputs))


class SolvingSheet(Sheet):
    """A sheet whose steps output their correct values. A tie goes to the first option."""

    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        self.solution = Solution(self, {}, lambda value: value)

    def derive_value(self, function: Callable[..., Any], *inputs: Any) -> Any:
        return function(*inputs)

    def run_step(self, step: Step) -> Any:
        self.solution.step_outputs[step] = value = select_correct_value(step, step.method())
        return value


def select_correct_value(step: Step, computed: Any) -> Any:
    """Return the answer key's value for `step`, from the result `computed` of its method."""
    if step.type is StepType.NUMBERS:
        return np.asarray(computed, dtype=float)
    if step.type is StepType.RANGE:
        return float(computed[0])
    return step.pack_values([options[0] for options in step.list_options(computed)])
