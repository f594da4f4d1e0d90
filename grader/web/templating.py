"""The Jinja environment, with the globals and filters of all templates."""

from pathlib import Path
from typing import Any
from zlib import crc32

from flask import request
from flask.sansio.app import App
from flask.templating import Environment

from exercises.text import Plural, Text
from grader.web import filters
from grader.web.auth import session


class TemplateEnvironment(Environment):
    def __init__(self, app: App, **options: Any) -> None:
        super().__init__(app, trim_blocks=True, lstrip_blocks=True, **options)
        self.policies["json.dumps_kwargs"] = {}  # by default `tojson` sorts keys
        self.filters.update(filters.FILTERS)
        versions = {path.name: crc32(path.read_bytes()) for path in Path(app.root_path, "static").iterdir()}
        self.globals.update(
            _=Text,
            ngettext=Plural,
            csrf_token=session.get_csrf_token,
            get_home_url=session.get_home_url,
            static=lambda name: f"{request.script_root}/static/{name}?v={versions[name]}",
        )
