"""Real faults under load. Each trial reads the data back, and fails if any work is lost or doubled."""

from benchmarks.faults import bad_connections, kills, last_second, outages, restoring


def run() -> None:
    for trial in (kills, outages, last_second, restoring, bad_connections):
        trial.run()
