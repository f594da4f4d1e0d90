"""Print the measured value of each marking goal for each case."""

import json
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean

import click

from tests.independent.goals import GOALS, Observation, Sampling, compute_mean_value
from tests.independent.harness import PRESETS, UnsupportedSettingsError, list_cases
from tests.independent.students import STUDENTS

CASE_WIDTH = 28
COLUMN_WIDTH = 12
MAX_DUMPED_SHEETS = 10
CASE_NAMES = list(dict.fromkeys([*PRESETS, *(case.name for case in list_cases())]))
LEGEND = "\b\n" + "\n".join(f"{name}: {goal.description}" for name, goal in GOALS.items())


def print_row(label: str, values: Sequence[str]) -> None:
    click.echo(label.ljust(CASE_WIDTH) + "".join(value.rjust(COLUMN_WIDTH) for value in values))


def format_percentage(value: float, limit: float) -> str:
    return f"{100 * value:.1f}{'!' if value > limit else ' '}"


def dump_sheets(output_directory: Path, prefix: str, observations: Sequence[Observation]) -> None:
    output_directory.mkdir(parents=True, exist_ok=True)
    failures = sorted((item for item in observations if item.value > 0), key=lambda item: -item.value)
    for index, observation in enumerate(failures[:MAX_DUMPED_SHEETS]):
        path = output_directory / f"{prefix}-{index}.json"
        path.write_text(json.dumps(observation.build_record()) + "\n", encoding="utf-8")


def parse_settings(context: click.Context, parameter: click.Parameter, assignments: Sequence[str]) -> dict[str, object]:
    settings = {}
    for assignment in assignments:
        name, separator, text = assignment.partition("=")
        if not separator:
            raise click.BadParameter(f"must have the form NAME=VALUE, got {assignment!r}")
        try:
            settings[name] = json.loads(text)
        except json.JSONDecodeError:
            settings[name] = text
    return settings


@click.command(epilog=LEGEND)
@click.option("--kind", "-k", "kinds", multiple=True, type=click.Choice(list(STUDENTS)), help="Default: all.")
@click.option("--preset", "-p", "case_names", multiple=True, type=click.Choice(CASE_NAMES), help="Default: all.")
@click.option("--goal", "-g", "goal_names", multiple=True, type=click.Choice(list(GOALS)), help="Default: all.")
@click.option("--set", "settings", multiple=True, metavar="NAME=VALUE", callback=parse_settings, help="Add a setting.")
@click.option("--seed", default="0", show_default=True)
@click.option("--count", "-n", "problem_count", type=click.IntRange(1), default=20, help="Problems for each case.")
@click.option("--students", "student_count", type=click.IntRange(1), default=3, help="Honest students per problem.")
@click.option("--dump", "output_directory", type=click.Path(file_okay=False, path_type=Path), help="For failed sheets.")
def print_table(kinds, case_names, goal_names, settings, seed, problem_count, student_count, output_directory):
    """Print each goal's value as a percentage. Lower is better, and `!` marks a value above the limit."""
    goals = {name: GOALS[name] for name in goal_names or GOALS}
    sampling = Sampling(seed, problem_count, student_count)
    means = defaultdict(list)
    print_row("", list(goals))
    print_row("limit", [format_percentage(goal.limit, goal.limit) for goal in goals.values()])
    for case in list_cases():
        if (kinds and case.kind not in kinds) or (case_names and case.name not in case_names):
            continue
        row = []
        for name, goal in goals.items():
            try:
                observations = goal.measure(case.add_settings(settings), sampling) if goal.applies_to(case) else []
            except UnsupportedSettingsError as error:
                click.echo(error, err=True)
                row.append("rejected ")
                continue
            if not observations:
                row.append("- ")
                continue
            mean = compute_mean_value(observations)
            means[name].append(mean)
            row.append(format_percentage(mean, goal.limit))
            if output_directory and mean > goal.limit:
                dump_sheets(output_directory, f"{name}-{case.kind}-{case.name}", observations)
        print_row(str(case), row)
    for label, aggregate in (("mean", fmean), ("worst", max)):
        print_row(label, [format_percentage(aggregate(means[n]), goals[n].limit) if means[n] else "- " for n in goals])


if __name__ == "__main__":
    print_table()
