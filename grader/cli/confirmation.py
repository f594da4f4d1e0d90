"""Showing a change's consequences on the command line, and accepting them with --yes."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

import click

from exercises.text import Text
from grader.progress.consequences import ConfirmationRequiredError, Consequence


def format_consequences(consequences: Sequence[Consequence]) -> str:
    """Format `consequences` as a bulleted list with indented details."""
    lines = []
    for consequence in consequences:
        lines += [f"- {consequence.message}", *(f"    {detail}" for detail in consequence.details)]
    return "\n".join(lines)


@contextmanager
def report_consequences() -> Iterator[None]:
    """Exit with status 1 and the list of consequences if the change made within needs confirmation."""
    try:
        yield
    except ConfirmationRequiredError as error:
        advice = Text("To accept them, run the command again with --yes.")
        raise click.ClickException(f"{error}\n{format_consequences(error.consequences)}\n{advice}") from None


def add_yes_option[**P](callback: Callable[P, None]) -> Callable[P, None]:
    """Add --yes to a command, and report the consequences of its change if they have not been accepted."""
    option = click.option("--yes", is_flag=True, help="Accept the consequences that are otherwise listed and refused.")
    return option(report_consequences()(callback))
