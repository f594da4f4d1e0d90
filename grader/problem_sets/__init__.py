"""Set files, assignment policies and course conventions."""
