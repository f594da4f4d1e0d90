"""Reasons and author names that the grader records with a score. They are stored in English and shown translated."""

from exercises.text import Label, Text

MARKED_ON_PAPER = Text("Marked on paper.")
IMPORT_UNDONE = Text("The import was undone.")
THE_INSTRUCTOR = Text("the instructor")


def translate_reason(stored_reason: str) -> Label:
    """Return the translatable form of a built-in reason. A reason that staff wrote is returned unchanged."""
    return next((text for text in (MARKED_ON_PAPER, IMPORT_UNDONE) if text.template == stored_reason), stored_reason)


def translate_author(stored_author: str) -> Label:
    """Return the translatable form of the command line's author name. Any other name is returned unchanged."""
    return THE_INSTRUCTOR if stored_author == THE_INSTRUCTOR.template else stored_author
