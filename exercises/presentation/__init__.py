"""Statements, layouts, feedback and worked solutions, independent of the output format."""
