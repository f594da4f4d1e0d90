"""Alembic migrations. Installed as `grader.migrations`."""
