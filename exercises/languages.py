"""The supported languages: English, and one more for each gettext catalogue in `locales/`."""

from contextlib import AbstractContextManager
from functools import cache
from gettext import NullTranslations
from pathlib import Path

from exercises.text import Label, Text, get_translations, use_translations

ENGLISH = "en"
CATALOGUES = Path(__file__).with_name("locales")
LANGUAGES = (ENGLISH, *sorted(path.stem for path in CATALOGUES.glob("*.po")))


def use_locale(code: str) -> AbstractContextManager[None]:
    """Translate all text into the language `code`, one of LANGUAGES, within a `with` block."""
    return use_translations(_load_catalogue(code))


def get_current_language() -> str:
    """Return the code of the active language."""
    return get_translations().info().get("language", ENGLISH)


def match_language(tag: str) -> str | None:
    """Return the supported language for a browser's or LMS's `tag`, such as th-TH or zh_tw, or None."""
    language, *rest = tag.strip().replace("_", "-").lower().split("-")
    candidates = [code for code in LANGUAGES if code.lower().split("-")[0] == language]
    if len(candidates) < 2:
        return candidates[0] if candidates else None
    from babel.core import get_global

    # A region says which script is used there: zh-TW is zh-Hant.
    likely = get_global("likely_subtags").get(f"{language}_{''.join(rest[:1]).upper()}", "")
    parts = {*rest, *likely.lower().split("_")}
    return max(candidates, key=lambda code: (len(parts & set(code.lower().split("-")[1:])), -len(code)))


@cache
def get_native_name(code: str) -> str:
    """Return the name of the language `code` in that language."""
    with use_locale(code):
        # Translators: not the word for English, but your own language's name for itself.
        return str(Text("English"))


def list_translations(label: Label) -> list[str]:
    """Return `label` in every supported language. This loads all the catalogues."""
    translations = []
    for code in LANGUAGES:
        with use_locale(code):
            translations.append(str(label))
    return translations


def preload_translations() -> None:
    """Compile every catalogue now, so that no request waits for one."""
    for code in LANGUAGES:
        _load_catalogue(code)


@cache
def _load_catalogue(code: str) -> NullTranslations:
    if code == ENGLISH:
        return NullTranslations()
    if code not in LANGUAGES:
        from exercises.errors import build_unknown_name_error

        raise build_unknown_name_error(Text("language"), code, LANGUAGES)
    from exercises.message_catalogs import load_translations

    return load_translations(CATALOGUES / f"{code}.po")
