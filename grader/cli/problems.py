"""Commands that work on problems alone, with no database."""

from typing import Any

import click

from exercises import catalogue
from exercises.errors import InputError, prefix_errors
from exercises.problem import Problem
from exercises.simulation.invariants import Finding, check_invariants, check_settings
from exercises.text import Text
from grader.cli import completion, options, terminal
from grader.cli.files import is_file_argument, load_manifest_or_problem, load_set_file
from grader.common.errors import prefix_errors_with_path
from grader.handouts.papers.manifest import format_cell_heading, load_problems

CheckRun = tuple[dict[str, Any], list[Finding]]  # the exercise's number and kind if it is in a set, and the findings


@click.command(epilog="Example: grader kinds kmeans")
@click.argument("kind", required=False, shell_complete=completion.complete_kinds)
@options.add_format_option("table", "json")
def kinds(kind: str | None, output: str) -> None:
    """List the kinds of exercise, or one kind's settings and presets."""
    selected_kinds = [catalogue.get_kind_by_name(kind)] if kind else catalogue.all_kinds()
    if output == "json":
        options.print_json([item.as_json() for item in selected_kinds])
    elif kind:
        terminal.show_kind(selected_kinds[0])
    else:
        terminal.show_kinds(selected_kinds)


@click.command(epilog="Example: grader solve examples/classroom.json")
@options.problem_argument
@click.option("--code", help="Which paper of a manifest: its variant code, or its student's id.")
@click.option("--working/--no-working", default=True, help="Show each cell's arithmetic under its table.")
@options.add_format_option("table", "json")
def solve(source: str, code: str | None, working: bool, output: str) -> None:
    """Show the worked solution of a problem, or of a paper."""
    manifest_or_problem, paper = load_manifest_or_problem(source), None
    with prefix_errors_with_path(source):
        if isinstance(manifest_or_problem, Problem):
            if code:
                raise InputError(Text("--code is for a manifest, and this is one problem"))
            problems = [manifest_or_problem]
        else:
            if not code and len(manifest_or_problem.papers) > 1:
                raise InputError(Text("select a paper, as in --code {code}", code=manifest_or_problem.papers[0].code))
            paper = manifest_or_problem.get_paper_by_name(code) if code else manifest_or_problem.papers[0]
            problems = load_problems(paper)
        solutions = dict(enumerate(map(catalogue.solve, problems), 1))
    if output == "json":
        cells = ((number, *answer) for number, solution in solutions.items() for answer in solution.answers.items())
        answers = {format_cell_heading(number, cell, len(problems)): value for number, cell, value in cells}
        options.print_json({"answers": answers})
        return
    if paper:
        terminal.show_heading(" · ".join(filter(None, (paper.code, paper.student_id, paper.name))))
    for number, solution in solutions.items():
        if paper:
            title = catalogue.get_kind(solution.sheet.problem).title
            terminal.show_heading(Text("Exercise {exercise}: {kind}", exercise=number, kind=title))
        terminal.show_solution(solution, working)


@click.command(epilog="Example: grader check kmeans --set metric=chebyshev")
@click.argument("kind", metavar="KIND|SET.toml", shell_complete=completion.complete_kinds_or_sets)
@options.add_settings_options
@click.option("--count", type=click.IntRange(2, 10_000), default=60, show_default=True, help="Problems to try.")
@click.option("--seed", default="0", show_default=True)
@options.add_format_option("table", "json")
@options.use_low_priority
def check(kind: str, preset: str, settings: dict[str, Any], count: int, seed: str, output: str) -> None:
    """Run simulated students on a kind, or on each exercise of a set. Exits with 1 if one is marked unfairly."""
    if not is_file_argument(kind):
        runs: list[CheckRun] = [({}, check_settings(kind, preset, settings, count, seed))]
    else:
        options.reject_kind_options(preset, settings)
        runs = _check_set(kind, count, seed)
    if output == "json":
        records = [
            exercise | {"student": str(finding.student), "kept": finding.passed, "result": str(finding.measurement)}
            for exercise, findings in runs
            for finding in findings
        ]
        options.print_json(records)
    else:
        for exercise, findings in runs:
            if exercise:
                click.secho(Text("Exercise {exercise}: {kind}", **exercise), bold=True)
            terminal.show_findings(findings)
    raise SystemExit(0 if all(finding.passed for _, findings in runs for finding in findings) else 1)


def _check_set(path: str, count: int, seed: str) -> list[CheckRun]:
    """Run the simulated students on `count` problems of each exercise of the set at `path`."""
    runs = []
    for number, entry in enumerate(load_set_file(path).exercises, 1):
        with prefix_errors_with_path(path), prefix_errors(f"exercise[{number}]"):
            problems = [entry.generate_problem(f"{seed}/{index}") for index in range(count)]
        runs.append(({"exercise": number, "kind": entry.kind}, check_invariants(problems, seed)))
    return runs
