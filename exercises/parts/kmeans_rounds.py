"""Rounds of k-means on a sheet: for each the distances, the clusters and the new centroids."""

from collections.abc import Sequence
from functools import lru_cache, partial

from exercises.formats import NUMBER, Cluster
from exercises.notation import format_position, list_axis_names
from exercises.parts import centroid_steps as steps
from exercises.parts import distance_mistakes
from exercises.parts.data import PointsProblem
from exercises.parts.distance_mistakes import DISTANCE_MISTAKES
from exercises.parts.messages import CLUSTER, METRIC_RULES, POINT, build_points_table, build_positions_column
from exercises.sheet import Sheet
from exercises.step_rules import StepRule, define_steps
from exercises.steps import TOO_FEW_DECIMALS, Fallback, LazyMistakes, Method, Mistake, StepOutput, WrongMethod
from exercises.tables import Cells, Column, Table, build_named_rows
from exercises.text import Text
from reference.arrays import Floats, Labels
from reference.distances import compute_distances
from reference.kmeans import compute_centroids, find_nearest_centroids

OLD_CENTROIDS = Mistake(
    "old-centroids",
    Text("Old centroids"),
    Text("This is the distance to an earlier centroid: measure to the centroids that you have just worked out."),
    repeats_values=True,
)
ROUND_MISTAKES = (TOO_FEW_DECIMALS, *DISTANCE_MISTAKES, OLD_CENTROIDS, *steps.ASSIGNMENT_MISTAKES, *steps.MEAN_MISTAKES)
_JOIN_RULE = Text("Each point joins its nearest centroid: cluster 1 belongs to c1, and so on. In a tie, take either.")
_MOVE_RULE = Text("Each centroid then moves to the mean of its cluster. An empty cluster keeps its centroid.")


def list_round_rules(problem: PointsProblem) -> list[StepRule]:
    """Return the statement's rules for one round of k-means."""
    return [
        *define_steps("distances", METRIC_RULES[problem.metric]),
        *define_steps("clusters", _JOIN_RULE),
        *define_steps("centroids", _MOVE_RULE),
    ]


def build_points_tables(problem: PointsProblem) -> list[Table]:
    """Return the table of positions, unless the first round's table already shows them."""
    is_shown = problem.requires_step("distances", 1) or problem.requires_step("clusters", 1)
    return [] if is_shown else [build_points_table(problem.names, problem.coordinates)]


def build_assignment_columns(centroids: Floats, table_id: str) -> list[Column]:
    """Return a distance column for each centroid, and the cluster column.

    The headings show the values entered in the table `table_id`, or without one `centroids`.
    """
    columns = list(_build_columns(*centroids.shape, table_id))
    if not table_id:
        for index, centroid in enumerate(centroids.tolist()):
            columns[index] = columns[index]._replace(note=format_position(centroid))
    return columns


@lru_cache(maxsize=256)
def _build_columns(k: int, dimensions: int, table_id: str) -> Sequence[Column]:
    """Return `k` distance columns and the cluster column. Headings echo the centroid cells of `table_id`, if set."""
    axes = list_axis_names(dimensions)
    to_centroids = [
        Column(
            f"d{j}",
            Text("Distance to c{j}", j=j),
            NUMBER,
            aria_label=Text("distance to centroid {j}", j=j),
            echoes=[f"{table_id}.c{j}.{axis}" for axis in axes] if table_id else (),
        )
        for j in range(1, k + 1)
    ]
    return [*to_centroids, Column("cluster", CLUSTER, Cluster(k))]


def list_round_mistakes(problem: PointsProblem, points: Floats, path: Sequence[StepOutput]) -> list[WrongMethod]:
    """Return the incorrect methods of computing the distances to the last centroids of `path`."""
    previous = [path[-2], path[0]] if len(path) > 2 else path[:-1]
    methods = distance_mistakes.list_distance_mistakes(problem.metric, points.shape[1], points, path[-1])
    return methods + [OLD_CENTROIDS.bind_method(compute_distances, points, old, problem.metric) for old in previous]


class KMeansRun:
    """One run of k-means on a sheet. With several runs, `start` is its number and prefixes its table ids."""

    def __init__(self, problem: PointsProblem, sheet: Sheet, centroids: Floats, start: int | None = None) -> None:
        self.problem, self.sheet, self.start = problem, sheet, start
        self.prefix = f"start{start}_" if start else ""
        self.positions = build_positions_column(problem.coordinates)
        self.path: list[StepOutput] = [centroids]  # the centroids at the start, and after each round so far
        self.clusters: StepOutput = None
        self.repeated_centroids: list[StepOutput] = []  # before and after the round at which the student may stop
        self._initial = centroids
        self._centroid_table_id = ""  # the table that holds the latest centroids, unless they are given
        self._has_converged = False  # the student's values have repeated, so later rounds are optional

    def add_initial_centroids(self, clusters: Labels) -> None:
        """Ask for the starting centroids, as the means of given clusters."""
        self.sheet.add_section(Text("At the start"))
        self.clusters = clusters
        self.path = [self._add_centroids(0)]

    def add_round(self, r: int, figure: Method | None = None) -> None:
        """Add the distances, clusters and centroids of round `r`."""
        problem, sheet, before = self.problem, self.sheet, self.clusters
        title = self.format_title(Text("Round {round}", round=r))
        sheet.add_section(title, figure=figure)
        self.clusters = self._add_assignment(r, title)
        caption = Text("Round {round}: each point joins its nearest centroid.", round=r)
        sheet.add_figure(steps.build_round_figure, problem, caption, self.clusters, *self.path, interim=True)
        self._has_converged = self._has_converged or (before is not None and sheet.is_repeated(before, self.clusters))
        self.path.append(self._add_centroids(r))
        caption = Text("Round {round}: each centroid moves to the mean of its cluster.", round=r)
        sheet.add_figure(steps.build_round_figure, problem, caption, self.clusters, *self.path)
        self._has_converged = self._has_converged or sheet.is_repeated(self.path[-2], self.path[-1])
        if self._has_converged and not self.repeated_centroids:
            self.repeated_centroids = self.path[-2:]

    def format_title(self, title: Text) -> Text:
        """Return `title`, prefixed with the run's number if it has one."""
        return Text("Start {start}: {title}", start=self.start, title=title) if self.start else title

    def add_centroid_cells(self, table_id: str, title: Text) -> Cells:
        """Add a table of this run's centroids, and return its cells."""
        return steps.add_centroid_table(self.sheet, table_id, title, *self._initial.shape).select_cells()

    def _add_assignment(self, r: int, title: Text) -> StepOutput:
        """Add the table and the distance and cluster steps of round `r`, and return the cluster labels."""
        problem, sheet, centroids = self.problem, self.sheet, self.path[-1]
        points, has_distance_cells = problem.coordinates, problem.requires_step("distances", r)
        columns = build_assignment_columns(self._initial, self._centroid_table_id)
        rows = build_named_rows(problem.names)
        table = sheet.add_table(f"{self.prefix}round{r}", title, POINT, rows, [self.positions, *columns])
        distances = sheet.add_numbers(
            "distances",
            table.select_cells(*(column.id for column in columns[:-1])),
            Method(compute_distances, points, centroids, problem.metric),
            number=r,
            min_value=0,
            has_hidden_rounding=problem.has_cosine_distances,
            alternatives=steps.list_rounded_square_routes(problem, points, centroids) if has_distance_cells else (),
            is_optional=self._has_converged,
            mistakes=LazyMistakes(partial(list_round_mistakes, problem, points, tuple(self.path))),
            working=Method(steps.explain_distance, points, centroids, problem.metric),
        )
        hidden_mistakes = [] if has_distance_cells else _list_metric_mistakes(problem, centroids)
        return sheet.add_choices(
            "clusters",
            table.select_cells("cluster"),
            Method(find_nearest_centroids, distances),
            number=r,
            is_optional=self._has_converged,
            mistakes=steps.list_assignment_mistakes(distances) + hidden_mistakes,
            working=Method(steps.explain_nearest, distances, problem.decimals),
        )

    def _add_centroids(self, r: int) -> StepOutput:
        """Add the table and step for the centroids after round `r`, and return them. Round 0 is the start."""
        inputs = self.problem.coordinates, self.clusters, self.path[-1]
        title = self.format_title(Text("Centroids after round {round}", round=r) if r else Text("Starting centroids"))
        self._centroid_table_id = f"{self.prefix}centroids{r}"
        return self.sheet.add_numbers(
            "centroids",
            self.add_centroid_cells(self._centroid_table_id, title),
            Fallback(compute_centroids, *inputs, is_needed=has_empty_cluster),
            number=r,
            is_optional=self._has_converged,
            mistakes=LazyMistakes(partial(steps.list_mean_mistakes, *inputs, has_old=r > 0)),
            working=Method(steps.explain_mean, *inputs),
        )


def has_empty_cluster(_points: Floats, labels: Labels, centroids: Floats) -> bool:
    """Return whether a centroid has no point in `labels`."""
    return not set(labels).issuperset(range(len(centroids)))


def _list_metric_mistakes(problem: PointsProblem, centroids: StepOutput) -> list[WrongMethod]:
    """Return the incorrect metrics that show in the clusters, for a round without distance cells."""
    points, metric = problem.coordinates, distance_mistakes.get_confused_metric(problem.metric)
    return [
        mistake.bind_method(lambda old: find_nearest_centroids(compute_distances(points, old, metric)), centroids)
        for mistake, _ in distance_mistakes.list_incorrect_measures(problem.metric, points.shape[1])
        if mistake.variant == metric
    ]
