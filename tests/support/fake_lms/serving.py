"""A WSGI application on a free port of the loopback interface."""

from threading import Thread

from werkzeug.serving import WSGIRequestHandler, make_server


class _SilentRequestHandler(WSGIRequestHandler):
    disable_nagle_algorithm = True

    def log(self, *_):
        pass


class LoopbackServer:
    """A threaded server that binds its port on construction. `app` may be set later."""

    def __init__(self, app=None, port=0):
        self.app = app
        self._server = make_server(
            "127.0.0.1", port, lambda *call: self.app(*call), True, request_handler=_SilentRequestHandler
        )
        self.port = self._server.port
        Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def close(self):
        self._server.shutdown()
