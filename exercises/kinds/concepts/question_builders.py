"""Constructors and helpers for the built-in questions."""

from collections.abc import Callable, Iterable
from random import Random
from typing import NamedTuple, TypeAlias

import numpy as np

from exercises.kinds.concepts.figures import Picture
from exercises.kinds.concepts.problem import Item, Question, QuestionType
from exercises.notation import format_exact
from exercises.partition import GradedMode, Partition
from exercises.text import Label, Text, join_with_commas
from reference.arrays import Floats
from reference.distances import compute_distances

MAX_REPEATS = 40


class RandomTemplate(NamedTuple):
    """A question that samples new data or a new picture each time it is used."""

    type: QuestionType
    sample: Callable[[Random], Question]
    max_repeats: int = MAX_REPEATS  # in one quiz; `sample` must have at least this many variants


Template: TypeAlias = Question | RandomTemplate


class Pair(NamedTuple):
    """Two templates of one type that test different facts. A site uses one for practice and reserves the other.

    Every template whose answer can be memorised belongs to a pair, so all partitions have the same capacity. Pairs with
    the same `id` reserve the same member: use that for near-paraphrases. Never change an `id` or swap the members of a
    released pair, since that would move questions that practice has shown into graded quizzes.
    """

    id: str
    graded_mode: GradedMode  # the other graded mode uses the reserved member only when it has no template left
    first: Template
    second: Template

    def select_template(self, partition: Partition) -> Template:
        """Return the practice member for a practice `partition`, or else the reserved member."""
        reserved_index = partition.compute_index(self.id, 2)
        return (self.first, self.second)[1 - reserved_index if partition.mode == "practice" else reserved_index]


# An unpaired template is a RandomTemplate with hundreds of variants, partitioned by their content.
type BankEntry = Pair | Template


def make_correct(text: Label, reason: Label) -> Item:
    """Return a correct option."""
    return Item(text=text, reason=reason, right=True)


def make_wrong(text: Label, reason: Label) -> Item:
    """Return an incorrect option."""
    return Item(text=text, reason=reason)


def make_option(is_correct: bool, text: Label, reason: Label) -> Item:
    """Return an option that is correct if `is_correct`."""
    return make_correct(text, reason) if is_correct else make_wrong(text, reason)


def make_match(text: Label, match: Label, reason: Label) -> Item:
    """Return a row of a matching question, whose answer is `match`."""
    return Item(text=text, match=match, reason=reason)


def build_single(text: Label, *options: Item, picture: Picture | None = None) -> Question:
    """Return a single-choice question."""
    return Question(type="single", text=text, options=list(options), picture=picture)


def build_multiple(text: Label, *options: Item, picture: Picture | None = None) -> Question:
    """Return a multiple-choice question."""
    return Question(type="multiple", text=text, options=list(options), picture=picture)


def build_matching(text: Label, *pairs: Item) -> Question:
    """Return a matching question."""
    return Question(type="matching", text=text, options=list(pairs))


def build_ordering(text: Label, *in_order: tuple[Label, Label], picture: Picture | None = None) -> Question:
    """Return an ordering question, from (item, reason) pairs in the correct order."""
    options = [Item(text=item, reason=reason, place=rank) for rank, (item, reason) in enumerate(in_order, 1)]
    return Question(type="ordering", text=text, options=options, picture=picture)


def build_numeric(text: Label, answer: float, reason: Label, picture: Picture | None = None) -> Question:
    """Return a question whose `answer` is a number."""
    return Question(type="numeric", text=text, answer=answer, reason=reason, picture=picture)


def build_extreme_choice(
    text: Label, options: Iterable[str], values: Floats, extreme: float, reason: Text
) -> Question | None:
    """Build a question whose correct option has the value `extreme`, or return None if several have it.

    `values` has a number for each of `options`, which fills the placeholder `value` of `reason`.
    """
    if np.count_nonzero(values == extreme) > 1:
        return None
    items = [
        make_option(value == extreme, option, Text(reason.template, value=format_exact(value)))
        for option, value in zip(options, values, strict=True)
    ]
    return build_single(text, *items)


def sample_grid_points(random: Random, point_count: int) -> Floats:
    """Return distinct points of shape (point_count, 2), with integer coordinates from 0 to 9."""
    return np.array([divmod(index, 10) for index in random.sample(range(100), point_count)], dtype=float)


def as_set(members: Iterable[object]) -> str:
    """Format `members` as `{1, 2}`."""
    return "{" + join_with_commas(members) + "}"


def to_points(positions: Iterable[float]) -> Floats:
    """Convert numbers to the (n, 1) points that the reference algorithms take."""
    return np.array(list(positions), dtype=float)[:, None]


def compute_line_distances(positions: Iterable[float]) -> Floats:
    """Return the (n, n) distances between `positions` on a number line."""
    points = to_points(positions)
    return compute_distances(points, points)


def sample_line_clusters(random: Random, left_size: int, right_size: int) -> tuple[list[int], list[int]]:
    """Return two clusters of integers with these sizes, the first entirely left of the second."""
    positions = sorted(random.sample(range(1, 21), left_size + right_size))
    return positions[:left_size], positions[left_size:]
