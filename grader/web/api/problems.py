"""Routes that generate, solve and grade problems outside any course."""

import secrets
from time import thread_time
from typing import Annotated, Literal

from pydantic import Field

from exercises import all_kinds, grade, solve
from exercises.catalogue import build_layout, get_kind_by_name
from exercises.errors import InputError, prefix_errors
from exercises.fields import FiniteFloat
from exercises.generation import build_settings
from exercises.presentation.sheet_layout import serialize_sheet
from exercises.problem import Problem
from exercises.text import Text
from exercises.validation import Model
from grader.auth import encryption
from grader.auth.api_tokens import Scope
from grader.progress.problem_generation import generate_site_problem
from grader.web.api.request_context import RequestContext, set_default_error_field
from grader.web.api.routing import Routes
from grader.web.api.schemas import Answers, Json, ProblemWithSheet, Result

MAX_BATCH_ITEMS = 1000
MAX_BATCH_CELLS = 200_000
MAX_BATCH_SECONDS = 10  # CPU time: unresolved ties can make a sheet 100 times slower than its size suggests

routes = Routes()
Credit = Annotated[FiniteFloat, Field(ge=0, le=1, description="The credit for a cell that follows from a wrong one.")]
EXAMPLE_PROBLEM = {
    "kind": "kmeans",
    "points": {"A1": [0, 0], "A2": [2, 0], "A3": [7, 5]},
    "centroids": [[0, 0], [2, 0]],
}


class Kind(Model):
    kind: str
    title: str
    summary: str
    settings: Json = Field(description="JSON Schema.")
    presets: dict[str, Json]
    steps: dict[str, Json] = Field(description="Each with its `title` and `weight`.")
    mistakes: dict[str, str] = Field(description="Titles, by id.")


class ProblemRequest(Model):
    kind: str = Field(examples=["kmeans"])
    seed: Annotated[str, Field(coerce_numbers_to_str=True)] | None = Field(
        None,
        description="Text or a number. The same seed gives the same problem; with none it is random.",
        json_schema_extra={"anyOf": [{"type": "string"}, {"type": "number"}, {"type": "null"}]},
    )
    preset: str = "standard"
    settings: Json | None = Field(None, description="Changes to the preset.")
    mode: Literal["practice", "homework", "exam"] = Field(
        "practice",
        description="Selects this site's partition of the built-in quiz questions. "
        "A grading-only token can use only `practice`.",
    )


class SolveRequest(Model):
    problem: Json = Field(description="As it was given to you, or your own.", examples=[EXAMPLE_PROBLEM])


class Solution(Model):
    answers: Json = Field(description="By cell id, with numbers unrounded.")


class GradeRequest(SolveRequest):
    answers: Answers
    follow_through: Credit = 1


class BatchItem(Model):
    id: str | None = Field(None, max_length=200, description="Yours, given back with the result.")
    problem: Json | None = Field(None, description="In place of the batch's.")
    answers: Answers


class BatchRequest(Model):
    problem: Json | None = Field(
        None, description="For every item that has none of its own.", examples=[EXAMPLE_PROBLEM]
    )
    items: list[BatchItem] = Field(max_length=MAX_BATCH_ITEMS)
    follow_through: Credit = 1


class BatchResult(Result):
    id: str | None


class BatchResults(Model):
    items: list[BatchResult] = Field(description="In the order sent.")


@routes.add_route("GET", "/kinds", list[Kind], required_scope=Scope.GRADING)
def list_kinds(call: RequestContext) -> list[Json]:
    """List the kinds of exercise, with their settings"""
    return [kind.as_json() for kind in all_kinds()]


@routes.add_route("POST", "/problems", ProblemWithSheet, required_scope=Scope.GRADING, idempotency="stored")
def make_problem(call: RequestContext, body: ProblemRequest) -> Json:
    """Make a problem

    A quiz holds its own answers. A grading-only token gets it without them, and with a field `sealed` that only this
    site can read: send that problem back to have it graded. Its other fields are then not read.
    """
    if call.token.grading_only and body.mode != "practice":
        raise InputError(Text("must be practice for a grading-only token, got {mode}", mode=body.mode), "mode")
    with set_default_error_field("kind"):
        kind = get_kind_by_name(body.kind)
    with set_default_error_field("preset"):
        build_settings(kind, body.preset)
    seed = secrets.token_hex(16) if body.seed is None else body.seed
    with set_default_error_field("settings"):
        problem = generate_site_problem(call.site, body.kind, seed, body.settings, body.preset, mode=body.mode)
    data = encryption.serialize_public_problem(call.site, problem) if call.token.grading_only else problem.as_json()
    return {"problem": data, "sheet": serialize_sheet(problem)}


@routes.add_route("POST", "/solve", Solution)
def solve_problem(call: RequestContext, body: SolveRequest) -> Json:
    """Solve a problem"""
    return {"answers": solve(_parse_problem(call, body.problem)).answers}


@routes.add_route("POST", "/grade", Result, required_scope=Scope.GRADING)
def grade_answers(call: RequestContext, body: GradeRequest) -> Json:
    """Mark answers

    Nothing is stored.
    """
    problem = _parse_problem(call, body.problem)
    with prefix_errors("answers"):
        return grade(problem, body.answers, body.follow_through).as_json()


@routes.add_route("POST", "/grade/batch", BatchResults, required_scope=Scope.GRADING)
def grade_batch(call: RequestContext, body: BatchRequest) -> Json:
    """Mark many sheets

    Up to 1,000 sheets with 200,000 cells in all. Nothing is stored. An item that cannot be read is an error that names
    it, and no results are given.
    """
    results, cpu_deadline = [], thread_time() + MAX_BATCH_SECONDS
    for number, (item, problem) in enumerate(zip(body.items, _parse_batch_problems(call, body), strict=True), 1):
        with prefix_errors(f"items[{number}].answers"):
            results.append({"id": item.id} | grade(problem, item.answers, body.follow_through).as_json())
        if thread_time() > cpu_deadline and len(results) < len(body.items):
            message = Text("a batch may take {limit} seconds to mark; split it", limit=MAX_BATCH_SECONDS)
            raise InputError(message, "items")
    return {"items": results}


def _parse_batch_problems(context: RequestContext, batch: BatchRequest) -> list[Problem]:
    """Return each item's problem. Raise InputError, before any grading, if the batch exceeds MAX_BATCH_CELLS."""

    def parse_sized_problem(data: Json) -> tuple[Problem, int]:
        problem = _parse_problem(context, data)
        return problem, sum(len(step.cells) for step in build_layout(problem).steps)  # hidden steps are computed too

    shared_problem = None if batch.problem is None else parse_sized_problem(batch.problem)
    problems, cell_count = [], 0
    for number, item in enumerate(batch.items, 1):
        with prefix_errors(f"items[{number}]"):
            if not (sized_problem := shared_problem if item.problem is None else parse_sized_problem(item.problem)):
                raise InputError(Text("this field is required"), "problem")
        problems.append(sized_problem[0])
        if (cell_count := cell_count + sized_problem[1]) > MAX_BATCH_CELLS:
            raise InputError(Text("a batch may have {limit} cells in all; split it", limit=MAX_BATCH_CELLS), "items")
    return problems


def _parse_problem(context: RequestContext, data: Json) -> Problem:
    with prefix_errors("problem"):
        return encryption.parse_public_problem(context.site, data)
