"""Random bisecting problems. Most candidates are rejected, so they are evaluated in batches."""

from dataclasses import dataclass
from typing import Any, ClassVar, Literal, NamedTuple, Self

import numpy as np
from numpy.random import Generator
from pydantic import Field, model_validator

from exercises.fields import Integer
from exercises.kinds.bisecting.problem import MAX_CLUSTERS, MAX_ROUNDS, Bisecting, Trials, parse_seed_rules, validate_k
from exercises.limits import MAX_POINTS
from exercises.notation import get_last_digit_unit, list_axis_names
from exercises.parts.sampling import PointSettings, build_problem, sample_distinct
from exercises.search import Constraint, Priority, compute_penalty, constrain_setting, search_batches
from reference import kmeans
from reference.arrays import Bools, Floats, Ints
from reference.bisecting import OUTSIDE, SeedRule, SplitRule, compute_seed_scores
from reference.distances import compute_distances
from reference.linkage import get_pair_indices

PAIRS_PER_BATCH = 10_000
MAX_PAIR_COUNT = 10_000_000  # over all the trials of all the candidates for one problem
MIN_GRID_SIZE = 20
RANDOMIZED_SPLITS = (2, 3)  # each one halves the share of candidates that are accepted
MAX_CONVERGING_POINTS = 14  # with more, a trial rarely converges within two rounds


class BisectingSettings(PointSettings):
    computes_means: ClassVar[bool] = True

    # With 8 points, the trial that wins the first split almost never wins the second.
    n: Integer = Field(9, ge=2, le=MAX_POINTS, description="Number of points.")
    metric: Literal["euclidean"] = Field("euclidean", description="Always Euclidean, as SSE is.")
    k: Integer = Field(3, ge=2, le=MAX_CLUSTERS, description="Number of clusters to end with.")
    split: SplitRule = Field("largest-sse", description="Which cluster is split next.")
    trials: Trials | None = Field(
        None, description="Each trial's rule for its seeds: an axis, `farthest` or `first`. By default two axes."
    )
    rounds: Integer = Field(1, ge=1, le=MAX_ROUNDS, description="Rounds of 2-means in each trial.")
    ties: bool = Field(False, description="Whether some choice has a tie.")

    @property
    def coordinate_count(self) -> int:
        """The number of dimensions: that of the instructor's `points`, or else `dimensions`."""
        return len(next(iter(self.points.values()))) if self.points else self.dimensions

    @property
    def trial_names(self) -> list[str]:
        """The name of each trial's seed rule: `trials`, or else two axes, or the only axis and "first"."""
        return self.trials or [*list_axis_names(self.coordinate_count), "first"][:2]

    @property
    def unscaled_grid_size(self) -> int:
        """The default grid size. Coordinates are distinct, so a smaller grid would space them evenly."""
        return max(MIN_GRID_SIZE, 2 * self.n)

    def suggest_defaults(self) -> dict[str, Any]:
        suggestions = super().suggest_defaults()
        if self.k > self.point_count:
            suggestions |= self.suggest_cluster_sizes(self.k)
        return suggestions

    @model_validator(mode="after")
    def _validate_fields(self) -> Self:
        parse_seed_rules(self.trial_names, self.coordinate_count)
        validate_k(self.k, self.point_count)
        return self


class Batch(NamedTuple):
    points: Floats  # (candidates, n, d)
    point_indices: Ints  # (candidates, n), for the points' names
    constraints: list[Constraint]


class SplitTargets(NamedTuple):
    """The outcomes that one problem should have, sampled first so that no outcome is predictable."""

    repeats_winner: dict[int, bool]  # by split: whether the previous split's best trial wins again
    rules_differ: bool  # whether the other `split` rule would choose another cluster at the second split


def generate_problem(settings: BisectingSettings, rng: Generator) -> Bisecting:
    """Sample a problem that satisfies `settings`."""
    n, trial_count = settings.point_count, len(settings.trial_names)
    size = max(2, PAIRS_PER_BATCH // n**2)
    # The first split's winner is uniform by symmetry. The targets make the later choices independent of it.
    repeats_winner = {split: bool(rng.integers(trial_count) == 0) for split in RANDOMIZED_SPLITS}
    targets = SplitTargets(repeats_winner, rules_differ=bool(rng.integers(2)))
    batch, best = search_batches(
        settings,
        lambda: _evaluate_splits(settings, *_sample_points(settings, rng, size), targets),
        lambda batch: batch.constraints,
        MAX_PAIR_COUNT // (size * n**2 * (settings.k - 1) * trial_count * (settings.rounds + 1)),
    )
    points = settings.assign_names(batch.points[best], batch.point_indices[best])
    return build_problem(Bisecting, settings, points=points, trials=settings.trial_names)


def _sample_points(settings: BisectingSettings, rng: Generator, size: int) -> tuple[Floats, Ints]:
    """Return `size` point sets, and the indices that give their names."""
    n, grid = settings.n, settings.grid_size
    if settings.points or settings.ties or n > grid:
        return settings.sample_batch(rng, size)
    # With no value twice on an axis, no two points can tie for a seed.
    points = np.stack([sample_distinct(rng, size, n, grid) + 1 for _ in range(settings.dimensions)], axis=-1)
    return points.astype(float), np.broadcast_to(np.arange(n), (size, n))


@dataclass
class TieTracker:
    """Tracks the ties and near ties of each candidate."""

    has_margin: Bools  # no rounding can change a choice
    tied: Bools

    def find_minimum(self, values: Floats, margin: Floats | float) -> Ints:
        """Return the index of the minimum along the last axis, and record any tie or near tie."""
        gap = values - values.min(axis=-1, keepdims=True)
        is_minimum = gap < 1e-9
        batch_size = len(values)
        self.tied |= (is_minimum.sum(axis=-1) > 1).reshape(batch_size, -1).any(axis=1)
        self.has_margin &= (is_minimum | (gap > margin)).reshape(batch_size, -1).all(axis=1)
        indices: Ints = is_minimum.argmax(axis=-1)
        return indices


class TrialResult(NamedTuple):
    sides: Ints  # (candidates, n)
    sses: Floats  # (candidates, 2)
    has_converged: Bools  # a further round would move no point
    has_moved: Bools  # the later rounds moved some point


def _evaluate_splits(settings: BisectingSettings, points: Floats, point_indices: Ints, targets: SplitTargets) -> Batch:
    """Run every split, retaining after each only the candidates with the lowest penalty so far."""
    size, n = points.shape[:2]
    rules = parse_seed_rules(settings.trial_names, points.shape[-1])
    is_small = n <= MAX_CONVERGING_POINTS
    labels: Ints = np.zeros((size, n), dtype=int)
    sses: Floats = np.zeros((size, settings.k))
    winners: Ints = np.zeros(size, dtype=int)
    tied, needs_rounds = np.zeros((2, size), dtype=bool)
    constraints: list[Constraint] = []
    for split in range(1, settings.k):
        rows, tracker = np.arange(len(points)), TieTracker(np.ones(len(points), dtype=bool), tied)
        cluster = np.zeros(len(points), dtype=int)
        if split > 1:
            cluster, differs = _choose_cluster(settings, labels, sses[:, :split], tracker)
            if split == 2 and is_small and not settings.points:
                constraints.append(Constraint(Priority.VARIETY, differs == targets.rules_differ))
        trials = [_run_trial(settings, points, labels == cluster[:, None], rule, tracker) for rule in rules]
        sides, half_sses, has_converged, moves = map(np.array, zip(*trials, strict=True))
        totals = half_sses.sum(axis=-1).T
        if split == 1 < settings.k - 1 and not settings.requires_step("totals") and not settings.points:
            # Otherwise a guess at the second trial has two chances: the key's winner, and that after a wrong guess.
            next_winners = np.array([_find_second_winner(settings, points, trial, rules) for trial in trials])
            constraints.append(Constraint(Priority.VARIETY, (next_winners == next_winners[0]).all(axis=0)))
        previous_winners, winners = winners, tracker.find_minimum(totals, _compute_sse_margin(settings, totals))
        labels = np.where(sides[winners, rows] == 1, split, labels)
        sses[rows, cluster], sses[:, split] = half_sses[winners, rows].T
        needs_rounds |= moves.any(axis=0)

        constraints.append(Constraint(Priority.MARGIN, tracker.has_margin))
        if not settings.ties or split == settings.k - 1:
            constraints.append(constrain_setting(settings, "ties", tied == settings.ties))
        if is_small:  # each trial is a finished run of 2-means
            constraints.append(Constraint(Priority.DIAGNOSIS, has_converged.all(axis=0)))
        if split in RANDOMIZED_SPLITS and len(rules) > 1 and not settings.points:
            repeats_winner = winners == previous_winners
            constraints.append(Constraint(Priority.VARIETY, repeats_winner == targets.repeats_winner[split]))
        if split < settings.k - 1:
            penalties = np.asarray(sum(map(compute_penalty, constraints)))
            is_best = penalties == penalties.min()
            points, point_indices, labels = points[is_best], point_indices[is_best], labels[is_best]
            sses, winners, tied, needs_rounds = sses[is_best], winners[is_best], tied[is_best], needs_rounds[is_best]
            constraints = [previous._replace(is_met=np.asarray(previous.is_met)[is_best]) for previous in constraints]
    if is_small and settings.rounds > 1:  # a later round moves a point
        constraints.append(Constraint(Priority.DIAGNOSIS, needs_rounds))
    return Batch(points, point_indices, constraints)


def _find_second_winner(settings: BisectingSettings, points: Floats, first: TrialResult, rules: list[SeedRule]) -> Ints:
    """Return each candidate's best trial of the second split, if the trial `first` is kept; -1 for a tie."""
    tracker = TieTracker(*np.zeros((2, len(points)), dtype=bool))
    cluster, _ = _choose_cluster(settings, first.sides, first.sses, tracker)
    trials = [_run_trial(settings, points, first.sides == cluster[:, None], rule, tracker) for rule in rules]
    winners = tracker.find_minimum(np.transpose([trial.sses.sum(axis=-1) for trial in trials]), 0)
    return np.where(tracker.tied, -1, winners)


def _choose_cluster(settings: BisectingSettings, labels: Ints, sses: Floats, tracker: TieTracker) -> tuple[Ints, Bools]:
    """Return each candidate's cluster to split, and whether the other rule would exclude it."""
    sizes = (labels[:, None, :] == np.arange(sses.shape[1])[:, None]).sum(axis=-1).astype(float)
    margin = _compute_sse_margin(settings, sses)
    if settings.split == "largest-sse":
        cluster, is_other_loser = tracker.find_minimum(-sses, margin), sizes < sizes.max(axis=1, keepdims=True)
    else:
        cluster, is_other_loser = tracker.find_minimum(-sizes, 0), sses < sses.max(axis=1, keepdims=True) - margin
    return cluster, is_other_loser[np.arange(len(cluster)), cluster]


def _run_trial(
    settings: BisectingSettings, points: Floats, is_member: Bools, rule: SeedRule, tracker: TieTracker
) -> TrialResult:
    """Run one trial on the points that `is_member` marks, for every candidate."""
    size, n, dimensions = points.shape
    unit, rows = get_last_digit_unit(settings.decimals), np.arange(size)[:, None]
    first, second = get_pair_indices(n)
    is_member_pair = is_member[:, first] & is_member[:, second]
    scores = np.where(is_member_pair, compute_seed_scores(points, rule)[:, first, second], -np.inf)
    with np.errstate(invalid="ignore"):  # a cluster with no pair of seeds gives NaN, which never has a margin
        pair = tracker.find_minimum(-scores, 2 * unit if rule == "farthest" else 0)
    centroids = points[rows, np.stack([first[pair], second[pair]], axis=1)]

    rounds = []
    for round_index in range(settings.rounds):
        distances = np.where(is_member[..., None], compute_distances(points, centroids), [0, np.inf])
        margin = unit * (2 + 2 * dimensions**0.5 if round_index else 2)  # seeds are exact, but centroids may be rounded
        sides = np.where(is_member, tracker.find_minimum(distances, margin), OUTSIDE)
        rounds.append(sides)
        centroids = kmeans.compute_centroids(points, sides, centroids)
    squares = compute_distances(points, centroids, "squared")
    sses = (squares * (sides[..., None] == np.arange(2))).sum(axis=1)
    has_converged = ((squares.argmin(axis=-1) == sides) | ~is_member).all(axis=1)
    return TrialResult(sides, sses, has_converged, (sides != rounds[0]).any(axis=1))


def _compute_sse_margin(settings: BisectingSettings, sses: Floats) -> Floats:
    """Return each candidate's minimum gap between two of its `sses` that rounding each distance cannot close."""
    n = settings.point_count
    margin: Floats = get_last_digit_unit(settings.decimals) * (2 * n + 3 * np.sqrt(n * sses.max(axis=1, keepdims=True)))
    return margin
