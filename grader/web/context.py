"""Access to the current site, and the URL converter for ids."""

from flask import current_app

from grader.site import Site

ID = "int(min=1, max=2147483647)"  # a URL converter for numbers that the database can look up


def get_site() -> Site:
    """Return the site of the current application."""
    site: Site = current_app.extensions["site"]
    return site
