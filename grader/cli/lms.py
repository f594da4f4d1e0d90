"""Commands that connect an LMS."""

from typing import Any

import click

from exercises.text import Text
from grader.cli.lms_join import join_course
from grader.cli.lms_sync import sync
from grader.cli.options import add_format_option, print_json
from grader.cli.terminal import show_table
from grader.lti import diagnostics, registration
from grader.lti.http_client import list_platform_origins
from grader.lti.platforms import add_platform, list_platform_summaries, list_platforms, remove_platform, update_platform
from grader.lti.tool_keys import rotate_signing_key
from grader.site import Site
from grader.storage.models.lti import Platform

NUMBER_ARGUMENT = click.argument("number", type=click.IntRange(1, 2**31 - 1))
ADDRESS_OPTION = click.option(
    "--address", "addresses", multiple=True, metavar="URL", help="Another address at which the LMS may be called."
)
FRAME_ANCESTORS_OPTION = click.option(
    "--framed-by", multiple=True, metavar="URL", help="A site that may frame its pages. With none, any HTTPS site may."
)
BASE_URL_OPTION = click.option("--base-url", help="This site's public address, if GRADER_BASE_URL is not set.")


@click.group()
def lms() -> None:
    """Connect an LMS by LTI 1.3."""


@lms.command(epilog="Example: grader lms invite --address https://canvas.example.edu")
@ADDRESS_OPTION
@BASE_URL_OPTION
def invite(addresses: tuple[str, ...], base_url: str | None) -> None:
    """Print an address with which one LMS can register itself."""
    site = Site()
    click.echo(registration.create_invitation(site, _get_public_url(site, base_url), addresses))
    days = registration.INVITATION_DAYS
    click.echo(Text("Give this to the LMS's administrator. It works once, within {days} days.", days=days), err=True)


@lms.command(
    epilog="Example: grader lms add --issuer https://lms.example.edu --client-id abc --deployment-id 1 "
    "--auth-url https://lms.example.edu/mod/lti/auth.php --token-url https://lms.example.edu/mod/lti/token.php "
    "--jwks-url https://lms.example.edu/mod/lti/certs.php"
)
@click.option("--name", default="", help="What instructors see it called. By default, its issuer.")
@click.option("--issuer", required=True, help="Exactly as the LMS writes it.")
@click.option("--client-id", required=True)
@click.option("--deployment-id", "deployments", multiple=True, required=True, help="It can be given several times.")
@click.option("--auth-url", required=True)
@click.option("--token-url", required=True)
@click.option("--jwks-url", required=True)
@click.option("--token-audience", default="", help="Where that is not the token URL, as in Brightspace.")
@ADDRESS_OPTION
@FRAME_ANCESTORS_OPTION
def add(deployments: tuple[str, ...], **fields: Any) -> None:
    """Register an LMS by hand, and print its number."""
    click.echo(add_platform(Site(), Platform(**fields), deployments).id)


@lms.command(epilog="Example: grader lms change 1 --token-url https://lms.example.edu/mod/lti/token.php")
@NUMBER_ARGUMENT
@click.option("--name", help="What instructors see it called.")
@click.option("--auth-url")
@click.option("--token-url")
@click.option("--jwks-url")
@click.option("--token-audience", help='With "", the token URL is the audience.')
@click.option("--deployment-id", "deployments", multiple=True)
@ADDRESS_OPTION
@FRAME_ANCESTORS_OPTION
@click.option("--remove", is_flag=True, help="Remove the given deployments, addresses and sites, instead of adding.")
def change(number: int, **changes: Any) -> None:
    """Correct a registered LMS's URLs, or add deployments and addresses to it."""
    update_platform(Site(), number, **changes)


@lms.command(epilog="Example: grader lms check")
@click.argument("number", type=click.IntRange(1, 2**31 - 1), required=False)
@BASE_URL_OPTION
@add_format_option("text", "json")
def check(number: int | None, base_url: str | None, output: str) -> None:
    """Test the keys, the token endpoint and the services of each LMS, and say what to change.

    It changes nothing in the LMS, and exits with 1 if a check fails.
    """
    site = Site()
    platforms = list_platforms(site, number)
    results: list[tuple[int | None, diagnostics.Check]]
    results = [(None, diagnostics.check_tool_keys(site, _get_public_url(site, base_url)))]
    for platform in platforms:
        results += [(platform.id, result) for result in diagnostics.check_platform(site, platform)]
    if output == "json":
        fields = diagnostics.Check._fields
        print_json([{"lms": lms_id, **dict(zip(fields, map(str, result), strict=True))} for lms_id, result in results])
    else:
        for lms_id, result in results:
            click.echo(f"{result.status:8}{f'LMS {lms_id}: ' if lms_id else ''}{result.name}")
            for line in filter(None, (result.detail, result.advice)):
                click.echo(f"{'':10}{line}")
    if not platforms:
        raise click.ClickException(str(Text("No LMS is registered. Run `grader lms invite` or `grader lms add`.")))
    if any(result.status == "failed" for _, result in results):
        raise SystemExit(1)


@lms.command("list", epilog="Example: grader lms list")
@add_format_option("text", "json")
def list_registrations(output: str) -> None:
    """Show each registered LMS, with its deployments and courses."""
    platforms = list_platform_summaries(Site())
    rows = [
        {
            "number": platform.id,
            "issuer": platform.issuer,
            "client_id": platform.client_id,
            "deployments": sorted(deployments),
            "addresses": sorted(list_platform_origins(platform)),
            "courses": sorted(courses),
        }
        for platform, deployments, courses in platforms
    ]
    if output == "json":
        fields = ("auth_url", "token_url", "jwks_url", "token_audience")
        for row, entry in zip(rows, platforms, strict=True):
            row |= {field: getattr(entry.platform, field) for field in fields}
        print_json(rows)
        return
    headings = Text("LMS"), Text("Issuer"), Text("Client id"), Text("Deployments"), Text("Addresses"), Text("Courses")
    cells = [["\n".join(cell) if isinstance(cell, list) else cell for cell in row.values()] for row in rows]
    show_table("", headings, cells)


@lms.command(epilog="Example: grader lms remove 1")
@NUMBER_ARGUMENT
@click.confirmation_option(
    prompt="Its courses stay, but lose their links and their students' LMS accounts. "
    "To keep those, reconnect the courses first. Remove it?"
)
def remove(number: int) -> None:
    """Stop trusting an LMS. Its courses and their work are kept."""
    remove_platform(Site(), number)


@lms.command("rotate-key", epilog="Example: grader lms rotate-key")
def rotate_key() -> None:
    """Sign with a new key from now on, and print its id. The old key stays listed until the next rotation."""
    click.echo(rotate_signing_key(Site()))


@lms.command("canvas-json", epilog="Example: grader lms canvas-json > developer-key.json")
@BASE_URL_OPTION
def canvas_json(base_url: str | None) -> None:
    """Print the configuration for an LTI developer key in Canvas."""
    print_json(registration.build_canvas_configuration(_get_public_url(Site(), base_url)))


def _get_public_url(site: Site, base_url: str | None) -> str:
    """Return `base_url` or else GRADER_BASE_URL, or exit if neither is set."""
    if url := base_url or site.config.base_url:
        return url.rstrip("/")
    raise click.ClickException(str(Text("Set GRADER_BASE_URL to this site's public address, or give --base-url.")))


lms.add_command(join_course)
lms.add_command(sync)
