"""`--lang`, which every command takes, before or after its name."""

import click
from click.core import ParameterSource

_LANGUAGE_KEY = "grader.language"


def add_language_option(command: click.Command) -> None:
    """Add --lang to `command` and its subcommands. Only a command that declares it itself receives its value."""
    option = next((parameter for parameter in command.params if "--lang" in parameter.opts), None)
    if option is None:
        help_text = "The language to write in, such as en, th or zh-Hant."
        option = click.Option(["--lang"], metavar="CODE", expose_value=False, help=help_text)
        command.params.append(option)
    option.callback, option.is_eager = _activate_language, True
    if isinstance(command, click.Group):
        for subcommand in command.commands.values():
            add_language_option(subcommand)


def _activate_language(context: click.Context, option: click.Parameter, tag: str | None) -> str | None:
    """Use the language `tag` for the rest of the invocation, and return its normalized code."""
    if tag is None or context.get_parameter_source(str(option.name)) is ParameterSource.DEFAULT:
        return context.meta.get(_LANGUAGE_KEY, tag)
    from exercises.errors import InputError
    from exercises.languages import match_language, use_locale

    code = context.meta[_LANGUAGE_KEY] = match_language(tag) or tag
    try:
        # On the root context, so that it is still active when an error is formatted.
        context.find_root().with_resource(use_locale(code))
    except InputError as error:
        raise click.ClickException(str(error)) from None
    return code
