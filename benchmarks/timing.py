"""Measuring time and memory, and printing the results as Markdown."""

import re
import tracemalloc
from collections.abc import Callable, Iterable, Sequence
from html import unescape
from itertools import cycle
from statistics import median
from time import perf_counter


def measure_milliseconds[T](work: Callable[[T], object], inputs: Iterable[T], seconds: float = 1.0) -> float:
    """Return the median over five runs of the mean time of `work`, cycling through `inputs`, after a warm-up."""
    input_cycle = cycle(inputs)
    work(next(input_cycle))
    means = []
    for _ in range(5):
        calls, start = 0, perf_counter()
        while not calls or perf_counter() - start < seconds / 5:
            work(next(input_cycle))
            calls += 1
        means.append((perf_counter() - start) / calls)
    return 1000 * median(means)


def measure_peak_megabytes(work: Callable[[], object]) -> float:
    """Return the peak memory that one call of `work` allocates in Python and NumPy."""
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1] / 1e6
    finally:
        tracemalloc.stop()


def print_table(headings: Sequence[str], rows: Iterable[Sequence[str | float]]) -> None:
    print("| " + " | ".join(headings) + " |\n" + "|---" * len(headings) + "|")
    for row in rows:
        texts = (cell if isinstance(cell, str) else f"{cell:,.0f}" if cell >= 100 else f"{cell:.3g}" for cell in row)
        print("| " + " | ".join(texts) + " |", flush=True)
    print()


def parse_form_fields(html: str) -> dict[str, str]:
    fields = re.findall(r'<input [^>]*?name="([^"]+)"[^>]*? value="([^"]*)"', html)
    return {name: unescape(value) for name, value in fields}
