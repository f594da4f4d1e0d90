"""Every single change from a kind's defaults, and every course convention on every preset."""

from typing import NamedTuple

from exercises.catalogue import all_kinds
from grader.problem_sets.conventions import CONVENTIONS

# For the settings whose values the JSON schema does not enumerate.
VALUES = {
    "decimals": range(7),
    "n": [*range(4, 13), 15, 20, 30],
    "dimensions": [1, 2, 3, 4, 10],
    "grid": [3, 5, 8, 20, 100, 10_000],
    "k": [*range(1, 9), 12],
    "rounds": range(1, 7),
    "starts": [2, 3, 4, 5, 6, 10],
    "start": [3, 4, 6, 8, 10],
    "eps": [0.05, 0.5, 1, 1.5, 2.5, 3, 5, 10, 100],
    "min_pts": [*range(1, 9), 12],
    "max_k": [3, 4, 6, 8, 10],
    "empty": [1, 2],
    "moves": [1, 2, 3, 4, 5, 6, 8],
    "offers": [1, 2, 4, 6, 10, 12],
    "class_count": [2, 4, 6, 15],
    "cut": [None, {"clusters": 1}, {"clusters": 4}, {"clusters": 8}, *({"height": h} for h in (0.5, 2.5, 20, 300))],
    "trials": [["x"], ["farthest"], ["first", "farthest"], ["x", "y", "farthest"], ["x", "y", "farthest", "first"]],
}
DATA_SETTINGS = {"points", "distances", "similarities", "counts", "classes", "attribute_names"}
MARKING_SETTINGS = {"ask", "step_weights"}
COMPUTATIONAL_KINDS = [kind for kind in all_kinds() if not kind.shares_questions]


class Case(NamedTuple):
    kind: str
    preset: str
    settings: dict

    def __str__(self):
        return f"{self.kind} {self.preset} {self.settings}"


def list_values(kind, name):
    """Return the test values that the schema of the setting `name` allows. Raises KeyError for an unlisted setting."""
    schema = kind.as_json()["settings"]
    field = schema["properties"][name]
    field = field.get("anyOf", [field])[0]
    if "const" in field:
        return []
    if "enum" in field:
        return field["enum"]
    if field.get("type") == "boolean":
        return [False, True]
    if field.get("type") == "integer":
        return [value for value in VALUES[name] if field["minimum"] <= value <= field.get("maximum", value)]
    return VALUES[name]


def list_single_changes(kind):
    names = [name for name in kind.settings.model_fields if name not in DATA_SETTINGS | MARKING_SETTINGS]
    return [Case(kind.name, "standard", {name: value}) for name in names for value in list_values(kind, name)]


def list_convention_cases(kind):
    names = [name for name in CONVENTIONS if name in kind.settings.model_fields]
    changes = [{name: value} for name in names for value in list_values(kind, name)]
    if kind.name == "dbscan":
        changes += [
            {"core_rule": core_rule, "count_self": count_self, "eps_rule": eps_rule}
            for core_rule in (">=", ">")
            for count_self in (True, False)
            for eps_rule in ("<=", "<")
        ]
    return [Case(kind.name, preset, change) for preset in kind.presets for change in changes]
