"""The builder's form data. The form holds the whole set as text, so the server keeps no state.

A field's name is its path in a set file, such as `exercise[2].settings.k`, as in an error.
"""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, Self

from exercises.catalogue import get_kind_by_name
from exercises.errors import InputError, prefix_errors
from exercises.problem import Problem
from exercises.text import Label, Text
from exercises.validation import validate_model
from grader.assignments.revisions import EditBase
from grader.problem_sets import set_file
from grader.problem_sets.set_file import MAX_EXERCISES, ExerciseEntry, ProblemSet
from grader.web.staff.builder_data import DataTable, list_data_fields, takes_centroids
from grader.web.staff.builder_fields import RULE_FIELDS, format_field_value, list_field_modes, parse_field_value


@dataclass
class ExerciseForm:
    """The unvalidated fields of one exercise."""

    kind: str
    preset: str = "standard"
    marks: str = "10"
    settings: dict[str, str] = field(default_factory=dict)
    problem: str | None = None  # JSON, where the whole class has one problem
    id: str = ""
    source_number: int | None = None  # its number in the assignment that is being edited
    data: DataTable = field(default_factory=DataTable)

    @classmethod
    def parse_form(cls, form: Mapping[str, str], field_path: str) -> Self:
        """Read the exercise whose fields in `form` begin with `field_path`."""
        kind = get_kind_by_name(form[f"{field_path}.kind"])
        settings = {name: form.get(f"{field_path}.settings.{name}", "") for name in kind.settings.model_fields}
        preset, marks = form.get(f"{field_path}.preset", "standard"), form.get(f"{field_path}.marks", "")
        source = form.get(f"{field_path}.source_number", "")
        source_number = int(source) if re.fullmatch("[0-9]{1,3}", source) else None
        problem, exercise_id = form.get(f"{field_path}.problem"), form.get(f"{field_path}.id", "")
        data = DataTable.parse_form(form, f"{field_path}.data.") if list_data_fields(kind) else DataTable()
        return cls(kind.name, preset, marks, settings, problem, exercise_id, source_number, data)

    @classmethod
    def from_entry(cls, entry: Mapping[str, Any]) -> Self:
        """Fill the fields from an exercise of a serialized set."""
        settings = {name: format_field_value(value) for name, value in (entry.get("settings") or {}).items()}
        problem = format_field_value(entry["problem"]) if "problem" in entry else None
        preset, marks = entry.get("preset", "standard"), format_field_value(entry["marks"])
        exercise = cls(entry["kind"], preset, marks, settings, problem, entry.get("id", ""))
        return exercise._convert_to_table(entry) or exercise

    def _convert_to_table(self, entry: Mapping[str, Any]) -> Self | None:
        """Return this exercise with its data in a table instead of JSON, or None if that would change `entry`."""
        kind, problem = get_kind_by_name(self.kind), entry.get("problem")
        values = problem or entry.get("settings") or {}
        if (problem and not takes_centroids(kind)) or not (data := DataTable.convert_settings(values, kind)):
            return None
        names = (values.keys() & kind.settings.model_fields.keys()) - {*list_data_fields(kind), "attribute_names"}
        settings = {name: format_field_value(values[name]) for name in names}
        exercise = replace(self, settings=settings, problem=None, data=data)
        if not problem:
            return exercise
        point_names = {tuple(position): name for name, position in reversed(problem["points"].items())}
        data.centroid_names = [point_names.get(tuple(position), "") for position in problem.get("centroids", ())]
        is_in_row_order = [name for name in problem["points"] if name in data.centroid_names] == data.centroid_names
        with suppress(InputError):
            if is_in_row_order and exercise.to_set_data().get("problem") == problem:
                return exercise
        return None

    def to_set_data(self) -> dict[str, Any]:
        """Return the exercise as a set file holds it."""
        data: dict[str, Any] = {"id": self.id.strip() or None, "kind": self.kind, "marks": self.marks}
        if self.problem is not None:
            with prefix_errors("problem"):
                if not isinstance(problem := parse_field_value(self.problem.strip()), dict):
                    raise InputError(Text('a problem is a JSON object with a "kind" field'))
            return data | {"problem": problem}
        settings = {}
        for name, text in self.settings.items():
            if text.strip():
                with prefix_errors(f"settings.{name}"):
                    settings[name] = parse_field_value(text.strip())
        if not self.data.is_empty:
            kind = get_kind_by_name(self.kind)
            if duplicates := list_data_fields(kind) & settings.keys():
                raise InputError(Text("give only one of these: {fields}", fields=f"data, {min(duplicates)}"))
            settings |= self.data.parse_settings(kind, settings)
            if takes_centroids(kind) and self.data.list_centroid_names():
                return data | {"problem": self.data.build_problem(kind, self.preset, settings)}
        return data | {"preset": self.preset, "settings": settings}

    def generate_preview(self, conventions: Mapping[str, Any], seed: str) -> Problem:
        """Validate the exercise, and generate one problem from it."""
        entry = validate_model(ExerciseEntry, self.to_set_data())
        return set_file.validate_exercise(entry, conventions, set_file.build_upload_reader({})).generate_problem(seed)


@dataclass
class SetForm:
    """The unvalidated fields of a whole set."""

    rules: dict[str, str] = field(default_factory=lambda: {"mode": "homework"})
    exercises: list[ExerciseForm] = field(default_factory=list)
    revision: str = ""  # of the assignment that it replaces, when the form was opened
    has_source_numbers: bool = False  # false for an uploaded set, whose exercises are matched on saving
    preview_seed: str = ""  # the seed of the previews

    @classmethod
    def parse_form(cls, form: Mapping[str, str]) -> Self:
        """Read the posted builder form."""
        field_paths = (f"exercise[{number}]" for number in range(1, MAX_EXERCISES + 1))
        exercises = [ExerciseForm.parse_form(form, path) for path in field_paths if f"{path}.kind" in form]
        rules = {name: form.get(name, "") for name in RULE_FIELDS}
        return cls(rules, exercises, form.get("revision", ""), "has_source_numbers" in form, form.get("sample", ""))

    @classmethod
    def from_problem_set(cls, problem_set: ProblemSet, timezone: str, revision: str) -> Self:
        """Fill the fields from `problem_set`, with its times in `timezone`."""
        data = set_file.serialize_set(problem_set, timezone)
        exercises = [ExerciseForm.from_entry(entry) for entry in data.pop("exercise")]
        return cls({name: str(value) for name, value in data.items()}, exercises, revision)

    def record_source_numbers(self) -> None:
        """Store each exercise's current number as its `source_number`, which identifies it after a move or removal."""
        self.has_source_numbers = True
        for number, exercise in enumerate(self.exercises, 1):
            exercise.source_number = number

    def get_edit_base(self) -> EditBase:
        """Return the version of the assignment that the form was filled from."""
        source_numbers = [exercise.source_number for exercise in self.exercises]
        return EditBase(self.revision, source_numbers if self.has_source_numbers else None)

    def to_set_data(self) -> dict[str, Any]:
        """Return the data for `read_set`, without the fields that the selected mode hides."""
        mode = self.rules["mode"]
        visible_fields = {name: text.strip() for name, text in self.rules.items() if mode in list_field_modes(name)}
        rules = {name: text for name, text in visible_fields.items() if text}
        if not self.exercises:
            raise InputError(Text("Add at least one exercise."))
        entries = []
        for number, exercise in enumerate(self.exercises, 1):
            with prefix_errors(f"exercise[{number}]"):
                entries.append(exercise.to_set_data())
        return rules | {"mode": mode, "exercise": entries}

    def add_exercise(self, kind: str) -> None:
        """Append an exercise of `kind` with the default settings."""
        if len(self.exercises) == MAX_EXERCISES:
            raise InputError(Text("An assignment has at most {limit} exercises.", limit=MAX_EXERCISES))
        self.exercises.append(ExerciseForm(get_kind_by_name(kind).name))

    def remove_exercise(self, number: int) -> None:
        """Remove exercise `number`, if there is one."""
        del self.exercises[number - 1 : number]

    def move_exercise_up(self, number: int) -> None:
        """Swap exercise `number` with the one before it."""
        self.exercises[number - 2 : number] = reversed(self.exercises[number - 2 : number])


def format_form_error(error: InputError) -> Label:
    """Format `error`, with its field path replaced by the page's label for that field."""
    if error.field_path in RULE_FIELDS:
        return Text("{field}: {cause}", field=RULE_FIELDS[error.field_path].label, cause=error.message)
    if match := re.fullmatch(r"(?:exercise\[(\d+)\]\.?)?(?:settings\.?)?(.*)", error.field_path):
        error = InputError(error.message, "" if match[2] == "data" else match[2])
        if match[1]:
            return Text("Exercise {number}: {cause}", number=match[1], cause=error)
    return str(error)
