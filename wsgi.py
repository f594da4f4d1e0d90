"""The application, for any WSGI server. `grader serve` is the usual way to run it."""

from grader.web.app import create_service

application = app = create_service()
