"""The JSON API. `routing` defines how a route is declared, and `route_registry` lists the routes."""

from flask import Blueprint

from grader.progress.consequences import ConfirmationRequiredError
from grader.web.api import docs
from grader.web.api.route_registry import ROUTES
from grader.web.api.routing import PREFIX, PositiveIntegerConverter, render_consequences
from grader.web.workload import Workload, set_workload

blueprint = set_workload(Blueprint("api", __name__, url_prefix=PREFIX), Workload.SLOW)
blueprint.record_once(lambda state: state.app.url_map.converters.update(counted=PositiveIntegerConverter))
blueprint.register_blueprint(docs.blueprint)
blueprint.register_error_handler(ConfirmationRequiredError, render_consequences)
for route in ROUTES:
    # Merging slashes would redirect a request for one student id to another.
    blueprint.add_url_rule(route.rule, route.name, route, methods=[route.method], merge_slashes=False)
