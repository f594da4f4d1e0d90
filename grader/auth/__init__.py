"""Permissions, sign-in links, API tokens and encryption."""
