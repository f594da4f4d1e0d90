"""The fonts to look for, in order of preference: Linux's, then Windows', then macOS's."""

import re

from exercises.errors import InputError
from exercises.text import Text

LATIN = ("Noto Sans", "Segoe UI", "Helvetica Neue", "Liberation Sans", "Arial", "DejaVu Sans")
# Not Noto Looped Thai: the version in Debian prints tone marks on top of vowels.
THAI = ("Noto Sans Thai", "Sarabun", "Leelawadee UI", "Tahoma", "Thonburi")
# Only fonts with Taiwan's forms of the characters.
CHINESE = ("Noto Sans CJK TC", "Noto Sans TC", "Source Han Sans TW", "Microsoft JhengHei", "PingFang TC", "Heiti TC")
SYMBOLS = ("Noto Sans Math", "Noto Sans Symbols2", "Segoe UI Symbol", "Apple Symbols")
FAMILIES = (*LATIN, *THAI, *CHINESE, *SYMBOLS)

_SCRIPTS = (
    (re.compile("[\u0e00-\u0e7f]"), THAI, "fonts-noto-core"),
    (re.compile("[\u2e80-\u9fff\uf900-\ufaff\uff00-\uffef\U00020000-\U0003ffff]"), CHINESE, "fonts-noto-cjk"),
)


def build_missing_font_error(text: str) -> InputError:
    """Return the error for a `text` that no installed font can render, naming a font to install."""
    code = " ".join(f"U+{ord(character):04X}" for character in text)
    fonts = (
        Text("{font} ({package} on Debian and Ubuntu)", font=families[0], package=package)
        for script, families, package in _SCRIPTS
        if script.search(text)
    )
    message = Text(
        "no font has {text} ({code}): install {font}, or pass its directory with --fonts",
        text=repr(text),
        code=code,
        font=next(fonts, Text("one that does")),
    )
    return InputError(message)
