"""Fit a kind's statement to the steps that a problem asks for."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from exercises.attribute_names import describe_attributes, label_columns
from exercises.catalogue import get_kind
from exercises.kind import Statement
from exercises.problem import Problem
from exercises.sheet import Sheet
from exercises.step_rules import StepRule
from exercises.steps import Step
from exercises.text import Label, Text, format_list


class _Dependencies(NamedTuple):
    """The names of the steps from which a value is computed, directly or not."""

    step_names: frozenset[str]


def _collect_step_names(inputs: Iterable[Any]) -> frozenset[str]:
    """Return the names of all steps on which any of `inputs` depends."""
    return frozenset().union(*(value.step_names for value in inputs if isinstance(value, _Dependencies)))


class _DependencySheet(Sheet):
    """Returns each value's dependencies instead of the value."""

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self.required_step_names: set[str] = set()  # the required steps and their dependencies

    def derive_value(self, function: Callable[..., Any], *inputs: Any) -> _Dependencies:
        """Return the combined dependencies of `inputs`, without calling `function`."""
        return _Dependencies(_collect_step_names(inputs))

    def run_step(self, step: Step) -> _Dependencies:
        """Return the name of `step` with its dependencies, and record them if `step` is required."""
        step_names = _collect_step_names(value for route in step.methods for value in route.inputs) | {step.name}
        if step.is_required:
            self.required_step_names |= step_names
        return _Dependencies(step_names)


def build_statement(problem: Problem, source: Statement | None = None) -> Statement:
    """Return the statement to display. It requests only the steps in `problem.ask`, with the rules they depend on.

    `source` is the kind's own statement, if the caller has it: making one renders its figure.
    """
    kind = get_kind(problem)
    statement = _apply_attribute_names(source or kind.statement(problem), problem.get_attribute_names())
    task, rules = statement.task, statement.rules
    if problem.ask is not None:
        sheet = _DependencySheet(problem)
        kind.walk(problem, sheet)
        if any(step.cells and not step.is_required for step in sheet.steps):
            input_step_names = {step.name for step in sheet.steps if step.is_required}
            rules = [
                rule
                for rule in rules
                if not isinstance(rule, StepRule)
                or rule.step_names & (input_step_names if rule.is_instruction else sheet.required_step_names)
            ]
            task = Text(
                "{setup} Fill in only these steps: {steps}. Any other working that you need has no boxes.",
                setup=statement.setup or statement.task,
                steps=format_list(_list_required_titles(sheet)),
            )
    labels = [rule.text if isinstance(rule, StepRule) else rule for rule in rules]
    return Statement(task, labels, statement.tables, statement.figure)


def _apply_attribute_names(statement: Statement, names: Sequence[str] | None) -> Statement:
    if not names:
        return statement
    tables = [replace(table, columns=label_columns(table.columns, names)) for table in statement.tables]
    return statement._replace(rules=[describe_attributes(names), *statement.rules], tables=tables)


def _list_required_titles(sheet: Sheet) -> list[Text]:
    """Return the title of each required step, with its sections if it is not required in all of them."""
    section_titles = {table: str(section.title) for section in sheet.sections for table in section.tables}
    step_kinds, titles = get_kind(sheet.problem).steps, []
    for name in dict.fromkeys(step.name for step in sheet.steps if step.is_required):
        steps = [step for step in sheet.steps if step.name == name and step.cells]
        title = Text("“{title}”", title=step_kinds[name].title)
        if not all(step.is_required for step in steps):
            sections = dict.fromkeys(section_titles[step.table] for step in steps if step.is_required and step.table)
            title = Text("{step} ({sections})", step=title, sections=format_list(sections))
        titles.append(title)
    return titles


def list_step_rules(source: Statement, step_name: str) -> list[Label]:
    """Return the rules of a kind's statement that define the step `step_name`."""
    return [
        rule.text
        for rule in source.rules
        if isinstance(rule, StepRule) and step_name in rule.step_names and not rule.is_instruction
    ]
