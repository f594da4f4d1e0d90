import compileall
import sys
from importlib import import_module
from timeit import repeat

PARTS = (
    "classroom",
    "kinds",
    "worst_sheets",
    "problem_sets",
    "course",
    "exam_day",
    "autosaves",
    "lms_grades",
    "faults",
    "several_machines",
)

if __name__ == "__main__":
    for package in ("exercises", "grader", "reference"):  # as an installed copy is, so that commands start as quickly
        compileall.compile_dir(package, quiet=1)
    yardstick = min(repeat("sum(i*i for i in range(200000))", number=5, repeat=5)) / 5
    print(f"Python {sys.version.split()[0]}. `sum(i*i for i in range(200000))` takes {1000 * yardstick:.1f} ms.\n")
    for name in sys.argv[1:] or PARTS:
        import_module(f"benchmarks.{name}").run()
