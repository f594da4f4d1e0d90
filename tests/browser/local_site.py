"""A course served from the test's own process, so that the test can set its clock, stop it and read its database."""

from threading import Thread

import sqlalchemy as sa
from werkzeug.serving import WSGIRequestHandler, make_server

from grader.auth.sign_in_links import build_link_url
from grader.storage.models.core import IssuedProblem
from grader.storage.models.drafts import Draft


class SilentHandler(WSGIRequestHandler):
    protocol_version = "HTTP/1.0"  # one connection for each request, so that none outlives a stop

    def log(self, *_):
        pass


class LocalSite:
    def __init__(self, app, course_fixture):
        self.app, self.course_fixture = app, course_fixture
        self.port, self.server = 0, None
        self.drops_responses = False
        self.start_server()
        self.url = f"http://127.0.0.1:{self.port}"
        self.course_url = f"{self.url}/courses/dm/"

    def start_server(self):
        if self.server is None:
            self.server = make_server("127.0.0.1", self.port, self.handle_request, True, request_handler=SilentHandler)
            self.port = self.server.port
            Thread(target=self.server.serve_forever, args=(0.01,), daemon=True).start()

    def stop_server(self):
        if self.server:
            self.server.shutdown()
            self.server.server_close()
            self.server = None

    def handle_request(self, environ, start_response):
        """With `drops_responses`, store each autosave but respond as a failing proxy would."""
        if self.drops_responses and environ.get("HTTP_ACCEPT") == "application/json":
            list(self.app(environ, lambda *_: None))
            start_response("502 Bad Gateway", [("Content-Type", "text/plain")])
            return [b"Bad Gateway"]
        return self.app(environ, start_response)

    def sign_in(self, page, person=None):
        page.goto(build_link_url(self.course_fixture.site, person or self.course_fixture.s1, self.url))

    def get_exercise_url(self, number=1, code="hw"):
        return f"{self.course_url}assignments/{code}/exercises/{number}"

    def read_stored_texts(self):
        """Return the texts that the first sheet's draft holds for each cell, the one that counts first."""
        query = sa.select(Draft.cells).join(IssuedProblem).order_by(IssuedProblem.id).limit(1)
        with self.course_fixture.site.database.open_read_session() as session:
            cells = session.scalar(query) or {}
        return {cell_id: [text for text, _ in values] for cell_id, values in cells.items()}
