"""Updating and checking a language's .po file."""

import re
from collections.abc import Iterator
from io import BytesIO
from pathlib import Path

from babel.messages import Catalog
from babel.messages.pofile import write_po

from exercises.message_catalogs import find_translation_error, list_forms, read_catalog
from translations.extracting import MessageUse, build_source_catalogue

HEADING = "# cluster-grader's messages. See docs/languages.md, and docs/glossary.md for the terms."
# Babel fills these fields of the header with made-up names, and with dates that change at every run.
_UNUSED_FIELD = re.compile(rb'^"(Project-Id|Report-Msgid|POT?|Last|Language-Team|Generated)[-:].*\n', re.MULTILINE)


def write_catalogue(path: Path, catalogue: Catalog) -> None:
    """Write `catalogue` to the .po file at `path`, without volatile header fields or line numbers."""
    catalogue.header_comment, catalogue.fuzzy = HEADING, False
    for message in catalogue:
        message.flags.discard("python-format")  # Babel takes any percent sign for a placeholder
    content = BytesIO()
    write_po(content, catalogue, width=0, ignore_obsolete=True, include_lineno=False)
    path.write_bytes(_UNUSED_FIELD.sub(b"", content.getvalue()))


def update_catalogue(path: Path, uses: list[MessageUse]) -> Catalog:
    """Merge `uses` into the .po file at `path`. A reworded message keeps its translation, marked fuzzy."""
    catalogue = read_catalog(path)
    catalogue.update(build_source_catalogue(uses))
    write_catalogue(path, catalogue)
    return catalogue


def iter_catalogue_errors(catalogue: Catalog, source: Catalog) -> Iterator[str]:
    """Yield a line for each message of `catalogue` that is missing, stale, invalid or not in `source`."""
    for expected in source:
        if not expected.id:
            continue
        message = catalogue.get(list_forms(expected.id)[0])
        if message is None:
            yield f"missing: {expected.id!r}"
        elif list_forms(message.id) != list_forms(expected.id):
            yield f"stale: {expected.id!r}"
        elif error := find_translation_error(message, catalogue.num_plurals):
            yield f"{error}: {expected.id!r}"
    for message in (*catalogue, *catalogue.obsolete.values()):
        if message.id and (list_forms(message.id)[0] not in source or message in catalogue.obsolete.values()):
            yield f"obsolete: {message.id!r}"


def iter_source_errors(uses: list[MessageUse]) -> Iterator[str]:
    """Yield a line for each use that is not a literal, or whose plural conflicts with another use's."""
    first_uses: dict[object, MessageUse] = {}
    for use in uses:
        if not use.is_literal:
            yield f"{use.path}:{use.line}: the template is not a literal, so it cannot be translated"
        elif (other := first_uses.setdefault(use.templates[0], use)).templates != use.templates:
            yield f"{use.path}:{use.line}: the same singular has another plural in {other.path}"
