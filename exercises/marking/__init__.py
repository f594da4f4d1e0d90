"""Marking: the rules of docs/marking.md, applied to any walk."""
