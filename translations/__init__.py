"""Synchronizes the catalogues in exercises/locales with the source."""
