"""Coverage-guided fuzzing: `python -m tests.fuzz reader|marker [libFuzzer's options]`. It needs atheris."""

import sys

import atheris

with atheris.instrument_imports(include=["exercises"]):
    from exercises import all_kinds
    from tests.support.properties import PRESETS, check_marking, check_parsing, generate_sample

    SAMPLES = [generate_sample(kind.name, preset) for kind in all_kinds() for preset in PRESETS]

CELLS = list(
    {
        str(cell.format.as_json()): cell
        for _, sheet, _ in SAMPLES
        for cell in (cell for step in sheet.steps if step.is_required for cell in step.cells)
    }.values()
)
# Regular expressions hide their branches from the fuzzer, so it is given the words that they look for.
TOKENS = [
    *"0123456789 .,/()-+e=~{}√½²−。๓３≈∅\u200b\ud800",
    "sqrt",
    "...",
    "000",
    "e39",
    "e-320",
    "cluster",
    "noise",
    "and",
]
TOKENS += ["A1", "A2", "A3", "A10", "none", "yes", "core", "第", "群", "กลุ่ม", "a", "b", "c"]
EDGES = ["", "0", "-0.004", "-1", "1", "2", "3", "1e-320", "9e39", "-9e39", "1,234", "{}", "noise"]


def fuzz_parser(data):
    if len(data) > 1:
        text = (
            "".join(TOKENS[byte % len(TOKENS)] for byte in data[2:])
            if data[1] % 2
            else data[2:].decode(errors="ignore")
        )
        check_parsing(CELLS[data[0] % len(CELLS)], text)


def fuzz_marker(data):
    """Mark the answer key with runs of its cells mutated by `data`."""
    source = atheris.FuzzedDataProvider(data)
    problem, sheet, key = source.PickValueInList(SAMPLES)
    answers, ids, correct = dict(key), list(key), list(key.values())
    mutators = [
        lambda: source.PickValueInList(EDGES),
        lambda: source.PickValueInList(correct),
        lambda: str(source.ConsumeIntInRange(-100, 2000) / 100),
        lambda: " ".join(source.PickValueInList(TOKENS) for _ in range(source.ConsumeIntInRange(1, 4))),
    ]
    while source.remaining_bytes():
        start, step = source.ConsumeIntInRange(0, len(ids) - 1), source.ConsumeIntInRange(1, 4)
        run = ids[start::step][: source.PickValueInList([1, 1, 1, 2, 4, 10, len(ids)])]
        answers |= dict.fromkeys(run, source.PickValueInList(mutators)())
    check_marking(problem, sheet, answers)


if __name__ == "__main__":
    atheris.Setup(sys.argv[:1] + sys.argv[2:], {"reader": fuzz_parser, "marker": fuzz_marker}[sys.argv[1]])
    atheris.Fuzz()
