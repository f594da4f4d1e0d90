"""Courses, their members and their personal data."""
