"""`make translations`: update each catalogue, and print what remains to be translated."""

from exercises.languages import CATALOGUES
from exercises.message_catalogs import read_catalog
from translations.catalogues import iter_catalogue_errors, iter_source_errors, update_catalogue
from translations.extracting import build_source_catalogue, extract_messages

MAX_PRINTED_ERRORS = 10

uses = extract_messages()
for error in iter_source_errors(uses):
    print(error)
for path in sorted(CATALOGUES.glob("*.po")):
    update_catalogue(path, uses)
    errors = list(iter_catalogue_errors(read_catalog(path), build_source_catalogue(uses)))
    print(f"{path.name}: {len(errors)} left to do", *errors[:MAX_PRINTED_ERRORS], sep="\n  ")
