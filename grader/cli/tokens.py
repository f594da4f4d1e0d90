"""Commands that create, list and revoke API tokens."""

import click

from exercises.text import Text
from grader.auth.api_tokens import create_token, list_api_tokens, revoke_token, serialize_token
from grader.cli.options import add_format_option, print_json
from grader.cli.terminal import show_table
from grader.common import clock
from grader.courses.queries import get_course_by_id
from grader.site import Site


@click.group()
def token() -> None:
    """Tokens for the API."""


@token.command(epilog="Example: grader token create moodle")
@click.argument("name")
@click.option("--course", help="The one course that the token is for.")
@click.option("--grading-only", is_flag=True, help="Allow only getting problems, submitting, and listing scores.")
def create(name: str, course: str | None, grading_only: bool) -> None:
    """Print a new API token. It is shown this once."""
    site = Site()
    scope = None if course is None else get_course_by_id(site, course)
    click.echo(create_token(site, name, scope, grading_only=grading_only))


@token.command("list", epilog="Example: grader token list")
@add_format_option("table", "json")
def list_tokens(output: str) -> None:
    """List the tokens, with the ids that revoke them."""
    records = list_api_tokens(Site())
    if output == "json":
        print_json(list(map(serialize_token, records)))
        return
    rows = []
    for record in records:
        access = Text("Grading only") if record.grading_only else Text("Full")
        times = [clock.format_time(time, "UTC") if time else "" for time in (record.created_at, record.revoked_at)]
        rows.append((record.id, record.name, record.course_id or Text("Every course"), access, *times))
    show_table("", [Text("Id"), Text("Token"), Text("Course"), Text("Access"), Text("Made"), Text("Revoked")], rows)


@token.command(epilog="Example: grader token revoke 3")
@click.argument("token_id", metavar="ID", type=click.IntRange(1, 2**31 - 1))
def revoke(token_id: int) -> None:
    """Stop a token from working. `grader token list` gives its ID."""
    click.echo(Text("The token {name} is revoked.", name=revoke_token(Site(), token_id).name), err=True)
