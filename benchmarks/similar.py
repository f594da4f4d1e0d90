"""Tries the search for answers to someone else's problem: python -m benchmarks.similar SIZE [PRESET [KIND...]]."""

import sys

from exercises.catalogue import list_kind_names
from exercises.similarity.simulation import COPY_STRATEGIES, run_trial


def main(size: str = "300", preset: str = "standard", *kinds: str) -> None:
    print("kind", "honest", "wrongly listed", *COPY_STRATEGIES, "reach", sep=" | ")
    for kind in kinds or list_kind_names():
        result = run_trial(kind, int(size), min(int(size) // 6, 50), preset)
        detected = (f"{result.detected[strategy]}/{result.copies[strategy]}" for strategy in COPY_STRATEGIES)
        print(
            kind,
            result.honest_count,
            result.false_positive_count,
            *detected,
            f"{result.detection_rate:.0%}",
            sep=" | ",
            flush=True,
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
