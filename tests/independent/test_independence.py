"""The students cover every computational kind, and share no code with the product."""

import ast
import sys
from pathlib import Path

from exercises import all_kinds
from tests.independent.students import STUDENTS

PACKAGE_DIRECTORY = Path(__file__).parent
HARNESS_MODULES = ("harness", "goals", "__main__")


def list_imported_modules(path):
    modules = []
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            modules += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            modules += [f"{node.module}.{alias.name}" for alias in node.names]
    return modules


def is_independent_module(module):
    match module.split("."):
        case ["tests", "independent", name, *_]:
            return name not in HARNESS_MODULES and not name.startswith("test_")
        case [name, *_]:
            return name in sys.stdlib_module_names and name != "importlib"


def test_students_import_only_the_standard_library_and_each_other():
    paths = [
        path
        for path in PACKAGE_DIRECTORY.rglob("*.py")
        if path.stem not in HARNESS_MODULES and not path.stem.startswith("test_")
    ]
    assert {Path(student.__code__.co_filename) for student in STUDENTS.values()} <= set(paths)
    imports = [(path.name, module) for path in paths for module in list_imported_modules(path)]
    assert [(name, module) for name, module in imports if not is_independent_module(module)] == []


def test_every_computational_kind_has_a_student():
    assert set(STUDENTS) == {kind.name for kind in all_kinds()} - {"concepts"}
