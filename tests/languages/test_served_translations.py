"""Only complete, reviewed translations with the right placeholders are shown."""

import pytest

from exercises import languages
from exercises.text import Plural, Text

HEADER = 'msgid ""\nmsgstr "Content-Type: text/plain; charset=utf-8\\nPlural-Forms: nplurals=2; plural=(n > 1);\\n"\n\n'
ROUND = 'msgid "Round {n}"\nmsgstr '
CELLS = 'msgid "{n} cell"\nmsgid_plural "{n} cells"\nmsgstr[0] "{n} case"\n'


@pytest.fixture
def translate(tmp_path, monkeypatch):
    """Return a function that writes a French catalogue and formats texts with it, as a new process would."""
    monkeypatch.setattr(languages, "CATALOGUES", tmp_path)
    monkeypatch.setattr(languages, "LANGUAGES", ("en", "fr"))
    monkeypatch.setattr(languages, "_load_catalogue", languages._load_catalogue.__wrapped__)  # noqa: SLF001

    def format_texts(entries, *texts):
        (tmp_path / "fr.po").write_text(HEADER + entries + "\n", encoding="utf-8")
        with languages.use_locale("fr"):
            assert languages.get_current_language() == "fr"
            return list(map(str, texts))

    return format_texts


@pytest.mark.parametrize(
    "entry",
    [
        "#: a.py\n#, fuzzy\n" + ROUND + '"Tour {n}"',
        "#: a.py\n#, fuzzy, python-brace-format\n" + ROUND + '"Tour {number}"',
        *(f'{ROUND}"{text}"' for text in ("", "Tour", "Tour {number}", "Tour {n", "Tour {n.real}", "Tour {n:s}")),
    ],
)
def test_an_invalid_entry_falls_back_to_english_alone(translate, entry):
    entries = f'{entry}\n\nmsgid "Yes"\nmsgstr "Oui"'
    assert translate(entries, Text("Round {n}", n=2), Text("Yes")) == ["Round 2", "Oui"]


@pytest.mark.parametrize(
    ("plural", "expected"),
    [
        ('msgstr[1] "{n} cases"', ["0 case", "1 case", "2 cases"]),
        ('msgstr[1] "{count} cases"', ["0 cells", "1 cell", "2 cells"]),
        ("", ["0 cells", "1 cell", "2 cells"]),
    ],
)
def test_plural_forms_are_used_only_if_all_are_valid(translate, plural, expected):
    assert translate(CELLS + plural, *(Plural("{n} cell", "{n} cells", n) for n in range(3))) == expected


def test_an_edit_needs_no_compile_step(translate):
    for translation in ("Tour", "Étape"):
        assert translate(f'{ROUND}"{translation} {{n}}"', Text("Round {n}", n=2)) == [f"{translation} 2"]


@pytest.mark.parametrize("code", languages.LANGUAGES)
def test_the_current_language_is_the_catalogues_file_name(code):
    with languages.use_locale(code):
        assert languages.get_current_language() == code
