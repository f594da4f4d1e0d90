"""Translatable text: marked where it is defined, and translated when it is converted to `str`."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from gettext import NullTranslations

_ENGLISH = NullTranslations()
_translations: ContextVar[NullTranslations] = ContextVar("translations", default=_ENGLISH)


class Text:
    """An English template with `{named}` values. `str()` gives it in the current language."""

    __slots__ = ("template", "values")

    def __init__(self, template: str, /, **values: object) -> None:
        self.template = template
        self.values = values

    def __str__(self) -> str:
        return _translations.get().gettext(self.template).format_map(self.values)

    def __repr__(self) -> str:
        return f"Text({str(self)!r})"


class Plural(Text):
    """Text whose wording depends on the number `n`."""

    __slots__ = ("n", "plural_template")

    def __init__(self, singular: str, plural: str, /, n: int, **values: object) -> None:
        super().__init__(singular, n=n, **values)
        self.plural_template = plural
        self.n = n

    def __str__(self) -> str:
        return _translations.get().ngettext(self.template, self.plural_template, self.n).format_map(self.values)


# A plain string is for what needs no translating: names, numbers and formulas.
Label = Text | str


def join_with_commas(items: Iterable[object]) -> str:
    """Join `items` with ", " in every language, for formulas and stored text."""
    return ", ".join(map(str, items))


def format_list(items: Iterable[object]) -> str:
    """Join `items` with the current language's list separator, for a sentence."""
    # Translators: how the items of a list are joined. Keep the two in this order.
    separator = str(Text("{item}, {next_item}", item="", next_item=""))
    return separator.join(map(str, items))


def get_translations() -> NullTranslations:
    """Return the active gettext catalogue."""
    return _translations.get()


@contextmanager
def use_translations(translations: NullTranslations) -> Iterator[None]:
    """Translate all text with `translations` within a `with` block."""
    token = _translations.set(translations)
    try:
        yield
    finally:
        _translations.reset(token)
