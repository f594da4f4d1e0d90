"""The schema of a set as the API accepts it: with described fields, and without those that name a file."""

from grader.problem_sets.assignment_policy import Mode
from grader.problem_sets.set_file import SELECTION_FIELDS
from grader.web.api.schemas import Json

FIELD_DESCRIPTIONS = {
    "SetFile": {
        "id": "The `assignment_id` of the address: up to 40 letters, digits, dots, dashes and underscores.",
        "title": "Up to 200 characters. By default, the `id`.",
        "mode": "`practice` has hints and solutions, `homework` has limited attempts, and `exam` hides all marks "
        "until they are released.",
        "opens": "Nothing is issued or shown before it. A date alone means 00:00.",
        "due": "Required for an exam and for late work. A date alone means 23:59.",
        "grace_seconds": "Work that arrives this soon after a deadline is on time.",
        "attempts": "For each exercise. By default 3 in homework and 1 in an exam; practice has no limit.",
        "counts": "Which attempt gives the score. By default `best`, and `last` in an exam.",
        "follow_through": "The credit for a cell that follows from a wrong one.",
        "late_penalty": "Homework only. Per cent of the score that is taken off for each day begun.",
        "late_days": "Homework only. For how many days late work is taken. By default, while the penalty leaves marks.",
        "new_problem_per_attempt": "Homework only. Each attempt has new numbers, and a verdict on every cell.",
        "minutes": "Exams only. The time limit from each student's start.",
        "room_code": "Exams only. Text that a student must type to start.",
        "conventions": "Settings for every exercise that has them: `decimals`, `count_self`, `core_rule`, `eps_rule`, "
        "`ward_height`, `base`. By default, the course's.",
        "exercise": "The exercises, in order.",
    },
    "ExerciseEntry": {
        "id": "Unique in the set. It keeps the exercise's work when the set is reordered.",
        "kind": "From `GET /kinds`. Each student gets their own problem of this kind.",
        "preset": "One of the kind's `presets`.",
        "settings": "Changes to the preset, which the kind's `settings` schema describes. Your own data goes here.",
        "attribute_names": "A name for each coordinate, shown on the sheet.",
        "problem": "One problem object for the whole class, in place of `kind`, `preset` and `settings`.",
        "marks": "What the exercise is worth.",
    },
}


def update_set_schemas(schemas: Json) -> None:
    """Add FIELD_DESCRIPTIONS to `schemas` in place, and remove the fields and modes that the API does not accept."""
    for name, descriptions in FIELD_DESCRIPTIONS.items():
        for field, description in descriptions.items():
            schemas[name]["properties"][field]["description"] = description
    for field in ("data", *SELECTION_FIELDS):
        del schemas["ExerciseEntry"]["properties"][field]
    schemas["SetFile"]["properties"]["mode"]["enum"] = [mode.value for mode in Mode if not mode.is_imported]
