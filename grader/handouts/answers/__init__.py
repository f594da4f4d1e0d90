"""Answer tables of printed papers: their template, parser and grader."""
