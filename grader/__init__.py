"""The service: courses, attempts and scores, behind web pages, an API and a command line."""
