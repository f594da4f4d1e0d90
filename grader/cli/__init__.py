"""The `grader` command. A subcommand's module is imported on use, so that `grader --help` loads no library."""

import atexit
import gc
import io
import os
import sys
from pkgutil import resolve_name
from typing import Any

import click

from grader.cli.language import add_language_option

# Each subcommand's location under `grader.cli`, and its line in `grader --help`.
COMMANDS = {
    "serve": ("serve:serve", "Run the web pages and the API."),
    "kinds": ("problems:kinds", "List the kinds of exercise, or one kind's settings."),
    "solve": ("problems:solve", "Show the worked solution of a problem or a paper."),
    "grade": ("grade:grade", "Mark one sheet, or a class's table of answers."),
    "template": ("grade:template", "Write the empty table for a class's answers."),
    "check": ("problems:check", "Run simulated students on a kind or a set."),
    "generate": ("generate:generate", "Make problems, papers with keys, or a question bank."),
    "course": ("courses:courses", "Make, change, archive and copy courses."),
    "roster": ("roster:roster", "Manage a course's students and their sign-in links."),
    "staff": ("staff:staff_commands", "Manage a course's instructors and assistants."),
    "assign": ("assignments:assign", "Publish a set as an assignment, or change one."),
    "assignments": ("assignments:assignments", "List a course's assignments."),
    "release": ("assignments:release", "Show students their results of an exam."),
    "void": ("assignments:void", "Take an exercise out of everyone's marks."),
    "unassign": ("assignments:unassign", "Delete an assignment."),
    "extend": ("adjustments:extend", "Give one student more time or attempts."),
    "override": ("adjustments:override", "Set one student's marks for an exercise by hand."),
    "regrade": ("adjustments:run_regrade", "Mark stored submissions again."),
    "grades": ("exports:grades", "Show or export the gradebook."),
    "import-marks": ("exports:import_marks", "Import the marks of a paper exam from CSV or xlsx."),
    "undo-import": ("exports:undo_import", "Restore the marks that the last import replaced."),
    "report": ("reports:report", "Show a class's scores and mistakes."),
    "similar": ("reports:similar", "List answers that fit someone else's problem."),
    "token": ("tokens:token", "Manage tokens for the API."),
    "lms": ("lms:lms", "Connect an LMS by LTI 1.3."),
    "backup": ("backups:backup", "Write the whole site to one file, also while it runs."),
    "restore": ("backups:restore", "Fill an empty site from a backup."),
}
STANDALONE_PROCESS = "own process"  # the context's `obj`, unless another program calls `main`


def load_command(name: str) -> click.Command:
    """Import and return the subcommand `name`."""
    command: click.Command = resolve_name(f"grader.cli.{COMMANDS[name][0]}")
    add_language_option(command)
    return command


class LazyGroup(click.Group):
    """A group of placeholders, each replaced by the real command when the arguments select it."""

    def resolve_command(self, ctx: click.Context, args: list[str]) -> tuple[str | None, Any, list[str]]:
        """Resolve `args` as Click does, but import and return the real command instead of its placeholder."""
        name, _, arguments = super().resolve_command(ctx, args)
        return name, name and load_command(name), arguments

    def invoke(self, ctx: click.Context) -> Any:
        """Run the subcommand, and report bad input in one line on standard error, with no traceback."""
        try:
            return super().invoke(ctx)
        except BrokenPipeError, click.ClickException, click.exceptions.Exit, click.Abort:
            raise  # Click handles these
        except Exception as error:
            if message := _format_error(error):
                raise click.ClickException(message) from None
            raise


def _format_error(error: Exception) -> str | None:
    """Return the message for an error that the user can correct, or None for a defect."""
    from exercises.errors import InputError
    from grader.common.errors import RequestError

    if isinstance(error, OSError):
        return f"{error.filename}: {error.strerror}" if error.filename else str(error)
    if "sqlalchemy" in sys.modules and isinstance(error, sys.modules["sqlalchemy"].exc.DatabaseError):
        return "database: " + str(error.orig).splitlines()[0]
    return str(error) if isinstance(error, InputError | RequestError) else None


@click.group(
    cls=LazyGroup,
    commands=[click.Command(name, short_help=summary) for name, (_, summary) in COMMANDS.items()],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="cluster-grader")
def main() -> None:
    """Set, solve and mark cluster analysis exercises."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # a terminal or pipe may not have every character
        sys.stdout.reconfigure(errors="replace")


add_language_option(main)


def run() -> None:
    """Run `main` as a standalone process, with settings that shorten start-up and exit."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # the arrays are too small for BLAS threads
    os.environ.setdefault("RAYON_NUM_THREADS", "1")  # Typst's; a long run has a process on each core already
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")  # or it reads every installed package's metadata
    gc.set_threshold(100_000)  # importing libraries creates many objects and little garbage
    atexit.register(gc.freeze)
    if sys.version_info >= (3, 15) and "_GRADER_COMPLETE" in os.environ:
        # Completion needs a command's options, and few of the modules that the command imports.
        sys.set_lazy_imports_filter(lambda importer, *_: importer.startswith("grader.cli"))
        sys.set_lazy_imports("all")
    main(obj=STANDALONE_PROCESS)
