"""The Flask application."""

import gc
from typing import Any
from urllib.parse import urlsplit

from flask import Flask, abort, current_app, request
from flask.json.provider import DefaultJSONProvider
from werkzeug.exceptions import HTTPException

from exercises.languages import preload_translations
from exercises.limits import MAX_FORM_FIELDS, MAX_INPUT_BYTES
from grader.operations.background_jobs import start_background_jobs
from grader.operations.health import HealthCheck
from grader.site import Site
from grader.web import api, lti
from grader.web.auth import session
from grader.web.auth.lms_session import ROLE_PREFIX
from grader.web.middleware import compression, error_handlers, locale, request_log, response_headers
from grader.web.middleware.rate_limits import RateLimiter
from grader.web.student import course, practice
from grader.web.templating import TemplateEnvironment
from grader.web.workload import Workload, get_workload

GC_THRESHOLD = 50_000  # allocations; at the default, each sheet is traversed several times while in use


class OrderedJSON(DefaultJSONProvider):
    sort_keys = False  # the order of a problem's points is part of the problem


class Application(Flask):
    jinja_environment = TemplateEnvironment

    def log_exception(self, exc_info: Any) -> None:
        # Flask would log the path, which may be someone's sign-in link.
        self.logger.error("Exception on %s [%s]", request.url_rule, request.method, exc_info=exc_info)


def create_app(site_override: Site | None = None) -> Flask:
    """Create the Flask application for `site_override`, or for the site that the environment configures."""
    app = Application(__name__)
    app.extensions["site"] = site = site_override or Site()
    app.extensions["limiter"] = RateLimiter()
    app.extensions["health_check"] = HealthCheck(site.database)
    app.json = OrderedJSON(app)
    app.config.update(
        SECRET_KEY=site.secret,
        SESSION_COOKIE_NAME="grader",
        SESSION_COOKIE_PATH=urlsplit(site.config.base_url).path or "/",
        SESSION_COOKIE_SAMESITE="Lax",
        SESSION_COOKIE_SECURE=site.config.base_url.startswith("https:"),
        MAX_CONTENT_LENGTH=MAX_INPUT_BYTES,
        MAX_FORM_MEMORY_SIZE=MAX_INPUT_BYTES,
        MAX_FORM_PARTS=MAX_FORM_FIELDS,
        SEND_FILE_MAX_AGE_DEFAULT=365 * 24 * 3600,
    )
    for module in (
        api,
        compression,
        course,
        error_handlers,
        response_headers,
        locale,
        lti,
        practice,
        request_log,
        session,
    ):
        app.register_blueprint(module.blueprint)
    app.add_url_rule("/healthz", view_func=healthz)
    app.before_request(_reject_unprintable_path)
    return app


def create_service(site: Site | None = None) -> Flask:
    """Create the production application, and start the site's background jobs."""
    app = create_production_app(site)
    start_background_jobs(app.extensions["site"])
    return app


def create_production_app(site: Site | None = None) -> Flask:
    """Create the application, and configure logging, translations and garbage collection for serving."""
    request_log.start_logging()
    app = create_app(site)
    preload_translations()
    tune_garbage_collector()
    return app


def tune_garbage_collector() -> None:
    """Exclude the objects that exist now from garbage collection, and collect less often."""
    gc.freeze()  # otherwise each full collection pauses the worker for 60 ms
    gc.set_threshold(GC_THRESHOLD)


def resolve_workload(app: Flask, method: str, path: str) -> Workload:
    """Return the workload of the route that would handle a request, or SLOW if no route matches."""
    try:
        endpoint, _ = app.url_map.bind("").match(ROLE_PREFIX.sub("", path), method)
    except HTTPException:
        return Workload.SLOW
    return get_workload(app, endpoint)


def healthz() -> dict[str, str]:
    """Respond with 200 if this process could store a submission."""
    current_app.extensions["health_check"].require_writable()
    return {"status": "ok"}


def _reject_unprintable_path() -> None:
    if not request.path.isprintable():  # no resource has such a name, and PostgreSQL rejects NUL in a query
        abort(404)
