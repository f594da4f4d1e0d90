"""docs/api.md has every route, and its examples run against a real server."""

import re

from grader.web.api import routing
from grader.web.api.route_registry import ROUTES
from tests.support.doc_examples import check_curl_examples
from tests.support.helpers import ROOT

TEXT = (ROOT / "docs/api.md").read_text(encoding="utf-8")


def test_every_route_is_in_the_manual():
    written = re.findall(r"`(GET|POST|PUT|PATCH|DELETE) ([A-Z]*)(\S*?)`", TEXT)
    routes = {(method, (start and getattr(routing, start)) + rest) for method, start, rest in written}
    assert routes == {(route.method, route.path) for route in ROUTES}


def test_the_curl_examples(tmp_path):
    check_curl_examples(ROOT / "docs/api.md", tmp_path)
