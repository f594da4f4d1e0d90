"""The workload that a route declares, by which `grader serve` chooses a thread pool or process for its requests."""

from enum import Enum, auto

from flask import Flask


class Workload(Enum):
    STUDENT = auto()  # short and latency-sensitive; the default
    SLOW = auto()  # may compute for long or call another host, so it must not queue ahead of a student's sheet
    CLASS = auto()  # reads or changes a whole class, in the staff process


def set_workload[Target](target: Target, workload: Workload) -> Target:
    """Declare the `workload` of a view, or of every view in a blueprint, and return `target`."""
    vars(target)["workload"] = workload
    return target


def get_workload(app: Flask, endpoint: str) -> Workload:
    """Return the workload that the view of `endpoint` declares, or else its innermost blueprint that declares one."""
    target = app.view_functions.get(endpoint) or app.blueprints.get(endpoint)
    if target is None:
        return Workload.STUDENT
    return getattr(target, "workload", None) or get_workload(app, endpoint.rpartition(".")[0])
