import pytest

from exercises.languages import CATALOGUES, LANGUAGES, get_native_name
from exercises.message_catalogs import read_catalog
from translations.catalogues import iter_catalogue_errors, iter_source_errors, update_catalogue
from translations.extracting import MessageUse, build_source_catalogue, extract_from_python, extract_from_template

HEADER = 'msgid ""\nmsgstr "Content-Type: text/plain; charset=utf-8\\nPlural-Forms: nplurals=2; plural=(n > 1);\\n"\n\n'
ROUND = [MessageUse("a.py", 1, ("Round {n}",))]


@pytest.mark.parametrize("code", LANGUAGES[1:])
def test_every_message_is_translated(code, uses):
    errors = list(iter_catalogue_errors(read_catalog(CATALOGUES / f"{code}.po"), build_source_catalogue(uses)))
    assert not errors, f"{len(errors)} to mend; run `make translations`"
    assert get_native_name(code) != "English"


def test_every_template_can_be_extracted(uses):
    assert list(iter_source_errors(uses)) == []


def write_french_catalogue(tmp_path, entries):
    (path := tmp_path / "fr.po").write_text(HEADER + entries, encoding="utf-8")
    return path


@pytest.mark.parametrize(
    ("entries", "expected"),
    [
        ('msgid "Round {n}"\nmsgstr "Tour {n}"', []),
        ("", ["missing"]),
        ('msgid "Round {n}"\nmsgstr ""', ["missing"]),
        ('#, fuzzy\nmsgid "Round {n}"\nmsgstr "Tour {n}"', ["fuzzy"]),
        ('msgid "Round {n}"\nmsgstr "Tour {m}"', ["placeholders differ"]),
        ('msgid "Round {n}"\nmsgstr "Tour {n.real}"', ["placeholders differ"]),
        ('msgid "Round {n}"\nmsgstr "Tour"', ["placeholders differ"]),
        ('msgid "Round {n}"\nmsgstr "Tour {n"', ["a brace is not closed"]),
        ('msgid "Round {n}"\nmsgid_plural "Rounds {n}"\nmsgstr[0] "{n}"\nmsgstr[1] "{n}"', ["stale"]),
        ('msgid "Round {n}"\nmsgstr "Tour {n}"\n\nmsgid "Gone"\nmsgstr "Parti"', ["obsolete"]),
        ('msgid "Round {n}"\nmsgstr "Tour {n}"\n\n#~ msgid "Gone"\n#~ msgstr "Parti"', ["obsolete"]),
    ],
)
def test_the_check_finds_each_fault(tmp_path, entries, expected):
    errors = iter_catalogue_errors(
        read_catalog(write_french_catalogue(tmp_path, entries)), build_source_catalogue(ROUND)
    )
    assert [error.partition(":")[0] for error in errors] == expected


def test_a_template_that_is_not_a_literal_is_found():
    python = extract_from_python("a.py", 'Text(name)\nText(f"a {b}")\nPlural("a", many, n=1)\nText("fine")')
    page = extract_from_template("a.html", '{{ _(name) }}\n{{ _("a" if b else "c") }}\n{{ _("fine") }}')
    locations = [error.partition(": ")[0] for error in iter_source_errors([*python, *page])]
    assert locations == ["a.py:1", "a.py:2", "a.py:3", "a.html:1", "a.html:2"]


def test_updating_keeps_a_reworded_message_for_review_and_then_changes_nothing(tmp_path):
    path = write_french_catalogue(tmp_path, 'msgid "Rounds {n}"\nmsgstr "Tours {n}"\n\nmsgid "Gone"\nmsgstr "Parti"')
    update_catalogue(path, ROUND)
    once = path.read_text(encoding="utf-8")
    assert "Tours {n}" in once and "Parti" not in once and "#: a.py\n" in once
    assert list(iter_catalogue_errors(read_catalog(path), build_source_catalogue(ROUND))) == ["fuzzy: 'Round {n}'"]
    update_catalogue(path, ROUND)
    assert path.read_text(encoding="utf-8") == once
