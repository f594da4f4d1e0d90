"""Parsing, validating and serializing set files, which hold an assignment's policy and exercises."""

from collections.abc import Callable, Mapping
from datetime import UTC, date, datetime, time
from pathlib import PureWindowsPath
from typing import Annotated, Any, NamedTuple
from zoneinfo import ZoneInfo

from pydantic import AfterValidator, Field

from exercises import generate, read_problem
from exercises.catalogue import get_kind_by_name, load_stored_problem
from exercises.errors import InputError, build_unknown_name_error, prefix_errors, quote_value
from exercises.fields import FiniteFloat
from exercises.generation import CUSTOM_DATA_FIELDS
from exercises.problem import Problem
from exercises.text import Label, Text
from exercises.validation import Model, parse_json, parse_toml, validate_model
from grader.common import clock
from grader.common.validators import validate_id, validate_line
from grader.problem_sets.assignment_policy import ASSIGNABLE_MODES, AssignmentPolicy, Mode
from grader.problem_sets.conventions import apply_conventions, validate_conventions

MAX_EXERCISES = 50
MIN_MARKS = 0.01  # marks are reported to two decimals
MIN_RULE_VALUES = {"late_penalty": 0.01, "minutes": 0.01}  # apart from 0
CONTENT_FIELDS = ("kind", "preset", "settings", "problem", "marks")  # what an entry and a stored exercise share
SELECTION_FIELDS = ("columns", "name_column", "class_column", "cluster_column", "header")
FileReader = Callable[[str], bytes]  # from the name that a set gives a file; raises InputError


class ExerciseEntry(Model):
    id: Annotated[str, AfterValidator(validate_id)] | None = None
    kind: str | None = None
    preset: str = "standard"
    settings: dict[str, Any] | None = None
    data: str | None = Field(None, exclude=True)  # a spreadsheet's name; validation moves its data into the settings
    # How to read the data file. See `build_dataset_selection`.
    columns: list[str | int] | str | None = Field(None, exclude=True)
    name_column: str | int | None = Field(None, exclude=True)
    class_column: str | int | None = Field(None, exclude=True)
    cluster_column: str | int | None = Field(None, exclude=True)
    header: bool | None = Field(None, exclude=True)
    attribute_names: list[str] | None = Field(None, exclude=True)  # validation moves it into the settings or problem
    problem: Any = None  # a file's name, or the problem itself
    marks: FiniteFloat = Field(10, ge=0, le=10_000)

    def generate_problem(self, seed: str) -> Problem:
        """Return the given problem, or generate one from `seed`. The entry must have been validated."""
        if self.problem:
            return load_stored_problem(self.problem)
        return generate(str(self.kind), seed, self.settings, self.preset)


class SetFile(AssignmentPolicy):
    id: Annotated[str, AfterValidator(validate_id)]
    title: Annotated[str, AfterValidator(validate_line)] | None = None
    conventions: dict[str, Any] = Field(default_factory=dict)
    exercise: list[ExerciseEntry] = Field(min_length=1, max_length=MAX_EXERCISES)


class ProblemSet(NamedTuple):
    """A validated set: its times are in UTC, its files are loaded, and conventions are applied."""

    id: str
    title: str
    rules: AssignmentPolicy
    exercises: list[ExerciseEntry]
    course_conventions: dict[str, Any] | None = None  # those that were applied
    data_report: tuple[Label, ...] = ()  # how its data files were read


def parse_set(source: bytes, file_name: str) -> Any:
    """Parse a set file as TOML, or as JSON if `file_name` ends in .json."""
    return parse_json(source) if file_name.lower().endswith(".json") else parse_toml(source)


def read_standalone_set(data: Any, read_file: FileReader) -> ProblemSet:
    """Validate a set that belongs to no course. It needs no due time, and its mode may be `paper`."""
    if isinstance(data, dict):
        _validate_mode(data, tuple(Mode))
        if data.get("mode") == Mode.PAPER:
            data = data | {"mode": Mode.EXAM}
        if not data.keys() & {"due", "closes"}:
            data = data | {"due": datetime(clock.YEARS[-1], 12, 31, tzinfo=UTC)}
    return read_set(data, "UTC", {}, read_file)


def read_set(data: Any, timezone: str, conventions: dict[str, Any], read_file: FileReader) -> ProblemSet:
    """Validate a parsed set file. One problem is generated for each exercise, so that none fails for a student."""
    if isinstance(data, dict):
        _validate_structure(data)
        data = _parse_timestamps(data, timezone)
    set_file = validate_model(SetFile, data)
    validate_conventions(set_file.conventions)
    for field, minimum in MIN_RULE_VALUES.items():
        _validate_magnitude(getattr(set_file, field), minimum, field)
    exercises: list[ExerciseEntry] = []
    data_report: list[Label] = []
    for number, entry in enumerate(set_file.exercise, 1):
        with prefix_errors(f"exercise[{number}]"):
            _validate_magnitude(entry.marks, MIN_MARKS, "marks")
            if entry.id and any(entry.id == previous.id for previous in exercises):
                raise InputError(Text("{name} is given twice", name=quote_value(entry.id)), "id")
            exercises.append(validate_exercise(entry, conventions | set_file.conventions, read_file, data_report))
    rules = AssignmentPolicy(**{field: getattr(set_file, field) for field in AssignmentPolicy.model_fields})
    return ProblemSet(set_file.id, set_file.title or set_file.id, rules, exercises, conventions, tuple(data_report))


def _validate_magnitude(value: float | None, minimum: float, field: str) -> None:
    """Raise InputError if `value` is above 0 and below `minimum`."""
    if value and value < minimum:
        message = Text("must be at least {minimum} if above 0, got {value}", value=value, minimum=minimum)
        raise InputError(message, field)


def _validate_mode(data: dict[str, Any], modes: tuple[str, ...]) -> None:
    if data.get("mode", Mode.HOMEWORK) not in modes:
        raise build_unknown_name_error(Text("mode"), data["mode"], modes).prefix_path("mode")


def _validate_structure(data: dict[str, Any]) -> None:
    """Raise a specific InputError for frequent mistakes that schema validation would report unclearly."""
    if data.get("mode") == Mode.PAPER:
        raise InputError(Text("a set for paper is printed with `grader generate`, not assigned"), "mode")
    _validate_mode(data, ASSIGNABLE_MODES)
    if "closes" in data and "due" in data:
        raise InputError(Text("give exactly one of these fields: {fields}", fields="due, closes"), "closes")
    entries = data.get("exercise", [])
    if not isinstance(entries, list):
        raise InputError(Text("begin each exercise with [[exercise]], in double brackets"), "exercise")
    for number, entry in enumerate(entries, 1):
        if isinstance(entry, dict):
            with prefix_errors(f"exercise[{number}]"):
                _reject_misplaced_fields(entry)


def _reject_misplaced_fields(entry: dict[str, Any]) -> None:
    """Raise InputError if `entry` has a field that belongs to the set or to its `settings`."""
    with prefix_errors("kind"):
        settings = get_kind_by_name(entry["kind"]).settings.model_fields if entry.get("kind") is not None else {}
    for field in entry:
        if (field in SetFile.model_fields and field not in ExerciseEntry.model_fields) or field == "closes":
            raise InputError(Text("this is a field of the whole set: move it above the first [[exercise]]"), field)
        if field in settings and field not in ExerciseEntry.model_fields:
            raise InputError(Text("this is a setting: write settings = {{ {name} = … }}", name=field), field)


def _parse_timestamps(data: dict[str, Any], timezone: str) -> dict[str, Any]:
    """Return `data` with its local times converted to UTC, and `closes` renamed to `due`."""
    data = dict(data)
    for field, default_time in (("opens", time.min), ("due", clock.END_OF_DAY), ("closes", clock.END_OF_DAY)):
        if (value := data.get(field)) is not None:
            with prefix_errors(field):
                local_time = value if isinstance(value, date) else str(value)
                data[field] = clock.parse_local_time(local_time, timezone, default_time)
    if "closes" in data:  # an alias of `due`, for exams
        data["due"] = data.pop("closes")
    return data


def validate_exercise(
    entry: ExerciseEntry, conventions: Mapping[str, Any], read_file: FileReader, data_report: list[Label] | None = None
) -> ExerciseEntry:
    """Return `entry` with its files read and `conventions` applied. Append how data was read to `data_report`."""
    attribute_names = {"attribute_names": entry.attribute_names} if entry.attribute_names else {}
    consumed_fields = dict.fromkeys(("data", "attribute_names", *SELECTION_FIELDS))
    entry_settings = entry.settings or {}
    has_data_file = entry.data or any(isinstance(entry_settings.get(field), str) for field in CUSTOM_DATA_FIELDS)
    for field in SELECTION_FIELDS:
        if getattr(entry, field) is not None and not has_data_file:
            raise InputError(Text("this applies only with {other}", other="data"), field)
    if entry.problem is None:
        if entry.kind is None:
            raise InputError(Text("give exactly one of these fields: {fields}", fields="kind, problem"))
        kind = get_kind_by_name(entry.kind)
        if entry.preset not in kind.presets:
            raise build_unknown_name_error(Text("preset"), entry.preset, kind.presets).prefix_path("preset")
        settings = apply_conventions(entry_settings, kind.settings, conventions)
        fields = CUSTOM_DATA_FIELDS & kind.settings.model_fields.keys()
        settings |= _load_data_settings(entry, fields, read_file, [] if data_report is None else data_report)
        settings |= attribute_names
        generate(entry.kind, "trial", settings, entry.preset)
        return entry.model_copy(update={"settings": settings, **consumed_fields})
    if entry.settings or entry.data or entry.preset != "standard":
        raise InputError(Text("a given problem has no preset or settings: put the fields in the problem"))
    if isinstance(entry.problem, str):
        validate_line(entry.problem, "problem")
    try:
        data = parse_json(read_file(entry.problem)) if isinstance(entry.problem, str) else entry.problem
        if isinstance(data, dict) and "kind" in data:
            data = apply_conventions(data | attribute_names, get_kind_by_name(data["kind"]).problem, conventions)
        problem = read_problem(data)
    except InputError as error:
        message = f"{entry.problem}: {error}" if isinstance(entry.problem, str) else str(error)
        raise InputError(message, "problem") from None
    if entry.kind not in (None, problem.kind):
        raise InputError(Text("the problem's kind is {kind}, got {value}", kind=problem.kind, value=entry.kind), "kind")
    return entry.model_copy(update={"kind": problem.kind, "problem": problem.as_json(), **consumed_fields})


def _load_data_settings(
    entry: ExerciseEntry, fields: set[str], read_file: FileReader, report: list[Label]
) -> dict[str, Any]:
    """Return the settings read from the file that `entry.data` or a setting names, and append to `report`."""
    values = {field: value for field, value in (entry.settings or {}).items() if field in fields}
    sources = [(name, {field}, f"settings.{field}") for field, name in values.items() if isinstance(name, str)]
    if entry.data is not None:
        if not fields:
            raise InputError(Text("kind {kind} takes no points or matrix", kind=entry.kind), "data")
        if values:
            raise InputError(Text("give only one of these: {fields}", fields=f"data, {min(values)}"))
        sources = [(entry.data, fields, "data")]
    settings: dict[str, Any] = {}
    for name, accepted_fields, field_path in sources:
        # Imported here, since most sets do not need the spreadsheet libraries.
        from grader.spreadsheets.dataset_parser import build_dataset_selection, read_dataset
        from grader.spreadsheets.table import SelectionRequiredError

        validate_line(name, field_path, max_length=4096)
        selection = build_dataset_selection(*(getattr(entry, field) for field in SELECTION_FIELDS))
        try:
            dataset = read_dataset(read_file(name), accepted_fields, entry.settings, selection)
        except SelectionRequiredError as error:
            selection_error = InputError(error.format_message(error.options), error.field_path)
            raise InputError(f"{name}: {selection_error}", field_path) from None
        except InputError as error:
            raise InputError(str(error) if error.field_path == name else f"{name}: {error}", field_path) from None
        settings |= dataset.settings
        report += (f"{name}: {line}" for line in dataset.report)
    return settings


def build_upload_reader(files: Mapping[str, bytes]) -> FileReader:
    """Return a FileReader that reads only the uploaded `files`, and none of the server's."""
    paths: dict[str, str] = {}

    def read_file(path: str) -> bytes:
        name = PureWindowsPath(path).name  # browsers send no directories; this accepts both path separators
        if not files:
            raise InputError(Text("upload this file with the set"))
        if name not in files:
            raise build_unknown_name_error(Text("file"), name, files)
        if paths.setdefault(name, path) != path:
            raise InputError(Text("{other} has the same file name; rename one of them", other=quote_value(paths[name])))
        return files[name]

    return read_file


def serialize_set(problem_set: ProblemSet, timezone: str) -> dict[str, Any]:
    """Return JSON data that `read_set` reads back as the same set, with no other file."""
    rules = problem_set.rules.model_dump(mode="json", exclude_defaults=True)
    for field in rules.keys() & {"opens", "due"}:
        local_time = getattr(problem_set.rules, field).astimezone(ZoneInfo(timezone))
        is_ambiguous = local_time.replace(fold=0).utcoffset() != local_time.replace(fold=1).utcoffset()
        rules[field] = (local_time if is_ambiguous else local_time.replace(tzinfo=None)).isoformat()
    entries = [
        entry.model_dump(mode="json", exclude={"preset", "settings"} if entry.problem else set(), exclude_none=True)
        for entry in problem_set.exercises
    ]
    identity = {"id": problem_set.id, "title": problem_set.title, "mode": problem_set.rules.mode}
    return {**identity, **rules, "exercise": entries}
