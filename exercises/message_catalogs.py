"""Loading a .po file. Babel compiles it in memory for gettext, so no compiled copy can be stale."""

from gettext import GNUTranslations
from io import BytesIO
from pathlib import Path
from string import Formatter

from babel.messages import Catalog, Message
from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po


def read_catalog(path: Path) -> Catalog:
    """Parse the .po file at `path`. An empty file takes its language, and so its plural forms, from its name."""
    with path.open("rb") as file:
        return read_po(file, locale=path.stem.replace("-", "_"), abort_invalid=True)


def load_translations(path: Path) -> GNUTranslations:
    """Compile the .po file at `path`. A message with a translation error is left out, and so is shown in English."""
    catalog = read_catalog(path)
    plural_count = catalog.num_plurals
    for message in list(catalog):
        if message.id and find_translation_error(message, plural_count):
            catalog.delete(message.id, message.context)
    compiled = BytesIO()
    write_mo(compiled, catalog)
    translations = GNUTranslations(BytesIO(compiled.getvalue()))
    translations.info()["language"] = path.stem  # Babel writes zh_Hant for zh-Hant
    return translations


def find_translation_error(message: Message, plural_count: int) -> str | None:
    """Return why the translation of `message` must not be used, or None."""
    sources, translations = list_forms(message.id), list_forms(message.string)
    if not all(translations):
        return "missing"
    if message.fuzzy:
        return "fuzzy"
    if len(translations) != (plural_count if message.pluralizable else 1):
        return "wrong number of plural forms"
    try:
        allowed = list(map(_parse_placeholders, sources))
        *others, last = map(_parse_placeholders, translations)
    except ValueError:
        return "a brace is not closed"
    # The last form must suit any number. The others may omit what the English singular omits.
    return None if last == allowed[-1] and all(form in allowed for form in others) else "placeholders differ"


def list_forms(text: str | tuple[str, ...] | list[str] | None) -> tuple[str, ...]:
    """Return the plural forms of a message's `id` or `string`; a message without a plural has one."""
    return (text,) if isinstance(text, str) else tuple(text or ("",))


def _parse_placeholders(template: str) -> set[tuple[str, str | None, str | None]]:
    return {(name, spec, conversion) for _, name, spec, conversion in Formatter().parse(template) if name is not None}
