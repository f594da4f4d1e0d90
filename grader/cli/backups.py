"""Commands that back up and restore a site."""

from pathlib import Path

import click

from exercises.errors import InputError
from exercises.text import Text
from grader.cli.options import force_option, use_low_priority
from grader.common.config import Config
from grader.common.errors import prefix_errors_with_path
from grader.common.files import ALREADY_EXISTS
from grader.operations import backups
from grader.site import Site


@click.command(epilog="Example: grader backup monday.backup")
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@force_option
@use_low_priority
def backup(file: Path, force: bool) -> None:
    """Write the whole site to one file, also while it runs."""
    site = Site()
    with prefix_errors_with_path(str(file)):
        if file.exists() and not force:
            raise InputError(ALREADY_EXISTS)
        backups.create_backup(site, file)
    message = Text(
        "Wrote {file}. It holds the secret and the LTI keys, so keep it where only you can read it.", file=file
    )
    click.echo(message, err=True)


@click.command(epilog="Example: grader restore monday.backup")
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
def restore(file: Path) -> None:
    """Fill an empty site from a backup, on SQLite or PostgreSQL."""
    config = Config.from_environment()
    with prefix_errors_with_path(str(file)):
        backups.restore_backup(config, file)
    message = Text("Restored, with data in {directory}. Start or restart `grader serve`.", directory=config.data)
    click.echo(message, err=True)
