"""Printable documents, as HTML and PDF."""
