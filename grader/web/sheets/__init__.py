"""Rendering a sheet as a form, and parsing the posted form."""
