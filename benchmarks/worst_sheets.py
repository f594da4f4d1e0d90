"""Search for the answers that take longest to mark: `python -m benchmarks.worst_sheets [KIND ...]`.

The search starts from constant, random and nearly correct sheets, and keeps each mutation that makes one slower.
Growth is the cost per unit of job size of the largest problem, divided by that of the same problem with half as many
points. The job size counts the cells and the points, or the pairs of points if the algorithm needs every distance.
"""

import gc
import math
import sys
from collections.abc import Iterator, Sequence
from itertools import product
from operator import attrgetter
from random import Random
from time import process_time
from typing import Any, NamedTuple

from benchmarks.timing import measure_peak_megabytes, print_table
from exercises import generate, grade, solve
from exercises.catalogue import list_kind_names, load_stored_problem
from exercises.formats import Number
from exercises.limits import MAX_POINTS
from exercises.marking.answer_parser import as_raw_answers
from exercises.problem import Problem
from exercises.simulation.students import sample_random_value
from exercises.solution import Solution

type Fill = tuple[str, str]  # what to write in the number cells, and in the other cells

PRESETS = ("easy", "standard", "hard")
ALL_FILLS = list(product(("key", "blank", "one", "one or two", "near", "random"), ("key", "blank", "random")))
LARGE_FILLS = [("near", "key"), ("near", "blank"), ("one or two", "blank"), ("random", "random")]
MATRIX_KINDS = ("dbscan", "k-distance", "mst", "silhouette")  # they need every distance, but have no cell for it
PRESET_MUTATION_COUNT = 60
LARGE_MUTATION_COUNT = 2
HEADINGS = ["kind", "preset, ms", "slowest large problem", "cells", "ms", "peak MB", "time growth", "memory growth"]


class TimedSheet(NamedTuple):
    milliseconds: float
    solution: Solution
    answers: dict[str, str]


def run(kinds: Sequence[str] = ()) -> None:
    """Print a Markdown table with the CPU time and memory of the worst sheets of each kind."""
    print_table(HEADINGS, map(measure_kind, kinds or list_kind_names()))


def measure_kind(kind: str) -> list[str | float]:
    """Return the row of HEADINGS for `kind`. Peak MB is the maximum over all its large problems."""
    presets = [generate(kind, seed, preset=preset) for preset in PRESETS for seed in range(2)]
    preset_sheet = find_slowest_sheet(presets, ALL_FILLS, PRESET_MUTATION_COUNT)
    sheets = {
        name: find_slowest_sheet([problem], LARGE_FILLS, LARGE_MUTATION_COUNT)
        for name, problem in list_large_problems(kind, MAX_POINTS)
    }
    peaks = {name: measure_megabytes(sheet) for name, sheet in sheets.items()}
    name = max(sheets, key=lambda name: sheets[name].milliseconds)
    sheet = sheets[name]
    half_problem = dict(list_large_problems(kind, MAX_POINTS // 2))[name]
    half_sheet = find_slowest_sheet([half_problem], LARGE_FILLS, LARGE_MUTATION_COUNT)
    size_ratio = compute_job_size(sheet) / compute_job_size(half_sheet)
    return [
        kind,
        preset_sheet.milliseconds,
        name,
        f"{len(sheet.answers):,}",
        sheet.milliseconds,
        max(peaks.values()),
        f"{sheet.milliseconds / half_sheet.milliseconds / size_ratio:.1f}",
        f"{peaks[name] / measure_megabytes(half_sheet) / size_ratio:.1f}",
    ]


def compute_job_size(sheet: TimedSheet) -> int:
    """Return the number of cells, plus that of the points or distances that solving the problem reads."""
    problem = sheet.solution.sheet.problem
    point_count = len(getattr(problem, "names", ()))
    return len(sheet.answers) + (math.comb(point_count, 2) if problem.kind in MATRIX_KINDS else point_count)


def find_slowest_sheet(problems: Sequence[Problem], fills: Sequence[Fill], mutation_count: int) -> TimedSheet:
    """Time each of `fills` on each of `problems`, and mutate the slowest sheet `mutation_count` times."""
    random, get_milliseconds = Random(0), attrgetter("milliseconds")
    sheets = (
        measure_sheet(solution, fill_cells(solution, *fill, random))
        for solution in map(solve, problems)
        for fill in fills
    )
    slowest = max(sheets, key=get_milliseconds)
    for _ in range(mutation_count):
        donor = list(fill_cells(slowest.solution, *random.choice(ALL_FILLS), random).items())
        start = random.randrange(len(donor))
        replaced = donor[start : start + random.randint(1, len(donor) // 2 + 1) : random.choice((1, 1, 2, 3))]
        slowest = max(slowest, measure_sheet(slowest.solution, slowest.answers | dict(replaced)), key=get_milliseconds)
    # The maximum of many timings includes their noise, so the slowest sheet is timed again.
    return measure_sheet(slowest.solution, slowest.answers)


def measure_sheet(solution: Solution, answers: dict[str, str]) -> TimedSheet:
    """Measure the CPU time of marking `answers`, including the collection of its own garbage only."""
    gc.freeze()
    start = process_time()
    grade(solution.sheet.problem, answers)
    milliseconds = 1000 * (process_time() - start)
    gc.collect()
    gc.unfreeze()
    return TimedSheet(milliseconds, solution, answers)


def measure_megabytes(sheet: TimedSheet) -> float:
    """Return the peak memory that marking `sheet` allocates."""
    return measure_peak_megabytes(lambda: grade(sheet.solution.sheet.problem, sheet.answers))


def fill_cells(solution: Solution, number_fill: str, choice_fill: str, random: Random) -> dict[str, str]:
    """Return answers with `number_fill` in each number cell and `choice_fill` in every other cell."""
    problem, answers = solution.sheet.problem, {}
    for step in solution.sheet.steps:
        for cell, value in zip(step.cells, solution.get_values(step), strict=True) if step.is_required else ():
            match number_fill if isinstance(cell.format, Number) else choice_fill:
                case "key":
                    answer = (
                        round(value, problem.decimals) if isinstance(value, float) else cell.format.to_answer(value)
                    )
                case "blank":
                    answer = ""
                case "one":
                    answer = 1
                case "one or two":
                    answer = random.choice((1, 1, 1, 2))
                case "near":  # too far for any rounding, but close enough for the marker to try them all
                    answer = round(value + random.choice((-13, 17)) * 10**-problem.decimals, problem.decimals)
                case _:
                    answer = cell.format.to_answer(sample_random_value(cell, value, random))
            answers[cell.id] = answer
    return as_raw_answers(answers)


def list_large_problems(kind: str, point_count: int) -> Iterator[tuple[str, Problem]]:
    """Yield a name and a problem for each large shape of `kind`. The points lie on a small grid, so ties are common.

    They are loaded as stored problems, because `read_problem` rejects those with too many hidden ties.
    """
    positions = Random(0).sample([[x, y] for x in range(1, 21) for y in range(1, 21)], MAX_POINTS)[:point_count]
    points = {f"P{index}": position for index, position in enumerate(positions)}
    wide_points = {name: [*position, *Random(name).choices(range(20), k=8)] for name, position in points.items()}
    names = list(points)
    clusters = [names[start::20] for start in range(20)]
    centroids = {"centroids": positions[:10], "rounds": 10}
    trials = ["x", "y", "farthest", "first"]
    fields_by_kind: dict[str, dict[str, dict[str, Any]]] = {
        "agglomerative": {
            "average": {"linkage": "average"},
            "Ward": {"linkage": "ward"},
            "Ward, merges only": {"linkage": "ward", "ask": ["members", "heights"]},
        },
        "bisecting": {
            "k = 10, 4 trials of 10 rounds": {"k": 10, "rounds": 10, "trials": trials},
            "10 dimensions": {
                "k": 10,
                "rounds": 10,
                "trials": ["farthest", "x1", "x2", "first"],
                "points": wide_points,
            },
        },
        "dbscan": {"MinPts = 7": {"eps": 2, "min_pts": 7}},
        "distances": {"all pairs": {}},
        "k-distance": {"k = 4": {"k": 4}},
        "kmeans": {
            "k = 10, 10 rounds": centroids,
            "k = 3, 30 rounds": {"centroids": positions[:3], "rounds": 30},
            "centroids only": centroids | {"ask": ["centroids"]},
        },
        "kmeans-incremental": {"k = 20, two orders": {"clusters": clusters, "second_order": names[::-1]}},
        "kmeans-restarts": {
            "3 starts, k = 5": {"starts": [positions[:5], positions[5:10], positions[10:15]], "rounds": 6},
            "10 starts, k = 2": {"starts": [positions[start : start + 2] for start in range(10)], "rounds": 4},
        },
        "kmeans-seeding": {"k = 20": {"k": 20, "first": "P0"}},
        "kmedoids": {"20 swaps": {"medoids": names[:10], "swaps": [["P0", name] for name in names[10:30]]}},
        "merge-clusters": {
            "Ward, 30 clusters": {"clusters": [names[start::30] for start in range(30)], "k": 2, "linkage": "ward"}
        },
        "mst": {"k = 2": {"k": 2}},
        "silhouette": {"k = 20": {"clusters": clusters}},
        "sse": {"k = 20": {"clusters": clusters}},
    }
    for name, fields in fields_by_kind.get(kind, {}).items():
        yield name, load_stored_problem({"kind": kind, "points": points} | fields)
    if kind not in fields_by_kind:
        yield "generated", generate(kind, 0, {"n": point_count // 2 if kind == "concepts" else point_count})


if __name__ == "__main__":
    run(sys.argv[1:])
