import re

import pytest

from exercises import languages
from exercises.formats import Choice
from translations import catalogues
from translations.extracting import extract_messages


@pytest.fixture(scope="session")
def uses():
    return extract_messages()


def replace_latin_letters(template):
    """Replace the Latin letters of `template` with Cyrillic ones, except in placeholders."""
    return re.sub(r"\{[^{}]*\}|([A-Za-z])", lambda m: chr(ord(m[1].lower()) + 975) if m[1] else m[0], template)


@pytest.fixture(scope="session")
def pseudo_locale_directory(tmp_path_factory, uses):
    """The catalogues, and one more, made as docs/languages.md says."""
    directory = tmp_path_factory.mktemp("locales")
    for path in languages.CATALOGUES.glob("*.po"):
        (directory / path.name).write_bytes(path.read_bytes())
    (directory / "bg.po").touch()
    catalogue = catalogues.update_catalogue(directory / "bg.po", uses)
    for message in catalogue:
        if message.id:
            message.string = (
                tuple(map(replace_latin_letters, message.id))
                if message.pluralizable
                else replace_latin_letters(message.id)
            )
    catalogue["{item}, {next_item}"].string = "{item}、{next_item}"
    catalogues.write_catalogue(directory / "bg.po", catalogue)
    return directory


@pytest.fixture
def pseudo(pseudo_locale_directory, monkeypatch):
    """The code of a further language, in which no message has a Latin letter."""
    monkeypatch.setattr(languages, "CATALOGUES", pseudo_locale_directory)
    codes = (*languages.LANGUAGES, "bg")
    for module in ("exercises.languages", "grader.web.middleware.locale"):
        monkeypatch.setattr(f"{module}.LANGUAGES", codes)
    # A running service gains no language, so a choice keeps its labels once it has read them.
    monkeypatch.setattr(Choice, "_labels", property(Choice._labels.func))  # noqa: SLF001
    return "bg"


@pytest.fixture
def database_url():
    """Nothing here depends on the sort of database."""
    return ""
