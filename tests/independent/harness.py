"""Generate and grade problems. This is the only module of the package, apart from tests, that imports the product."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from json import dumps, loads
from pathlib import Path
from typing import Any

from exercises import InputError, generate, grade
from exercises.presentation.sheet_layout import serialize_sheet
from tests.independent.attempts import fill_worksheet
from tests.independent.students import STUDENTS
from tests.independent.worksheet import Profile, Worksheet

PRESETS = ("easy", "standard", "hard")
MIDTERM_PATH = Path(__file__).parents[2] / "examples" / "midterm.toml"
CREDITED_VERDICTS = ("correct", "follow-through")

# Methods that no preset selects. Each is applied to the standard preset.
VARIANTS: dict[str, dict[str, dict[str, Any]]] = {
    "distances": {"cosine": {"metric": "cosine"}},
    "kmeans": {"cosine": {"metric": "cosine"}, "clusters": {"start": "clusters"}, "ties": {"ties": True}},
    "bisecting": {"farthest": {"trials": ["first", "farthest"]}},
    "merge-clusters": {"average": {"linkage": "average"}, "ward": {"linkage": "ward"}},
    "kmedoids": {"matrix": {"given": "distances"}},
    "agglomerative": {
        "complete": {"linkage": "complete"},
        "weighted": {"linkage": "weighted"},
        "centroid": {"linkage": "centroid"},
        "ward": {"linkage": "ward"},
        "ward-scipy": {"linkage": "ward", "ward_height": "scipy"},
        "similarities": {"given": "similarities"},
        "ties": {"ties": True},
    },
    "mst": {"ties": {"ties": True}},
    "dbscan": {"ties": {"ties": True}},
    "elbow": {"chord": {"bend": "chord"}},
}


class UnsupportedSettingsError(Exception):
    """The generator rejects the settings of a case."""


@dataclass(frozen=True)
class Grade:
    score: float
    lost_cells: list[str]
    mistakes: list[str]
    has_follow_through: bool


class Exercise:
    """One generated problem, with the JSON that a student receives."""

    def __init__(self, generated_problem: Any) -> None:
        self._generated_problem = generated_problem
        self.problem = generated_problem.as_json()
        self.sheet = serialize_sheet(generated_problem)
        self.cells = self.sheet["cells"]
        self._grades: dict[tuple[Any, ...], Grade] = {}  # several strategies and goals produce the same answers

    @cached_property
    def exact_work(self) -> Worksheet:
        return fill_worksheet(self.problem, self.sheet, Profile())

    def grade_answers(self, answers: Mapping[str, str], follow_through: float = 1.0) -> Grade:
        key = (follow_through, *answers.items())
        if key not in self._grades:
            self._grades[key] = self._compute_grade(answers, follow_through)
        return self._grades[key]

    def _compute_grade(self, answers: Mapping[str, str], follow_through: float) -> Grade:
        result = grade(self._generated_problem, answers, follow_through).as_json()
        cells = result["cells"]
        return Grade(
            result["score"],
            [cell for cell, mark in cells.items() if mark["verdict"] not in CREDITED_VERDICTS],
            sorted({mark["mistake"] for mark in cells.values() if mark.get("mistake")}),
            any(mark["verdict"] == "follow-through" for mark in cells.values()),
        )


@dataclass(frozen=True)
class Case:
    """A kind with its settings. `name` is a preset, a key of `VARIANTS[kind]`, or "midterm"."""

    kind: str
    name: str
    preset: str
    settings: Mapping[str, Any] = field(default_factory=dict)

    def __str__(self) -> str:
        return f"{self.kind}:{self.name}"

    def add_settings(self, settings: Mapping[str, Any]) -> Case:
        return replace(self, settings={**self.settings, **settings})

    def generate_exercise(self, seed: str) -> Exercise:
        return _generate_exercise(self.kind, self.preset, dumps(self.settings), seed)


@lru_cache(maxsize=1024)
def _generate_exercise(kind: str, preset: str, settings_json: str, seed: str) -> Exercise:
    try:
        return Exercise(generate(kind, seed, loads(settings_json), preset))
    except InputError as error:
        raise UnsupportedSettingsError(f"{kind}, {preset}, {settings_json}, seed {seed!r}: {error}") from error


def list_cases() -> list[Case]:
    midterm = tomllib.loads(MIDTERM_PATH.read_text(encoding="utf-8"))["exercise"]
    cases = []
    for kind in STUDENTS:
        cases += [Case(kind, preset, preset) for preset in PRESETS]
        cases += [Case(kind, name, "standard", settings) for name, settings in VARIANTS.get(kind, {}).items()]
        cases += [
            Case(kind, "midterm", exercise.get("preset", "standard"), exercise.get("settings", {}))
            for exercise in midterm
            if exercise["kind"] == kind
        ]
    return cases
