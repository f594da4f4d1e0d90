"""The registry of exercise kinds, and the functions that parse, lay out and solve a problem of any kind."""

import pkgutil
from functools import cache
from importlib import import_module
from typing import Any

from exercises.errors import InputError, build_unknown_name_error
from exercises.kind import Kind
from exercises.limits import MAX_STEPS
from exercises.problem import Problem
from exercises.sheet import Sheet
from exercises.solution import Solution, SolvingSheet
from exercises.text import Text
from exercises.tie_branches import compute_tie_bound, validate_tie_branches
from exercises.validation import validate_model


@cache
def discover_kind_modules() -> dict[str, str]:
    """Return each kind's module path by the kind's name."""
    modules = pkgutil.iter_modules(import_module("exercises.kinds").__path__)
    return {module.name.replace("_", "-"): f"exercises.kinds.{module.name}" for module in modules}


def list_kind_names() -> list[str]:
    """Return the kinds' names in alphabetical order, without importing any kind."""
    return list(discover_kind_modules())


def get_kind_by_name(name: object) -> Kind[Any, Any]:
    """Import and return the kind called `name`, or raise InputError."""
    if not isinstance(name, str) or name not in discover_kind_modules():
        raise build_unknown_name_error(Text("kind"), name, discover_kind_modules())
    kind: Kind[Any, Any] = import_module(discover_kind_modules()[name]).KIND
    return kind


def get_kind(problem: Problem) -> Kind[Any, Any]:
    """Return the kind of `problem`."""
    return get_kind_by_name(problem.kind)


def all_kinds() -> list[Kind[Any, Any]]:
    """Return every kind, in teaching order."""
    return sorted(map(get_kind_by_name, discover_kind_modules()), key=lambda kind: kind.position)


def read_problem(data: object) -> Problem:
    """Parse a problem from its JSON object and validate its sheet. Raise InputError if it is invalid."""
    problem = load_stored_problem(data)
    validate_tie_branches(problem, compute_tie_bound(validate_sheet(problem)), get_kind(problem).walk)
    return problem


def load_stored_problem(data: object) -> Problem:
    """Parse a problem from its JSON object without validating its sheet, which was done before it was stored."""
    if not isinstance(data, dict) or "kind" not in data:
        raise InputError(Text('a problem is a JSON object with a "kind" field'))
    problem: Problem = validate_model(get_kind_by_name(data["kind"]).problem, data)
    return problem


def validate_sheet(problem: Problem) -> Sheet:
    """Return the layout of `problem`, or raise InputError if it is too large, has no marks or lacks a named step."""
    kind, sheet = get_kind(problem), build_layout(problem)
    if len(sheet.steps) > MAX_STEPS:
        message = Text(
            "the sheet would have {count} steps, but the limit is {limit}; use fewer rounds, trials or clusters",
            count=len(sheet.steps),
            limit=MAX_STEPS,
        )
        raise InputError(message)
    steps = [step for step in sheet.steps if step.cells]
    step_names = dict.fromkeys(step.name for step in steps)
    step_names |= dict.fromkeys(f"{step.name}{step.number}" for step in steps if step.number is not None)
    for field, names, known in (("ask", problem.ask, step_names), ("step_weights", problem.step_weights, kind.steps)):
        for name in names or ():
            if name not in known:
                raise build_unknown_name_error(Text("step"), name, known).prefix_path(field)
    weights = kind.get_step_weights(problem)
    if not any(weights[step.name] for step in steps if step.is_required):
        raise InputError(Text("the sheet would have no cell that carries marks"))
    return sheet


def build_layout(problem: Problem) -> Sheet:
    """Return the sheet of `problem` with its tables and cells, without computing any value."""
    sheet = Sheet(problem)
    get_kind(problem).walk(problem, sheet)
    return sheet


def solve(problem: Problem) -> Solution:
    """Compute the correct value of every step of `problem`."""
    sheet = SolvingSheet(problem)
    get_kind(problem).walk(problem, sheet)
    return sheet.solution
