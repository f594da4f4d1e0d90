"""Running a function over chunks of items in a process pool."""

import gc
import os
import signal
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import batched
from typing import Any

from exercises.languages import get_current_language, use_locale
from grader.common.cpu_priority import lower_priority

ProgressCallback = Callable[[int], None]  # receives the number of newly completed items
MAX_PROCESSES = 16  # each holds its own libraries and fonts, and Windows allows no more than 61


def map_chunks[Outcome, Item](
    function: Callable[[Sequence[Any]], Outcome],
    items: Sequence[Item],
    chunk_size: int,
    progress: ProgressCallback,
    *,
    use_spawn: bool = True,
    load_chunk: Callable[[Sequence[Item]], Sequence[Any]] = lambda chunk: chunk,
) -> Iterator[Outcome]:
    """Yield `function(chunk)` for each chunk of `items`, in order. A single chunk runs in this process.

    `function` must be a module-level function or a `partial` of one, and its arguments and results must be picklable.
    Chunks, and so the output, do not depend on the number of cores. Without `use_spawn`, workers may be forked, which
    is faster but hangs if they use Typst. `load_chunk` runs in this process just before each chunk is submitted, to
    limit memory use.
    """
    chunks = list(batched(items, chunk_size, strict=False))
    process_count = min(len(chunks), os.cpu_count() or 1, MAX_PROCESSES)
    inputs = map(load_chunk, chunks)
    results = _map_in_pool(function, inputs, process_count, use_spawn) if process_count > 1 else map(function, inputs)
    for result, chunk in zip(results, chunks, strict=True):
        progress(len(chunk))
        yield result


def _map_in_pool[Chunk, Outcome](
    function: Callable[[Chunk], Outcome], chunks: Iterator[Chunk], process_count: int, use_spawn: bool
) -> Iterator[Outcome]:
    from concurrent.futures import ProcessPoolExecutor  # imported on use, to keep the start-up of commands short
    from multiprocessing import get_context

    context = get_context("spawn" if use_spawn else None)
    with ProcessPoolExecutor(process_count, context, _initialize_worker, (gc.get_threshold(),)) as pool:
        process_chunk = partial(_call_in_locale, get_current_language(), function)
        yield from pool.map(process_chunk, chunks, buffersize=2 * process_count)


def _initialize_worker(gc_threshold: tuple[int, int, int]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # only the parent handles Ctrl-C, or each would print a traceback
    gc.set_threshold(*gc_threshold)
    lower_priority()


def _call_in_locale[Chunk, Outcome](language: str, function: Callable[[Chunk], Outcome], chunk: Chunk) -> Outcome:
    with use_locale(language):
        return function(chunk)
