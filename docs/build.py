"""`make docs`: generate the manual's pages that derive from the code. A test fails if they are stale."""

from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from typing import Any

import click

from exercises import all_kinds, generate, solve
from exercises.catalogue import discover_kind_modules
from exercises.figures.canvas import Figure
from exercises.kind import Kind
from exercises.presentation.kind_reference import (
    Rows,
    build_mistake_rows,
    build_preset_rows,
    build_setting_rows,
    build_step_rows,
)
from exercises.presentation.worked_solution import build_worked_solution
from exercises.problem import Conventions
from grader.cli import COMMANDS, load_command, main

DOCS = Path(__file__).parent
NOTICE = "<!-- Written by docs/build.py. Change the code, then run `make docs`. -->"
EXERCISES_INTRODUCTION = """\
Each kind's problem fields, cell ids, settings and mistakes. [Problems](problems.md) has what they all share,
including the settings `decimals`, `ask` and `step_weights`. Each picture is from a generated problem."""


def render_pages() -> dict[str, str]:
    """Return the Markdown of each generated page, by file name."""
    return {
        "exercises.md": "\n\n".join(_iter_exercise_blocks()) + "\n",
        "commands.md": "\n\n".join(_iter_command_blocks()) + "\n",
    }


def _iter_exercise_blocks() -> Iterator[str]:
    yield from (NOTICE, "# Exercises", EXERCISES_INTRODUCTION)
    yield _format_table(
        [("Kind", "What the student does"), *((f"[{k.name}](#{k.name})", k.summary) for k in all_kinds())]
    )
    for kind in all_kinds():
        yield f"## {kind.name}"
        yield (import_module(discover_kind_modules()[kind.name]).__doc__ or "").strip()
        yield f"![{_select_figure(kind).caption}](pictures/{kind.name}.svg)"
        yield _format_table(
            [row for row in build_setting_rows(kind) if row[0] not in Conventions.model_fields], code=True
        )
        yield from (
            _format_table(rows(kind), code=True)
            for rows in (build_preset_rows, build_step_rows, build_mistake_rows)
            if rows(kind)[1:]
        )


def _select_figure(kind: Kind[Any, Any]) -> Figure:
    """Return the last figure of a worked solution of `kind`, or else a figure of its sheet."""
    for seed in range(20):
        problem = generate(kind.name, seed)
        parts = build_worked_solution(solve(problem)).sections
        sheet_figures = [
            kind.statement(problem).figure,
            *(part.section.figure() for part in parts if part.section.figure),
        ]
        solution_figures = [figure for part in parts for stage in part.stages for figure, _ in stage.figures]
        if figures := list(filter(None, sheet_figures + solution_figures)):
            return figures[-1]
    raise ValueError(f"{kind.name} has no figure")


def _format_table(rows: Rows, code: bool = False) -> str:
    headings, *body = ([str(cell).replace("|", r"\|") for cell in row] for row in rows)
    body = [[f"`{first}`" if code else first, *rest] for first, *rest in body]
    return "\n".join("| " + " | ".join(row) + " |" for row in (headings, ["---"] * len(headings), *body))


def _iter_command_blocks() -> Iterator[str]:
    yield from (NOTICE, "# Commands")
    yield (
        "Results go to standard output and messages to standard error. `-` stands for standard input. Bad input\n"
        "exits non-zero with one line that names the file, the place and the cause. `--format json` gives the\n"
        "shapes of the [API](api.md)."
    )
    context = click.Context(main, info_name="grader", terminal_width=100, **main.context_settings)
    for name in COMMANDS:
        yield from _iter_help_blocks(click.Context(load_command(name), context, name))


def _iter_help_blocks(context: click.Context) -> Iterator[str]:
    if isinstance(context.command, click.Group):
        for name, command in context.command.commands.items():
            yield from _iter_help_blocks(click.Context(command, context, name))
    else:
        yield f"## {context.command_path}\n\n```\n{context.get_help()}\n```"


if __name__ == "__main__":
    for name, text in render_pages().items():
        (DOCS / name).write_text(text, encoding="utf-8")
    for exercise_kind in all_kinds():
        # On white, so that it can be read on a dark page.
        svg = _select_figure(exercise_kind).svg.replace(
            "</title>", '</title><rect width="100%" height="100%" fill="#fff"/>', 1
        )
        (DOCS / "pictures" / f"{exercise_kind.name}.svg").write_text(svg + "\n", encoding="utf-8")
